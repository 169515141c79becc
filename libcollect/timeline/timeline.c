#include "libcollect/timeline/timeline.h"

#include "libcollect/base/kernel.h"
#include "libcollect/base/memory.h"
#include "libcollect/protocol/interval_rows.h"
#include "libcollect/protocol/segment.h"
#include "libcollect/state/parts.h"
#include "libcollect/state/recording.h"
#include "libcollect/state/rows.h"

#include <sys/param.h>

/* A layer gives every interval this many more rows. A thread gets the next one when an interval is full. */
static const unsigned char layer_rows[] = {2, 2, 4, 8, 16, 32};
#define LAYERS (sizeof layer_rows / sizeof *layer_rows)

/* The keeper sums the threads of a rank that has many, so each but the first few can do with less. */
#define THREADS_WITH_ALL_LAYERS 4
#define FEWER_LAYERS 4

/* A slot is an interval's place in the thread's arrays, from 0 for the one in which the process started. */
struct timeline_thread {
    _Atomic bool locked; /* against a flush from another thread */
    unsigned layer_count;
    uint64_t width_ns;
    struct timeline_times_row *layers[LAYERS];
    struct timeline_work_row *work;
    struct timeline_times_row *listed[MOST_INTERVAL_ROWS]; /* see list_rows() */
};

/* When the process started, since 1970, and what makes such a time of clock_ns(). */
static uint64_t start_ns, wall_offset_ns;

static uint64_t wall_time_ns(uint64_t raw_ns)
{
    return MAX(raw_ns + wall_offset_ns, start_ns);
}

static size_t slot_at(const struct timeline_thread *timeline, uint64_t wall_ns)
{
    return (wall_ns - (start_ns & -timeline->width_ns)) / timeline->width_ns;
}

/* Puts the slot's rows in `listed`, and returns their number. */
static size_t list_rows(struct timeline_thread *timeline, size_t slot)
{
    size_t count = 0;
    for (unsigned layer = 0; layer < timeline->layer_count; layer++)
        for (unsigned i = 0; i < layer_rows[layer]; i++)
            timeline->listed[count++] = &timeline->layers[layer][slot * layer_rows[layer] + i];
    return count;
}

static bool add_layer(struct thread *thread)
{
    struct timeline_thread *timeline = thread->timeline;
    unsigned layer = timeline->layer_count;
    if (layer == (thread->number < THREADS_WITH_ALL_LAYERS ? LAYERS : FEWER_LAYERS))
        return false;
    timeline->layers[layer] =
        rows_claim_spare(thread, TABLE_timeline_times, (size_t)TIMELINE_INTERVALS * layer_rows[layer]);
    timeline->layer_count += timeline->layers[layer] != NULL;
    return timeline->layers[layer];
}

/* Both take any time in the interval for its id. */
static void put_time(struct thread *thread, struct timeline_times_row *added)
{
    struct timeline_thread *timeline = thread->timeline;
    added->interval = interval_at(added->interval, timeline->width_ns);
    size_t slot = slot_at(timeline, added->interval), count;
    if (slot >= TIMELINE_INTERVALS)
        return;
    do {
        count = list_rows(timeline, slot);
        if (interval_rows_put(timeline->listed, count, added))
            return;
    } while (add_layer(thread));
    interval_rows_squeeze(timeline->listed, count, added);
}

static void put_work(struct timeline_thread *timeline, const struct timeline_work_row *added,
                     uint64_t wall_ns)
{
    size_t slot = slot_at(timeline, wall_ns);
    if (slot >= TIMELINE_INTERVALS)
        return;
    struct timeline_work_row *row = &timeline->work[slot];
    row->interval = interval_at(wall_ns, timeline->width_ns);
    row->flops += added->flops;
    row->window_ns += added->window_ns;
    row->native_flops += added->native_flops;
    row->outside_ns += added->outside_ns;
}

/* Rows only ever move to a lower slot, which has been dealt with by then. */
static void widen_slot(struct thread *thread, size_t slot)
{
    struct timeline_thread *timeline = thread->timeline;
    for (unsigned layer = 0; layer < timeline->layer_count; layer++) {
        for (unsigned i = 0; i < layer_rows[layer]; i++) {
            struct timeline_times_row *row = &timeline->layers[layer][slot * layer_rows[layer] + i];
            if (row->interval && slot_at(timeline, row->interval) == slot) {
                row->interval = interval_at(row->interval, timeline->width_ns);
            } else if (row->interval) {
                struct timeline_times_row moved = *row;
                *row = (struct timeline_times_row){0};
                put_time(thread, &moved);
            }
        }
    }
    if (timeline->work && timeline->work[slot].interval) {
        struct timeline_work_row moved = timeline->work[slot];
        timeline->work[slot] = (struct timeline_work_row){0};
        put_work(timeline, &moved, moved.interval);
    }
}

