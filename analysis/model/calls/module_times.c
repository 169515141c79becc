#include "analysis/model/calls/module_times.h"

#include "analysis/base/numbers.h"
#include "analysis/base/slots.h"
#include "analysis/model/calls/call_builder.h"
#include "analysis/model/calls/time_use.h"
#include "common/arrays.h"

/* Without a module, that of the whole library. */
static struct module_time *sum_of(struct module_times *times, const struct library *library,
                                  const struct modules_row *module)
{
    struct module_time *sum = SLOT(times->sums, struct module_time, (uintptr_t)library, (uintptr_t)module);
    if (!sum->library) {
        *sum = (struct module_time){.library = library, .module = module, .entries = g_ptr_array_new()};
        g_ptr_array_add(module ? times->modules : times->libraries, sum);
    }
    return sum;
}

static const struct modules_row *module_at(const struct run *run, uint64_t code)
{
    return FIND_ROW(run, modules, .module = code_module(code));
}

/* The calls on one line count as one, and without lines those of one function. */
static void add_own_time(struct module_times *times, const struct run *run, struct module_time *sum,
                         struct library_entry entry, const struct call_figures *figures, bool is_computing)
{
    call_figures_add(&sum->self, figures);
    sum->computing_s += is_computing ? figures->cpu_s : 0;
    struct named_place call = place_of_code(run, entry.site);
    struct entry_time *time =
        SLOT(times->entries, struct entry_time, (uintptr_t)sum, (uintptr_t)entry.function, call.function_id,
             g_str_hash(call.file), call.line, (uintptr_t)entry.through);
    if (!time->library) {
        *time = (struct entry_time){.library = sum->library, .entry = entry};
        g_ptr_array_add(sum->entries, time);
    }
    call_figures_add(&time->self, figures);
}

/* Once for each file on the path. The C library starts every thread, so as a caller it does not count. */
static void add_totals(struct module_times *times, struct report *report, struct path_frame frame,
                       const struct call_figures *figures)
{
    g_autoptr(GPtrArray) counted = g_ptr_array_new();
    uint64_t previous = 0;
    bool has_left_libc = false;
    do {
        const struct library *library =
            code_module(frame.code) == previous ? NULL : library_at(report, frame.code);
        previous = code_module(frame.code);
        has_left_libc |= library && !library->is_libc;
        if (!library || (library->is_libc && has_left_libc))
            continue;
        struct module_time *sum = sum_of(times, library, module_at(report->run, frame.code));
        if (!g_ptr_array_find(counted, sum, NULL)) {
            g_ptr_array_add(counted, sum);
            call_figures_add(&sum->total, figures);
        }
    } while (path_frame_step_out(report->run, &frame));
}

static void add_sample(struct module_times *times, struct report *report, const struct samples_row *sample)
{
    const struct library *library = library_at(report, sample->code);
    const struct modules_row *module = module_at(report->run, sample->code);
    if (module && module->kind == MODULE_SPOT)
        return;
    struct call_figures figures = {.samples = (double)sample->samples,
                                   .cpu_s = (double)sample->time_ns / 1e9};
    add_totals(times, report, (struct path_frame){sample->code, sample->path}, &figures);
    if (!module && code_module(sample->code))
        call_figures_add(&times->unlisted, &figures);
    if (!library)
        return;
    struct library_entry entry = library_entry_at(report, sample->code, sample->path);
    bool is_computing = time_use_at(report, sample->code, sample->path, sample->activity) == USE_COMPUTE;
    add_own_time(times, report->run, sum_of(times, library, module), entry, &figures, is_computing);
    add_own_time(times, report->run, sum_of(times, library, NULL), entry, &figures, is_computing);
}

static int compare_sums(const void *left, const void *right)
{
    const struct module_time *a = left, *b = right;
    int order = compare_falling(a->self.cpu_s, b->self.cpu_s);
    return order ? order : compare_falling(a->total.cpu_s, b->total.cpu_s);
}

static int compare_entries(const void *a, const void *b)
{
    return compare_falling(((const struct entry_time *)a)->self.cpu_s,
                           ((const struct entry_time *)b)->self.cpu_s);
}

static void sort_sums(GPtrArray *sums)
{
    sort_items(sums, compare_sums);
    FOR_EACH_IN (sums, struct module_time, sum)
        sort_items(sum->entries, compare_entries);
}

static void clear_sum(void *sum)
{
    g_ptr_array_unref(((struct module_time *)sum)->entries);
}

struct module_times *module_times_create(struct report *report, const struct call_tree *tree,
                                         struct call_selection selection)
{
    struct module_times *times = g_new(struct module_times, 1);
    *times = (struct module_times){.modules = g_ptr_array_new_with_free_func(clear_sum),
                                   .libraries = g_ptr_array_new_with_free_func(clear_sum),
                                   .stand_ins = g_ptr_array_new(),
                                   .sums = slots_create(),
                                   .entries = slots_create()};
    FOR_EACH_ROW (report->run, samples, sample)
        if ((selection.rank == EVERY_ID || selection.rank == sample->rank) &&
            (selection.thread == EVERY_ID || selection.thread == sample->thread))
            add_sample(times, report, sample);
    sort_sums(times->modules);
    sort_sums(times->libraries);
    /* The OpenMP runtime's code has a file, though the tree has no functions for it. */
    FOR_EACH_IN (tree->functions, struct call_function, function)
        if (function->is_stand_in && function->place.function_id != STAND_IN_OPENMP_RUNTIME &&
            function->self.cpu_s > 0)
            g_ptr_array_add(times->stand_ins, function);
    return times;
}

void module_times_destroy(struct module_times *times)
{
    g_ptr_array_unref(times->modules);
    g_ptr_array_unref(times->libraries);
    g_ptr_array_unref(times->stand_ins);
    g_hash_table_unref(times->sums);
    g_hash_table_unref(times->entries);
    g_free(times);
}

static void *build(struct report *report)
{
    return module_times_create(report, report_call_tree(report),
                               (struct call_selection){.rank = report->rank, .thread = report->thread});
}

const struct module_times *report_module_times(struct report *report)
{
    static const struct model_kind kind = {build, (GDestroyNotify)module_times_destroy};
    return report_model(report, &kind);
}

/* Adds an entry to its group, which its heaviest entry stands for, and keeps the heaviest group in `top`. */
static void add_to_group(struct entry_time *group, const struct entry_time *time, struct entry_time *top)
{
    if (!group->library)
        *group = (struct entry_time){.library = time->library, .entry = time->entry};
    call_figures_add(&group->self, &time->self);
    if (!top->library || group->self.cpu_s > top->self.cpu_s)
        *top = *group;
}

struct entry_time module_top_function(const struct module_time *module)
{
    g_autoptr(GHashTable) groups = slots_create();
    struct entry_time top = {0};
    FOR_EACH_IN (module->entries, const struct entry_time, time)
        add_to_group(SLOT(groups, struct entry_time, (uintptr_t)time->entry.function), time, &top);
    return top;
}

struct entry_time module_top_caller(const struct run *run, const struct module_time *module)
{
    g_autoptr(GHashTable) groups = slots_create();
    struct entry_time top = {0};
    FOR_EACH_IN (module->entries, const struct entry_time, time)
        if (time->entry.site)
            add_to_group(SLOT(groups, struct entry_time, place_of_code(run, time->entry.site).function_id),
                         time, &top);
    return top.library ? top : module_top_function(module);
}
