/* Opens and closes each thread's windows. */
#include "libcollect/base/interpose.h"
#include "libcollect/base/kernel.h"
#include "libcollect/base/memory.h"
#include "libcollect/fingerprint/cache/cache_model.h"
#include "libcollect/fingerprint/windows/drain.h"
#include "libcollect/fingerprint/windows/window_state.h"
#include "libcollect/protocol/segment.h"
#include "libcollect/signals/signals.h"
#include "libcollect/state/parts.h"
#include "libcollect/state/process.h"
#include "libcollect/state/recording.h"
#include "libcollect/state/restraint.h"
#include "libcollect/state/rows.h"
#include "libcollect/state/settings.h"
#include "libcollect/state/warn.h"

#include <sys/param.h>

/* A trace window shorter than this would see little more than its own start. */
#define SHORTEST_TRACE_NS 1500000

/* A long window gets no further while its thread waits for a core, or is in the kernel, and costs nothing
 * then. It makes up for that, in up to this many times its length of wall time and of CPU time. */
#define MOST_WALL_TIME 3
#define MOST_CPU_TIME 1.5

/* A thread computes if it was found at work this often. */
#define FEWEST_WORK_TICKS 3
#define TICKS_PER_WORK_TICK 32

static const char *unavailable;

static void close_window(struct fingerprint *fingerprint)
{
    struct translator *translator = fingerprint->current;
    struct thread *thread = fingerprint->thread;
    if (!translator)
        return;
    translator->open = false;
    thread->in_window = false;
    if (translator->traces) {
        drain_trace(&translator->buffer, fingerprint->model);
        cache_model_end_window(fingerprint->model);
        epochs_book_trace(translator);
        epochs_account(fingerprint, NULL);
        if (!windows_see_all())
            thread->sampled_cpu_ns = fingerprint->accounted_cpu_ns;
    }
    fingerprint->current = NULL;
}

void windows_stop(struct fingerprint *fingerprint)
{
    if (fingerprint->has_stopped)
        return;
    fingerprint->has_stopped = true;
    epochs_account(fingerprint, NULL);
    close_window(fingerprint);
    epochs_book(fingerprint, true);
    fingerprint->row->gaps++;
}

static void open_window(struct fingerprint *fingerprint, struct translator *translator)
{
    if (translator == fingerprint->current)
        return;
    close_window(fingerprint);
    if (!translator)
        return;
    if (translator->traces) {
        fingerprint->trace_weight = windows_see_all() ? 1 : schedule_trace_weight();
        cache_model_begin_window(fingerprint->model, fingerprint->trace_weight);
        looks_begin(fingerprint);
    }
    *(translator->traces ? &fingerprint->row->trace_windows : &fingerprint->row->count_windows) += 1;
    fingerprint->current = translator;
    translator->open = true;
    fingerprint->thread->in_window = true;
}

/* A waiting thread joins a trace window because those that it waits for are in it too. If it hardly ever
 * computes they may well be asleep or in I/O, and stopping its clock alone would shorten a wait that nothing
 * slowed. */
static bool only_waits(const struct fingerprint *fingerprint)
{
    return fingerprint->thread->activity != ACTIVITY_WORK &&
           (fingerprint->work_ticks < FEWEST_WORK_TICKS ||
            fingerprint->work_ticks * TICKS_PER_WORK_TICK < fingerprint->ticks);
}

static void trace_for(struct fingerprint *fingerprint, uint64_t length_ns, bool may_skim)
{
    fingerprint->looks.may_skim = may_skim;
    fingerprint->trace_until_ns = clock_ns() + length_ns;
    open_window(fingerprint, fingerprint->tracer);
    thread_freeze_clocks(fingerprint->trace_until_ns);
}

static void allow_overtime(struct fingerprint *fingerprint, uint64_t length_ns)
{
    fingerprint->overtime = (struct overtime){
        .user_ns = thread_user_ns(fingerprint->thread) + length_ns,
        .cpu_ns = fingerprint->accounted_cpu_ns + (uint64_t)(MOST_CPU_TIME * (double)length_ns),
        .wall_ns = clock_ns() + MOST_WALL_TIME * length_ns,
    };
}

/* What the open window has left of it. Only a job of one rank can have any: other ranks would wait with their
 * clocks running. */
static uint64_t overtime_ns(const struct fingerprint *fingerprint)
{
    const struct segment *segment = rows_segment();
    const struct overtime *overtime = &fingerprint->overtime;
    int64_t wall_ns = (int64_t)(overtime->wall_ns - clock_ns());
    if (wall_ns <= 0 || (segment->uses_mpi && segment->size > 1))
        return 0;
    int64_t user_ns = (int64_t)(overtime->user_ns - thread_user_ns(fingerprint->thread));
    int64_t cpu_ns = (int64_t)(overtime->cpu_ns - thread_cpu_ns(fingerprint->thread));
    int64_t left_ns = MIN(wall_ns, MIN(user_ns, cpu_ns));
    return left_ns < SHORTEST_TRACE_NS ? 0 : (uint64_t)left_ns;
}

