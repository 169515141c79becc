#include "wrappers/mpi/intercept.h"

#include "libcollect/base/memory.h"
#include "libcollect/lifecycle/lifecycle.h"
#include "libcollect/state/recording.h"
#include "wrappers/mpi/given_files.h"
#include "wrappers/mpi/milestones.h"
#include "wrappers/mpi/tally.h"
#include "wrappers/mpi/world.h"

#include <unwind.h>

#define USUALLY(condition) __builtin_expect(!!(condition), 1)

/* DW_EH_PE_pcrel | DW_EH_PE_sdata4 */
#define RELATIVE_ADDRESS_ENCODING "0x1b"

static inline uintptr_t forward_uncounted(const struct entry *entry, const uintptr_t *words)
{
    enum call_shape shape = entry->call->shape;
    if (!USUALLY(entry->call->call_class != CALL_FILE) && entry->binding != BINDING_FORTRAN)
        given_files_note(entry->call, words);
    if (shape >= SHAPE_FREE && shape <= SHAPE_FREE_SESSION && entry->binding != BINDING_FORTRAN)
        return entry_forward_freeing(entry, words);
    return entry_forward(entry, words);
}

/* Bytes are counted afterwards, when MPI has vouched for the arguments. Left to itself, the compiler
 * would make this a call of its own. */
__attribute__((always_inline)) static inline uintptr_t
forward_counted(struct mpi_thread *state, const struct entry *entry, const uintptr_t *words)
{
    state->entry = entry;
    if (entry->binding == BINDING_FORTRAN)
        return entry_forward(entry, words);
    if (entry->call->shape == SHAPE_START && library_state == LIBRARY_KNOWN)
        tally_note_requests(state, entry->call, words);
    uintptr_t result = forward_uncounted(entry, words);
    if ((int)result != 0)
        return result;
    const struct mpi_call *call = entry->call;
    if (!USUALLY(library_state != LIBRARY_UNSEEN && call->shape != SHAPE_INIT) &&
        call->shape != SHAPE_FINALIZE)
        world_join(call->at.session ? words[call->at.session - 1] : 0);
    if (USUALLY(library_state == LIBRARY_KNOWN))
        tally_bytes(state, words);
    return result;
}

static inline void begin_call(struct mpi_thread *state, const struct outer_call *outer,
                              const struct entry *entry, const void *return_address)
{
    state->outer = outer;
    state->called = state->entry = entry;
    state->return_address = (uintptr_t)return_address;
    state->row = NULL;
    state->is_recorded = recording_now();
}

static inline void leave_sampled_poll(struct mpi_thread *state)
{
    struct mpi_calls_row *row = state->row;
    if (!row && USUALLY(state->is_recorded))
        row = tally_find_row(state, 0);
    if (USUALLY(row)) {
        row->calls++;
        row->sampled_calls++;
    }
    state->outer = NULL;
    thread_switch_untimed(state->thread, ACTIVITY_WORK);
    if (!USUALLY(state->polls.found_ns == 0)) {
        if (row)
            row->time_ns += state->polls.found_ns;
        state->polls.found_ns = 0;
    }
}

static inline void leave(struct mpi_thread *state, const struct outer_call *outer)
{
    struct mpi_calls_row *row = state->row;
    if (!USUALLY(row) && state->is_recorded)
        row = tally_row_without_bytes(state);
    if (!USUALLY(state->entry->call->shape != SHAPE_INIT))
        milestones_after_init(state->thread);
    state->outer = NULL;
    uint64_t now_ns = thread_switch(state->thread, state->activity_before);
    if (USUALLY(row)) {
        row->calls++;
        row->time_ns += now_ns > outer->began_ns ? now_ns - outer->began_ns : 0;
    }
}

/* The unwinder calls this when an error handler throws an exception through the outermost call. A cleanup
 * attribute will not do: it would hand the context of the program's unwinder to libspot's own copy, which
 * aborts. */
__attribute__((used)) static _Unwind_Reason_Code leave_by_exception(int version, _Unwind_Action actions)
{
    (void)version;
    struct thread *thread = thread_self();
    if (!(actions & _UA_CLEANUP_PHASE) || !thread || !thread->mpi || !thread->mpi->outer)
        return _URC_CONTINUE_UNWIND;
    if (thread->is_untimed)
        leave_sampled_poll(thread->mpi);
    else
        leave(thread->mpi, thread->mpi->outer);
    return _URC_CONTINUE_UNWIND;
}

