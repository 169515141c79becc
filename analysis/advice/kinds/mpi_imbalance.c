#include "analysis/advice/kinds/io_issue.h"
#include "analysis/advice/parallel_issue.h"
#include "analysis/base/numbers.h"
#include "analysis/model/parallel/balance.h"
#include "analysis/model/parallel/mpi_sites.h"
#include "analysis/model/run/loop_labels.h"
#include "analysis/model/run/spreads.h"
#include "analysis/model/split/time_split.h"

#include <inttypes.h>

/* Identical work on identical cores differs by a few percent, which no change to the program removes. */
#define POOR_BALANCE 0.9

/* Code is named as the cause only if it explains this share of the busiest rank's excess. */
#define EXPLAINED_SHARE 0.3

static const struct issue_kind mpi_imbalance;

/* The loop or function in which one rank exceeds the mean by most. */
struct uneven_code {
    struct spreads_key key;
    struct spread spread;
    double excess_s;
};

static struct uneven_code find_uneven_code(struct report *report)
{
    const struct run *run = report->run;
    const struct efficiency_model *model = report_efficiency(report);
    struct uneven_code worst = {0};
    FOR_EACH_ROW (run, codes, code) {
        struct spreads_key key = {.kind = code->loop ? SPREAD_LOOP : SPREAD_OUTSIDE_LOOPS,
                                  .code = code->loop ? code->loop : code->function};
        struct spread spread = run_spread(report_spreads(report), key);
        const struct ranks_row *row = FIND_ROW(run, ranks, .rank = spread.max_rank);
        if (!row || !key.code)
            continue;
        /* Extra work on a rank that waits anyway delays nobody. */
        const struct rank_time *rank = &g_array_index(model->ranks, struct rank_time, row - ROWS(run, ranks));
        double excess_s = ((double)spread.max_ns - spread.mean_ns) / 1e9 / MAX(rank->threads, 1);
        if (rank->outside_mpi_s > model->whole.mean_outside_mpi_s && excess_s > worst.excess_s)
            worst = (struct uneven_code){key, spread, excess_s};
    }
    return worst;
}

/* Where the mean rank spends most beyond what the quickest one needs. */
static const struct mpi_calls_row *find_waiting_site(struct report *report)
{
    const struct run *sites = mpi_sites(report);
    const struct mpi_calls_row *worst = NULL;
    double worst_ns = 0;
    FOR_EACH_ROW (sites, mpi_calls, site) {
        struct spread spread = mpi_site_spread(report, site);
        double waiting_ns = spread.mean_ns - (double)spread.min_ns;
        bool is_init = g_str_has_prefix(run_text(report->run, site->call), "MPI_Init");
        if (site->call && !is_init && waiting_ns > worst_ns) {
            worst = site;
            worst_ns = waiting_ns;
        }
    }
    return worst;
}

static void blame_code(struct report *report, struct issue *issue, const struct uneven_code *uneven)
{
    bool is_loop = uneven->key.kind == SPREAD_LOOP;
    struct named_place place = (is_loop ? place_of_loop : place_of_function)(report->run, uneven->key.code);
    issue_place_set(&issue->place, is_loop ? loop_label(report, uneven->key.code) : NULL, place.function,
                    place.file, place.line);
    issue_add_evidence(issue, "This %s takes %s of CPU time on rank %" PRIu64 " and %s on rank %" PRIu64 ".",
                       is_loop ? "loop" : "function", AS_SECONDS((double)uneven->spread.max_ns / 1e9),
                       uneven->spread.max_rank, AS_SECONDS((double)uneven->spread.min_ns / 1e9),
                       uneven->spread.min_rank);
}

static void name_waiting_site(struct report *report, struct issue *issue, bool as_place)
{
    const struct mpi_calls_row *site = find_waiting_site(report);
    if (!site)
        return;
    g_autofree char *where = mpi_site_describe(report->run, site);
    issue_add_evidence(issue, "The other ranks wait mostly at %s.", where);
    struct named_place place = place_of_code(report->run, site->site);
    if (as_place)
        issue_place_set(&issue->place, NULL, place.function, place.file, place.line);
}

