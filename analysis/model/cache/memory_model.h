/* The program's loops, instruction groups and data objects, with their work and their cache behaviour.
 *
 * All counts are totals for the run, summed over the ranks and threads that --rank and --thread keep.
 * NAN stands for "not measured". Texts are never NULL, are empty where unknown, and live as long as the
 * report. Lists are never NULL. */
#pragma once

#include "analysis/model/cache/cache_target.h"

#define PRECISIONS (PRECISION_EXTENDED + 1)

/* Standard errors of an estimated count, as in the table `instructions`. Those of parts add up. */
struct count_error {
    double scatter, doubt;
};

/* What does not depend on the cache. */
struct code_work {
    double time_s, samples; /* CPU time of ACTIVITY_WORK, and the timer signals behind it */
    double instructions;
    double accesses, reads, writes; /* a read-modify-write is in all three */
    double accessed_bytes;
    double prefetches; /* software prefetches; they are no accesses */
    double traced;     /* the accesses and prefetches that trace windows saw */
    double flops;
    double flops_by_precision[PRECISIONS]; /* by enum precision */
    double vector_flops, fma_flops, divide_flops;
    double flop_instructions; /* executions of instructions that compute */
    double vector_bytes;      /* the sum of their widths, so that the mean is this over flop_instructions */
    double most_executions;   /* of one instruction */
    double counted;           /* the executions that count windows saw */
    struct count_error accesses_error, flops_error;
    enum basis basis; /* of the counts; report_time_basis() gives that of the time */
};

/* Traffic between one target cache and the next level. Fetches and write-backs are in the target's lines. */
struct traffic {
    double accesses;
    double fetches, fetches_low, fetches_high;
    double misses;           /* fetches that neither software nor the modelled stride prefetcher hides */
    double conflict_fetches; /* the part of the fetches that is due to the target's ways */
    double fetched_bytes, used_bytes;
    double writebacks, written_bytes, changed_bytes; /* streaming stores included */
    double transfers, transfer_used_bytes;           /* lines taken from other threads' caches */
    double samples;                                  /* sampled fetches behind these figures, unscaled */
    enum basis basis;

    /* What traffic_add() makes the range and the basis from. */
    double least, most;     /* the bounds without the error of sampling lines */
    double variance;        /* of that error */
    double unseen_variance; /* beside it, for one sample that might have been: a sum has that only once */
    double run_error;       /* the standard error from what the windows missed */
    double count_error;     /* that from the scaling of accesses */
    enum basis best_basis;  /* were the range narrow */
};

/* Each is NAN where it has no meaning, as utilization without fetches. */
double traffic_fetch_ratio(const struct traffic *traffic);
double traffic_miss_ratio(const struct traffic *traffic);
double traffic_fetch_utilization(const struct traffic *traffic);
double traffic_writeback_ratio(const struct traffic *traffic);
double traffic_writeback_utilization(const struct traffic *traffic);
double traffic_communication_ratio(const struct traffic *traffic);
double traffic_communication_utilization(const struct traffic *traffic);

struct code_place {
    uint64_t code;
    const char *function, *inlined, *file;
    unsigned line;
};

struct data_object {
    uint64_t id;
    enum object_kind kind;
    char *name;             /* "grid", "allocation at solver.c:41", "stack", "small allocations" */
    struct code_place site; /* the allocation, or the global's definition */
    double bytes;           /* the global's size, or the largest allocation's */
    double live_bytes;      /* the most that one rank held at a time */
    double copies; /* the mean number of a rank's threads that read a line of it; 1 if they divide it */
    GPtrArray *groups;
};

struct stride {
    double bytes;              /* signed; NAN if there is none or it was not seen. 0 is a stride. */
    double trips;              /* mean accesses (or inner runs) in one run; NAN likewise */
    bool trips_is_lower_bound; /* no run was seen from start to end */
    double share;              /* of this level's steps, those that follow it */
};

enum access_pattern {
    PATTERN_UNKNOWN, /* no burst saw it */
    PATTERN_STRIDED,
    PATTERN_NEARBY,  /* no stride, but mostly steps within a line */
    PATTERN_INDEXED, /* jumps to addresses that come from elsewhere */
    PATTERN_CHASED   /* jumps to where its own last load points */
};

/* One instruction, as far as it worked for one caller on one object. */
struct group_member {
    struct code_place place;
    unsigned traits, access_bytes;
    double accesses;     /* for a prefetch, its executions */
    double first_offset; /* in the object, where bursts found it at their start; NAN if none did */
    double last_offset;  /* and the highest at which one left it */
    double fetches;      /* certain ones with a cache of 8 KiB, to rank members by */
};

/* Returns of group `to` to lines that `from` touched last. Cell d counts those that size d of the grid
 * (cache_size_bytes) is the first to hold; only reuses that a window saw from end to end are here. */
struct reuse {
    struct access_group *from, *to;
    double same_bytes[CACHE_SIZES + 1]; /* to bytes used before the eviction: temporal */
    double same_line[CACHE_SIZES + 1];  /* to other bytes of the line: spatial */
};

/* The sum of the cells of one of those arrays that miss a cache of `cache_bytes`. */
double reuse_beyond(const double *lines, double cache_bytes);

/* The smallest cache that holds `share` of the reuses that miss `cache_bytes`; NAN if none does. */
double reuse_capacity_bytes(const double *lines, double cache_bytes, double share);

