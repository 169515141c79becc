#include "profile/io_families.h"

#include "common/outlines.h"
#include "profile/run_store.h"

#include <string.h>

#define ID(text) GSIZE_TO_POINTER(text)

/* The names of one outline. */
struct likeness {
    char *pattern;
    GHashTable *variants;
    bool has_pattern; /* one of them stands for many already */
};

static void free_likeness(void *data)
{
    struct likeness *likeness = data;
    g_free(likeness->pattern);
    g_hash_table_unref(likeness->variants);
    g_free(likeness);
}

static char *make_outline(enum outline_kind kind, const char *name)
{
    char *outline = g_strdup(name);
    outline_of(kind, name, outline);
    return outline;
}

static struct likeness *add_name(GHashTable *by_outline, enum outline_kind kind, const char *name)
{
    char *outline = make_outline(kind, name);
    struct likeness *likeness = g_hash_table_lookup(by_outline, outline);
    if (likeness) {
        outline_widen(kind, likeness->pattern, name);
        g_free(outline);
    } else {
        likeness = g_new(struct likeness, 1);
        *likeness =
            (struct likeness){.pattern = g_strdup(name),
                              .variants = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
        g_hash_table_insert(by_outline, outline, likeness);
    }
    likeness->has_pattern |= strchr(name, outline_wildcard(kind)) != NULL;
    g_hash_table_add(likeness->variants,
                     kind == OUTLINE_NUMBERS ? g_strdup(name) : make_outline(OUTLINE_NUMBERS, name));
    return likeness;
}

static void find_families(const struct run *run, enum outline_kind kind, GHashTable *families)
{
    g_autoptr(GHashTable) by_outline = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_likeness);
    g_autoptr(GHashTable) by_name = g_hash_table_new(NULL, NULL);
    FOR_EACH_ROW (run, io_calls, row) {
        if (!row->file || g_hash_table_contains(by_name, ID(row->file)) ||
            g_hash_table_contains(families, ID(row->file)))
            continue;
        const char *name = run_text(run, row->file);
        if (kind == OUTLINE_LETTERS || !strchr(name, outline_wildcard(OUTLINE_LETTERS)))
            g_hash_table_insert(by_name, ID(row->file), add_name(by_outline, kind, name));
    }
    GHashTableIter names;
    g_hash_table_iter_init(&names, by_name);
    for (void *name, *value; g_hash_table_iter_next(&names, &name, &value);) {
        const struct likeness *likeness = value;
        if (likeness->has_pattern ||
            g_hash_table_size(likeness->variants) >
                (kind == OUTLINE_NUMBERS ? MOST_NUMBERED_NAMES : MOST_LETTERED_NAMES))
            g_hash_table_insert(families, name, g_strdup(likeness->pattern));
    }
}

GHashTable *io_families_find(const struct run *run)
{
    GHashTable *families = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    /* Stand-ins are all alike. The families were joined before they got theirs. */
    for (enum outline_kind kind = 0; kind < OUTLINE_KINDS && !run_has_note(run, REDACTED_TOPIC); kind++)
        find_families(run, kind, families);
    return families;
}

static uint64_t add_outline(struct run *run, enum outline_kind kind, uint64_t file)
{
    g_autofree char *outline = make_outline(kind, run_text(run, file));
    return run_add_text(run, outline);
}

struct joining {
    struct run *run;
    GHashTable *families;
};

static bool rename_file(uint64_t *cells, void *data)
{
    const struct joining *joining = data;
    struct io_calls_row *row = (struct io_calls_row *)cells;
    const char *pattern = g_hash_table_lookup(joining->families, ID(row->file));
    if (pattern)
        row->file = run_add_text(joining->run, pattern);
    return true;
}

// NOLINTNEXTLINE(readability-non-const-parameter): run_filter_rows() sets the type
static bool is_needed(uint64_t *cells, void *needed)
{
    uint64_t file = ((const struct io_spreads_row *)cells)->file;
    return !file || g_hash_table_contains(needed, ID(file));
}

static void update_spreads(struct run *run)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) needed = g_hash_table_new(NULL, NULL);
    FOR_EACH_ROW (run, io_calls, row) {
        if (!row->file || !g_hash_table_add(seen, ID(row->file)))
            continue;
        g_hash_table_add(needed, ID(row->file));
        for (enum outline_kind kind = 0; kind < OUTLINE_KINDS; kind++) {
            uint64_t outline = add_outline(run, kind, row->file);
            g_hash_table_add(needed, ID(outline));
            if (strchr(run_text(run, row->file), outline_wildcard(kind)))
                ADD_ROW(run, io_spreads, .kind = row->kind, .file = row->file)->outline = outline;
        }
    }
    run_filter_rows(run, TABLE_io_spreads, is_needed, needed);
}

void io_families_join(struct run *run)
{
    g_autoptr(GHashTable) families = io_families_find(run);
    if (!g_hash_table_size(families))
        return;
    run_filter_rows(run, TABLE_io_calls, rename_file, &(struct joining){run, families});
    if (run->folded)
        update_spreads(run);
}

/* One rank may have several files of a family, so their rows would not add up to the family's. Which names
 * will be joined is not known yet, and so each also counts for its outlines. */
void io_families_spread(struct run *run)
{
    struct run *files = run_create("", ""), *outlines = run_create("", "");
    FOR_EACH_ROW (run, io_calls, row)
        ADD_ROW(files, io_calls, .rank = row->rank, .kind = row->kind, .file = row->file,
                .bytes = row->operation <= IO_WRITE ? row->bytes : 0);
    bool has_names = !run_has_note(run, REDACTED_TOPIC);
    FOR_EACH_ROW (files, io_calls, row) {
        run_add_row(outlines, TABLE_io_calls, row);
        uint64_t last = row->file;
        for (enum outline_kind kind = 0; has_names && kind < OUTLINE_KINDS; kind++) {
            uint64_t outline = add_outline(run, kind, row->file);
            if (outline != row->file && outline != last)
                ADD_ROW(outlines, io_calls, .rank = row->rank, .kind = row->kind, .file = last = outline,
                        .bytes = row->bytes);
        }
    }
    FOR_EACH_ROW (outlines, io_calls, row)
        ADD_ROW(run, io_spreads, .kind = row->kind, .file = row->file, .ranks = 1, .most_bytes = row->bytes,
                .first_rank = row->rank + 1);
    run_destroy(files);
    run_destroy(outlines);
}
