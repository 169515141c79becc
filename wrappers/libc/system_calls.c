/* System calls that spot must know of, whether they come by their own functions or by syscall(). */
#include "libcollect/base/interpose.h"
#include "libcollect/base/kernel.h"
#include "libcollect/io/io.h"
#include "libcollect/lifecycle/lifecycle.h"
#include "libcollect/lifecycle/pressure.h"
#include "libcollect/signals/signals.h"
#include "libcollect/state/process.h"
#include "libcollect/state/restraint.h"
#include "wrappers/libc/code.h"

#include <linux/seccomp.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <unistd.h>

#ifndef PR_SET_SYSCALL_USER_DISPATCH
#define PR_SET_SYSCALL_USER_DISPATCH 59
#endif

/* libseccomp asks what the kernel supports by calls that must fail. */
static bool installs_filter(long operation, long flags, long filter)
{
    return operation == SECCOMP_SET_MODE_FILTER ? filter != 0
                                                : operation == SECCOMP_SET_MODE_STRICT && !flags;
}

static bool confines(long option, long mode, long filter)
{
    return (option == PR_SET_SECCOMP && (mode == SECCOMP_MODE_STRICT || filter)) ||
           (option == PR_SET_SYSCALL_USER_DISPATCH && mode) ||
           (option == PR_SET_TSC && mode == PR_TSC_SIGSEGV);
}

static bool limits_memory(long resource, long limit)
{
    return limit && ((int)resource == RLIMIT_AS || (int)resource == RLIMIT_DATA);
}

/* These two are inlined, so that each named wrapper is left with its own case. */
static inline __attribute__((always_inline)) void before_call(long number, long a, long b, long c, long d)
{
    if (number == SYS_mprotect)
        code_before_change((const void *)a, b, (int)c);
    else if (number == SYS_pkey_mprotect) /* a signal handler may read under no key but the default */
        code_before_change((const void *)a, b, (int)c & ~PROT_READ);
    else if ((number == SYS_seccomp && installs_filter(a, b, c)) ||
             (number == SYS_prctl && confines(a, b, c)))
        lifecycle_withdraw(
            "The program restricted what it may do, as with seccomp, and spot's own calls might have killed "
            "it. The profile ends there: the rest of the run is in no times, accesses or FLOPs.");
    else if (number == SYS_ptrace && a == PTRACE_TRACEME)
        lifecycle_withdraw(
            "The program asked to be traced, and would have stopped at each sample. The profile "
            "ends there: the rest of the run is in no times, accesses or FLOPs.");
    else if (number == SYS_rseq && a && (uint32_t)d != SEQUENCE_SIGNATURE)
        restraint_impose(NO_TRANSLATION, "The program has restartable sequences (rseq) of a kind that spot "
                                         "cannot find, so accesses and FLOPs stop there.");
}

static inline __attribute__((always_inline)) long after_call(long result, long number, long a, long b, long c)
{
    if (result != 0)
        return result;
    if (number == SYS_mprotect)
        code_after_change((const void *)a, b, (int)c);
    else if ((number == SYS_setrlimit && limits_memory(a, b)) ||
             (number == SYS_prlimit64 && limits_memory(b, c)))
        pressure_follow_limits();
    return 0;
}

