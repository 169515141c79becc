/* How every command writes its results: whole or not at all, and never over a file that is not its own.
 * Needs GLib alone. Messages start with the file's name.
 *
 * A replaced file keeps its permissions. The user's own symbolic links are followed, and stay. Pipes,
 * character devices and names of open descriptors, such as /dev/stdout, are written to as they are. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define OUTFILE_ERROR (outfile_error_quark())
GQuark outfile_error_quark(void);

enum outfile_error {
    OUTFILE_ERROR_IO,
    OUTFILE_ERROR_TAKEN /* the user must choose another name */
};

/* What a command writes, and so may replace. */
struct outfile_kind {
    const char *name;                     /* "a merged profile" */
    bool (*recognises)(const char *path); /* asked only about a regular file that is not empty */
};

struct outfile {
    const char *path; /* NULL for standard output */
    const void *bytes;
    size_t size;
};

/* Whether `path` can be written, for asking before long work. Writing asks again. */
bool outfile_check(const char *path, const struct outfile_kind *kind, GError **error);

/* Fails if writing `path` would change the regular file `input`, under whatever name. */
bool outfile_spare_input(const char *path, const char *input, GError **error);

/* No earlier file is replaced before all the new ones are on the disk. */
bool outfile_write(const struct outfile *files, size_t count, const struct outfile_kind *kind,
                   GError **error);

/* Writes a new file with a hidden name in `folder`, and returns that name for renaming. `durable` waits for
 * the disk. On failure nothing is left, and it returns NULL with errno set. */
char *outfile_stage(const char *folder, const void *bytes, size_t size, bool durable);

/* The first bytes of a file, for recognising it. Empty if it cannot be read. */
GString *outfile_read_start(const char *path, size_t most_bytes);
