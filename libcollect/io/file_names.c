#include "libcollect/io/file_names.h"

#include "common/outlines.h"
#include "libcollect/base/kernel.h"
#include "libcollect/base/memory.h"
#include "libcollect/state/rows.h"
#include "profile/tables/ids.h"

#include <limits.h>
#include <string.h>

/* Each name may also bring two outlines. */
#define MOST_OWN_NAMES 2048U
#define MOST_PATTERNS 512
#define NAME_SLOTS 8192

/* For long names, which must not fill the rank's file. */
#define MOST_NAME_BYTES (512U << 10)
#define PATTERN_BYTES (32U << 10)

_Static_assert(NAME_SLOTS < 1 << FILE_NUMBER_BITS && 3 * MOST_OWN_NAMES + MOST_PATTERNS < NAME_SLOTS, "");

/* A text of the profile, or an outline. */
struct name_slot {
    uint64_t id;
    uint16_t members;    /* of an outline */
    uint16_t number;     /* that of its pattern, once it has too many */
    uint32_t pattern_at; /* 1 + where the text of that is */
};

static struct name_store {
    unsigned own_names, pattern_count;
    size_t name_bytes, pattern_bytes;
    char outline[PATH_MAX];
    struct name_slot slots[NAME_SLOTS];
    char patterns[PATTERN_BYTES];
} * store;

static _Atomic bool is_locked;

/* The slot with this id, or the empty one where it belongs. */
static struct name_slot *find_slot(uint64_t id)
{
    size_t at = id % NAME_SLOTS;
    while (store->slots[at].id && store->slots[at].id != id)
        at = (at + 1) % NAME_SLOTS;
    return &store->slots[at];
}

static unsigned number_of(const struct name_slot *slot)
{
    return (unsigned)(slot - store->slots) + 1;
}

/* Never equal to that of a text. */
static uint64_t outline_id(enum outline_kind kind, const char *name)
{
    outline_of(kind, name, store->outline);
    return id_mix(text_id(store->outline, strlen(store->outline)), 0);
}

static unsigned add_text(const char *text, unsigned *count, unsigned most, size_t most_bytes)
{
    size_t length = strlen(text);
    struct name_slot *slot = find_slot(text_id(text, length));
    if (!slot->id && *count < most && store->name_bytes + length <= most_bytes) {
        slot->id = rows_text(text);
        store->name_bytes += length;
        ++*count;
    }
    return slot->id ? number_of(slot) : 0;
}

static unsigned add_pattern(const char *pattern)
{
    return add_text(pattern, &store->pattern_count, MOST_PATTERNS, 2 * (size_t)MOST_NAME_BYTES);
}

/* A family's pattern starts as the first name that is too many, and widens. The report joins it with the
 * earlier names. Where there is no room for that, the outline has to do. */
static unsigned join_family(struct name_slot *family, enum outline_kind kind, const char *name)
{
    size_t bytes = strlen(name) + 1;
    if (family->pattern_at) {
        char *pattern = store->patterns + family->pattern_at - 1;
        if (outline_widen(kind, pattern, name))
            family->number = (uint16_t)add_pattern(pattern);
    } else if (store->pattern_bytes + bytes <= PATTERN_BYTES) {
        memcpy(store->patterns + store->pattern_bytes, name, bytes);
        family->pattern_at = (uint32_t)store->pattern_bytes + 1;
        store->pattern_bytes += bytes;
        family->number = (uint16_t)add_pattern(name);
    } else {
        outline_of(kind, name, store->outline);
        return add_pattern(store->outline);
    }
    return family->number;
}

static void count_member(uint64_t outline)
{
    struct name_slot *slot = find_slot(outline);
    slot->id = outline;
    slot->members++;
}

static unsigned add_name(const char *name, unsigned most_names)
{
    const struct name_slot *own = find_slot(text_id(name, strlen(name)));
    if (own->id)
        return number_of(own);
    uint64_t numbered = outline_id(OUTLINE_NUMBERS, name);
    struct name_slot *family = find_slot(numbered);
    bool is_full = store->own_names >= most_names;
    if (family->members >= (is_full ? 1 : MOST_NUMBERED_NAMES))
        return join_family(family, OUTLINE_NUMBERS, name);
    uint64_t lettered = family->members ? 0 : outline_id(OUTLINE_LETTERS, name);
    if (lettered && (family = find_slot(lettered))->members >= MOST_LETTERED_NAMES)
        return join_family(family, OUTLINE_LETTERS, name);
    unsigned number = add_text(name, &store->own_names, most_names, MOST_NAME_BYTES);
    if (number)
        count_member(numbered);
    if (number && lettered)
        count_member(lettered);
    return number;
}

unsigned file_names_add(const char *name, bool may_be_heavy)
{
    kernel_lock(&is_locked);
    unsigned number = store || (store = memory_map(sizeof *store))
                          ? add_name(name, may_be_heavy ? MOST_OWN_NAMES : MOST_OWN_NAMES / 2)
                          : 0;
    kernel_unlock(&is_locked);
    return number;
}

uint64_t file_names_text(unsigned number)
{
    return number && store ? store->slots[number - 1].id : 0;
}

void file_names_forget(void)
{
    is_locked = false;
    if (store)
        memory_unmap(store, sizeof *store);
    store = NULL;
}
