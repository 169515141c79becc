/* Whether this process is being profiled, and whether it is about to end. Safe in signal handlers. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

/* Points at a flag that reads as false before spot has started, after it has ended, and in a forked child. */
extern volatile bool *process_active;

/* That of the profiled process; 0 where spot has not started, or has left for good. */
extern pid_t process_id;

/* A sanitizer has its own allocator, and shadow memory that dwarfs the program's. */
extern bool process_has_sanitizer;

/* False in a vfork child, which shares the profiled process's memory. */
bool process_is_self(void);

/* One thread at a time ends the process. The first never returns if the process is dying. */
void process_begin_ending(void);
void process_finish_ending(void);

/* Holds the thread back while another one is ending the process, and for good if that is dying. */
void process_wait_for_ending(void);

/* It is being ended by a signal, so that every other thread should stand still. */
void process_mark_dying(void);
bool process_is_dying(void);

/* In a forked child. */
void process_forget_ending(void);
