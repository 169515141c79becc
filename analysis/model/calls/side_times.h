/* Where a loop's time goes beside its own instructions: to the kernel, to libraries, to subnormal numbers. */
#pragma once

#include "analysis/model/calls/library_functions.h"

/* CPU seconds of ACTIVITY_WORK, summed over the ranks and threads that the report keeps. NAN if not measured.
 */
struct side_times {
    /* Parts of the loop's own time. */
    double kernel_s; /* mostly page faults */
    double page_faults;
    double own_io_s;    /* of a loop in a library: the part in which that reads, writes or formats */
    double subnormal_s; /* that of the samples which found it computing on subnormal numbers */

    /* In the libraries that it calls directly, and all that those call; no part of its own time. */
    double math_s;          /* libm, libmvec, and the like in Fortran's runtime */
    double allocator_s;     /* malloc, free, new, delete, mmap, munmap, brk */
    double copy_s;          /* memcpy, memmove, memset */
    double io_s;            /* reading, writing and formatting, on the CPU */
    double other_s;         /* other libraries */
    double called_kernel_s; /* the part of those five that was in the kernel */
    const char *busiest; /* the library function, as the program calls it, with most of that time; or NULL */
};

/* `code` is loops.loop for a loop without its inner loops, or functions.function for the rest of a function.
 */
struct side_times side_times_of(struct report *report, uint64_t code);

/* A row of `samples` that is in a library, or has time in the kernel. */
struct side_sample {
    const struct samples_row *row;
    /* That of the allocator wherever it is on the path, unless I/O called it; or else of the program's call.
     */
    enum library_work work;
    bool moves_bytes;     /* it is in memset or the like, whatever called that */
    const char *function; /* that the program called; NULL if none or unknown */
    bool is_vector;       /* it is a version for several numbers at once */
    uint64_t code, path;  /* the program's own innermost instruction, or 0, and the calls that led there */
};

/* Those of ACTIVITY_WORK that the report keeps, as struct side_sample. */
const GArray *report_side_samples(struct report *report);

/* Whether kernel_ns and page_faults of the samples were measured. */
bool side_times_know_kernel(const struct report *report);
