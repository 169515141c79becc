#include "analysis/model/footprint/footprint.h"

#include "analysis/base/numbers.h"
#include "analysis/base/slots.h"

#include <string.h>

/* A figure is an estimate once this share of it is scaled up, and weak if that rests on so few blocks that
 * chance moves it by a fifth. */
#define ESTIMATED_SHARE 0.02
#define WEAK_ERROR 0.2

/* The kernel counts pages in batches for each CPU, and mapped files are read a moment after the peak. */
#define COUNTING_ERROR_BYTES (1 << 20)
#define COUNTING_ERROR_SHARE 0.02

/* Comparing more takes too long. */
#define MOST_JOINED_PATHS 2048

#define DESCRIBED_PARTS 3
#define DESCRIBED_SHARE 0.05

/* The rows of one holder on one rank, which differ in their call paths. */
struct holder_rows {
    const struct holder_name *name;
    uint64_t rank;
    GPtrArray *rows;
};

struct part_sums {
    struct footprint_part part; /* first, so that the footprint may own this */
    double estimated_bytes, samples, all_samples;
};

struct footprint_builder {
    struct footprints *footprints;
    GHashTable *by_rank, *parts;
};

static void destroy_footprint(void *data)
{
    struct footprint *footprint = data;
    g_ptr_array_unref(footprint->parts);
    g_free(footprint);
}

static struct footprint *create_footprint(uint64_t rank)
{
    struct footprint *footprint = g_new(struct footprint, 1);
    *footprint = (struct footprint){
        .rank = rank, .parts = g_ptr_array_new_with_free_func(g_free), .pages_per_fault = 1};
    return footprint;
}

/* NULL if the report leaves the rank out. */
static struct footprint *footprint_of(const struct footprint_builder *builder, uint64_t rank)
{
    return g_hash_table_lookup(builder->by_rank, GSIZE_TO_POINTER(rank));
}

static struct part_sums *need_part(struct footprint_builder *builder, struct footprint *footprint,
                                   const struct holder_name *name)
{
    struct part_sums **sums = SLOT(builder->parts, struct part_sums *, (uintptr_t)footprint, (uintptr_t)name);
    if (!*sums) {
        *sums = g_new0(struct part_sums, 1);
        (*sums)->part.name = name;
        g_ptr_array_add(footprint->parts, *sums);
    }
    return *sums;
}

/* Paths that peak at different times must not be added. This is the most that they are known to have had at
 * once. */
static double joint_peak_bytes(const GPtrArray *rows, bool knows_times)
{
    double most = 0, at_peak = 0, at_end = 0;
    FOR_EACH_IN (rows, const struct memory_holders_row, row) {
        double bytes = (double)row->peak_bytes;
        for (guint i = 0; knows_times && rows->len <= MOST_JOINED_PATHS && i < rows->len; i++) {
            const struct memory_holders_row *other = rows->pdata[i];
            if (other != row && other->peak_from <= row->peak_from &&
                (!other->peak_until || other->peak_until > row->peak_from))
                bytes += (double)other->peak_bytes;
        }
        most = MAX(most, bytes);
        at_peak += (double)row->at_peak[AMOUNT_ASKED];
        at_end += (double)row->at_end[AMOUNT_ASKED];
    }
    return MAX(most, MAX(at_peak, at_end));
}

static void add_rows(struct part_sums *sums, const GPtrArray *rows, double peak_bytes)
{
    sums->part.peak_bytes += peak_bytes;
    FOR_EACH_IN (rows, const struct memory_holders_row, row) {
        sums->part.asked_bytes += (double)row->at_peak[AMOUNT_ASKED];
        sums->part.resident_bytes += (double)row->at_peak[AMOUNT_RESIDENT];
        sums->part.end_bytes += (double)row->at_end[AMOUNT_ASKED];
        sums->part.allocations += (double)row->allocations;
        sums->part.page_faults += (double)row->fresh_pages;
        sums->estimated_bytes += (double)row->at_peak[AMOUNT_ESTIMATED];
        sums->samples += (double)row->at_peak[AMOUNT_SAMPLES];
        sums->all_samples += (double)row->samples;
    }
}

static void add_holders(struct footprint_builder *builder, struct report *report)
{
    g_autoptr(GHashTable) by_holder = slots_create();
    g_autoptr(GPtrArray) holders = g_ptr_array_new();
    bool is_folded = report->run->folded;
    FOR_EACH_ROW (report->run, memory_holders, row) {
        if ((!is_folded && !footprint_of(builder, row->rank)) ||
            !(row->peak_bytes || row->at_peak[AMOUNT_RESIDENT] || row->allocations))
            continue;
        const struct holder_name *name = HOLDER_NAME(report, row);
        struct holder_rows *holder = SLOT(by_holder, struct holder_rows, row->rank, (uintptr_t)name);
        if (!holder->rows) {
            *holder = (struct holder_rows){name, row->rank, g_ptr_array_new()};
            g_ptr_array_add(holders, holder);
        }
        g_ptr_array_add(holder->rows, (void *)row);
    }
    FOR_EACH_IN (holders, struct holder_rows, holder) {
        double peak_bytes = joint_peak_bytes(holder->rows, !is_folded);
        if (report->rank == EVERY_ID)
            add_rows(need_part(builder, builder->footprints->all, holder->name), holder->rows, peak_bytes);
        if (!is_folded)
            add_rows(need_part(builder, footprint_of(builder, holder->rank), holder->name), holder->rows,
                     peak_bytes);
        g_ptr_array_unref(holder->rows);
    }
}

