/* What cache rules judge: loop nests, and the flow of lines that each of their groups causes at each level.
 *
 * A nest is a loop with the loops around it that hold no other loop of weight. All that one call does inside
 * a library is a nest too. */
#pragma once

#include "analysis/advice/position.h"
#include "analysis/advice/thresholds.h"
#include "analysis/model/cost/verdict.h"
#include "common/arrays.h"

struct judged_level {
    struct cache_target target; /* fully associative */
    unsigned ways;              /* for conflicts; 0 if they cannot be told */
    enum line_source source;    /* of a line that this cache lacks */
    bool is_nearest, is_last;   /* a cache that the user named is both */
    size_t index;
};

struct group_flow {
    const struct access_group *group;
    struct loop_nest *nest;
    const struct judged_level *level;
    struct traffic traffic;
    /* What is left once the issues found so far are fixed. */
    double fetches, misses, writebacks;
    struct group_delays *delays; /* likewise; the same for all levels */
    enum miss_kind miss_kind;
    bool has_cause;    /* an issue explains it, and rules about its symptoms leave it alone */
    bool is_resident;  /* its array stays in this cache once it is there */
    bool is_reordered; /* an issue at some level changes the order of its accesses */
};

struct loop_nest {
    const struct program_loop *root;
    uint64_t code; /* of the root, or of the call into a library */
    struct order_position *position;
    /* The innermost around its function's call, with only a name and a place; or NULL. */
    struct program_loop *calling_loop;
    bool has_cause;     /* an issue that is sure of its fix has been found */
    bool awaits_fusion; /* it is the first of two loops that could be one */
    bool in_library;
    bool chases_pointers;
    bool is_recoded;                 /* an issue changes the instructions of its main loop */
    GPtrArray *loops;                /* those with instructions in it */
    const struct program_loop *main; /* the one with most; NULL if there is none */
    double own_ns;                   /* measured, without the kernel's part */
    struct code_work work;
    double threads;  /* that share that time in a rank; at least 1 */
    double accesses; /* prefetches included */
    double accessed_bytes;
    double called_ns;     /* the computing in functions that its inner loops call */
    struct demands first; /* before any fix */
    struct demands left;  /* as in a flow */
    double claimed;       /* the share of its time that its issues promise so far */
    struct time_fit *fit; /* for nest_fit() */
    GPtrArray *flows[MAX_TARGET_LEVELS];
    double fetches[MAX_TARGET_LEVELS];
};

struct loop_nests {
    struct report *report;
    const struct prices *prices;
    struct prices own_prices;
    struct cost_levels cost_levels;
    struct judged_level levels[MAX_TARGET_LEVELS];
    size_t level_count;
    double ranks;       /* that the figures are summed over */
    double thread_s;    /* all sampled time of the busiest thread number, over those ranks */
    double modelled_ns; /* of all nests */
    bool has_windows;   /* only parts of the run were traced */
    bool is_timed;      /* the run's times can be trusted */
    bool is_of_run;     /* the caches are the machine's, rather than one that the user named */
    GPtrArray *all;
    GPtrArray *messages;       /* the positions of MPI calls */
    GPtrArray *nothing;        /* the groups and inner loops of calling loops */
    GHashTable *calling_loops; /* code -> loop */
    GHashTable *by_loop;       /* loop -> nest */
    GHashTable *by_call;       /* code of a call into a library -> nest */
    GHashTable *flows;         /* group -> its flows, one for each level */
    GHashTable *iterations;    /* slots of double, by loop */
};

/* Judges the cache that the user named, or else each of the machine's. */
struct loop_nests *nests_create(struct report *report);
void nests_destroy(struct loop_nests *nests);

struct group_flow *nests_flow(const struct loop_nests *nests, const struct access_group *group,
                              const struct judged_level *level);

/* How often the body of a loop ran, as the compiler unrolled it; 0 if unknown. */
double nests_iterations(const struct loop_nests *nests, const struct program_loop *loop);

/* Of `loop` and those around it, the one whose iterations match `count`; NULL if none does. */
const struct program_loop *nests_loop_running(const struct loop_nests *nests, const struct program_loop *loop,
                                              double count);

/* The time that the model gives for some demands, whatever was measured. */
double nests_modelled_ns(const struct loop_nests *nests, const struct demands *demands);

/* The model of the nest as it ran, beside its measured time if that can be compared. */
const struct time_fit *nest_fit(const struct loop_nests *nests, struct loop_nest *nest);

/* As time_fit_saving(). */
struct saving nest_saving(const struct loop_nests *nests, struct loop_nest *nest, const struct demands *after,
                          bool is_thorough);

/* The share of the run that the nest takes. */
double nest_share(const struct loop_nests *nests, const struct loop_nest *nest);

/* Whether it has enough of its nest's fetches, first ones aside, to say anything about the nest. */
bool flow_matters(const struct group_flow *flow);

bool nest_writes(const struct loop_nest *nest, const struct data_object *object);
