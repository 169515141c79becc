/* For the wrappers of calls through which code may change. All preserve errno. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Around a call that gives a range this protection, or maps something else there. */
void code_before_change(const void *address, size_t bytes, int protection);
void code_after_change(const void *address, size_t bytes, int protection);

/* The program has opened this file for writing, and maybe mapped it so. `path` may be NULL. */
void code_note_written_file(int descriptor, const char *path, bool is_mapped);
