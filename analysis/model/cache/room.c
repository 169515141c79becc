#include "analysis/model/cache/room.h"

/* A stack fills with a loop's own objects first. Those with less than this share of its fetches come no
 * sooner than the rest of the program's. */
#define MINOR_OBJECT_SHARE 0.02

#define NEARLY_ALL 0.98
#define DEPTH_BISECTIONS 12

/* The parts of a stack are the common objects, and then these. */
enum {
    OWN_PRIVATE = MAX_COMMON_OBJECTS,
    OTHER_PRIVATE,
    PARTS
};

/* One thread's stack down to each size of the grid. Element 0 is for the empty stack. */
struct room {
    const struct holdings *holdings;
    double depths[CACHE_SIZES + 1];
    double times[CACHE_SIZES + 1]; /* until the loop has filled it, in units of all its running */
    double common_bytes[MAX_COMMON_OBJECTS][CACHE_SIZES + 1];
    double all_bytes;                   /* that a thread uses in the whole program */
    double busy_bytes[CACHE_SIZES + 1]; /* of objects that the loop still fetches much at the size before */
    struct answer {
        double part_bytes, mates, depth;
    } last[OUTLOOKS]; /* all groups of a loop ask the same */
};

struct part {
    double bytes, most_bytes;
    double own_fetches[CACHE_SIZES];
    const double *all_fetches;
};

static unsigned upper_point(const double *xs, double x)
{
    unsigned upper = 1;
    while (upper < CACHE_SIZES && xs[upper] < x)
        upper++;
    return upper;
}

/* Goes on past the last point as it came. */
static double interpolate(const double *xs, const double *ys, double x)
{
    unsigned upper = upper_point(xs, x);
    return ys[upper - 1] + (ys[upper] - ys[upper - 1]) * (x - xs[upper - 1]) / (xs[upper] - xs[upper - 1]);
}

static void describe_parts(const struct holdings *holdings, const struct program_loop *loop,
                           struct part *parts)
{
    static const double none[CACHE_SIZES];
    for (int i = 0; i < PARTS; i++) {
        const struct holding *holding = i < holdings->common_count ? holdings->common[i] : NULL;
        parts[i] = holding
                       ? (struct part){.most_bytes = holding->thread_bytes, .all_fetches = holding->fetches}
                       : (struct part){.all_fetches = none};
    }
    g_autoptr(GHashTable) own = g_hash_table_new(NULL, NULL);
    FOR_EACH_IN (loop->groups, struct access_group, group) {
        const struct holding *holding = g_hash_table_lookup(holdings->by_object, group->object);
        struct part *part = &parts[holding->common_index < 0 ? OWN_PRIVATE : holding->common_index];
        for (unsigned size = 0; size < CACHE_SIZES && group->curves->points; size++)
            part->own_fetches[size] += group->curves->points[size].fetches;
        if (holding->common_index < 0 && g_hash_table_add(own, group->object))
            part->most_bytes += holding->thread_bytes;
    }
    parts[OTHER_PRIVATE].most_bytes = holdings->private_bytes - parts[OWN_PRIVATE].most_bytes;
    parts[OTHER_PRIVATE].all_fetches = holdings->private_fetches;
}

/* Adds `bytes` to the parts by their `weights`, and returns what is left once all are at their most. */
static double pour(struct part *parts, const double *weights, double bytes)
{
    for (int turn = 0; turn < PARTS && bytes >= 1; turn++) {
        double open = 0, poured = 0;
        for (int i = 0; i < PARTS; i++)
            open += parts[i].bytes < parts[i].most_bytes ? weights[i] : 0;
        if (open == 0)
            break;
        for (int i = 0; i < PARTS; i++) {
            double more = CLAMP(parts[i].most_bytes - parts[i].bytes, 0, bytes * weights[i] / open);
            parts[i].bytes += more;
            poured += more;
        }
        bytes -= poured;
    }
    return bytes;
}

/* A stack grows by the lines that a cache of its depth fetches. Returns the loop's fetches at that depth. */
static double deepen(struct part *parts, unsigned size, double bytes)
{
    double own = 0, all = 0, weights[PARTS], sum = 0;
    for (int i = 0; i < PARTS; i++) {
        own += parts[i].own_fetches[size];
        all += parts[i].all_fetches[size];
    }
    for (int i = 0; i < PARTS; i++) {
        weights[i] = share_or_zero(parts[i].own_fetches[size], own) +
                     MINOR_OBJECT_SHARE * share_or_zero(parts[i].all_fetches[size], all);
        sum += weights[i];
    }
    double left = pour(parts, weights, bytes);
    for (int i = 0; i < PARTS; i++)
        parts[i].bytes += left * share_or_zero(weights[i], sum);
    return own;
}