static void advise(struct report *report, struct issue *issue, double lost_s)
{
    const struct efficiency_model *model = report_efficiency(report);
    const struct ranks_row *busiest = model->whole.busiest->row;
    if (model->programs->len) {
        g_autofree char *program = g_path_get_basename(run_text(report->run, busiest->program));
        issue_add_advice(
            issue,
            "The busiest rank runs %s. If that program's own load balance in the summary is good, "
            "give it more of the ranks; if not, even out its work.",
            program);
    } else {
        issue_add_advice(issue,
                         "Move work away from rank %" PRIu64
                         ": divide the domain by cost rather than by extent, share out what one rank does "
                         "alone, or hand out work as ranks become free.",
                         busiest->rank);
    }
    issue_add_advice(issue, "Even work would save up to %s; a faster network would not.", AS_SECONDS(lost_s));
    struct node_balance nodes = balance_of_nodes(report);
    if (nodes.has_outlier && nodes.nodes < model->whole.ranks)
        issue_add_advice(issue,
                         "Node %s is slow as a whole: if its ranks have no more work than others, check its "
                         "binding, clock speed and other load.",
                         nodes.slowest);
}

static void find(struct report *report, struct issue_list *issues)
{
    const struct efficiency_model *model = report_efficiency(report);
    const struct efficiency *whole = &model->whole;
    /* Full mode slows each rank by its memory accesses, which says little of the native balance. */
    if (!whole->uses_mpi || whole->basis >= BASIS_WEAK ||
        at_least_or_unknown(whole->load_balance, POOR_BALANCE))
        return;
    double lost_s = whole->busiest->outside_mpi_s - whole->mean_outside_mpi_s;
    /* What the busiest rank reads or writes for all is an issue of its own, and ranks that do nothing else
     * differ by the storage's doing. */
    FOR_EACH_IN (report_io_causes(report), const struct io_causes, causes)
        if (causes->busiest_rank == whole->busiest->row->rank)
            lost_s -= io_one_rank_saved_s(report, causes);
    if (lost_s < (1 - POOR_BALANCE) * whole->busiest->outside_mpi_s ||
        time_split_is_all_io(report_time_split(report)))
        return;
    struct issue *issue = issue_add(issues, &mpi_imbalance, efficiency_gain(report, lost_s));
    g_autofree char *spread = balance_describe_ranks(report);
    issue->basis = whole->basis;
    issue_add_evidence(issue, "Load balance is %s. %s", AS_SHARE(whole->load_balance), spread);

    /* Different programs differ in all their code. */
    struct uneven_code uneven = model->programs->len ? (struct uneven_code){0} : find_uneven_code(report);
    bool is_explained = uneven.excess_s > EXPLAINED_SHARE * lost_s;
    if (is_explained)
        blame_code(report, issue, &uneven);
    name_waiting_site(report, issue, !is_explained);
    parallel_issue_doubt_waits(issue, report);
    advise(report, issue, lost_s);
}

static const struct issue_kind mpi_imbalance = {
    .name = "mpi-imbalance",
    .title = "Some ranks have more work than others",
    .class = CLASS_PARALLEL,
    .group = GROUP_PARALLEL,
    .explanation =
        "Ranks that exchange data move at the pace of the slowest. The others wait in MPI, so the loss "
        "looks like communication, but no network would cure it.\n\n"
        "spot compares each rank's time outside MPI. Load balance is the mean over the largest, and the "
        "issue is raised below 90 %. The gain is the largest less the mean. The place is the loop or "
        "function that differs most between ranks, or else the call at which they wait. An imbalance that "
        "moves from rank to rank evens out in these totals, and shows as poor communication efficiency "
        "instead.\n\n"
        "Divide the work by its cost: weigh cells or particles, and divide again as they move. Share out "
        "what rank 0 does alone, such as output. In a coupled launch, shift ranks to the slower program. "
        "If equal work takes unequal time, look at the slow ranks' binding and node.",
    .find = find};
REGISTER_ISSUE_KIND(mpi_imbalance);
