/* What filled the memory when each rank peaked. A figure that is not known is NAN. */
#pragma once

#include "analysis/model/footprint/holder_names.h"

struct footprint_part {
    const struct holder_name *name;
    double asked_bytes, resident_bytes; /* at the peak */
    double peak_bytes, end_bytes;       /* asked for */
    double allocations, page_faults;
    enum basis basis;
};

struct footprint {
    uint64_t rank;         /* or EVERY_ID, for the sum over the ranks that the report keeps */
    GPtrArray *parts;      /* struct footprint_part, those with most in memory first */
    bool has_only_leaders; /* as a rank of a folded run has, with nothing but their resident bytes */
    double peak_bytes;     /* the kernel's count */
    double rest_bytes;     /* that less all parts; it may be below 0 */
    bool claims_too_much;  /* by more than the error of counting */
    double rest_faults;
    double pages_per_fault; /* above 1 if more pages came into memory than there were faults */
};

struct footprints {
    const char *unavailable; /* why there are none, or NULL */
    struct footprint *all;   /* under --rank, that rank's */
    GPtrArray *ranks;        /* struct footprint */
    bool assumes_resident;
};

const struct footprints *report_footprints(struct report *report);

/* Its largest parts in words: "`a` (x.c:3) 41 MiB and stacks 20 MiB". NULL if it has none. Free with g_free.
 */
char *footprint_describe(const struct footprint *footprint);
