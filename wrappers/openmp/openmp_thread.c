#include "wrappers/openmp/openmp_thread.h"

#include "libcollect/base/memory.h"
#include "libcollect/state/modules.h"
#include "libcollect/state/parts.h"
#include "libcollect/state/rows.h"
#include "wrappers/callers/tail_call.h"
#include "wrappers/openmp/regions.h"

#include <string.h>

/* A runtime that spot observes is also caught at work now and then, in calls such as omp_get_wtime(). */
enum {
    UNOBSERVED_SAMPLES = 8
};

_Atomic bool openmp_observed;

static void reset(struct thread *thread)
{
    struct openmp_thread *state = thread->openmp;
    state->frame = state->frames;
    state->working = true;
    state->now_ns = thread_now(thread);
}

bool openmp_attach(struct thread *thread)
{
    struct openmp_thread *state = memory_map(sizeof *state);
    if (!state)
        return false;
    state->frame = state->frames;
    atomic_signal_fence(memory_order_seq_cst);
    thread->openmp = state;
    reset(thread);
    return true;
}

bool openmp_is_program(uintptr_t address)
{
    const struct module *module = modules_find(address);
    return address && (!module || (module->kind != MODULE_OPENMP && module->kind != MODULE_SPOT));
}

uint64_t openmp_code(uintptr_t address)
{
    return modules_code(tail_call_site(address, ANY_INTERCEPTED));
}

void openmp_note(const char *message)
{
    struct thread *thread = thread_self();
    if (!thread)
        return;
    thread_hold(thread);
    rows_note(thread, "openmp", message);
    thread_release(thread);
}

static __attribute__((noinline)) void look_up(struct thread *thread, struct cached_row *cached)
{
    thread_hold(thread);
    uint64_t code = openmp_is_program(cached->address) ? openmp_code(cached->address) : cached->region;
    cached->row =
        ROW(thread, openmp_constructs, .region = cached->region, .code = code, .kind = cached->kind);
    thread_release(thread);
}

struct openmp_constructs_row *openmp_construct(struct thread *thread, enum construct_kind kind,
                                               uintptr_t address)
{
    struct openmp_thread *state = thread->openmp;
    unsigned generation = atomic_load_explicit(&modules_generation, memory_order_relaxed);
    if (state->generation != generation) {
        state->generation = generation;
        memset(state->rows, 0, sizeof state->rows);
    }
    uint64_t region = state->frame->region;
    struct cached_row *cached = &state->rows[(address + (address >> 8) + (region >> 4) + kind) % CACHED_ROWS];
    if (cached->address != address || cached->region != region || cached->kind != kind) {
        *cached = (struct cached_row){.address = address, .region = region, .kind = kind};
        look_up(thread, cached);
    }
    return cached->row;
}

/* A state that is taken over, or inherited through fork, forgets its rows. Its teams stay: the thread may
 * have forked inside a region. */
static void start_thread(struct thread *thread)
{
    struct openmp_thread *state = thread->openmp;
    if (!state)
        return;
    unsigned epoch = state->epoch;
    memset(state, 0, offsetof(struct openmp_thread, frames) + sizeof state->frames[0]);
    memset(state->rows, 0, sizeof state->rows);
    memset(state->regions, 0, sizeof state->regions);
    state->epoch = epoch + 1;
    reset(thread);
}

static void check_observed(struct thread *thread, const struct sample *sample)
{
    static _Atomic unsigned samples;
    const struct module *module = modules_find_known(sample->registers->pc);
    if (module && module->kind == MODULE_OPENMP && ++samples == UNOBSERVED_SAMPLES)
        rows_note(
            thread, "openmp",
            "An OpenMP runtime ran that reported nothing to spot, so some of its waiting may count as work.");
}

static void take_sample(struct thread *thread, const struct sample *sample)
{
    if (thread->activity != ACTIVITY_WORK)
        return;
    struct openmp_thread *state = thread->openmp;
    if (!openmp_observed)
        check_observed(thread, sample);
    else if (state && state->frame != state->frames && thread->row->role == ROLE_MAIN)
        ROW(thread, openmp_samples, .code = sample->code, .path = sample->path)->time_ns += sample->cpu_ns;
}

/* Another thread's regions are as they were at its last barrier: its state is not safe to touch. */
static void flush_thread(struct thread *thread)
{
    if (thread == thread_current && thread->openmp)
        regions_book_open(thread);
}

static const struct collector_part openmp_part = {
    .start_thread = start_thread,
    .sample = take_sample,
    .flush_thread = flush_thread,
};
REGISTER(collector_parts, openmp_part);
