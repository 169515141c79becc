#include "analysis/views/frame/view.h"

#include <inttypes.h>

/* A larger job's matrix is drawn in blocks of ranks. */
#define MAX_RANK_BLOCKS 32

/* Stands for the peers that a full table or a large merge has pooled. */
#define POOLED UINT64_MAX

static const struct sheet_column columns[] = {
    {"from", "From", UNIT_INTEGER, SHOW_ALWAYS, "The rank that the data left, in MPI_COMM_WORLD."},
    {"to", "To", UNIT_INTEGER, SHOW_ALWAYS, "The rank that it went to."},
    {"messages", "Messages", UNIT_COUNT, SHOW_ALWAYS, "Point-to-point messages and one-sided transfers."},
    {"bytes", "Bytes", UNIT_BYTES, SHOW_ALWAYS, "Their size in all."},
    {0}};

static void add_flow(struct report *report, struct run *flows, uint64_t from, uint64_t to, uint64_t messages,
                     uint64_t bytes)
{
    if (messages && (report_keeps_rank(report, from) || report_keeps_rank(report, to)))
        ADD_ROW(flows, mpi_traffic, .rank = from, .peer = to, .messages = messages, .bytes = bytes);
}

/* Rows from `rank` to `peer`, which here is the rank itself, not plus 1. A fetch flows against its call. */
static struct run *gather_flows(struct report *report)
{
    struct run *flows = run_create("", "");
    FOR_EACH_ROW (report->run, mpi_traffic, row) {
        uint64_t peer = row->peer ? row->peer - 1 : POOLED;
        add_flow(report, flows, row->rank, peer, row->messages, row->bytes);
        add_flow(report, flows, peer, row->rank, row->fetches, row->bytes_fetched);
    }
    return flows;
}

static void set_rank(struct sheet_row *row, const char *column, uint64_t rank)
{
    if (rank == POOLED)
        row_set_unknown(row, column, "a rank's lightest peers are pooled when it has very many");
    else
        row_set(row, column, (double)rank);
}

static void chart_matrix(struct sheet *sheet, const struct run *flows, uint64_t size)
{
    uint64_t block = size / MAX_RANK_BLOCKS + (size % MAX_RANK_BLOCKS != 0);
    double bytes[MAX_RANK_BLOCKS][MAX_RANK_BLOCKS] = {{0}};
    FOR_EACH_ROW (flows, mpi_traffic, flow)
        if (flow->rank < size && flow->peer < size)
            bytes[flow->rank / block][flow->peer / block] += (double)flow->bytes;

    g_autofree char *title = block > 1 ? g_strdup_printf("Bytes between blocks of %" PRIu64 " ranks", block)
                                       : g_strdup("Bytes between ranks");
    struct chart *chart = sheet_add_chart(sheet, CHART_MATRIX, title);
    chart->x = (struct chart_axis){block > 1 ? "To block" : "To", UNIT_INTEGER, false};
    chart->y = (struct chart_axis){block > 1 ? "From block" : "From", UNIT_INTEGER, false};
    chart->z = (struct chart_axis){"Bytes", UNIT_BYTES, false};
    chart->skips_text = size <= 2;
    struct chart_series *series = chart_add_series(chart, "Bytes", SERIES_POINTS);
    for (int from = 0; from < MAX_RANK_BLOCKS; from++)
        for (int to = 0; to < MAX_RANK_BLOCKS; to++)
            if (bytes[from][to] > 0)
                series_add(series, to, from, NULL)->z = bytes[from][to];
}

static void add_totals(struct sheet *sheet, const struct run *run, const struct run *flows)
{
    double messages = 0, bytes = 0, remote_bytes = 0;
    FOR_EACH_ROW (flows, mpi_traffic, flow) {
        const struct ranks_row *from = FIND_ROW(run, ranks, .rank = flow->rank);
        const struct ranks_row *to = FIND_ROW(run, ranks, .rank = flow->peer);
        messages += (double)flow->messages;
        bytes += (double)flow->bytes;
        remote_bytes += from && to && from->host != to->host ? (double)flow->bytes : 0;
    }
    sheet_add_lead(sheet, "%s messages carried %s.", READABLE(messages, UNIT_COUNT),
                   READABLE(bytes, UNIT_BYTES));
    if (remote_bytes > 0)
        sheet_add_lead(sheet, "At least %s of the bytes went from one node to another.",
                       READABLE(remote_bytes / bytes, UNIT_RATIO));
    sheet_add_note(sheet,
                   "Collectives are left out, since the library chooses their routes: see --view mpi.");
}

static bool applies(struct report *report)
{
    return ROW_COUNT(report->run, mpi_traffic) > 0;
}

static bool fill(struct report *report, struct sheet *sheet, GError **error G_GNUC_UNUSED)
{
    if (!applies(report))
        return sheet_set_unavailable(
            sheet, "No point-to-point or one-sided transfer with a known peer was recorded.");
    struct run *flows = gather_flows(report);
    FOR_EACH_ROW (flows, mpi_traffic, flow) {
        struct sheet_row *row = sheet_add_row(sheet);
        set_rank(row, "from", flow->rank);
        set_rank(row, "to", flow->peer);
        row_set(row, "messages", (double)flow->messages);
        row_set(row, "bytes", (double)flow->bytes);
    }
    sheet_sort(sheet, "bytes", true);
    add_totals(sheet, report->run, flows);
    if (run_size(report->run) > 1)
        chart_matrix(sheet, flows, run_size(report->run));
    run_destroy(flows);
    return true;
}

static const struct view traffic_view = {
    .name = "traffic",
    .title = "Traffic between ranks",
    .purpose = "messages and bytes from each rank to each other",
    .chapter = CHAPTER_PARALLEL,
    .place = 30,
    .columns = columns,
    .wholes = SPLIT_THREAD,
    .applies = applies,
    .fill = fill,
};
REGISTER_VIEW(traffic_view);
