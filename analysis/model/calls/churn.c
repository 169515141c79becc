#include "analysis/model/calls/churn.h"

#include "analysis/base/numbers.h"
#include "analysis/base/slots.h"
#include "analysis/model/calls/side_times.h"
#include "common/arrays.h"

/* A fault brings in this much at least. */
#define SMALLEST_PAGE_BYTES 4096

/* How an instruction's accesses divide. */
struct touched {
    double accesses;
    double kept_accesses;     /* to globals, stacks and large allocations that are made once */
    double repeated_accesses; /* to large allocations that repeat */
    double pages_s;           /* its part of churn.pages_s */
};

struct tracing {
    struct report *report;
    struct churn *churn;
    GHashTable *objects; /* the allocation_site of each large one */
    GHashTable *touched; /* by the program's instruction */
    GHashTable *site_s;  /* by allocation_site.code */
    double refault_share, repeated_share;
    double unplaced_pages_s, unplaced_calls_s;
};

static double repeated_share_of(const struct allocation_site *site)
{
    return share_or_zero(site->repeated_bytes, site->bytes);
}

static bool repeats(const struct allocation_site *site)
{
    return site && site->repeated_bytes > 0;
}

static const struct allocation_site *site_of_object(const struct tracing *tracing, uint64_t object)
{
    const struct allocation_site **site = FIND_SLOT(tracing->objects, object);
    return site ? *site : NULL;
}

static struct touched *touched_by(const struct tracing *tracing, const struct touches_row *touch)
{
    return SLOT(tracing->touched, struct touched, touch->caller ? touch->caller : touch->code);
}

static void find_touched(const struct tracing *tracing)
{
    FOR_EACH_ROW (tracing->report->run, objects, object)
        if (object->path)
            *SLOT(tracing->objects, const struct allocation_site *, object->object) =
                allocation_site_at(tracing->report, 0, object->path);
    FOR_EACH_ROW (tracing->report->run, touches, touch) {
        struct touched *touched = touched_by(tracing, touch);
        touched->accesses += (double)touch->accesses;
        if (repeats(site_of_object(tracing, touch->object)))
            touched->repeated_accesses += (double)touch->accesses;
        else if (touch->object)
            touched->kept_accesses += (double)touch->accesses;
    }
}

/* The sample's instruction, if that touches a large allocation that repeats; else NULL. */
static struct touched *place_of_faults(const struct tracing *tracing, const struct side_sample *sample)
{
    struct touched *touched = FIND_SLOT(tracing->touched, sample->code);
    return touched && touched->repeated_accesses > 0 ? touched : NULL;
}

static bool is_in_other_library(const struct side_sample *sample)
{
    return sample->work == LIBRARY_OTHER || sample->work == LIBRARY_IO;
}

/* The time of a sample that may have gone to faulting in memory that had been freed. */
static double refault_s(const struct tracing *tracing, const struct side_sample *sample)
{
    const struct touched *touched = FIND_SLOT(tracing->touched, sample->code);
    bool is_placed = place_of_faults(tracing, sample);
    if (sample->work == LIBRARY_RELEASE || (is_in_other_library(sample) && !is_placed) ||
        (sample->work != LIBRARY_ALLOCATE && !sample->row->page_faults))
        return 0;
    if (sample->work != LIBRARY_ALLOCATE && touched && touched->kept_accesses >= touched->accesses)
        return 0;
    return (double)sample->row->kernel_ns / 1e9;
}

/* First touches cannot have brought in more than the ranks ever held, nor repeats more than was allocated
 * again. */
static void find_shares(struct tracing *tracing)
{
    struct report *report = tracing->report;
    const struct allocation_sites *sites = report_allocation_sites(report);
    double faults = 0, fault_s = 0, suspect_s = 0, placed_s = 0, peak_bytes = 0;
    FOR_EACH_ROW (report->run, threads, thread)
        faults += report_keeps(report, thread->rank, thread->thread) ? (double)thread->page_faults : 0;
    FOR_EACH_ROW (report->run, ranks, rank)
        peak_bytes += report_keeps_rank(report, rank->rank) ? (double)rank->peak_memory_bytes : 0;
    FOR_EACH_ELEMENT (report_side_samples(report), const struct side_sample, sample) {
        bool is_fault =
            sample->work != LIBRARY_RELEASE && !is_in_other_library(sample) && sample->row->page_faults;
        suspect_s += refault_s(tracing, sample);
        placed_s += place_of_faults(tracing, sample) ? refault_s(tracing, sample) : 0;
        fault_s += is_fault ? (double)sample->row->kernel_ns / 1e9 : refault_s(tracing, sample);
    }
    double repeated_bytes = sites->unnamed_bytes, calls = 0, repeated_calls = 0;
    FOR_EACH_IN (sites->list, const struct allocation_site, site) {
        repeated_bytes += site->repeated_bytes;
        calls += site->allocations;
        repeated_calls += site->allocations * repeated_share_of(site);
    }
    tracing->repeated_share = share_or_zero(repeated_calls, calls);
    double faulted_bytes = fmax(faults * SMALLEST_PAGE_BYTES,
                                fmin(placed_s * CLEARING_BYTES_PER_S, repeated_bytes + peak_bytes));
    if (!ROW_COUNT(report->run, allocations))
        repeated_bytes = tracing->churn->release_code ? INFINITY : 0;
    double refaulted_bytes = peak_bytes > 0 ? fmin(fmax(faulted_bytes - peak_bytes, 0), repeated_bytes) : 0;
    tracing->refault_share =
        fmin(1, share_or_zero(fault_s * share_or_zero(refaulted_bytes, faulted_bytes), suspect_s));
}

