/* Bytes, calls and time of I/O by file and by the program's line, over the ranks and threads that the report
 * keeps.
 *
 * Bytes and calls are exact. time_s is that of the samples and waits of USE_IO, each shared among the files
 * that its call path, or else its line, or else its function was seen to work on. Calls that are too brief
 * for that have their time from the clock. */
#pragma once

#include "analysis/model/run/report.h"

struct io_figures {
    struct io_sum {
        double calls, bytes;
        double call_s;              /* wall time in the system calls, by the clock */
        double sizes[MESSAGE_BINS]; /* reads or writes by message_bin() of their bytes */
    } of[IO_OPERATION_COUNT];
    double time_s;
    double formatting_s; /* the part of that which makes or reads text */
    double samples;      /* those behind time_s */
    double timed_s;      /* the part of time_s that a clock has measured */
};

struct io_item {
    enum io_kind kind; /* IO_UNKNOWN for time that no file was found for */
    const char *path;  /* a file, a family, or words in brackets; a site with like files has their pattern */
    double files;      /* 1, or a family's members; NAN if they were not counted */
    uint64_t site;     /* in a use or a site: an instruction of the line; 0 if unknown */
    const char *function; /* the function of I/O there with most time, as programs call it; may be NULL */
    struct io_figures sum;

    /* A folded run knows these only of files, and busiest_s not at all. */
    double ranks;          /* that made a call; NAN if unknown */
    uint64_t busiest_rank; /* with most bytes, or else time; EVERY_ID if unknown */
    double busiest_bytes, busiest_s;

    GPtrArray *uses;                /* of a file or a site, heaviest first; else NULL */
    const struct io_item *main_use; /* the first of those */
};

/* Lists hold struct io_item: files before other kinds, and then by time and by bytes. */
struct io_model {
    const char *missing; /* a sentence on why nothing is known, or NULL */
    unsigned gaps;       /* bits of enum io_gap, of any rank */
    GPtrArray *files;
    GPtrArray *uses;       /* one line's work on one file */
    GPtrArray *sites;      /* one line's work on one kind */
    GPtrArray *rank_files; /* one rank's work on one file; it is the busiest_rank. Empty in a folded run */
    struct io_item total;  /* of IO_FILE */
    double time_s;         /* of all kinds */
    GStringChunk *texts;
};

/* Never NULL. The report owns it. */
const struct io_model *report_io(struct report *report);

static inline double io_moved_bytes(const struct io_figures *figures)
{
    return figures->of[IO_READ].bytes + figures->of[IO_WRITE].bytes;
}

static inline double io_metadata_calls(const struct io_figures *figures)
{
    return figures->of[IO_OPEN].calls + figures->of[IO_SYNC].calls + figures->of[IO_OTHER_METADATA].calls;
}

/* Wall time in all system calls. */
double io_call_s(const struct io_figures *figures);

/* One name for a list of items: their pattern if they are all alike, or else NULL. Free it with g_free. */
char *io_common_pattern(const GPtrArray *items);

/* The basis of time_s. */
enum basis io_time_basis(struct report *report, const struct io_figures *figures);

/* A sentence on what a bit of enum io_gap leaves out. */
const char *io_gap_words(enum io_gap gap);
