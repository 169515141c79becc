/* A profile in memory: runs, each with the tables of schema.h and the texts that they name.
 * Link PROFILE_LIBS. Folded runs and the spread over ranks are in spread.h, and files in file/profile_file.h.
 */
#pragma once

#include "common/arrays.h"
#include "profile/tables/ids.h"
#include "profile/tables/schema.h"

#include <glib.h>
#include <stdbool.h>

/* Raised only when an older reader would misread a file; added tables and columns need no raise. */
#define PROFILE_FORMAT 2

#define PROFILE_MAX_RANKS (1 << 24)

#define PROFILE_ERROR (profile_error_quark())
GQuark profile_error_quark(void);

enum profile_error {
    PROFILE_ERROR_IO,
    PROFILE_ERROR_FOREIGN, /* not a profile */
    PROFILE_ERROR_DAMAGED,
    PROFILE_ERROR_NEWER,
    PROFILE_ERROR_TOO_LARGE
};

/* These set `error` and return false. */
bool profile_refuse(GError **error, enum profile_error code, const char *format, ...) G_GNUC_PRINTF(3, 4);
bool profile_damaged(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);
bool profile_too_large(GError **error, const char *table, uint64_t rows);

/* Says so in one line and exits with status 1. */
G_GNUC_NORETURN void profile_out_of_memory(void);

/* Use it through the functions below. */
struct row_store {
    uint64_t *cells;
    size_t rows, capacity;
    /* Open addressing: row number + 1. Made at the first look-up; while there is none, the keys ascend. */
    uint32_t *index;
    size_t index_mask;
    bool *is_unknown; /* for each cell of a row; NULL if all are known */
};

/* Two files belong to one run if both `id` and `launch` agree. */
struct run {
    char *id;     /* from the launcher, as in the names of rank files */
    char *launch; /* tells runs with one id apart, as after a requeue; the same on all ranks; may be empty */
    bool folded;  /* see spread.h */
    bool named;   /* the tables of names.def are filled in */
    uint64_t lowest_rank; /* of those present */
    struct row_store tables[TABLE_COUNT];
    GHashTable *texts;
};

struct profile {
    GPtrArray *runs; /* owns its struct run; oldest first after profile_read() or profile_sort() */
};

struct profile *profile_create(void);
void profile_destroy(struct profile *profile);

/* Finds or adds a run. */
struct run *profile_run(struct profile *profile, const char *id, const char *launch);

/* Orders runs by start time, and each table's rows by key. */
void profile_sort(struct profile *profile);

/* Makes sure that the run has a rank, that all rows belong to ranks that it has, and that the parents of
 * rows exist and form no cycle. Other numbers, enums too, may hold anything, and other
 * ids may lack a row. */
bool run_check(struct run *run, GError **error);

/* A run outside any profile. */
struct run *run_create(const char *id, const char *launch);

/* Also frees what has been attached to it with g_dataset_set_data_full(). */
void run_destroy(struct run *run);

/* Adds all rows and texts of `from`, which must hold other ranks. If either is folded, both must be. A column
 * that either lacks becomes unknown: a part must not pass for the whole. */
void run_add(struct run *run, const struct run *from);

/* For one rank in sample mode: sums its rarest instructions, a ten-thousandth of its work at most, under code
 * 0. Leaves the exact modes alone. */
void run_thin(struct run *run);

/* When its first rank started, since 1970. */
uint64_t run_start_ns(const struct run *run);

/* The ranks that it was launched with. Those present are the rows of `ranks`. */
uint64_t run_size(const struct run *run);

static inline bool rank_has_finished(const struct ranks_row *rank)
{
    return rank->ending == ENDING_EXIT || rank->ending == ENDING_EXEC;
}

/* Whether a rank has its instructions, calls and cache tables only as sums over its threads (see file/fit.h).
 * With a `rank` of PROFILE_MAX_RANKS or more, whether any has. */
bool run_sums_threads(const struct run *run, uint64_t rank);

/* Where the timeline has a thread's time, if it has not kept that apart. The main one counts as a worker. */
enum thread_pool run_pool_of_thread(const struct run *run, const struct threads_row *thread);

/* Whether every rank is present and ended by itself. */
bool run_is_complete(const struct run *run);

