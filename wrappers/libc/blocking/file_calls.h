/* Wrappers that time a call on a file as blocking.h does, and count it too. Each file of them defines
 * WAIT_CALL(call) to make the call. */
#pragma once

#include "libcollect/io/io.h"
#include "wrappers/libc/blocking/blocking.h"
#include "wrappers/libc/file_callers.h"

/* A call in progress. */
struct file_call {
    struct wait wait; /* has no thread if the call is not counted */
    struct io_span span;
};

#define DECLARE_FILE_CALL(wrapper, symbol)                            \
    static const struct file_function wrapper##_function = {#symbol}; \
    REGISTER(file_functions, wrapper##_function);                     \
    DECLARE_BLOCKING(wrapper, symbol, NULL)

static inline __attribute__((always_inline)) void file_call_begin(struct file_call *call,
                                                                  const void *function)
{
    waits_begin(&call->wait, function, WAIT_FOR_WORLD);
    if (call->wait.thread)
        call->span = (struct io_span){call->wait.since_ns, 0, call->wait.thread->handled_signals};
}

/* What a descriptor stands for, after file_call_begin(). */
static inline struct io_object file_call_object(const struct file_call *call, int descriptor)
{
    return call->wait.thread ? io_object_of(call->wait.thread, descriptor, call->wait.since_ns)
                             : (struct io_object){0};
}

/* The same, and sees to it that no bytes go unseen in silence. */
static inline struct io_object file_call_object_for(const struct file_call *call, int descriptor,
                                                    enum io_operation operation)
{
    if (!call->wait.thread && operation <= IO_WRITE && *process_active && !thread_current)
        io_note_stray_call(descriptor);
    return file_call_object(call, descriptor);
}

/* False if the call is not counted. */
static inline bool file_call_end(struct file_call *call)
{
    if (!call->wait.thread)
        return false;
    call->span.time_ns = waits_end(&call->wait);
    return call->wait.thread == thread_self();
}

/* `result` is a number of bytes for a read or a write, unless it is negative. */
static inline void file_call_count(const struct file_call *call, struct io_object object,
                                   enum io_operation operation, long result)
{
    io_count(call->wait.thread, call->wait.function, object, operation,
             operation <= IO_WRITE && result > 0 ? result : 0, &call->span);
}

/* The body of a wrapper of `real`. The expression `before` gives a struct io_object, and `after` counts the
 * call. They may use `file_call`, and the second also that `object` and the call's `result`. */
#define FORWARD_FILE_CALL(real, before, after, ...)           \
    struct file_call file_call;                               \
    file_call_begin(&file_call, real);                        \
    __attribute__((unused)) struct io_object object = before; \
    __auto_type result = WAIT_CALL((real)(__VA_ARGS__));      \
    if (file_call_end(&file_call))                            \
        (after);                                              \
    return result

#define FILE_WRAPPER(wrapper, name, type, parameters, before, after, ...) \
    DECLARE_FILE_CALL(wrapper, name);                                     \
    EXPORT type wrapper parameters                                        \
    {                                                                     \
        __typeof__(&(wrapper)) real = blocking_real(&wrapper##_call);     \
        FORWARD_FILE_CALL(real, before, after, __VA_ARGS__);              \
    }

/* How a wrapper is exported: by its plain name; as an ordinary word (see BLOCKING_WORD); or in the version of
 * a newer libc, so that an older one does not seem to have it. */
#define AS_PLAIN(name, ...) FILE_WRAPPER(name, name, __VA_ARGS__)
#define IN_VERSION(version, name, ...) \
    FILE_WRAPPER(spot_wrap_##name, name, __VA_ARGS__) EXPORT_AS(spot_wrap_##name, name, version)
#define AS_WORD(...) IN_VERSION(FIRST_LIBC_VERSION, __VA_ARGS__)
#define FROM_2_28(...) IN_VERSION("GLIBC_2.28", __VA_ARGS__)
#define FROM_2_33(...) IN_VERSION("GLIBC_2.33", __VA_ARGS__)

#define NO_OBJECT ((struct io_object){0})

/* A whole wrapper of a call on the descriptor `file`, which is one of its parameters. */
#define ON_DESCRIPTOR(export, operation, type, name, parameters, ...)                 \
    export(name, type, parameters, file_call_object_for(&file_call, file, operation), \
           file_call_count(&file_call, object, operation, result), __VA_ARGS__)

/* Counts a call that gave this descriptor, or -1, for `name`. */
static inline void file_call_count_open(const struct file_call *call, int descriptor, const char *name)
{
    file_call_count(call, io_object_opened(call->wait.thread, descriptor, name), IO_OPEN, 0);
}

/* Makes a call that closes or replaces the descriptors from `first` to `last`. Another thread may get their
 * numbers before it returns. */
#define FORGETTING(first, last, call)          \
    __extension__({                            \
        unsigned first_ = first, last_ = last; \
        io_forget_descriptors(first_, last_);  \
        __auto_type closed_ = (call);          \
        io_forget_descriptors(first_, last_);  \
        closed_;                               \
    })
