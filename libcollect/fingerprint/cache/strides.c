#include "libcollect/fingerprint/cache/strides.h"

#include "libcollect/base/kernel.h"
#include "libcollect/base/memory.h"
#include "libcollect/fingerprint/cache/unbundle.h"
#include "libcollect/heap/small_blocks.h"

#include <stdlib.h>
#include <sys/uio.h>

#define WALKS 2048

/* An access that leaves its stride takes about this many times as long to handle. */
#define BREAK_COST 8
#define BOOKING_COST 64

/* A site may pass to another object or caller after a run of this many steps. Sooner than that it is taken
 * to be jumping among them, which is one pattern. */
#define SETTLED_STEPS 4

/* Of a site's jumps in a burst, these few are tested for pointer chasing: each test is a system call. */
#define FIRST_TESTED_JUMP 32
#define TESTED_JUMPS 8
#define NODE_BYTES 512 /* a link leads at most this far from the field that is read next */

/* The common divisor of fewer moves between bursts is too often a multiple of the step. */
#define TELLING_MOVES 3

/* The run in progress at one level. */
struct step_run {
    uint64_t last;
    int64_t stride;
    uint32_t steps;
    uint32_t site; /* at level 0: the site's number + 1, or 0 for a walk that is not in use */
};

/* The stride with most steps at one level, by a majority vote. */
struct winner {
    int64_t stride;
    uint32_t lead, steps, runs, run_steps, longest;
};

struct level {
    struct winner winner;
    int64_t rival; /* the stride that was tried before the current one */
    uint32_t steps;
    bool has_start;    /* run.last is valid */
    bool is_confirmed; /* the stride has been seen before this run */
    bool is_whole;     /* the run's start was seen */
};

/* All of one site's state but its innermost run, which lies apart to keep the common path in the cache. */
struct walk {
    struct step_run outer[STRIDE_LEVELS - 1];
    struct level levels[STRIDE_LEVELS];
    uint32_t source, jumps, chase_tests, chases;
    uint64_t first_offset;
    uint64_t gap_at; /* the batch in which it last made up for lost accesses */
    uint64_t tested_value;
    uint64_t object_start, object_bytes;
    int64_t tested_scale;
};

/* Where earlier bursts found a site that walks one column again and again. */
struct column_memory {
    uint64_t code, start;
    uint32_t step_bytes; /* the greatest common divisor of its moves to other columns */
    int16_t direction;   /* moves forward less those back */
    uint16_t moves;
};

struct strides {
    struct sources *sources;
    uint32_t used_count;
    uint16_t used[WALKS];
    struct step_run inner[WALKS];
    struct walk walks[WALKS];
    struct column_memory columns[WALKS];
};

struct strides *strides_create(struct sources *sources)
{
    struct strides *strides = memory_map_spare(sizeof *strides, sources->thread);
    if (strides)
        strides->sources = sources;
    return strides;
}

static void vote(struct winner *winner, const struct step_run *run, bool is_whole)
{
    if (winner->stride != run->stride) {
        if (winner->lead >= run->steps) {
            winner->lead -= run->steps;
            return;
        }
        *winner = (struct winner){.stride = run->stride};
    }
    winner->lead += run->steps;
    winner->steps += run->steps;
    winner->runs += is_whole;
    winner->run_steps += is_whole ? run->steps : 0;
    if (run->steps > winner->longest)
        winner->longest = run->steps;
}

static bool is_regular(const struct level *level, const struct step_run *run)
{
    return run->steps >= (level->is_confirmed ? 1 : 2);
}

/* Takes a step that leaves the stride. Returns true if that ended a regular run, and so starts another. */
static bool leave_stride(struct level *level, struct step_run *run, uint64_t address)
{
    int64_t step = (int64_t)(address - run->last);
    bool was_regular = is_regular(level, run);
    run->last = address;
    level->steps += run->steps;
    if (was_regular) {
        vote(&level->winner, run, level->is_whole);
        level->steps++;
        level->is_confirmed = level->is_whole = true;
        run->steps = 0;
        return true;
    }
    /* In a loop of two trips no step repeats at once: the short one and the long one alternate. */
    level->is_confirmed = step == level->rival && run->steps && llabs(step / 2) < llabs(run->stride / 2);
    level->rival = run->stride;
    run->stride = step;
    run->steps = 1;
    return false;
}

static bool may_be_lost_steps(uint64_t distance, int64_t stride)
{
    for (uint64_t steps = 1; steps <= TRACE_PASS_TRIPS; steps++)
        if (distance == steps * (uint64_t)stride)
            return true;
    return false;
}

