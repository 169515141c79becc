#include "analysis/model/io/io_model.h"

#include "analysis/base/numbers.h"
#include "analysis/base/slots.h"
#include "analysis/model/calls/time_basis.h"
#include "analysis/model/io/io_cells.h"
#include "analysis/model/run/facts.h"
#include "common/outlines.h"

#include <string.h>

/* With this share of a time measured by a clock, the rest need not rest on many samples. */
#define MOSTLY_TIMED_SHARE 0.8

/* What the cells of one item have in common. */
enum io_grouping {
    SAME_FILE = 1,
    SAME_LINE = 2,
    SAME_RANK = 4
};

struct rank_part {
    double bytes, time_s;
    bool has_called;
};

/* Adds cells up into items. */
struct io_adder {
    GHashTable *rank_parts, *function_times;
};

double io_call_s(const struct io_figures *figures)
{
    double time_s = 0;
    for (enum io_operation operation = 0; operation < IO_OPERATION_COUNT; operation++)
        time_s += figures->of[operation].call_s;
    return time_s;
}

char *io_common_pattern(const GPtrArray *items)
{
    g_autofree char *pattern = NULL, *first_outline = NULL;
    FOR_EACH_IN (items, const struct io_item, item) {
        g_autofree char *outline = g_strdup(item->path);
        outline_of(OUTLINE_NUMBERS, item->path, outline);
        if (!pattern) {
            pattern = g_strdup(item->path);
            first_outline = g_steal_pointer(&outline);
        } else if (*pattern != '/' || strcmp(outline, first_outline) != 0) {
            return NULL;
        }
        outline_widen(OUTLINE_NUMBERS, pattern, item->path);
    }
    return g_steal_pointer(&pattern);
}

enum basis io_time_basis(struct report *report, const struct io_figures *figures)
{
    bool is_measured = figures->timed_s > MOSTLY_TIMED_SHARE * figures->time_s;
    return is_measured && report_facts(report)->mode != MODE_FULL
               ? BASIS_SAMPLED
               : report_time_basis(report, figures->samples);
}

const char *io_gap_words(enum io_gap gap)
{
    switch (gap) {
    case IO_GAP_STDIO:
        return "The bytes and calls of stdio are missing: spot could not follow the streams of this C "
               "library.";
    case IO_GAP_DISPLACED:
        return "The bytes and calls of read and write may be missing: another library, such as a sanitizer, "
               "takes them before spot does.";
    case IO_GAP_RAW_CALLS:
        return "Some bytes and calls of I/O may be missing: the program can make them without the C library, "
               "as Go "
               "and io_uring do, or in a thread that spot does not follow.";
    default:
        return "Some bytes and calls of I/O are missing: spot had no memory to count them.";
    }
}

static void add_figures(struct io_figures *to, const struct io_figures *from)
{
    for (enum io_operation operation = 0; operation < IO_OPERATION_COUNT; operation++) {
        struct io_sum *sum = &to->of[operation];
        const struct io_sum *added = &from->of[operation];
        sum->calls += added->calls;
        sum->bytes += added->bytes;
        sum->call_s += added->call_s;
        for (unsigned bin = 0; bin < MESSAGE_BINS; bin++)
            sum->sizes[bin] += added->sizes[bin];
    }
    to->time_s += from->time_s;
    to->formatting_s += from->formatting_s;
    to->samples += from->samples;
    to->timed_s += from->timed_s;
}

static void add_cell(const struct io_adder *adder, struct io_item *item, const struct io_cell *cell)
{
    const struct io_figures *sum = &cell->sum;
    add_figures(&item->sum, sum);
    double *function_s = SLOT(adder->function_times, double, (uintptr_t)item);
    if (cell->function && cell->function_s >= *function_s) {
        item->function = cell->function;
        *function_s = cell->function_s;
    }
    struct rank_part *part = SLOT(adder->rank_parts, struct rank_part, (uintptr_t)item, cell->rank);
    bool has_called = sum->of[IO_READ].calls + sum->of[IO_WRITE].calls + io_metadata_calls(sum) > 0;
    item->ranks += has_called && !part->has_called;
    *part = (struct rank_part){part->bytes + io_moved_bytes(sum), part->time_s + sum->time_s,
                               part->has_called || has_called};
    if (part->bytes > item->busiest_bytes ||
        (part->bytes == item->busiest_bytes && part->time_s >= item->busiest_s)) {
        item->busiest_rank = cell->rank;
        item->busiest_bytes = part->bytes;
        item->busiest_s = part->time_s;
    }
}

static void forget_ranks(struct io_item *item)
{
    item->ranks = item->busiest_bytes = item->busiest_s = NAN;
    item->busiest_rank = EVERY_ID;
}

static void take_spread(const struct run *run, struct io_item *item, uint64_t file)
{
    const struct io_spreads_row *spread = FIND_ROW(run, io_spreads, .kind = item->kind, .file = file);
    if (spread && spread->outline)
        spread = FIND_ROW(run, io_spreads, .kind = item->kind, .file = spread->outline);
    if (!spread || !spread->ranks)
        return;
    item->ranks = (double)spread->ranks;
    item->busiest_bytes = (double)spread->most_bytes;
    item->busiest_rank = spread->ranks == 1 ? spread->first_rank - 1 : EVERY_ID;
}

static int heaviest_first(const void *left, const void *right)
{
    const struct io_item *a = left, *b = right;
    int order = (b->kind == IO_FILE) - (a->kind == IO_FILE);
    order = order ? order : compare_falling(a->sum.time_s, b->sum.time_s);
    order = order ? order : compare_falling(io_moved_bytes(&a->sum), io_moved_bytes(&b->sum));
    return order ? order : strcmp(a->path, b->path);
}

