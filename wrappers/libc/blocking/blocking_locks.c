/* Locks, conditions, semaphores, barriers and joins.
 *
 * A lock that looks free is taken without timing. That only reads it, so the program's call behaves as it
 * would have; if another thread wins it in between, the wait is left unattributed. */
#include "libcollect/signals/signals.h"
#include "wrappers/libc/blocking/blocking.h"

#include <pthread.h>
#include <semaphore.h>
#include <threads.h>

#define WAIT_KIND WAIT_FOR_THREAD
#define WAIT_CALL(call) (call)

/* Bits of glibc's word for the state of a read-write lock. */
#define RWLOCK_WRITE_PHASE 1U
#define RWLOCK_WRITE_LOCKED 2U

static bool mutex_is_free(pthread_mutex_t *mutex)
{
    return __atomic_load_n(&mutex->__data.__lock, __ATOMIC_RELAXED) == 0;
}

static bool can_read(pthread_rwlock_t *lock)
{
    return !(__atomic_load_n(&lock->__data.__readers, __ATOMIC_RELAXED) & RWLOCK_WRITE_LOCKED);
}

static bool can_write(pthread_rwlock_t *lock)
{
    return !(__atomic_load_n(&lock->__data.__readers, __ATOMIC_RELAXED) & ~RWLOCK_WRITE_PHASE);
}

/* Not by sem_getvalue(), which count mode would take for a call of the program's. */
static bool is_posted(sem_t *semaphore)
{
    return (uint32_t)__atomic_load_n(&semaphore->__align, __ATOMIC_RELAXED) > 0;
}

DECLARE_BLOCKING(pthread_mutex_lock, pthread_mutex_lock, NULL);
EXPORT int pthread_mutex_lock(pthread_mutex_t *mutex)
{
    /* Looking the function up may allocate, and a preloaded allocator may lock. */
    if (__builtin_expect(!pthread_mutex_lock_call.real, 0) && mutex_is_free(mutex) &&
        pthread_mutex_trylock(mutex) == 0)
        return 0;
    FORWARD_BLOCKING(pthread_mutex_lock, mutex_is_free(mutex), mutex);
}

typedef const struct timespec *deadline;

// clang-format off
BLOCKING_UNLESS(mutex_is_free(mutex), int, pthread_mutex_timedlock, (pthread_mutex_t *mutex, deadline until),
                mutex, until)
BLOCKING_UNLESS(can_read(lock), int, pthread_rwlock_rdlock, (pthread_rwlock_t *lock), lock)
BLOCKING_UNLESS(can_write(lock), int, pthread_rwlock_wrlock, (pthread_rwlock_t *lock), lock)
BLOCKING_UNLESS(can_read(lock), int, pthread_rwlock_timedrdlock, (pthread_rwlock_t *lock, deadline until),
                lock, until)
BLOCKING_UNLESS(can_write(lock), int, pthread_rwlock_timedwrlock, (pthread_rwlock_t *lock, deadline until),
                lock, until)
BLOCKING_UNLESS(is_posted(semaphore), int, sem_wait, (sem_t *semaphore), semaphore)
BLOCKING(int, pthread_barrier_wait, (pthread_barrier_t *barrier), barrier)
BLOCKING(int, pthread_join, (pthread_t other, void **value), other, value)
BLOCKING(int, pthread_timedjoin_np, (pthread_t other, void **value, deadline until), other, value, until)

BLOCKING_UNLESS(mutex_is_free((pthread_mutex_t *)mutex), int, mtx_lock, (mtx_t *mutex), mutex)
BLOCKING(int, cnd_wait, (cnd_t *condition, mtx_t *mutex), condition, mutex)
BLOCKING(int, thrd_join, (thrd_t other, int *value), other, value)

#if __GLIBC_PREREQ(2, 30)
BLOCKING_UNLESS(mutex_is_free(mutex), int, pthread_mutex_clocklock,
                (pthread_mutex_t *mutex, clockid_t clock, deadline until), mutex, clock, until)
BLOCKING(int, pthread_cond_clockwait,
         (pthread_cond_t *condition, pthread_mutex_t *mutex, clockid_t clock, deadline until),
         condition, mutex, clock, until)
#endif
// clang-format on

/* glibc may have two kinds of condition variable under these names, and a library must not have one half of
 * its calls sent to the other kind. Only the newer is wrapped. */
#define CONDITION_WAIT(name, parameters, ...)                    \
    DECLARE_BLOCKING(spot_wrap_##name, name, CONDITION_VERSION); \
    EXPORT int spot_wrap_##name parameters                       \
    {                                                            \
        FORWARD_BLOCKING(spot_wrap_##name, false, __VA_ARGS__);  \
    }                                                            \
    EXPORT_AS(spot_wrap_##name, name, CONDITION_VERSION)

// clang-format off
CONDITION_WAIT(pthread_cond_wait, (pthread_cond_t *condition, pthread_mutex_t *mutex), condition, mutex)
CONDITION_WAIT(pthread_cond_timedwait, (pthread_cond_t *condition, pthread_mutex_t *mutex, deadline until),
               condition, mutex, until)
// clang-format on

/* Unlike the others, these two pass an interruption on. */
#undef WAIT_CALL
#define WAIT_CALL SIGNALS_RESTARTING

// clang-format off
BLOCKING(int, sem_timedwait, (sem_t *semaphore, deadline until), semaphore, until)
#if __GLIBC_PREREQ(2, 30)
BLOCKING(int, sem_clockwait, (sem_t *semaphore, clockid_t clock, deadline until), semaphore, clock, until)
#endif
// clang-format on
