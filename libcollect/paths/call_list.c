#include "libcollect/paths/call_list.h"

#include <string.h>

void call_list_clear(struct call_list *list)
{
    list->count = 0;
    memset(list->seen, 0, sizeof list->seen);
}

static bool may_have_seen(struct call_list *list, uint64_t code)
{
    unsigned bit = (code * 0x9e3779b97f4a7c15U >> 32) % (8 * sizeof list->seen);
    uint64_t *word = &list->seen[bit / 64], mask = UINT64_C(1) << bit % 64;
    bool was_set = *word & mask;
    *word |= mask;
    return was_set;
}

static void drop_middle(struct call_list *list)
{
    const unsigned inner = CALL_LIST_CAPACITY / 2, outer = CALL_LIST_CAPACITY / 4;
    list->codes[inner] = UNKNOWN_CALLS_CODE;
    memmove(&list->codes[inner + 1], &list->codes[list->count - outer], outer * sizeof *list->codes);
    list->count = inner + 1 + outer;
    memset(&list->is_repeat[inner], 0, (1 + outer) * sizeof *list->is_repeat);
}

void call_list_add(struct call_list *list, uint64_t code)
{
    unsigned after = may_have_seen(list, code) ? list->count : 0;
    bool only_repeats = true;
    for (; after > 0 && list->codes[after - 1] != code; after--)
        only_repeats &= list->is_repeat[after - 1];
    if (after > 0 && only_repeats) {
        list->count = after;
        return;
    }
    if (list->count == CALL_LIST_CAPACITY)
        drop_middle(list);
    list->is_repeat[list->count] = after > 0;
    list->codes[list->count++] = code;
}
