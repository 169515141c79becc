#include "analysis/base/numbers.h"
#include "analysis/model/parallel/mpi_sites.h"
#include "analysis/model/run/names.h"
#include "analysis/views/frame/view.h"

#include <inttypes.h>

static const struct sheet_column columns[] = {
    {"call", "Call", UNIT_TEXT, SHOW_ALWAYS, "The MPI function, named as in C."},
    FUNCTION_COLUMN,
    SOURCE_COLUMNS,
    {"comm_size", "Comm size", UNIT_INTEGER, SHOW_IF_ROOM, "Ranks in the communicator or window."},
    {"calls", "Calls", UNIT_COUNT, SHOW_ALWAYS, "Calls from this place."},
    {"bytes_sent", "Sent", UNIT_BYTES, SHOW_ALWAYS, "Bytes that they handed to MPI for sending."},
    {"time_s", "Time", UNIT_SECONDS, SHOW_ALWAYS, "Wall time in them, waiting included."},
    {"min_rank_s", "Min rank", UNIT_SECONDS, SHOW_USUALLY,
     "The least time that any rank spent here; 0 if one never came."},
    {"max_rank_s", "Max rank", UNIT_SECONDS, SHOW_USUALLY, "The most time that any rank spent here."},
    {"mean_bytes", "Mean size", UNIT_BYTES, SHOW_IF_ROOM, "The mean size of a transfer."},
    {"bytes_fetched", "Fetched", UNIT_BYTES, SHOW_NEVER, "Bytes asked of other ranks' windows."},
    {"file_bytes", "File bytes", UNIT_BYTES, SHOW_NEVER, "Bytes asked to be read from or written to files."},
    {"sizes", "Sizes", UNIT_TEXT, SHOW_NEVER,
     "A histogram of transfers, as BYTES:COUNT; each bin reaches from BYTES to below four times that."},
    {"sampled_calls", "Sampled", UNIT_COUNT, SHOW_NEVER,
     "Polls that came too often to be timed one by one. Their time is estimated from samples."},
    {"module", "Module", UNIT_TEXT, SHOW_NEVER, "The program or library that holds the call."},
    {0}};

static void set_sizes(struct sheet_row *row, const struct mpi_calls_row *site)
{
    g_autoptr(GString) sizes = g_string_new(NULL);
    for (unsigned bin = 0; bin < MESSAGE_BINS; bin++)
        if (site->messages[bin])
            g_string_append_printf(sizes, "%s%" PRIu64 ":%" PRIu64, sizes->len ? " " : "",
                                   message_bin_bytes(bin), site->messages[bin]);
    row_set_text(row, "sizes", sizes->str);
}

static void set_bytes(struct sheet_row *row, const struct mpi_calls_row *site)
{
    if (site->unmeasured) {
        row_set_unknown(row, "bytes_sent", "spot could not read the arguments of these calls");
        return;
    }
    double transfers = mpi_messages_below(site, INFINITY);
    double bytes = (double)site->bytes_sent + (double)site->bytes_fetched + (double)site->file_bytes;
    row_set(row, "bytes_sent", (double)site->bytes_sent);
    row_set(row, "bytes_fetched", (double)site->bytes_fetched);
    row_set(row, "file_bytes", (double)site->file_bytes);
    row_set(row, "mean_bytes", share_of(bytes, transfers));
    set_sizes(row, site);
}

static void add_site(struct report *report, struct sheet *sheet, const struct mpi_calls_row *site)
{
    struct sheet_row *row = sheet_add_row(sheet);
    struct named_place place = place_of_code(report->run, site->site);
    struct spread spread = mpi_site_spread(report, site);
    row_set_if_present(row, "rank", (double)site->rank);
    row_set_text(row, "call", site->call ? run_text(report->run, site->call) : "(other)");
    row_set_place(row, &place);
    row_set(row, "comm_size", site->comm_size ? (double)site->comm_size : NAN);
    row_set(row, "calls", (double)site->calls);
    row_set(row, "sampled_calls", (double)site->sampled_calls);
    row_set(row, "time_s", (double)site->time_ns / 1e9);
    /* A large run that got better names after it was folded has its spreads under the old ones. */
    if (spread.max_ns || !site->time_ns) {
        row_set(row, "min_rank_s", (double)spread.min_ns / 1e9);
        row_set(row, "max_rank_s", (double)spread.max_ns / 1e9);
    }
    set_bytes(row, site);
}

