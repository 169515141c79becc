#include "analysis/base/numbers.h"
#include "analysis/model/io/io_model.h"
#include "analysis/model/run/facts.h"
#include "analysis/model/run/names.h"
#include "analysis/views/frame/view.h"
#include "profile/spread.h"

#include <inttypes.h>

static const struct sheet_column columns[] = {
    {"path", "File", UNIT_FILE, SHOW_ALWAYS,
     "A file, a family of like files, or in brackets something else. By site, the pattern of the line's "
     "files, or its main one."},
    {"read_bytes", "Read", UNIT_BYTES, SHOW_ALWAYS, "Bytes that system calls read."},
    {"written_bytes", "Written", UNIT_BYTES, SHOW_ALWAYS, "Bytes that system calls wrote."},
    {"reads", "Reads", UNIT_COUNT, SHOW_USUALLY, "System calls that read."},
    {"writes", "Writes", UNIT_COUNT, SHOW_USUALLY, "System calls that wrote."},
    {"metadata_calls", "Other calls", UNIT_COUNT, SHOW_USUALLY,
     "Calls that move no bytes: open, close, stat, seek, sync, rename and the like."},
    {"time_s", "Time", UNIT_SECONDS, SHOW_ALWAYS,
     "Its part of the run's I/O time, with formatting and libraries, from samples and waits."},
    {"formatting_s", "Formatting", UNIT_SECONDS, SHOW_USUALLY, "The part of that which makes or reads text."},
    {"call_s", "In calls", UNIT_SECONDS, SHOW_IF_ROOM, "Wall time in the system calls alone, by the clock."},
    {"ranks", "Ranks", UNIT_INTEGER, SHOW_IF_ROOM, "Ranks that made a call."},
    {"bytes_per_s", "Rate", UNIT_BYTES_PER_SECOND, SHOW_IF_ROOM,
     "Bytes over the longer of the two times: the rate that one rank gets."},
    {"folder", "Folder", UNIT_TEXT, SHOW_IF_ROOM, "Where the file is."},
    {"files", "Files", UNIT_INTEGER, SHOW_NEVER,
     "The files that it stands for, unless they were too many to count."},
    {"kind", "Kind", UNIT_TEXT, SHOW_NEVER,
     "file, missing, pipe, socket, terminal, device, system, mpi or unknown. Only file counts in totals."},
    {"busiest_rank", "Busiest rank", UNIT_INTEGER, SHOW_NEVER, "The rank that read and wrote most of it."},
    {"busiest_bytes", "Its bytes", UNIT_BYTES, SHOW_NEVER, "What that rank read and wrote."},
    {"opens", "Opens", UNIT_COUNT, SHOW_NEVER, "The other calls that opened it."},
    {"syncs", "Syncs", UNIT_COUNT, SHOW_NEVER, "Those that waited for the storage, as fsync does."},
    {"sync_s", "In syncs", UNIT_SECONDS, SHOW_NEVER, "Wall time in those."},
    {"mapped_bytes", "Mapped", UNIT_BYTES, SHOW_NEVER,
     "Bytes mapped into memory. What is done there is not seen."},
    {"read_sizes", "Read sizes", UNIT_TEXT, SHOW_NEVER,
     "A histogram of reads, as BYTES:COUNT; each bin reaches from BYTES to below four times that."},
    {"write_sizes", "Write sizes", UNIT_TEXT, SHOW_NEVER, "The same for writes."},
    {"time_basis", "Time basis", UNIT_TEXT, SHOW_NEVER, "How far time_s can be trusted: sampled, or weak."},
    {0}};

static const struct sheet_column site_columns[] = {
    FUNCTION_COLUMN,
    SOURCE_COLUMNS,
    {"call", "Call", UNIT_FUNCTION, SHOW_IF_ROOM, "The function of I/O that the line calls."},
    {"module", "Module", UNIT_TEXT, SHOW_NEVER, "The program or library that holds the line."}};

