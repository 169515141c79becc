#include "libcollect/named_regions/region_names.h"

#include "libcollect/base/memory.h"
#include "libcollect/state/rows.h"

/* Names with a number in them can take any amount of room. So the last quarter of it is kept for parents
 * with few children, such as the region that stands for the rest of those names. */
#define MAX_REGIONS 4000
#define UNRESERVED_REGIONS 3000
#define FEW_CHILDREN 64

/* Each region may have one of NAMED_OTHERS besides, so this is at most half full. */
#define REGION_SLOTS 16384

#define MAX_STRAY_NAMES 64

struct region_tree {
    _Atomic uint32_t regions, roots;
    _Atomic uint64_t stray_names[MAX_STRAY_NAMES];
    struct named_region slots[REGION_SLOTS];
};

static struct region_tree *_Atomic tree;

static bool has_tree(void)
{
    if (tree)
        return true;
    struct region_tree *none = NULL, *made = memory_map(sizeof *made);
    if (made && !atomic_compare_exchange_strong(&tree, &none, made))
        memory_unmap(made, sizeof *made);
    return tree != NULL;
}

void region_names_forget(void)
{
    if (tree)
        memory_clear(tree, sizeof *tree);
}

static _Atomic uint32_t *children_of(struct named_region *parent)
{
    return parent ? &parent->children : &tree->roots;
}

/* The deepest level is left to NAMED_OTHERS. */
static bool has_room_under(struct named_region *parent)
{
    return (!parent || parent->depth + 1 < MAX_NAMED_REGION_DEPTH) &&
           tree->regions < (*children_of(parent) < FEW_CHILDREN ? MAX_REGIONS : UNRESERVED_REGIONS);
}

static struct named_region *find_or_add(struct thread *thread, struct named_region *parent,
                                        const struct region_name *name)
{
    uint64_t id = region_names_id(parent, name->hash);
    for (uint32_t probe = 0; probe < REGION_SLOTS; probe++) {
        struct named_region *region = &tree->slots[(id / 2 + probe) % REGION_SLOTS];
        uint64_t found = region->id;
        if (!found && name->kind != NAMED_OTHERS && !has_room_under(parent))
            return NULL;
        bool is_new = !found && atomic_compare_exchange_strong(&region->id, &found, id);
        if (!is_new && found != id)
            continue;
        /* The thread that added it may not have come this far. */
        if (!region->depth) {
            region->kind = name->kind;
            atomic_thread_fence(memory_order_release);
            region->depth = parent ? parent->depth + 1 : 1;
        }
        if (is_new) {
            tree->regions += name->kind != NAMED_OTHERS;
            ++*children_of(parent);
            uint64_t text = rows_short_text(name->text, name->length);
            struct named_regions_row *row = ROW(thread, named_regions, .region = id);
            row->parent = parent ? parent->id : 0;
            row->name = text;
            row->kind = name->kind;
        }
        return region;
    }
    return NULL;
}

struct named_region *region_names_others(struct thread *thread, struct named_region *parent)
{
    static const struct region_name others = {NAMED_OTHERS, "", 0, NAMED_OTHERS};
    if (parent && parent->kind == NAMED_OTHERS)
        return parent;
    return has_tree() ? find_or_add(thread, parent, &others) : NULL;
}

struct named_region *region_names_find(struct thread *thread, struct named_region *parent,
                                       const struct region_name *name)
{
    struct named_region *region = has_tree() ? find_or_add(thread, parent, name) : NULL;
    return region ? region : region_names_others(thread, parent);
}

static bool admits_stray_name(uint64_t hash)
{
    for (size_t i = 0; has_tree() && i < MAX_STRAY_NAMES; i++) {
        uint64_t found = tree->stray_names[i];
        if (found == hash ||
            (!found &&
             (atomic_compare_exchange_strong(&tree->stray_names[i], &found, hash) || found == hash)))
            return true;
    }
    return false;
}

void region_names_note_stray_end(struct thread *thread, const struct region_name *name)
{
    bool is_named = admits_stray_name(name->hash | 1);
    ROW(thread, stray_ends, .name = is_named ? rows_short_text(name->text, name->length) : 0,
        .kind = is_named ? name->kind : NAMED_OTHERS)
        ->calls++;
}
