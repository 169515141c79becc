/* libgomp's barriers, locks and worksharing constructs. A task that runs inside a wait may fork, so each
 * wrapper asks for its thread again afterwards. */
#include "wrappers/openmp/gomp.h"

static void end_wait(struct time_account before)
{
    struct thread *thread = openmp_self();
    if (thread)
        openmp_return(thread, before);
}

static void end_barrier(struct time_account before)
{
    struct thread *thread = openmp_self();
    if (thread)
        regions_end_barrier(thread, before);
}

/* A combined parallel loop has no call of its own to start it, only those for the next chunk. */
static struct time_account begin_chunk(struct thread *thread, enum construct_kind kind, uintptr_t site,
                                       bool first)
{
    struct time_account before = openmp_move(thread, ACTIVITY_OPENMP_WAIT);
    if (first || !thread->openmp->frame->loop)
        regions_begin_loop(thread, kind, site);
    thread->openmp->row = thread->openmp->frame->loop;
    return before;
}

static void end_chunk(struct thread *thread, struct time_account before, bool more)
{
    if (more)
        openmp_count(&thread->openmp->frame->loop->chunks);
    else
        regions_end_loop(thread);
    openmp_return(thread, before);
}

/* Declares `runtime` and `thread`, and leaves through the plain call if there is nothing to record. */
#define OBSERVE(name, ...)                                           \
    const struct gomp_runtime *runtime = gomp_runtime_of(CALL_SITE); \
    struct thread *thread = gomp_observer(runtime, CALL_SITE);       \
    if (!thread)                                                     \
    return FORWARD(runtime, name)(__VA_ARGS__)

#define GOMP_WAIT(name, kind, words)                                              \
    GOMP_WRAPPER(void, name)(PARAMETERS(words))                                   \
    {                                                                             \
        OBSERVE(name, ARGUMENTS(words));                                          \
        struct time_account before = regions_begin_wait(thread, kind, CALL_SITE); \
        FORWARD(runtime, name)(ARGUMENTS(words));                                 \
        end_wait(before);                                                         \
    }

/* Those that can be cancelled return a truth value, and the rest nothing: a word carries either. */
#define GOMP_BARRIER(name, words)                                              \
    GOMP_WRAPPER(word, name)(PARAMETERS(words))                                \
    {                                                                          \
        OBSERVE(name, ARGUMENTS(words));                                       \
        struct time_account before = regions_begin_barrier(thread, CALL_SITE); \
        word result = FORWARD(runtime, name)(ARGUMENTS(words));                \
        end_barrier(before);                                                   \
        return result;                                                         \
    }

/* Timed here for every runtime: LLVM's reports omp_test_lock as the start of a wait, which then has no end.
 */
#define GOMP_LOCK(name)                                                                     \
    GOMP_WRAPPER(void, name)(void *lock)                                                    \
    {                                                                                       \
        const struct gomp_runtime *runtime = gomp_runtime_of(CALL_SITE);                    \
        struct thread *thread = openmp_self();                                              \
        if (!thread || openmp_in_runtime(thread->activity))                                 \
            return FORWARD(runtime, name)(lock);                                            \
        struct time_account before = regions_begin_wait(thread, CONSTRUCT_LOCK, CALL_SITE); \
        FORWARD(runtime, name)(lock);                                                       \
        openmp_return(thread, before);                                                      \
    }

#define CHUNK(name, kind, result_type, words, first)                              \
    GOMP_WRAPPER(result_type, name)(PARAMETERS(words))                            \
    {                                                                             \
        OBSERVE(name, ARGUMENTS(words));                                          \
        struct time_account before = begin_chunk(thread, kind, CALL_SITE, first); \
        result_type result = FORWARD(runtime, name)(ARGUMENTS(words));            \
        end_chunk(thread, before, result);                                        \
        return result;                                                            \
    }
#define GOMP_SHARE(name, kind, result_type, words) CHUNK(name, kind, result_type, words, true)
#define GOMP_NEXT(name, kind, result_type, words) CHUNK(name, kind, result_type, words, false)

#include "wrappers/openmp/gomp.def"

GOMP_WRAPPER(bool, GOMP_single_start)(void)
{
    OBSERVE(GOMP_single_start, );
    struct time_account before = regions_begin_wait(thread, CONSTRUCT_SINGLE, CALL_SITE);
    bool won = FORWARD(runtime, GOMP_single_start)();
    if (won)
        regions_win_single(thread);
    openmp_return(thread, before);
    return won;
}

/* The winner goes on at once; the others wait here until it reaches GOMP_single_copy_end. */
GOMP_WRAPPER(void *, GOMP_single_copy_start)(void)
{
    OBSERVE(GOMP_single_copy_start, );
    struct time_account before = regions_begin_wait(thread, CONSTRUCT_SINGLE, CALL_SITE);
    void *copy = FORWARD(runtime, GOMP_single_copy_start)();
    if (!copy)
        regions_win_single(thread);
    end_wait(before);
    return copy;
}
