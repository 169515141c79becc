/* Every interval starts as a phase. Neighbours that are alike or too short are joined, the most alike first.
 */
#include "analysis/model/timeline/phases.h"

#include "analysis/base/numbers.h"
#include "common/arrays.h"

/* Two stretches are distinct if this share of the time of either would have to move to make them equal. */
#define DISTINCT_SHARE 0.6

/* A phase lasts for this share of the run, and long enough for its samples to tell. */
#define LEAST_PHASE_SHARE 0.05
#define SHORTEST_PHASE_S 0.2

/* In the choice of the main phase, one without computing has this weight. */
#define IDLE_PHASE_WEIGHT 0.1

/* A function that fewer ticks met may lead an interval by chance, as on a busy node. */
#define LEAST_SIGHTINGS 4

/* Stretches are compared by the functions that lead some interval, and one figure for all others. */
#define PHASE_FEATURES (TIMELINE_INTERVALS + 1)

struct phase_stretch {
    double start_s, end_s;
    double uses_s[INTERVAL_USES];
    double shares[PHASE_FEATURES]; /* each times the length; all 0 where no time is known */
};

static double length_s(const struct phase_stretch *stretch)
{
    return stretch->end_s - stretch->start_s;
}

static struct phase_stretch stretch_of(const struct run_interval *interval, GPtrArray *leaders)
{
    struct phase_stretch stretch = {.start_s = interval->start_s, .end_s = interval->end_s};
    for (int use = 0; use < INTERVAL_USES; use++)
        stretch.uses_s[use] = or_else(interval->uses_s[use], 0);
    double all_s = 0;
    GHashTableIter functions;
    g_hash_table_iter_init(&functions, interval->function_s);
    for (void *name, *time_s; g_hash_table_iter_next(&functions, &name, &time_s);) {
        guint index;
        stretch.shares[g_ptr_array_find(leaders, name, &index) ? index : leaders->len] += *(double *)time_s;
        all_s += *(double *)time_s;
    }
    for (size_t i = 0; i <= leaders->len; i++)
        stretch.shares[i] = length_s(&stretch) * share_or_zero(stretch.shares[i], all_s);
    return stretch;
}

static double distance(const struct phase_stretch *a, const struct phase_stretch *b)
{
    double more = 0, less = 0;
    for (size_t i = 0; i < PHASE_FEATURES; i++) {
        double difference = a->shares[i] / length_s(a) - b->shares[i] / length_s(b);
        *(difference > 0 ? &more : &less) += fabs(difference);
    }
    return fmax(more, less);
}

/* False if all are distinct phases. */
static bool join_closest(GArray *stretches, double shortest_s)
{
    struct phase_stretch *all = (struct phase_stretch *)stretches->data, *closest = NULL;
    double least_cost = INFINITY;
    for (struct phase_stretch *a = all, *b = a + 1; b < all + stretches->len; a++, b++) {
        double apart = distance(a, b), cost = apart * apart / (1 / length_s(a) + 1 / length_s(b));
        if ((apart < DISTINCT_SHARE || fmin(length_s(a), length_s(b)) < shortest_s) && cost < least_cost) {
            closest = a;
            least_cost = cost;
        }
    }
    if (!closest)
        return false;
    closest->end_s = closest[1].end_s;
    for (int use = 0; use < INTERVAL_USES; use++)
        closest->uses_s[use] += closest[1].uses_s[use];
    for (size_t i = 0; i < PHASE_FEATURES; i++)
        closest->shares[i] += closest[1].shares[i];
    g_array_remove_index(stretches, closest + 1 - all);
    return true;
}

static struct run_phase phase_of(const struct phase_stretch *stretch, const GPtrArray *leaders,
                                 const enum time_use *leader_uses)
{
    struct run_phase phase = {.start_s = stretch->start_s, .end_s = stretch->end_s, .use = -1};
    /* Threads wait for what the others do, so that names the phase. */
    for (int use = 0; use < INTERVAL_USES; use++)
        if (use != USE_OPENMP_WAIT && stretch->uses_s[use] > (phase.use < 0 ? 0 : stretch->uses_s[phase.use]))
            phase.use = use;
    int wanted = phase.use == USE_KERNEL || phase.use == USE_BLOCKED ? USE_COMPUTE : phase.use;
    double most = 0;
    for (size_t i = 0; i < leaders->len; i++) {
        if ((int)leader_uses[i] == wanted && stretch->shares[i] > most) {
            most = stretch->shares[i];
            phase.top_function = leaders->pdata[i];
        }
    }
    return phase;
}

static double main_score(const struct phase_stretch *stretch)
{
    double all_s = 0;
    for (int use = 0; use < INTERVAL_USES; use++)
        all_s += use == USE_OPENMP_WAIT ? 0 : stretch->uses_s[use];
    return length_s(stretch) * (IDLE_PHASE_WEIGHT + share_or_zero(stretch->uses_s[USE_COMPUTE], all_s));
}

GArray *phases_find(const struct run_intervals *intervals)
{
    const struct run_interval *first = intervals->all + intervals->axis.first;
    const struct run_interval *end = intervals->all + intervals->axis.end;
    g_autoptr(GPtrArray) leaders = g_ptr_array_new();
    enum time_use leader_uses[TIMELINE_INTERVALS] = {0};
    for (const struct run_interval *interval = first; interval < end; interval++) {
        const double *sightings = g_hash_table_lookup(intervals->sightings, interval->top_function);
        if (sightings && *sightings >= LEAST_SIGHTINGS &&
            !g_ptr_array_find(leaders, interval->top_function, NULL)) {
            leader_uses[leaders->len] = interval->top_use;
            g_ptr_array_add(leaders, (void *)interval->top_function);
        }
    }
    g_autoptr(GArray) stretches = g_array_new(FALSE, FALSE, sizeof(struct phase_stretch));
    for (const struct run_interval *interval = first; interval < end; interval++) {
        struct phase_stretch stretch = stretch_of(interval, leaders);
        g_array_append_val(stretches, stretch);
    }
    while (
        join_closest(stretches, fmax(SHORTEST_PHASE_S, LEAST_PHASE_SHARE * (end[-1].end_s - first->start_s))))
        ;

    const struct phase_stretch *all = (struct phase_stretch *)stretches->data,
                               *main = all + (stretches->len > 1);
    for (const struct phase_stretch *stretch = main; stretch < all + stretches->len; stretch++)
        main = main_score(stretch) > main_score(main) ? stretch : main;
    GArray *phases = g_array_new(FALSE, FALSE, sizeof(struct run_phase));
    FOR_EACH_ELEMENT (stretches, const struct phase_stretch, stretch) {
        struct run_phase phase = phase_of(stretch, leaders, leader_uses);
        phase.is_like_main = distance(stretch, main) < DISTINCT_SHARE;
        phase.is_like_first = distance(stretch, all) < DISTINCT_SHARE;
        g_array_append_val(phases, phase);
    }
    return phases;
}