static void chart_sizes(struct sheet *sheet, const struct mpi_calls_row *total)
{
    if (mpi_messages_below(total, INFINITY) == 0)
        return;
    struct chart *chart = sheet_add_chart(sheet, CHART_BARS, "Transfers by size");
    chart->y = (struct chart_axis){"Transfers", UNIT_COUNT, false};
    for (unsigned bin = 0; bin < MESSAGE_BINS; bin++) {
        if (!total->messages[bin])
            continue;
        g_autofree char *label =
            bin ? g_strconcat("from ", READABLE((double)message_bin_bytes(bin), UNIT_BYTES), NULL)
                : g_strdup("empty");
        chart_add_bar(chart, label, (double)total->messages[bin]);
    }
}

static void add_remarks(struct report *report, struct sheet *sheet, const struct mpi_calls_row *total)
{
    sheet_add_lead(sheet, "Between MPI_Init and MPI_Finalize, %s calls took %s, summed over ranks.",
                   READABLE((double)total->calls, UNIT_COUNT),
                   READABLE((double)total->time_ns / 1e9, UNIT_SECONDS));
    if (total->file_bytes)
        sheet_add_lead(sheet, "They read or wrote %s of files.",
                       READABLE((double)total->file_bytes, UNIT_BYTES));
    if (total->bytes_fetched)
        sheet_add_lead(sheet, "They fetched %s from windows.",
                       READABLE((double)total->bytes_fetched, UNIT_BYTES));
    if (total->sampled_calls)
        sheet_add_note(sheet,
                       "%s tests and probes came too often to be timed, so their time is estimated from "
                       "samples. Their counts are exact.",
                       READABLE((double)total->sampled_calls, UNIT_COUNT));
    if (report->thread != EVERY_ID)
        sheet_add_note(sheet, "MPI calls are kept by rank, so --thread does not narrow this view.");
    view_note_full_mode(report, sheet, "Full mode distorts times. Counts and bytes are exact.");
    chart_sizes(sheet, total);
}

static bool applies(struct report *report)
{
    return ROW_COUNT(report->run, mpi_calls) > 0;
}

static bool fill(struct report *report, struct sheet *sheet, GError **error G_GNUC_UNUSED)
{
    bool needs_ranks = report->by == SPLIT_RANK || report->rank != EVERY_ID;
    view_add_split_columns(report, sheet, "call");
    if (!applies(report))
        return sheet_set_unavailable(
            sheet, "No MPI call was recorded. spot sees only an MPI that is linked dynamically.");
    if (needs_ranks && report->run->folded)
        return sheet_set_unavailable(
            sheet, "A merged run of over %d ranks keeps no sites by rank. Read the rank's own file.",
            DETAILED_RANKS);
    const struct run *sites = needs_ranks ? mpi_sites_by_rank(report) : mpi_sites(report);
    struct mpi_calls_row total = {0};
    FOR_EACH_ROW (sites, mpi_calls, site) {
        if (!site->calls || (needs_ranks && !report_keeps_rank(report, site->rank)))
            continue;
        add_site(report, sheet, site);
        if (site->call_class != CALL_SETUP)
            row_add(TABLE_mpi_calls, &total, site);
    }
    sheet_sort(sheet, "time_s", true);
    add_remarks(report, sheet, &total);
    return true;
}

static const struct view mpi_view = {
    .name = "mpi",
    .title = "MPI calls",
    .purpose = "calls, bytes and time of each MPI call site",
    .chapter = CHAPTER_PARALLEL,
    .place = 20,
    .columns = columns,
    .wholes = SPLIT_THREAD,
    .splits = SPLIT_RANK,
    .applies = applies,
    .fill = fill,
};
REGISTER_VIEW(mpi_view);
