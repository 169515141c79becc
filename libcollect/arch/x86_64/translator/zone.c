#include "libcollect/arch/x86_64/translator/zone.h"

#include "libcollect/base/kernel.h"
#include "libcollect/base/memory.h"
#include "libcollect/state/modules.h"

#include <sys/mman.h>
#include <sys/param.h>

#define DISPATCH_STACK_BYTES (128U << 10)
#define VECTOR_STATE_BYTES 4096
#define SYSCALL_SLOTS 65536

/* Room for each block, on average. */
#define COUNTED_CODE_BYTES 96
#define TRACED_CODE_BYTES 224
#define POINTS_PER_BLOCK 10
#define TALLIES_PER_BLOCK 4
#define EXITS_PER_BLOCK 2

/* These return twice or elsewhere, or change what translated code relies on. The dispatcher makes the last
 * itself. */
static const int native_syscalls[] = {SYS_clone,        SYS_clone3,   SYS_fork,       SYS_vfork,
                                      SYS_execve,       SYS_execveat, SYS_exit,       SYS_exit_group,
                                      SYS_rt_sigreturn, SYS_seccomp,  SYS_arch_prctl, SYS_rt_sigaction};

const char *translator_load(void)
{
    if (!zydis_load())
        return "The Zydis library could not be opened, so accesses and FLOPs are missing.";
    return gate_probe();
}

static void *take(uintptr_t *end, size_t bytes, size_t alignment)
{
    uintptr_t start = (*end + alignment - 1) & ~(alignment - 1);
    *end = start + bytes;
    return (void *)start;
}

#define TAKE(array, count) ((array) = take(&end, (count) * sizeof *(array), 64))

/* Places every part from `end` on, and returns where they end. */
static uintptr_t lay_out(struct zone *zone, uintptr_t end, uint32_t max_blocks)
{
    bool traces = zone->translator.traces;
    struct blocks *blocks = &zone->translator.blocks;
    struct trace_buffer *buffer = &zone->translator.buffer;
    zone->vector_state = take(&end, VECTOR_STATE_BYTES, 64);
    zone->stack_top = (char *)take(&end, DISPATCH_STACK_BYTES, SMALLEST_PAGE_BYTES) + DISPATCH_STACK_BYTES;
    zone->lookup = take(&end, LOOKUP_SLOTS * sizeof *zone->lookup, SMALLEST_PAGE_BYTES);
    TAKE(zone->native_syscalls, SYSCALL_SLOTS);
    TAKE(blocks->list, blocks->capacity = max_blocks);
    TAKE(blocks->counters, max_blocks);
    if (zone->translator.estimates)
        TAKE(blocks->estimates, max_blocks);
    TAKE(blocks->buckets, blocks->bucket_count = max_blocks / 2);
    TAKE(blocks->tallies, blocks->tally_capacity = TALLIES_PER_BLOCK * max_blocks);
    TAKE(zone->points, zone->point_capacity = POINTS_PER_BLOCK * max_blocks);
    TAKE(zone->exits, zone->exit_capacity = EXITS_PER_BLOCK * max_blocks);
    TAKE(zone->callers, max_blocks);
    if (traces) {
        TAKE(buffer->sites, buffer->site_capacity = TALLIES_PER_BLOCK * max_blocks);
        TAKE(buffer->element_bytes, buffer->site_capacity);
        TAKE(buffer->expanded, 1);
        buffer->entries = take(&end, sizeof *buffer->entries, 1U << 16);
    }
    /* Code has pages of its own: a store near running code would be taken for a change to it. */
    zone->code_start = take(&end, (size_t)max_blocks * (traces ? TRACED_CODE_BYTES : COUNTED_CODE_BYTES),
                            SMALLEST_PAGE_BYTES);
    zone->stubs = take(&end, (size_t)zone->exit_capacity * STUB_BYTES, SMALLEST_PAGE_BYTES);
    zone->code_end = take(&end, 0, SMALLEST_PAGE_BYTES);
    return end;
}

