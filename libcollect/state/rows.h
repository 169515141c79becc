/* A thread's tables. Rows live in the segment shared with the keeper, start as zeros and never move, so a
 * pointer to one may be kept. Nothing here locks, allocates from libc or changes errno.
 *
 * Only the thread itself may add to its tables. A table that signal handlers add to may be used elsewhere
 * only under thread_hold(). PER_RANK and PER_RUN tables work alike: spot-write adds up the threads' rows. */
#pragma once

#include "libcollect/state/thread.h"

/* Finds or adds a row: ROW(thread, samples, .code = code, .path = path)->samples++. Never NULL: a full table
 * gives its "other" row, whose keys are all 0, and is listed in `overflows`. */
#define ROW(thread, table, ...) \
    ((struct table##_row *)rows_find(thread, TABLE_##table, &(struct table##_key){__VA_ARGS__}))

void *rows_find(struct thread *thread, enum table_id table, const void *key);

/* The same, but NULL where that would add a row. */
void *rows_find_known(struct thread *thread, enum table_id table, const void *key);

/* The "other" row, for a caller that keeps rows back for better use. */
void *rows_other(struct thread *thread, enum table_id table);

/* An array of rows that the caller manages itself, zeroed. NULL unless the segment has much room to spare. */
void *rows_claim_spare(struct thread *thread, enum table_id table, size_t rows);

/* Stores a text once and returns its id, for a TEXT column. Safe in any thread and in signal handlers. */
uint64_t rows_text(const char *text);

/* The same for a name from the program, which needs no NUL, and of which a few lines' worth is kept. */
uint64_t rows_short_text(const char *text, size_t length);

/* Adds a row to `notes`, which the report shows. Prints nothing. Safe in signal handlers. */
void rows_note(struct thread *thread, const char *topic, const char *message);

/* A segment's size ends this many bytes into a page of the smallest size, which tells other processes that
 * its creator is profiled. */
#define ROWS_SEGMENT_MARK 1913

/* Creates the segment. False if the system has none to give. */
bool rows_create(void);

/* Gives back all of it but its part of spot's share of memory, or else but a little room for more rows. */
void rows_shrink(bool keeps_share);

/* In a forked child, puts private memory in the place of the parent's segment, so that old pointers stay
 * harmless. */
void rows_abandon(void);

struct segment *rows_segment(void);
int rows_segment_id(void);
