#include "libcollect/sampler/sampler.h"

#include "libcollect/base/interpose.h"
#include "libcollect/counters/counters.h"
#include "libcollect/paths/paths.h"
#include "libcollect/signals/signals.h"
#include "libcollect/signals/tick_timer.h"
#include "libcollect/state/modules.h"
#include "libcollect/state/parts.h"
#include "libcollect/state/process.h"
#include "libcollect/state/recording.h"
#include "libcollect/state/rows.h"
#include "libcollect/waits/absence.h"

#define TICKS_BETWEEN_BINDINGS 256

/* No hold lasts this long, unless a handler has jumped out of it. */
#define LOST_AFTER_TICKS 100

static struct tick_reading read_clocks(const struct thread *thread)
{
    return (struct tick_reading){thread_cpu_ns(thread), clock_read_ns(thread_cpu_clock(thread, CPU_BY_TICKS)),
                                 scheduler_switches().voluntary};
}

void sampler_start(struct thread *thread)
{
    thread->last_tick = read_clocks(thread);
    thread->last_tick.sleeps--; /* to start is to wake up */
    thread->sampled_cpu_ns = thread->booked_cpu_ns = thread->last_tick.cpu_ns;
    tick_timer_start(thread);
}

static void book_cpu(struct thread *thread, uint64_t cpu_ns)
{
    if (cpu_ns <= thread->booked_cpu_ns)
        return;
    if (recording_now())
        thread->row->cpu_ns += cpu_ns - thread->booked_cpu_ns;
    thread->charged_ns += cpu_ns - thread->booked_cpu_ns;
    thread->booked_cpu_ns = cpu_ns;
}

void sampler_flush(struct thread *thread)
{
    book_cpu(thread, thread_cpu_ns(thread));
}

uint64_t sampler_unprofiled_ns(void)
{
    uint64_t all_ns, recorded_ns = recording_cpu_ns(&all_ns);
    FOR_EACH_THREAD (thread) {
        all_ns = excess(all_ns, thread->charged_ns);
        recorded_ns = excess(recorded_ns, thread->row->cpu_ns);
    }
    /* Threads notice a pause only at their next tick, which blurs the second. */
    return smaller(all_ns, recorded_ns);
}

/* Since the last tick. The end of a trace window moves the start of the next sample's time. */
static bool has_left_trace(const struct thread *thread)
{
    return thread->sampled_cpu_ns != thread->last_tick.cpu_ns;
}

/* A sample stands for the CPU time since the last. If the thread has slept since, that time depends on how
 * far it has come, which would slight whatever it does first; there the ticks that met it are the fair
 * measure. The keeper makes the sum right. */
static uint64_t weigh(const struct thread *thread, struct tick_reading now)
{
    return now.sleeps == thread->last_tick.sleeps || has_left_trace(thread)
               ? excess(now.cpu_ns, thread->sampled_cpu_ns)
               : excess(now.ticked_ns, thread->last_tick.ticked_ns);
}

static struct samples_row *add_samples(struct thread *thread, uint64_t code, uint64_t path, uint64_t samples,
                                       uint64_t time_ns)
{
    struct samples_row *row = ROW(thread, samples, .code = code, .path = path, .activity = thread->activity);
    row->samples += samples;
    row->time_ns += time_ns;
    return row;
}

static struct samples_row *record(struct thread *thread, const struct registers *registers,
                                  struct tick_reading now)
{
    struct sample sample = {registers, modules_code(registers->pc), paths_of_sample(thread, registers),
                            now.cpu_ns - thread->sampled_cpu_ns, now.sleeps != thread->last_tick.sleeps};
    uint64_t time_ns = weigh(thread, now), held = has_left_trace(thread) ? 0 : thread->held_ticks;
    uint64_t held_ns = time_ns / (held + 1) * held;
    if (held)
        add_samples(thread, modules_code(thread->held_pc), 0, held, held_ns);
    struct samples_row *row = add_samples(thread, sample.code, sample.path, 1, time_ns - held_ns);
    FOR_EACH_REGISTERED (collector_parts, part)
        if ((*part)->sample)
            (*part)->sample(thread, &sample);
    return row;
}

/* Returns its row, if it is one of work. */
static struct samples_row *take_sample(struct thread *thread, const struct registers *registers)
{
    struct tick_reading now = read_clocks(thread);
    struct samples_row *row = NULL;
    if (recording_now() && !translation.distorts(thread)) {
        row = record(thread, registers, now);
    } else {
        if (recording_now())
            counters_traced_tick(thread, registers);
        FOR_EACH_REGISTERED (collector_parts, part)
            if ((*part)->skip_sample)
                (*part)->skip_sample(thread);
    }
    thread->last_tick = now;
    thread->sampled_cpu_ns = now.cpu_ns;
    book_cpu(thread, now.cpu_ns);

    /* Checkpoints need this, but it would upset a thread_switch() that is half done. */
    if (!interpose_is_own((const void *)registers->pc))
        thread_book_activity(thread);
    if (thread->ticks++ % TICKS_BETWEEN_BINDINGS == 0)
        thread_note_binding(thread);
    return thread->activity == ACTIVITY_WORK ? row : NULL;
}

static void note_loss(struct thread *thread)
{
    rows_note(
        thread, "sampler",
        "A thread's samples and counts stop early: a signal handler may have jumped out of spot's code.");
    translation.lose_thread(thread);
}

static void tick(struct thread *thread, const siginfo_t *info, ucontext_t *context)
{
    (void)info;
    struct registers registers;
    /* The tables may be in use, so a held thread's ticks are booked with its next sample, and have no path.
     */
    if (thread->busy) {
        registers_from_context(&registers, context);
        thread->held_pc = registers.pc;
        if (++thread->held_ticks == LOST_AFTER_TICKS)
            note_loss(thread);
        return;
    }
    thread->busy++;
    bool was_translated = translation.interrupt(thread, context);
    process_wait_for_ending();
    FOR_EACH_REGISTERED (collector_parts, part)
        if ((*part)->begin_tick)
            (*part)->begin_tick();
    if (*process_active) {
        registers_from_context(&registers, context);
        translation.tick(thread, (struct tick_place){&registers, take_sample(thread, &registers)},
                         was_translated);
        modules_publish(thread);
    }
    thread->held_ticks = 0;
    thread->busy--;
    translation.resume(thread, context);
}

static const struct tick_source timer_source = {tick_timer_sent, tick};
REGISTER(tick_sources, timer_source);
