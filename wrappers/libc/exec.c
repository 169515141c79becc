/* Calls that end the process or replace its program without running exit handlers. */
#include "libcollect/base/interpose.h"
#include "libcollect/lifecycle/lifecycle.h"
#include "libcollect/sampler/sampler.h"
#include "libcollect/signals/signals.h"
#include "libcollect/signals/tick_timer.h"
#include "libcollect/state/process.h"

#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <unistd.h>

EXPORT void _exit(int status)
{
    lifecycle_end(ENDING_EXIT, 0);
    REAL(_exit)(status);
    __builtin_unreachable();
}

EXPORT void _Exit(int status)
{
    _exit(status);
}

/* Returns the thread to resume if the exec fails. A tick that came later would kill the new program. */
static struct thread *before_exec(void)
{
    struct thread *thread = thread_self();
    if (!process_is_self())
        return NULL;
    if (thread) {
        thread_hold(thread);
        tick_timer_stop(thread);
        signals_expose_mask(thread);
    }
    lifecycle_end(ENDING_EXEC, 0);
    return thread;
}

static int after_exec(struct thread *thread, int result)
{
    int saved_errno = errno;
    lifecycle_continue();
    if (thread) {
        signals_hide_mask(thread);
        sampler_start(thread);
        thread_release(thread);
    }
    errno = saved_errno;
    return result;
}

#define EXEC(call)                              \
    (__extension__({                            \
        struct thread *thread_ = before_exec(); \
        after_exec(thread_, call);              \
    }))

EXPORT int execve(const char *path, char *const arguments[], char *const environment[])
{
    return EXEC(REAL(execve)(path, arguments, environment));
}

EXPORT int execvpe(const char *file, char *const arguments[], char *const environment[])
{
    return EXEC(REAL(execvpe)(file, arguments, environment));
}

EXPORT int fexecve(int descriptor, char *const arguments[], char *const environment[])
{
    return EXEC(REAL(fexecve)(descriptor, arguments, environment));
}

#if __GLIBC_PREREQ(2, 34)
EXPORT int execveat(int folder, const char *path, char *const arguments[], char *const environment[],
                    int flags)
{
    return EXEC(REAL(execveat)(folder, path, arguments, environment, flags));
}
#endif

EXPORT int execv(const char *path, char *const arguments[])
{
    return EXEC(REAL(execv)(path, arguments));
}

EXPORT int execvp(const char *file, char *const arguments[])
{
    return EXEC(REAL(execvp)(file, arguments));
}

enum list_form {
    EXEC_BY_PATH,
    EXEC_BY_SEARCH,
    EXEC_WITH_ENVIRONMENT
};

static int exec_list(enum list_form form, const char *file, const char *first, va_list rest)
{
    size_t count = 1;
    va_list counted;
    va_copy(counted, rest);
    for (const char *argument = first; argument; argument = va_arg(counted, const char *))
        count++;
    va_end(counted);
    char *arguments[count];
    arguments[0] = (char *)first;
    for (size_t i = 1; i < count; i++)
        arguments[i] = va_arg(rest, char *);
    if (form == EXEC_WITH_ENVIRONMENT)
        return execve(file, arguments, va_arg(rest, char *const *));
    return form == EXEC_BY_SEARCH ? execvp(file, arguments) : execv(file, arguments);
}

#define LIST_WRAPPER(name, form)                              \
    EXPORT int name(const char *file, const char *first, ...) \
    {                                                         \
        va_list rest;                                         \
        va_start(rest, first);                                \
        int result = exec_list(form, file, first, rest);      \
        va_end(rest);                                         \
        return result;                                        \
    }
LIST_WRAPPER(execl, EXEC_BY_PATH)
LIST_WRAPPER(execlp, EXEC_BY_SEARCH)
LIST_WRAPPER(execle, EXEC_WITH_ENVIRONMENT)