static const char *const kind_words[IO_KIND_COUNT] = {
    [IO_UNKNOWN] = "unknown", [IO_FILE] = "file",     [IO_MISSING] = "missing",
    [IO_PIPE] = "pipe",       [IO_SOCKET] = "socket", [IO_TERMINAL] = "terminal",
    [IO_DEVICE] = "device",   [IO_SYSTEM] = "system", [IO_OF_MPI] = "mpi"};

static void set_sizes(struct sheet_row *row, const char *column, const struct io_sum *sum)
{
    g_autoptr(GString) sizes = g_string_new(NULL);
    for (unsigned bin = 0; bin < MESSAGE_BINS; bin++)
        if (sum->sizes[bin] > 0)
            g_string_append_printf(sizes, "%s%" PRIu64 ":%.0f", sizes->len ? " " : "", message_bin_bytes(bin),
                                   sum->sizes[bin]);
    row_set_text(row, column, sizes->str);
}

static void set_times(struct report *report, struct sheet_row *row, const struct io_figures *sum)
{
    row_set(row, "call_s", io_call_s(sum));
    row_set(row, "sync_s", sum->of[IO_SYNC].call_s);
    if (report_facts(report)->no_samples) {
        row_set_unknown(row, "time_s", "spot took no samples");
        return;
    }
    row_set(row, "time_s", sum->time_s);
    row_set(row, "formatting_s", sum->formatting_s);
    row_set_text(row, "time_basis", basis_name(io_time_basis(report, sum)));
    if (io_moved_bytes(sum) > 0)
        row_set(row, "bytes_per_s", share_of(io_moved_bytes(sum), fmax(sum->time_s, io_call_s(sum))));
}

static void set_site(struct report *report, struct sheet_row *row, const struct io_item *item)
{
    struct named_place place = place_of_code(report->run, item->site);
    if (item->site)
        row_set_place(row, &place);
    else
        row_set_text(row, "function", "(at exit, or unknown)");
    row_set_text(row, "call", item->function);
}

static void add_item(struct report *report, struct sheet *sheet, const struct io_item *item)
{
    const struct io_figures *sum = &item->sum;
    struct sheet_row *row = view_add_split_row(sheet, item->busiest_rank, 0);
    if (report->by == SPLIT_SITE)
        set_site(report, row, item);
    row_set_text(row, "path", item->path);
    if (*item->path == '/')
        row_printf(row, "folder", "%.*s", (int)(without_folders(item->path) - item->path), item->path);
    row_set_text(row, "kind", kind_words[item->kind]);
    row_set(row, "read_bytes", sum->of[IO_READ].bytes);
    row_set(row, "written_bytes", sum->of[IO_WRITE].bytes);
    row_set(row, "mapped_bytes", sum->of[IO_MAP].bytes);
    row_set(row, "reads", sum->of[IO_READ].calls);
    row_set(row, "writes", sum->of[IO_WRITE].calls);
    row_set(row, "metadata_calls", io_metadata_calls(sum));
    row_set(row, "opens", sum->of[IO_OPEN].calls);
    row_set(row, "syncs", sum->of[IO_SYNC].calls);
    row_set(row, "ranks", item->ranks > 0 ? item->ranks : NAN);
    row_set(row, "busiest_rank", item->busiest_rank == EVERY_ID ? NAN : (double)item->busiest_rank);
    row_set(row, "busiest_bytes", item->busiest_bytes);
    row_set(row, "files", report->by == SPLIT_RANK && item->files != 1 ? NAN : item->files);
    set_sizes(row, "read_sizes", &sum->of[IO_READ]);
    set_sizes(row, "write_sizes", &sum->of[IO_WRITE]);
    set_times(report, row, sum);
}