static void add_leaders(struct footprint_builder *builder, struct report *report)
{
    FOR_EACH_ROW (report->run, memory_histories, row) {
        struct footprint *footprint = footprint_of(builder, row->rank);
        if (!footprint || !row->at_peak_bytes)
            continue;
        struct part_sums *sums = need_part(builder, footprint, HOLDER_NAME(report, row));
        sums->part.resident_bytes += (double)row->at_peak_bytes;
        sums->estimated_bytes += row->samples ? (double)row->at_peak_bytes : 0;
        sums->samples += (double)row->samples;
        sums->part.asked_bytes = sums->part.resident_bytes;
    }
}

static enum basis basis_of_part(const struct part_sums *sums)
{
    const struct footprint_part *part = &sums->part;
    if (sums->estimated_bytes > ESTIMATED_SHARE * part->asked_bytes)
        return sums->estimated_bytes > WEAK_ERROR * sqrt(sums->samples) * part->asked_bytes ? BASIS_WEAK
                                                                                            : BASIS_SAMPLED;
    if (sums->all_samples > 0 && part->asked_bytes == 0)
        return sums->all_samples * WEAK_ERROR * WEAK_ERROR < 1 ? BASIS_WEAK : BASIS_SAMPLED;
    return sums->all_samples > 0 || !holder_is_data(part->name->holder) ? BASIS_SAMPLED : BASIS_EXACT;
}

static void blank_unmeasured(struct footprint_part *part, bool has_only_leaders)
{
    enum holder holder = part->name->holder;
    bool is_from_kernel = holder == HOLDER_CODE || holder == HOLDER_SHARED;
    if (has_only_leaders)
        part->asked_bytes = NAN;
    if (has_only_leaders || is_from_kernel)
        part->peak_bytes = part->end_bytes = NAN;
    if (holder == HOLDER_FILE_MAPPING || holder == HOLDER_DATA_GLOBAL)
        part->resident_bytes = NAN;
    if (has_only_leaders || is_from_kernel || isnan(part->resident_bytes) || holder == HOLDER_SPOT)
        part->page_faults = NAN;
    if (has_only_leaders || (holder >= HOLDER_GLOBAL && holder != HOLDER_MPI && holder != HOLDER_OPENMP))
        part->allocations = NAN;
}

/* Nothing else accounts for so much of the rest, so the program has written to them. */
static void place_initialised_globals(struct footprint *footprint)
{
    double bytes = 0;
    FOR_EACH_IN (footprint->parts, struct footprint_part, part)
        bytes += part->name->holder == HOLDER_DATA_GLOBAL ? part->asked_bytes : 0;
    if (!(bytes <= footprint->rest_bytes && 2 * bytes > footprint->rest_bytes))
        return;
    footprint->rest_bytes -= bytes;
    FOR_EACH_IN (footprint->parts, struct footprint_part, part)
        if (part->name->holder == HOLDER_DATA_GLOBAL) {
            part->resident_bytes = part->asked_bytes;
            part->basis = BASIS_MODELLED;
        }
}

/* The excess is an estimate's error, or else pages that were only read, which any block or global may have.
 */
static void doubt_parts(struct footprint *footprint)
{
    double excess_bytes = -footprint->rest_bytes;
    bool has_suspect = false;
    FOR_EACH_IN (footprint->parts, struct part_sums, sums) {
        bool is_impossible = sums->part.resident_bytes > footprint->peak_bytes * (1 + COUNTING_ERROR_SHARE) &&
                             sums->estimated_bytes <= excess_bytes;
        if (is_impossible)
            sums->part.resident_bytes = NAN;
        if (sums->estimated_bytes > excess_bytes)
            sums->part.basis = BASIS_WEAK;
        has_suspect |= is_impossible || sums->estimated_bytes > excess_bytes;
    }
    FOR_EACH_IN (footprint->parts, struct footprint_part, part)
        if (!has_suspect && holder_is_data(part->name->holder) && part->resident_bytes > 0)
            part->basis = BASIS_WEAK;
}

static int largest_first(const void *left, const void *right)
{
    const struct footprint_part *a = left, *b = right;
    int order = compare_falling(or_else(a->resident_bytes, 0), or_else(b->resident_bytes, 0));
    order = order ? order : compare_falling(or_else(a->peak_bytes, 0), or_else(b->peak_bytes, 0));
    return order ? order : strcmp(a->name->phrase, b->name->phrase);
}

