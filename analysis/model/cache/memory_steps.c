/* Undoes a compiler's unrolling in a group's stride. */
#include "analysis/base/numbers.h"
#include "analysis/model/cache/memory_model.h"
#include "common/arrays.h"

#define MAX_UNROLLING 1024
#define REPEATING_OFFSETS 0.7 /* of a group's instructions with a twin one source iteration on */

/* Whether shifting the set of offsets by `shift`, around a circle of `stride`, gives much the same set. */
static bool offsets_repeat(GHashTable *offsets, gsize shift, gsize stride)
{
    guint found = 0;
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, offsets);
    for (void *offset; g_hash_table_iter_next(&iterator, &offset, NULL);)
        found +=
            g_hash_table_contains(offsets, GSIZE_TO_POINTER((GPOINTER_TO_SIZE(offset) + shift) % stride));
    return found > REPEATING_OFFSETS * g_hash_table_size(offsets);
}

double group_step_bytes(const struct access_group *group)
{
    double stride_bytes = fabs(group->strides[0].bytes);
    if (none_or_unknown(stride_bytes) || stride_bytes >= (double)G_MAXSSIZE)
        return stride_bytes;
    gsize stride = (gsize)stride_bytes;
    g_autoptr(GHashTable) offsets = g_hash_table_new(NULL, NULL);
    FOR_EACH_ELEMENT (group->members, struct group_member, member)
        if (member->first_offset >= 0)
            g_hash_table_add(offsets, GSIZE_TO_POINTER((gsize)fmod(member->first_offset, stride_bytes)));
    for (gsize copies = MIN(g_hash_table_size(offsets) / REPEATING_OFFSETS, MAX_UNROLLING); copies > 1;
         copies--)
        if (stride % copies == 0 && offsets_repeat(offsets, stride / copies, stride))
            return stride_bytes / (double)copies;
    return stride_bytes;
}
