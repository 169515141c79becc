#include "libcollect/base/interpose.h"
#include "libcollect/base/memory.h"
#include "libcollect/lifecycle/lifecycle.h"
#include "libcollect/lifecycle/rank.h"
#include "libcollect/state/modules.h"
#include "libcollect/state/recording.h"
#include "libcollect/state/warn.h"
#include "wrappers/mpi/marks.h"
#include "wrappers/mpi/requests.h"
#include "wrappers/mpi/tally.h"
#include "wrappers/mpi/world.h"

#include <errno.h>
#include <unistd.h>
#include <unwind.h>

#define LIKELY(condition) __builtin_expect(!!(condition), 1)

/* An error class in every MPI, and the loader's status for an undefined symbol. */
#define MISSING_CALL_ERROR 16
#define MISSING_SYMBOL_STATUS 127

#define REGISTER_WORDS 6

/* DW_EH_PE_pcrel | DW_EH_PE_sdata4 */
#define RELATIVE_ADDRESS_ENCODING "0x1b"

static inline uintptr_t forward(const struct entry *entry, const uintptr_t *w)
{
    /* Not variadic, although MPI_Pcontrol is: its callers' floating-point arguments mean nothing to MPI. */
    typedef uintptr_t word;
    typedef word few(word, word, word, word, word, word);
    typedef word many(word, word, word, word, word, word, word, word, word, word, word, word, word, word);
    void *real = atomic_load_explicit(&entry->real, memory_order_relaxed);
    unsigned count = entry->words;
    if (count == REGISTER_WORDS)
        return ((few *)real)(w[0], w[1], w[2], w[3], w[4], w[5]);
    return ((many *)real)(w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7], count > 8 ? w[8] : 0,
                          count > 8 ? w[9] : 0, count > 10 ? w[10] : 0, count > 10 ? w[11] : 0,
                          count > 12 ? w[12] : 0, count > 12 ? w[13] : 0);
}

static inline bool is_resolved(const struct entry *entry)
{
    return entry->generation == modules_generation && entry->real;
}

__attribute__((cold)) static bool find_real(struct entry *entry)
{
    unsigned generation = modules_generation;
    void *real = interpose_find(entry->symbol);
    if (!real)
        return false;
    entry->real = real;
    entry->generation = generation;
    return true;
}

void *intercept_look_up(const struct entry *entry)
{
    return interpose_exists(entry->symbol) ? (void *)entry->wrapper : NULL;
}

/* In C the caller may have taken a weak reference for the real thing: see weak_references.h. */
__attribute__((cold)) static uintptr_t refuse(const struct entry *entry)
{
    warn_user("the program called %s, which no loaded library defines", entry->symbol);
    if (entry->binding == BINDING_FORTRAN)
        _exit(MISSING_SYMBOL_STATUS);
    return MISSING_CALL_ERROR;
}

/* For every call in the C binding, counted or not. */
static uintptr_t forward_freeing(const struct entry *entry, const uintptr_t *words)
{
    if (family_state != LIBRARY_KNOWN || !words[0])
        return forward(entry, words);
    mpi_handle handle = family_handle_at(words[0], 0);
    if (entry->call->shape == SHAPE_FREE_REQUEST) {
        requests_forget(handle);
        return forward(entry, words);
    }
    if (entry->call->shape == SHAPE_FREE_SESSION) {
        world_close_session(handle);
        uintptr_t result = forward(entry, words);
        handles_forget_all();
        return result;
    }
    /* Before, as another thread may get the handle at once; after, as a callback may have used the old
     * object. */
    handles_forget(handle);
    uintptr_t result = forward(entry, words);
    handles_forget(handle);
    return result;
}

static inline uintptr_t forward_uncounted(const struct entry *entry, const uintptr_t *words)
{
    enum call_shape shape = entry->call->shape;
    if (shape >= SHAPE_FREE && shape <= SHAPE_FREE_SESSION && entry->binding != BINDING_FORTRAN)
        return forward_freeing(entry, words);
    return forward(entry, words);
}

