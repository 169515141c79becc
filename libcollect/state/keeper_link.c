#include "libcollect/state/keeper_link.h"

#include "libcollect/base/decimal.h"
#include "libcollect/base/kernel.h"
#include "libcollect/base/memory.h"
#include "libcollect/protocol/segment.h"
#include "libcollect/state/modules.h"
#include "libcollect/state/restraint.h"
#include "libcollect/state/rows.h"
#include "libcollect/state/warn.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define CLONE_STACK_BYTES 32768
#define KEEPER_POLL_NS 20000000
#define DISMISSAL_NS 2000000000ULL

static char program[PATH_MAX + 32];
static char **environment;
static _Atomic enum {
    NOT_TRIED,
    STARTING,
    STARTED,
    FAILED
} state;
static pid_t keeper_pid;
static _Atomic pid_t lingering_child; /* a go-between that waitpid(-1, ..., __WALL) would find */
static bool is_fostered;
static _Atomic bool has_complained;

struct keeper_birth {
    char *stacks;
    char segment_id[DECIMAL_BYTES];
    volatile pid_t pid;
    volatile long error;
};

void keeper_link_prepare(void)
{
    const struct module *self = modules_find_known((uintptr_t)keeper_link_prepare);
    if (self && realpath(self->path, program))
        stpcpy(strrchr(program, '/'), "/spot/spot-write");

    size_t count = 0, bytes = 0;
    for (; environ && environ[count]; count++)
        bytes += strlen(environ[count]) + 1;
    environment = memory_map((count + 1) * sizeof *environment + bytes);
    if (!environment)
        return;
    char **entry = environment, *text = (char *)(environment + count + 1);
    for (size_t i = 0; i < count; i++) {
        if (strncmp(environ[i], "LD_PRELOAD=", strlen("LD_PRELOAD=")) != 0) {
            *entry++ = text;
            text = stpcpy(text, environ[i]) + 1;
        }
    }
}

static void close_all_descriptors(void)
{
    if (KERNEL(close_range, 0, ~0U) == 0)
        return;
    struct rlimit limit = {1024, 1024};
    KERNEL(prlimit64, 0, RLIMIT_NOFILE, 0, &limit);
    for (rlim_t descriptor = 0; descriptor < limit.rlim_cur && descriptor < 65536; descriptor++)
        KERNEL(close, descriptor);
}

static void leave_the_job(void)
{
    KERNEL(setsid);
    close_all_descriptors();
}

/* Drops the signals that were sent to the job before the keeper left it, and the program's handlers. */
static void reset_signals(void)
{
    for (int signal = 1; signal < NSIG; signal++) {
        KERNEL(rt_sigaction, signal, ((unsigned long[4]){(unsigned long)SIG_IGN}), 0, sizeof(uint64_t));
        if (signal != SIGTERM && signal != SIGINT && signal != SIGHUP)
            KERNEL(rt_sigaction, signal, ((unsigned long[4]){(unsigned long)SIG_DFL}), 0, sizeof(uint64_t));
    }
    kernel_set_signal_mask(0);
}

/* The program's soft limits are not meant for the keeper, and no core file may replace the program's. */
static void reset_limits(void)
{
    static const int resources[] = {RLIMIT_NOFILE, RLIMIT_AS, RLIMIT_DATA, RLIMIT_CPU};
    for (size_t i = 0; i < sizeof resources / sizeof *resources; i++) {
        struct rlimit limit = {0};
        if (KERNEL(prlimit64, 0, resources[i], 0, &limit) == 0)
            KERNEL(prlimit64, 0, resources[i], &((struct rlimit){limit.rlim_max, limit.rlim_max}));
    }
    KERNEL(prlimit64, 0, RLIMIT_CORE, &(struct rlimit){0});
}

static int become_keeper(void *data)
{
    struct keeper_birth *launch = data;
    leave_the_job();
    reset_signals();
    reset_limits();
    for (int descriptor = 0; descriptor <= STDERR_FILENO; descriptor++)
        KERNEL(openat, AT_FDCWD, "/dev/null", O_RDWR);
    launch->error = KERNEL(execve, program,
                           ((const char *[]){"spot-write", "--keep", launch->segment_id, NULL}), environment);
    return 127;
}

/* The go-between. Once it has gone, init adopts the keeper. */
static int fork_keeper(void *data)
{
    struct keeper_birth *launch = data;
    launch->pid =
        clone(become_keeper, launch->stacks + CLONE_STACK_BYTES, CLONE_VM | CLONE_VFORK | SIGCHLD, launch);
    return 0;
}

/* For a program that adopts orphans itself, the go-between is a copy of the process that stays. */
static int foster_keeper(void *data)
{
    struct keeper_birth *launch = data;
    leave_the_job();
    fork_keeper(launch);
    KERNEL(shmdt, rows_segment());
    KERNEL(wait4, launch->pid, 0, __WALL);
    return 0;
}

static bool adopts_orphans(void)
{
    int is_subreaper = 0;
    KERNEL(prctl, PR_GET_CHILD_SUBREAPER, &is_subreaper);
    return is_subreaper || KERNEL(getpid) == 1;
}

/* Whether SIGCHLD can be ignored for a moment without the program noticing. */
static bool is_alone(void)
{
    uint64_t pending = 0;
    siginfo_t child;
    struct stat tasks = {0}; /* the folder has a link for each thread, and two more */
    KERNEL(rt_sigpending, &pending, sizeof pending);
    return !(pending & kernel_signal_bit(SIGCHLD)) &&
           KERNEL(newfstatat, AT_FDCWD, "/proc/self/task", &tasks) == 0 && tasks.st_nlink == 3 &&
           KERNEL(waitid, P_ALL, 0, &child, WEXITED | WNOHANG | WNOWAIT | __WALL) == -ECHILD;
}