/* The starts of one level's runs are the addresses of the next. */
static void start_run(struct walk *walk, uint64_t address)
{
    for (int i = 1; i < STRIDE_LEVELS; i++) {
        struct level *level = &walk->levels[i];
        struct step_run *run = &walk->outer[i - 1];
        if (!level->has_start) {
            level->has_start = true;
            run->last = address;
            return;
        }
        if (address - run->last == (uint64_t)run->stride) {
            run->last = address;
            run->steps++;
            return;
        }
        uint64_t from = run->last;
        if (!leave_stride(level, run, address))
            return;
        /* A run that stood still began where it ended, even if that was before the burst. */
        if (run->stride == 0 && i + 1 < STRIDE_LEVELS && !level[1].has_start &&
            !may_be_lost_steps(address - from, walk->levels[0].winner.stride)) {
            level[1].has_start = true;
            run[1].last = from;
        }
    }
}

/* The memory may have been unmapped since the access, so the kernel does the reading. */
static bool read_value(uint64_t address, size_t bytes, uint64_t *value)
{
    *value = 0;
    struct iovec here = {value, bytes}, there = {(void *)address, bytes};
    long tid = KERNEL(gettid); /* the first thread may have ended */
    return KERNEL(process_vm_readv, tid, &here, 1, &there, 1, 0) == (long)bytes;
}

/* A load chases if the value at its last address is a pointer to its next one, or an index of it. */
static void test_chase(struct walk *walk, const struct access *access, uint64_t from)
{
    const struct trace_site *site = access->site;
    uint64_t value;
    if ((site->traits & (TRAIT_READ | TRAIT_WRITE | TRAIT_GATHER)) != TRAIT_READ ||
        (site->bytes != 4 && site->bytes != 8) || !read_value(from, site->bytes, &value))
        return;
    int64_t change = (int64_t)(value - walk->tested_value), step = (int64_t)(access->address - from);
    int64_t scale = change && step != INT64_MIN && step % change == 0 ? step / change : 0;
    walk->chase_tests++;
    walk->chases +=
        access->address - value + NODE_BYTES <= 2 * NODE_BYTES || (scale > 0 && scale == walk->tested_scale);
    walk->tested_value = value;
    walk->tested_scale = scale;
}

