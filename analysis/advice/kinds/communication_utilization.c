#include "analysis/advice/exchange.h"

static const struct issue_example example = {
    .c = {"mine[i].result = f(i);   ...   use(theirs[i].result);",
          "my_results[i] = f(i);    ...   use(their_results[i]);"},
    .fortran = {"ghost(:) = u(1, :, neighbour)",
                "edge(:, me) = u(1, :, me)   ! each owner packs, then a barrier\n"
                "ghost(:) = edge(:, neighbour)"},
};

static const struct issue_kind kind = {
    .name = "communication-utilization",
    .title = "Threads exchange lines and use little of each",
    .class = CLASS_SLOWSPOT,
    .group = GROUP_SHARING,
    .explanation = "When a thread reads what another wrote, the whole line moves from one core's cache to "
                   "the other's. If the values that matter lie one to a line, such as the edge of a block "
                   "across its rows or one field of each record, most of the transfer is waste.\n\n"
                   "spot reports lines that pass from a writing thread to another, of which the second uses "
                   "about half or less of what could be there, and names both sides. The saving is the "
                   "transfers beyond those that packed values would need.\n\n"
                   "Pack what is exchanged: copy it into a contiguous buffer, give the exchanged field an "
                   "array of its own, or cut the domain so that the edges run along the rows.",
    .example = &example,
};

static struct exchange sparse_part(const struct sharing_pair *sharing)
{
    struct exchange exchange = exchange_true_part(sharing);
    bool is_sparse = exchange.used_bytes < POOR_UTILIZATION * LINE_BYTES * exchange.transfers;
    return is_sparse && !sharing_is_contended(sharing) && !exchange_mixes_fields(sharing)
               ? exchange
               : (struct exchange){0};
}

static void judge(struct finding *finding)
{
    struct exchange exchange;
    struct issue *issue = exchange_issue(finding, sparse_part, &exchange);
    if (!issue)
        return;
    double utilization = exchange.used_bytes / (LINE_BYTES * exchange.transfers);
    issue->saved_fetches = exchange.transfers * (1 - utilization);
    finding->chance = 1 - utilization;
    issue_add_evidence(issue,
                       "%s lines of %s move from the thread that writes them at %s to another at %s, and %s "
                       "of each carries data for it.",
                       AS_COUNT(exchange.transfers), wording_blamed_data(finding),
                       wording_place(finding, &exchange.worst->writer_place),
                       wording_place(finding, &exchange.worst->taker_place), AS_SHARE(utilization));
    issue_add_advice(issue, "Pack the values that are exchanged side by side.");
    wording_show(finding, issue, NULL, &example, 0);
}

REGISTER_NEST_RULE(kind, .stage = STAGE_COMMUNICATION, .levels = AT_LAST_LEVEL, .judge = judge);