/* `rest_faults` starts as all that were counted. */
static void finish(struct footprint *footprint)
{
    double pages = 0;
    footprint->rest_bytes = footprint->peak_bytes;
    FOR_EACH_IN (footprint->parts, struct part_sums, sums) {
        sums->part.basis = basis_of_part(sums);
        blank_unmeasured(&sums->part, footprint->has_only_leaders);
        footprint->rest_bytes -= or_else(sums->part.resident_bytes, 0);
        pages += or_else(sums->part.page_faults, 0);
    }
    if (pages > footprint->rest_faults)
        footprint->pages_per_fault = pages / footprint->rest_faults;
    FOR_EACH_IN (footprint->parts, struct footprint_part, part) {
        part->page_faults = floor(part->page_faults / footprint->pages_per_fault);
        footprint->rest_faults -= or_else(part->page_faults, 0);
    }
    footprint->claims_too_much =
        -footprint->rest_bytes > MAX(COUNTING_ERROR_BYTES, COUNTING_ERROR_SHARE * footprint->peak_bytes);
    if (footprint->claims_too_much)
        doubt_parts(footprint);
    place_initialised_globals(footprint);
    sort_items(footprint->parts, largest_first);
}

static void add_ranks(struct footprint_builder *builder, struct report *report)
{
    struct footprints *footprints = builder->footprints;
    FOR_EACH_ROW (report->run, ranks, rank) {
        const struct memory_ranks_row *watched = FIND_ROW(report->run, memory_ranks, .rank = rank->rank);
        if (!watched || !report_keeps_rank(report, rank->rank))
            continue;
        struct footprint *footprint = create_footprint(rank->rank);
        footprint->has_only_leaders = report->run->folded;
        footprint->peak_bytes = rank->peak_memory_bytes ? (double)rank->peak_memory_bytes : NAN;
        footprints->all->peak_bytes += footprint->peak_bytes;
        footprints->assumes_resident |= watched->assumes_resident != 0;
        g_ptr_array_add(footprints->ranks, footprint);
        g_hash_table_insert(builder->by_rank, GSIZE_TO_POINTER(rank->rank), footprint);
    }
    FOR_EACH_ROW (report->run, threads, thread) {
        struct footprint *footprint = footprint_of(builder, thread->rank);
        if (footprint) {
            footprint->rest_faults += (double)thread->page_faults;
            footprints->all->rest_faults += (double)thread->page_faults;
        }
    }
}

static const char *why_unavailable(const struct report *report, const struct footprints *footprints)
{
    if (footprints->ranks->len)
        return NULL;
    if (RUN_LACKS(report->run, threads, page_faults))
        return "The profile is from a release that did not record what fills the memory.";
    return "spot did not record what fills the memory. It does not under a sanitizer or a tight limit on "
           "memory, nor "
           "did earlier releases.";
}

static void *create_footprints(struct report *report)
{
    struct footprints *footprints = g_new0(struct footprints, 1);
    footprints->all = create_footprint(EVERY_ID);
    footprints->ranks = g_ptr_array_new_with_free_func(destroy_footprint);
    g_autoptr(GHashTable) by_rank = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) parts = slots_create();
    struct footprint_builder builder = {footprints, by_rank, parts};
    add_ranks(&builder, report);
    footprints->unavailable = why_unavailable(report, footprints);
    add_holders(&builder, report);
    if (report->run->folded)
        add_leaders(&builder, report);
    finish(footprints->all);
    FOR_EACH_IN (footprints->ranks, struct footprint, footprint)
        finish(footprint);
    if (report->rank != EVERY_ID && footprints->ranks->len) {
        destroy_footprint(footprints->all);
        footprints->all = footprints->ranks->pdata[0];
    }
    return footprints;
}

static void destroy_footprints(void *data)
{
    struct footprints *footprints = data;
    if (footprints->all->rank == EVERY_ID)
        destroy_footprint(footprints->all);
    g_ptr_array_unref(footprints->ranks);
    g_free(footprints);
}

const struct footprints *report_footprints(struct report *report)
{
    static const struct model_kind kind = {create_footprints, destroy_footprints};
    return report_model(report, &kind);
}

char *footprint_describe(const struct footprint *footprint)
{
    g_autoptr(GPtrArray) phrases = g_ptr_array_new_with_free_func(g_free);
    bool has_rest = !footprint->has_only_leaders && footprint->rest_bytes > footprint->peak_bytes / 4;
    FOR_EACH_IN (footprint->parts, const struct footprint_part, part) {
        double share = part->resident_bytes / footprint->peak_bytes;
        if (share > 0 && phrases->len < DESCRIBED_PARTS && (share >= DESCRIBED_SHARE || !phrases->len))
            g_ptr_array_add(phrases, g_strdup_printf("%s %s", part->name->phrase,
                                                     READABLE(part->resident_bytes, UNIT_BYTES)));
    }
    if (has_rest)
        g_ptr_array_add(phrases, g_strdup_printf("%s that spot cannot place",
                                                 READABLE(footprint->rest_bytes, UNIT_BYTES)));
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < phrases->len; i++)
        g_string_append_printf(text, "%s%s",
                               !i                     ? ""
                               : i + 1 < phrases->len ? ", "
                                                      : " and ",
                               (char *)phrases->pdata[i]);
    return g_string_free(text, !phrases->len);
}
