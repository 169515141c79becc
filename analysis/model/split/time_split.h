/* All threads' time, in parts that add up to 1. Of the whole run, whatever --rank and --thread say.
 *
 * The threads' clocks tell work from MPI and from OpenMP's waiting, as for the efficiencies. Samples and
 * timed waits then tell which fraction of the work, and of the time in MPI, is I/O, and which is the
 * kernel's. */
#pragma once

#include "analysis/model/run/report.h"

enum time_part {
    PART_COMPUTE,
    PART_MPI,
    PART_OPENMP_WAIT,
    PART_SERIAL, /* workers idle while one thread runs serial code */
    PART_IO,
    PART_KERNEL,
    PART_COUNT
};

/* The function of the program's that spends most of a part, itself or in the libraries that it calls. */
struct time_place {
    uint64_t code;     /* its instruction with most of that time; 0 if there is none */
    double share;      /* the function's, of the part */
    double line_share; /* that instruction's, of the part */
};

struct time_split {
    /* NAN where `missing` has the reason. That time is then in another part, or nothing is known. */
    double shares[PART_COUNT];
    enum basis bases[PART_COUNT];
    const char *missing[PART_COUNT];
    double all_s;      /* what the shares are of */
    double asleep;     /* the part of shares[PART_COMPUTE] in which threads were blocked */
    double serial_io;  /* the fraction of serial code that is I/O */
    double formatting; /* the fraction of the I/O that makes or reads text */
    struct time_place io_place, kernel_place;
};

/* Never NULL. The report owns it. */
const struct time_split *report_time_split(struct report *report);

/* The part with the largest share. */
enum time_part time_split_largest(const struct time_split *split);

/* Whether I/O takes so much more time than computing that the default page need not speak of the latter. */
bool time_split_is_all_io(const struct time_split *split);
