#include "analysis/model/cache/unknowns.h"

#include "analysis/base/slots.h"
#include "analysis/model/cache/residence.h"

#include <float.h>

/* Evidence from elsewhere counts as much as this many sampled reuses. */
#define PRIOR_SAMPLES 2

/* A group may hit this many times as often as the others did, or miss this many times as often. */
#define PEER_FACTOR 3

/* A loop that sweeps this many times the cache has pushed out what it found there before it gets far. */
#define FLOOD_FACTOR 2

/* Groups are peers at a size if their objects have the same prospects of staying in it from loop to loop. */
enum prospect {
    NO_ROOM,     /* the object is larger, or its loop floods the cache */
    SELDOM_USED, /* it would be lost if its uses were evenly spaced */
    OFTEN_USED,
    PROSPECTS
};

/* Unknown touches may come from another call of the loop than the reuses that were seen, unless a window
 * filled the cache and then went on for a whole time step. That is taken to be so if groups with no such
 * reuses have at most STRAY_SHARE of all touches. Beyond that doubt grows, to a limit that is higher where
 * what ran before matters. */
#define STRAY_SHARE 0.1
static const double doubt_limits[] = {[NO_ROOM] = 0.05, [SELDOM_USED] = 0.2, [OFTEN_USED] = 0.2};

#define LATE_ROUNDS 8

/* A cache this many times as large as the objects that windows saw is taken to hold what they did not see. */
#define DATA_MARGIN 1.5

/* Of the reuses seen to miss one size, those that the next size holds and those that it does not. */
struct fates {
    double hits, misses;
    double samples;
};

struct unknowns {
    struct residence *residence;
    double data_bytes;        /* a cache of this size loses nothing */
    double first_touch_share; /* of the unknown touches, those that can be the run's first of their line */
    double most_first_touch_share; /* likewise, if the run touched all its memory */
    GHashTable *loop_bytes;        /* struct program_loop -> what one thread sweeps in one call */
    struct fates peers[CACHE_SIZES][PROSPECTS];
    double touches[CACHE_SIZES];
    double blind_touches[CACHE_SIZES]; /* of groups that saw no reuse get so far */
};

/* From the size before to this one. */
struct size_step {
    struct fates fates;
    double carried, fresh; /* touches that were unknown already, and those that have become so */
};

static struct size_step step_to(const struct access_group *group, unsigned size)
{
    const struct measured_curves *measured = group->curves->measured;
    double certain = measured->fetches[size], unknown = measured->unknown[size];
    double certain_before = measured->fetches[size - 1], carried = measured->unknown[size - 1];
    double hits = MAX(certain_before + carried - certain - unknown, 0);
    if (size % TIER_SIZES == 0) { /* the sample changes here, so only shares compare */
        hits = measured->hits_between[size / TIER_SIZES];
        double share = or_else(share_of(carried, MAX(certain_before - hits, 0) + carried), 0);
        carried = MIN(share * (certain + unknown), unknown);
    }
    double samples = (hits + certain) / measured->lines_per_sample[size / TIER_SIZES];
    return (struct size_step){{hits, certain, samples}, carried, MAX(unknown - carried, 0)};
}

/* An instruction that goes through several objects takes one in each call. */
static double swept_bytes(const struct residence *residence, const struct program_loop *loop)
{
    g_autoptr(GHashTable) largest = g_hash_table_new(NULL, NULL); /* struct data_object -> its bytes so far */
    double sum = 0;
    for (; loop; loop = loop->parent) {
        FOR_EACH_IN (loop->groups, struct access_group, group) {
            double before = (double)GPOINTER_TO_SIZE(g_hash_table_lookup(largest, group->object));
            double bytes =
                MIN(group->curves->presence * residence_object_bytes(residence, group->object), G_MAXSSIZE);
            if (group->curves->measured && !group_is_irregular(group) && bytes > before) {
                g_hash_table_insert(largest, group->object, GSIZE_TO_POINTER((gsize)bytes));
                sum += bytes - before;
            }
        }
    }
    return sum;
}

