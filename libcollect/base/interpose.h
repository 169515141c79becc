/* Defining a function that hides another library's, and reaching the hidden one. */
#pragma once

#include <stdbool.h>

#define EXPORT __attribute__((visibility("default")))

/* Exports a wrapper under a hidden version of libc's, which only a call that was linked to libc binds to.
 * dlsym() passes it over. */
#define EXPORT_AS(wrapper, symbol, version) __asm__(".symver " #wrapper ", " #symbol "@" version);

/* libspot's own start and end, from the linker. */
extern const char __ehdr_start[] __attribute__((visibility("hidden")));
extern const char _end[] __attribute__((visibility("hidden")));

static inline bool interpose_is_own(const void *address)
{
    return (const char *)address >= __ehdr_start && (const char *)address < _end;
}

/* The definition of `name` that the program would have reached without spot, also in a library that was
 * opened with RTLD_LOCAL. NULL if there is none. Takes the loader's lock; preserves errno. */
void *interpose_find(const char *name);

/* Whether any loaded file but libspot defines it. Opens nothing, so it may be asked during a dlopen(). */
bool interpose_exists(const char *name);

/* Whether a file besides libc and libspot defines it. Likewise. */
bool interpose_is_replaced(const char *name);

/* libspot's wrapper for a function of libc, unless another file defines that too. Likewise. */
void *interpose_sole_wrapper(const char *name);

struct hidden_function {
    void *address;
    const char *name;
};

/* The hidden function of this name. Those in the libraries that the program starts with are looked up as spot
 * starts, since dlsym() is unsafe in a signal handler and clears dlerror(); others on first use. */
#define REAL(function)                                                                              \
    (__extension__({                                                                                \
        static struct hidden_function real_                                                         \
            __attribute__((used, section("hidden_functions"), aligned(16))) = {.name = #function};  \
        void *found_ = __atomic_load_n(&real_.address, __ATOMIC_RELAXED);                           \
        if (__builtin_expect(!found_, 0))                                                           \
            __atomic_store_n(&real_.address, found_ = interpose_find(#function), __ATOMIC_RELAXED); \
        (__typeof__(&(function)))found_;                                                            \
    }))

/* The same, but NULL until spot starts. */
#define REAL_ONCE_STARTED(function)                                                                \
    (__extension__({                                                                               \
        static struct hidden_function real_                                                        \
            __attribute__((used, section("hidden_functions"), aligned(16))) = {.name = #function}; \
        (__typeof__(&(function)))__atomic_load_n(&real_.address, __ATOMIC_RELAXED);                \
    }))

/* Looks those up, and from now on sends libspot's own calls straight to libc. A sanitizer, libfaketime or the
 * program may have replaced memcpy() or clock_gettime() by something that is not safe in a signal handler, or
 * that does not tell the truth. */
void interpose_start(void);
