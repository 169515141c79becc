#include "analysis/model/calls/region_faults.h"

#include "analysis/base/numbers.h"
#include "analysis/model/calls/region_times.h"
#include "analysis/sheet/words.h"

#include <string.h>

#define LISTED_NAMES 5
#define NAME_COLUMNS 40

enum fault {
    FAULT_STRAY_END,
    FAULT_STRAY_KOKKOS_END,
    FAULT_CUT_SHORT,
    FAULT_OPEN,
    FAULT_NO_ROOM,
    FAULT_COUNT
};

struct culprit {
    char *name;
    double calls;
};

static void destroy_culprit(void *data)
{
    g_free(((struct culprit *)data)->name);
    g_free(data);
}

/* Takes `name`. */
static void blame(GHashTable *culprits, char *name, uint64_t calls)
{
    struct culprit *culprit = g_hash_table_lookup(culprits, name);
    if (culprit) {
        g_free(name);
    } else {
        g_hash_table_insert(culprits, name, culprit = g_new0(struct culprit, 1));
        culprit->name = name;
    }
    culprit->calls += (double)calls;
}

static int most_calls_first(const void *left, const void *right)
{
    const struct culprit *a = left, *b = right;
    return a->calls != b->calls ? compare_falling(a->calls, b->calls) : strcmp(a->name, b->name);
}

/* "'solve' (3 times), 'halo'" */
static char *list_culprits(GHashTable *culprits)
{
    g_autoptr(GList) sorted = g_list_sort(g_hash_table_get_values(culprits), most_calls_first);
    GString *list = g_string_new(NULL);
    unsigned listed = 0;
    for (const GList *item = sorted; item && listed < LISTED_NAMES; item = item->next, listed++) {
        const struct culprit *culprit = item->data;
        g_autofree char *clean = words_clean(culprit->name, false),
                        *name = words_cut(clean, NAME_COLUMNS, false);
        g_string_append_printf(list, "%s'%s'", listed ? ", " : "", name);
        if (culprit->calls > 1)
            g_string_append_printf(list, " (%s times)", READABLE(culprit->calls, UNIT_COUNT));
    }
    if (g_hash_table_size(culprits) > listed)
        g_string_append_printf(list, " and %u more", g_hash_table_size(culprits) - listed);
    return g_string_free(list, FALSE);
}

static char *describe(const struct run *run, enum fault fault, const char *list)
{
    switch (fault) {
    case FAULT_STRAY_END:
        return g_strdup_printf("Unbalanced regions: spot_end was called for %s while no such region was open "
                               "in that thread. Those calls were ignored.",
                               list);
    case FAULT_STRAY_KOKKOS_END:
        return g_strdup_printf("Unbalanced regions: Kokkos reported %s with no beginning. That was ignored.",
                               list);
    case FAULT_CUT_SHORT:
        return g_strdup_printf("Unbalanced regions: %s had not ended when the region around did, as after "
                               "crossed calls, an early return or an exception. The time counts up to there.",
                               list);
    case FAULT_OPEN:
        return run_is_complete(run)
                   ? g_strdup_printf("Unbalanced regions: %s began and never ended. The time counts up to "
                                     "the end of the thread, and later regions of that thread appear inside.",
                                     list)
                   : g_strdup_printf(
                         "Regions still open where the profile ends: %s. The time counts up to there.", list);
    default:
        return g_strdup_printf(
            "There were too many names of regions, or they nested %d deep. The rest are summed as %s.",
            MAX_NAMED_REGION_DEPTH, list);
    }
}

static void blame_stray_end(const struct run *run, GHashTable *const *culprits,
                            const struct stray_ends_row *end)
{
    const char *name = run_text(run, end->name);
    if (end->kind == NAMED_KOKKOS_REGION || end->kind == NAMED_KOKKOS_KERNEL)
        blame(culprits[FAULT_STRAY_KOKKOS_END],
              g_strdup(end->kind == NAMED_KOKKOS_REGION ? "popRegion" : "the end of a kernel"), end->calls);
    else
        blame(culprits[FAULT_STRAY_END],
              g_strdup(end->kind == NAMED_OTHERS ? "(other regions)"
                       : *name                   ? name
                                                 : "(unnamed)"),
              end->calls);
}

GPtrArray *region_faults_describe(const struct run *run)
{
    GHashTable *culprits[FAULT_COUNT];
    for (enum fault fault = 0; fault < FAULT_COUNT; fault++)
        culprits[fault] = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, destroy_culprit);
    FOR_EACH_ROW (run, stray_ends, end)
        blame_stray_end(run, culprits, end);
    FOR_EACH_ROW (run, named_region_times, row) {
        const struct named_regions_row *region = FIND_ROW(run, named_regions, .region = row->region);
        if (row->cut_short)
            blame(culprits[FAULT_CUT_SHORT], region_name_of(run, row->region), row->cut_short);
        if (row->open)
            blame(culprits[FAULT_OPEN], region_name_of(run, row->region), row->open);
        if (row->calls && region && region->kind == NAMED_OTHERS)
            blame(culprits[FAULT_NO_ROOM], region_name_of(run, row->region), row->calls);
    }
    GPtrArray *sentences = g_ptr_array_new_with_free_func(g_free);
    for (enum fault fault = 0; fault < FAULT_COUNT; fault++) {
        g_autofree char *list = list_culprits(culprits[fault]);
        if (*list)
            g_ptr_array_add(sentences, describe(run, fault, list));
        g_hash_table_unref(culprits[fault]);
    }
    return sentences;
}