static enum prospect prospect_of(const struct unknowns *unknowns, const struct access_group *group,
                                 unsigned size)
{
    const double *loop_bytes = FIND_SLOT(unknowns->loop_bytes, (uintptr_t)group->loop);
    double bytes = (double)cache_size_bytes(size);
    if (residence_object_bytes(unknowns->residence, group->object) > bytes ||
        *loop_bytes > FLOOD_FACTOR * bytes)
        return NO_ROOM;
    return residence_lost_share(unknowns->residence, group->object, size) > 0.5 ? SELDOM_USED : OFTEN_USED;
}

bool unknowns_may_stay(const struct unknowns *unknowns, const struct access_group *group, unsigned size)
{
    return prospect_of(unknowns, group, size) != NO_ROOM;
}

static void add_peer(struct unknowns *unknowns, const struct access_group *group)
{
    const struct measured_curves *measured = group->curves->measured;
    for (unsigned size = 1; size < CACHE_SIZES; size++) {
        struct fates own = step_to(group, size).fates,
                     *sum = &unknowns->peers[size][prospect_of(unknowns, group, size)];
        sum->hits += own.hits;
        sum->misses += own.misses;
        sum->samples += own.samples;
        unknowns->touches[size] += measured->fetches[size] + measured->unknown[size];
        unknowns->blind_touches[size] += own.samples > 0 ? 0 : measured->unknown[size];
    }
}

struct unknowns *unknowns_create(const struct memory *memory)
{
    const struct memory_index *index = memory->index;
    const struct run_facts *facts = report_facts(index->report);
    double footprint_bytes = index->footprint_bytes > 0 ? index->footprint_bytes : DBL_MAX, touches = 0;
    struct unknowns *unknowns = g_new0(struct unknowns, 1);
    unknowns->residence = residence_create(memory, footprint_bytes, (double)MAX(facts->threads, 1));
    unknowns->loop_bytes = slots_create();
    FOR_EACH_IN (memory->loops, struct program_loop, loop)
        *SLOT(unknowns->loop_bytes, double, (uintptr_t)loop) = swept_bytes(unknowns->residence, loop);
    FOR_EACH_IN (memory->groups, struct access_group, group) {
        if (group->curves->measured) {
            touches += group->curves->measured->unknown[CACHE_SIZES - 1];
            add_peer(unknowns, group);
        }
    }
    double data_bytes = residence_data_bytes(unknowns->residence);
    unknowns->data_bytes = MIN(footprint_bytes, DATA_MARGIN * data_bytes);
    if (facts->mode != MODE_FULL) {
        unknowns->first_touch_share = fmin(1, index->ranks * data_bytes / LINE_BYTES / touches);
        unknowns->most_first_touch_share = fmin(1, index->ranks * footprint_bytes / LINE_BYTES / touches);
    }
    return unknowns;
}

void unknowns_destroy(struct unknowns *unknowns)
{
    residence_destroy(unknowns->residence);
    g_hash_table_unref(unknowns->loop_bytes);
    g_free(unknowns);
}

double unknowns_object_bytes(const struct unknowns *unknowns, const struct access_group *group)
{
    return residence_object_bytes(unknowns->residence, group->object);
}

bool unknowns_all_fit(const struct unknowns *unknowns, unsigned size)
{
    return (double)cache_size_bytes(size) >= unknowns->data_bytes;
}

/* The best guess and the two extreme ones: of a share of hits, or of the fetches that follow from it. */
struct guesses {
    double likely, low, high;
};

static double weigh(double share, double samples, double prior)
{
    return (or_else(share, 0) * samples + PRIOR_SAMPLES * prior) / (samples + PRIOR_SAMPLES);
}

