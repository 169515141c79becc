/* Finds the source files that a binary was built from. Debug data may give a relative path, or one that a
 * prefix map has made up, so a file counts only if its text fits that data. */
#pragma once

#include "symbols/binary/debug_info.h"

struct source_file {
    const GPtrArray *lines; /* none unless a file fits */
    const char *path;       /* of that file, or else of one that is where the debug data says; else NULL */
    bool is_certain;        /* by its checksum */
};

struct source_files;

/* `info`, which may be NULL, and `folders`, which ends with NULL, must outlive it. */
struct source_files *source_files_create(struct debug_info *info, const char *binary_path,
                                         const char *const *folders);
void source_files_destroy(struct source_files *files);

/* The file that the code at `address` means by `name`, the file of one of its positions. Never NULL. */
const struct source_file *source_files_find(struct source_files *files, uint64_t address, const char *name);
