#include "analysis/advice/parallel_issue.h"

#include "analysis/base/slots.h"
#include "analysis/model/parallel/openmp.h"
#include "analysis/model/run/facts.h"
#include "analysis/model/run/loop_labels.h"

/* Of the threads' working time. Below this, the order of their waits is still the program's doing. */
#define CROWDED_SHARE 0.25

void parallel_issue_doubt_waits(struct issue *issue, struct report *report)
{
    if (report_facts(report)->mode == MODE_FULL) {
        issue->basis = BASIS_WEAK;
        issue_add_evidence(issue, "Full mode distorts these times: confirm them in the default mode.");
        return;
    }
    double preempted = openmp_model(report)->preempted;
    if (preempted < CROWDED_SHARE)
        return;
    issue->basis = BASIS_WEAK;
    issue_add_evidence(issue,
                       "Threads lacked a CPU for %s of their working time, which inflates this: measure "
                       "again with a core for each.",
                       AS_SHARE(preempted));
}

static bool is_program(const struct run *run, uint64_t code)
{
    const struct modules_row *module = FIND_ROW(run, modules, .module = code_module(code));
    return module && module->kind == MODULE_PROGRAM;
}

uint64_t program_code_of(const struct run *run, uint64_t code, uint64_t path)
{
    if (is_program(run, code))
        return code;
    for (const struct paths_row *call = FIND_ROW(run, paths, .path = path); call && call->path;
         call = FIND_ROW(run, paths, .path = call->parent))
        if (is_program(run, call->code))
            return call->code;
    return code;
}

void parallel_issue_set_code(struct issue *issue, struct report *report, uint64_t code)
{
    struct named_place place = place_of_code(report->run, code);
    issue_place_set(&issue->place, loop_label(report, place.loop_id), place.function,
                    *place.file ? place.file : NULL, place.line);
}

void parallel_issue_set_region(struct issue *issue, struct report *report, uint64_t region)
{
    parallel_issue_set_code(issue, report, region);
    g_free(issue->place.function);
    issue->place.function = g_strdup(openmp_place(report, region, region).function);
    const struct functions_row *body =
        FIND_ROW(report->run, functions, .function = place_of_code(report->run, region).function_id);
    if (!body || !body->is_outlined)
        return;
    g_autoptr(GHashTable) times = slots_create();
    FOR_EACH_ROW (report->run, samples, sample) {
        const struct codes_row *code = FIND_ROW(report->run, codes, .code = sample->code);
        if (code && code->function == body->function && code->loop)
            code_times_add(times, code->loop, sample->time_ns / 1e9);
    }
    g_free(issue->place.loop);
    issue->place.loop = g_strdup(loop_label(report, code_times_top(times).code));
}

void code_times_add(GHashTable *times, uint64_t code, double seconds)
{
    struct code_time *sum = SLOT(times, struct code_time, code);
    *sum = (struct code_time){code, sum->seconds + seconds};
}

struct code_time code_times_top(GHashTable *times)
{
    struct code_time top = {0};
    GHashTableIter each;
    g_hash_table_iter_init(&each, times);
    for (void *sum; g_hash_table_iter_next(&each, NULL, &sum);)
        if (((struct code_time *)sum)->seconds > top.seconds)
            top = *(struct code_time *)sum;
    return top;
}
