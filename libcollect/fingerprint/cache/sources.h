/* A source is what the cache tables are keyed by: an instruction, its caller and the object that it touches.
 * This is one thread's cache of them and of their rows. */
#pragma once

#include "libcollect/fingerprint/cache/selection.h"
#include "libcollect/heap/objects.h"
#include "libcollect/state/rows.h"

#define MAX_SOURCES 20480
#define SOURCE_SLOTS 4096

/* Rows are NULL until the source has earned them. */
struct source {
    uint64_t accesses; /* not yet added to `touches` */
    uint64_t code, caller;
    struct object *object;
    struct touches_row *touches;
    struct fetches_row *fetches[TIERS];
    struct writebacks_row *writebacks[TIERS];
    struct patterns_row *patterns;
    struct readers_row *readers;
    struct reuses_row *reuse;                            /* the last one that it used */
    uint32_t fetched_lines[TIERS], written_lines[TIERS]; /* stop at UINT32_MAX */
    uint32_t burst_wanted_lines;
    bool has_row;
};

/* So far, by the sampled lines. */
static inline uint64_t source_accesses(const struct source *source)
{
    return source->accesses + (source->touches ? source->touches->accesses : 0);
}

/* The source that a site had last, and the addresses for which that holds. */
struct source_slot {
    uintptr_t low, bytes;
    uint32_t site_number, generation;
    uint16_t source;
    bool is_plain; /* the site has no mask, and neither prefetches nor streams */
    bool writes, in_library;
};

struct sources {
    struct thread *thread;
    uint32_t count;      /* number 0 is "other", and takes what has no room */
    uint32_t generation; /* of the objects, when the batch began */
    uint64_t window_weight;
    bool skims;
    uint64_t refused_reuses; /* lines, since a pair last got a row */
    uint64_t burst_wish;     /* the lines fetched by sources that have just asked for a burst */
    struct source_slot slots[SOURCE_SLOTS];
    uint16_t index[32768];
    struct source list[MAX_SOURCES];
};

/* In zeroed memory. */
void sources_init(struct sources *sources, struct thread *thread);

/* Flushes and forgets all sources. Their numbers are then free for others. */
void sources_reset(struct sources *sources);
void sources_forget_sites(struct sources *sources);

/* Brings `touches` and `objects` up to date. */
void sources_flush(struct sources *sources);

static inline bool sources_are_crowded(const struct sources *sources)
{
    return sources->count > MAX_SOURCES - MAX_SOURCES / 16;
}

uint32_t sources_find_slowly(struct sources *sources, const struct access *access, uint64_t caller);

/* NULL unless the site's slot is for this address. Its source may still be for another caller. */
static inline const struct source_slot *sources_slot(const struct sources *sources, uint32_t site_number,
                                                     uint64_t address)
{
    const struct source_slot *slot = &sources->slots[site_number % SOURCE_SLOTS];
    bool fits = slot->site_number == site_number && address - slot->low < slot->bytes &&
                slot->generation == sources->generation;
    return __builtin_expect(fits, 1) ? slot : NULL;
}

/* The number of an access's source. */
static inline uint32_t sources_find(struct sources *sources, const struct selection *selection,
                                    const struct access *access)
{
    const struct source_slot *slot = sources_slot(sources, access->site_number, access->address);
    if (__builtin_expect(slot && !slot->in_library, 1))
        return slot->source;
    uint64_t caller = access->site->in_library ? selection_caller(selection, access->index) : 0;
    if (slot && sources->list[slot->source].caller == caller)
        return slot->source;
    return sources_find_slowly(sources, access, caller);
}

/* Finds a row of the source's, or adds it if `weight` lines or accesses earn one; else NULL. The fuller the
 * table, the more it takes, so that code which runs once at the start leaves room for the hot loops. */
void *sources_row(struct sources *sources, struct source *source, enum table_id table, const void *key,
                  uint64_t weight);

/* The same for a table whose first keys are a source's. Further keys follow as initializers. */
#define SOURCE_ROW(sources, source, table, weight, ...)                                      \
    ((struct table##_row *)sources_row(sources, source, TABLE_##table,                       \
                                       &(struct table##_key){.code = (source)->code,         \
                                                             .caller = (source)->caller,     \
                                                             .object = (source)->object->id, \
                                                             __VA_ARGS__},                   \
                                       weight))

/* A weight that always earns a row, if only the table's "other" one. */
#define ANY_WEIGHT UINT32_MAX

/* NULL if the source has not earned one with `weight` accesses. */
struct patterns_row *sources_patterns(struct sources *sources, struct source *source, uint64_t weight);

/* The row for `lines` that the source took up after `from`; NULL if the pair has not earned one. */
struct reuses_row *sources_reuses(struct sources *sources, struct source *source, const struct source *from,
                                  unsigned distance, uint64_t lines);
