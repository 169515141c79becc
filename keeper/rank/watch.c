#include "keeper/rank/watch.h"

#include "keeper/rank/procfs.h"

#include <errno.h>
#include <glib.h>
#include <linux/futex.h>
#include <poll.h>
#include <signal.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <sys/shm.h>
#include <sys/signalfd.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

/* The longest sleeps. No descriptor tells of an exec; before Linux 5.3 none tells of the rank's end either.
 */
#define LONGEST_SLEEP_MS 500
#define SLEEP_WITHOUT_DESCRIPTOR_MS 50

#define LISTENER_STACK_BYTES (256 * 1024)
#define LONGEST_AFTERLIFE_NS 60000000000U

#define REAPING_PATIENCE_MS 200

/* struct pidfd_info and its request, from the <linux/pidfd.h> of Linux 6.15. */
struct process_info {
    uint64_t mask, cgroup;
    uint32_t ids[11];
    int32_t status;
};
#define GET_PROCESS_INFO _IOWR(0xff, 11, struct process_info)
#define INFO_EXIT (1U << 3)

static void wake_all(_Atomic uint32_t *word)
{
    syscall(SYS_futex, word, FUTEX_WAKE, INT_MAX, NULL, NULL, 0);
}

/* A rank that has had ticks all the time since the last look is spared the question. */
static void look_for_stop(struct watch *watch)
{
    uint64_t recorded_ns = watch->segment->recorded_ns;
    bool is_stopped =
        recorded_ns - watch->recorded_ns < STOPS_LOOK_SPACING_NS * 0.9 && procfs_is_stopped(watch->pid);
    watch->recorded_ns = recorded_ns;
    stops_note_look(&watch->segment->stops, watch_now_ns(), is_stopped);
}

/* poll() cannot wait for a futex, so a thread does, and passes it on. As it never waits for a file, it also
 * looks for stops, and ends a keeper that is stuck, as on a dead file system, and would otherwise stay on the
 * node for ever. */
static void *listen_for_requests(void *argument)
{
    struct watch *watch = argument;
    uint64_t last_seen_ns = watch_now_ns();
    for (uint32_t passed_on = 0; !watch->closing;) {
        look_for_stop(watch);
        if (!watch_rank_is_gone(watch))
            last_seen_ns = watch_now_ns();
        else if (watch_now_ns() - last_seen_ns > LONGEST_AFTERLIFE_NS)
            _exit(1);
        uint32_t seen = watch->segment->requested;
        if (seen != passed_on)
            eventfd_write(watch->request_fd, 1);
        passed_on = seen;
        if (!watch->closing)
            syscall(SYS_futex, &watch->segment->requested, FUTEX_WAIT, seen,
                    &(struct timespec){.tv_nsec = STOPS_LOOK_SPACING_NS}, NULL, 0);
    }
    watch->segment->stops.looked_ns = 0;
    return NULL;
}

static void start_listener(struct watch *watch)
{
    watch->request_fd = eventfd(0, EFD_NONBLOCK);
    if (watch->request_fd < 0)
        return;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, LISTENER_STACK_BYTES);
    if (pthread_create(&watch->listener, &attributes, listen_for_requests, watch) != 0) {
        close(watch->request_fd);
        watch->request_fd = -1;
    }
    pthread_attr_destroy(&attributes);
}

static int open_signals(void)
{
    static const int endings[] = {SIGTERM, SIGINT, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2, SIGXCPU};
    sigset_t signals;
    sigemptyset(&signals);
    for (size_t i = 0; i < G_N_ELEMENTS(endings); i++)
        sigaddset(&signals, endings[i]);
    return signalfd(-1, &signals, SFD_NONBLOCK);
}

void watch_open(struct watch *watch, struct segment *segment, int segment_id)
{
    *watch = (struct watch){.segment = segment, .segment_id = segment_id, .pid = segment->pid, .rank_fd = -1};
    watch->signal_fd = open_signals();
#ifdef SYS_pidfd_open
    watch->rank_fd = (int)syscall(SYS_pidfd_open, watch->pid, 0);
#endif
    start_listener(watch);
}

void watch_close(struct watch *watch)
{
    if (watch->request_fd >= 0) {
        watch->closing = true;
        watch_answer(watch, ++watch->segment->requested);
        wake_all(&watch->segment->requested);
        pthread_join(watch->listener, NULL);
    }
    const int descriptors[] = {watch->rank_fd, watch->signal_fd, watch->request_fd};
    for (size_t i = 0; i < G_N_ELEMENTS(descriptors); i++)
        if (descriptors[i] >= 0)
            close(descriptors[i]);
}

bool watch_sleep(struct watch *watch, uint64_t until_ns)
{
    struct pollfd waits[] = {
        {watch->rank_fd, POLLIN, 0}, {watch->signal_fd, POLLIN, 0}, {watch->request_fd, POLLIN, 0}};
    uint64_t now_ns = watch_now_ns();
    uint64_t left_ms = until_ns > now_ns ? (until_ns - now_ns) / 1000000 + 1 : 0;
    uint64_t longest_ms =
        watch->rank_fd < 0 || watch->request_fd < 0 ? SLEEP_WITHOUT_DESCRIPTOR_MS : LONGEST_SLEEP_MS;
    poll(waits, G_N_ELEMENTS(waits), (int)MIN(left_ms, longest_ms));

    eventfd_t requests;
    if (waits[2].revents)
        eventfd_read(watch->request_fd, &requests);
    struct signalfd_siginfo signals[8];
    return waits[1].revents && read(watch->signal_fd, signals, sizeof signals) > 0;
}

bool watch_has_news(const struct watch *watch)
{
    struct pollfd waits[] = {{watch->rank_fd, POLLIN, 0}, {watch->signal_fd, POLLIN, 0}};
    return poll(waits, G_N_ELEMENTS(waits), 0) > 0;
}

bool watch_rank_is_gone(const struct watch *watch)
{
    struct shmid_ds status;
    if (shmctl(watch->segment_id, IPC_STAT, &status) == 0 && status.shm_nattch < 2)
        return true;
    /* A child that it forked may still be attached. */
    if (watch->rank_fd >= 0)
        return poll(&(struct pollfd){watch->rank_fd, POLLIN, 0}, 1, 0) > 0;
    return kill(watch->pid, 0) != 0 && errno == ESRCH;
}

bool watch_rank_has_exited(const struct watch *watch)
{
    struct process_info info = {.mask = INFO_EXIT};
    if (watch->rank_fd < 0 || ioctl(watch->rank_fd, GET_PROCESS_INFO, &info) != 0)
        return false;
    /* The status comes with POLLHUP, once the parent has collected it. */
    poll(&(struct pollfd){.fd = watch->rank_fd}, 1, REAPING_PATIENCE_MS);
    info = (struct process_info){.mask = INFO_EXIT};
    return ioctl(watch->rank_fd, GET_PROCESS_INFO, &info) == 0 && info.mask & INFO_EXIT &&
           WIFEXITED(info.status);
}

void watch_answer(struct watch *watch, uint32_t request)
{
    watch->segment->served = request;
    wake_all(&watch->segment->served);
}

uint64_t watch_now_ns(void)
{
    return (uint64_t)g_get_monotonic_time() * 1000;
}
