/* A profile as one run of bytes: the datasets of its file, as HDF5 takes and gives them. This form passes
 * between processes, and unpacking it is where untrusted data is checked. It is never stored. */
#pragma once

#include "profile/profile.h"

/* What one file may expand to in memory. */
#define PROFILE_MAX_BYTES (UINT64_C(16) << 30)

#define PACKED_NAME_BYTES 64
#define PACKED_MAX_COLUMNS 1024

/* Datasets that are no tables. PACKED_RUN starts a run, and holds its flags, id and launch, each ending in
 * NUL. */
#define PACKED_RUN "/"
#define PACKED_TEXT_IDS "text_ids"
#define PACKED_TEXT_BYTES "text_bytes"
#define PACKED_FOLDED 'f'
#define PACKED_NAMED 'n'

/* Followed by its columns and then its rows, without padding. A plain array has no columns. */
struct packed_header {
    char name[PACKED_NAME_BYTES];
    uint64_t rows;
    uint32_t row_bytes;
    uint32_t columns;
};

/* `length` little-endian integers of `width` bytes, at `offset` in each row. */
struct packed_column {
    char name[PACKED_NAME_BYTES];
    uint32_t offset, width, length;
};

/* One dataset, pointing into the bytes. */
struct packed_dataset {
    struct packed_header header;
    const char *columns;
    const char *rows;
};

/* Appends a dataset, and returns the place for its rows. */
char *packed_append(GString *packed, const char *name, uint64_t rows, uint32_t row_bytes,
                    const struct packed_column *columns, uint32_t column_count);
void packed_append_run(GString *packed, const char *id, const char *launch, bool folded, bool named);

/* Takes the dataset at `*next` and moves on. False if it does not fit before `end`. */
bool packed_next(const char **next, const char *end, struct packed_dataset *dataset);
struct packed_column packed_column(const struct packed_dataset *dataset, size_t number);

/* As files and docs spell them. */
const char *column_rule_name(const struct column_schema *column);
const char *column_type_name(const struct column_schema *column);

/* TABLE_COUNT if this release has no such table. */
enum table_id table_by_name(const char *name);

/* NULL if the table has no column of this name. `first_cell`, unless NULL, gets its place in a row. */
const struct column_schema *column_by_name(const struct table_schema *table, const char *name,
                                           size_t *first_cell);

/* With `narrow`, each column takes the fewest bytes that its values need. Unknown columns and unused texts
 * are left out. */
void run_pack(const struct run *run, bool narrow, GString *packed);
GString *profile_pack(const struct profile *profile);

/* Checks as profile_read() does. Messages do not name a file. */
struct profile *profile_unpack(const char *packed, size_t bytes, GError **error);
