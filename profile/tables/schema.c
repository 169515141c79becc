#include "profile/tables/schema.h"

// clang-format off
#define DESCRIBE_COLUMN(column, its_rule, its_type, cells, text, ...) \
    {.name = #column, .rule = (its_rule), .type = (its_type), .length = (cells), .meaning = (text), .policy = {__VA_ARGS__}},

#define IMPLIED_RANK DESCRIBE_COLUMN(rank, RULE_KEY, TYPE_NUMBER, 1, "rank in MPI_COMM_WORLD")
#define IMPLIED_COLUMNS_PER_RUN
#define IMPLIED_COLUMNS_PER_RANK IMPLIED_RANK
#define IMPLIED_COLUMNS_PER_THREAD IMPLIED_RANK DESCRIBE_COLUMN(thread, RULE_KEY, TYPE_NUMBER, 1, "thread; 0 is the main one")

#define ON_TABLE(name, scope, max_rows, meaning) \
    static const struct column_schema name##_columns[] = { IMPLIED_COLUMNS_##scope
#define ON_KEY(name, type, ...) DESCRIBE_COLUMN(name, RULE_KEY, TYPE_##type, 1, __VA_ARGS__)
#define ON_CELL(name, rule, type, ...) DESCRIBE_COLUMN(name, rule, type, 1, __VA_ARGS__)
#define ON_ARRAY(name, length, meaning) DESCRIBE_COLUMN(name, RULE_SUM, TYPE_NUMBER, length, meaning)
#define ON_END(name) {0}};
#include "profile/tables/expand.def"

#define CELLS(type) (sizeof(type) / sizeof(uint64_t))
#define ON_TABLE(name, scope, max_rows, meaning) \
    {#name, scope, max_rows, meaning, (scope) + CELLS(struct name##_key), CELLS(struct name##_row), \
     .columns = name##_columns,
#define ON_POLICY(...) .policy = {__VA_ARGS__}
#define ON_END(name) },
// clang-format on
const struct table_schema table_schemas[TABLE_COUNT] = {
#include "profile/tables/expand.def"
};
