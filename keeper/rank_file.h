/* A rank's file in its folder. At every instant the name holds a whole copy or nothing, and no file that this
 * keeper did not make is ever replaced, nor any link followed. */
#pragma once

#include <glib.h>
#include <stdbool.h>

struct rank_file {
    char *folder;
    char *wanted; /* the run id and rank that `path` was chosen for */
    char *run_id; /* the run id that was free */
    char *path;   /* NULL before the first copy */
    size_t bytes; /* of the copy there */
};

/* Makes the file's bytes, which hold the run id. */
typedef GBytes *(*rank_file_encoder)(void *context, const char *run_id, GError **error);

/* Writes run_<run id>_<rank>.h5, making the folder if need be. If another run has that name, the id gets the
 * first free suffix of -2, -3 and so on. A copy written earlier, under whatever name, goes only once this one
 * is in place. `durable` waits for the disk first, so that a failing node cannot take both. */
bool rank_file_write(struct rank_file *file, const char *run_id, int rank, bool durable,
                     rank_file_encoder encode, void *context, GError **error);

/* Removes the copy, if there is one. */
void rank_file_withdraw(const struct rank_file *file);

void rank_file_clear(struct rank_file *file);
