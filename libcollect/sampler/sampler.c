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
#include "libcollect/timeline/timeline.h"
#include "libcollect/unwind/eh_frame.h"
#include "libcollect/waits/absence.h"
#include "libcollect/waits/own_work.h"

#include <sys/param.h>

#define TICKS_BETWEEN_BINDINGS 256

/* No hold lasts this long, unless a handler has jumped out of it. */
#define LOST_AFTER_TICKS 100

/* What follows a reading is spot's own work. The times that come with the usage are smoothed over the
 * thread's life, and so cannot tell where one tick found it. */
static struct tick_reading read_clocks(struct thread *thread)
{
    struct tick_reading now;
    now.wall_ns = clock_ns();
    now.cpu_ns = thread_cpu_ns(thread);
    now.ticked_ns = clock_read_ns(thread_cpu_clock(thread, CPU_BY_TICKS));
    now.user_ns = thread_user_ns(thread);
    struct thread_usage usage = scheduler_usage();
    now.sleeps = usage.switches.voluntary;
    now.page_faults = usage.page_faults - thread->own_work.faults;
    own_work_begin(thread, usage);
    return now;
}

void sampler_start(struct thread *thread)
{
    thread->own_work.faults = thread->unplaced_faults = 0;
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

static void book_faults(struct thread *thread, uint64_t page_faults)
{
    if (page_faults <= thread->last_tick.page_faults)
        return;
    if (recording_now())
        thread->row->page_faults += page_faults - thread->last_tick.page_faults;
    thread->last_tick.page_faults = page_faults;
}

void sampler_flush(struct thread *thread)
{
    if (thread == thread_current)
        book_faults(thread, excess(scheduler_usage().page_faults, thread->own_work.faults));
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

/* Of the ticks since the last sample, the share that found the program in the kernel. */
static double kernel_share(const struct thread *thread, struct tick_reading now)
{
    uint64_t ticked_ns = excess(now.ticked_ns, thread->last_tick.ticked_ns);
    uint64_t kernel_ns = excess(ticked_ns, excess(now.user_ns, thread->last_tick.user_ns));
    return kernel_ns ? (double)kernel_ns / (double)ticked_ns : 0;
}

/* Faults wait for a sample in the kernel, which shows code that takes them and not just what ran next. */
static void add_kernel_time(struct thread *thread, struct samples_row *row, uint64_t kernel_ns,
                            struct tick_reading now)
{
    thread->unplaced_faults += excess(now.page_faults, thread->last_tick.page_faults);
    if (!kernel_ns)
        return;
    row->kernel_ns += kernel_ns;
    row->page_faults += thread->unplaced_faults;
    thread->unplaced_faults = 0;
}

/* A timeline by instruction would have too many rows. */
static uint64_t function_code(uintptr_t pc, uint64_t code)
{
    const struct module *module = modules_find_known(pc);
    struct frame_description function;
    return code && module && eh_frame_find(module, pc, &function) ? code - (pc - function.start) : code;
}

/* A thread that has slept since its last tick is taken to have done that first. */
static void add_to_timeline(struct thread *thread, const struct timeline_times_row *amounts,
                            struct tick_reading now)
{
    bool has_slept = now.sleeps != thread->last_tick.sleeps;
    uint64_t from_ns = has_slept ? excess(now.wall_ns, amounts->time_ns + amounts->traced_ns) : 0;
    timeline_add_time(thread, amounts, MAX(from_ns, thread->last_tick.wall_ns), now.wall_ns);
}

/* The other tables leave this time out, but on a timeline it would be a hole. */
static void record_traced(struct thread *thread, const struct registers *registers, struct tick_reading now)
{
    struct tick_reading last = thread->last_tick;
    struct timeline_times_row amounts = {.code = function_code(registers->pc, modules_code(registers->pc)),
                                         .path = paths_of_sample(thread, registers),
                                         .activity = thread->activity,
                                         .traced_ns = now.sleeps == last.sleeps
                                                          ? excess(now.wall_ns, last.wall_ns)
                                                          : excess(now.cpu_ns, last.cpu_ns)};
    add_to_timeline(thread, &amounts, now);
}

static struct samples_row *record(struct thread *thread, const ucontext_t *context,
                                  const struct registers *registers, struct tick_reading now, bool is_own)
{
    uint64_t code = modules_code(registers->pc);
    struct sample sample = {.registers = registers,
                            .code = code,
                            .function = function_code(registers->pc, code),
                            .path = paths_of_sample(thread, registers),
                            .cpu_ns = now.cpu_ns - thread->sampled_cpu_ns,
                            .has_slept = now.sleeps != thread->last_tick.sleeps,
                            .time_ns = weigh(thread, now)};
    uint64_t time_ns = sample.time_ns, held = has_left_trace(thread) ? 0 : thread->held_ticks;
    uint64_t held_ns = time_ns / (held + 1) * held;
    if (held) {
        uint64_t held_code = add_samples(thread, modules_code(thread->held_pc), 0, held, held_ns)->code;
        add_to_timeline(thread,
                        &(struct timeline_times_row){.code = function_code(thread->held_pc, held_code),
                                                     .activity = thread->activity,
                                                     .samples = held,
                                                     .time_ns = held_ns},
                        now);
    }
    struct samples_row *row = add_samples(thread, sample.code, sample.path, 1, time_ns - held_ns);
    uint64_t kernel_ns = is_own ? 0 : (uint64_t)(kernel_share(thread, now) * (double)(time_ns - held_ns));
    add_kernel_time(thread, row, kernel_ns, now);
    add_to_timeline(
        thread,
        &(struct timeline_times_row){.code = sample.function,
                                     .path = sample.path,
                                     .activity = thread->activity,
                                     .samples = 1,
                                     .time_ns = time_ns - held_ns,
                                     .kernel_ns = kernel_ns,
                                     .traced_ns = excess(thread->sampled_cpu_ns, thread->last_tick.cpu_ns)},
        now);
    /* Where the kernel keeps exact times, or ticks faster than the timer, most samples have some of both. */
    uint64_t user_ns = excess(time_ns - held_ns, kernel_ns);
    if (user_ns && translation.meets_subnormal(context))
        row->subnormal_ns += user_ns;
    FOR_EACH_REGISTERED (collector_parts, part)
        if ((*part)->sample)
            (*part)->sample(thread, &sample);
    return row;
}

/* Returns its row, if it is one of work. */
static struct samples_row *take_sample(struct thread *thread, const ucontext_t *context,
                                       const struct registers *registers)
{
    bool is_own = own_work_took_tick(thread) || interpose_is_own((const void *)registers->pc);
    struct tick_reading now = read_clocks(thread);
    struct samples_row *row = NULL;
    if (recording_now() && !translation.distorts(thread)) {
        row = record(thread, context, registers, now, is_own);
    } else {
        if (recording_now()) {
            counters_traced_tick(thread, registers);
            record_traced(thread, registers, now);
        }
        FOR_EACH_REGISTERED (collector_parts, part)
            if ((*part)->skip_sample)
                (*part)->skip_sample(thread);
    }
    book_faults(thread, now.page_faults);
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
        bool was_in_window = thread->in_window;
        translation.tick(thread, (struct tick_place){&registers, take_sample(thread, context, &registers)},
                         was_translated);
        modules_publish(thread);
        /* Other ticks touch too little fresh memory to be worth a system call. */
        if (was_in_window || thread->in_window)
            own_work_end(thread);
    }
    thread->held_ticks = 0;
    thread->busy--;
    translation.resume(thread, context);
}

static const struct tick_source timer_source = {tick_timer_sent, tick};
REGISTER(tick_sources, timer_source);
