/* What a tier's lines add to the tables as they come, are used and leave. Private to tier.c, whose hot paths
 * inline most of it. */
#pragma once

#include "libcollect/fingerprint/cache/tier.h"

/* A line's current stay in a range of the tier's sizes. A miss starts one stay for all sizes that missed, so
 * a line's stays form a stack, with the smallest sizes on top. Bytes pass down it only when a stay ends. */
struct stay {
    uint64_t used, changed;
    uint16_t fetcher; /* the source whose row has the fetch */
    uint8_t end;      /* the sizes below this one, down to the end of the stay above */
    bool is_unknown;
    uint8_t booked_used, booked_halves, booked_changed;
};

struct line_state {
    uint64_t used, changed; /* since the last miss */
    uint32_t prefetched_at; /* in accesses */
    uint16_t prefetcher;    /* the source whose prefetch fetched it, until it is used */
    uint16_t last, writer;
    uint8_t stay_count;
};

struct touch {
    uint64_t line, bytes;
    uint32_t source;
    unsigned traits;
    uint32_t time; /* in accesses */
};

struct fetches_row *stays_other_fetches(struct tier *tier);
struct writebacks_row *stays_earn_writebacks(struct tier *tier, struct source *source);

/* `use` is NULL if the line leaves unused. */
void stays_book_prefetch(struct tier *tier, struct line_state *line, const struct touch *use);

void stays_consider_burst(struct sources *sources, struct source *source);

/* Few lines have many stays, so the deeper ones lie in pages that are seldom touched. */
static inline struct stay *stay_at(const struct tier *tier, uint32_t entry, unsigned level)
{
    return &tier->stays[level * (tier->stack.capacity + 1) + entry];
}

/* The lines of the window that a sampled one stands for. */
static inline uint64_t lines_per_sample(const struct tier *tier)
{
    return UINT64_C(1) << tier->sample.shift;
}

/* What it counts in the tables. */
static inline uint64_t weight_of(const struct tier *tier)
{
    return tier->sources->window_weight << tier->sample.shift;
}

/* Adds to cells[from] up to cells[to - 1], without a branch. */
static inline void add_to_sizes(uint64_t *cells, unsigned from, unsigned to, uint64_t value)
{
    typedef uint64_t four __attribute__((vector_size(32), aligned(8), may_alias));
    static const uint64_t edge[2 * TIER_SIZES] = {[TIER_SIZES... 2 * TIER_SIZES - 1] = UINT64_MAX};
#pragma GCC unroll 3
    for (int i = 0; i < TIER_SIZES; i += 4) {
        four inside =
            *(const four *)&edge[TIER_SIZES - from + i] & ~*(const four *)&edge[TIER_SIZES - to + i];
        *(four *)&cells[i] += inside & value;
    }
}

static inline void count_lines(uint32_t *lines, uint64_t weight)
{
    *lines = *lines + weight > UINT32_MAX ? UINT32_MAX : (uint32_t)(*lines + weight);
}

static inline struct fetches_row *fetches_of(struct tier *tier, uint32_t source)
{
    struct fetches_row *row = tier->sources->list[source].fetches[tier->number];
    return row ? row : stays_other_fetches(tier);
}

static inline unsigned halves_of(uint64_t bytes)
{
    return ((uint32_t)bytes != 0) + (bytes >> 32 != 0);
}

/* Books what a stay has gathered since it was last booked, for the sizes from `from` up to `to`. */
static inline void book_stay(struct tier *tier, const struct stay *stay, uint32_t writer, unsigned from,
                             unsigned to)
{
    uint64_t weight = weight_of(tier);
    uint64_t used = __builtin_popcountll(stay->used) - stay->booked_used;
    if (used) {
        struct fetches_row *row = fetches_of(tier, stay->fetcher);
        add_to_sizes(row->used_bytes, from, to, used * weight);
        add_to_sizes(row->used_halves, from, to, (halves_of(stay->used) - stay->booked_halves) * weight);
    }
    uint64_t changed = __builtin_popcountll(stay->changed) - stay->booked_changed;
    if (changed) {
        struct source *source = &tier->sources->list[writer];
        struct writebacks_row *row = source->writebacks[tier->number];
        if (!row)
            row = stays_earn_writebacks(tier, source);
        add_to_sizes(row->changed_bytes, from, to, changed * weight);
        if (!stay->booked_changed)
            add_to_sizes(stay->is_unknown ? row->unknown : row->writebacks, from, to, weight);
    }
}