static void free_item(void *data)
{
    struct io_item *item = data;
    if (item->uses)
        g_ptr_array_unref(item->uses);
    g_free(item);
}

static struct io_item **slot_of(GHashTable *items, enum io_grouping grouping, const struct io_cell *cell)
{
    return SLOT(items, struct io_item *, grouping, cell->kind,
                grouping & SAME_FILE ? (uintptr_t)cell->path : 0, grouping & SAME_LINE ? cell->line : 0,
                grouping & SAME_RANK ? cell->rank : 0);
}

static GPtrArray *group_cells(const struct run *run, const struct io_adder *adder, const GPtrArray *cells,
                              GHashTable *items, enum io_grouping grouping)
{
    GPtrArray *list = g_ptr_array_new_with_free_func(free_item);
    FOR_EACH_IN (cells, const struct io_cell, cell) {
        struct io_item **item = slot_of(items, grouping, cell);
        if (!*item) {
            g_ptr_array_add(list, *item = g_new(struct io_item, 1));
            **item = (struct io_item){.kind = cell->kind,
                                      .path = cell->path,
                                      .files = cell->files,
                                      .site = grouping & SAME_LINE ? cell->site : 0};
        }
        add_cell(adder, *item, cell);
        if (run->folded)
            forget_ranks(*item);
        if (run->folded && grouping == SAME_FILE)
            take_spread(run, *item, cell->file);
    }
    return list;
}

static void list_uses(const GPtrArray *cells, GHashTable *items, enum io_grouping grouping)
{
    g_autoptr(GHashTable) listed = g_hash_table_new(NULL, NULL);
    FOR_EACH_IN (cells, const struct io_cell, cell) {
        struct io_item *owner = *slot_of(items, grouping, cell),
                       *use = *slot_of(items, SAME_FILE | SAME_LINE, cell);
        if (!owner->uses)
            owner->uses = g_ptr_array_new();
        if (g_hash_table_add(listed, use))
            g_ptr_array_add(owner->uses, use);
    }
}

static void choose_main_uses(const GPtrArray *list, GStringChunk *texts)
{
    FOR_EACH_IN (list, struct io_item, item) {
        sort_items(item->uses, heaviest_first);
        item->main_use = item->uses->pdata[0];
        g_autofree char *pattern = io_common_pattern(item->uses);
        item->path = pattern ? g_string_chunk_insert_const(texts, pattern) : item->main_use->path;
        item->files = 0;
        g_autoptr(GHashTable) paths = g_hash_table_new(NULL, NULL);
        FOR_EACH_IN (item->uses, const struct io_item, use)
            item->files += g_hash_table_add(paths, (void *)use->path) ? use->files : 0;
    }
}

static const char *find_missing(struct report *report)
{
    const struct run *run = report->run;
    if (ROW_COUNT(run, io_coverage) < ROW_COUNT(run, ranks))
        return "The profile is from a release that did not record I/O. Run the program again.";
    if (run->folded && report->rank != EVERY_ID)
        return "A run of this size keeps I/O only as a sum over all ranks. Report on the rank's own file.";
    if (report_lacks_thread(report))
        return "To keep a rank's file small, its I/O was summed over its threads.";
    return NULL;
}

static void *build(struct report *report)
{
    const struct run *run = report->run;
    struct io_model *model = g_new0(struct io_model, 1);
    model->missing = find_missing(report);
    model->texts = g_string_chunk_new(4096);
    FOR_EACH_ROW (run, io_coverage, row)
        model->gaps |= report_keeps_rank(report, row->rank) ? row->gaps & (2 * IO_GAP_MEMORY - 1) : 0;
    g_autoptr(GPtrArray) cells = model->missing ? g_ptr_array_new() : io_cells_create(report, model->texts);
    g_autoptr(GHashTable) items = slots_create();
    g_autoptr(GHashTable) rank_parts = slots_create();
    g_autoptr(GHashTable) function_times = slots_create();
    struct io_adder adder = {rank_parts, function_times};
    model->files = group_cells(run, &adder, cells, items, SAME_FILE);
    model->sites = group_cells(run, &adder, cells, items, SAME_LINE);
    model->uses = group_cells(run, &adder, cells, items, SAME_FILE | SAME_LINE);
    model->rank_files =
        run->folded ? g_ptr_array_new() : group_cells(run, &adder, cells, items, SAME_FILE | SAME_RANK);
    list_uses(cells, items, SAME_FILE);
    list_uses(cells, items, SAME_LINE);
    choose_main_uses(model->files, model->texts);
    choose_main_uses(model->sites, model->texts);
    GPtrArray *lists[] = {model->files, model->sites, model->uses, model->rank_files};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        sort_items(lists[i], heaviest_first);

    model->total = (struct io_item){.kind = IO_FILE, .path = "(all files)", .busiest_rank = EVERY_ID};
    FOR_EACH_IN (cells, const struct io_cell, cell) {
        model->time_s += cell->sum.time_s;
        if (cell->kind == IO_FILE)
            add_cell(&adder, &model->total, cell);
    }
    FOR_EACH_IN (model->files, const struct io_item, file)
        model->total.files += file->kind == IO_FILE ? file->files : 0;
    if (run->folded)
        forget_ranks(&model->total);
    return model;
}

static void destroy(void *data)
{
    struct io_model *model = data;
    g_ptr_array_unref(model->files);
    g_ptr_array_unref(model->sites);
    g_ptr_array_unref(model->uses);
    g_ptr_array_unref(model->rank_files);
    g_string_chunk_free(model->texts);
    g_free(model);
}

const struct io_model *report_io(struct report *report)
{
    static const struct model_kind kind = {build, destroy};
    return report_model(report, &kind);
}
