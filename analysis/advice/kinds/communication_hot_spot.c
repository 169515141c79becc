#include "analysis/advice/exchange.h"

#include <math.h>

static const struct issue_example example = {
    .c = {"#pragma omp for schedule(dynamic)   /* writes a[i] */\n"
          "#pragma omp for schedule(dynamic)   /* reads a[i] */",
          "#pragma omp for schedule(static)    /* the same thread gets */\n"
          "#pragma omp for schedule(static)    /* the same i in both */"},
    .fortran = {"!$omp do schedule(dynamic)   ! writes a(i)\n"
                "!$omp do schedule(dynamic)   ! reads a(i)",
                "!$omp do schedule(static)    ! the same thread gets\n"
                "!$omp do schedule(static)    ! the same i in both"},
};

static const struct issue_kind kind = {
    .name = "communication-hot-spot",
    .title = "Threads pass much data between their caches",
    .class = CLASS_OPPORTUNITY,
    .group = GROUP_SHARING,
    .has_no_edit = true,
    .explanation = "One thread writes data and another needs it, so the lines must move between their "
                   "caches. Nothing is wasted, but each transfer costs about as much as a fetch from memory. "
                   "It happens when two parallel loops divide an array differently, in pipelines, and when "
                   "all threads update the same variables.\n\n"
                   "spot reports heavy traffic between threads in which the taker uses what the other wrote, "
                   "and names both sides. It predicts no saving.\n\n"
                   "Only the division of the work can help. Let the thread that produces a part also consume "
                   "it, by giving both loops the same static schedule. Let each thread accumulate privately, "
                   "and combine the results once.",
    .example = &example,
};

static struct exchange well_used_part(const struct sharing_pair *sharing)
{
    struct exchange exchange = exchange_true_part(sharing);
    bool is_well_used = exchange.used_bytes >= POOR_UTILIZATION * LINE_BYTES * exchange.transfers;
    return is_well_used || sharing_is_contended(sharing) ? exchange : (struct exchange){0};
}

static void judge(struct finding *finding)
{
    struct exchange exchange;
    struct issue *issue = exchange_issue(finding, well_used_part, &exchange);
    if (!issue)
        return;
    /* Some exchange is the price of any parallel loop. */
    bool is_heavy = finding_verdict(finding).shares[LIMIT_SHARING] > HEAVY_EXCHANGE;
    finding->chance = is_heavy ? EXCHANGE_CHANCE : 0;
    issue->saved_fetches = NAN;
    issue_add_evidence(
        issue,
        "%s lines of %s move from the thread that writes them at %s to another that needs those bytes at %s.",
        AS_COUNT(exchange.transfers), wording_blamed_data(finding),
        wording_place(finding, &exchange.worst->writer_place),
        wording_place(finding, &exchange.worst->taker_place));
    if (sharing_is_contended(exchange.worst))
        issue_add_advice(
            issue, "The threads keep updating the same values, so padding cannot help; only the algorithm "
                   "can. Let each thread work on a private copy, and combine the copies once.");
    else
        issue_add_advice(issue, "The data is really shared, so only the algorithm can help: let the thread "
                                "that writes a part be the one that uses it.");
    wording_show(finding, issue, NULL, &example, 0);
}

REGISTER_NEST_RULE(kind, .stage = STAGE_COMMUNICATION, .levels = AT_LAST_LEVEL, .judge = judge);
