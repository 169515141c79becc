/* Which program the process runs. The kernel names the loader instead if that was run by hand, as in
 * `ld.so --library-path DIR ./app`. All is safe in a signal handler. */
#pragma once

#include <stddef.h>

/* Once, before the others are used. */
void program_find(void);

/* Absolute and without links; empty if unknown. */
const char *program_path(void);

/* A path that opens the program: where the kernel allows, even after its file has been replaced. */
const char *program_file(void);

/* Reads the program's own arguments, each ending in NUL, as far as they fit. Returns their bytes. */
size_t program_read_arguments(char *words, size_t size);
