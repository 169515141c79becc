#include "libcollect/waits/absence.h"

#include "libcollect/state/recording.h"

/* Reading the CPU clock can itself end the thread's time slice. Wall time is read first, so that absence
 * falls in the next interval, together with its switch. */
static struct absence_reading take_reading(const struct thread *thread, struct switches switches)
{
    uint64_t steady_until_ns;
    struct absence_reading reading = {.switches = switches, .wall_ns = clock_ns()};
    reading.cpu_ns = thread_cpu_ns(thread);
    reading.recorded_ns = recording_clock(reading.wall_ns, &steady_until_ns);
    reading.traced_ns = thread_all_traced_ns(reading.recorded_ns);
    return reading;
}

/* An interval in which all absence counts as blocked. */
static struct interval advance(struct absence_meter *meter, struct absence_reading now)
{
    struct absence_reading before = meter->last;
    /* The CPU clock reads as 0 once the thread has ended, and in a vfork child, which shares its state. */
    if (now.cpu_ns < before.cpu_ns)
        return (struct interval){0};
    meter->last = now;
    if (now.recorded_ns <= before.recorded_ns)
        return (struct interval){0};
    return (struct interval){.absent.blocked_ns =
                                 excess(now.recorded_ns - before.recorded_ns, now.cpu_ns - before.cpu_ns),
                             .switches = {now.switches.voluntary - before.switches.voluntary,
                                          now.switches.involuntary - before.switches.involuntary},
                             .traced_ns = excess(now.traced_ns, before.traced_ns)};
}

struct interval absence_measure(struct absence_meter *meter, const struct thread *thread,
                                struct switches switches)
{
    struct interval interval = advance(meter, take_reading(thread, switches));
    struct absences logged;
    bool is_logged = meter->log && switch_log_drain(meter->log, &logged);
    uint64_t absent_ns = interval.absent.blocked_ns;
    if (!interval.switches.voluntary) {
        /* With no switch at all, the time went to interrupts or to the hypervisor. */
        interval.absent = (struct absences){.preempted_ns = interval.switches.involuntary ? absent_ns : 0};
    } else if (is_logged) {
        interval.absent.preempted_ns = smaller(logged.preempted_ns, absent_ns);
        interval.absent.blocked_ns -= interval.absent.preempted_ns;
    } else if (interval.switches.involuntary) {
        interval.doubtful_ns = absent_ns;
    }
    return interval;
}

struct interval absence_measure_other(struct absence_meter *meter, const struct thread *thread)
{
    struct interval interval = advance(meter, take_reading(thread, meter->last.switches));
    interval.doubtful_ns = interval.absent.blocked_ns;
    return interval;
}

void absence_start(struct absence_meter *meter, const struct thread *thread)
{
    *meter = (struct absence_meter){.last = take_reading(thread, scheduler_switches())};
}

void absence_sharpen(struct absence_meter *meter, const struct thread *thread)
{
    if (meter->asked_for_log)
        return;
    meter->asked_for_log = true;
    meter->log = switch_log_open(thread->tid);
    /* The thread slept while the log was opened, and that is no wait of the program's. */
    meter->last = take_reading(thread, scheduler_switches());
}

void absence_stop(struct absence_meter *meter)
{
    if (meter->log)
        switch_log_close(meter->log);
    meter->log = NULL;
}
