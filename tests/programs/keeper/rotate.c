/* rotate COUNTERS HELD COMMAND...: runs single-threaded processes as on a core with so many hardware
 * counters, of which some are held for good, as by the NMI watchdog. It answers their system calls as Linux
 * does:
 *
 * - A group is refused only if it is larger than the whole core.
 * - Groups go onto the free counters in the order of a queue, up to the first that does not fit.
 * - While one has to wait, each tick moves the queue's first group to its end.
 *
 * An event counts page faults if its config says so, and else nanoseconds of CPU time. */
#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/perf_event.h>
#include <linux/seccomp.h>
#include <math.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define TICK_NS 4e6
#define MAX_OPENED 4096
#define NOT_OURS (-4096)
#define UNSUPPORTED 77

static struct event {
    pid_t pid;
    int pipe; /* the process has the other end; -1 once it has closed that */
    ino_t inode;
    struct event *leader;
    struct perf_event_attr attributes;
    int place_in_queue;
    double count, enabled_ns, running_ns;
    double seen_ns, seen_faults; /* how far its process has been followed */
} events[MAX_OPENED], *end = events;

static int counters, held, listener, queue_end;
static sem_t listening;

// NOLINTBEGIN(bugprone-macro-parentheses)
#define FOR_EACH_OPEN(each, condition)                    \
    for (struct event *each = events; each < end; each++) \
        if (each->pipe >= 0 && (condition))
// NOLINTEND(bugprone-macro-parentheses)

static int size_of(const struct event *leader)
{
    int size = 0;
    FOR_EACH_OPEN (member, member->leader == leader)
        size++;
    return size;
}

static struct event *next_in_queue(pid_t pid, const struct event *after)
{
    struct event *next = NULL;
    FOR_EACH_OPEN (group, group->pid == pid && group == group->leader && !group->attributes.disabled)
        if ((!after || group->place_in_queue > after->place_in_queue) &&
            (!next || group->place_in_queue < next->place_in_queue))
            next = group;
    return next;
}

/* Returns whether a group had to wait. */
static int run_for(pid_t pid, double ns, double faults)
{
    int room = counters - held;
    for (struct event *group = NULL; (group = next_in_queue(pid, group));) {
        room -= size_of(group);
        group->enabled_ns += ns;
        group->running_ns += room >= 0 ? ns : 0;
        FOR_EACH_OPEN (member, member->leader == group && room >= 0)
            member->count += member->attributes.config == PERF_COUNT_SW_PAGE_FAULTS ? faults : ns;
    }
    return room < 0;
}

