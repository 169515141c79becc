/* Names regions of a program, and limits its spot profile to the parts that matter. For C and C++.
 *
 * Without libspot.so in LD_PRELOAD these calls do nothing, and no library of spot's is linked in either
 * case. */
#ifndef SPOT_H
#define SPOT_H

#include <dlfcn.h>

union spot_entry {
    void *symbol;
    void (*plain)(void);
    void (*with_name)(const char *);
};

/* Looks a function up once. `*known` then holds its address, or its own if there is none. The null handle is
 * RTLD_DEFAULT, which has a name only under _GNU_SOURCE. */
static __inline__ union spot_entry spot_find_entry(const char *symbol, void **known)
{
    union spot_entry entry;
    entry.symbol = __atomic_load_n(known, __ATOMIC_RELAXED);
    if (!entry.symbol) {
        entry.symbol = dlsym(0, symbol);
        if (!entry.symbol) {
            dlerror();
            entry.symbol = known;
        }
        __atomic_store_n(known, entry.symbol, __ATOMIC_RELAXED);
    }
    if (entry.symbol == known)
        entry.symbol = 0;
    return entry;
}

/* A region lasts until spot_end() with the same text in the same thread. Regions nest. The text is read
 * during the call, so it may be in a buffer that is used again. */
static __inline__ void spot_begin(const char *name)
{
    static void *known;
    union spot_entry entry = spot_find_entry("spot_begin", &known);
    if (entry.symbol)
        entry.with_name(name);
}

static __inline__ void spot_end(const char *name)
{
    static void *known;
    union spot_entry entry = spot_find_entry("spot_end", &known);
    if (entry.symbol)
        entry.with_name(name);
}

/* These two act on all threads of the calling process and do not nest. With SPOT_PAUSED=1 a run starts
 * paused. */
static __inline__ void spot_pause(void)
{
    static void *known;
    union spot_entry entry = spot_find_entry("spot_pause", &known);
    if (entry.symbol)
        entry.plain();
}

static __inline__ void spot_resume(void)
{
    static void *known;
    union spot_entry entry = spot_find_entry("spot_resume", &known);
    if (entry.symbol)
        entry.plain();
}

#endif
