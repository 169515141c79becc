/* What the GOMP_* wrappers share: finding the runtime that a call was meant for, and passing arguments on.
 *
 * A process may hold several runtimes, as when Python packages each bring a copy of libgomp. A call that went
 * to the wrong one would give wrong results, since omp_get_thread_num() still goes to the right one. */
#pragma once

#include "libcollect/base/interpose.h"
#include "wrappers/openmp/regions.h"

typedef uintptr_t word;

enum gomp_entry {
#define GOMP_ENTRY(name) ENTRY_##name,
#include "wrappers/openmp/gomp.def"
    ENTRY_omp_get_num_threads,
    ENTRY_COUNT
};

struct gomp_runtime {
    void *entries[ENTRY_COUNT]; /* never NULL */
    bool has_ompt;              /* LLVM's or Intel's, standing in for libgomp: it reports by itself */
};

/* The runtime that the program started with, which serves every caller. NULL if there is none, or until the
 * first call. */
extern const struct gomp_runtime *_Atomic gomp_global_runtime;

const struct gomp_runtime *gomp_find_runtime(uintptr_t caller);

/* The runtime that the code at `caller` is linked to. Preserves errno. */
static inline const struct gomp_runtime *gomp_runtime_of(uintptr_t caller)
{
    const struct gomp_runtime *runtime = atomic_load_explicit(&gomp_global_runtime, memory_order_acquire);
    return __builtin_expect(runtime != NULL, 1) ? runtime : gomp_find_runtime(caller);
}

/* The runtime whose body or task the thread is running: a tail call from there leaves no other trace of it.
 */
extern __thread const struct gomp_runtime *gomp_current_runtime;

/* The thread that should record a call from `site`, or NULL if the wrapper only forwards it. */
static inline struct thread *gomp_observer(const struct gomp_runtime *runtime, uintptr_t site)
{
    struct thread *thread = openmp_self();
    if (!thread || openmp_in_runtime(thread->activity))
        return NULL;
    if (!runtime->has_ompt)
        return thread;
    thread->openmp->forwarded_site = site;
    return NULL;
}

/* Starts the definition of a wrapper. It is exported under hidden versions alone, so that dlsym() finds the
 * real function or none: libspot's first, for references without a version, then libgomp's and LLVM's. */
#define GOMP_WRAPPER(type, name)                                                                            \
    __asm__(".irp version, SPOT_MPI, GOMP_1.0, GOMP_2.0, GOMP_3.0, GOMP_4.0, GOMP_4.5, GOMP_5.0, OMP_3.0, " \
            "VERSION\n"                                                                                     \
            ".globl spot_wrap_" #name "_\\version\n"                                                        \
            ".set spot_wrap_" #name "_\\version, " #name "\n"                                               \
            ".symver spot_wrap_" #name "_\\version, " #name "@\\version\n"                                  \
            ".endr");                                                                                       \
    __attribute__((used)) static type name

/* The instruction that called the wrapper. */
#define CALL_SITE ((uintptr_t)__builtin_return_address(0) - 1)

#define FORWARD(runtime, name) ((__typeof__(&(name)))(runtime)->entries[ENTRY_##name])

/* Declares n words as parameters, and passes them on. */
#define PARAMETERS(n) GOMP_WORDS_##n(word, void)
#define ARGUMENTS(n) GOMP_WORDS_##n(, )
// clang-format off
// NOLINTBEGIN(bugprone-macro-parentheses)
#define GOMP_WORDS_0(type, none) none
#define GOMP_WORDS_1(type, none) type w1
#define GOMP_WORDS_2(type, none) GOMP_WORDS_1(type, none), type w2
#define GOMP_WORDS_3(type, none) GOMP_WORDS_2(type, none), type w3
#define GOMP_WORDS_4(type, none) GOMP_WORDS_3(type, none), type w4
#define GOMP_WORDS_5(type, none) GOMP_WORDS_4(type, none), type w5
#define GOMP_WORDS_6(type, none) GOMP_WORDS_5(type, none), type w6
#define GOMP_WORDS_7(type, none) GOMP_WORDS_6(type, none), type w7
#define GOMP_WORDS_8(type, none) GOMP_WORDS_7(type, none), type w8
#define GOMP_WORDS_9(type, none) GOMP_WORDS_8(type, none), type w9
#define GOMP_WORDS_10(type, none) GOMP_WORDS_9(type, none), type w10
#define GOMP_WORDS_24(type, none) GOMP_WORDS_10(type, none), type w11, type w12, type w13, type w14, type w15, type w16, type w17, \
    type w18, type w19, type w20, type w21, type w22, type w23, type w24
// NOLINTEND(bugprone-macro-parentheses)
// clang-format on
