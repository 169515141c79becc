/* Where code stands in the program's order: the calls that lead to it, inlined ones too, and its own line. */
#pragma once

#include "analysis/model/cache/memory_model.h"

struct order_position;

/* `path` is 0 if the calls are unknown. Frames in libraries are left out. */
struct order_position *position_create(const struct run *run, uint64_t code, uint64_t path);
void position_destroy(struct order_position *position);

/* Negative if `a` runs before `b` in one trip of the loop around both, positive if after, 0 if unknown. */
int position_order(const struct order_position *a, const struct order_position *b);

bool position_is_between(const struct order_position *middle, const struct order_position *a,
                         const struct order_position *b);

/* loops.loop of the innermost loop around any of the calls; 0 if there is none. */
uint64_t position_calling_loop(const struct order_position *position);

/* Whether the code, or one of the calls, lies inside that loop. */
bool position_is_inside(const struct order_position *position, uint64_t loop);

/* The innermost call outside system headers; 0 if none is known. */
uint64_t position_user_call(const struct order_position *position);
