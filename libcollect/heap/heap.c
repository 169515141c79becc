#include "libcollect/heap/heap.h"

#include "libcollect/heap/small_blocks.h"
#include "libcollect/paths/paths.h"
#include "libcollect/state/parts.h"
#include "libcollect/state/recording.h"
#include "libcollect/state/rows.h"

#include <sys/param.h>

/* Each class of large sizes has an allowance and a sample of its own, so that a flood in one does not blur
 * the others. */
#define HUGE_BYTES (2U << 20)

/* Naming one takes a microsecond or two. A thread may name this many at once, then one in each interval. */
#define ALLOWANCE 8192
#define ALLOWANCE_INTERVAL_NS 1000000

/* How allocators lay small blocks out: glibc puts a word before each, and the others round up. */
#define BLOCK_ALIGNMENT 16
#define LEAST_GLIBC_BLOCK_BYTES 32

size_t heap_large_bytes = SIZE_MAX;
__thread int64_t heap_countdowns[SMALL_CLASSES];
__thread uint64_t heap_large_calls;

/* When the thread's allowance will be full again. */
static __thread uint64_t allowance_full_ns[LARGE_CLASSES];

static bool has_other_allocator;

void heap_note_other_allocator(void)
{
    has_other_allocator = true;
}

static uint64_t footprint_of(size_t bytes)
{
    if (has_other_allocator)
        return bytes <= sizeof(size_t) ? sizeof(size_t) : roundup(bytes, BLOCK_ALIGNMENT);
    return MAX(roundup(bytes + sizeof(size_t), BLOCK_ALIGNMENT), LEAST_GLIBC_BLOCK_BYTES);
}

static int class_of_large(size_t bytes)
{
    return (bytes >= BIG_BYTES) + (bytes >= HUGE_BYTES);
}

static bool take_allowance(size_t bytes)
{
    uint64_t now_ns = clock_ns(), *full_ns = &allowance_full_ns[class_of_large(bytes)];
    if (*full_ns > now_ns + (uint64_t)ALLOWANCE * ALLOWANCE_INTERVAL_NS)
        return false;
    *full_ns = MAX(*full_ns, now_ns) + ALLOWANCE_INTERVAL_NS;
    return true;
}

/* HOLDER_NONE while the thread works for the program. */
static enum holder runtime_of(const struct thread *thread)
{
    if (thread->activity == ACTIVITY_MPI || thread->activity == ACTIVITY_MPI_SETUP ||
        thread->row->role == ROLE_MPI_HELPER)
        return HOLDER_MPI;
    return thread->activity == ACTIVITY_WORK ? HOLDER_NONE : HOLDER_OPENMP;
}

static struct memory_holders_key find_holder(struct thread *thread, enum holder holder)
{
    if (runtime_of(thread) != HOLDER_NONE)
        return (struct memory_holders_key){.holder = runtime_of(thread)};
    return (struct memory_holders_key){.holder = holder, .path = paths_here(thread)};
}

/* Completes the entry and enters it. */
static bool add_sample(struct thread *thread, struct block_sampler *sampler, struct inventory_entry *entry,
                       uint64_t covered_bytes)
{
    uint32_t paths = thread->tables[TABLE_paths].rows;
    entry->key = find_holder(thread, (enum holder)entry->key.holder);
    thread->block_sampling.added_paths += thread->tables[TABLE_paths].rows - paths;
    uint64_t cost_bytes = entry->bytes + BLOCK_SURCHARGE_BYTES, rise_bytes;
    entry->blocks = MAX((covered_bytes + cost_bytes / 2) / cost_bytes, 1);
    entry->sampled_bytes = MAX((uint64_t)((unsigned __int128)covered_bytes * entry->bytes / cost_bytes), 1);
    entry->earlier_sample = sampler->last_start;
    sampler->last_start = entry->start;
    bool is_entered = inventory_add(thread, entry, &rise_bytes);
    if (rise_bytes)
        block_sampling_note_growth(sampler);
    return is_entered;
}

static uint64_t take_sample(struct thread *thread, struct block_sampler *sampler)
{
    return block_sampling_take(thread, sampler, accounts_totals.now.of[AMOUNT_ESTIMATED]);
}