/* Locks the thread's timeline and makes it reach `wall_ns`. False if it has none, or is being flushed. */
static bool acquire(struct thread *thread, uint64_t wall_ns)
{
    struct timeline_thread *timeline = thread->timeline;
    if (!timeline || !kernel_try_lock(&timeline->locked))
        return false;
    if (slot_at(timeline, wall_ns) >= TIMELINE_INTERVALS) {
        timeline->width_ns = interval_width_for(start_ns, wall_ns);
        for (size_t slot = 0; slot < TIMELINE_INTERVALS; slot++)
            widen_slot(thread, slot);
    }
    return true;
}

static uint64_t overlap_ns(struct recording_gap gap, uint64_t from_ns, uint64_t until_ns)
{
    from_ns = MAX(from_ns, gap.from_ns);
    until_ns = MIN(until_ns, gap.until_ns);
    return until_ns > from_ns ? until_ns - from_ns : 0;
}

static uint64_t take_share(uint64_t *left, uint64_t part_ns, uint64_t whole_ns)
{
    uint64_t share = *left ? (uint64_t)((unsigned __int128)*left * part_ns / whole_ns) : 0;
    *left -= share;
    return share;
}

/* Moves the share of `left` that `part_ns` is of `whole_ns` to the interval of `wall_ns`. */
static void put_share(struct thread *thread, struct timeline_times_row *left, uint64_t wall_ns,
                      uint64_t part_ns, uint64_t whole_ns)
{
    struct timeline_times_row share = {.interval = wall_ns,
                                       .code = left->code,
                                       .path = left->path,
                                       .activity = left->activity,
                                       .samples = take_share(&left->samples, part_ns, whole_ns),
                                       .time_ns = take_share(&left->time_ns, part_ns, whole_ns),
                                       .kernel_ns = take_share(&left->kernel_ns, part_ns, whole_ns),
                                       .blocked_ns = take_share(&left->blocked_ns, part_ns, whole_ns),
                                       .preempted_ns = take_share(&left->preempted_ns, part_ns, whole_ns),
                                       .traced_ns = take_share(&left->traced_ns, part_ns, whole_ns)};
    if (interval_row_ns(&share) || share.samples)
        put_time(thread, &share);
}

void timeline_add_time(struct thread *thread, const struct timeline_times_row *amounts, uint64_t from_ns,
                       uint64_t until_ns)
{
    if ((!interval_row_ns(amounts) && !amounts->samples) || !acquire(thread, wall_time_ns(until_ns)))
        return;
    uint64_t width_ns = thread->timeline->width_ns;
    from_ns = MAX(MIN(from_ns, until_ns - 1), MIN(start_ns - wall_offset_ns, until_ns - 1));
    struct recording_gap gap = recording_last_gap();
    if (overlap_ns(gap, from_ns, until_ns) == until_ns - from_ns)
        gap = (struct recording_gap){0};
    struct timeline_times_row left = *amounts;
    for (uint64_t left_ns = until_ns - from_ns - overlap_ns(gap, from_ns, until_ns); left_ns;) {
        uint64_t wall_ns = wall_time_ns(from_ns);
        uint64_t end_ns = MIN(from_ns + width_ns - (wall_ns & (width_ns - 1)), until_ns);
        uint64_t part_ns = end_ns - from_ns - overlap_ns(gap, from_ns, end_ns);
        put_share(thread, &left, wall_ns, part_ns, left_ns);
        left_ns -= part_ns;
        from_ns = end_ns;
    }
    kernel_unlock(&thread->timeline->locked);
}

void timeline_add_work(struct thread *thread, const struct timeline_work_row *amounts, uint64_t at_ns)
{
    if (!acquire(thread, wall_time_ns(at_ns)))
        return;
    struct timeline_thread *timeline = thread->timeline;
    if (!timeline->work)
        timeline->work = rows_claim_spare(thread, TABLE_timeline_work, TIMELINE_INTERVALS);
    if (timeline->work)
        put_work(timeline, amounts, wall_time_ns(at_ns));
    kernel_unlock(&timeline->locked);
}

bool timeline_has_turned(uint64_t from_ns, uint64_t until_ns)
{
    uint64_t wall_ns = wall_time_ns(until_ns);
    return (wall_time_ns(from_ns) ^ wall_ns) >= interval_width_for(start_ns, wall_ns);
}

static void start_thread(struct thread *thread)
{
    if (thread->number == 0) {
        start_ns = rows_segment()->start_ns;
        wall_offset_ns = start_ns + (clock_read_ns(CLOCK_MONOTONIC) - rows_segment()->start_boot_ns);
        wall_offset_ns -= clock_ns();
    }
    if (thread->timeline)
        return;
    struct timeline_thread *timeline = memory_map(sizeof *timeline);
    if (timeline)
        timeline->width_ns = NARROWEST_INTERVAL_NS;
    thread->timeline = timeline;
}

static const struct collector_part timeline_part = {.start_thread = start_thread};
REGISTER(collector_parts, timeline_part);
