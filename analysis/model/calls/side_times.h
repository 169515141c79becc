/* Where a loop's time goes beside its own instructions: to the kernel, to libraries, to subnormal numbers. */
#pragma once

#include "analysis/model/run/report.h"

/* CPU seconds of ACTIVITY_WORK, summed over the ranks and threads that the report keeps. NAN if not measured.
 */
struct side_times {
    /* Parts of the loop's own time. */
    double kernel_s; /* mostly page faults */
    double page_faults;
    double subnormal_s; /* that of the samples which found it computing on subnormal numbers */

    /* In the libraries that it calls directly, and all that those call; no part of its own time. */
    double math_s;          /* libm, libmvec, and the like in Fortran's runtime */
    double allocator_s;     /* malloc, free, new, delete, mmap, munmap, brk */
    double copy_s;          /* memcpy, memmove, memset */
    double other_s;         /* other libraries */
    double called_kernel_s; /* the part of those four that was in the kernel */
    const char *busiest; /* the library function, as the program calls it, with most of that time; or NULL */
};

/* `code` is loops.loop for a loop without its inner loops, or functions.function for the rest of a function.
 */
struct side_times side_times_of(struct report *report, uint64_t code);
