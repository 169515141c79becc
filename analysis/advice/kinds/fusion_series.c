#include "analysis/advice/kinds/fusion_series.h"

#include "analysis/advice/code/rewrite.h"
#include "analysis/advice/placing.h"
#include "analysis/base/numbers.h"
#include "analysis/model/dependence/legality.h"

#define MIN_SERIES 3
#define MAX_SERIES 8         /* more run out of registers */
#define UNEQUAL_ELEMENTS 1.3 /* two loops whose counts differ by this factor have different bounds */

static int by_line(const void *left, const void *right)
{
    const struct program_loop *a = left, *b = right;
    return compare_integers(a->place.line, b->place.line);
}

static const struct loop_nest *nest_of(const struct finding *finding, const struct program_loop *loop)
{
    return g_hash_table_lookup(finding->nests->by_loop, loop);
}

static bool can_join(const struct finding *finding, const GPtrArray *series, const struct program_loop *next)
{
    const struct program_loop *last = series->pdata[series->len - 1];
    double ratio =
        rewrite_shape(finding->report, last).elements / rewrite_shape(finding->report, next).elements;
    return series->len < MAX_SERIES && last->children->len == 0 && next->children->len == 0 &&
           last->place.line < next->place.line && g_str_equal(last->place.file, next->place.file) &&
           ratio < UNEQUAL_ELEMENTS && ratio > 1 / UNEQUAL_ELEMENTS && nest_of(finding, last) &&
           nest_of(finding, next) &&
           !nests_exchange_between(finding->nests, nest_of(finding, last), nest_of(finding, next)) &&
           legality_allows_joining(finding->report, series, next);
}

GPtrArray *fusion_series_of(const struct finding *finding)
{
    const struct program_loop *own = finding->nest->main;
    if (!own->is_loop || nest_share(finding->nests, finding->nest) < MIN_NEST_SHARE)
        return NULL;
    g_autoptr(GPtrArray) siblings = g_ptr_array_new();
    FOR_EACH_IN (report_memory(finding->report)->loops, const struct program_loop, loop)
        if (loop->is_loop && loop->function == own->function && loop->parent == own->parent)
            g_ptr_array_add(siblings, (void *)loop);
    sort_items(siblings, by_line);
    g_autoptr(GPtrArray) series = g_ptr_array_new();
    FOR_EACH_IN (siblings, const struct program_loop, loop) {
        if (series->len && !can_join(finding, series, loop)) {
            if (g_ptr_array_find(series, own, NULL))
                break;
            g_ptr_array_set_size(series, 0);
        }
        g_ptr_array_add(series, (void *)loop);
    }
    return series->len >= MIN_SERIES ? g_steal_pointer(&series) : NULL;
}
