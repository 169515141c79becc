#include "combine/copies.h"

#include "combine/late_files.h"
#include "profile/keys.h"

#include <string.h>

#define TWIN_MARK " #"

static size_t launch_length(const struct run *run)
{
    const char *mark = g_strrstr(run->launch, TWIN_MARK);
    return mark ? (size_t)(mark - run->launch) : strlen(run->launch);
}

char *copies_launch(const struct run *run, uint32_t twin)
{
    int length = (int)launch_length(run);
    return twin ? g_strdup_printf("%.*s" TWIN_MARK "%u", length, run->launch, twin + 1)
                : g_strndup(run->launch, length);
}

void copies_list(GArray *copies, const struct profile *profile, uint32_t input)
{
    for (guint part = 0; part < profile->runs->len; part++) {
        const struct run *run = profile->runs->pdata[part];
        uint64_t id = id_mix(text_id(run->id, strlen(run->id)), text_id(run->launch, launch_length(run)));
        FOR_EACH_ROW (run, ranks, rank) {
            struct rank_copy copy = {.run = id,
                                     .process = id_mix(rank->host, rank->pid),
                                     .start_ns = rank->start_ns,
                                     .written_ns = rank->written_ns,
                                     .rank = rank->rank,
                                     .size = rank->size,
                                     .input = input,
                                     .part = part,
                                     .part_ranks = ROW_COUNT(run, ranks),
                                     .ending = MIN(rank->ending, UINT8_MAX),
                                     .folded = run->folded,
                                     .named = run->named,
                                     .may_be_replaced = !run->named && late_files_may_replace(rank)};
            g_array_append_val(copies, copy);
        }
    }
}

/* Defines an order of copies by the listed expressions of `c`. */
#define DEFINE_ORDER(name, ...)                          \
    static int name(const void *left, const void *right) \
    {                                                    \
        const struct rank_copy *c = left;                \
        const uint64_t a[] = {__VA_ARGS__};              \
        c = right;                                       \
        const uint64_t b[] = {__VA_ARGS__};              \
        return keys_compare(a, b, G_N_ELEMENTS(a));      \
    }

DEFINE_ORDER(by_process, c->run, c->rank, c->start_ns, c->process)
DEFINE_ORDER(by_part, c->input, c->part)
DEFINE_ORDER(by_rank, c->run, c->twin, c->rank)
/* The latest copy first. Of equal ones, that in the larger file, so that a file is taken whole if it can be.
 */
DEFINE_ORDER(by_preference, c->run, c->twin, c->rank, ~c->written_ns, ~(uint64_t)c->ending, ~c->part_ranks,
             !c->named, c->input)

/* The end of the stretch from `first` in which all are equal. */
static guint stretch_end(const GArray *copies, guint first, GCompareFunc order)
{
    const struct rank_copy *all = (const struct rank_copy *)copies->data;
    guint end = first + 1;
    while (end < copies->len && !order(&all[first], &all[end]))
        end++;
    return end;
}

/* Two processes with the same rank are no copies, but belong to two runs: the launcher gave an id twice. */
static void number_twins(GArray *copies)
{
    struct rank_copy *all = (struct rank_copy *)copies->data;
    g_array_sort(copies, by_process);
    for (guint i = 0; i < copies->len; i++) {
        bool same_rank = i && all[i].run == all[i - 1].run && all[i].rank == all[i - 1].rank;
        all[i].twin = same_rank ? all[i - 1].twin + (by_process(&all[i], &all[i - 1]) != 0) : 0;
    }
    g_array_sort(copies, by_part);
    for (guint first = 0, end; first < copies->len; first = end) {
        uint32_t twin = 0;
        end = stretch_end(copies, first, by_part);
        for (guint i = first; i < end; i++)
            twin = MAX(twin, all[i].twin);
        for (guint i = first; i < end; i++)
            all[i].twin = twin;
    }
}

/* Of a part that is taken only in part: the copy that displaces one of its ranks and makes that impossible.
 */
static const struct rank_copy *find_conflict(const struct rank_copy *part, guint count, const GArray *taken)
{
    for (guint i = 0; i < count; i++) {
        const struct rank_copy *other =
            part[i].taken ? NULL : bsearch(&part[i], taken->data, taken->len, sizeof *part, by_rank);
        if (other && (part->folded || other->part_ranks > 1))
            return other;
    }
    return NULL;
}

static bool check_overlaps(const GArray *copies, const GArray *taken, const char *const *paths,
                           GError **error)
{
    const struct rank_copy *all = (const struct rank_copy *)copies->data;
    for (guint first = 0, end; first < copies->len; first = end) {
        bool is_used = false;
        end = stretch_end(copies, first, by_part);
        for (guint i = first; i < end; i++)
            is_used |= all[i].taken;
        const struct rank_copy *other = is_used ? find_conflict(&all[first], end - first, taken) : NULL;
        if (other)
            return profile_refuse(
                error, PROFILE_ERROR_DAMAGED,
                "%s and %s partly overlap (both hold rank %u); merge the rank files instead",
                paths[all[first].input], paths[other->input], other->rank);
    }
    return true;
}

bool copies_choose(GArray *copies, const char *const *paths, GError **error)
{
    struct rank_copy *all = (struct rank_copy *)copies->data;
    g_autoptr(GArray) taken = g_array_new(FALSE, FALSE, sizeof *all);
    number_twins(copies);
    g_array_sort(copies, by_preference);
    for (guint i = 0; i < copies->len; i++)
        if ((all[i].taken = !i || by_rank(&all[i - 1], &all[i])))
            g_array_append_val(taken, all[i]);
    g_array_sort(copies, by_part);
    return check_overlaps(copies, taken, paths, error);
}
