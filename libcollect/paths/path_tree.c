#include "libcollect/paths/path_tree.h"

#include "libcollect/base/memory.h"
#include "libcollect/state/rows.h"
#include "profile/tables/ids.h"

#define FIRST_PATH_SLOTS 512

static uint64_t *slot_of(const struct path_tree *tree, uint64_t path)
{
    uint32_t mask = tree->capacity - 1, slot = (path >> 32) & mask;
    while (tree->known[slot] && tree->known[slot] != path)
        slot = (slot + 1) & mask;
    return &tree->known[slot];
}

static bool is_known(const struct path_tree *tree, uint64_t path)
{
    return tree->capacity && *slot_of(tree, path);
}

static bool make_room(struct path_tree *tree)
{
    if (tree->count < tree->capacity / 2)
        return true;
    struct path_tree larger = {.capacity = tree->capacity ? 4 * tree->capacity : FIRST_PATH_SLOTS,
                               .count = tree->count};
    larger.known = memory_map(larger.capacity * sizeof *larger.known);
    if (!larger.known)
        return false;
    for (uint32_t i = 0; i < tree->capacity; i++)
        if (tree->known[i])
            *slot_of(&larger, tree->known[i]) = tree->known[i];
    if (tree->known)
        memory_unmap(tree->known, tree->capacity * sizeof *tree->known);
    *tree = larger;
    return true;
}

/* Moves `*path` to its child by `code`, unless that is new and the tree has `limit` paths. */
static bool descend(struct path_tree *tree, struct thread *thread, uint64_t *path, uint64_t code,
                    size_t limit)
{
    uint64_t child = path_id(*path, code);
    if (!is_known(tree, child)) {
        if (tree->count >= limit || !make_room(tree))
            return false;
        struct paths_row *row = ROW(thread, paths, .path = child);
        if (row->path != child)
            return false;
        row->parent = *path;
        row->code = code;
        *slot_of(tree, child) = child;
        tree->count++;
    }
    *path = child;
    return true;
}

uint64_t path_tree_add(struct path_tree *tree, struct thread *thread, uint64_t base,
                       const struct call_list *calls)
{
    uint64_t path = base;
    for (unsigned i = calls->count; i-- > 0;)
        path = path_id(path, calls->codes[i]);
    if (is_known(tree, path))
        return path;

    /* Half of the rows are kept back, so that each path can be given one child that stands for the rest. */
    size_t rows = table_schemas[TABLE_paths].max_rows - 1;
    path = base;
    for (unsigned i = calls->count; i-- > 0;) {
        if (!descend(tree, thread, &path, calls->codes[i], rows / 2)) {
            rows_note(thread, "paths", "A thread had too many call paths; the later ones are cut short.");
            return descend(tree, thread, &path, UNKNOWN_CALLS_CODE, rows) ? path : 0;
        }
    }
    return path;
}
