/* Windows of translated execution, as the rest of the collector sees them. The fingerprint sets these calls
 * when the process starts; until then, and in a build without a translator, they do nothing. */
#pragma once

#include <stdbool.h>
#include <ucontext.h>

struct registers;
struct samples_row;
struct thread;

/* Where a tick has found the program. */
struct tick_place {
    const struct registers *registers;
    struct samples_row *work; /* of its sample, if it took one and the thread is at work */
};

struct translation {
    /* Returns to its caller in native code. Does nothing in a thread that already runs natively. */
    void (*leave)(void);

    /* Returns to its caller in translated code if a window is open. Preserves errno. libspot's own
     * instructions may thus run translated; they are never counted, but what they call in libc is. */
    void (*enter)(void);

    /* For signal handlers, first of all: if the signal came in translated code, rewrites `context` to the
     * native state that it stands for, and returns true. */
    bool (*interrupt)(struct thread *thread, ucontext_t *context);

    /* For signal handlers, last of all: makes `context` continue in translated code if a window is open. */
    void (*resume)(struct thread *thread, ucontext_t *context);

    /* Opens and closes windows, between those two calls. */
    void (*tick)(struct thread *thread, struct tick_place place, bool was_translated);

    /* The thread has long been running natively, whatever its window: its counts are not exact. */
    void (*lose_thread)(struct thread *thread);

    /* Whether tracing is slowing the thread in a run whose times should be native. */
    bool (*distorts)(const struct thread *thread);

    /* Whether a native context is at arithmetic on subnormal numbers. Needs the translator's decoder. */
    bool (*meets_subnormal)(const ucontext_t *context);

    /* Gives the allowance for short runs anew, from this moment, at which all ranks are in step. */
    void (*restart_schedule)(void);

    /* After modules_generation has changed: makes every thread drop its translations before its next indirect
     * branch. */
    void (*forget_code)(void);

    /* Once translation is restrained: has the threads give its memory back, and waits a little for those that
     * run. */
    void (*release_all)(void);

    /* In a forked child, unmaps that of the parent's threads. */
    void (*abandon_all)(void);
};

extern struct translation translation __attribute__((visibility("hidden")));
