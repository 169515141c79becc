/* The files that the arguments of spot-merge and spot-report stand for. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Marks a file that was found in a folder and is not named like a rank file: it may be the program's own
 * data. */
#define INPUT_OPTIONAL '?'
#define INPUT_REQUIRED '!'

/* Appends a mark, a path and a NUL for each file. A folder stands for its *.h5 other than `output`, or if it
 * has none for those of its folders; @FILE for the files and folders on its lines. Fails with OUTFILE_ERROR
 * if `output`, which may be NULL, is an input or cannot take a merged profile. */
bool inputs_expand(const char *const *arguments, size_t count, const char *output, GString *list,
                   GError **error);
