/* The smallest parts of the model of I/O: what one rank did to one file from one line. */
#pragma once

#include "analysis/model/io/io_model.h"

struct io_cell {
    uint64_t rank;
    uint64_t line; /* the same for all copies of a source line */
    uint64_t site;
    enum io_kind kind;
    const char *path; /* equal texts have one address */
    double files;
    uint64_t file; /* one of the io_calls.file that it stands for */
    const char *function;
    double function_s; /* how much time speaks for that name */
    struct io_figures sum;
};

/* struct io_cell, which the array owns. Their texts are in `texts`. */
GPtrArray *io_cells_create(struct report *report, GStringChunk *texts);