/* Makes `call`, which comes down to the system call of this name with these first arguments. */
#define WATCHED(call, name, a, b, c)                              \
    (before_call(SYS_##name, (long)(a), (long)(b), (long)(c), 0), \
     after_call(call, SYS_##name, (long)(a), (long)(b), (long)(c)))

EXPORT int mprotect(void *address, size_t bytes, int protection)
{
    return (int)WATCHED(REAL(mprotect)(address, bytes, protection), mprotect, address, bytes, protection);
}

EXPORT int pkey_mprotect(void *address, size_t bytes, int protection, int key)
{
    return (int)WATCHED(REAL(pkey_mprotect)(address, bytes, protection, key), pkey_mprotect, address, bytes,
                        protection);
}

#define LIMIT_WRAPPERS(set, exchange, type)                                                              \
    EXPORT int set(__rlimit_resource_t resource, const struct type *limit)                               \
    {                                                                                                    \
        return (int)WATCHED(REAL(set)(resource, limit), setrlimit, resource, limit, 0);                  \
    }                                                                                                    \
    EXPORT int exchange(pid_t pid, enum __rlimit_resource resource, const struct type *limit,            \
                        struct type *old)                                                                \
    {                                                                                                    \
        return (int)WATCHED(REAL(exchange)(pid, resource, limit, old), prlimit64, pid, resource, limit); \
    }
LIMIT_WRAPPERS(setrlimit, prlimit, rlimit)
LIMIT_WRAPPERS(setrlimit64, prlimit64, rlimit64)

EXPORT long spot_wrap_ptrace(int request, pid_t pid, void *address, void *data)
{
    before_call(SYS_ptrace, request, pid, (long)address, (long)data);
    return REAL(ptrace)(request, pid, address, data);
}
EXPORT_AS(spot_wrap_ptrace, ptrace, FIRST_LIBC_VERSION)

static bool has_own_signal_stack(void)
{
    return thread_current && process_is_self();
}

EXPORT int sigaltstack(const stack_t *stack, stack_t *previous)
{
    return has_own_signal_stack() ? (int)kernel_to_errno(signals_set_stack(stack, previous))
                                  : REAL(sigaltstack)(stack, previous);
}

/* Allocators make these two calls as they start, when looking a function up could call them back. */
static long call_kernel(long number, long a, long b, long c, long d, long e, long f)
{
    __auto_type real = REAL_ONCE_STARTED(syscall);
    return real ? real(number, a, b, c, d, e, f)
                : kernel_to_errno(processor_call_kernel(number, a, b, c, d, e, f));
}

EXPORT int spot_wrap_prctl(int option, long a, long b, long c, long d)
{
    before_call(SYS_prctl, option, a, b, c);
    __auto_type real = REAL_ONCE_STARTED(prctl);
    return real ? real(option, a, b, c, d) : (int)kernel_to_errno(KERNEL(prctl, option, a, b, c, d));
}
EXPORT_AS(spot_wrap_prctl, prctl, FIRST_LIBC_VERSION)

__attribute__((noinline)) static long call_watched(long number, long a, long b, long c, long d, long e,
                                                   long f)
{
    if (number == SYS_rt_sigaction && d == sizeof(uint64_t))
        return kernel_to_errno(
            signals_set_kernel_action((int)a, (const struct kernel_action *)b, (struct kernel_action *)c));
    if (number == SYS_sigaltstack && has_own_signal_stack())
        return kernel_to_errno(signals_set_stack((const stack_t *)a, (stack_t *)b));
    if ((number == SYS_io_submit || number == SYS_io_uring_enter) && thread_self() &&
        thread_current->activity == ACTIVITY_WORK)
        io_note_gap(IO_GAP_RAW_CALLS);
    if (number == SYS_mlockall)
        return mlockall((int)a);
    before_call(number, a, b, c, d);
    return after_call(SIGNALS_RESTARTING(call_kernel(number, a, b, c, d, e, f)), number, a, b, c);
}

/* close() must never be repeated. */
__attribute__((noinline)) static long call_closing(long number, unsigned first, unsigned last, long a, long b,
                                                   long c)
{
    io_forget_descriptors(first, last);
    long result = call_kernel(number, a, b, c, 0, 0, 0);
    io_forget_descriptors(first, last);
    return result;
}

/* Reads the descriptor `from` and writes `to`. Either may be -1. */
__attribute__((noinline)) static long call_moving(int from, int to, long number, long a, long b, long c,
                                                  long d, long e, long f)
{
    struct thread *thread = thread_self();
    if (!thread_current)
        io_note_stray_call(from >= 0 ? from : to);
    if (!thread || thread->busy)
        return call_watched(number, a, b, c, d, e, f);
    struct io_span span = io_span_from_now(thread);
    struct io_object source = io_object_of(thread, from, span.since_ns),
                     target = io_object_of(thread, to, span.since_ns);
    long result = call_watched(number, a, b, c, d, e, f);
    span.time_ns = (clock_ns() - span.since_ns) / (from >= 0 && to >= 0 ? 2 : 1);
    const void *function = REAL_ONCE_STARTED(syscall);
    io_count(thread, function, source, IO_READ, result > 0 ? result : 0, &span);
    io_count(thread, function, target, IO_WRITE, result > 0 ? result : 0, &span);
    return result;
}

/* A call that returns on another stack must find no frame of spot's. */
EXPORT long spot_wrap_syscall(long number, long a, long b, long c, long d, long e, long f)
{
    if (!*process_active || number == SYS_clone || number == SYS_clone3 || number == SYS_rt_sigreturn)
        return call_kernel(number, a, b, c, d, e, f);
    if (number == SYS_close || number == SYS_close_range)
        return call_closing(number, a, number == SYS_close ? a : b, a, b, c);
    if (IS_DUP_ONTO(number))
        return call_closing(number, b, b, a, b, c);
    if (number == SYS_read || number == SYS_pread64 || number == SYS_readv || number == SYS_preadv ||
        number == SYS_preadv2)
        return call_moving((int)a, -1, number, a, b, c, d, e, f);
    if (number == SYS_write || number == SYS_pwrite64 || number == SYS_writev || number == SYS_pwritev ||
        number == SYS_pwritev2)
        return call_moving(-1, (int)a, number, a, b, c, d, e, f);
    if (number == SYS_copy_file_range || number == SYS_splice)
        return call_moving((int)a, (int)c, number, a, b, c, d, e, f);
    if (number == SYS_sendfile)
        return call_moving((int)b, (int)a, number, a, b, c, d, e, f);
    return call_watched(number, a, b, c, d, e, f);
}
EXPORT_AS(spot_wrap_syscall, syscall, FIRST_LIBC_VERSION)
