#include "analysis/model/run/missing_lines.h"

#include "analysis/base/units.h"
#include "analysis/model/run/facts.h"

#define NOTABLE_MODULE_SHARE 0.1

/* The seconds of work by row of `modules`. */
static double *work_by_module(const struct report *report)
{
    const struct run *run = report->run;
    double *work_s = g_new0(double, ROW_COUNT(run, modules) + 1);
    FOR_EACH_ROW (run, samples, sample) {
        const struct modules_row *module = FIND_ROW(run, modules, .module = code_module(sample->code));
        if (module && sample->activity == ACTIVITY_WORK && report_keeps(report, sample->rank, sample->thread))
            work_s[module - ROWS(run, modules)] += (double)sample->time_ns * 1e-9;
    }
    return work_s;
}

/* The row of `named_modules` if this is the user's code and was found without lines; else NULL. */
static const struct named_modules_row *named_without_lines(const struct run *run,
                                                           const struct modules_row *module)
{
    const struct named_modules_row *named = FIND_ROW(run, named_modules, .module = module->module);
    return named && named->naming == NAMING_SYMBOLS && module->kind == MODULE_PROGRAM ? named : NULL;
}

/* What follows the module's name in a sentence. */
static const char *why_no_lines(const struct run *run, const struct named_modules_row *named)
{
    if (RUN_LACKS(run, named_modules, debug_data))
        return "has no source lines here. Those need debug information that spot-merge can read.";
    switch (named->debug_data) {
    case DEBUG_NONE:
        return "has no debug information, so it has no source lines here. Build it with -g, which does not "
               "slow it.";
    case DEBUG_ELSEWHERE:
        return "has no source lines here, because its separate debug file was not found. Install that, or "
               "give its folder to spot-merge --search.";
    default:
        return "has debug information that cannot be read, so it has no source lines here. If that is "
               "compressed, objcopy --decompress-debug-sections helps.";
    }
}

GPtrArray *missing_lines_describe(struct report *report)
{
    const struct run *run = report->run;
    GPtrArray *sentences = g_ptr_array_new_with_free_func(g_free);
    g_autofree double *work_s = work_by_module(report);
    FOR_EACH_ROW (run, modules, module) {
        const struct named_modules_row *named = named_without_lines(run, module);
        double share = work_s[module - ROWS(run, modules)] / report_facts(report)->work_s;
        g_autofree char *name = g_path_get_basename(run_text(run, module->path));
        if (named && share >= NOTABLE_MODULE_SHARE)
            g_ptr_array_add(sentences,
                            g_strdup_printf("%s (%s of the work) %s", name, READABLE(share, UNIT_RATIO),
                                            why_no_lines(run, named)));
    }
    return sentences;
}
