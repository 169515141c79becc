#include "analysis/advice/exchange.h"

static const struct issue_example writers = {
    .c = {"long count[threads];\n"
          "count[me]++;",
          "struct { _Alignas(@N@) long n; } count[threads];\n"
          "count[me].n++;   /* or count in a local variable */"},
    .fortran = {"!$omp parallel do schedule(static, 1)\n"
                "partial(me) = partial(me) + a(i)",
                "!$omp parallel do schedule(static) reduction(+:total)\n"
                "total = total + a(i)"},
};

static const struct issue_example readers = {
    .c = {"struct { double read, written; } a[n];", "double read[n];\n"
                                                    "_Alignas(@N@) double written[n];"},
    .fortran = {"type(item) :: a(n)   ! with components read and written", "real(8) :: read(n), written(n)"},
};

static const struct issue_kind kind = {
    .name = "false-sharing",
    .title = "Threads fight over lines whose bytes they do not share",
    .class = CLASS_SLOWSPOT,
    .group = GROUP_SHARING,
    .explanation =
        "Caches keep data consistent line by line. When one thread writes to a line, every other cache loses "
        "its copy, even if those threads use other bytes of it. Neighbouring counters, or a written field "
        "beside a read one, make the line travel between the cores at every access.\n\n"
        "spot notes which thread wrote which bytes of sampled lines. It reports accesses to a line that "
        "another thread has just written, in bytes that the other did not write, and names both sides. The "
        "count is for threads that run side by side.\n\n"
        "Let each thread work in a private variable and store the result once, as a reduction does. Or pad "
        "each thread's data to a line of its own, hand out iterations in large chunks, and keep fields that "
        "are written apart from those that others read.",
    .example = &writers,
    .example_number = 64,
};

static struct exchange false_part(const struct sharing_pair *sharing)
{
    /* In an array of their own, the written fields would take fewer lines. */
    if (exchange_mixes_fields(sharing))
        return (struct exchange){.transfers = sharing->transfers - sharing->used_bytes / LINE_BYTES};
    /* Sampling takes a few true transfers for false ones. */
    double share = sharing->false_transfers / sharing->transfers;
    return (struct exchange){.transfers = share > CLEARLY_FALSE ? sharing->false_transfers : 0};
}

static void judge(struct finding *finding)
{
    struct exchange exchange;
    struct issue *issue = exchange_issue(finding, false_part, &exchange);
    if (!issue)
        return;
    const struct sharing_pair *worst = exchange.worst;
    issue->saved_fetches = exchange.transfers;
    issue_add_evidence(issue,
                       "Threads take lines of %s from each other %s times for bytes that the other did not "
                       "write. One writes at %s, and another %s other bytes of the line at %s.",
                       wording_blamed_data(finding), AS_COUNT(exchange.transfers),
                       wording_place(finding, &worst->writer_place), worst->taker_writes ? "writes" : "reads",
                       wording_place(finding, &worst->taker_place));
    unsigned line_bytes = finding->target->line_bytes;
    if (worst->taker_writes)
        issue_add_advice(issue,
                         "Give each thread a private copy, or pad each thread's part to %u bytes. In a "
                         "parallel loop, hand out iterations in large chunks.",
                         line_bytes);
    else
        issue_add_advice(
            issue, "Split the written fields from those that other threads read, or pad them %u bytes apart.",
            line_bytes);
    wording_show(finding, issue, NULL, worst->taker_writes ? &writers : &readers, line_bytes);
}

REGISTER_NEST_RULE(kind, .stage = STAGE_FALSE_SHARING, .levels = AT_LAST_LEVEL, .judge = judge);