static void chart_sizes(struct sheet *sheet, const struct io_figures *total)
{
    if (io_moved_bytes(total) == 0)
        return;
    struct chart *chart = sheet_add_chart(sheet, CHART_BARS, "Reads and writes of files by size");
    chart->y = (struct chart_axis){"Calls", UNIT_COUNT, false};
    for (unsigned bin = 0; bin < MESSAGE_BINS; bin++) {
        double calls = total->of[IO_READ].sizes[bin] + total->of[IO_WRITE].sizes[bin];
        g_autofree char *label =
            bin ? g_strconcat("from ", READABLE((double)message_bin_bytes(bin), UNIT_BYTES), NULL)
                : g_strdup("empty");
        if (calls > 0)
            chart_add_bar(chart, label, calls);
    }
}

static void add_remarks(struct report *report, struct sheet *sheet, const struct io_model *model)
{
    const struct io_figures *total = &model->total.sum;
    sheet_add_lead(sheet, "%s %s from files and wrote %s to them.",
                   model->gaps ? "As far as spot saw, the program read" : "The program read",
                   READABLE(total->of[IO_READ].bytes, UNIT_BYTES),
                   READABLE(total->of[IO_WRITE].bytes, UNIT_BYTES));
    if (total->time_s > 0)
        sheet_add_lead(sheet, "That took %s, summed over threads; %s of it was formatting.",
                       READABLE(total->time_s, UNIT_SECONDS),
                       READABLE(total->formatting_s / total->time_s, UNIT_RATIO));
    for (unsigned gap = 1; gap <= model->gaps; gap <<= 1)
        if (model->gaps & gap)
            sheet_add_note(sheet, "%s", io_gap_words(gap));
    FOR_EACH_IN (model->files, const struct io_item, file) {
        if (file->kind != IO_FILE)
            sheet_add_note(sheet, "The totals are of files alone, without pipes, sockets and the like.");
        else if (io_time_basis(report, &file->sum) == BASIS_WEAK)
            sheet_add_note(sheet, "Some of the times rest on few samples.");
    }
    if (total->of[IO_MAP].bytes > 0)
        sheet_add_note(sheet,
                       "The program also mapped %s of files into memory. What it read or wrote there is not "
                       "seen, and the time counts as the kernel's.",
                       READABLE(total->of[IO_MAP].bytes, UNIT_BYTES));
    view_note_full_mode(report, sheet, "Full mode distorts times. Counts and bytes are exact.");
    chart_sizes(sheet, total);
}

static bool applies(struct report *report)
{
    return ROW_COUNT(report->run, io_calls) > 0;
}

static bool fill(struct report *report, struct sheet *sheet, GError **error G_GNUC_UNUSED)
{
    const struct io_model *model = report_io(report);
    view_add_split_columns(report, sheet, "path");
    for (size_t i = 0; report->by == SPLIT_SITE && i < G_N_ELEMENTS(site_columns); i++)
        sheet_add_column(sheet, site_columns[i], "path");
    if (report->by == SPLIT_SITE)
        sheet_column_at(sheet, sheet_find_column(sheet, "files"))->show = SHOW_USUALLY;
    if (model->missing)
        return sheet_set_unavailable(sheet, "%s", model->missing);
    if (report->by == SPLIT_RANK && report->run->folded)
        return sheet_set_unavailable(
            sheet, "A merged run of over %d ranks keeps no files by rank. Read the rank's own file.",
            DETAILED_RANKS);
    if (!model->files->len && !model->gaps)
        return sheet_set_unavailable(sheet, "The program made no call on a file while it was recorded.");
    const GPtrArray *items = report->by == SPLIT_SITE   ? model->sites
                             : report->by == SPLIT_RANK ? model->rank_files
                                                        : model->files;
    FOR_EACH_IN (items, const struct io_item, item)
        add_item(report, sheet, item);
    add_remarks(report, sheet, model);
    return true;
}

static const struct view io_view = {
    .name = "io",
    .title = "Input and output",
    .purpose = "bytes, calls and time of each file, or of each calling line",
    .chapter = CHAPTER_TIME,
    .place = 45,
    .columns = columns,
    .splits = SPLIT_RANK | SPLIT_SITE,
    .applies = applies,
    .fill = fill,
};
REGISTER_VIEW(io_view);
