#include "libcollect/lifecycle/lineage.h"

#include "libcollect/base/decimal.h"
#include "libcollect/base/kernel.h"
#include "libcollect/base/memory.h"
#include "libcollect/state/rows.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/shm.h>

#define MAX_LINEAGE_DEPTH 32
#define ENVIRONMENT_BYTES (1 << 20)

static const char launcher_names[] =
    " mpirun mpiexec orterun orted prterun prted prte oshrun mpirun_rsh mpispawn hydra_pmi_proxy "
    "hydra_bstrap_proxy"
    " srun sbatch salloc slurmstepd aprun jsrun lrun palsd ssh rsh apptainer singularity"
    " env timeout numactl taskset hwloc-bind nice ionice chrt nohup stdbuf setsid setarch prlimit"
    " setpriv unshare flock xargs sudo su runuser chroot strace ltrace gdb"
    " spot-write spot-merge spot-report spot-roofs ";

/* Names that users give their own programs too. They are launchers only in a folder named bin. */
static const char ambiguous_launchers[] = " time flux fish ";

static const char shells[] = " bash sh dash zsh ksh ksh93 mksh csh tcsh busybox ";

static const char *base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static bool is_listed(const char *list, const char *name, size_t length)
{
    for (const char *word = list; (word = strchr(word, ' ')) && *++word;)
        if (strncmp(word, name, length) == 0 && word[length] == ' ')
            return true;
    return false;
}

bool lineage_is_launcher(const char *program)
{
    const char *name = base_name(program);
    /* Distributions add a suffix, as in mpiexec.hydra and mpirun.openmpi. */
    size_t length = strncmp(name, "mpi", 3) == 0 ? strcspn(name, ".") : strlen(name);
    bool is_installed = name - program >= 5 && strncmp(name - 5, "/bin/", 5) == 0;
    return is_listed(launcher_names, name, length) || is_listed(shells, name, length) ||
           (is_installed && is_listed(ambiguous_launchers, name, length));
}

static long read_process_file(pid_t pid, const char *name, char *buffer, long size)
{
    char path[64];
    char *end = decimal_write(stpcpy(path, "/proc/"), pid);
    stpcpy(stpcpy(end, "/"), name);
    return kernel_read_file(path, buffer, size);
}

static pid_t parent_of(pid_t pid)
{
    char status[128];
    const char *name_end =
        read_process_file(pid, "stat", status, sizeof status) > 0 ? strrchr(status, ')') : NULL;
    return name_end && strlen(name_end) > strlen(") R ") ? (pid_t)strtol(name_end + strlen(") R "), NULL, 10)
                                                         : 0;
}

static bool is_preloaded(pid_t pid)
{
    char *environment = memory_map(ENVIRONMENT_BYTES);
    long length = environment ? read_process_file(pid, "environ", environment, ENVIRONMENT_BYTES) : 0;
    bool preloaded = false;
    for (long at = 0; at < length; at += strlen(environment + at) + 1)
        if (strncmp(environment + at, "LD_PRELOAD=", strlen("LD_PRELOAD=")) == 0)
            preloaded = strstr(environment + at, "libspot");
    memory_unmap(environment, ENVIRONMENT_BYTES);
    return preloaded;
}

struct executable {
    char path[256]; /* empty if it is unknown */
};

static struct executable executable_of(pid_t pid)
{
    char link[64];
    struct executable executable = {""};
    stpcpy(decimal_write(stpcpy(link, "/proc/"), pid), "/exe");
    KERNEL(readlinkat, AT_FDCWD, link, executable.path, sizeof executable.path - 1);
    return executable;
}

static bool would_be_profiled(pid_t pid)
{
    struct executable executable = executable_of(pid);
    return *executable.path && !lineage_is_launcher(executable.path) && is_preloaded(pid);
}

/* A profiled process is known by its segment, so that nothing is added to the program's environment. */
static bool has_profiled_ancestor(void)
{
    pid_t ancestors[MAX_LINEAGE_DEPTH];
    int count = 0;
    for (pid_t pid = KERNEL(getppid); pid > 0 && count < MAX_LINEAGE_DEPTH; pid = parent_of(pid))
        ancestors[count++] = pid;
    struct shm_info totals;
    long last = KERNEL(shmctl, 0, SHM_INFO, &totals);
    /* A parent may have forbidden its children to ask, as man does. */
    for (int i = 0; last < 0 && i < count; i++)
        if (would_be_profiled(ancestors[i]))
            return true;
    for (long index = last; index >= 0; index--) {
        struct shmid_ds segment = {0};
        if (KERNEL(shmctl, index, SHM_STAT, &segment) < 0 || !segment.shm_nattch ||
            segment.shm_segsz % SMALLEST_PAGE_BYTES != ROWS_SEGMENT_MARK)
            continue;
        for (int i = 0; i < count; i++)
            if (segment.shm_cpid == ancestors[i])
                return true;
    }
    return false;
}

static bool is_in_preloaded_script(void)
{
    pid_t pid = KERNEL(getppid);
    for (int i = 0; i < MAX_LINEAGE_DEPTH && pid > 0 && is_preloaded(pid); i++, pid = parent_of(pid)) {
        struct executable executable = executable_of(pid);
        const char *name = base_name(executable.path);
        if (is_listed(shells, name, strlen(name)))
            return true;
    }
    return false;
}

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

enum lineage lineage_of(const char *program)
{
    if (has_profiled_ancestor())
        return LINEAGE_CHILD;
    bool is_system = (starts_with(program, "/usr/") && !starts_with(program, "/usr/local/")) ||
                     starts_with(program, "/bin/") || starts_with(program, "/sbin/");
    return is_system && is_in_preloaded_script() ? LINEAGE_UTILITY : LINEAGE_PROGRAM;
}