struct room *room_create(const struct holdings *holdings, const struct program_loop *loop)
{
    struct part parts[PARTS];
    describe_parts(holdings, loop, parts);
    struct room *room = g_new0(struct room, 1);
    room->holdings = holdings;
    for (int i = 0; i < PARTS; i++)
        room->all_bytes += parts[i].most_bytes;
    for (unsigned size = 0; size < CACHE_SIZES; size++) {
        room->depths[size + 1] = (double)cache_size_bytes(size);
        double bytes = room->depths[size + 1] - room->depths[size];
        unsigned before = size ? size - 1 : 0;
        double fetches = deepen(parts, before, bytes);
        for (int i = 0; i < PARTS; i++)
            if (parts[i].own_fetches[before] > MINOR_OBJECT_SHARE * fetches)
                room->busy_bytes[size + 1] += parts[i].most_bytes;
        room->times[size + 1] = room->times[size] + bytes / LINE_BYTES / MAX(fetches, 1);
        for (int i = 0; i < holdings->common_count; i++)
            room->common_bytes[i][size + 1] = parts[i].bytes;
    }
    return room;
}

double room_depth_later(const struct room *room, double bytes, double factor)
{
    return interpolate(room->times, room->depths, factor * interpolate(room->depths, room->times, bytes));
}

double holding_bytes_among(const struct holding *holding, enum outlook outlook, double mates, double threads)
{
    const struct read_pattern *reading = &holding->reading;
    double shared = reading->shared[outlook], readers = reading_readers_among(reading, mates, threads);
    return holding->bytes[outlook] * mates / threads * (1 - shared + shared / readers) /
           (1 - shared + shared / reading->readers);
}

/* What `mates` stacks of this depth hold of an object together, if each has `own` bytes of it. */
static double held_bytes(const struct room *room, int index, enum outlook outlook, double depth, double own,
                         double mates)
{
    const struct holding *holding = room->holdings->common[index];
    const struct read_pattern *reading = &holding->reading;
    double threads = room->holdings->threads, shared = reading->shared[outlook];
    double readers = reading_readers_among(reading, mates, threads);

    /* Readers in step hold the same lines. Those who draw at random hold what one would after as many times
     * as long. Others may all be at different places. */
    double drawn =
        outlook == OUTLOOK_WORST || reading->random == 0
            ? readers * own
            : interpolate(room->depths, room->common_bytes[index], room_depth_later(room, depth, readers));
    double apart = reading->random * MIN(drawn, readers * own) + (1 - reading->random) * readers * own;
    double together = reading->in_step[outlook] * own + (1 - reading->in_step[outlook]) * apart;
    double held = mates * ((1 - shared) * own + shared * together / readers);
    return MIN(held, MAX(holding_bytes_among(holding, outlook, mates, threads), own));
}

double room_kept_share(const struct room *room, const struct holding *holding, enum outlook outlook,
                       double depth, double mates)
{
    if (holding->common_index < 0)
        return 0;
    double own = interpolate(room->depths, room->common_bytes[holding->common_index], depth);
    double whole = holding_bytes_among(holding, outlook, mates, room->holdings->threads);
    double held = held_bytes(room, holding->common_index, outlook, depth, own, mates);
    /* A sweep through somewhat more than fits loses all of it. */
    double share = MIN(share_or_zero(held, whole), 1);
    return holding->reading.random * share + (1 - holding->reading.random) * (share > NEARLY_ALL);
}

/* A curve may fall anywhere between two sizes of the grid, but has fallen once all data fits, and probably
 * once the loop's own does. */
static double settle_depth(const struct room *room, enum outlook outlook, double part_bytes, double depth)
{
    unsigned upper = upper_point(room->depths, depth);
    double below = room->depths[upper - 1], above = MAX(room->depths[upper], depth);
    bool holds_all = part_bytes < room->all_bytes && room->all_bytes <= depth;
    bool holds_own = MAX(part_bytes, below) < room->busy_bytes[upper] && room->busy_bytes[upper] <= depth;
    if (holds_all || (holds_own && outlook != OUTLOOK_WORST))
        return above;
    return outlook == OUTLOOK_BEST    ? MIN(above, 2 * depth - part_bytes)
           : outlook == OUTLOOK_WORST ? MAX(below, part_bytes)
                                      : depth;
}

double room_depth(struct room *room, enum outlook outlook, double part_bytes, double mates)
{
    struct answer *last = &room->last[outlook];
    if (last->part_bytes == part_bytes && last->mates == mates)
        return last->depth;
    double low = part_bytes, high = part_bytes * mates;
    for (int step = 0; step < DEPTH_BISECTIONS; step++) {
        double depth = sqrt(low * high), taken = mates * depth;
        for (int i = 0; i < room->holdings->common_count; i++) {
            double own = interpolate(room->depths, room->common_bytes[i], depth);
            taken -= mates * own - held_bytes(room, i, outlook, depth, own, mates);
        }
        *(taken <= mates * part_bytes ? &low : &high) = depth;
    }
    *last = (struct answer){part_bytes, mates, settle_depth(room, outlook, part_bytes, low)};
    return last->depth;
}
