/* How a run's rows and texts are stored, for the code in profile/ that works on many at once. */
#pragma once

#include "profile/profile.h"

static inline uint64_t saturating_add(uint64_t a, uint64_t b)
{
    return a + b < a ? UINT64_MAX : a + b;
}

/* Makes room for `rows` in all. False if there is no memory for them. */
bool run_reserve_rows(struct run *run, enum table_id table, size_t rows);

/* run_add_row() for all rows of a table. Quickest if both are nearly sorted. */
void run_add_rows(struct run *run, enum table_id table, const struct run *from);

/* Makes these cells of each row unknown, beside any that are already. `is_unknown` may be NULL. */
void run_forget_cells(struct run *run, enum table_id table, const bool *is_unknown);

void run_sort_rows(struct run *run, enum table_id table);

/* A value of run->texts, whose key points at `id`. */
struct text {
    uint64_t id;
    char bytes[];
};

/* Stores a text under an id that is already known. */
void run_put_text(struct run *run, uint64_t id, const char *text, size_t length);
