#include "analysis/advice/parallel_issue.h"
#include "analysis/model/parallel/efficiency.h"
#include "analysis/model/parallel/mpi_sites.h"

/* Below this size, a message costs about the same whatever it holds. */
#define SMALL_BYTES 1024

/* What a network moves in the time that it takes to start one message: about 1 us at 8 GB/s. */
#define STARTUP_BYTES 8192

/* Time in MPI beyond this much for each small message is waiting for something else. */
#define LONGEST_STARTUP_S 20e-6

/* Fewer than this for each rank leave nothing to combine. */
#define MIN_MESSAGES 1000

/* The share of the run that start-up costs must reach. */
#define MIN_COST_SHARE 0.05

static const struct issue_kind mpi_small_messages;

struct message_totals {
    double small, all, bytes;
    const struct mpi_calls_row *top; /* the site with most small messages */
    double top_small;
};

static struct message_totals count_messages(const struct run *sites)
{
    struct message_totals totals = {0};
    FOR_EACH_ROW (sites, mpi_calls, site) {
        double small = site->call_class == CALL_FILE ? 0 : mpi_messages_below(site, SMALL_BYTES);
        totals.small += small;
        totals.all += mpi_messages_below(site, INFINITY);
        totals.bytes += (double)site->bytes_sent + (double)site->bytes_fetched + (double)site->file_bytes;
        if (site->call && small > totals.top_small) {
            totals.top = site;
            totals.top_small = small;
        }
    }
    return totals;
}

/* Only the busiest rank's time in MPI can be won, since the others' includes waiting for it. That time is
 * shared between starting messages and moving their bytes. */
static double startup_cost_s(const struct efficiency *whole, const struct message_totals *totals)
{
    double communication_s = whole->span_s - whole->busiest->outside_mpi_s;
    double small_share = totals->small / (totals->all + totals->bytes / STARTUP_BYTES);
    return fmin(communication_s * small_share, totals->small / (double)whole->ranks * LONGEST_STARTUP_S);
}

static void advise(struct issue *issue, const struct mpi_calls_row *site)
{
    if (site->call_class == CALL_COLLECTIVE)
        issue_add_advice(issue,
                         "Put the values of neighbouring collectives into one array and make one call, "
                         "or call less often, as by testing convergence every few steps.");
    else if (site->call_class == CALL_ONE_SIDED)
        issue_add_advice(issue,
                         "Move whole ranges or a derived datatype in one transfer, and synchronise once "
                         "for many transfers.");
    else
        issue_add_advice(issue,
                         "Pack what goes to the same rank into one buffer or derived datatype, and send "
                         "it once for each step instead of once for each item.");
}

static void find(struct report *report, struct issue_list *issues)
{
    const struct efficiency *whole = &report_efficiency(report)->whole;
    struct message_totals totals = count_messages(mpi_sites(report));
    if (!totals.top || whole->basis >= BASIS_WEAK || totals.small < MIN_MESSAGES * (double)whole->ranks)
        return;
    double cost_s = startup_cost_s(whole, &totals);
    if (cost_s < MIN_COST_SHARE * whole->span_s)
        return;

    const struct mpi_calls_row *site = totals.top;
    struct issue *issue = issue_add(issues, &mpi_small_messages, efficiency_gain(report, cost_s));
    struct named_place place = place_of_code(report->run, site->site);
    issue->basis = BASIS_MODELLED;
    issue_place_set(&issue->place, NULL, place.function, place.file, place.line);
    issue_add_evidence(
        issue, "The run sends %s messages of under %s, and starting them takes about %s on each rank.",
        AS_COUNT(totals.small), AS_BYTES(SMALL_BYTES), AS_SECONDS(cost_s));
    issue_add_evidence(issue, "This %.40s makes %s of them; its mean size is %s.",
                       run_text(report->run, site->call), AS_SHARE(totals.top_small / totals.small),
                       AS_BYTES(((double)site->bytes_sent + (double)site->bytes_fetched) /
                                mpi_messages_below(site, INFINITY)));
    parallel_issue_doubt_waits(issue, report);
    advise(issue, site);
}

static const struct issue_kind mpi_small_messages = {
    .name = "mpi-small-messages",
    .title = "Time goes into many small messages",
    .class = CLASS_PARALLEL,
    .group = GROUP_PARALLEL,
    .explanation =
        "Every message has a fixed cost, in which a network could move several KiB. A thousand messages of "
        "8 bytes take hundreds of times as long as one of 8000.\n\n"
        "spot counts the transfers of under 1 KiB. It takes the time in MPI of the busiest rank, which "
        "holds no waiting for slower ones, and gives small messages their part of it: each start counts as "
        "8 KiB of data, and as 20 us at most. The issue is raised when that reaches 5 % of the run, at the "
        "call that makes most of them.\n\n"
        "Pack what goes to one rank into one message. Reduce several values in one collective. Exchange "
        "wider halos less often. Where each message depends on the answer to the last, overlap them with "
        "work through non-blocking calls.",
    .find = find};
REGISTER_ISSUE_KIND(mpi_small_messages);
