/* Reads files through a child process. HDF5 trusts what it reads, and may crash or spin on a damaged file:
 * then only the child is lost, and another takes over at the next file. The child also reads ahead. */
#include "common/stream.h"
#include "profile/file/hdf5_form.h"
#include "profile/file/profile_file.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

/* CPU time after which HDF5 counts as stuck: far more than a sound file takes. */
#define READER_PATIENCE_S 10
#define PATIENCE_BYTES_PER_S 100000

#define READ_AHEAD_BYTES (1 << 20)
#define READ_OK (-1)

/* Followed by the packed profile, or by a message. */
struct reply {
    int64_t outcome; /* READ_OK or enum profile_error */
    uint64_t bytes;
};

struct job {
    const char *const *paths;
    size_t count;
    bool ranks_only;
    profile_consumer consume;
    void *data;
};

static void limit_cpu_time(const char *path)
{
    struct stat status;
    time_t seconds =
        READER_PATIENCE_S + (stat(path, &status) == 0 ? status.st_size / PATIENCE_BYTES_PER_S : 0);
    setitimer(ITIMER_PROF, &(struct itimerval){.it_value.tv_sec = seconds}, NULL);
}

G_GNUC_NORETURN static void serve(const struct job *job, size_t first, int output)
{
    int null = open("/dev/null", O_WRONLY);
    if (null >= 0 && output != STDERR_FILENO)
        dup2(null, STDERR_FILENO);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    signal(SIGPROF, SIG_DFL);
    GString *packed = g_string_new(NULL);
    for (size_t i = first; i < job->count; i++) {
        g_autoptr(GError) error = NULL;
        limit_cpu_time(job->paths[i]);
        if (!hdf5_read(job->paths[i], job->ranks_only, g_string_truncate(packed, 0), &error))
            g_string_assign(packed, error->message);
        struct reply reply = {error ? error->code : READ_OK, packed->len};
        if (!stream_write(output, &reply, sizeof reply) || !stream_write(output, packed->str, packed->len))
            break;
    }
    _exit(0);
}

/* Clears `*in_step` if the stream is of no further use. */
static struct profile *receive(int input, bool *in_step, GError **error)
{
    struct reply reply;
    *in_step = stream_read(input, &reply, sizeof reply) && reply.bytes <= 2 * PROFILE_MAX_BYTES;
    g_autofree char *bytes = *in_step ? g_try_malloc(reply.bytes + 1) : NULL;
    *in_step = bytes && stream_read(input, bytes, reply.bytes);
    if (!*in_step) {
        g_set_error(error, PROFILE_ERROR, PROFILE_ERROR_DAMAGED,
                    "file is damaged, or too large for the memory at hand");
        return NULL;
    }
    if (reply.outcome == READ_OK)
        return profile_unpack(bytes, reply.bytes, error);
    bytes[reply.bytes] = '\0';
    g_set_error_literal(error, PROFILE_ERROR, (int)reply.outcome, bytes);
    return NULL;
}

static void deliver(const struct job *job, size_t number, struct profile *profile, GError *error)
{
    g_prefix_error(&error, "%s: ", job->paths[number]);
    job->consume(number, profile, error, job->data);
    g_clear_error(&error);
}

/* Returns the number of the first file that is still to be read. */
static size_t read_with_child(const struct job *job, size_t next)
{
    int ends[2] = {-1, -1};
    pid_t child = pipe2(ends, O_CLOEXEC) == 0 ? fork() : -1;
    if (child == 0) {
        close(ends[0]);
        fcntl(ends[1], F_SETPIPE_SZ, READ_AHEAD_BYTES);
        serve(job, next, ends[1]);
    }
    if (child < 0)
        deliver(
            job, next++, NULL,
            g_error_new(PROFILE_ERROR, PROFILE_ERROR_IO, "cannot start the reader: %s", g_strerror(errno)));
    close(ends[1]);
    for (bool in_step = child > 0; in_step && next < job->count; next++) {
        GError *error = NULL;
        struct profile *profile = receive(ends[0], &in_step, &error);
        deliver(job, next, profile, error);
    }
    close(ends[0]);
    if (child > 0)
        waitpid(child, NULL, 0);
    return next;
}

void profile_read_each(const char *const *paths, size_t count, bool ranks_only, profile_consumer consume,
                       void *data)
{
    struct job job = {paths, count, ranks_only, consume, data};
    for (size_t next = 0; next < count;)
        next = read_with_child(&job, next);
}

struct outcome {
    struct profile *profile;
    GError **error;
};

static void keep_outcome(G_GNUC_UNUSED size_t number, struct profile *profile, const GError *error,
                         void *data)
{
    struct outcome *outcome = data;
    outcome->profile = profile;
    if (profile)
        profile_sort(profile);
    else
        g_propagate_error(outcome->error, g_error_copy(error));
}

struct profile *profile_read(const char *path, GError **error)
{
    struct outcome outcome = {NULL, error};
    profile_read_each(&path, 1, false, keep_outcome, &outcome);
    return outcome.profile;
}
