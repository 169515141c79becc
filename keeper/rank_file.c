#include "keeper/rank_file.h"

#include "common/outfile.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

/* Runs with one id in one folder. */
#define MAX_NAMESAKES 100000

static bool fail(GError **error, const struct output *output)
{
    g_set_error(error, G_FILE_ERROR, g_file_error_from_errno(errno), "cannot write a profile in %s: %s",
                output->folder, g_strerror(errno));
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
static bool is_displaced(const struct output *output)
{
    struct stat status;
    return lstat(output->path, &status) == 0 &&
           (!S_ISREG(status.st_mode) || (size_t)status.st_size != output->bytes);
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
    output_encoder encode;
    void *context;
    bool durable;
    size_t bytes; /* once it is in place */
};

static bool place(const struct output *output, struct copy *copy, const char *run_id, const char *path,
                  GError **error)
{
    g_autoptr(GBytes) content = copy->encode(copy->context, run_id, error);
    if (!content)
        return false;
    if (g_mkdir_with_parents(output->folder, 0777) != 0)
        return fail(error, output);
    const void *bytes = g_bytes_get_data(content, &copy->bytes);
    g_autofree char *temporary = outfile_stage(output->folder, bytes, copy->bytes, copy->durable);
    if (!temporary)
        return fail(error, output);
    if (path == output->path ? rename(temporary, path) == 0 : rename_if_free(temporary, path))
        return true;
    discard(temporary);
    return fail(error, output);
}

static bool place_under_new_name(struct output *output, struct copy *copy, const char *wanted_id, int rank,
                                 GError **error)
{
    for (int number = 1; number <= MAX_NAMESAKES; number++) {
        g_autofree char *run_id =
            number == 1 ? g_strdup(wanted_id) : g_strdup_printf("%s-%d", wanted_id, number);
        g_autofree char *path = g_strdup_printf("%s/run_%s_%d.h5", output->folder, run_id, rank);
        if (exists(path))
            continue;
        if (place(output, copy, run_id, path, error)) {
            output_withdraw(output);
            g_free(output->path);
            g_free(output->run_id);
            output->path = g_steal_pointer(&path);
            output->run_id = g_steal_pointer(&run_id);
            return true;
        }
        if (!exists(path))
            return false;
        g_clear_error(error);
    }
    errno = EEXIST;
    return fail(error, output);
}

bool output_write(struct output *output, const char *run_id, int rank, bool durable, output_encoder encode,
                  void *context, GError **error)
{
    struct copy copy = {.encode = encode, .context = context, .durable = durable};
    g_autofree char *wanted = g_strdup_printf("%s_%d", run_id, rank);
    bool keeps_name = g_strcmp0(wanted, output->wanted) == 0 && !is_displaced(output);
    if (keeps_name ? !place(output, &copy, output->run_id, output->path, error)
                   : !place_under_new_name(output, &copy, run_id, rank, error))
        return false;
    g_free(output->wanted);
    output->wanted = g_steal_pointer(&wanted);
    output->bytes = copy.bytes;
    return true;
}

void output_withdraw(const struct output *output)
{
    if (output->path && !is_displaced(output))
        unlink(output->path);
}

void output_clear(struct output *output)
{
    g_free(output->folder);
    g_free(output->wanted);
    g_free(output->run_id);
    g_free(output->path);
}
