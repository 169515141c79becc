#include "libcollect/heap/heap.h"

#include "libcollect/heap/small_blocks.h"
#include "libcollect/paths/paths.h"
#include "libcollect/state/parts.h"
#include "libcollect/state/recording.h"
#include "libcollect/state/rows.h"
#include "profile/tables/ids.h"

#include <sys/param.h>

/* Each class of large sizes has an allowance and a sample of its own, so that a flood in one does not blur
 * the others. */
#define HUGE_BYTES (2U << 20)

/* Naming one takes a microsecond or two. A thread may name this many at once, then one in each interval. */
#define ALLOWANCE 8192
#define ALLOWANCE_INTERVAL_NS 1000000

/* Beyond that, a place in the program is tried once in this time, and may go on while its blocks pile up. So
 * a leak is not lost among blocks that come and go. */
#define PLACE_CELLS 64
#define PLACE_INTERVAL_NS 250000000
#define CREDITS_FOR_GROWTH 2
#define MOST_CREDITS 16

/* Without an allowance, a realloc() that changes a block by less than both is not worth the lock. */
#define SLIGHT_BYTES 1024
#define SLIGHT_PARTS 256

/* How allocators lay small blocks out: glibc puts a word before each, and the others round up. */
#define BLOCK_ALIGNMENT 16
#define LEAST_GLIBC_BLOCK_BYTES 32

size_t heap_large_bytes = SIZE_MAX;
__thread int64_t heap_countdowns[SMALL_CLASSES];
__thread uint64_t heap_large_calls;

/* When the thread's allowance will be full again. */
static __thread uint64_t allowance_full_ns[LARGE_CLASSES];

static __thread const void *last_resized;

/* Threads share these, and a race only moves a block from the named to the sampled ones, or back. */
static struct place_credit {
    _Atomic uint64_t next_try_ns;
    _Atomic unsigned blocks;
} place_credits[PLACE_CELLS];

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

static bool has_allowance(size_t bytes, uint64_t now_ns)
{
    return allowance_full_ns[class_of_large(bytes)] <= now_ns + (uint64_t)ALLOWANCE * ALLOWANCE_INTERVAL_NS;
}

static bool take_allowance(size_t bytes, uint64_t now_ns)
{
    uint64_t *full_ns = &allowance_full_ns[class_of_large(bytes)];
    if (!has_allowance(bytes, now_ns))
        return false;
    *full_ns = MAX(*full_ns, now_ns) + ALLOWANCE_INTERVAL_NS;
    return true;
}

/* The depth of the stack and the leading bits of the size tell apart the callers of operator new. */
static struct place_credit *credit_of(const struct thread *thread, const void *caller, size_t bytes)
{
    unsigned shift = 60 - (unsigned)__builtin_clzll(bytes);
    uintptr_t depth = thread->stack_high - (uintptr_t)__builtin_frame_address(0);
    return &place_credits[id_mix(id_mix((uintptr_t)caller, depth), bytes >> shift << shift) % PLACE_CELLS];
}

static bool take_credit(struct place_credit *credit, uint64_t now_ns)
{
    unsigned blocks = credit->blocks;
    if (blocks)
        credit->blocks = blocks - 1;
    else if (now_ns >= credit->next_try_ns)
        credit->next_try_ns = now_ns + PLACE_INTERVAL_NS;
    else
        return false;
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

void heap_add_large(const void *start, size_t bytes, enum holder holder, const void *caller)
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
    struct place_credit *credit = credit_of(thread, caller, bytes);
    uint64_t now_ns = clock_ns();
    if (inventory_has_room_for(bytes) && (take_allowance(bytes, now_ns) || take_credit(credit, now_ns))) {
        entry.key = find_holder(thread, holder);
        path = inventory_add(thread, &entry, &rise_bytes) ? entry.key.path : 0;
        if (rise_bytes > bytes / 2 && credit->blocks < MOST_CREDITS)
            credit->blocks += CREDITS_FOR_GROWTH;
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
    uint64_t path =
        thread->activity == ACTIVITY_WORK && take_allowance(bytes, clock_ns()) ? paths_here(thread) : 0;
    book_large(thread, path, bytes, inventory_end_move(block, start, bytes, path));
    thread_release(thread);
}

struct heap_resize heap_begin_known_resize(const void *start, size_t bytes)
{
    uint64_t named_bytes = thread_self() ? inventory_named_bytes(start) : 0;
    bool is_repeated = start == last_resized;
    last_resized = start;
    if (named_bytes && !has_allowance(bytes, clock_ns())) {
        /* One that is resized again and again is left to the samples until it is big. */
        if (bytes < BIG_BYTES && is_repeated) {
            inventory_remove(start);
            return (struct heap_resize){0};
        }
        if (MAX(bytes, named_bytes) - MIN(bytes, named_bytes) < MIN(SLIGHT_BYTES, bytes / SLIGHT_PARTS))
            return (struct heap_resize){.start = start, .unbooked_from_bytes = named_bytes};
    }
    struct live_block *block = inventory_begin_move(start, bytes);
    return (struct heap_resize){.start = block ? start : NULL, .block = block};
}

static void count_slight_resize(const void *start, size_t bytes)
{
    struct thread *thread = thread_self();
    heap_large_calls++;
    if (!thread || thread->busy)
        return;
    thread_hold(thread);
    inventory_count_call(start);
    book_large(thread, 0, bytes, 0);
    thread_release(thread);
}

void heap_end_resize(struct heap_resize resize, const void *start, size_t bytes)
{
    if (!resize.block && (!start || start == resize.start)) {
        count_slight_resize(resize.start, bytes);
        return;
    }
    /* Another thread may have got the old address since. */
    if (!resize.block && inventory_named_bytes(resize.start) == resize.unbooked_from_bytes)
        resize.block = inventory_begin_move(resize.start, bytes);
    if (resize.block)
        heap_end_move(resize.block, start, bytes);
    else
        heap_add_large(start, bytes, HOLDER_ALLOCATION, NULL);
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
