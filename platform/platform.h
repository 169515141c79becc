/* A machine's ceilings, cache sizes and prices, and their file: CSV with the columns roof, threads, value and
 * unit. */
#pragma once

#include "common/arrays.h"
#include "platform/price_list.h"

#include <stdbool.h>

#define PLATFORM_ERROR (platform_error_quark())
GQuark platform_error_quark(void);

#define PLATFORM_MAX_BYTES (1 << 20)
#define PLATFORM_CACHE_LEVELS 4

/* The rows that are no roofs. */
#define PLATFORM_CORES "node_cores"
#define PLATFORM_DISTURBED "disturbed"
#define PLATFORM_MEASURED "dram_tested" /* only spot-roofs writes it */

enum roof {
    /* GFLOP/s */
    ROOF_DP_SCALAR,
    ROOF_DP_VECTOR,
    ROOF_DP_FMA,
    ROOF_DP_SCALAR_DIVIDE,
    ROOF_DP_VECTOR_DIVIDE,
    ROOF_SP_SCALAR,
    ROOF_SP_VECTOR,
    ROOF_SP_FMA,
    ROOF_SP_SCALAR_DIVIDE,
    ROOF_SP_VECTOR_DIVIDE,
    /* GB/s */
    ROOF_L1,
    ROOF_DRAM = ROOF_L1 + PLATFORM_CACHE_LEVELS,
    ROOF_HBM,
    /* Bytes; `threads` is how many share one such cache, or 0 if the file does not say. */
    ROOF_L1_SIZE,
    ROOF_COUNT = ROOF_L1_SIZE + PLATFORM_CACHE_LEVELS
};

/* The roof in single precision that matches one in double precision. */
static inline enum roof roof_in_single(enum roof roof)
{
    return roof + ROOF_SP_SCALAR - ROOF_DP_SCALAR;
}

struct roof_value {
    unsigned threads;
    double value;  /* of all those threads together */
    unsigned line; /* in the file */
};

struct platform {
    char *name;                 /* the file's, without folders and .csv */
    GArray *values[ROOF_COUNT]; /* struct roof_value, by rising threads */
    double read_gbs[ROOF_HBM +
                    1]; /* of one thread that only reads, as in dram_load; 0 if the file does not say */
    double prices_ns[PRICE_COUNT]; /* on one core; 0 if the file does not say */
    unsigned cores;                /* of the whole node; 0 if the file does not say */
    bool is_disturbed;             /* it was measured on a busy node, so its rates may be far too low */
};

struct platform *platform_create(const char *path);
void platform_destroy(struct platform *platform);

/* "dp_fma", "l2", "l2_size" */
const char *roof_name(enum roof roof);

/* Reads the file as people and spreadsheets write it. A message starts with the path and, if it can, the
 * line. */
struct platform *platform_read(const char *path, GError **error);
struct platform *platform_parse(const char *path, const char *bytes, size_t length, GError **error);

/* Appends a row of a file that starts with PLATFORM_HEADER. Its name is `roof` and `suffix`. */
#define PLATFORM_HEADER "roof,threads,value,unit\n"
void platform_add_row(GString *rows, const char *roof, const char *suffix, unsigned threads, double value,
                      const char *unit);

/* What `threads` threads reach together; NAN if the file lacks the roof. Between and beyond the thread counts
 * of the file this is an upper bound, which stops growing at the node's cores: see docs/roofline.md. */
double platform_rate(const struct platform *platform, enum roof roof, double threads);

/* The largest thread count of any rate. */
unsigned platform_threads(const struct platform *platform);

/* One cache of `level`, from 1. Its value is 0 if the file gives no size; its `threads` is at least 1. */
struct roof_value platform_cache(const struct platform *platform, unsigned level);

/* Whether the file describes a machine without that level: it has the size of the second or a later cache
 * before it, and no size or bandwidth from this level on. */
bool platform_lacks_cache(const struct platform *platform, unsigned level);
