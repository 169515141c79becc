/* The expressions of a statement that could designate data: a name with its subscripts and members. */
#pragma once

#include "symbols/variables/data_path.h"
#include "symbols/variables/source_tokens.h"

struct designator {
    struct data_path path;
    int first, last;                 /* its tokens */
    int part_tokens[MAX_PATH_PARTS]; /* those of the names */
    bool has_call;                   /* in C or C++: round brackets, which count as a subscript */
    bool is_assigned, is_read;
};

/* A new array of the struct designator in the statement around a token, each before those inside it. The head
 * of a `for` is a statement of its own. */
GArray *designators_around(const struct source_tokens *tokens, int at);

/* The one that a token belongs to, not counting what lies between its brackets; else NULL. */
const struct designator *designator_owning(const struct source_tokens *tokens, const GArray *designators,
                                           int at);

/* The outermost one that ends with a token, or starts with it; else NULL. */
const struct designator *designator_ending(const GArray *designators, int at);
const struct designator *designator_starting(const GArray *designators, int at);

/* The text of its first `parts`, the last of them with at most so many subscripts. To be freed. */
char *designator_text(const struct source_tokens *tokens, const struct designator *designator, unsigned parts,
                      unsigned subscripts);
