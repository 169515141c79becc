/* What the files of this library share among themselves. */
#pragma once

#include "profile/profile.h"

static inline uint64_t saturating_add(uint64_t a, uint64_t b)
{
    return a + b < a ? UINT64_MAX : a + b;
}

/* Says so in one line and exits with status 1. */
G_GNUC_NORETURN void profile_out_of_memory(void);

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

/* Adds the table `spreads` of a folded run. Call it before the ranks of `from` are added. */
void spreads_add(struct run *run, const struct run *from);

/* Both set `error` and return false. */
bool profile_damaged(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);
bool profile_too_large(GError **error, const char *table, uint64_t rows);

/* A new run whose table `spreads` describes `run`, which is not folded. */
struct run *spreads_compute(const struct run *run, const struct run *names);
