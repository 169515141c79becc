/* Which loops and functions of a run matter enough for the profile to keep more of them than their names. */
#pragma once

#include "profile/profile.h"

struct hot_code;

/* `run` must have its rows of `codes`. */
struct hot_code *hot_code_find(const struct run *run);
void hot_code_destroy(struct hot_code *hot);

/* `code` is loops.loop for a loop without its inner loops, or functions.function for the rest of a function.
 */
bool hot_code_has(const struct hot_code *hot, uint64_t code);
