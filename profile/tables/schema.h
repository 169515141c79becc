/* The profile's tables as C types and as descriptions, both derived from the declarations in tables/.
 * The collector and the offline tools share this and nothing else. Needs no library.
 *
 * A declaration reads:
 *
 *     TABLE(name, scope, max_rows, "what a row is")
 *     POLICY(.folds = true, ...)             members of struct table_policy; may be left out
 *     KEY(column, type, "meaning")           keys come first
 *     FACT(column, type, "meaning")          a property; adding keeps the larger, so that 0 gives way
 *     SUM(column, "meaning")                 adds up
 *     SUMS(column, length, "meaning")        an array that adds up
 *     MAX(column, "meaning")
 *     MIN(column, "meaning")                 0 stands for no value
 *     END_TABLE(name)
 *
 * and gives `struct name_row`, `struct name_key` and `TABLE_name`. Every cell is a uint64_t. A PER_THREAD row
 * starts with the keys `rank` and `thread`, and a PER_RANK row with `rank`; `struct name_key` leaves them
 * out. `max_rows` bounds what one thread collects. A KEY or FACT may end in members of struct column_policy.
 */
#pragma once

#include "profile/tables/constants.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The value is the number of implied keys. */
enum table_scope {
    PER_RUN,
    PER_RANK,
    PER_THREAD
};

enum column_rule {
    RULE_KEY,
    RULE_FACT,
    RULE_SUM,
    RULE_MAX,
    RULE_MIN
};

/* CODE, TEXT and PATH are the identifiers of ids.h. */
enum column_type {
    TYPE_NUMBER,
    TYPE_SIGNED,
    TYPE_CODE,
    TYPE_TEXT,
    TYPE_PATH
};

/* How a table gives way when a rank's file would be too large. Sums over it never change. */
enum fit_method {
    FIT_NEVER,

    /* For PER_THREAD tables. These two are first summed over threads. */
    FIT_POOL_CODE, /* its first own key is an instruction, which loses its place if it is light in all these
                    */
    FIT_POOL_ROWS, /* a light row loses its place */

    /* Within each thread but the main one. */
    FIT_GATHER,  /* light rows are added to some of their neighbours */
    FIT_UNPLACE, /* a light row loses its place */

    FIT_DROP_UNUSED /* its key is a path, and the row goes once no other table names that */
};

static inline bool fit_method_pools(enum fit_method method)
{
    return method == FIT_POOL_CODE || method == FIT_POOL_ROWS;
}

/* What becomes of a key then. To lose its place, a row gets 0 for its facts and for these keys. */
enum key_fate {
    KEY_GOES,
    KEY_STAYS,     /* it gives the sums their meaning, so rows that differ in it are never added */
    KEY_GOES_FIRST /* under FIT_POOL_CODE, a light row loses it even if its instruction stays */
};

/* What spot-merge --redact makes of a cell. */
enum redaction_method {
    REDACT_DEFAULT, /* a number stays. A text gets a stand-in, so that a new column cannot leak */
    REDACT_KEEP,
    REDACT_DROP,
    REDACT_HOST,
    REDACT_PATH,     /* the base name stays */
    REDACT_NAME,     /* of a function or variable: it stays, but for any folders in it */
    REDACT_SENTENCE, /* it stays unless it names a path or a host */
    REDACT_TOPOLOGY,
    REDACT_LABEL,        /* for ranks.label */
    REDACT_NOTE,         /* for notes.message */
    REDACT_EVENT_PROBLEM /* for events.problem */
};

struct table_policy {
    bool folds; /* a large run sums it over ranks; see spread.h */
    enum fit_method fit;
    bool is_private;     /* a redacted profile has none of its rows */
    bool is_from_binary; /* a row tells what a binary says of the address in its first key */
};

struct column_policy {
    enum key_fate fate;
    enum redaction_method redaction;
    unsigned
        max_depth; /* it names the row's parent by the table's one key, and rows nest this deep at most */
    bool is_data;  /* a CODE that is the address of data, and so is named in `globals` */
};

struct column_schema {
    const char *name;
    enum column_rule rule;
    enum column_type type;
    size_t length; /* cells */
    const char *meaning;
    struct column_policy policy;
};

struct table_schema {
    const char *name;
    enum table_scope scope;
    size_t max_rows;
    const char *meaning;
    size_t key_cells; /* the implied keys included */
    size_t row_cells;
    const struct column_schema *columns; /* in row order, the implied keys included; ends with a NULL name */
    struct table_policy policy;
};

#define IMPLIED_CELLS_PER_RUN
#define IMPLIED_CELLS_PER_RANK uint64_t rank;
#define IMPLIED_CELLS_PER_THREAD uint64_t rank, thread;

#define ON_TABLE(name, scope, max_rows, meaning) TABLE_##name,
enum table_id {
#include "profile/tables/expand.def"
    TABLE_COUNT
};

// clang-format off
#define ON_TABLE(name, scope, max_rows, meaning) struct name##_row { IMPLIED_CELLS_##scope
#define ON_KEY(name, type, meaning, ...) uint64_t name;
#define ON_CELL(name, rule, type, meaning, ...) uint64_t name;
#define ON_ARRAY(name, length, meaning) uint64_t name[length];
#define ON_END(name) };
#include "profile/tables/expand.def"

#define ON_TABLE(name, scope, max_rows, meaning) struct name##_key {
#define ON_KEY(name, type, meaning, ...) uint64_t name;
#define ON_END(name) };
#include "profile/tables/expand.def"
// clang-format on

extern const struct table_schema table_schemas[TABLE_COUNT];
