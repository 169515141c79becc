/* Writes one block, and keeps the map from every byte of it back to a native state.
 *
 * The state is changed right after the instruction that makes it true, and builder_mark() records it. */
#pragma once

#include "libcollect/arch/x86_64/translator/bundles.h"

struct block_builder {
    struct zone *zone;
    struct code *code;
    struct code_block *block;
    struct point state;
    enum gpr scratch; /* free to use, or NO_GPR */
    unsigned entries; /* written past the cursor so far */
    bool has_saved_cursor;
    const struct bundles *bundles; /* NULL if the pass has none */
    unsigned accesses;             /* of theirs, so far */
    uint32_t first_site;           /* of the block */

    /* See far_operands.h. Without instructions to look ahead to, each one gives the register back. */
    enum gpr far_base; /* NO_GPR if none is taken */
    uintptr_t far_origin;
    const struct x86_instruction *lookahead, *lookahead_end;
};

/* Starts a block at the end of the code, with these registers spilled. */
struct block_builder builder_begin(struct zone *zone, uintptr_t pc, enum native_place place,
                                   unsigned spilled);

void builder_mark(struct block_builder *builder);
void builder_move_to(struct block_builder *builder, enum native_place place, unsigned native_offset);

/* One of a set of registers, in turn: a value that is spilled, restored and spilled again waits for memory
 * each time. */
enum gpr builder_next_to_spill(struct zone *zone, unsigned gprs);

void builder_spill(struct block_builder *builder, enum gpr gpr);
void builder_restore(struct block_builder *builder, enum gpr gpr);

/* Adds `amount`, and the register `plus` unless it is NO_GPR, to a counter without touching the flags. The
 * counter is then `ahead` passes ahead. */
void builder_add(struct block_builder *builder, uint64_t *counter, enum gpr plus, int amount, unsigned ahead);

struct counters *builder_counters(const struct block_builder *builder);

/* Copies an instruction that does not branch. */
void builder_copy(struct block_builder *builder, const struct x86_instruction *instruction);

/* Aims a branch at the translation of `target`, or at a stub that has it made. */
void builder_link(struct block_builder *builder, uint8_t *distance, uintptr_t target);

/* A stub through which the dispatcher goes on at `target`, natively or not. */
uint8_t *builder_exit(struct block_builder *builder, uintptr_t target, bool goes_native);

/* The model of what counting adds to a pass, in picoseconds, for windows whose cost cannot be measured. */
#define INCREMENT_COST_PS 225
#define HIDDEN_INCREMENT_COST_PS 75 /* beside floating-point arithmetic, which leaves integer units idle */
#define SPILL_COST_PS 375
#define LOOKUP_COST_PS 2550

/* borrow.c. Sets of registers are masks; those that the zone does not borrow are ignored. */

#define ALL_GPRS 0xffffU

/* Gives registers the program's values. */
void borrow_give_back(struct block_builder *builder, unsigned gprs);

/* Takes them again; the program may have written those in `changed`. */
void borrow_take(struct block_builder *builder, unsigned gprs, unsigned changed);

/* Loads an address's borrowed registers into others. Returns those that borrow_end_rename() must restore. */
unsigned borrow_rename(struct block_builder *builder, struct address *address, bool may_use_scratch);
void borrow_end_rename(struct block_builder *builder, unsigned stand_ins);

/* branches.c */

#define LOOKUP_GPRS (1U << RAX | 1U << RCX | 1U << RDX)

/* Ends the block with this instruction. False if control never goes on to the next one. */
bool branches_emit(struct block_builder *builder, const struct x86_instruction *instruction);

/* The check before a system call, for those that must run natively. */
void branches_screen_syscall(struct block_builder *builder);

void branches_emit_return(struct block_builder *builder, unsigned popped_bytes);

/* Adds the entry through which lookups of `key` reach zone.pc. It falls through to the code that follows. */
void branches_add_entry(struct zone *zone, uintptr_t key);

/* tracing.c */

/* The buffer entries that the instruction writes at most. */
unsigned tracing_entries(const struct x86_instruction *instruction);

/* Leaves for the dispatcher if the buffer is full. */
void tracing_check_room(struct block_builder *builder, enum dead_flags dead);

/* Before a pass that has some. */
void tracing_use_bundles(struct block_builder *builder, const struct bundles *bundles,
                         const struct block_plan *plan);

void tracing_emit(struct block_builder *builder, const struct x86_instruction *instruction,
                  const struct module *module);
void tracing_mark_call(struct block_builder *builder, const struct x86_instruction *instruction);

/* Moves the cursor past what the block has written. */
void tracing_end(struct block_builder *builder);

/* The same, on the way out of a pass with bundles after its first so many accesses. */
void tracing_end_early(struct block_builder *builder, unsigned accesses);

/* translate.c */

/* Translates the block at `pc` and those that it falls through to. False if it must run natively. */
bool translate_chain(struct zone *zone, uintptr_t pc, bool is_loop_head);
bool translate_is_possible(uintptr_t pc);