/* Ends a line's stays in the sizes below `missed`. Returns the bytes used in that of the largest. */
static inline uint64_t end_stays(struct tier *tier, uint32_t entry, unsigned missed)
{
    struct line_state *line = &tier->lines[entry];
    uint64_t used = line->used, changed = line->changed, last_used = 0;
    for (unsigned from = 0; line->stay_count; line->stay_count--) {
        struct stay *stay = stay_at(tier, entry, line->stay_count - 1);
        used = stay->used |= used;
        changed = stay->changed |= changed;
        if (from == missed)
            break;
        last_used = used;
        book_stay(tier, stay, line->writer, from, stay->end < missed ? stay->end : missed);
        if (stay->end > missed)
            break;
        from = stay->end;
    }
    line->used = line->changed = 0;
    return last_used;
}

/* Books all stays of a line, which go on. */
static inline void book_line(struct tier *tier, uint32_t entry)
{
    const struct line_state *line = &tier->lines[entry];
    uint64_t used = line->used, changed = line->changed;
    for (unsigned from = 0, level = line->stay_count; level-- > 0;) {
        struct stay *stay = stay_at(tier, entry, level);
        used = stay->used |= used;
        changed = stay->changed |= changed;
        book_stay(tier, stay, line->writer, from, stay->end);
        stay->booked_used = (uint8_t)__builtin_popcountll(used);
        stay->booked_halves = (uint8_t)halves_of(used);
        stay->booked_changed = (uint8_t)__builtin_popcountll(changed);
        from = stay->end;
    }
}

/* Counts a fetch for the sizes below `certain`, and an unknown one for the others below `missed`. */
static inline void begin_stays(struct tier *tier, uint32_t entry, const struct touch *touch, unsigned certain,
                               unsigned missed)
{
    struct sources *sources = tier->sources;
    struct source *source = &sources->list[touch->source];
    struct line_state *line = &tier->lines[entry];
    uint64_t weight = weight_of(tier);
    uint32_t *lines = &source->fetched_lines[tier->number];
    tier->fetched_lines += lines_per_sample(tier);
    count_lines(lines, lines_per_sample(tier));
    if (!source->fetches[tier->number])
        source->fetches[tier->number] = SOURCE_ROW(sources, source, fetches, *lines, .tier = tier->number);
    uint16_t fetcher = source->fetches[tier->number] ? (uint16_t)touch->source : 0;
    struct fetches_row *row = fetches_of(tier, fetcher);
    row->samples++;
    if (certain < missed) {
        add_to_sizes(row->unknown, certain, missed, weight);
        *stay_at(tier, entry, line->stay_count++) =
            (struct stay){.fetcher = fetcher, .end = (uint8_t)missed, .is_unknown = true};
    }
    if (certain) {
        add_to_sizes(row->fetches, 0, certain, weight);
        *stay_at(tier, entry, line->stay_count++) =
            (struct stay){.fetcher = fetcher, .end = (uint8_t)certain};
    }
    if (tier->number != 0)
        return;
    if (*lines > source->burst_wanted_lines)
        stays_consider_burst(sources, source);
    if (touch->traits & TRAIT_PREFETCH && certain && !line->prefetcher) {
        line->prefetcher = (uint16_t)touch->source;
        line->prefetched_at = touch->time;
    }
}

static inline void book_reuse(struct tier *tier, const struct touch *touch, uint32_t last, unsigned distance,
                              bool is_same_bytes)
{
    struct sources *sources = tier->sources;
    struct source *source = &sources->list[touch->source];
    const struct source *from = &sources->list[last];
    struct reuses_row *row = source->reuse;
    if (!row || row->distance != distance || row->from_code != from->code ||
        row->from_caller != from->caller) {
        row = sources_reuses(sources, source, from, distance, lines_per_sample(tier));
        if (!row)
            return;
        source->reuse = row;
    }
    row->lines += weight_of(tier);
    row->same_bytes += is_same_bytes ? weight_of(tier) : 0;
}
