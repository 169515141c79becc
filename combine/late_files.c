#include "combine/late_files.h"

#include "common/outfile.h"
#include "profile/checkpoints.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/shm.h>
#include <sys/stat.h>
#include <unistd.h>

#define PATIENCE_US 10000000
#define KEEPER_POLL_US 5000

/* Checkpoints come at most as far apart as the rank is old, plus DOUBLING_FROM_NS, and never further than
 * this. */
#define CHECKPOINT_LAPSE_NS 3600000000000U

static bool shares_segments_with_us(const char *pid)
{
    g_autofree char *path = g_strconcat("/proc/", pid, "/ns/ipc", NULL);
    struct stat theirs, ours;
    return stat(path, &theirs) != 0 || stat("/proc/self/ns/ipc", &ours) != 0 || theirs.st_ino == ours.st_ino;
}

/* A keeper's command line names the segment that its rank made. */
static bool is_keeper_without_rank(const char *pid)
{
    static const char words[] = "spot-write\0--keep";
    g_autofree char *path = g_strconcat("/proc/", pid, "/cmdline", NULL);
    struct stat status;
    if (stat(path, &status) != 0 || status.st_uid != geteuid())
        return false;
    g_autoptr(GString) command = outfile_read_start(path, 2 * sizeof words);
    struct shmid_ds segment;
    return command->len > sizeof words && !memcmp(command->str, words, sizeof words) &&
           shmctl((int)strtol(command->str + sizeof words, NULL, 10), IPC_STAT, &segment) == 0 &&
           (segment.shm_nattch < 2 || (kill(segment.shm_cpid, 0) != 0 && errno == ESRCH)) &&
           shares_segments_with_us(pid);
}

void late_files_await_local(void)
{
    gint64 deadline_us = g_get_monotonic_time() + PATIENCE_US;
    g_autoptr(GDir) processes = g_dir_open("/proc", 0, NULL);
    for (const char *pid; processes && (pid = g_dir_read_name(processes));)
        while (g_ascii_isdigit(*pid) && g_get_monotonic_time() < deadline_us && is_keeper_without_rank(pid))
            g_usleep(KEEPER_POLL_US);
}

bool late_files_may_replace(const struct ranks_row *rank)
{
    const char *here = g_get_host_name();
    uint64_t next_due_ns = rank->written_ns + MIN(rank->elapsed_ns + DOUBLING_FROM_NS, CHECKPOINT_LAPSE_NS);
    return rank->ending == ENDING_RUNNING && rank->host != text_id(here, strlen(here)) &&
           (uint64_t)g_get_real_time() * 1000 < next_due_ns;
}
