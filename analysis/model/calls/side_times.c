#include "analysis/model/calls/side_times.h"

#include "analysis/base/slots.h"
#include "analysis/model/calls/time_use.h"
#include "analysis/model/run/facts.h"
#include "common/arrays.h"

#include <math.h>

struct loop_sides {
    struct side_times times;
    double busiest_s;
};

struct side_model {
    GArray *samples;
    GHashTable *by_loop; /* struct loop_sides */
};

static bool is_allocator(enum library_work work)
{
    return work == LIBRARY_ALLOCATE || work == LIBRARY_RELEASE;
}

/* Walks outwards to the program's code. A function that ends in a jump is missing from the path, so the name
 * is that of the call's target where that was seen. */
static struct side_sample trace_back(struct report *report, const struct samples_row *row)
{
    struct side_sample sample = {.row = row, .code = row->code, .path = row->path};
    sample.moves_bytes = library_function_at(report, row->code)->work == LIBRARY_COPY;
    for (const struct library_function *at; (at = library_function_at(report, sample.code))->work;) {
        if (is_allocator(at->work) || !is_allocator(sample.work) || at->io)
            sample.work = at->work;
        sample.function = at->name;
        sample.is_vector |= at->is_vector;
        const struct paths_row *call = sample.path ? FIND_ROW(report->run, paths, .path = sample.path) : NULL;
        sample.code = call ? call->code : 0;
        sample.path = call ? call->parent : 0;
        if (!sample.code)
            return sample;
    }
    const struct library_function *called =
        sample.work ? library_function_called_at(report, sample.code) : NULL;
    if (called) {
        sample.function = called->name;
        sample.is_vector |= called->is_vector;
        if (called->work != LIBRARY_OTHER || called->io)
            sample.work = called->work;
    }
    return sample;
}

static double *time_in(struct side_times *times, enum library_work work)
{
    if (is_allocator(work))
        return &times->allocator_s;
    if (work == LIBRARY_IO)
        return &times->io_s;
    return work == LIBRARY_MATH ? &times->math_s : work == LIBRARY_COPY ? &times->copy_s : &times->other_s;
}

static struct loop_sides *sides_at(struct side_model *model, const struct run *run, uint64_t code)
{
    const struct codes_row *row = FIND_ROW(run, codes, .code = code);
    return SLOT(model->by_loop, struct loop_sides, !row ? code : row->loop ? row->loop : row->function);
}

static void add_to_loop(struct side_model *model, GHashTable *function_times, const struct run *run,
                        const struct side_sample *sample)
{
    struct loop_sides *sides = sides_at(model, run, sample->code);
    const struct samples_row *row = sample->row;
    if (!sample->work) {
        sides->times.kernel_s += (double)row->kernel_ns / 1e9;
        sides->times.page_faults += (double)row->page_faults;
        sides->times.subnormal_s += (double)row->subnormal_ns / 1e9;
        return;
    }
    *time_in(&sides->times, sample->work) += (double)row->time_ns / 1e9;
    sides->times.called_kernel_s += (double)row->kernel_ns / 1e9;
    if (!sample->function)
        return;
    double *function_s = SLOT(function_times, double, (uintptr_t)sides, g_str_hash(sample->function));
    *function_s += (double)row->time_ns / 1e9;
    if (*function_s > sides->busiest_s) {
        sides->busiest_s = *function_s;
        sides->times.busiest = sample->function;
    }
}

static void *create_model(struct report *report)
{
    const struct run *run = report->run;
    struct side_model *model = g_new(struct side_model, 1);
    *model = (struct side_model){g_array_new(FALSE, FALSE, sizeof(struct side_sample)), slots_create()};
    g_autoptr(GHashTable) function_times = slots_create();
    FOR_EACH_ROW (run, samples, row) {
        const struct modules_row *module = FIND_ROW(run, modules, .module = code_module(row->code));
        if (row->activity != ACTIVITY_WORK || !report_keeps(report, row->rank, row->thread) || !module ||
            module->kind == MODULE_SPOT)
            continue;
        struct side_sample sample = trace_back(report, row);
        if (sample.work && time_use_at(report, row->code, row->path, row->activity) == USE_IO)
            sample.work = LIBRARY_IO;
        if (sample.work || row->kernel_ns)
            g_array_append_val(model->samples, sample);
        if (sample.code && (sample.work || row->kernel_ns || row->subnormal_ns))
            add_to_loop(model, function_times, run, &sample);
        /* The library's own loop has its parts too. */
        if (sample.work == LIBRARY_IO)
            sides_at(model, run, row->code)->times.own_io_s += (double)row->time_ns / 1e9;
        if (sample.work && (row->kernel_ns || row->subnormal_ns))
            add_to_loop(model, function_times, run, &(struct side_sample){.row = row, .code = row->code});
    }
    return model;
}

static void destroy_model(void *data)
{
    struct side_model *model = data;
    g_array_unref(model->samples);
    g_hash_table_destroy(model->by_loop);
    g_free(model);
}

static const struct side_model *side_model(struct report *report)
{
    static const struct model_kind kind = {create_model, destroy_model};
    return report_model(report, &kind);
}

const GArray *report_side_samples(struct report *report)
{
    return side_model(report)->samples;
}

bool side_times_know_kernel(const struct report *report)
{
    return !RUN_LACKS(report->run, samples, kernel_ns) && !RUN_LACKS(report->run, samples, page_faults);
}

struct side_times side_times_of(struct report *report, uint64_t code)
{
    const struct loop_sides *sides = FIND_SLOT(side_model(report)->by_loop, code);
    struct side_times times = sides ? sides->times : (struct side_times){0};
    if (!side_times_know_kernel(report))
        times.kernel_s = times.page_faults = times.called_kernel_s = NAN;
    /* Only a collector that has loaded its translator looks for them, and that counts instructions. */
    if (RUN_LACKS(report->run, samples, subnormal_ns) || !ROW_COUNT(report->run, instructions))
        times.subnormal_s = NAN;
    return times;
}
