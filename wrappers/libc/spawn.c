/* Calls that start a process. They run natively, since translated code cannot follow a clone(), and the child
 * inherits the signal mask that the program believes it has. */
#include "libcollect/base/interpose.h"
#include "libcollect/signals/signals.h"
#include "libcollect/waits/waits.h"

#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static struct thread *before_spawn(void)
{
    struct thread *thread = thread_self();
    if (thread) {
        thread_hold(thread);
        signals_expose_mask(thread);
        thread->is_spawning = true;
    }
    return thread;
}

static void after_spawn(struct thread *thread)
{
    /* A forked child has new state by now. */
    if (thread && thread == thread_self()) {
        thread->is_spawning = false;
        signals_hide_mask(thread);
        thread_release(thread);
    }
}

/* A thread that is cancelled in the call stays held for what is left of its life. A cleanup attribute would
 * abort it: libspot's copy of libgcc cannot take part in the unwinding of another copy. */
#define SPAWNING(call)                           \
    __extension__({                              \
        struct thread *spawner = before_spawn(); \
        __auto_type result = (call);             \
        after_spawn(spawner);                    \
        result;                                  \
    })

EXPORT pid_t fork(void)
{
    return SPAWNING(REAL(fork)());
}

EXPORT int system(const char *command)
{
    struct wait timing;
    waits_begin(&timing, REAL(system), WAIT_FOR_WORLD);
    int status = SPAWNING(REAL(system)(command));
    waits_end(&timing);
    return status;
}

EXPORT FILE *popen(const char *command, const char *mode)
{
    return SPAWNING(REAL(popen)(command, mode));
}

#define SPAWN_WRAPPER(name)                                                                                  \
    EXPORT int name(pid_t *pid, const char *file, const posix_spawn_file_actions_t *actions,                 \
                    const posix_spawnattr_t *attributes, char *const arguments[], char *const environment[]) \
    {                                                                                                        \
        return SPAWNING(REAL(name)(pid, file, actions, attributes, arguments, environment));                 \
    }
SPAWN_WRAPPER(posix_spawn)
SPAWN_WRAPPER(posix_spawnp)
