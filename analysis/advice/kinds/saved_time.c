#include "analysis/advice/kinds/saved_time.h"

#include "analysis/base/numbers.h"
#include "analysis/base/slots.h"
#include "analysis/model/program/excerpt.h"
#include "analysis/model/run/facts.h"
#include "analysis/model/run/loop_labels.h"

struct user_site user_site_of(const struct run *run, uint64_t code, uint64_t path)
{
    struct user_site site = {0}, in_header = {0};
    for (;;) {
        const struct codes_row *row = code ? FIND_ROW(run, codes, .code = code) : NULL;
        const struct modules_row *module = FIND_ROW(run, modules, .module = code_module(code));
        if (row && module && module->kind == MODULE_PROGRAM) {
            struct user_site *found = row->in_system ? &in_header : &site;
            found->code = found->code ? found->code : code;
            found->loop = found->loop ? found->loop : row->loop;
        }
        const struct paths_row *call = path ? FIND_ROW(run, paths, .path = path) : NULL;
        if (site.loop || !call)
            return site.code ? site : in_header;
        code = call->code;
        path = call->parent;
    }
}

static double most_of(GHashTable *seconds)
{
    double most_s = 0;
    GHashTableIter each;
    g_hash_table_iter_init(&each, seconds);
    for (void *time_s; g_hash_table_iter_next(&each, NULL, &time_s);)
        most_s = fmax(most_s, *(double *)time_s);
    return most_s;
}

/* The time of the longest thread, summed over ranks, had it never lacked a CPU nor run spot's wrappers. */
static void *measure_run(struct report *report)
{
    g_autoptr(GHashTable) times = slots_create();
    FOR_EACH_ROW (report->run, samples, sample) {
        const struct modules_row *module =
            FIND_ROW(report->run, modules, .module = code_module(sample->code));
        if (report_keeps(report, sample->rank, sample->thread) && (!module || module->kind != MODULE_SPOT))
            *SLOT(times, double, sample->thread) += (double)sample->time_ns / 1e9;
    }
    FOR_EACH_ROW (report->run, waits, wait)
        if (wait->thread == 0 && report_keeps(report, wait->rank, wait->thread))
            *SLOT(times, double, wait->thread) += (double)wait->blocked_ns / 1e9;
    double *run_s = g_new(double, 1);
    *run_s = most_of(times);
    return run_s;
}

double saved_time_gain(struct report *report, GHashTable *saved_s)
{
    static const struct model_kind kind = {measure_run, g_free};
    const struct run_facts *facts = report_facts(report);
    if (facts->mode == MODE_FULL || facts->is_too_short)
        return NAN;
    return share_of(most_of(saved_s), *(double *)report_model(report, &kind));
}

void issue_set_user_site(struct issue *issue, struct report *report, struct user_site site)
{
    struct named_place place = place_of_code(report->run, site.code);
    issue_place_set(&issue->place, loop_label(report, site.loop), place.function,
                    *place.file ? place.file : NULL, (unsigned)place.line);
}

void issue_add_own_line(struct issue *issue, struct report *report, const char *marked)
{
    g_autofree char *text =
        issue->place.file ? excerpt_text(report, 0, issue->place.file, issue->place.line, marked) : NULL;
    if (text)
        g_string_append_printf(issue->advice, "\n%s", text);
}
