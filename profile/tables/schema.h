/* The profile's tables as C types and as descriptions, both derived from the declarations in tables/.
 * The collector and the offline tools share this and nothing else. Needs no library.
 *
 * A declaration reads:
 *
 *     TABLE(name, scope, max_rows, "what a row is")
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
 * out. `max_rows` bounds what one thread collects. */
#pragma once

#include "profile/tables/constants.h"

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

struct column_schema {
    const char *name;
    enum column_rule rule;
    enum column_type type;
    size_t length; /* cells */
    const char *meaning;
};

struct table_schema {
    const char *name;
    enum table_scope scope;
    size_t max_rows;
    const char *meaning;
    size_t key_cells; /* the implied keys included */
    size_t row_cells;
    const struct column_schema *columns; /* in row order, the implied keys included; ends with a NULL name */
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
#define ON_KEY(name, type, meaning) uint64_t name;
#define ON_CELL(name, rule, type, meaning) uint64_t name;
#define ON_ARRAY(name, length, meaning) uint64_t name[length];
#define ON_END(name) };
#include "profile/tables/expand.def"

#define ON_TABLE(name, scope, max_rows, meaning) struct name##_key {
#define ON_KEY(name, type, meaning) uint64_t name;
#define ON_END(name) };
#include "profile/tables/expand.def"
// clang-format on

extern const struct table_schema table_schemas[TABLE_COUNT];
