#include "analysis/model/scaling/loop_pairs.h"

#include "analysis/base/numbers.h"
#include "analysis/model/calls/function_times.h"
#include "common/arrays.h"

#include <string.h>

struct loop_candidate {
    const struct program_loop *loop;
    const char *text; /* of its first line, without indentation; empty if unknown */
    int64_t offset;   /* lines from the start of its function */
};

/* The loops at one depth of one function that have no partner yet, in source order. */
struct siblings {
    GArray *sides[2];
};

static void destroy_siblings(void *data)
{
    struct siblings *siblings = data;
    g_array_unref(siblings->sides[0]);
    g_array_unref(siblings->sides[1]);
    g_free(siblings);
}

static struct loop_candidate describe(const struct run *run, const struct program_loop *loop)
{
    const char *file = loop->place.file;
    const struct source_lines_row *source =
        FIND_ROW(run, source_lines, .file = text_id(file, strlen(file)), .line = loop->place.line);
    const char *text = source ? run_text(run, source->text) : "";
    return (struct loop_candidate){loop, text + strspn(text, " \t"),
                                   (int64_t)(loop->place.line - place_of_function(run, loop->function).line)};
}

static void gather(GPtrArray *all, GHashTable *by_name, struct report *report, int side)
{
    const GPtrArray *loops = report_memory(report)->loops;
    FOR_EACH_IN (loops, const struct program_loop, loop) {
        if (!loop->is_loop)
            continue;
        g_autofree char *function = function_stable_name(loop->place.function);
        g_autofree char *name = g_strdup_printf("%u %s", loop->depth, function);
        struct siblings *siblings = g_hash_table_lookup(by_name, name);
        if (!siblings) {
            siblings = g_new(struct siblings, 1);
            for (size_t each = 0; each < 2; each++)
                siblings->sides[each] = g_array_new(false, false, sizeof(struct loop_candidate));
            g_hash_table_insert(by_name, g_steal_pointer(&name), siblings);
            g_ptr_array_add(all, siblings);
        }
        struct loop_candidate candidate = describe(report->run, loop);
        g_array_append_val(siblings->sides[side], candidate);
    }
}

static int compare_positions(const void *a, const void *b)
{
    const struct program_loop *first = ((const struct loop_candidate *)a)->loop,
                              *second = ((const struct loop_candidate *)b)->loop;
    int order = compare_integers(first->place.line, second->place.line);
    return order ? order : compare_integers(first->code, second->code);
}

typedef bool likeness(const struct loop_candidate *a, const struct loop_candidate *b);

static bool same_text(const struct loop_candidate *a, const struct loop_candidate *b)
{
    return *a->text && strcmp(a->text, b->text) == 0;
}

static bool same_offset(const struct loop_candidate *a, const struct loop_candidate *b)
{
    return a->loop->place.line && b->loop->place.line && a->offset == b->offset;
}

static bool anything(const struct loop_candidate *a G_GNUC_UNUSED,
                     const struct loop_candidate *b G_GNUC_UNUSED)
{
    return true;
}

static struct loop_candidate *candidate_at(GArray *side, unsigned index)
{
    return &g_array_index(side, struct loop_candidate, index);
}

/* How many of `side` are like `model`, and the place of the first. */
static unsigned count_alike(GArray *side, const struct loop_candidate *model, likeness *alike,
                            unsigned *first)
{
    unsigned count = 0;
    for (unsigned i = side->len; i-- > 0;) {
        if (alike(model, candidate_at(side, i))) {
            *first = i;
            count++;
        }
    }
    return count;
}

/* Loops that are alike pair up in order, but only if both sides have as many of them. */
static void pair_up(struct siblings *siblings, likeness *alike, GArray *pairs)
{
    GArray *before = siblings->sides[0], *after = siblings->sides[1];
    for (unsigned i = 0, own, partner; i < before->len;) {
        const struct loop_candidate *candidate = candidate_at(before, i);
        unsigned count = count_alike(after, candidate, alike, &partner);
        if (count == 0 || count != count_alike(before, candidate, alike, &own)) {
            i++;
            continue;
        }
        struct loop_pair pair = {candidate->loop, candidate_at(after, partner)->loop};
        g_array_append_val(pairs, pair);
        g_array_remove_index(before, i);
        g_array_remove_index(after, partner);
    }
}

static void add_singles(const struct siblings *siblings, GArray *pairs)
{
    for (int side = 0; side < 2; side++) {
        FOR_EACH_ELEMENT (siblings->sides[side], struct loop_candidate, single) {
            struct loop_pair pair = {side == 0 ? single->loop : NULL, side == 1 ? single->loop : NULL};
            g_array_append_val(pairs, pair);
        }
    }
}

GArray *loop_pairs_find(struct report *before, struct report *after)
{
    g_autoptr(GPtrArray) all = g_ptr_array_new_with_free_func(destroy_siblings);
    g_autoptr(GHashTable) by_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    gather(all, by_name, before, 0);
    gather(all, by_name, after, 1);
    GArray *pairs = g_array_new(false, false, sizeof(struct loop_pair));
    FOR_EACH_IN (all, struct siblings, siblings) {
        g_array_sort(siblings->sides[0], compare_positions);
        g_array_sort(siblings->sides[1], compare_positions);
        pair_up(siblings, same_text, pairs);
        pair_up(siblings, anything, pairs);
        pair_up(siblings, same_offset, pairs);
        add_singles(siblings, pairs);
    }
    return pairs;
}
