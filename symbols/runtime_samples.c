#include "symbols/runtime_samples.h"

#include "profile/tables/ids.h"

static bool is_in_runtime(const struct run *run, uint64_t code)
{
    static const char *const prefixes[] = {"gomp_", "GOMP_", "__kmp"};
    const struct named_modules_row *module = FIND_ROW(run, named_modules, .module = code_module(code));
    if (!module || !module->holds_openmp)
        return false;
    const char *symbol = run_symbol_at(run, code);
    for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++)
        if (g_str_has_prefix(symbol, prefixes[i]))
            return true;
    return false;
}

static bool mark_sample(uint64_t *row, void *run)
{
    struct samples_row *sample = (struct samples_row *)row;
    if (sample->activity == ACTIVITY_WORK && is_in_runtime(run, sample->code))
        sample->activity = ACTIVITY_OPENMP_WAIT;
    return true;
}

static bool mark_interval(uint64_t *cells, void *run)
{
    struct timeline_times_row *row = (struct timeline_times_row *)cells;
    if (row->activity == ACTIVITY_WORK && is_in_runtime(run, row->code))
        row->activity = ACTIVITY_OPENMP_WAIT;
    return true;
}

void runtime_samples_mark(struct run *run)
{
    bool has_runtime = false;
    FOR_EACH_ROW (run, named_modules, module)
        has_runtime |= module->holds_openmp != 0;
    if (!has_runtime)
        return;
    run_filter_rows(run, TABLE_samples, mark_sample, run);
    run_filter_rows(run, TABLE_timeline_times, mark_interval, run);
}
