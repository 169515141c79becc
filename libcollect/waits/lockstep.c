#include "libcollect/waits/lockstep.h"

#include "libcollect/base/kernel.h"
#include "libcollect/base/memory.h"
#include "libcollect/state/parts.h"
#include "libcollect/state/recording.h"
#include "libcollect/waits/absence.h"
#include "profile/tables/ids.h"

#include <sys/param.h>

/* The parts into which the time between two ticks is divided. */
#define PHASES 16

/* Of n wakings at random moments, fewer than sqrt(n * CHANCE_PHASES) lie above an even spread. */
#define CHANCE_PHASES 8

/* A rhythm that takes longer than this many ticks to come round is sampled at enough places. */
#define LONGEST_CYCLE 10
#define CYCLE_STEPS (LONGEST_CYCLE * (LONGEST_CYCLE + 1) / 2)

/* Places in the code are told apart by a hash. A tick that the thread slept through has a place too. */
#define PLACES 17
#define ASLEEP_PLACE (PLACES - 1)
#define PLACE_BYTES 256

/* Chi-squared stays below this many times its degrees of freedom by chance, also for small tables. */
#define CHANCE_CHI_SQUARED 6

#define SAMPLES_BETWEEN_VERDICTS 256

/* Lasts for all the threads that use one state. */
struct lockstep_thread {
    const struct threads_row *row; /* a forked child has a new one */

    /* The CPU time that followed wakings, up to a tick for each, by the phase of the waking. Integers,
     * since wrappers add to them, and the program may trap inexact results. */
    uint64_t burst_ns[PHASES];
    unsigned __int128 burst_squares;
    uint64_t woke_cpu_ns;
    unsigned woke_phase;

    /* For each length of cycle, the ticks by their step in it and by their place. */
    uint32_t met[CYCLE_STEPS][PLACES];
    uint32_t ticks, samples, judged_samples;
    uint64_t sampled_ns, last_tick;
    double cyclic_ns; /* as of judged_samples */
};

static uint64_t tick_ns;

static void end_burst(struct lockstep_thread *state, uint64_t cpu_ns)
{
    uint64_t burst_ns = recording_now() ? smaller(excess(cpu_ns, state->woke_cpu_ns), tick_ns) : 0;
    state->burst_ns[state->woke_phase] += burst_ns;
    state->burst_squares += (unsigned __int128)burst_ns * burst_ns;
    state->woke_cpu_ns = cpu_ns;
}

void lockstep_note_waking(struct thread *thread, uint64_t cpu_ns)
{
    struct lockstep_thread *state = thread->lockstep;
    if (!state)
        return;
    end_burst(state, cpu_ns);
    state->woke_phase = clock_read_ns(CLOCK_MONOTONIC) % tick_ns * PHASES / tick_ns;
}

/* For a thread that sleeps until the clock says so: the time after the wakings that crowd into some phases.
 */
static double crowded_ns(const struct lockstep_thread *state)
{
    double all_ns = 0, above_ns = 0;
    for (unsigned phase = 0; phase < PHASES; phase++)
        all_ns += (double)state->burst_ns[phase];
    for (unsigned phase = 0; phase < PHASES; phase++)
        above_ns += MAX((double)state->burst_ns[phase] - all_ns / PHASES, 0);
    double chance_squares = CHANCE_PHASES * (double)state->burst_squares;
    return above_ns * above_ns > chance_squares ? above_ns - chance_squares / above_ns : 0;
}

static unsigned first_step(unsigned cycle)
{
    return cycle * (cycle - 1) / 2;
}

/* How far the step in a cycle decides a sample's place, from 0 to 1. The cycle of one tick holds the totals.
 */
