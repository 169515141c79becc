/* Where the threads' time goes in OpenMP regions. Follows --rank and --thread. */
#pragma once

#include "analysis/model/run/names.h"
#include "common/arrays.h"

/* Seconds are summed over ranks and threads, but for wall_s. */
struct openmp_figures {
    double calls;       /* a region or barrier counts once for its team */
    double entries;     /* calls, counted by every thread */
    double threads;     /* the largest team */
    double wall_s;      /* of the calls, summed over ranks */
    double time_s;      /* of the whole team, in a region */
    double work_s;      /* for a barrier, since the one before */
    double wait_s;      /* all time in the runtime */
    double barriers;    /* inside a region, so not the closing one */
    double barrier_s;   /* waiting at all of them, the closing one too */
    double imbalance_s; /* the part of that which unequal work explains */
    double steady_s;    /* the part of that which shows in the threads' totals, not only from call to call */
    double single_s;    /* the part of imbalance_s spent waiting for a single construct */
    double mpi_wait_s;  /* the part of imbalance_s spent waiting for a thread that was in MPI */
    double lock_s;
    double tasks;
    double chunks;
};

/* One thread's part in a region, or in one construct of it. */
struct openmp_part {
    uint64_t rank, thread;
    uint64_t region, parent;
    uint64_t code;
    enum construct_kind kind;
    struct openmp_figures figures;
};

struct openmp_region {
    uint64_t code;
    uint64_t parent; /* 0 unless it is nested */
    uint64_t caller; /* a call that opens it; 0 if unknown */
    char *label;     /* "R1" takes the most time */
    struct openmp_figures figures;
    GArray *constructs; /* struct openmp_part, summed over ranks and threads; the longest wait first */
    double share_per_s; /* the share of the run's time that one second of one thread in it stands for */
};

struct openmp_model {
    GArray *region_parts;    /* struct openmp_part */
    GArray *construct_parts; /* the same */
    GPtrArray *regions;      /* struct openmp_region, by label; one with code 0 holds what is outside all */
    GHashTable *by_code;
    double main_s;    /* wall time of the main threads */
    double serial_s;  /* the part of that in which they worked outside regions, or in teams of one */
    double threads;   /* the largest team */
    double preempted; /* the share of the threads' work in which they waited for a CPU */
};

const struct openmp_model *openmp_model(struct report *report);

/* NULL if there is none. */
const struct openmp_region *openmp_find_region(const struct openmp_model *model, uint64_t code);

/* Where a region, or a construct in it, is. A body without a name of its own, as in a stripped library or
 * from older versions of clang, goes by the function that opens the region. */
struct named_place openmp_place(struct report *report, uint64_t region, uint64_t code);

enum openmp_key {
    KEEP_RANK = 1 << 0,
    KEEP_THREAD = 1 << 1,
    KEEP_CONSTRUCT = 1 << 2
};

/* Adds up the parts of each region that agree in the given keys. The caller owns the result. */
GArray *openmp_sum_parts(const GArray *parts, unsigned keys);

void openmp_add_figures(struct openmp_figures *sum, const struct openmp_figures *figures);

/* "barrier", "critical" and so on. */
const char *openmp_construct_name(enum construct_kind kind);

static inline bool construct_is_barrier(enum construct_kind kind)
{
    return kind == CONSTRUCT_BARRIER || kind == CONSTRUCT_REGION_END;
}

static inline bool construct_is_lock(enum construct_kind kind)
{
    return kind == CONSTRUCT_LOCK || kind == CONSTRUCT_CRITICAL || kind == CONSTRUCT_ATOMIC ||
           kind == CONSTRUCT_ORDERED;
}

#define FOR_EACH_PART(array, part) FOR_EACH_ELEMENT (array, struct openmp_part, part)
