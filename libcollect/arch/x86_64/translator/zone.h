/* One translator's memory. It is a single mapping, so translated code reaches all its data relative to RIP
 * and needs no register for that. */
#pragma once

#include "libcollect/arch/x86_64/instructions/emit.h"
#include "libcollect/fingerprint/code/translator.h"

#include <link.h>

/* Where the native program counter is, for an address in translated code. */
enum native_place {
    PLACE_FIXED,  /* at `native_offset` in the block */
    PLACE_ALONG,  /* as far past that as the address is past the point: instructions copied as they are */
    PLACE_REPEAT, /* as PLACE_FIXED, in a repeated instruction whose elements have all been counted */
    PLACE_TARGET, /* at the block's target */
    PLACE_PC,     /* in zone.pc */
    PLACE_KEY,    /* the same, and RAX holds a lookup key whose call has not been counted */
    PLACE_EXIT    /* as zone.exit says */
};

/* Describes translated code from `code_offset` in its block up to the next point. */
struct point {
    uint16_t code_offset;
    uint16_t native_offset;
    uint16_t spilled; /* the registers whose native values are in zone.spills */
    uint8_t ahead;    /* passes that the block's counter includes, but that are not complete */
    uint8_t place;
};

/* A way out to the dispatcher, through the stub with the same number. */
struct exit {
    uintptr_t target;
    uint32_t distance_at; /* in the branch to aim at the target's translation; 0 for none */
    bool is_backward;
    bool goes_native;
};

enum {
    EXIT_LOOKUP, /* for zone.pc, with zone.key */
    EXIT_RESUME, /* for zone.pc */
    FIRST_EXIT
};

/* Limits on one block, which zone_has_room() relies on. */
#define BLOCK_MAX_INSTRUCTIONS 64
#define BLOCK_MAX_ENTRIES TRACE_PASS_MAX
#define BLOCK_MAX_CODE_BYTES 24576
#define BLOCK_MAX_POINTS 1600
#define BLOCK_MAX_EXITS 8

#define STUB_BYTES 16
#define LOOKUP_SLOTS 65536

/* An indirect call's key is its target plus a salt, whose upper bits are an index into zone.callers. */
#define SALT_SHIFT 47
#define MAX_CALLERS (1U << (64 - SALT_SHIFT))

/* Compilers use these two least. See borrow.c. */
#define BORROWED_SCRATCH R13
#define BORROWED_CURSOR R15

struct zone {
    struct translator translator;
    unsigned borrowed; /* those two if it traces, else none */

    /* Read and written by translated code. */
    uint64_t spills[GPR_COUNT];
    uintptr_t pc, key, next;
    uint64_t loop_start; /* see measured_loop.c */
    uint32_t exit;
    uint64_t all_signals, signal_mask;
    _Alignas(64) uint8_t gather_indices[64];
    uint32_t *lookup; /* by a key's low 16 bits: the first entry to try, as its distance from `miss` */
    uint8_t *native_syscalls; /* by number: 1 for those that must run natively */

    uint8_t *code_start, *stubs, *code_end;
    uint8_t *head, *miss; /* the ways into the dispatcher from a stub, and from a lookup */
    uint8_t *native_entry, *native_exit;
    struct code code;
    struct point *points;
    struct exit *exits;
    uint32_t *callers; /* from index 1 on: the numbers of the blocks that end in an indirect call */
    uint32_t caller_count;
    uint32_t point_count, point_capacity;
    uint32_t exit_count, exit_capacity;

    /* The gate comes first and outlives all translations. */
    uint8_t *gate_end;
    uint32_t gate_points, gate_blocks;

    struct trace_tag unwritten_tags[BLOCK_MAX_ENTRIES]; /* of the block being translated */
    unsigned spill_turn;
    unsigned generation;
    char *stack_top;
    void *vector_state;
};

/* Whether the largest block, and an entry before it, still fit. */
bool zone_has_room(const struct zone *zone);

/* Drops all translations. */
void zone_clear(struct zone *zone);

static inline uint8_t *zone_translation(const struct zone *zone, const struct code_block *block)
{
    return zone->code_start + block->start;
}

/* The code id of the indirect call that a key for zone.pc comes from. */
static inline uint64_t zone_call_site(const struct zone *zone, uintptr_t key)
{
    const struct code_block *caller =
        &zone->translator.blocks.list[zone->callers[(key - zone->pc) >> SALT_SHIFT]];
    return caller->code + caller->last_offset;
}

/* Whether every branch to `pc` must go through the dispatcher: it is the loader's breakpoint. */
static inline bool zone_watches(uintptr_t pc)
{
    return pc == _r_debug.r_brk;
}

/* Asks the processor what the gate must save. Returns NULL, or why it cannot. */
const char *gate_probe(void);

/* Writes the code that enters and leaves the zone. */
void gate_build(struct zone *zone);

/* Called by the gate with the native registers in zone.spills. Sets zone.next. */
void zone_dispatch(struct zone *zone);

/* Books the indirect call that a key stands for, if any. Needs the fingerprint's lock. */
void zone_count_call(struct zone *zone, uintptr_t key);

/* A native function that only returns. */
void zone_plain_return(void);
