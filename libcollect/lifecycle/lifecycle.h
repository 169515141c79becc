/* The life of the profiled process, and the parts that follow it. */
#pragma once

#include "common/registry.h"
#include "libcollect/arch/registers.h"
#include "libcollect/protocol/segment.h"
#include "libcollect/state/thread.h"

/* One tick of a thread's CPU-time timer. */
struct sample {
    const struct registers *registers; /* the program's own, also when it was running translated */
    uint64_t code;
    uint64_t path;
    uint64_t cpu_ns; /* since the thread's last tick */
};

/* A part of the collector joins with REGISTER(collector_parts, its_part). Every hook is optional. */
struct collector_part {
    /* Before the first thread starts, outside signal handlers. Not again in a forked child. */
    void (*start_process)(void);
    /* In the new thread, under thread_hold(). In a forked child the forking thread starts anew. */
    void (*start_thread)(struct thread *thread);
    /* In the signal handler, never while the thread is held. */
    void (*sample)(struct thread *thread, const struct sample *sample);
    /* The same, for a tick that is not recorded: while paused or in a trace window. */
    void (*skip_sample)(struct thread *thread);
    /* Brings the thread's rows up to date. Called in the thread before it ends, and for every live thread
     * when the process ends or execs: then `thread` may be another one that still runs, the caller may be a
     * signal handler, and it may come more than once. */
    void (*flush_thread)(struct thread *thread);
    /* In the thread, last of all. */
    void (*end_thread)(struct thread *thread);
};
DECLARE_REGISTRY(collector_parts, struct collector_part);

/* Starts the collector unless that has been tried. For wrappers that may run before libspot's constructor. */
void process_start(void);

/* Lets the launcher give the rank until MPI does. */
void process_expect_mpi(enum mpi_sign sign);

/* Once MPI is initialised; both are 0 if it cannot be asked. Makes even the child of a profiled program leave
 * a file. */
void process_set_rank(int rank, int size);

/* Has the file written and waits for it. Safe in a signal handler. Recording goes on except after
 * ENDING_EXIT. */
void process_end(enum ending ending, int signal);

/* For each tick: starts the keeper once the process has earned a file, and holds the thread back while
 * another one is ending the process. */
void process_tick(void);

/* Whether the process is being ended by a signal, so that every other thread should stand still. */
bool process_is_dying(void);

/* Ends the profile here, with this constant sentence, and makes no system call of spot's own from then on.
 * If there are other threads, signals still pass through spot, which takes rt_sigprocmask and getpid. */
void process_withdraw(const char *reason);

/* Undoes process_end(ENDING_EXEC) when the exec has failed. */
void process_continue(void);

/* Prints "spot: ..." on standard error, on rank 0 alone where the launcher tells ranks apart. Understands
 * only %s. Safe in a signal handler. */
void process_warn(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* False in a vfork child, which shares the profiled process's memory. */
bool process_is_self(void);