static void catch_up(pid_t pid, const struct event *known)
{
    char path[64];
    clockid_t clock;
    struct timespec time = {0};
    double faults = 0;
    snprintf(path, sizeof path, "/proc/%d/stat", pid);
    FILE *file = fopen(path, "r");
    int found = file ? fscanf(file, "%*d (%*[^)]) %*c %*d %*d %*d %*d %*d %*u %lf", &faults) : 0;
    if (file)
        fclose(file);
    if (found != 1 || clock_getcpuclockid(pid, &clock) || clock_gettime(clock, &time))
        return;
    double now_ns = (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
    for (double at_ns = known->seen_ns; at_ns > 0 && at_ns < now_ns;) {
        double tick_ns = (floor(at_ns / TICK_NS) + 1) * TICK_NS, step_ns = fmin(tick_ns, now_ns) - at_ns;
        if (run_for(pid, step_ns, (faults - known->seen_faults) * step_ns / (now_ns - known->seen_ns)) &&
            tick_ns <= now_ns)
            next_in_queue(pid, NULL)->place_in_queue = queue_end++;
        at_ns += step_ns;
    }
    FOR_EACH_OPEN (event, event->pid == pid) {
        event->seen_ns = now_ns;
        event->seen_faults = faults;
    }
}

static struct event *find(pid_t pid, int descriptor)
{
    char path[64];
    struct stat status;
    snprintf(path, sizeof path, "/proc/%d/fd/%d", pid, descriptor);
    if (stat(path, &status) == 0 && S_ISFIFO(status.st_mode))
        FOR_EACH_OPEN (event, event->inode == status.st_ino)
            return event;
    return NULL;
}

static long give(const struct seccomp_notif *call, int argument, void *data, size_t bytes)
{
    struct iovec here = {data, bytes}, there = {(void *)call->data.args[argument], bytes};
    return process_vm_writev((pid_t)call->pid, &here, 1, &there, 1, 0);
}

static long open_event(const struct seccomp_notif *call)
{
    struct event *event = end, *leader = find((pid_t)call->pid, (int)call->data.args[3]);
    *event = (struct event){.pid = (pid_t)call->pid, .leader = leader ? leader : event};
    struct iovec here = {&event->attributes, PERF_ATTR_SIZE_VER1},
                 there = {(void *)call->data.args[0], PERF_ATTR_SIZE_VER1};
    if (process_vm_readv(event->pid, &here, 1, &there, 1, 0) < 0 ||
        event->attributes.type == PERF_TYPE_SOFTWARE)
        return NOT_OURS;
    int ends[2];
    struct stat status;
    if (size_of(event->leader) == counters || end + 1 == events + MAX_OPENED || pipe(ends) ||
        fstat(ends[0], &status))
        return -EINVAL;
    event->pipe = ends[1];
    event->inode = status.st_ino;
    event->place_in_queue = queue_end++;
    end++;
    catch_up(event->pid, event->leader);
    struct seccomp_notif_addfd added = {.id = call->id, .srcfd = (unsigned)ends[0], .newfd_flags = O_CLOEXEC};
    int descriptor = ioctl(listener, SECCOMP_IOCTL_NOTIF_ADDFD, &added);
    close(ends[0]);
    return descriptor;
}

static long read_event(const struct seccomp_notif *call, const struct event *event)
{
    uint64_t words[64] = {(uint64_t)event->count, (uint64_t)event->enabled_ns, (uint64_t)event->running_ns};
    size_t count = 3;
    if (event->attributes.read_format & PERF_FORMAT_GROUP) {
        FOR_EACH_OPEN (member, member->leader == event)
            words[count++] = (uint64_t)member->count;
        words[0] = count - 3;
    }
    return count * 8 > call->data.args[2] ? -ENOSPC : give(call, 1, words, count * 8);
}

static long answer(const struct seccomp_notif *call)
{
    FOR_EACH_OPEN (event, poll(&(struct pollfd){.fd = event->pipe}, 1, 0) > 0) {
        close(event->pipe);
        event->pipe = -1;
    }
    if (call->data.nr == SYS_perf_event_open)
        return open_event(call);
    struct event *event = find((pid_t)call->pid, (int)call->data.args[0]);
    if (!event)
        return NOT_OURS;
    if (call->data.nr == SYS_ioctl && call->data.args[1] == PERF_EVENT_IOC_ID)
        return give(call, 2, &(uint64_t){event->inode}, sizeof(uint64_t)) < 0 ? -EFAULT : 0;
    catch_up(event->pid, event);
    if (call->data.nr == SYS_read)
        return read_event(call, event);
    event->attributes.disabled = call->data.args[1] == PERF_EVENT_IOC_DISABLE;
    return 0;
}

static void *serve(void *unused)
{
    sem_wait(&listening);
    for (;;) {
        struct seccomp_notif call = {0};
        if (ioctl(listener, SECCOMP_IOCTL_NOTIF_RECV, &call))
            continue;
        long result = answer(&call);
        struct seccomp_notif_resp response = {.id = call.id};
        if (result == NOT_OURS)
            response.flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE;
        else if (result < 0)
            response.error = (int)result;
        else
            response.val = result;
        ioctl(listener, SECCOMP_IOCTL_NOTIF_SEND, &response);
    }
    return unused;
}

int main(int argc, char **argv)
{
    struct sock_filter filter[] = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
                                   BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_perf_event_open, 3, 0),
                                   BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_read, 2, 0),
                                   BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_ioctl, 1, 0),
                                   BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
                                   BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_USER_NOTIF)};
    struct sock_fprog program = {sizeof filter / sizeof *filter, filter};
    pthread_t server;
    if (argc < 4 || sem_init(&listening, 0, 0) || pthread_create(&server, NULL, serve, NULL))
        return 2;
    counters = atoi(argv[1]);
    held = atoi(argv[2]);
    /* Only an ancestor may read a process's memory, so the keeper must stay a descendant. */
    if (prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) || prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) ||
        (listener = (int)syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_NEW_LISTENER,
                                 &program)) < 0)
        return UNSUPPORTED;
    sem_post(&listening);
    pid_t child = fork();
    if (child == 0) {
        setenv("ROTATING_COUNTERS", "1", 1);
        execvp(argv[3], argv + 3);
        _exit(127);
    }
    int status, result = 1;
    for (pid_t ended; (ended = wait(&status)) > 0;)
        if (ended == child && WIFEXITED(status))
            result = WEXITSTATUS(status);
    return result;
}