__attribute__((noinline)) static uintptr_t run_outermost(struct mpi_thread *state, const struct entry *entry,
                                                         const uintptr_t *words, const void *return_address)
{
    __asm__(".cfi_personality " RELATIVE_ADDRESS_ENCODING ", leave_by_exception");
    const struct mpi_call *call = entry->call;
    /* A call that was left by longjmp has not restored the activity. */
    if (USUALLY(!state->outer)) {
        state->activity_before = state->thread->activity;
    } else {
        state->thread->is_untimed = false;
        state->polls.found_ns = 0;
    }
    struct outer_call outer = {
        &outer,
        thread_switch(state->thread, call->call_class == CALL_SETUP ? ACTIVITY_MPI_SETUP : ACTIVITY_MPI)};
    begin_call(state, &outer, entry, return_address);
    if (call->shape >= SHAPE_INIT && call->shape <= SHAPE_CONTROL)
        milestones_before_call(state, words);
    uintptr_t result = forward_counted(state, entry, words);
    /* The Fortran binding of an unknown MPI need not go through C. */
    if (!USUALLY(library_state != LIBRARY_UNSEEN) && call->shape == SHAPE_INIT)
        world_join(0);
    leave(state, &outer);
    return result;
}

/* A Fortran binding on its way to C, another PMPI layer, MPI's own use of its interface, or a callback. */
__attribute__((noinline)) static uintptr_t run_nested(struct mpi_thread *state, const struct entry *entry,
                                                      const uintptr_t *words)
{
    if (state->entry->binding == BINDING_FORTRAN && state->entry->call == entry->call)
        return forward_counted(state, entry, words);
    if (entry->call->shape == SHAPE_ABORT && state->entry->call != entry->call)
        lifecycle_end(ENDING_ABORT, 0);
    return forward_uncounted(entry, words);
}

/* After a longjmp out of MPI, the outer call's frame is no longer above this one, or has been overwritten. */
static inline bool is_nested(const struct mpi_thread *state, const uintptr_t *words)
{
    const struct outer_call *outer = state->outer;
    return outer && (uintptr_t)outer > (uintptr_t)words && outer->self == outer;
}

/* NULL for a thread whose calls are not the program's, or not profiled. */
__attribute__((cold)) static struct mpi_thread *create_state(const struct entry *entry)
{
    if (entry->call->shape == SHAPE_INIT)
        lifecycle_start();
    struct thread *thread = thread_self();
    if (!thread || thread->row->role == ROLE_MPI_HELPER)
        return NULL;
    if (!thread->mpi && (thread->mpi = memory_map(sizeof *thread->mpi)))
        thread->mpi->thread = thread;
    return thread->mpi;
}

uintptr_t intercept_call(struct entry *entry, const uintptr_t *words, const void *return_address)
{
    if (!USUALLY(entry_is_resolved(entry)) && !entry_resolve(entry))
        return entry_refuse(entry);
    struct thread *thread = thread_self();
    struct mpi_thread *state = USUALLY(thread && thread->mpi) ? thread->mpi : create_state(entry);
    if (!USUALLY(state))
        return forward_uncounted(entry, words);
    if (is_nested(state, words))
        return run_nested(state, entry, words);
    return run_outermost(state, entry, words, return_address);
}

__attribute__((noinline)) static uintptr_t forward_any_poll(struct mpi_thread *state,
                                                            const struct entry *entry, const uintptr_t *words)
{
    return forward_counted(state, entry, words);
}

uintptr_t intercept_poll(struct entry *entry, const uintptr_t *words, const void *return_address)
{
    __asm__(".cfi_personality " RELATIVE_ADDRESS_ENCODING ", leave_by_exception");
    struct thread *thread = thread_self();
    struct mpi_thread *state = thread ? thread->mpi : NULL;
    if (USUALLY(state))
        state->polls.count++;
    if (!USUALLY(state && state->polls.are_sampled && !state->outer && thread->activity == ACTIVITY_WORK &&
                 entry_is_resolved(entry)))
        return intercept_call(entry, words, return_address);
    thread_switch_untimed(thread, ACTIVITY_MPI);
    struct outer_call outer;
    outer.self = &outer;
    state->activity_before = ACTIVITY_WORK;
    begin_call(state, &outer, entry, return_address);
    bool is_plain = entry->words == ENTRY_FEWEST_WORDS && !(entry->call->at.comm | entry->call->at.win);
    uintptr_t result =
        USUALLY(is_plain) ? entry_forward(entry, words) : forward_any_poll(state, entry, words);
    leave_sampled_poll(state);
    return result;
}
