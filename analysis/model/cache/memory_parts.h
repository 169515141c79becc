/* What the files behind memory_model.h share. */
#pragma once

#include "analysis/base/numbers.h"
#include "analysis/model/cache/memory_model.h"
#include "analysis/model/run/facts.h"
#include "common/arrays.h"

/* What was measured of a group at each size of the grid, scaled to the run. */
struct measured_curves {
    double fetches[CACHE_SIZES], unknown[CACHE_SIZES], used_bytes[CACHE_SIZES], used_halves[CACHE_SIZES];
    double writebacks[CACHE_SIZES], unknown_writebacks[CACHE_SIZES], changed_bytes[CACHE_SIZES];
    double hits_between[TIERS]; /* reuses that miss the tier before, and that this one's first size holds */
    double samples[TIERS], lines_per_sample[TIERS];
    bool is_anchored; /* the last tier's first size has the middle tier's count */
};

/* A group's figures for one size, in lines of 64 bytes. Every field is a double, to be interpolated. */
struct curve_point {
    double fetches, least, most, variance, samples;
    double unseen_variance; /* the part of that for one sample that might have been */
    double run_error;       /* the standard error from what the windows missed */
    double used_bytes, used_halves;
    double writebacks, changed_bytes;
    double transfers, transfer_used_bytes;
};

struct group_curves {
    struct measured_curves *measured; /* until they are estimated; NULL if it has no row */
    struct curve_point *points;       /* CACHE_SIZES of them; NULL if all are zero */
    double pair_share, quad_share;    /* lines of 128 and 256 bytes fetched for each of 64; NAN if unknown */
    double line_change_share;         /* accesses that miss a direct-mapped cache of 4 KiB; NAN likewise */
    double close_traced;              /* the accesses and prefetches that close looks saw */
    double close_events;              /* in the whole run, those of the instructions that they saw */
    double stretch_share, look_share; /* as in struct access_instruction */
    double presence;                  /* the largest share of an instruction's accesses that is the group's */
    double count_error;               /* the standard error of its accesses, as a share of them */
    double unseen_lines;              /* without points: the fetches that one sample would have stood for */
    double streamed_bytes;            /* by stores that pass the caches */
    struct readership *readership;    /* see shared_data.h; may be NULL */
};

struct memory_index {
    struct report *report;
    GHashTable *loops, *functions; /* code -> struct program_loop */
    GHashTable *objects;           /* id -> struct data_object */
    struct shared_data *shared;    /* NULL without groups */
    enum basis count_basis;        /* at best */
    double uncovered_share;        /* work that no window stands for, over that which one does */
    double counted_share;          /* of the work that windows stand for, what they saw */
    double traced_threads;
    double footprint_bytes; /* the largest rank's peak */
    double ranks;
    bool is_one_thread; /* of each rank */
};

/* Creates it, and the loops around it, if need be. */
struct program_loop *memory_need_loop(struct memory *memory, uint64_t code);

/* Builds the groups, objects, reuses and sharings from `pool`, which is summed over ranks and threads. */
void memory_add_groups(struct memory *memory, const struct run *pool);
void access_group_destroy(void *group);

struct data_object *memory_need_object(struct memory *memory, uint64_t id);

/* Of objects with one name, as from one line on different paths, all but the largest get "#2" and so on. */
void memory_number_namesakes(struct memory *memory);
void data_object_destroy(void *object);

/* The program's call on a path that ends in a library, outside system headers if possible; 0 if none. */
uint64_t program_call_on_path(const struct run *run, uint64_t path);

/* Turns every group's measured curves into points. */
void memory_estimate_curves(struct memory *memory);

struct curve_point *group_need_points(struct access_group *group);

/* In a private cache of this size. */
struct curve_point group_point(const struct access_group *group, double bytes);

/* What bursts showed of one source or of a whole group. */
struct walk_evidence {
    struct patterns_row pattern;
    struct strides_row strides[STRIDE_LEVELS]; /* the most frequent at each level */
    bool chases;
};

void walk_evidence_add_pattern(struct walk_evidence *evidence, const struct patterns_row *pattern);
void walk_evidence_add_stride(struct walk_evidence *evidence, const struct strides_row *stride);
void walk_evidence_add(struct walk_evidence *evidence, const struct walk_evidence *part);
enum access_pattern walk_evidence_pattern(const struct walk_evidence *evidence);

/* Sets the group's pattern, strides, and the figures of the small models. */
void walk_evidence_describe(const struct walk_evidence *evidence, struct access_group *group);
