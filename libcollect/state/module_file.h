/* Describing one loaded object from its program headers. */
#pragma once

#include "libcollect/state/modules.h"

#include <sys/stat.h>

/* Fills a zeroed module whose `path` has room for PATH_MAX bytes. The executable's `name` is empty. Safe in a
 * signal handler. */
void module_describe(struct module *module, const char *name, uintptr_t bias, const ElfW(Phdr) * headers,
                     int count);

/* Tells a file from all others. */
uint64_t module_file_key(const struct stat *file);
