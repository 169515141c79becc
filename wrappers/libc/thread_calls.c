/* Starting and cancelling threads. */
#include "libcollect/base/interpose.h"
#include "libcollect/lifecycle/lifecycle.h"
#include "libcollect/lifecycle/pressure.h"
#include "libcollect/lifecycle/thread_life.h"
#include "libcollect/signals/signals.h"
#include "libcollect/state/process.h"
#include "libcollect/state/rows.h"

#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <threads.h>

/* glibc's signal for cancellation. */
#define CANCEL_SIGNAL 32

/* Ends in a tail call, so that the thread's stack holds no frame of spot's. */
static void *start_thread(void *state)
{
    struct thread *thread = state;
    void *(*function)(void *) = (void *(*)(void *))thread->start_function;
    void *argument = thread->start_argument;
    int saved_errno = errno;
    thread_life_attach(thread, thread->stack_high);
    errno = saved_errno;
    thread_release(thread);
    return function(argument);
}

static size_t stack_bytes(const pthread_attr_t *attributes)
{
    pthread_attr_t defaults;
    size_t bytes = 0;
    pthread_attr_init(&defaults);
    pthread_attr_getstacksize(attributes ? attributes : &defaults, &bytes);
    pthread_attr_destroy(&defaults);
    return bytes;
}

static enum thread_role role_of_child(const struct thread *creator)
{
    bool in_mpi = creator && (creator->activity == ACTIVITY_MPI || creator->activity == ACTIVITY_MPI_SETUP ||
                              creator->row->role == ROLE_MPI_HELPER);
    return in_mpi ? ROLE_MPI_HELPER : ROLE_OTHER;
}

/* The state for a new thread, or NULL if it will not be profiled. Holds the creator: clone() must run
 * natively. */
static struct thread *prepare(struct thread *creator, const pthread_attr_t *attributes, uintptr_t function,
                              void *argument)
{
    if (creator) {
        thread_hold(creator);
        signals_expose_mask(creator);
    }
    struct thread *thread = *process_active ? thread_life_claim(role_of_child(creator), function) : NULL;
    if (thread) {
        thread->start_argument = argument;
        thread->stack_high = stack_bytes(attributes); /* until thread_life_attach() */
    } else if (creator) {
        rows_note(
            creator, "sampler",
            "Some threads were not profiled, so only their CPU time is known: there were over 2048, or the "
            "limit on memory left no room.");
    }
    return thread;
}

static void finish(struct thread *creator, struct thread *thread, bool created)
{
    if (thread && !created)
        thread_unclaim(thread);
    if (creator) {
        signals_hide_mask(creator);
        thread_release(creator);
    }
}

static int create(pthread_t *handle, const pthread_attr_t *attributes, void *(*function)(void *),
                  void *argument)
{
    struct thread *creator = thread_self();
    struct thread *thread = prepare(creator, attributes, (uintptr_t)function, argument);
    int error = thread ? REAL(pthread_create)(handle, attributes, start_thread, thread)
                       : REAL(pthread_create)(handle, attributes, function, argument);
    finish(creator, thread, !error);
    return error;
}

EXPORT int pthread_create(pthread_t *handle, const pthread_attr_t *attributes, void *(*function)(void *),
                          void *argument)
{
    /* Some libraries start their threads before libspot's constructor has run. */
    lifecycle_start();
    int error = create(handle, attributes, function, argument);
    if (error == EAGAIN && pressure_relieve(stack_bytes(attributes)))
        error = create(handle, attributes, function, argument);
    return error;
}

EXPORT int thrd_create(thrd_t *handle, thrd_start_t function, void *argument)
{
    lifecycle_start();
    struct thread *creator = thread_self();
    struct thread *thread = prepare(creator, NULL, (uintptr_t)function, argument);
    /* The two kinds of start function differ only in how much of the result register counts. */
    thrd_start_t start = (thrd_start_t)(void (*)(void))start_thread;
    int result =
        thread ? REAL(thrd_create)(handle, start, thread) : REAL(thrd_create)(handle, function, argument);
    finish(creator, thread, result == thrd_success);
    return result;
}

struct rehearsal {
    sem_t ready, done;
};

static void *wait_to_be_cancelled(void *data)
{
    struct rehearsal *rehearsal = data;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, NULL);
    sem_post(&rehearsal->ready);
    while (REAL(sem_wait)(&rehearsal->done) < 0) {
    }
    return NULL;
}

/* Cancellation unwinds from a signal handler, which must find native addresses. glibc sets that handler on
 * the first pthread_cancel(), so a thread of spot's own is cancelled first. */
static void take_over_cancellation(void)
{
    struct rehearsal rehearsal;
    pthread_t stand_in;
    int state, saved_errno = errno;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &state);
    sem_init(&rehearsal.ready, 0, 0);
    sem_init(&rehearsal.done, 0, 0);
    if (REAL(pthread_create)(&stand_in, NULL, wait_to_be_cancelled, &rehearsal) == 0) {
        while (REAL(sem_wait)(&rehearsal.ready) < 0) {
        }
        REAL(pthread_cancel)(stand_in);
        sem_post(&rehearsal.done);
        REAL(pthread_join)(stand_in, NULL);
    }
    signals_adopt_internal(CANCEL_SIGNAL);
    pthread_setcancelstate(state, NULL);
    errno = saved_errno;
}

EXPORT int pthread_cancel(pthread_t handle)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    struct thread *thread = thread_self();
    if (thread)
        thread_hold(thread);
    if (signals_are_managed())
        pthread_once(&once, take_over_cancellation);
    if (thread)
        thread_release(thread);
    return REAL(pthread_cancel)(handle);
}
