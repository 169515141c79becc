/* The tree of named regions that the threads of a process share, and the bounds on it. For a held thread. */
#pragma once

#include "libcollect/state/thread.h"
#include "profile/tables/ids.h"

/* Lasts as long as the process. */
struct named_region {
    _Atomic uint64_t id;
    _Atomic uint32_t children;
    uint16_t depth; /* 1 without a parent */
    uint16_t kind;
};

struct region_name {
    enum named_region_kind kind;
    const char *text;
    size_t length;
    uint64_t hash; /* of the kind and all the text; the same in every process */
};

static inline uint64_t region_names_id(const struct named_region *parent, uint64_t name_hash)
{
    return id_mix(parent ? atomic_load_explicit(&parent->id, memory_order_relaxed) : 0, name_hash) | 1;
}

/* Finds or adds a region. Beyond the bounds it gives what region_names_others() does. */
struct named_region *region_names_find(struct thread *thread, struct named_region *parent,
                                       const struct region_name *name);

/* The region of NAMED_OTHERS in `parent`, or `parent` if it is one. NULL if there is no memory. */
struct named_region *region_names_others(struct thread *thread, struct named_region *parent);

void region_names_note_stray_end(struct thread *thread, const struct region_name *name);

/* In a forked child. */
void region_names_forget(void);
