/* The roofline model: what the program, its functions and its loops compute and move, against a machine's
 * roofs. */
#pragma once

#include "analysis/model/cache/memory_model.h"
#include "analysis/model/program/builds.h"
#include "analysis/model/run/profiled_processor.h"
#include "platform/platform.h"

/* Real loops rarely pass this share of a roof, and under the second nothing is near saturation. */
#define NEAR_ROOF 0.6
#define FAR_UNDER_ROOF 0.2
/* The share at which one kind of operation or access describes a point. */
#define MOSTLY 0.5

enum point_scope {
    SCOPE_PROGRAM,
    SCOPE_FUNCTION,
    SCOPE_LOOP
};

/* A piece of code, whatever the machine. */
struct roofline_point {
    enum point_scope scope;
    const struct program_loop *loop; /* for a function, its hottest */
    GPtrArray *groups;
    struct code_work work;
    double threads; /* that could run it at once, in all ranks */
    double cores;   /* that those had, which the roofs are for */
    double gflops;  /* of those threads together; NAN if no time was measured */
    enum basis basis;
};

/* The program, then functions and loops, each by falling time. Empty if nothing was counted. */
const GPtrArray *roofline_points(struct report *report);

/* Where most of the FLOPs are; PRECISION_NONE if there are none. */
enum precision work_precision(const struct code_work *work);

/* Whether that is single or half precision. */
bool work_is_single(const struct code_work *work);

enum bound {
    BOUND_UNKNOWN,
    BOUND_INTEGER, /* too few FLOPs for the model */
    BOUND_LATENCY, /* far under every roof, with no bandwidth to blame */
    BOUND_MEMORY,
    BOUND_COMPUTE
};

/* The traffic from one level of memory towards the core. What is not known is NAN. */
struct level_figures {
    enum roof roof;
    double bytes, intensity;
    double irregular_share; /* of its fetches, those that no prefetcher can foresee */
    double bandwidth_gbs;
    double roof_gflops; /* the lower of the peak and what the bandwidth allows at this intensity */
    enum basis basis;
};

/* A point on one machine. */
struct placed_point {
    const struct roofline_point *point;
    struct level_figures levels[PLATFORM_CACHE_LEVELS + 2];
    size_t level_count;
    const struct level_figures *limit; /* the level that allows least; without roofs, the last one known */
    double peak_gflops;
    double roof_gflops;    /* the lower of the peak and what that level allows */
    double ceiling_gflops; /* the peak for its present mix of scalar, vector, fused and dividing operations */
    enum roof ceiling;     /* the roof that has most part in that */
    double binding_gflops; /* the lower of the ceiling and what that level allows */
    enum roof binding;     /* which of the two that is; only for BOUND_MEMORY and BOUND_COMPUTE */
    double more_cores;     /* how much higher its roof would be on all cores of its nodes */
    enum bound bound;
    bool is_above_roof;
    const struct profiled_processor *processor; /* of the run */
    const struct build *build;                  /* of its hottest function */
    bool has_narrow_vectors;                    /* for that processor, or none at all */
    enum basis basis;                           /* the point's, or weak on disturbed roofs */
};

/* `platform` may be NULL. The report's cache targets must be the platform's. */
void roofline_place(struct placed_point *placed, struct report *report, const struct roofline_point *point,
                    const struct platform *platform);

/* One roof for `threads` threads of this run on a core each, over its nodes. */
double roofline_rate(struct report *report, const struct platform *platform, enum roof roof, double threads);
