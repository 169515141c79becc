/* I/O in the summary and on the default page. */
#include "analysis/base/numbers.h"
#include "analysis/model/io/io_model.h"
#include "analysis/model/run/facts.h"
#include "analysis/model/run/names.h"
#include "analysis/sheet/words.h"
#include "analysis/views/frame/overview.h"

/* The page speaks of I/O that takes this much of the recorded time of one thread in each rank. */
#define NOTABLE_IO_SHARE 0.05
/* It lists lines down to this share of the I/O time, and no more than so many. */
#define NOTABLE_PART_SHARE 0.1
#define NOTABLE_SITES 2
/* Reading or writing with less of the I/O time gets no rate, which would rest on too little. */
#define RATED_SHARE 0.01
#define NAME_WIDTH 40

static const struct metric read_metric = {"io_read_bytes", "Read from files", UNIT_BYTES,
                                          "Bytes that all ranks read from regular files."};
static const struct metric written_metric = {"io_written_bytes", "Written to files", UNIT_BYTES,
                                             "Bytes that all ranks wrote to regular files."};

static void add_metric(struct sheet *summary, const struct io_model *model, const struct metric *metric,
                       enum io_operation operation)
{
    if (model->missing)
        overview_add_unavailable(summary, metric, "the view io says why");
    else if (model->gaps)
        overview_add_unavailable(summary, metric, "spot saw only a part of the I/O; the view io has that");
    else
        overview_add_metric(summary, metric, model->total.sum.of[operation].bytes, BASIS_EXACT);
}

static void add_metrics(struct report *report, struct sheet *summary)
{
    add_metric(summary, report_io(report), &read_metric, IO_READ);
    add_metric(summary, report_io(report), &written_metric, IO_WRITE);
}

static void append_bytes(GString *words, const struct io_figures *sum)
{
    double written = sum->of[IO_WRITE].bytes, read = sum->of[IO_READ].bytes;
    if (written > 0)
        g_string_append_printf(words, "%s written%s", READABLE(written, UNIT_BYTES), read > 0 ? " and " : "");
    if (read > 0)
        g_string_append_printf(words, "%s read", READABLE(read, UNIT_BYTES));
    if (written + read == 0)
        g_string_append_printf(words, "%s calls that move no bytes",
                               READABLE(io_metadata_calls(sum), UNIT_COUNT));
}

static void append_name(GString *words, const char *path)
{
    g_autofree char *clean = words_clean(without_folders(path), false);
    g_autofree char *name = words_cut(clean, NAME_WIDTH, true);
    g_string_append(words, name);
}

/* The time of the lines that read, or that write. One that does both is split as its system calls are, and
 * waiting for the storage is part of writing. */
static double time_of_direction(const struct io_model *model, enum io_operation operation)
{
    double time_s = 0;
    FOR_EACH_IN (model->sites, const struct io_item, site) {
        const struct io_figures *sum = &site->sum;
        bool is_syncing = operation == IO_WRITE && sum->of[IO_SYNC].calls > 0;
        double by_bytes = or_else(share_of(sum->of[operation].bytes, io_moved_bytes(sum)), is_syncing);
        double by_calls =
            share_of(sum->of[operation].call_s, sum->of[IO_READ].call_s + sum->of[IO_WRITE].call_s);
        time_s += site->kind == IO_FILE ? sum->time_s * or_else(by_calls, by_bytes) : 0;
    }
    return time_s;
}

/* True if it gives a rate. */
static bool append_direction(GString *words, const struct io_model *model, enum io_operation operation)
{
    double bytes = model->total.sum.of[operation].bytes, time_s = time_of_direction(model, operation);
    if (bytes == 0)
        return false;
    g_string_append_printf(words, "%s%s %s", words->len ? " and " : "", READABLE(bytes, UNIT_BYTES),
                           operation == IO_READ ? "read" : "written");
    if (time_s <= RATED_SHARE * model->time_s)
        return false;
    g_string_append_printf(words, " at %s", READABLE(bytes / time_s, UNIT_BYTES_PER_SECOND));
    return true;
}