/* Opens a trace window, or makes the open one longer, if the schedule says so. */
static bool follow_trace_slot(struct fingerprint *fingerprint)
{
    if (!recording_now())
        return false;
    struct trace_slot slot = schedule_trace_slot();
    bool is_tracing = fingerprint->current && fingerprint->current->traces;
    if (is_tracing && !slot.left_ns)
        slot = (struct trace_slot){.left_ns = overtime_ns(fingerprint), .may_skim = true};
    if (slot.left_ns <= (is_tracing ? 0 : SHORTEST_TRACE_NS) || only_waits(fingerprint) ||
        !translators_get(fingerprint, true))
        return false;
    if (slot.has_overtime && clock_ns() >= fingerprint->overtime.wall_ns)
        allow_overtime(fingerprint, slot.left_ns);
    trace_for(fingerprint, slot.left_ns, slot.may_skim);
    return true;
}

void windows_end_trace_if_due(struct fingerprint *fingerprint)
{
    if (clock_ns() >= fingerprint->trace_until_ns && !follow_trace_slot(fingerprint))
        close_window(fingerprint);
}

static bool follow_probe(struct fingerprint *fingerprint, uintptr_t pc)
{
    const struct translator *tracer = fingerprint->tracer;
    if (!tracer || !recording_now() || fingerprint->thread->activity != ACTIVITY_WORK)
        return false;
    if (fingerprint->current == tracer)
        return clock_ns() < fingerprint->trace_until_ns;
    struct probe probe = probes_take(&fingerprint->probes, fingerprint->thread, &tracer->blocks, pc);
    if (!probe.length_ns)
        return false;
    trace_for(fingerprint, probe.length_ns, probe.skims);
    if (probe.skims)
        looks_shorten(fingerprint);
    return true;
}

static void follow_count_slot(struct fingerprint *fingerprint)
{
    bool counts = recording_now() && schedule_counts(fingerprint->count_cost);
    open_window(fingerprint, counts ? translators_get(fingerprint, false) : NULL);
}

/* Before the thread enters a window from native code, in which it may have set one unseen. */
static void look_for_stray_handlers(struct fingerprint *fingerprint)
{
    signals_find_stray_actions();
    if (restraint_holds(NO_TRANSLATION))
        windows_stop(fingerprint);
}

/* The translator that the thread should be in but is not, if any. */
static inline struct translator *translator_to_enter(const struct thread *thread)
{
    const struct fingerprint *fingerprint = thread ? thread->fingerprint : NULL;
    if (!fingerprint || thread->busy || thread->activity != ACTIVITY_WORK || !recording_now() ||
        translators_are_running(fingerprint) || restraint_holds(NO_TRANSLATION))
        return NULL;
    return fingerprint->current;
}

static void enter_window(void)
{
    struct translator *translator = translator_to_enter(thread_self());
    if (!translator)
        return;
    translator->owner->window.returns += !translator->traces;
    translator->enter();
}

static void resume_in_window(struct thread *thread, ucontext_t *context)
{
    struct translator *translator = *process_active ? translator_to_enter(thread) : NULL;
    if (translator)
        translator_resume(translator, context);
}

static bool interrupt_window(struct thread *thread, ucontext_t *context)
{
    struct fingerprint *fingerprint = thread->fingerprint;
    if (!fingerprint)
        return false;
    struct translator *translator = fingerprint->counter;
    if (!translator || !translator_holds(translator, context))
        translator = fingerprint->tracer;
    if (!translator || !translator_holds(translator, context))
        return false;
    translator_interrupt(translator, context);
    trace_buffer_note_gap(&translator->buffer);
    return true;
}

static bool distorts(const struct thread *thread)
{
    const struct translator *current = thread->fingerprint ? thread->fingerprint->current : NULL;
    return current && current->traces && !windows_see_all();
}

