#include "keeper/rank_file.h"

#include "common/outfile.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

/* Runs with one id in one folder. */
#define MAX_NAMESAKES 100000

static bool fail(GError **error, const struct rank_file *file)
{
    g_set_error(error, G_FILE_ERROR, g_file_error_from_errno(errno), "cannot write a profile in %s: %s",
                file->folder, g_strerror(errno));
    return false;
}

static void discard(const char *path)
{
    int cause = errno;
    unlink(path);
    errno = cause;
}

/* The user may have put another file under the name. Its size tells, where a network file system's inode
 * numbers and times would not. */
static bool is_displaced(const struct rank_file *file)
{
    struct stat status;
    return lstat(file->path, &status) == 0 &&
           (!S_ISREG(status.st_mode) || (size_t)status.st_size != file->bytes);
}

static bool exists(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0;
}

/* NFS and Lustre refuse RENAME_NOREPLACE, and some other file systems have no hard links. */
static bool rename_if_free(const char *from, const char *to)
{
    if (renameat2(AT_FDCWD, from, AT_FDCWD, to, RENAME_NOREPLACE) == 0)
        return true;
    if (errno == EEXIST)
        return false;
    if (link(from, to) == 0) {
        unlink(from);
        return true;
    }
    if (exists(to)) {
        errno = EEXIST;
        return false;
    }
    return rename(from, to) == 0;
}

struct copy {
    rank_file_encoder encode;
    void *context;
    bool durable;
    size_t bytes; /* once it is in place */
};

static bool place(const struct rank_file *file, struct copy *copy, const char *run_id, const char *path,
                  GError **error)
{
    g_autoptr(GBytes) content = copy->encode(copy->context, run_id, error);
    if (!content)
        return false;
    if (g_mkdir_with_parents(file->folder, 0777) != 0)
        return fail(error, file);
    const void *bytes = g_bytes_get_data(content, &copy->bytes);
    g_autofree char *temporary = outfile_stage(file->folder, bytes, copy->bytes, copy->durable);
    if (!temporary)
        return fail(error, file);
    if (path == file->path ? rename(temporary, path) == 0 : rename_if_free(temporary, path))
        return true;
    discard(temporary);
    return fail(error, file);
}

static bool place_under_new_name(struct rank_file *file, struct copy *copy, const char *wanted_id, int rank,
                                 GError **error)
{
    for (int number = 1; number <= MAX_NAMESAKES; number++) {
        g_autofree char *run_id =
            number == 1 ? g_strdup(wanted_id) : g_strdup_printf("%s-%d", wanted_id, number);
        g_autofree char *path = g_strdup_printf("%s/run_%s_%d.h5", file->folder, run_id, rank);
        if (exists(path))
            continue;
        if (place(file, copy, run_id, path, error)) {
            rank_file_withdraw(file);
            g_free(file->path);
            g_free(file->run_id);
            file->path = g_steal_pointer(&path);
            file->run_id = g_steal_pointer(&run_id);
            return true;
        }
        if (!exists(path))
            return false;
        g_clear_error(error);
    }
    errno = EEXIST;
    return fail(error, file);
}

bool rank_file_write(struct rank_file *file, const char *run_id, int rank, bool durable,
                     rank_file_encoder encode, void *context, GError **error)
{
    struct copy copy = {.encode = encode, .context = context, .durable = durable};
    g_autofree char *wanted = g_strdup_printf("%s_%d", run_id, rank);
    bool keeps_name = g_strcmp0(wanted, file->wanted) == 0 && !is_displaced(file);
    if (keeps_name ? !place(file, &copy, file->run_id, file->path, error)
                   : !place_under_new_name(file, &copy, run_id, rank, error))
        return false;
    g_free(file->wanted);
    file->wanted = g_steal_pointer(&wanted);
    file->bytes = copy.bytes;
    return true;
}

void rank_file_withdraw(const struct rank_file *file)
{
    if (file->path && !is_displaced(file))
        unlink(file->path);
}

void rank_file_clear(struct rank_file *file)
{
    g_free(file->folder);
    g_free(file->wanted);
    g_free(file->run_id);
    g_free(file->path);
}
