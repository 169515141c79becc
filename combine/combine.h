/* Adds up profiles, reading one file at a time. Link COMBINE_LIBS. */
#pragma once

#include "combine/partners.h"
#include "symbols/naming.h"

struct combine_job {
    const GString *inputs; /* from inputs_expand() */
    const struct partners *partners;
    struct namer *namer;
    void (*warn)(const char *line);                               /* called at rank 0 alone */
    void (*progress)(const char *stage, size_t done, size_t all); /* may be NULL */
    size_t skipped;                                               /* set to the number of files skipped */
};

/* Every partner calls it with the same inputs; rank 0 gets the result, the others an empty one.
 * Runs that came from rank files are not named yet. NULL if nothing could be read, or if merged files partly
 * overlap. */
struct profile *combine_inputs(struct combine_job *job, GError **error);

/* Adds `from` to `sum`, folding both if together they are large. Changes `from`. */
void combine_add_run(struct namer *namer, struct run *sum, struct run *from);

/* Passes one line to `warn` for each run that lacks ranks, or whose ranks did not finish. */
void combine_warn_incomplete(const struct profile *profile, void (*warn)(const char *line));

/* Reads files, folders and @lists as spot-merge does, with duplicates counted once, and returns their runs
 * named and sorted. Each skipped file and each missing rank goes to `warn` as one line. NULL if nothing could
 * be read. */
struct profile *combine_files(const char *const *paths, size_t count, void (*warn)(const char *line),
                              GError **error);
