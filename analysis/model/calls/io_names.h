/* The functions of libraries that read, write and format, by their names. */
#pragma once

#include "analysis/model/run/names.h"

enum io_work {
    IO_NONE,
    IO_TRANSFER, /* moves bytes as they are, or works on a file: write, fread, open, H5Dwrite */
    IO_FORMAT,   /* turns values into text for a stream, or back: fprintf, fscanf */
    IO_CONVERT,  /* the same in memory, or where the name does not tell: snprintf, strtod, operator<< */
    IO_STATEMENT /* part of Fortran's READ or WRITE, formatted or not, on a file or a string */
};

struct io_names;
struct io_names *io_names_create(void);
void io_names_destroy(struct io_names *names);

/* `name` is that of the function at `place` as programs call it, or NULL. In the program's own files, only
 * names that a library has reserved count: a function of the user's may well be called "write". */
enum io_work io_names_find(const struct io_names *names, const struct named_place *place, const char *name);