struct translator *translator_create(struct fingerprint *owner, bool traces, bool estimates,
                                     uint32_t max_blocks, const void *memory_owner)
{
    if (traces && TALLIES_PER_BLOCK * max_blocks > 1U << TRACE_SITE_BITS)
        return NULL;
    struct zone trial = {.translator = {.owner = owner, .traces = traces, .estimates = estimates}};
    size_t bytes = lay_out(&trial, sizeof trial, max_blocks) + (1U << 16);
    struct zone *zone = memory_map_spare(bytes, memory_owner);
    if (!zone)
        return NULL;
    zone->translator = trial.translator;
    lay_out(zone, (uintptr_t)(zone + 1), max_blocks);
    if (KERNEL(mprotect, zone->code_start, zone->code_end - zone->code_start,
               PROT_READ | PROT_WRITE | PROT_EXEC) < 0) {
        memory_unmap(zone, bytes);
        return NULL;
    }
    for (size_t i = 0; i < sizeof native_syscalls / sizeof *native_syscalls; i++)
        zone->native_syscalls[native_syscalls[i]] = 1;
    if (traces) {
        zone->translator.buffer.cursor = zone->translator.buffer.entries->addresses;
        zone->borrowed = 1U << BORROWED_SCRATCH | 1U << BORROWED_CURSOR;
    }
    zone->all_signals = ~0ULL;
    zone->generation = modules_generation;
    zone->exit_count = FIRST_EXIT;
    zone->code.at = zone->code_start;
    gate_build(zone);
    if (zone->code.failed) {
        memory_unmap(zone, bytes);
        return NULL;
    }
    zone->gate_end = zone->code.at;
    zone->gate_points = zone->point_count;
    zone->gate_blocks = zone->translator.blocks.count;
    return &zone->translator;
}

bool zone_has_room(const struct zone *zone)
{
    const struct blocks *blocks = &zone->translator.blocks;
    const struct trace_buffer *buffer = &zone->translator.buffer;
    return blocks->count + 4 <= blocks->capacity && zone->caller_count + 1 < MAX_CALLERS &&
           blocks->tally_count + BLOCK_MAX_INSTRUCTIONS <= blocks->tally_capacity &&
           zone->point_count + BLOCK_MAX_POINTS <= zone->point_capacity &&
           zone->exit_count + BLOCK_MAX_EXITS <= zone->exit_capacity &&
           zone->code.at + BLOCK_MAX_CODE_BYTES <= zone->stubs &&
           (!zone->translator.traces || buffer->site_count + BLOCK_MAX_ENTRIES <= buffer->site_capacity);
}

void translator_forget_targets(struct translator *translator)
{
    const struct zone *zone = (struct zone *)translator;
    /* Whole words only: the thread may be reading them. */
    if (KERNEL(madvise, zone->lookup, LOOKUP_SLOTS * sizeof *zone->lookup, MADV_DONTNEED) < 0)
        for (size_t i = 0; i < LOOKUP_SLOTS; i++)
            ((volatile uint32_t *)zone->lookup)[i] = 0;
}

void zone_clear(struct zone *zone)
{
    zone->generation = modules_generation;
    translator_forget_targets(&zone->translator);
    blocks_clear(&zone->translator.blocks);
    zone->translator.blocks.count = zone->gate_blocks;
    zone->translator.buffer.site_count = zone->caller_count = 0;
    zone->point_count = zone->gate_points;
    zone->exit_count = FIRST_EXIT;
    zone->code = (struct code){.at = zone->gate_end};
}

static void give_back(const void *low, const void *high)
{
    uintptr_t first = roundup((uintptr_t)low, SMALLEST_PAGE_BYTES),
              end = (uintptr_t)high / SMALLEST_PAGE_BYTES * SMALLEST_PAGE_BYTES;
    if (first < end)
        memory_clear((void *)first, end - first);
}

void translator_abandon(struct translator *translator)
{
    const struct zone *zone = (struct zone *)translator;
    translator->open = false;
    give_back(zone->vector_state, zone->code_start);
    give_back(zone->gate_end, zone->code_end);
}