static void append_files(GString *words, const struct io_model *model)
{
    const struct io_item *first = model->files->pdata[0];
    g_autoptr(GPtrArray) alike = g_ptr_array_new();
    double others = 0;
    FOR_EACH_IN (model->files, struct io_item, file) {
        if (file->kind != IO_FILE)
            break;
        g_autoptr(GPtrArray) pair = g_ptr_array_new();
        g_ptr_array_add(pair, (void *)first);
        g_ptr_array_add(pair, file);
        g_autofree char *shared = io_common_pattern(pair);
        if (shared || file == first)
            g_ptr_array_add(alike, file);
        else if (io_moved_bytes(&file->sum) > 0)
            others += file->files;
    }
    g_autofree char *pattern = io_common_pattern(alike);
    g_string_append(words, ", in ");
    append_name(words, pattern ? pattern : first->path);
    if (others != 0)
        g_string_append_printf(words, " and %s more", isnan(others) ? "many" : READABLE(others, UNIT_COUNT));
}

static void add_totals(struct sheet *section, const struct io_model *model, double ranks)
{
    g_autoptr(GString) words = g_string_new(NULL);
    bool has_rate = append_direction(words, model, IO_WRITE);
    has_rate |= append_direction(words, model, IO_READ);
    if (!words->len)
        append_bytes(words, &model->total.sum);
    if (has_rate && ranks > 1)
        g_string_append(words, " (rates for one rank)");
    append_files(words, model);
    sheet_add_lead(section, "%s.", words->str);
}

static void add_site(struct report *report, struct sheet *section, const struct io_item *site, double all_s)
{
    struct named_place place = place_of_code(report->run, site->site);
    g_autofree char *where = site->site ? place_describe(&place) : g_strdup("code outside the program");
    g_autoptr(GString) words = g_string_new(NULL);
    if (site->kind != IO_UNKNOWN) {
        g_string_append(words, ": ");
        if (io_moved_bytes(&site->sum) == 0 && site->sum.of[IO_SYNC].calls > 0)
            g_string_append(words, "waiting for the storage");
        else
            append_bytes(words, &site->sum);
    }
    if (site->kind != IO_UNKNOWN && site->kind != IO_FILE)
        g_string_append_printf(words, " %s", site->path);
    sheet_add_lead(section, "%s of the I/O time is in %s%s.", READABLE(site->sum.time_s / all_s, UNIT_RATIO),
                   where, words->str);
}

static int longest_first(const void *left, const void *right)
{
    return compare_falling(((const struct io_item *)left)->sum.time_s,
                           ((const struct io_item *)right)->sum.time_s);
}

static void add_to_page(struct report *report, struct page *page)
{
    const struct io_model *model = report_io(report);
    const struct run_facts *facts = report_facts(report);
    double ranks = report->rank == EVERY_ID ? (double)facts->ranks : 1;
    if (!model->sites->len || facts->is_too_short ||
        at_most_or_unknown(model->time_s, NOTABLE_IO_SHARE * facts->recorded_s * ranks))
        return;
    for (unsigned gap = 1; gap <= model->gaps; gap <<= 1)
        if (model->gaps & gap)
            page_add_caveat(page, "%s", io_gap_words(gap));
    struct sheet *section = page_add_section(page, ORDER_EFFICIENCY + 5, "Input and output", NULL, "io");
    if (model->total.sum.time_s > NOTABLE_PART_SHARE * model->time_s)
        add_totals(section, model, ranks);
    g_autoptr(GPtrArray) sites = g_ptr_array_new();
    FOR_EACH_IN (model->sites, struct io_item, site)
        g_ptr_array_add(sites, site);
    sort_items(sites, longest_first);
    for (guint i = 0; i < MIN(sites->len, NOTABLE_SITES); i++) {
        const struct io_item *site = sites->pdata[i];
        if (i == 0 || site->sum.time_s >= NOTABLE_PART_SHARE * model->time_s)
            add_site(report, section, site, model->time_s);
    }
}

static const struct overview_part part = {
    .order = ORDER_EFFICIENCY + 5, .add_metrics = add_metrics, .add_to_page = add_to_page};
REGISTER_OVERVIEW(part);
