#include "analysis/advice/folding.h"

#include "analysis/base/numbers.h"
#include "analysis/model/run/names.h"
#include "common/arrays.h"

#include <string.h>

/* Time samples alone move the gain of a loop by this share from run to run. */
#define TIED_GAIN 0.12
#define MAX_LISTED_PLACES 3

static int by_gain(const void *left, const void *right)
{
    const struct issue *a = left, *b = right;
    return compare_falling(a->gain, b->gain);
}

/* An order that no noise changes. */
static int by_source(const void *left, const void *right)
{
    const struct issue *a = left, *b = right;
    int order = compare_integers(a->kind->class, b->kind->class);
    order = order ? order : g_strcmp0(a->place.file, b->place.file);
    order = order ? order : compare_integers(a->place.line, b->place.line);
    order = order ? order : g_strcmp0(a->place.function, b->place.function);
    return order ? order : strcmp(a->kind->name, b->kind->name);
}

/* The number of issues from `first` on that are tied with it. */
static guint count_ties(const GPtrArray *issues, guint first)
{
    struct issue **all = (struct issue **)issues->pdata;
    guint end = first + 1;
    while (end < issues->len && all[end]->gain >= (1 - TIED_GAIN) * all[first]->gain)
        end++;
    return end - first;
}

static void sort_ties(GPtrArray *issues, guint first, guint count)
{
    g_qsort_with_data(issues->pdata + first, (int)count, sizeof(void *), compare_pointed_to,
                      &(GCompareFunc){by_source});
}

/* Compilers make several nests of one in the source. */
static bool are_copies(const struct issue *a, const struct issue *b)
{
    return a->place.line && by_source(a, b) == 0;
}

static void absorb(struct issue *kept, struct issue *other)
{
    kept->gain += other->gain;
    kept->gain_low += other->gain_low;
    kept->gain_high += other->gain_high;
    if (kept->cache_bytes == other->cache_bytes || isnan(kept->cache_bytes)) {
        kept->fetches += other->fetches;
        kept->saved_fetches += other->saved_fetches;
    }
    other->gain = 0;
}

static void name_others(struct issue *kept, const GPtrArray *others)
{
    g_autoptr(GString) places = g_string_new(NULL);
    for (guint i = 0; i < MIN(others->len, MAX_LISTED_PLACES); i++) {
        const struct issue *other = others->pdata[i];
        if (other->place.file && other->place.line)
            g_string_append_printf(places, "%s%s:%u", places->len ? ", " : "",
                                   without_folders(other->place.file), other->place.line);
    }
    issue_add_evidence(kept, "The same edit also helps in %u more place%s%s%s, and the gain is for all.",
                       others->len, others->len == 1 ? "" : "s",
                       !places->len                      ? ""
                       : others->len > MAX_LISTED_PLACES ? ", such as "
                                                         : ": ",
                       places->str);
}

void folding_join_edits(GPtrArray *issues)
{
    sort_items(issues, by_gain);
    for (guint first = 0, count; first < issues->len; first += count)
        sort_ties(issues, first, count = count_ties(issues, first));
    for (guint i = 0; i < issues->len; i++) {
        struct issue *kept = issues->pdata[i];
        g_autoptr(GPtrArray) others = g_ptr_array_new();
        for (guint j = i + 1; kept->gain > 0 && j < issues->len; j++) {
            struct issue *other = issues->pdata[j];
            bool is_copy = are_copies(kept, other);
            if (other->gain == 0 || !(is_copy || (kept->edit && g_strcmp0(kept->edit, other->edit) == 0)))
                continue;
            absorb(kept, other);
            if (!is_copy)
                g_ptr_array_add(others, other);
        }
        if (others->len)
            name_others(kept, others);
    }
}

void folding_rank(GPtrArray *issues)
{
    sort_items(issues, by_gain);
    for (guint first = 0, count; first < issues->len; first += count) {
        struct issue **tied = (struct issue **)issues->pdata + first;
        double sum = 0;
        count = count_ties(issues, first);
        for (guint i = 0; i < count; i++)
            sum += tied[i]->gain;
        for (guint i = 0; i < count; i++) {
            tied[i]->gain = sum / count;
            tied[i]->gain_low = tied[i]->gain_low > tied[i]->gain ? tied[i]->gain : tied[i]->gain_low;
            tied[i]->gain_high = tied[i]->gain_high < tied[i]->gain ? tied[i]->gain : tied[i]->gain_high;
        }
        sort_ties(issues, first, count);
    }
}