static void find_release(struct churn *churn, const GArray *samples)
{
    g_autoptr(GHashTable) times = slots_create();
    double most_ns = 0;
    FOR_EACH_ELEMENT (samples, const struct side_sample, sample) {
        if (sample->work != LIBRARY_RELEASE || !sample->code)
            continue;
        double *time_ns = SLOT(times, double, sample->code);
        *time_ns += (double)sample->row->kernel_ns;
        if (*time_ns > most_ns) {
            most_ns = *time_ns;
            churn->release_code = sample->code;
            churn->release_path = sample->path;
        }
    }
}

static void add_sample(struct tracing *tracing, const struct side_sample *sample)
{
    const struct samples_row *row = sample->row;
    struct touched *touched = place_of_faults(tracing, sample);
    const struct allocation_site *site = NULL;
    double pages_s = refault_s(tracing, sample) * tracing->refault_share, calls_s = 0;
    double user_s = (double)(row->time_ns - MIN(row->kernel_ns, row->time_ns)) / 1e9;
    tracing->churn->page_faults += pages_s > 0 ? (double)row->page_faults * tracing->refault_share : 0;
    if (sample->work == LIBRARY_RELEASE) {
        pages_s = (double)row->kernel_ns / 1e9 * tracing->refault_share;
        calls_s = user_s * tracing->repeated_share;
    } else if (sample->work == LIBRARY_ALLOCATE) {
        site = allocation_site_at(tracing->report, sample->code, sample->path);
        pages_s *= !site || repeats(site);
        /* Clearing and copying large blocks is work that a kept array would need too. */
        calls_s =
            sample->moves_bytes ? 0 : user_s * (site ? repeated_share_of(site) : tracing->repeated_share);
    }
    if (pages_s + calls_s <= 0)
        return;
    tracing->churn->pages_s += pages_s;
    tracing->churn->calls_s += calls_s;
    tracing->churn->samples +=
        (double)row->samples * share_or_zero(pages_s + calls_s, (double)row->time_ns / 1e9);
    *SLOT(tracing->churn->thread_s, double, row->thread) += pages_s + calls_s;
    if (site) {
        *SLOT(tracing->site_s, double, site->code) += pages_s + calls_s;
    } else if (touched && sample->work != LIBRARY_ALLOCATE && sample->work != LIBRARY_RELEASE) {
        touched->pages_s += pages_s;
    } else {
        tracing->unplaced_pages_s += pages_s;
        tracing->unplaced_calls_s += calls_s;
    }
}

static int by_falling_time(const void *left, const void *right)
{
    return compare_falling(((const struct churn_site *)left)->time_s,
                           ((const struct churn_site *)right)->time_s);
}

/* What no sample gave to a site is shared out: pages by the bytes that repeat, and calls by their number. */
static void list_sites(const struct tracing *tracing)
{
    const GPtrArray *sites = report_allocation_sites(tracing->report)->list;
    FOR_EACH_ROW (tracing->report->run, touches, touch) {
        const struct allocation_site *site = site_of_object(tracing, touch->object);
        const struct touched *touched = touched_by(tracing, touch);
        if (repeats(site))
            *SLOT(tracing->site_s, double, site->code) +=
                touched->pages_s * share_or_zero((double)touch->accesses, touched->repeated_accesses);
    }
    double bytes = 0, calls = 0;
    FOR_EACH_IN (sites, const struct allocation_site, site) {
        bytes += site->repeated_bytes;
        calls += site->allocations * repeated_share_of(site);
    }
    FOR_EACH_IN (sites, const struct allocation_site, site) {
        struct churn_site each = {site,
                                  *SLOT(tracing->site_s, double, site->code) +
                                      tracing->unplaced_pages_s * share_or_zero(site->repeated_bytes, bytes) +
                                      tracing->unplaced_calls_s *
                                          share_or_zero(site->allocations * repeated_share_of(site), calls)};
        if (each.time_s > 0)
            g_array_append_val(tracing->churn->sites, each);
    }
    g_array_sort(tracing->churn->sites, by_falling_time);
}

static void *create_churn(struct report *report)
{
    struct churn *churn = g_new(struct churn, 1);
    *churn = (struct churn){.thread_s = slots_create(),
                            .sites = g_array_new(FALSE, FALSE, sizeof(struct churn_site))};
    if (!side_times_know_kernel(report))
        return churn;
    g_autoptr(GHashTable) objects = slots_create();
    g_autoptr(GHashTable) touched = slots_create();
    g_autoptr(GHashTable) site_s = slots_create();
    struct tracing tracing = {
        .report = report, .churn = churn, .objects = objects, .touched = touched, .site_s = site_s};
    find_touched(&tracing);
    find_release(churn, report_side_samples(report));
    find_shares(&tracing);
    FOR_EACH_ELEMENT (report_side_samples(report), const struct side_sample, sample)
        add_sample(&tracing, sample);
    list_sites(&tracing);
    return churn;
}

static void destroy_churn(void *data)
{
    struct churn *churn = data;
    g_hash_table_destroy(churn->thread_s);
    g_array_unref(churn->sites);
    g_free(churn);
}

const struct churn *report_churn(struct report *report)
{
    static const struct model_kind kind = {create_churn, destroy_churn};
    return report_model(report, &kind);
}
