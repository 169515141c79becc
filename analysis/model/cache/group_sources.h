/* A source is an instruction as far as it works for one caller on one object: the key of the cache tables. */
#pragma once

#include "analysis/model/cache/memory_parts.h"

struct group_source {
    uint64_t code, caller, object;
    struct access_instruction *instruction;
    double touches, close_touches;  /* its accesses to sampled lines, and those in close looks */
    struct walk_evidence *evidence; /* NULL if no burst saw it */
    struct access_group *group;
    guint member; /* its index in the group */
};

struct access_instruction {
    uint64_t code;
    unsigned traits, access_bytes;
    double events, traced; /* accesses, or executions of a prefetch */
    double scale;          /* from trace windows to the run */
    double close_scale;    /* from close looks, which alone feed the first tier; 0 if none saw it */
    double stretch_share;  /* one over the number of equal stretches of windows that tell as much */
    double look_share;     /* likewise for close looks */
    uint64_t usual_caller; /* of library code in a window that began inside the library */
    GPtrArray *sources;
};

struct group_sources {
    const struct run *pool;
    GHashTable *instructions; /* code -> struct access_instruction */
    GHashTable *by_key;       /* slots of struct group_source */
    GPtrArray *list;
};

/* Every source that a row names, and one for each other instruction that touches memory. */
struct group_sources *group_sources_create(const struct memory *memory, const struct run *pool);
void group_sources_destroy(struct group_sources *sources);

/* NULL if there is none. */
struct group_source *group_sources_find(const struct group_sources *sources, uint64_t code, uint64_t caller,
                                        uint64_t object);
#define SOURCE_OF(sources, row) group_sources_find(sources, (row)->code, (row)->caller, (row)->object)

/* That source if there is one, or else the instruction's busiest; NULL if it has none. */
struct group_source *group_sources_find_nearest(const struct group_sources *sources, uint64_t code,
                                                uint64_t caller, uint64_t object);

/* Its part of its instruction's accesses. */
double group_source_share(const struct group_source *source);

/* From what a tier measured of it to the run. */
double group_source_scale(const struct group_source *source, unsigned tier);

/* What bursts showed of it, or else of its instruction; NULL if nothing. */
const struct walk_evidence *group_source_evidence(const struct group_source *source);

/* Adds the reuses, prefetch uses and sharings, once every source has its group. */
void memory_add_pairs(struct memory *memory, const struct group_sources *sources);
