/* What the collector must know of the processor as it is compiled. Only this header asks which one that is;
 * for all else the build chooses a folder.
 *
 * Each processor's native.h defines the inline functions below, and these:
 *
 *   REGISTER_COUNT             its general registers, in DWARF's numbering
 *   REGISTER_SP, REGISTER_FP   the stack pointer and the frame pointer among them
 *   REGISTER_ARGUMENTS         a list of those that hold a function's first three arguments
 *   RETURN_ADDRESS_MASK        the bits of a saved return address that are its address
 *   CALLS_PUSH_RETURN_ADDRESS  whether a call leaves that on the stack, just below its caller's frame
 *   SMALLEST_PAGE_BYTES        every size of page that Linux may use is a multiple of it
 *   DETOUR_JUMP_BYTES          see detour.h
 *   SEQUENCE_SIGNATURE         what glibc, librseq and tcmalloc put before a restartable sequence's handler
 *   FIRST_LIBC_VERSION         the symbol version of glibc's oldest functions
 *   CONDITION_VERSION          that of the condition variables in use since 2003
 *   SPLICE_VERSION             that of splice()
 *   FALLOCATE_VERSION          that of fallocate()
 *   PATIENT_KERNEL             major x 100 + minor of the first Linux whose CPU timers wait for a system call
 *   FOR_EACH_CPU               before a hot function: compiles it once more for newer models, if that pays */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Returns the call's result, or minus its error number. */
static inline long processor_call_kernel(long number, long a, long b, long c, long d, long e, long f);

/* A counter of wall time that is cheaper to read than the kernel's clock. Only if it has a source, below. */
static inline uint64_t processor_time_stamp(void);

/* The registers of the function that this is inlined in, as far as unwinding needs them. */
static inline __attribute__((always_inline)) void processor_capture(uintptr_t *general, uintptr_t *pc);

/* For spot's handlers: the kernel leaves alignment checks on if the program has asked for them. */
static inline void processor_allow_misalignment(void);

#if defined(__x86_64__)
#include "libcollect/arch/x86_64/inline/native.h"
#elif defined(__aarch64__)
#include "libcollect/arch/aarch64/inline/native.h"
#else
#error "spot does not know this processor; it needs a folder in libcollect/arch"
#endif

struct time_stamp_source {
    const char *name;  /* among the kernel's clock sources; NULL if spot reads no such counter here */
    bool is_invariant; /* the processor says that it keeps its rate in every state */
};
struct time_stamp_source processor_time_stamp_source(void);

/* Around spot's arithmetic outside signal handlers, which must neither trap nor leave an exception flag set.
 */
uint64_t processor_hold_floating_point(void);
void processor_release_floating_point(uint64_t held);

/* Calls the function with the stack pointer at `top`. */
__attribute__((visibility("hidden"))) void processor_call_on_stack(void *argument, void (*function)(void *),
                                                                   char *top);
