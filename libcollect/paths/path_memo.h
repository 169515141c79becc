/* Spares a wrapper that is called over and over from a few places its walk of the stack. A path is known
 * again by the return addresses that its walk found, which are read from where they were. */
#pragma once

#include "libcollect/state/modules.h"
#include "libcollect/state/thread.h"

#define MEMO_PATHS 32
#define MEMO_FRAMES 120

/* One thread's; starts as zeros. */
struct path_memo {
    uintptr_t frames[MEMO_PATHS]; /* 0 for a free place */
    unsigned latest, next;
    struct memo_path {
        uint64_t path, base;
        unsigned generation, count;
        uint32_t offsets[MEMO_FRAMES];
        uintptr_t returns[MEMO_FRAMES];
    } paths[MEMO_PATHS];
};

/* `frame` is the frame address of a function of libspot's that is running. False if its path is not known. If
 * a signal handler calls path_memo_learn() meanwhile, the answer is worthless. */
bool path_memo_recall(struct path_memo *memo, const struct thread *thread, uintptr_t frame, uint64_t *path);

/* Returns paths_of_wrapped_call(), and keeps it if it can. Needs the thread held and signals postponed. */
uint64_t path_memo_learn(struct path_memo *memo, struct thread *thread, uintptr_t frame);
