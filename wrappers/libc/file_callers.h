/* Libraries whose calls on files would pass spot by. Safe while a library is being opened. */
#pragma once

#include "common/registry.h"
#include "libcollect/base/dynamic.h"

/* A function of libc whose wrapper counts I/O. */
struct file_function {
    char name[24];
};
DECLARE_REGISTRY(file_functions, struct file_function);

/* Whether spot must see the calls of this function of libc to count I/O. */
bool file_callers_need(const char *name);

/* For each loaded file, after those that it needs: says in the profile if it does I/O that cannot be seen. */
void file_callers_examine(const struct dynamic *file);