void heap_add_small(const void *start, size_t bytes)
{
    struct thread *thread = thread_self();
    int64_t *countdown = &heap_countdowns[heap_small_class(bytes)];
    if (!thread) {
        *countdown = INT64_MAX;
        return;
    }
    bool is_own = thread->busy;
    thread_hold(thread);
    struct block_sampler *sampler = &thread->block_sampling.small[heap_small_class(bytes)];
    sampler->countdown_bytes = *countdown;
    uint64_t covered_bytes = take_sample(thread, sampler);
    *countdown = sampler->countdown_bytes;
    struct inventory_entry entry = {.key.holder = HOLDER_ALLOCATION,
                                    .start = (uintptr_t)start,
                                    .bytes = MAX(bytes, 1),
                                    .footprint_bytes = footprint_of(bytes)};
    if (covered_bytes && !is_own) {
        if (add_sample(thread, sampler, &entry, covered_bytes) && entry.key.path)
            small_blocks_add(entry.start, bytes, entry.key.path, entry.blocks);
        if (entry.key.holder == HOLDER_ALLOCATION)
            small_blocks_book(thread, entry.key.path, bytes, entry.blocks);
    }
    thread_release(thread);
}

static void book_large(struct thread *thread, uint64_t path, uint64_t bytes, uint64_t rise_bytes)
{
    if (!recording_now() || thread->activity != ACTIVITY_WORK)
        return;
    if (!path && !thread->unnamed_allocations)
        thread->unnamed_allocations = ROW(thread, allocations, .path = 0);
    struct allocations_row *row = path ? ROW(thread, allocations, .path = path) : thread->unnamed_allocations;
    row->samples++;
    row->allocations++;
    row->bytes += bytes;
    row->repeated_bytes += path ? bytes - MIN(rise_bytes, bytes) : 0;
}

void heap_add_large(const void *start, size_t bytes, enum holder holder)
{
    struct thread *thread = thread_self();
    heap_large_calls++;
    /* The runtimes' shared memory is known from the kernel. */
    if (!thread || thread->busy || (holder == HOLDER_FILE_MAPPING && runtime_of(thread) != HOLDER_NONE))
        return;
    thread_hold(thread);
    struct inventory_entry entry = {.key.holder = holder,
                                    .start = (uintptr_t)start,
                                    .bytes = bytes,
                                    .footprint_bytes = bytes,
                                    .blocks = 1,
                                    .is_mapping = holder != HOLDER_ALLOCATION};
    uint64_t path = 0, rise_bytes = 0;
    struct block_sampler *sampler = &thread->block_sampling.large[class_of_large(bytes)];
    if (inventory_has_room_for(bytes) && take_allowance(bytes)) {
        entry.key = find_holder(thread, holder);
        path = inventory_add(thread, &entry, &rise_bytes) ? entry.key.path : 0;
    } else if ((sampler->countdown_bytes -= (int64_t)(bytes + BLOCK_SURCHARGE_BYTES)) < 0) {
        uint64_t covered_bytes = take_sample(thread, sampler);
        if (covered_bytes)
            add_sample(thread, sampler, &entry, covered_bytes);
    }
    book_large(thread, path, bytes, rise_bytes);
    thread_release(thread);
}

void heap_end_move(struct live_block *block, const void *start, size_t bytes)
{
    struct thread *thread = thread_self();
    heap_large_calls++;
    if (!thread || thread->busy || !start) {
        inventory_end_move(block, start, bytes, 0);
        return;
    }
    thread_hold(thread);
    uint64_t path = thread->activity == ACTIVITY_WORK && take_allowance(bytes) ? paths_here(thread) : 0;
    book_large(thread, path, bytes, inventory_end_move(block, start, bytes, path));
    thread_release(thread);
}

static void start_process(void)
{
    if (!process_has_sanitizer)
        inventory_start();
}

/* Short threads share one sequence of gaps. Each would else sample densely, and lose what follows its last
 * sample. */
static void start_thread(struct thread *thread)
{
    if (thread->number == 0)
        heap_large_bytes = inventory_open(thread) ? NAMED_BYTES : SIZE_MAX;
    for (int i = 0; i < SMALL_CLASSES; i++)
        heap_countdowns[i] = thread->block_sampling.small[i].countdown_bytes;
}

static void end_thread(struct thread *thread)
{
    for (int i = 0; i < SMALL_CLASSES; i++)
        thread->block_sampling.small[i].countdown_bytes = heap_countdowns[i];
}

static const struct collector_part heap_part = {
    .start_process = start_process, .start_thread = start_thread, .end_thread = end_thread};
REGISTER(collector_parts, heap_part);
