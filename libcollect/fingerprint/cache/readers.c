#include "libcollect/fingerprint/cache/readers.h"

#include "libcollect/fingerprint/cache/joint_memory.h"
#include "profile/tables/ids.h"

#include <string.h>

/* Room for the sample of 512 MiB. Of more data, lines are forgotten at random. */
#define BUCKETS 16384
#define WAYS 4

#define RECENT_LINES 64

/* A reader is forgotten after two generations without it. One lasts this long, and until the line has had
 * this many visits for each reader. */
#define GENERATION_MS 1000
#define GENERATION_VISITS 8

/* Sets of threads have a bit for each seat. */
struct read_line {
    uint32_t tag; /* of the line and its object; 0 if free */
    uint32_t generation_ms, visits;
    bool was_joined;
    uint64_t readers, earlier_readers;
};

struct round {
    uint32_t tag, opened_ms;
    uint64_t readers;
};

struct readers {
    struct sources *sources;
    pid_t tid; /* a later thread may take the model over */
    unsigned seat;
    uint32_t born_ms, window_ms, now_ms;
    uint32_t others_ms; /* when another thread was last at work */
    uint64_t company;   /* the other threads that are alive, or have been at work since this one began */
    uint64_t at_work;   /* those of them that were at work within a generation */
    uint64_t recent[RECENT_LINES];
    struct choice choice;
};

struct seat {
    const struct thread *_Atomic thread;
    _Atomic pid_t tid;
    _Atomic uint32_t at_work_ms;
};

/* For all threads. Nobody waits for a lock: a visit that finds its bucket locked is left out. */
static struct reader_directory {
    struct read_line lines[BUCKETS][WAYS];
    struct round rounds[BUCKETS][WAYS];
    atomic_flag locks[BUCKETS];
    struct seat seats[READER_SEATS];
    _Atomic unsigned seats_taken;
} * _Atomic common;

struct readers *readers_create(struct sources *sources)
{
    struct readers *readers = MAP_COMMON(common) ? memory_map_spare(sizeof *readers, sources->thread) : NULL;
    if (!readers)
        return NULL;
    readers->sources = sources;
    readers->tid = -1;
    readers->choice.sample = line_sample_make(0, READERS_SHIFT);
    return readers;
}

static bool is_before(uint32_t ms, uint32_t other_ms)
{
    return (int32_t)(ms - other_ms) < 0;
}

static void take_seat(struct readers *readers)
{
    readers->tid = readers->sources->thread->tid;
    readers->seat = common->seats_taken++ % READER_SEATS;
    readers->born_ms = readers->now_ms;
    common->seats[readers->seat].thread = readers->sources->thread;
    common->seats[readers->seat].tid = readers->tid;
}

/* Threads that ended before this one began are no company: a program may start new ones for each step. */
static void look_around(struct readers *readers)
{
    common->seats[readers->seat].at_work_ms = readers->now_ms;
    readers->others_ms = readers->born_ms;
    readers->company = readers->at_work = 0;
    for (unsigned number = 0; number < READER_SEATS; number++) {
        const struct seat *seat = &common->seats[number];
        const struct thread *thread = seat->thread;
        uint32_t ms = seat->at_work_ms;
        if (!thread || number == readers->seat)
            continue;
        if ((thread->alive && thread->tid == seat->tid) || is_before(readers->born_ms, ms))
            readers->company |= UINT64_C(1) << number;
        if (is_before(readers->now_ms, ms + GENERATION_MS))
            readers->at_work |= readers->company & UINT64_C(1) << number;
        if (is_before(readers->others_ms, ms))
            readers->others_ms = ms;
    }
}

static struct read_line *find_line(struct read_line *bucket, uint32_t tag, uint32_t now_ms)
{
    unsigned way = 0;
    while (way < WAYS && bucket[way].tag && bucket[way].tag != tag)
        way++;
    struct read_line *line = &bucket[way < WAYS ? way : id_mix(tag, now_ms) % WAYS];
    if (line->tag != tag)
        *line = (struct read_line){.tag = tag, .generation_ms = now_ms};
    return line;
}

