#include "libcollect/signals/tick_timer.h"

#include "libcollect/base/kernel.h"
#include "libcollect/signals/signals.h"
#include "libcollect/state/restraint.h"
#include "libcollect/state/rows.h"

/* The timer's clock moves by whole ticks, so at HZ=250 this fires on every tick that meets the thread. */
#define PERIOD_NS 2000000

/* Short enough that a thread which lives for a fraction of a tick has its fair chance of a sample. */
#define FIRST_PERIOD_NS 1000

#define NO_TIMER (-1)

static const char timer_cookie;

void tick_timer_start(struct thread *thread)
{
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID,
                             .sigev_signo = TICK_SIGNAL,
                             .sigev_value.sival_ptr = (void *)&timer_cookie};
    event._sigev_un._tid = thread->tid;
    thread->timer = NO_TIMER;
    if (restraint_holds(NO_SIGNALS))
        return;
    if (KERNEL(timer_create, thread_cpu_clock(thread, CPU_BY_TICKS), &event, &thread->timer) < 0) {
        rows_note(thread, "sampler",
                  "Some threads have no time samples: the kernel refused a timer (see ulimit -i).");
        return;
    }
    struct itimerspec times = {.it_interval.tv_nsec = PERIOD_NS, .it_value.tv_nsec = FIRST_PERIOD_NS};
    KERNEL(timer_settime, thread->timer, 0, &times);
}

void tick_timer_stop(struct thread *thread)
{
    if (thread->timer != NO_TIMER)
        KERNEL(timer_delete, thread->timer);
    thread->timer = NO_TIMER;
}

void tick_timer_nudge(const struct thread *thread)
{
    siginfo_t info = {.si_signo = TICK_SIGNAL, .si_code = SI_TIMER};
    info.si_value.sival_ptr = (void *)&timer_cookie;
    long pid = KERNEL(getpid);
    if (thread->timer != NO_TIMER)
        KERNEL(rt_tgsigqueueinfo, pid, thread->tid, TICK_SIGNAL, &info);
}

bool tick_timer_sent(const siginfo_t *info)
{
    return info->si_code == SI_TIMER && info->si_value.sival_ptr == &timer_cookie;
}
