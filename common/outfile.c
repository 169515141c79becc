#include "common/outfile.h"

#include "common/stream.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAX_LINKS 40

G_DEFINE_QUARK(spot_outfile_error, outfile_error)

enum way {
    BY_RENAMING,
    /* For an empty file, which its maker may be holding open, and in a folder that takes no new name. */
    IN_PLACE,
    AS_STREAM
};

struct target {
    char *path;         /* past all symbolic links */
    int descriptor;     /* that the path stands for, or -1 */
    struct stat status; /* all 0 if there is no file yet */
    enum way way;
    char *staged;
};

static void clear_target(void *data)
{
    struct target *target = data;
    if (target->staged)
        unlink(target->staged);
    g_free(target->staged);
    g_free(target->path);
}

static bool fail(const char *path, GError **error)
{
    g_set_error(error, OUTFILE_ERROR, OUTFILE_ERROR_IO, "%s: %s", path ? path : "standard output",
                g_strerror(errno));
    return false;
}

static bool refuse(const char *path, const char *what, GError **error)
{
    g_set_error(error, OUTFILE_ERROR, OUTFILE_ERROR_TAKEN,
                "%s: the output would replace %s; choose another name", path, what);
    return false;
}

static bool are_one_file(const char *a, const char *b, mode_t type)
{
    struct stat first, second;
    return stat(a, &first) == 0 && (first.st_mode & S_IFMT) == type && stat(b, &second) == 0 &&
           first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

static bool follow_links(const char *path, struct target *target, GError **error)
{
    target->path = g_strdup(path);
    struct stat status;
    for (int links = 0; lstat(target->path, &status) == 0; links++) {
        g_autofree char *folder = g_path_get_dirname(target->path);
        g_autofree char *name = g_path_get_basename(target->path);
        if (!S_ISLNK(status.st_mode)) {
            target->status = status;
            return true;
        }
        if (are_one_file(folder, "/proc/self/fd", S_IFDIR)) {
            target->descriptor = (int)strtol(name, NULL, 10);
            return true;
        }
        /* It could have been planted in a shared folder, to lead anywhere. A container may map /dev to any
         * owner. */
        if (status.st_uid != geteuid() && status.st_uid != 0 && strcmp(folder, "/dev") != 0)
            return refuse(path, "another user's symbolic link", error);
        g_autofree char *next = links < MAX_LINKS ? g_file_read_link(target->path, NULL) : NULL;
        errno = ELOOP;
        if (!next)
            return fail(path, error);
        g_free(target->path);
        target->path = *next == '/' ? g_strdup(next) : g_build_filename(folder, next, NULL);
    }
    return (errno == ENOENT && *path) || fail(path, error);
}

static bool examine(const char *path, const struct outfile_kind *kind, struct target *target, GError **error)
{
    *target = (struct target){.descriptor = path ? -1 : STDOUT_FILENO, .way = AS_STREAM};
    if (path && !follow_links(path, target, error))
        return false;
    if (target->descriptor >= 0)
        return true;
    mode_t mode = target->status.st_mode;
    if (mode && !S_ISREG(mode) && !S_ISCHR(mode) && !S_ISFIFO(mode))
        return refuse(path, S_ISDIR(mode) ? "a folder" : "something that is not a regular file", error);
    if (S_ISREG(mode) && target->status.st_size && !kind->recognises(target->path)) {
        g_autofree char *what = g_strconcat("a file that is not ", kind->name, NULL);
        return refuse(path, what, error);
    }
    g_autofree char *folder = g_path_get_dirname(target->path);
    if (access(mode ? target->path : folder, W_OK) != 0)
        return fail(path, error);
    if (S_ISREG(mode) && (!target->status.st_size || access(folder, W_OK) != 0))
        target->way = IN_PLACE;
    else if (S_ISREG(mode) || !mode)
        target->way = BY_RENAMING;
    return true;
}

bool outfile_check(const char *path, const struct outfile_kind *kind, GError **error)
{
    struct target target;
    bool is_free = examine(path, kind, &target, error);
    clear_target(&target);
    return is_free;
}

bool outfile_spare_input(const char *path, const char *input, GError **error)
{
    return !are_one_file(path, input, S_IFREG) || refuse(path, "an input", error);
}

/* A network file system may tell of a full disk only at fsync or close. */
static bool write_and_close(int descriptor, const void *bytes, size_t size, bool durable)
{
    if (descriptor < 0)
        return false;
    bool written =
        stream_write(descriptor, bytes, size) && (!durable || fdatasync(descriptor) == 0 || errno == EINVAL);
    int cause = errno;
    if (close(descriptor) != 0 && written)
        return false;
    errno = cause;
    return written;
}

/* `old` is NULL, or the file whose permissions and owners it takes, as far as that is allowed. */
static char *stage_like(const struct stat *old, const char *folder, const struct outfile *file, bool durable)
{
    g_autofree char *path = g_build_filename(folder, ".spot-write.XXXXXX", NULL);
    int descriptor = g_mkstemp_full(path, O_WRONLY | O_CLOEXEC, old ? 0600 : 0666);
    if (descriptor < 0)
        return NULL;
    if (old) {
        bool has_group = fchown(descriptor, old->st_uid, old->st_gid) == 0 ||
                         fchown(descriptor, (uid_t)-1, old->st_gid) == 0;
        fchmod(descriptor, old->st_mode & (has_group ? ACCESSPERMS : S_IRWXU | S_IRWXO));
    }
    if (write_and_close(descriptor, file->bytes, file->size, durable))
        return g_steal_pointer(&path);
    int cause = errno;
    unlink(path);
    errno = cause;
    return NULL;
}

char *outfile_stage(const char *folder, const void *bytes, size_t size, bool durable)
{
    return stage_like(NULL, folder, &(struct outfile){.bytes = bytes, .size = size}, durable);
}

GString *outfile_read_start(const char *path, size_t most_bytes)
{
    GString *start = g_string_set_size(g_string_new(NULL), most_bytes);
    FILE *file = fopen(path, "re");
    g_string_truncate(start, file ? fread(start->str, 1, most_bytes, file) : 0);
    if (file)
        fclose(file);
    return start;
}

static bool overwrite(const char *path, const void *bytes, size_t size)
{
    return write_and_close(open(path, O_WRONLY | O_CLOEXEC | O_NOFOLLOW), bytes, size, true);
}

/* The old content keeps its blocks until the new one is whole, so there is room to put it back. */
static bool write_in_place(struct target *target, const struct outfile *file)
{
    g_autoptr(GString) old =
        outfile_read_start(target->path, MIN(file->size, (size_t)target->status.st_size));
    if (overwrite(target->path, file->bytes, file->size))
        return truncate(target->path, (off_t)file->size) == 0;
    int cause = errno;
    if (truncate(target->path, target->status.st_size) == 0)
        overwrite(target->path, old->str, old->len);
    errno = cause;
    return false;
}

/* Of a file that the shell has opened, half a result is taken back, unless others have written there too. */
static bool write_to_descriptor(int descriptor, const struct outfile *file)
{
    struct stat before, after;
    if (fstat(descriptor, &before) != 0)
        return false;
    if (write_and_close(dup(descriptor), file->bytes, file->size, false))
        return true;
    int cause = errno;
    if (S_ISREG(before.st_mode) && fstat(descriptor, &after) == 0 && after.st_size > before.st_size) {
        size_t added = after.st_size - before.st_size;
        g_autofree char *name = g_strdup_printf("/proc/self/fd/%d", descriptor);
        g_autoptr(GMappedFile) content = g_mapped_file_new(name, FALSE, NULL);
        if (content && added <= file->size && g_mapped_file_get_length(content) == (size_t)after.st_size &&
            !memcmp(g_mapped_file_get_contents(content) + before.st_size, file->bytes, added) &&
            ftruncate(descriptor, before.st_size) == 0)
            lseek(descriptor, before.st_size, SEEK_SET);
    }
    errno = cause;
    return false;
}

/* A reader that has seen enough, as head does, is no failure. */
static bool write_stream(const struct target *target, const struct outfile *file)
{
    return (target->descriptor >= 0 ? write_to_descriptor(target->descriptor, file)
                                    : write_and_close(open(target->path, O_WRONLY | O_CLOEXEC | O_NOCTTY),
                                                      file->bytes, file->size, false)) ||
           errno == EPIPE;
}

static bool stage(struct target *target, const struct outfile *file)
{
    g_autofree char *folder = g_path_get_dirname(target->path);
    target->staged = stage_like(target->status.st_mode ? &target->status : NULL, folder, file, true);
    return target->staged;
}

/* Renaming fails over a mount point, and over another user's file in a sticky folder. */
static bool put_in_place(struct target *target, const struct outfile *file)
{
    if (rename(target->staged, target->path) != 0)
        return (errno == EBUSY || errno == EPERM) && write_in_place(target, file);
    g_clear_pointer(&target->staged, g_free);
    return true;
}

/* A signal that would end the command waits until no temporary file is left. */
static bool write_regular_files(GArray *targets, const struct outfile *files, GError **error)
{
    static const struct {
        enum way way;
        bool (*take)(struct target *target, const struct outfile *file);
    } steps[] = {{BY_RENAMING, stage}, {IN_PLACE, write_in_place}, {BY_RENAMING, put_in_place}};
    sigset_t all, before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    bool ok = true;
    for (size_t step = 0; step < G_N_ELEMENTS(steps); step++) {
        for (guint i = 0; ok && i < targets->len; i++) {
            struct target *target = &g_array_index(targets, struct target, i);
            ok = target->way != steps[step].way || steps[step].take(target, &files[i]) ||
                 fail(files[i].path, error);
        }
    }
    g_array_set_size(targets, 0);
    sigprocmask(SIG_SETMASK, &before, NULL);
    return ok;
}

bool outfile_write(const struct outfile *files, size_t count, const struct outfile_kind *kind, GError **error)
{
    g_autoptr(GArray) targets = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(struct target)), count);
    g_array_set_clear_func(targets, clear_target);
    for (size_t i = 0; i < count; i++)
        if (!examine(files[i].path, kind, &g_array_index(targets, struct target, i), error))
            return false;
    for (size_t i = 0; i < count; i++) {
        const struct target *target = &g_array_index(targets, struct target, i);
        if (target->way == AS_STREAM && !write_stream(target, &files[i]))
            return fail(files[i].path, error);
    }
    return write_regular_files(targets, files, error);
}