/* Returns the line's other readers. */
static uint64_t join_readers(const struct readers *readers, struct read_line *line, struct readers_row *row)
{
    uint64_t mine = UINT64_C(1) << readers->seat;
    row->visits++;
    row->lines += !line->readers;
    line->readers |= mine;
    uint64_t others = (line->readers | line->earlier_readers) & readers->company;
    unsigned count = 1 + __builtin_popcountll(others);
    if (count > 1) {
        row->shared_visits++;
        row->readers += count;
        row->threads += 1 + __builtin_popcountll(others | readers->at_work);
        row->shared_lines += !line->was_joined;
        line->was_joined = true;
    }
    if (++line->visits >= GENERATION_VISITS * count &&
        !is_before(readers->now_ms, line->generation_ms + GENERATION_MS)) {
        line->earlier_readers = line->readers;
        line->readers = mine;
        line->generation_ms = readers->now_ms;
        line->visits = 0;
    }
    return others;
}

/* The one with this tag, or else a free one, or else the oldest. */
static struct round *find_round(struct round *bucket, uint32_t tag)
{
    struct round *oldest = bucket;
    for (struct round *round = bucket; round < bucket + WAYS; round++) {
        if (round->tag == tag || !round->tag)
            return round;
        oldest = is_before(round->opened_ms, oldest->opened_ms) ? round : oldest;
    }
    return oldest;
}

/* `others` are the line's other readers. */
static void join_round(const struct readers *readers, struct round *bucket, uint32_t tag, uint64_t others,
                       struct readers_row *row)
{
    uint64_t mine = UINT64_C(1) << readers->seat;
    struct round *round = find_round(bucket, tag);
    bool is_open = round->tag == tag && !is_before(round->opened_ms, readers->window_ms);
    if (is_open && !(round->readers & mine) && round->readers & readers->company) {
        round->readers |= mine;
        row->followers++;
        return;
    }
    if (is_open && round->readers & mine) {
        bool ran_alone = !is_before(round->opened_ms, readers->others_ms) &&
                         is_before(readers->others_ms + 1, readers->now_ms);
        *(ran_alone ? &row->excused : &row->absent) += __builtin_popcountll(others & ~round->readers);
    }
    *round = (struct round){tag, readers->now_ms, mine};
}

static void visit(struct readers *readers, const struct selection *selection, const struct access *access,
                  uint64_t line)
{
    struct sources *sources = readers->sources;
    struct source *source = &sources->list[sources_find(sources, selection, access)];
    if (!source->readers)
        source->readers = SOURCE_ROW(sources, source, readers, source->fetched_lines[1]);
    struct readers_row unkept = {0}, *row = source->readers ? source->readers : &unkept;
    uint64_t hash = id_mix(source->object->id, line);
    size_t bucket = hash % BUCKETS;
    if (atomic_flag_test_and_set_explicit(&common->locks[bucket], memory_order_acquire))
        return;
    struct read_line *entry = find_line(common->lines[bucket], (uint32_t)(hash >> 32) | 1, readers->now_ms);
    uint64_t others = join_readers(readers, entry, row);
    join_round(readers, common->rounds[bucket], (uint32_t)id_mix(hash, source->code) | 1, others, row);
    atomic_flag_clear_explicit(&common->locks[bucket], memory_order_release);
}

/* A batch's first read of a line stands for all of them. */
static void follow_line(struct readers *readers, const struct selection *selection, uint32_t index,
                        uint64_t line)
{
    uint64_t *recent = &readers->recent[(line * 0x9e3779b97f4a7c15U >> 32) % RECENT_LINES];
    if (*recent == line || !line_sample_has(readers->choice.sample, line))
        return;
    for (unsigned member = 0; member <= selection->batch->tags[index].followers; member++) {
        struct access access = selection_member(selection, index, member);
        if ((access.site->traits & (TRAIT_READ | TRAIT_PREFETCH)) && access.address / LINE_BYTES <= line &&
            line <= (access.address + access.site->bytes - 1) / LINE_BYTES) {
            *recent = line;
            visit(readers, selection, &access, line);
            return;
        }
    }
}

void readers_consume(struct readers *readers, const struct selection *selection, uint32_t window_ms,
                     uint32_t now_ms)
{
    bool is_new = readers->tid != readers->sources->thread->tid, is_later = readers->now_ms != now_ms;
    readers->window_ms = window_ms;
    readers->now_ms = now_ms;
    if (is_new)
        take_seat(readers);
    if (is_new || is_later)
        look_around(readers);
    memset(readers->recent, 0, sizeof readers->recent);
    selection_choose(selection, &readers->choice);
    for (size_t i = 0; i < readers->choice.count; i++) {
        uint32_t index = readers->choice.indexes[i];
        uint64_t address = selection->batch->addresses[index];
        follow_line(readers, selection, index, address / LINE_BYTES);
        follow_line(readers, selection, index,
                    (address + selection->batch->tags[index].last_byte) / LINE_BYTES);
    }
}
