/* What the registers and spill slots of one function hold before each instruction. */
#pragma once

#include "common/arrays.h"
#include "symbols/arch/effects.h"
#include "symbols/binary/binary.h"
#include "symbols/variables/symbolic.h"

/* A part of the stack frame in which a variable lives, so that a callee may change it. */
struct frame_home {
    const struct symbolic *start;
    uint64_t bytes;
};

/* A store of what a call returned. */
struct result_store {
    uint64_t at;
    const struct symbolic *address, *result;
};

struct register_trace;

/* Traces the registers alone, which tells where the frame is. NULL if the function cannot be decoded. `pool`
 * must outlive the result. */
struct register_trace *register_trace_create(struct binary *binary, const struct symbol *function,
                                             struct symbolic_pool *pool);
void register_trace_destroy(struct register_trace *trace);

/* Traces again, now also through the frame outside `homes`, an array of struct frame_home. */
void register_trace_follow_spills(struct register_trace *trace, const GArray *homes);

/* The one of `homes` that holds the first address which `address` stands for, or NULL. */
const struct frame_home *frame_home_at(const GArray *homes, const struct symbolic *address);

/* An instruction by which the frame has been set up. */
uint64_t register_trace_body(const struct register_trace *trace);

const struct symbolic *register_trace_at_entry(const struct register_trace *trace, int number);

/* Goes to before the instruction that holds `address`, for the calls below. NULL if it is not reached. */
const struct register_effect *register_trace_seek(struct register_trace *trace, uint64_t address);

const struct symbolic *register_trace_value(const struct register_trace *trace, int number);
const struct symbolic *register_trace_sum(const struct register_trace *trace, const struct register_sum *sum);
const struct symbolic *register_trace_load(const struct register_trace *trace,
                                           const struct symbolic *address);

/* What the instruction returns, if it is a call. */
const struct symbolic *register_trace_result(const struct register_trace *trace);

/* Whether the function can return what the call at `address` returned. It moves the trace. */
bool register_trace_hands_on(struct register_trace *trace, uint64_t address);

/* All struct result_store of the function. It moves the trace. */
const GArray *register_trace_result_stores(struct register_trace *trace);