/* The share of hits in a step, if the group itself has seen no reuse get that far. */
static struct guesses borrow_hit_shares(const struct unknowns *unknowns, const struct access_group *group,
                                        unsigned size)
{
    const struct fates *peers = &unknowns->peers[size][prospect_of(unknowns, group, size)];
    double hit_share = or_else(share_of(peers->hits, peers->hits + peers->misses), 0);
    double lost_share = share_of(residence_lost_share(unknowns->residence, group->object, size),
                                 residence_lost_share(unknowns->residence, group->object, size - 1));
    return (struct guesses){
        .likely = weigh(hit_share, peers->samples, 1 - or_else(lost_share, 0)),
        .low = weigh(MIN(PEER_FACTOR * hit_share, 1), peers->samples, 1),
        .high = weigh(MAX(1 - PEER_FACTOR * (1 - hit_share), 0), peers->samples, 0),
    };
}

/* A window sees a step's hits as soon as it is as deep as their distance, which lies `late_share` of the step
 * before its end. The touches that became unknown after that are misses. How many those are depends on the
 * share of hits, which in turn depends on them. */
static double late_misses(const struct size_step *step, double late_share)
{
    double late = late_share * step->fresh;
    for (int round = 0; round < LATE_ROUNDS; round++) {
        double hit_share = step->fates.hits / (step->fates.hits + step->fates.misses + late);
        late = step->fresh * late_share * (1 - hit_share) / (1 - late_share * hit_share);
    }
    return late;
}

/* The unknown touches that miss the size after a step, of which `real_share` missed the one before. */
static double take_step(const struct size_step *step, double real_share, double prior, double late_share,
                        double lines_per_sample)
{
    double late = step->fates.hits > 0 && step->fresh > 0 ? late_misses(step, late_share) : 0;
    double at_risk = step->fates.hits + step->fates.misses + late;
    double hit_share = weigh(share_of(step->fates.hits, at_risk), at_risk / lines_per_sample, prior);
    return (real_share * step->carried + step->fresh - late) * (1 - hit_share) + late;
}

/* Moves the shares of the unknown touches that are real on to `size`. */
static void follow(const struct unknowns *unknowns, const struct access_group *group, unsigned size,
                   struct guesses *real)
{
    const struct measured_curves *measured = group->curves->measured;
    double unknown = measured->unknown[size], lines = measured->lines_per_sample[size / TIER_SIZES];
    if (unknown == 0) {
        *real = (struct guesses){0};
    } else if (size == 0) {
        double share = measured->fetches[0] / (measured->fetches[0] + unknown);
        *real = (struct guesses){share, share, share};
    } else {
        struct size_step step = step_to(group, size);
        struct guesses prior = borrow_hit_shares(unknowns, group, size);
        /* Regular reuses all come at one distance, anywhere in the step; others spread over it. */
        double spread = group->pattern == PATTERN_STRIDED ? 0.4 : 0.2;
        real->likely = MIN(take_step(&step, real->likely, prior.likely, 0.5, lines) / unknown, 1);
        real->low = MIN(take_step(&step, real->low, prior.low, 0.5 - spread, lines) / unknown, 1);
        real->high = MIN(take_step(&step, real->high, prior.high, 0.5 + spread, lines) / unknown, 1);
    }
}

void unknowns_settle(const struct unknowns *unknowns, const struct access_group *group, struct settled *sizes)
{
    struct guesses real = {0};
    for (unsigned size = 0; size < CACHE_SIZES; size++) {
        double unknown = group->curves->measured->unknown[size];
        double blind_share = share_or_zero(unknowns->blind_touches[size], unknowns->touches[size]);
        double doubt = CLAMP(blind_share - STRAY_SHARE, 0, doubt_limits[prospect_of(unknowns, group, size)]);
        follow(unknowns, group, size, &real);
        /* A line's first touch in the run misses every size, so the reuses that were seen limit those too. */
        double most = real.high + doubt * (1 - real.high),
               share = MIN(unknowns->first_touch_share, real.high);
        bool all_fit = unknowns_all_fit(unknowns, size);
        share = all_fit ? share : MAX(share, real.likely);
        sizes[size] = (struct settled){
            .likely = share * unknown,
            .least = all_fit ? 0 : (1 - doubt) * real.low * unknown,
            .most = (all_fit ? MIN(most, unknowns->most_first_touch_share) : most) * unknown,
            .share = unknown > 0 ? share : residence_lost_share(unknowns->residence, group->object, size),
        };
    }
}