/* Lines that a group got from another thread's cache, in which `writer` had changed them. */
struct sharing_pair {
    struct access_group *writer; /* NULL if that instruction has no group */
    struct code_place taker_place, writer_place;
    bool taker_writes;
    double transfers;       /* for hot lines: if the threads run side by side, however they did here */
    double false_transfers; /* those where the taker used no byte that the other wrote */
    double early_transfers; /* true ones that an access to other bytes of the line set off */
    double contended;       /* the part of the transfers that is of hot lines going back and forth */
    double used_bytes;      /* written by one and used by the other */
    double distance_bytes;  /* the mean of what the writer had fetched in between; a smaller cache lost it */
    double samples;
};

/* Of a group of software prefetches, the lines that it brought into a cache of 8 KiB. */
struct prefetch_use {
    double lines;
    double unused_lines;        /* not used before 384 KiB of other data; `reuses_out` has the distances */
    double leads[LEAD_CLASSES]; /* lines by the accesses and prefetches before their use: 1, 2-3, 4-7... */
    struct code_place use;      /* the most frequent first user */
};

/* The instructions of one loop that walk one object in the same way, for one caller. Software prefetches
 * and streaming stores form groups of their own. */
struct access_group {
    unsigned number;                /* within its loop, from 1, by falling fetches */
    struct program_loop *loop;      /* that holds the instructions */
    struct code_place caller;       /* for library code, the program's call; else its code is 0 */
    struct program_loop *site_loop; /* the loop around that call; without a caller, `loop` */
    struct code_place place;        /* the caller, or else the member with most fetches */
    struct data_object *object;
    GArray *members; /* struct group_member, most fetches first */
    unsigned traits; /* of all members together */
    double accesses, reads, writes, prefetches, traced;
    double access_bytes; /* the mean */

    enum access_pattern pattern;
    struct stride strides[STRIDE_LEVELS]; /* innermost first; each member takes these steps */

    /* From bursts through small models; NAN if none saw the group. */
    double regular_share;    /* of its misses in 32 KiB, those that continue a stride or a run of lines */
    double prefetched_share; /* those that a prefetcher with 32 streams within 4 KiB pages follows */
    double streams;          /* pages that are being streamed through at the same time */
    double tlb_misses[TLB_MODELS];           /* by TLB_ENTRIES */
    double conflict_misses[CONFLICT_MODELS]; /* by CONFLICT_WAYS, with 64 sets */

    struct prefetch_use prefetch;
    GPtrArray *reuses_in, *reuses_out; /* struct reuse with this group as `to`, and as `from` */
    GPtrArray *sharings;               /* struct sharing_pair with this group as the taker */
    struct group_curves *curves;       /* for group_traffic() */
};

/* A loop without its inner loops, or the code of one function outside its loops. */
struct program_loop {
    char *id;      /* as the loops view and --loop name it */
    uint64_t code; /* loops.loop, or the function */
    bool is_loop;
    bool in_library;
    unsigned depth;              /* 1 for an outermost loop; 0 if it is none */
    struct program_loop *parent; /* the loop around it in its function, or NULL */
    GPtrArray *children;
    uint64_t function; /* functions.function */
    struct code_place place;
    struct code_work work;
    GPtrArray *groups;
};

struct memory {
    /* NULL, or a sentence on why there are no counts (as in time mode), or no cache figures. */
    const char *no_counts, *no_traffic;
    struct code_work work; /* its basis is that of the accesses */
    enum basis flops_basis;
    GPtrArray *loops;  /* by falling time */
    GPtrArray *groups; /* of all loops */
    GPtrArray *objects;
    GPtrArray *reuses;   /* all struct reuse */
    GPtrArray *sharings; /* all struct sharing_pair */
    struct memory_index *index;
};

/* Never NULL. */
const struct memory *report_memory(struct report *report);

/* The same for one rank and thread, either of which may be EVERY_ID. */
struct memory *memory_create(struct report *report, uint64_t rank, uint64_t thread);
void memory_destroy(struct memory *memory);

/* NULL if there is none. */
struct program_loop *memory_find_loop(const struct memory *memory, const char *id);
struct program_loop *memory_loop_of_code(const struct memory *memory, uint64_t code);

/* It jumps about, with no stride. */
static inline bool group_is_irregular(const struct access_group *group)
{
    return group->pattern == PATTERN_INDEXED || group->pattern == PATTERN_CHASED;
}

/* The step of one source iteration: unrolling multiplies each instruction's. NAN without a stride. */
double group_step_bytes(const struct access_group *group);

/* Fetches of a group of prefetches are the lines that they brought in; none of them is a miss. */
struct traffic group_traffic(const struct access_group *group, const struct cache_target *target);

/* The sum over a list of groups: a loop's, an object's, or all. */
struct traffic groups_traffic(const GPtrArray *groups, const struct cache_target *target);

/* The same, but NAN for what was never counted or traced, where the sum holds a guess from other code. */
struct traffic loop_traffic(const struct program_loop *loop, const struct cache_target *target);
struct traffic memory_traffic(const struct memory *memory, const struct cache_target *target);

/* The fetches if every fetched byte were used: fewer lines, of data that then fits a smaller cache. */
double groups_corrected_fetches(const GPtrArray *groups, const struct cache_target *target);

/* The level whose traffic is likely to cost most time; the chosen target if the user named one. */
const struct cache_target *report_leading_cache(struct report *report);

void work_add(struct code_work *sum, const struct code_work *part);
void traffic_add(struct traffic *sum, const struct traffic *part);

/* Where an instruction is in the source. */
struct code_place code_place_of(const struct run *run, uint64_t code);
