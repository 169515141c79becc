/* The parts of the collector, which follow the life of the process and its threads. */
#pragma once

#include "common/registry.h"
#include "libcollect/arch/registers.h"
#include "libcollect/state/thread.h"

/* One tick of a thread's CPU-time timer. */
struct sample {
    const struct registers *registers; /* the program's own, also when it was running translated */
    uint64_t code;
    uint64_t function; /* the code id of its first instruction, where that is known; else `code` */
    uint64_t path;
    uint64_t cpu_ns;  /* since the thread's last tick */
    bool has_slept;   /* likewise */
    uint64_t time_ns; /* what it adds to `samples` */
};

/* A part of the collector joins with REGISTER(collector_parts, its_part). Every hook is optional. */
struct collector_part {
    /* Before the first thread starts, outside signal handlers. Not again in a forked child. */
    void (*start_process)(void);
    /* In the new thread, under thread_hold(). In a forked child the forking thread starts anew. */
    void (*start_thread)(struct thread *thread);
    /* In the signal handler, first of all at each tick of a thread that is not held. */
    void (*begin_tick)(void);
    /* In the signal handler, never while the thread is held. */
    void (*sample)(struct thread *thread, const struct sample *sample);
    /* The same, for a tick that is not recorded: while paused or in a trace window. */
    void (*skip_sample)(struct thread *thread);
    /* With what has just been added to `waits` at a place. Called like `sample` or `flush_thread`, or under
     * thread_hold(). */
    void (*wait)(struct thread *thread, const struct waits_row *added);
    /* Brings the thread's rows up to date. Called in the thread before it ends, and for every live thread
     * when the process ends or execs: then `thread` may be another one that still runs, the caller may be a
     * signal handler, and it may come more than once. */
    void (*flush_thread)(struct thread *thread);
    /* In the thread, last of all. */
    void (*end_thread)(struct thread *thread);
};
DECLARE_REGISTRY(collector_parts, struct collector_part);