/* Bytes are counted afterwards, when MPI has vouched for the arguments. */
static inline uintptr_t forward_counted(struct mpi_thread *state, const struct entry *entry,
                                        const uintptr_t *words)
{
    state->entry = entry;
    if (entry->binding == BINDING_FORTRAN)
        return forward(entry, words);
    if (entry->call->shape == SHAPE_START && family_state == LIBRARY_KNOWN)
        tally_note_requests(state, entry->call, words);
    uintptr_t result = forward_uncounted(entry, words);
    if ((int)result != 0)
        return result;
    const struct call *call = entry->call;
    if (!LIKELY(family_state != LIBRARY_UNSEEN && call->shape != SHAPE_INIT) && call->shape != SHAPE_FINALIZE)
        family_detect(call->at.session ? words[call->at.session - 1] : 0);
    if (LIKELY(family_state == LIBRARY_KNOWN))
        tally_bytes(state, words);
    return result;
}

static void control_recording(const struct entry *entry, const uintptr_t *words)
{
    int level = entry->binding == BINDING_FORTRAN ? *(const int *)words[0] : (int)words[0];
    if (level == 0)
        recording_pause(PAUSED_BY_PROGRAM);
    else if (level == 1)
        recording_resume(PAUSED_BY_PROGRAM);
}

__attribute__((cold)) static void before_special_call(struct mpi_thread *state, const uintptr_t *words)
{
    int saved_errno = errno;
    switch (state->entry->call->shape) {
    case SHAPE_INIT:
        rank_expect_mpi(MPI_SIGN_USED);
        break;
    case SHAPE_FINALIZE:
        marks_record(state->thread, MARK_FINALIZING);
        break;
    case SHAPE_ABORT:
        if (state->is_recorded)
            tally_row_without_bytes(state)->calls++;
        state->is_recorded = false;
        lifecycle_end(ENDING_ABORT, 0);
        break;
    default:
        control_recording(state->entry, words);
    }
    errno = saved_errno;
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
    if (!row && LIKELY(state->is_recorded))
        row = tally_find_row(state, 0);
    if (LIKELY(row)) {
        row->calls++;
        row->sampled_calls++;
    }
    state->outer = NULL;
    thread_switch_untimed(state->thread, ACTIVITY_WORK);
    if (!LIKELY(state->polls.found_ns == 0)) {
        if (row)
            row->time_ns += state->polls.found_ns;
        state->polls.found_ns = 0;
    }
}

static inline void leave(struct mpi_thread *state, const struct outer_call *outer)
{
    struct mpi_calls_row *row = state->row;
    if (!LIKELY(row) && state->is_recorded)
        row = tally_row_without_bytes(state);
    if (!LIKELY(state->entry->call->shape != SHAPE_INIT))
        marks_record(state->thread, MARK_INITIALIZED);
    state->outer = NULL;
    uint64_t now_ns = thread_switch(state->thread, state->activity_before);
    if (LIKELY(row)) {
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
    const struct call *call = entry->call;
    /* A call that was left by longjmp has not restored the activity. */
    if (LIKELY(!state->outer)) {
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
        before_special_call(state, words);
    uintptr_t result = forward_counted(state, entry, words);
    /* The Fortran binding of an unknown MPI need not go through C. */
    if (!LIKELY(family_state != LIBRARY_UNSEEN) && call->shape == SHAPE_INIT)
        family_detect(0);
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
    if (!LIKELY(is_resolved(entry)) && !find_real(entry))
        return refuse(entry);
    struct thread *thread = thread_self();
    struct mpi_thread *state = LIKELY(thread && thread->mpi) ? thread->mpi : create_state(entry);
    if (!LIKELY(state))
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
    if (LIKELY(state))
        state->polls.count++;
    if (!LIKELY(state && state->polls.are_sampled && !state->outer && thread->activity == ACTIVITY_WORK &&
                is_resolved(entry)))
        return intercept_call(entry, words, return_address);
    thread_switch_untimed(thread, ACTIVITY_MPI);
    struct outer_call outer;
    outer.self = &outer;
    state->activity_before = ACTIVITY_WORK;
    begin_call(state, &outer, entry, return_address);
    bool is_plain = entry->words == REGISTER_WORDS && !(entry->call->at.comm | entry->call->at.win);
    uintptr_t result = LIKELY(is_plain) ? forward(entry, words) : forward_any_poll(state, entry, words);
    leave_sampled_poll(state);
    return result;
}