/* Takes it that the ranks which vanished ended by themselves: those that ran a file with the base name of
 * `program`, or all if that is NULL. */
void run_mark_exited(struct run *run, const char *program);

/* A note on this topic marks a run that spot-merge --redact wrote. */
#define REDACTED_TOPIC "redacted"

void run_add_note(struct run *run, const char *topic, const char *message);
bool run_has_note(const struct run *run, const char *topic);

/* The symbol of the function that holds a code id; empty if it has none, or the run is not named. */
const char *run_symbol_at(const struct run *run, uint64_t code);

/* Stores a text and returns its id: text_id() of the bytes given. Bytes that are not UTF-8 are stored as
 * U+FFFD. */
uint64_t run_add_text(struct run *run, const char *text);
uint64_t run_add_text_bytes(struct run *run, const char *text, size_t length);

/* Never NULL: "" for 0 and for an unknown id. Lives as long as the run. */
const char *run_text(const struct run *run, uint64_t id);

/* Rows lie in one array, so adding to a table moves its rows: keep no pointer to one across that.
 * A `key` is the leading cells of a row, `rank` and `thread` included. */

/* Adds a whole row to the one with its key, by the columns' rules. Sums stop at UINT64_MAX. Returns that row.
 */
void *run_add_row(struct run *run, enum table_id table, const void *row);

/* NULL if there is none. */
void *run_find_row(const struct run *run, enum table_id table, const void *key);

/* Keeps the rows for which `keep` is true, or all if it is NULL. It may change them, keys too: rows that meet
 * are added up. */
void run_filter_rows(struct run *run, enum table_id table, bool (*keep)(uint64_t *row, void *data),
                     void *data);

/* Removes the rows that start with `first_cell`. */
void run_drop_rows(struct run *run, enum table_id table, uint64_t first_cell);

/* Adds `from` to `row` by the columns' rules, leaving the keys alone. */
void row_add(enum table_id table, void *row, const void *from);

/* ADD_ROW(run, notes, .topic = topic, .message = message) */
#define ADD_ROW(run, table, ...) \
    ((struct table##_row *)run_add_row(run, TABLE_##table, &(struct table##_row){__VA_ARGS__}))

/* FIND_ROW(run, threads, .rank = 3, .thread = 0) */
#define FIND_ROW(run, table, ...) \
    ((struct table##_row *)run_find_row(run, TABLE_##table, &(struct table##_row){__VA_ARGS__}))

#define ROW_COUNT(run, table) ((run)->tables[TABLE_##table].rows)

/* The table as an array of ROW_COUNT() rows. */
#define ROWS(run, table) ((const struct table##_row *)(run)->tables[TABLE_##table].cells)

/* FOR_EACH_ROW(run, samples, sample) total_ns += sample->time_ns; */
// NOLINTBEGIN(bugprone-macro-parentheses): `row` is being declared
#define FOR_EACH_ROW(run, table, row)                                                   \
    for (const struct table##_row *row = ROWS(run, table),                              \
                                  *row##_end = row ? row + ROW_COUNT(run, table) : row; \
         row != row##_end; row++)
// NOLINTEND(bugprone-macro-parentheses)

/* A file from another release may lack a column, or the end of an array. Those cells are unknown in the whole
 * run: they hold 0, which is no measurement, and are left out when it is written. A table without rows lacks
 * nothing. */
bool run_lacks_cell(const struct run *run, enum table_id table, size_t cell);

/* RUN_LACKS(run, threads, cpu_ns), or RUN_LACKS(run, threads, activity_ns[ACTIVITY_MPI]) */
#define RUN_LACKS(run, table, column) \
    run_lacks_cell(run, TABLE_##table, offsetof(struct table##_row, column) / sizeof(uint64_t))

/* The cells of row `number`, for code that treats all tables alike. */
static inline uint64_t *run_row(const struct run *run, enum table_id table, size_t number)
{
    return run->tables[table].cells + number * table_schemas[table].row_cells;
}

/* Calls `visit` at least once for each value but 0 in the columns of one type. It may add rows. */
typedef void (*cell_visitor)(uint64_t value, enum table_id table, const struct column_schema *column,
                             void *data);
void run_visit_cells(const struct run *run, enum column_type type, cell_visitor visit, void *data);