static pid_t linger(pid_t child)
{
    lingering_child = child;
    return child;
}

/* Reaping the go-between would add to RUSAGE_CHILDREN. While SIGCHLD is ignored the kernel removes it without
 * a trace. Otherwise it stays as a zombie with no exit signal, which /proc shows and wait() does not. */
static pid_t run_go_between(char *stack_top, struct keeper_birth *launch)
{
    if (!is_alone())
        return linger(clone(fork_keeper, stack_top, CLONE_VM | CLONE_VFORK, launch));
    unsigned long ignore[4] = {(unsigned long)SIG_IGN}, chosen[4] = {0};
    KERNEL(rt_sigaction, SIGCHLD, ignore, chosen, sizeof(uint64_t));
    pid_t child = clone(fork_keeper, stack_top, CLONE_VM | CLONE_VFORK | SIGCHLD, launch);
    if (child > 0)
        KERNEL(wait4, child, 0, 0);
    KERNEL(rt_sigaction, SIGCHLD, chosen, 0, sizeof(uint64_t));
    return child;
}

static bool launch_keeper(void)
{
    if (!environment || KERNEL(faccessat, AT_FDCWD, program, X_OK) < 0) {
        warn_user("cannot run %s; no profile will be written", program[0] ? program : "spot-write");
        return false;
    }
    static _Alignas(16) char stacks[2 * CLONE_STACK_BYTES];
    struct keeper_birth launch = {.stacks = stacks};
    decimal_write(launch.segment_id, rows_segment_id());
    int saved_errno = errno;
    is_fostered = adopts_orphans();
    pid_t child = is_fostered ? linger(clone(foster_keeper, stacks + sizeof stacks, 0, &launch))
                              : run_go_between(stacks + sizeof stacks, &launch);
    errno = saved_errno;
    if (child < 0 || launch.pid < 0 || launch.error) {
        warn_user("cannot start %s; no profile will be written", program);
        return false;
    }
    keeper_pid = launch.pid ? launch.pid : child;
    return true;
}

bool keeper_link_start(void)
{
    uint64_t mask = kernel_block_signals();
    __typeof__(state + 0) expected = NOT_TRIED;
    if (atomic_compare_exchange_strong(&state, &expected, STARTING))
        state = launch_keeper() ? STARTED : FAILED;
    while (state == STARTING)
        KERNEL(nanosleep, &(struct timespec){.tv_nsec = 100000});
    kernel_set_signal_mask(mask);
    return state == STARTED;
}

bool keeper_link_was_started(void)
{
    return state != NOT_TRIED;
}

/* A keeper that has died stays a zombie where nothing reaps orphans, as in many containers. */
static bool keeper_is_alive(void)
{
    char path[64], status[128];
    if (rows_segment()->keeper_state == KEEPER_GONE || KERNEL(kill, keeper_pid, 0) == -ESRCH)
        return false;
    stpcpy(decimal_write(stpcpy(path, "/proc/"), keeper_pid), "/stat");
    return kernel_read_file(path, status, sizeof status) <= 0 || !strstr(status, ") Z ");
}

void keeper_link_report_failure(void)
{
    struct segment *segment = rows_segment();
    if (!segment->has_failed || atomic_exchange(&has_complained, true))
        return;
    segment->failure[sizeof segment->failure - 1] = 0;
    warn_user("%s", segment->failure);
}

void keeper_link_write(uint64_t patience_ns)
{
    struct segment *segment = rows_segment();
    uint32_t request = ++segment->requested, served;
    kernel_wake(&segment->requested);
    uint64_t deadline_ns = clock_ns() + patience_ns;
    while ((int32_t)((served = segment->served) - request) < 0 && clock_ns() < deadline_ns &&
           keeper_is_alive())
        kernel_wait(&segment->served, served, KEEPER_POLL_NS);

    keeper_link_report_failure();
    if ((int32_t)(segment->served - request) < 0 && !atomic_exchange(&has_complained, true))
        warn_user("%s %s; the profile may be missing or old", program,
                  keeper_is_alive() ? "is slow to write" : "has ended early");
}

void keeper_link_dismiss(void)
{
    struct segment *segment = rows_segment();
    if (state != STARTED)
        return;
    segment->dismissed = DISMISSAL;
    segment->requested++;
    kernel_wake(&segment->requested);
    for (uint64_t deadline_ns = clock_ns() + DISMISSAL_NS; clock_ns() < deadline_ns && keeper_is_alive();)
        KERNEL(nanosleep, &(struct timespec){.tv_nsec = 500000});
    segment->served = segment->requested;
    segment->keeper_state = KEEPER_STARTING;
    segment->dismissed = 0;
    state = NOT_TRIED;
}

void keeper_link_leave_family(void)
{
    uint64_t mask = kernel_block_signals();
    if (state == NOT_TRIED || (is_fostered && lingering_child > 0))
        restraint_note(NO_CHECKPOINTS,
                       "The program waits for children of every kind, so its profile was written "
                       "only at its end.");
    while (state == STARTING)
        KERNEL(nanosleep, &(struct timespec){.tv_nsec = 100000});
    pid_t child = atomic_exchange(&lingering_child, 0);
    if (child > 0 && is_fostered)
        keeper_link_dismiss();
    if (child > 0)
        KERNEL(wait4, child, 0, __WALL);
    kernel_set_signal_mask(mask);
}

void keeper_link_forget(void)
{
    lingering_child = 0;
    state = NOT_TRIED;
}