static uint32_t common_divisor(uint32_t a, uint32_t b)
{
    while (b) {
        uint32_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

/* The step to the next column may be too rare for a burst to hold one. It divides the distances between the
 * columns in which bursts find the site, and is added to the walk as if it had been seen. */
static void recall_column_step(struct strides *strides, unsigned number, uint64_t code)
{
    struct walk *walk = &strides->walks[number];
    struct column_memory *memory = &strides->columns[number];
    const struct step_run *starts = &walk->outer[0];
    if (starts->stride != 0 || starts->steps < 2)
        return;
    if (memory->code != code || memory->moves == INT16_MAX)
        *memory = (struct column_memory){.code = code, .start = starts->last};
    int64_t move = (int64_t)(starts->last - memory->start), row = walk->levels[0].winner.stride;
    memory->start = starts->last;
    if (!move || llabs(move / 2) >= llabs(row / 2) || llabs(move / 2) > INT32_MAX / 2)
        return;
    memory->step_bytes = common_divisor(memory->step_bytes, (uint32_t)llabs(move));
    memory->direction += move > 0 ? 1 : -1;
    if (++memory->moves < TELLING_MOVES || walk->levels[2].steps || walk->outer[1].steps)
        return;
    walk->outer[1].stride = memory->direction < 0 ? -(int64_t)memory->step_bytes : memory->step_bytes;
    walk->outer[1].steps = 1;
}

static void book_walk(struct strides *strides, unsigned number)
{
    struct walk *walk = &strides->walks[number];
    struct source *source = &strides->sources->list[walk->source];
    uint64_t weight = walk->levels[0].steps + strides->inner[number].steps;
    struct patterns_row *pattern = weight > 1 ? sources_patterns(strides->sources, source, weight) : NULL;
    if (!pattern)
        return;
    recall_column_step(strides, number, source->code);
    const struct step_run *inner = &strides->inner[number];
    if (!walk->first_offset)
        small_blocks_touch_run(strides->sources->thread, source->code, inner->last, inner->stride,
                               inner->steps);
    pattern->jumps += walk->jumps;
    pattern->chase_tests += walk->chase_tests;
    pattern->chases += walk->chases;
    if (walk->first_offset && (!pattern->first_offset || walk->first_offset < pattern->first_offset))
        pattern->first_offset = walk->first_offset;
    uint64_t end_offset = strides->inner[number].last - walk->object_start;
    if (walk->first_offset && end_offset < walk->object_bytes && end_offset >= pattern->last_offset)
        pattern->last_offset = end_offset + 1;
    for (unsigned i = 0; i < STRIDE_LEVELS; i++) {
        struct level *level = &walk->levels[i];
        const struct step_run *run = i ? &walk->outer[i - 1] : &strides->inner[number];
        uint32_t steps = level->steps + run->steps;
        /* A burst may hold just one step of an outer loop. */
        if (is_regular(level, run) || steps == 1)
            vote(&level->winner, run, false);
        pattern->steps[i] += steps;
        const struct winner *winner = &level->winner;
        if (!winner->steps || winner->steps < steps / 8)
            continue;
        struct strides_row *row =
            SOURCE_ROW(strides->sources, source, strides, weight + source->fetched_lines[0], .level = i,
                       .stride = (uint64_t)winner->stride);
        if (!row)
            continue;
        row->steps += winner->steps;
        row->runs += winner->runs;
        row->run_steps += winner->run_steps;
        if (winner->longest > row->longest)
            row->longest = winner->longest;
    }
}

static uint64_t start_walk(struct strides *strides, const struct access *access, uint32_t source)
{
    unsigned number = access->site_number % WALKS;
    if (strides->inner[number].site)
        book_walk(strides, number);
    else
        strides->used[strides->used_count++] = (uint16_t)number;
    struct object_range range = objects_find(access->address);
    strides->inner[number] = (struct step_run){.last = access->address, .site = access->site_number + 1};
    strides->walks[number] = (struct walk){
        .source = source,
        .object_start = range.low,
        .object_bytes = range.high - range.low,
        .first_offset = range.object->kind == OBJECT_OTHER ? 0 : access->address - range.low + 1,
    };
    return BOOKING_COST;
}

/* The steps that lead to `address` if a signal has lost the accesses between; else 0. */
static uint32_t steps_over_gap(const struct step_run *run, uint64_t address)
{
    for (uint32_t steps = 2; run->steps && steps <= TRACE_PASS_TRIPS + 1; steps++)
        if (address - run->last == steps * (uint64_t)run->stride)
            return steps;
    return 0;
}

/* Returns the cost. */
static uint64_t break_stride(struct strides *strides, const struct selection *selection, uint32_t index)
{
    struct access access = unbundled_access(selection, index);
    struct step_run *run = &strides->inner[access.site_number % WALKS];
    struct walk *walk = &strides->walks[access.site_number % WALKS];
    bool is_new = run->site != access.site_number + 1;
    if (!access.site->bytes)
        return 0;
    uint32_t steps = selection->batch->may_have_gap && !is_new ? steps_over_gap(run, access.address) : 0;
    /* Rows that lie a few elements apart look like lost accesses. */
    bool starts_row = access.address - walk->outer[0].last == (uint64_t)walk->outer[0].stride;
    if (steps && !starts_row && walk->gap_at != selection->first_entry) {
        walk->gap_at = selection->first_entry;
        run->last = access.address;
        run->steps += steps;
        return BREAK_COST;
    }
    if (!is_new && !walk->first_offset)
        small_blocks_touch(strides->sources->thread, access.site->code, access.address);
    if (is_new || run->steps >= SETTLED_STEPS) {
        uint32_t source = sources_find(strides->sources, selection, &access);
        if (is_new || source != walk->source)
            return start_walk(strides, &access, source);
    }
    uint64_t from = run->last;
    if (leave_stride(&walk->levels[0], run, access.address))
        start_run(walk, access.address);
    else if (access.address - from + LINE_BYTES > 2 * LINE_BYTES &&
             walk->jumps++ - FIRST_TESTED_JUMP < TESTED_JUMPS)
        test_chase(walk, &access, from);
    return BREAK_COST;
}

uint64_t strides_consume(struct strides *strides, const struct selection *selection)
{
    const uint64_t *addresses = selection->batch->addresses;
    const struct trace_tag *tags = selection->batch->tags;
    uint32_t count = (uint32_t)selection->batch->count;
    uint64_t cost = count;
    for (uint32_t i = 0; i < count; i++) {
        struct step_run *run = &strides->inner[tags[i].site % WALKS];
        if (__builtin_expect(
                run->site == tags[i].site + 1U && addresses[i] - run->last == (uint64_t)run->stride, 1)) {
            run->last = addresses[i];
            run->steps++;
        } else {
            cost += break_stride(strides, selection, i);
        }
    }
    return cost;
}

void strides_end_burst(struct strides *strides)
{
    while (strides->used_count) {
        unsigned number = strides->used[--strides->used_count];
        book_walk(strides, number);
        strides->inner[number].site = 0;
    }
}
