/* The limit that accounts for a loop's measured time. */
#pragma once

#include "analysis/model/cost/time_fit.h"

/* If the limits account for less of the time than this, its cause was not found. */
#define MIN_EXPLAINED 0.6

enum limit {
    LIMIT_UNKNOWN,
    LIMIT_THROUGHPUT,
    LIMIT_DIVIDES,
    LIMIT_CHAIN,
    LIMIT_BANDWIDTH, /* one for each enum line_source */
    LIMIT_LATENCY = LIMIT_BANDWIDTH + LINE_SOURCES,
    LIMIT_TLB,
    LIMIT_CONFLICTS,
    LIMIT_SHARING,
    LIMIT_SUBNORMALS,
    LIMIT_KERNEL,
    LIMIT_CALLS,
    LIMIT_IO,
    LIMIT_COUNT
};

/* As the column `bound` has it: "memory-bandwidth". */
const char *limit_name(enum limit limit);

/* To follow "bound by": "memory bandwidth". */
const char *limit_phrase(enum limit limit);

struct verdict {
    enum limit bound;
    double explained;           /* the sum of `shares` */
    double shares[LIMIT_COUNT]; /* of time_s */
    double branch_share; /* that mispredictions may have taken; nothing measures it, so it explains nothing */
    double time_s;       /* of the loop, with its calls into libraries */
    double own_s;        /* the part of that in its own instructions */
    struct demands demands;
    struct prices prices;
    const struct program_loop *lead; /* of the loops that are judged together, the one with most time */
};

/* The time in a loop's own instructions, without the kernel's; and its standard error as a share of it. */
double loop_own_ns(struct report *report, const struct program_loop *loop);
double work_time_error(const struct code_work *work);

/* For code that so many threads of each rank run at once. */
struct prices prices_for_threads(struct report *report, double threads);

/* Whether the run's times can be set beside the model's. */
bool report_is_timed(struct report *report);

/* The shares and the bound from a fit alone, for the time in the code's own instructions. */
struct verdict verdict_from_fit(const struct time_fit *fit);

/* NULL for a loop with too few samples or no counts. A loop of a few trips is judged with the one around it,
 * as their times mingle. The report owns the result. */
const struct verdict *verdict_of(struct report *report, const struct program_loop *loop);

/* The share of its time that goes to caches and memory in any way. */
double verdict_memory_share(const struct verdict *verdict);

/* The same of all computing; NAN unless most of that is explained. */
double verdicts_memory_share(struct report *report);

/* One or two sentences. Free it with g_free. */
char *verdict_describe(struct report *report, const struct verdict *verdict);
