#include "analysis/model/calls/function_times.h"

#include "analysis/base/numbers.h"
#include "analysis/base/slots.h"
#include "analysis/model/run/facts.h"
#include "common/arrays.h"

#include <string.h>

char *function_stable_name(const char *name)
{
    static const char *const clone_kinds[] = {".constprop.", ".isra.", ".part.", ".lto_priv.", ".llvm."};
    GString *stable = g_string_new(name);
    for (size_t i = 0; i < G_N_ELEMENTS(clone_kinds); i++) {
        for (const char *start; (start = strstr(stable->str, clone_kinds[i]));) {
            const char *number = start + strlen(clone_kinds[i]);
            g_string_erase(stable, start - stable->str, number + strspn(number, "0123456789") - start);
        }
    }
    while (g_str_has_suffix(stable->str, " [clone ]"))
        g_string_truncate(stable, stable->len - strlen(" [clone ]"));
    return g_string_free(stable, false);
}

static void destroy_function(void *data)
{
    struct function_time *function = data;
    g_free(function->name);
    g_free(function);
}

static void destroy(void *data)
{
    struct function_times *times = data;
    g_hash_table_unref(times->by_name);
    g_ptr_array_unref(times->list);
    g_free(times);
}

static struct function_time *function_named(struct function_times *times, const char *name)
{
    g_autofree char *stable = function_stable_name(name);
    struct function_time *function = g_hash_table_lookup(times->by_name, stable);
    if (!function) {
        function = g_new(struct function_time, 1);
        *function = (struct function_time){.name = g_steal_pointer(&stable)};
        g_hash_table_insert(times->by_name, function->name, function);
        g_ptr_array_add(times->list, function);
    }
    return function;
}

static int compare_functions(const void *a, const void *b)
{
    return compare_falling(((const struct function_time *)a)->cpu_s,
                           ((const struct function_time *)b)->cpu_s);
}

static void add_sample(struct function_time *function, const struct samples_row *sample,
                       GHashTable *thread_work)
{
    double time_s = (double)sample->time_ns / 1e9;
    function->samples += (double)sample->samples;
    function->cpu_s += time_s;
    if (sample->activity != ACTIVITY_WORK)
        return;
    function->work_s += time_s;
    function->main_s += sample->thread == 0 ? time_s : 0;
    double *work_s = SLOT(thread_work, double, (uintptr_t)function);
    *work_s += time_s;
    function->longest_s = MAX(function->longest_s, *work_s);
}

static void *build(struct report *report)
{
    const struct run *run = report->run;
    struct function_times *times = g_new(struct function_times, 1);
    *times = (struct function_times){g_ptr_array_new_with_free_func(destroy_function),
                                     g_hash_table_new(g_str_hash, g_str_equal)};
    g_autoptr(GHashTable) by_text = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) thread_work = slots_create();
    const struct samples_row *previous = NULL;
    /* Rows are sorted, so those of one thread follow each other. */
    FOR_EACH_ROW (run, samples, sample) {
        if (previous && (previous->rank != sample->rank || previous->thread != sample->thread))
            g_hash_table_remove_all(thread_work);
        previous = sample;
        struct named_place place = place_of_code(run, sample->code);
        const char *name = place.module_kind == MODULE_SPOT ? "(spot)" : place.function;
        struct function_time *function = g_hash_table_lookup(by_text, name);
        if (!function)
            g_hash_table_insert(by_text, (void *)name, function = function_named(times, name));
        add_sample(function, sample, thread_work);
    }
    FOR_EACH_IN (times->list, struct function_time, function)
        function->longest_s /= run->folded ? (double)report_facts(report)->ranks : 1;
    sort_items(times->list, compare_functions);
    return times;
}

const struct function_times *report_function_times(struct report *report)
{
    static const struct model_kind kind = {build, destroy};
    return report_model(report, &kind);
}

double function_speedup_limit(struct report *report, const struct function_time *function)
{
    double traced_s = 0;
    FOR_EACH_ROW (report->run, threads, thread)
        traced_s = MAX(traced_s, (double)thread->traced_ns / 1e9);
    double span_s = report_facts(report)->recorded_s - traced_s;
    return function->work_s > 0 && span_s > function->longest_s ? span_s / (span_s - function->longest_s)
                                                                : NAN;
}
