/* The samples at the two ends of each stretch between ticks tell which code it lay in. Their rows are given
 * the work outside count windows, and the work that windows stand for. Where the two differ, windows have met
 * that code too often or too seldom, and the report corrects its counts. Needs the fingerprint's lock. */
#pragma once

#include "libcollect/fingerprint/counts/estimates.h"

#define MOST_ANCHORS 512

struct anchors {
    struct samples_row *last; /* of the tick that began this stretch, if it found the thread at work */
    unsigned count;
    struct anchor {
        struct samples_row *row;
        float share, work_ns; /* of its window */
    } in_windows[MOST_ANCHORS];
};

enum stretch_kind {
    STRETCH_NATIVE,
    STRETCH_WINDOW,
    STRETCH_IGNORED
};

/* Ends a stretch at this sample, which may be NULL. */
void anchors_add(struct anchors *anchors, struct samples_row *sample, enum stretch_kind kind,
                 uint64_t work_ns);

static inline bool anchors_are_full(const struct anchors *anchors)
{
    return anchors->count + 2 > MOST_ANCHORS;
}

/* At the end of an epoch, when it is known what its windows stand for. */
void anchors_book(struct anchors *anchors, struct extension extension);