static void tick(struct thread *thread, struct tick_place place, bool was_translated)
{
    struct fingerprint *fingerprint = thread->fingerprint;
    if (!fingerprint)
        return;
    kernel_lock(&fingerprint->lock);
    fingerprint->is_in_gap &= !was_translated;
    epochs_account(fingerprint, &place);
    fingerprint->is_in_gap = false;
    fingerprint->ticks++;
    fingerprint->work_ticks += thread->activity == ACTIVITY_WORK;
    if (translators_are_running(fingerprint)) {
        /* This is a handler that was set behind libc's back, on top of translated code that must stay as it
         * is. */
        fingerprint->row->gaps++;
    } else if (restraint_holds(NO_TRANSLATION)) {
        windows_stop(fingerprint);
        if (!interpose_is_own((const void *)place.registers->pc))
            translators_release(fingerprint);
    } else {
        bool was_open = fingerprint->current;
        translators_grow(fingerprint);
        bool is_due = epochs_are_due(fingerprint);
        if (is_due) {
            epochs_book(fingerprint, false);
            if (settings.mode == MODE_FULL && fingerprint->model)
                cache_model_flush(fingerprint->model);
        }
        if (!windows_see_all() && !follow_trace_slot(fingerprint) &&
            !follow_probe(fingerprint, place.registers->pc))
            follow_count_slot(fingerprint);
        if (fingerprint->current && fingerprint->current->traces)
            looks_tick(fingerprint);
        if (fingerprint->current && !was_translated && (!was_open || thread->activity == ACTIVITY_WORK))
            look_for_stray_handlers(fingerprint);
        if ((is_due || was_open) && !windows_see_all() && !distorts(thread))
            epochs_skip(fingerprint);
    }
    kernel_unlock(&fingerprint->lock);
}

static void lose_thread(struct thread *thread)
{
    if (thread->fingerprint)
        thread->fingerprint->row->gaps++;
}

static void restart_schedule(void)
{
    struct thread *thread = thread_self();
    if (thread && thread->fingerprint)
        thread->fingerprint->ticks = thread->fingerprint->work_ticks = 0;
    schedule_restart();
}

static void start_process(void)
{
    translation = (struct translation){.leave = translator_leave,
                                       .enter = enter_window,
                                       .interrupt = interrupt_window,
                                       .resume = resume_in_window,
                                       .tick = tick,
                                       .lose_thread = lose_thread,
                                       .distorts = distorts,
                                       .meets_subnormal = translation.meets_subnormal,
                                       .restart_schedule = restart_schedule,
                                       .forget_code = translators_forget_code,
                                       .release_all = translators_release_all,
                                       .abandon_all = translators_abandon_all};
    if (settings.mode == MODE_TIME || restraint_holds(NO_TRANSLATION))
        return;
    if ((unavailable = translator_load()))
        warn_user("%s", unavailable);
    else
        translation.meets_subnormal = translator_meets_subnormal;
}

static void start_thread(struct thread *thread)
{
    if (thread->number == 0)
        schedule_restart();
    if (unavailable)
        rows_note(thread, "translator", unavailable);
    /* What MPI's own threads do is the inside of MPI, which runs natively. */
    if (unavailable || settings.mode == MODE_TIME || thread->row->role == ROLE_MPI_HELPER)
        return;
    struct fingerprint *fingerprint =
        thread->fingerprint ? thread->fingerprint : memory_map(sizeof *fingerprint);
    if (!fingerprint)
        return;
    uint64_t mask = kernel_block_signals();
    kernel_lock(&fingerprint->lock);
    fingerprint->thread = thread;
    fingerprint->row = ROW(thread, windows);
    fingerprint->accounted_cpu_ns = thread_cpu_ns(thread);
    fingerprint->tick_ns = clock_ns();
    thread->fingerprint = fingerprint;
    if (restraint_holds(NO_TRANSLATION))
        windows_stop(fingerprint);
    else if (windows_see_all())
        open_window(fingerprint, translators_get(fingerprint, settings.mode == MODE_FULL));
    else
        follow_count_slot(fingerprint);
    if (fingerprint->current)
        look_for_stray_handlers(fingerprint);
    thread->in_window = fingerprint->current != NULL;
    kernel_unlock(&fingerprint->lock);
    kernel_set_signal_mask(mask);
}

static void flush_thread(struct thread *thread)
{
    struct fingerprint *fingerprint = thread->fingerprint;
    if (!fingerprint)
        return;
    kernel_lock(&fingerprint->lock);
    if (fingerprint->current && fingerprint->current->traces) {
        drain_trace(&fingerprint->current->buffer, fingerprint->model);
        cache_model_flush(fingerprint->model);
    }
    epochs_account(fingerprint, NULL);
    epochs_book(fingerprint, true);
    kernel_unlock(&fingerprint->lock);
}

/* In count and full mode the one window stays open for the next thread that takes this state over. */
static void end_thread(struct thread *thread)
{
    struct fingerprint *fingerprint = thread->fingerprint;
    if (!fingerprint || windows_see_all())
        return;
    kernel_lock(&fingerprint->lock);
    close_window(fingerprint);
    kernel_unlock(&fingerprint->lock);
}

static const struct collector_part fingerprint_part = {.start_process = start_process,
                                                       .start_thread = start_thread,
                                                       .flush_thread = flush_thread,
                                                       .end_thread = end_thread};
REGISTER(collector_parts, fingerprint_part);
