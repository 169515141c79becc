/* Wrappers that time a libc function in which a thread may block. */
#pragma once

#include "common/registry.h"
#include "libcollect/base/interpose.h"
#include "libcollect/waits/waits.h"

/* All are looked up when libspot is loaded, because the first call may come from a signal handler. */
struct blocking_call {
    const char *name;
    const char *version; /* NULL for the default one */
    void *real;
};
DECLARE_REGISTRY(blocking_calls, struct blocking_call);

void *blocking_resolve(struct blocking_call *call);

static inline void *blocking_real(struct blocking_call *call)
{
    void *real = __atomic_load_n(&call->real, __ATOMIC_RELAXED);
    return __builtin_expect(real != NULL, 1) ? real : blocking_resolve(call);
}

#define DECLARE_BLOCKING(wrapper, symbol, symbol_version)                                      \
    static struct blocking_call wrapper##_call = {.name = #symbol, .version = symbol_version}; \
    REGISTER(blocking_calls, wrapper##_call)

/* The body of a wrapper. A call that `cannot_block` is not even timed. Each file of wrappers defines
 * WAIT_KIND, and WAIT_CALL(call) to make the call. Nothing is undone if the call is cancelled, so that needs
 * no unwinder of libspot's. */
#define FORWARD_BLOCKING(wrapper, cannot_block, ...)              \
    __typeof__(&(wrapper)) real = blocking_real(&wrapper##_call); \
    if (!thread_self() || (cannot_block))                         \
        return WAIT_CALL(real(__VA_ARGS__));                      \
    struct wait timing;                                           \
    waits_begin(&timing, real, WAIT_KIND);                        \
    __auto_type result = WAIT_CALL(real(__VA_ARGS__));            \
    waits_end(&timing);                                           \
    return result

/* BLOCKING_UNLESS(condition, int, ppoll, (parameters), arguments...) defines a whole wrapper. */
#define BLOCKING_UNLESS(cannot_block, type, name, parameters, ...) \
    DECLARE_BLOCKING(name, name, NULL);                            \
    EXPORT type name parameters                                    \
    {                                                              \
        FORWARD_BLOCKING(name, cannot_block, __VA_ARGS__);         \
    }

#define BLOCKING(...) BLOCKING_UNLESS(false, __VA_ARGS__)

/* For a name that is an ordinary word, such as select or wait: a library of the program's may have a function
 * or a variable of its own by that name, and must keep it. */
#define BLOCKING_WORD_UNLESS(cannot_block, type, name, parameters, ...) \
    DECLARE_BLOCKING(spot_wrap_##name, name, NULL);                     \
    EXPORT type spot_wrap_##name parameters                             \
    {                                                                   \
        FORWARD_BLOCKING(spot_wrap_##name, cannot_block, __VA_ARGS__);  \
    }                                                                   \
    EXPORT_AS(spot_wrap_##name, name, FIRST_LIBC_VERSION)

#define BLOCKING_WORD(...) BLOCKING_WORD_UNLESS(false, __VA_ARGS__)
