/* Sleeping until the rank asks for its file, ends, or the keeper is told to stop. Meanwhile a thread
 * keeps the segment's `stops` up to date. */
#pragma once

#include "libcollect/protocol/segment.h"

#include <pthread.h>
#include <stdbool.h>

struct watch {
    struct segment *segment;
    int segment_id;
    int pid;
    int rank_fd, signal_fd, request_fd; /* -1 where the system has none to give */
    _Atomic bool closing;
    pthread_t listener;
    uint64_t recorded_ns; /* the rank's, at the listener's last look */
};

/* The caller has blocked all signals. */
void watch_open(struct watch *watch, struct segment *segment, int segment_id);
void watch_close(struct watch *watch);

/* Returns by `until_ns` of CLOCK_MONOTONIC, or when something may have happened. True if that was a signal
 * which announces the end of the job. */
bool watch_sleep(struct watch *watch, uint64_t until_ns);

/* Whether the rank has ended or such a signal has come. Does not wait, and leaves it for watch_sleep(). */
bool watch_has_news(const struct watch *watch);

/* The process has ended, or runs another program. */
bool watch_rank_is_gone(const struct watch *watch);

/* Whether a rank that is gone ended by itself and not by a signal. Before Linux 6.15 only its parent can
 * know, and this is false. It may wait a moment. */
bool watch_rank_has_exited(const struct watch *watch);

/* Tells the rank that all its requests up to this one have been dealt with. */
void watch_answer(struct watch *watch, uint32_t request);

uint64_t watch_now_ns(void);
