#include "libcollect/sampler/sampler.h"

#include "libcollect/counters/counters.h"
#include "libcollect/interpose.h"
#include "libcollect/kernel.h"
#include "libcollect/modules.h"
#include "libcollect/process.h"
#include "libcollect/recording.h"
#include "libcollect/restraint.h"
#include "libcollect/rows.h"
#include "libcollect/sampler/paths.h"
#include "libcollect/signals/signals.h"

/* The kernel looks at CPU timers only on its own ticks, so at HZ=250 this fires every 4 ms. */
#define PERIOD_NS 2000000

/* Short enough that a thread which lives for a fraction of a tick has its fair chance of a sample. */
#define FIRST_PERIOD_NS 1000

#define TICKS_BETWEEN_BINDINGS 256

/* No hold lasts this long, unless a handler has jumped out of it. */
#define LOST_AFTER_TICKS 100

#define NO_TIMER (-1)

static const char timer_cookie;

uint64_t sampler_cpu_ns(const struct thread *thread)
{
    /* The kernel's id for the scheduler's clock of one thread. */
    return clock_read_ns((clockid_t)(~(unsigned)thread->tid << 3 | 6));
}

void sampler_start(struct thread *thread)
{
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID,
                             .sigev_signo = TICK_SIGNAL,
                             .sigev_value.sival_ptr = (void *)&timer_cookie};
    event._sigev_un._tid = thread->tid;
    thread->sampled_cpu_ns = thread->booked_cpu_ns = sampler_cpu_ns(thread);
    thread->timer = NO_TIMER;
    if (restraint_holds(NO_SIGNALS))
        return;
    if (KERNEL(timer_create, CLOCK_THREAD_CPUTIME_ID, &event, &thread->timer) < 0) {
        rows_note(thread, "sampler",
                  "Some threads have no time samples: the kernel refused a timer (see ulimit -i).");
        return;
    }
    struct itimerspec times = {.it_interval.tv_nsec = PERIOD_NS, .it_value.tv_nsec = FIRST_PERIOD_NS};
    KERNEL(timer_settime, thread->timer, 0, &times);
}

void sampler_stop(struct thread *thread)
{
    if (thread->timer != NO_TIMER)
        KERNEL(timer_delete, thread->timer);
    thread->timer = NO_TIMER;
}

void sampler_nudge(const struct thread *thread)
{
    siginfo_t info = {.si_signo = TICK_SIGNAL, .si_code = SI_TIMER};
    info.si_value.sival_ptr = (void *)&timer_cookie;
    long pid = KERNEL(getpid);
    if (thread->timer != NO_TIMER)
        KERNEL(rt_tgsigqueueinfo, pid, thread->tid, TICK_SIGNAL, &info);
}

bool sampler_sent(const siginfo_t *info)
{
    return info->si_code == SI_TIMER && info->si_value.sival_ptr == &timer_cookie;
}

static void book_cpu(struct thread *thread, uint64_t cpu_ns)
{
    if (cpu_ns <= thread->booked_cpu_ns)
        return;
    if (recording_now())
        thread->row->cpu_ns += cpu_ns - thread->booked_cpu_ns;
    thread->booked_cpu_ns = cpu_ns;
}

void sampler_flush(struct thread *thread)
{
    book_cpu(thread, sampler_cpu_ns(thread));
}

static void record(struct thread *thread, const struct registers *registers, uint64_t cpu_ns)
{
    struct sample sample = {registers, modules_code(registers->pc), paths_of_sample(thread, registers),
                            cpu_ns};
    struct samples_row *row =
        ROW(thread, samples, .code = sample.code, .path = sample.path, .activity = thread->activity);
    row->samples++;
    row->time_ns += cpu_ns;
    FOR_EACH_REGISTERED (collector_parts, part)
        if ((*part)->sample)
            (*part)->sample(thread, &sample);
}

static void take_sample(struct thread *thread, const struct registers *registers)
{
    uint64_t cpu_ns = sampler_cpu_ns(thread);
    if (recording_now() && !fingerprint_distorts(thread)) {
        record(thread, registers, cpu_ns - thread->sampled_cpu_ns);
    } else {
        if (recording_now())
            counters_traced_tick(thread, registers);
        FOR_EACH_REGISTERED (collector_parts, part)
            if ((*part)->skip_sample)
                (*part)->skip_sample(thread);
    }
    thread->sampled_cpu_ns = cpu_ns;
    book_cpu(thread, cpu_ns);

    /* Checkpoints need this, but it would upset a thread_switch() that is half done. */
    if (!interpose_is_own((const void *)registers->pc))
        thread_book_activity(thread);
    if (thread->ticks++ % TICKS_BETWEEN_BINDINGS == 0)
        thread_note_binding(thread);
}

static void note_loss(struct thread *thread)
{
    rows_note(
        thread, "sampler",
        "A thread's samples and counts stop early: a signal handler may have jumped out of spot's code.");
    fingerprint_lose_thread(thread);
}

void sampler_tick(struct thread *thread, ucontext_t *context)
{
    /* A held thread's time goes to its next sample. */
    if (thread->busy) {
        if (++thread->held_ticks == LOST_AFTER_TICKS)
            note_loss(thread);
        return;
    }
    thread->held_ticks = 0;
    thread->busy++;
    bool was_translated = fingerprint_interrupt(thread, context);
    process_tick();
    if (*process_active) {
        struct registers registers;
        registers_from_context(&registers, context);
        take_sample(thread, &registers);
        fingerprint_tick(thread, registers.pc, was_translated);
        modules_publish(thread);
    }
    thread->busy--;
    fingerprint_resume(thread, context);
}
