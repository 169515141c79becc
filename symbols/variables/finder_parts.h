/* What the three searches of name_finder.h share. */
#pragma once

#include "symbols/variables/designators.h"
#include "symbols/variables/name_finder.h"
#include "symbols/variables/referents.h"

/* NULL if no function holds the address. It lives until the next call. */
struct traced_function *finder_function(struct name_finder *finder, struct binary *binary, uint64_t address);

/* The file of a place at `address`. It has no tokens if its text is not at hand. */
const struct source_tokens *finder_tokens(struct name_finder *finder, struct binary *binary, uint64_t address,
                                          struct source_place place);

/* Frees `text`. */
const char *intern_and_free(char *text);

/* The next frame further out that is the user's; its scope is NULL if there is none. */
struct source_place place_of_next_user(struct source_place place);