static double dependence(const struct lockstep_thread *state, unsigned cycle)
{
    double chi_squared = 0, places = 0;
    for (unsigned place = 0; place < PLACES; place++)
        places += state->met[0][place] > 0;
    for (unsigned step = first_step(cycle); step < first_step(cycle + 1); step++) {
        double in_step = 0;
        for (unsigned place = 0; place < PLACES; place++)
            in_step += state->met[step][place];
        for (unsigned place = 0; place < PLACES; place++) {
            double expected = in_step * state->met[0][place] / state->ticks;
            double surplus = state->met[step][place] - expected;
            chi_squared += expected > 0 ? surplus * surplus / expected : 0;
        }
    }
    double share = (chi_squared - CHANCE_CHI_SQUARED * (cycle - 1) * (places - 1)) / state->ticks;
    return share < 0 ? 0 : share > 1 ? 1 : share;
}

/* For one that spins until then, or sleeps unseen: each part of its cycle may be off by a tick. */
static double cyclic_ns(const struct lockstep_thread *state)
{
    double most_ns = 0;
    for (unsigned cycle = 2; cycle <= LONGEST_CYCLE && state->samples > CHANCE_CHI_SQUARED * cycle; cycle++) {
        double doubtful_ns = dependence(state, cycle) * (double)state->sampled_ns / cycle;
        most_ns = doubtful_ns > most_ns ? doubtful_ns : most_ns;
    }
    return most_ns;
}

static void judge(struct thread *thread)
{
    struct lockstep_thread *state = thread->lockstep;
    if (state->judged_samples != state->samples)
        state->cyclic_ns = cyclic_ns(state);
    state->judged_samples = state->samples;
    double crowded = crowded_ns(state);
    thread->row->lockstep_ns = (uint64_t)(crowded > state->cyclic_ns ? crowded : state->cyclic_ns);
}

static void add_tick(struct lockstep_thread *state, uint64_t tick, unsigned place)
{
    for (unsigned cycle = 1; cycle <= LONGEST_CYCLE; cycle++)
        state->met[first_step(cycle) + tick % cycle][place]++;
    state->ticks++;
}

static void sample(struct thread *thread, const struct sample *sample)
{
    struct lockstep_thread *state = thread->lockstep;
    if (!state)
        return;
    /* Ticks fall on multiples of their length, or with the kernel's skew_tick up to half of it later. */
    uint64_t tick = (clock_read_ns(CLOCK_MONOTONIC) + tick_ns / 4) / tick_ns;
    /* Ticks that it missed for want of a core follow the scheduler's rhythm, not its own. */
    if (sample->has_slept && tick - state->last_tick <= LONGEST_CYCLE)
        for (uint64_t missed = state->last_tick + 1; missed < tick; missed++)
            add_tick(state, missed, ASLEEP_PLACE);
    add_tick(state, tick, id_mix(sample->path, sample->code / PLACE_BYTES) % ASLEEP_PLACE);
    state->last_tick = tick;
    state->sampled_ns += sample->cpu_ns;
    if (++state->samples % SAMPLES_BETWEEN_VERDICTS == 0)
        judge(thread);
}

static void start_process(void)
{
    struct timespec resolution = {0};
    KERNEL(clock_getres, CLOCK_MONOTONIC_COARSE, &resolution);
    tick_ns = resolution.tv_nsec;
}

static void start_thread(struct thread *thread)
{
    if (!thread->lockstep && tick_ns)
        thread->lockstep = memory_map(sizeof *thread->lockstep);
    if (!thread->lockstep)
        return;
    if (thread->lockstep->row != thread->row)
        *thread->lockstep = (struct lockstep_thread){.row = thread->row};
    thread->lockstep->woke_cpu_ns = thread_cpu_ns(thread);
    lockstep_note_waking(thread, 0);
}

static void end_thread(struct thread *thread)
{
    if (thread->lockstep)
        end_burst(thread->lockstep, thread_cpu_ns(thread));
}

static void flush_thread(struct thread *thread)
{
    if (thread->lockstep)
        judge(thread);
}

static const struct collector_part lockstep_part = {.start_process = start_process,
                                                    .start_thread = start_thread,
                                                    .sample = sample,
                                                    .flush_thread = flush_thread,
                                                    .end_thread = end_thread};
REGISTER(collector_parts, lockstep_part);
