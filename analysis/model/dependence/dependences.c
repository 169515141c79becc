#include "analysis/model/dependence/dependences.h"

#include "analysis/base/numbers.h"
#include "analysis/base/slots.h"
#include "analysis/model/dependence/sightings.h"

/* Rarer ones come from a loop's first trips, or from accesses that a signal lost. */
#define MIN_FORWARDED_SHARE 0.01

/* An instruction is at most this many anchors away from any that it keeps pace with. */
#define MAX_GAP_LINKS 3
#define MAX_TRIED_ANCHORS 8

struct gap_link {
    uint64_t other;
    bool is_within, is_anchor; /* `other` is */
    struct sighted_gap gap;
};

struct sighted_code {
    GArray *forwardings, *links; /* may be NULL */
};

struct sightings {
    struct run *pool;
    GHashTable *codes; /* slots of struct sighted_code */
    GPtrArray *arrays; /* owns theirs */
    GArray *no_forwardings;
};

static GArray *need_array(struct sightings *sightings, GArray **array, guint element_bytes)
{
    if (!*array)
        g_ptr_array_add(sightings->arrays, *array = g_array_new(FALSE, FALSE, element_bytes));
    return *array;
}

static void add_forwardings(struct sightings *sightings, const struct dependences_row *row)
{
    const struct dependences_row *load = FIND_ROW(sightings->pool, dependences, .code = row->code);
    for (unsigned back = 0; load && row->code && row->store && back < NEAR_TRIPS; back++) {
        struct forwarding forwarding = {row->store, back,
                                        share_or_zero((double)row->backs[back], (double)load->looks)};
        if (forwarding.share < MIN_FORWARDED_SHARE)
            continue;
        struct sighted_code *code = SLOT(sightings->codes, struct sighted_code, row->code);
        g_array_append_val(need_array(sightings, &code->forwardings, sizeof forwarding), forwarding);
    }
}

static void add_link(struct sightings *sightings, uint64_t from, struct gap_link link)
{
    struct sighted_code *code = SLOT(sightings->codes, struct sighted_code, from);
    g_array_append_val(need_array(sightings, &code->links, sizeof link), link);
}

static void add_links(struct sightings *sightings, const struct gaps_row *row)
{
    double trips = (double)row->trips;
    double least = (double)row->least - (double)GAP_ZERO, most = (double)row->most - (double)GAP_ZERO;
    if (!row->code || !row->anchor || !row->trips)
        return;
    add_link(sightings, row->code,
             (struct gap_link){row->anchor, row->is_within, true, {trips, least, most}});
    add_link(sightings, row->anchor,
             (struct gap_link){row->code, row->is_within, false, {trips, -most, -least}});
}

static void *build_sightings(struct report *report)
{
    struct sightings *sightings = g_new(struct sightings, 1);
    *sightings = (struct sightings){run_create("", ""), slots_create(),
                                    g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref), NULL};
    need_array(sightings, &sightings->no_forwardings, sizeof(struct forwarding));
    FOR_EACH_ROW (report->run, dependences, row) {
        struct dependences_row copy = *row;
        copy.rank = copy.thread = 0;
        run_add_row(sightings->pool, TABLE_dependences, &copy);
    }
    FOR_EACH_ROW (report->run, gaps, row) {
        struct gaps_row copy = *row;
        copy.rank = copy.thread = 0;
        run_add_row(sightings->pool, TABLE_gaps, &copy);
    }
    FOR_EACH_ROW (sightings->pool, dependences, row)
        add_forwardings(sightings, row);
    FOR_EACH_ROW (sightings->pool, gaps, row)
        add_links(sightings, row);
    return sightings;
}

static void destroy_sightings(void *data)
{
    struct sightings *sightings = data;
    run_destroy(sightings->pool);
    g_hash_table_unref(sightings->codes);
    g_ptr_array_unref(sightings->arrays);
    g_free(sightings);
}

static const struct sightings *report_sightings(struct report *report)
{
    static const struct model_kind kind = {build_sightings, destroy_sightings};
    return report_model(report, &kind);
}

const GArray *dependences_forwardings(struct report *report, uint64_t load)
{
    const struct sightings *sightings = report_sightings(report);
    const struct sighted_code *code = FIND_SLOT(sightings->codes, load);
    return code && code->forwardings ? code->forwardings : sightings->no_forwardings;
}

const struct dependences_row *sighted_dependences(struct report *report, uint64_t load, uint64_t store)
{
    static const struct dependences_row none;
    const struct dependences_row *row =
        FIND_ROW(report_sightings(report)->pool, dependences, .code = load, .store = store);
    return row && load ? row : &none;
}

static const GArray *links_of(const struct sightings *sightings, uint64_t code)
{
    const struct sighted_code *found = FIND_SLOT(sightings->codes, code);
    return found ? found->links : NULL;
}

double sighted_trips(struct report *report, uint64_t code)
{
    const GArray *links = links_of(report_sightings(report), code);
    double trips = 0;
    if (links)
        FOR_EACH_ELEMENT (links, struct gap_link, link)
            trips = fmax(trips, link->gap.trips);
    return trips;
}

static double gap_width(struct sighted_gap gap)
{
    return gap.trips > 0 ? gap.most_bytes - gap.least_bytes : INFINITY;
}

/* The narrowest range that at most `depth` links give. It goes through anchors alone, which are few. */
static struct sighted_gap find_gap(const struct sightings *sightings, uint64_t code, uint64_t other,
                                   bool stays_within, int depth)
{
    struct sighted_gap best = {0};
    const GArray *links = links_of(sightings, code);
    if (!links)
        return best;
    FOR_EACH_ELEMENT (links, struct gap_link, link)
        if (link->other == other && (link->is_within || !stays_within) &&
            gap_width(link->gap) < gap_width(best))
            best = link->gap;
    if (best.trips > 0 || depth == 1)
        return best;
    unsigned anchors = 0;
    FOR_EACH_ELEMENT (links, struct gap_link, link) {
        if (!link->is_anchor || (stays_within && !link->is_within) || ++anchors > MAX_TRIED_ANCHORS)
            continue;
        struct sighted_gap rest = find_gap(sightings, link->other, other, stays_within, depth - 1);
        struct sighted_gap sum = {fmin(link->gap.trips, rest.trips), link->gap.least_bytes + rest.least_bytes,
                                  link->gap.most_bytes + rest.most_bytes};
        best = gap_width(sum) < gap_width(best) ? sum : best;
    }
    return best;
}

static struct sighted_gap gap_of(struct report *report, uint64_t code, uint64_t other, bool stays_within)
{
    const struct sightings *sightings = report_sightings(report);
    if (code == other)
        return (struct sighted_gap){INFINITY, 0, 0};
    struct sighted_gap forth = find_gap(sightings, code, other, stays_within, MAX_GAP_LINKS);
    if (gap_is_constant(forth))
        return forth;
    struct sighted_gap back = find_gap(sightings, other, code, stays_within, MAX_GAP_LINKS);
    return gap_width(back) < gap_width(forth)
               ? (struct sighted_gap){back.trips, -back.most_bytes, -back.least_bytes}
               : forth;
}

struct sighted_gap sighted_gap_within(struct report *report, uint64_t code, uint64_t other)
{
    return gap_of(report, code, other, true);
}

double sighted_offset_gap_bytes(struct report *report, uint64_t code, uint64_t other)
{
    struct sighted_gap gap = gap_of(report, code, other, false);
    return gap_is_constant(gap) ? gap.least_bytes : NAN;
}
