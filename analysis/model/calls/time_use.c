#include "analysis/model/calls/time_use.h"

#include "analysis/base/slots.h"
#include "analysis/model/calls/library_functions.h"

/* No library converts more slowly than this, even when it is traced. */
#define SLOWEST_TEXT_BYTES_PER_S 0.5e6

/* The system calls that one instruction of the program's has led to. */
struct site_calls {
    double file_ns, other_ns;
};

struct use_model {
    GHashTable *file_calls; /* the instructions that call MPI's file functions */
    GHashTable *helpers;    /* enum io_work of nameless functions; see learn_helpers() */
    GHashTable *calls;      /* struct io_call, by function and path */
    GHashTable *sites;      /* struct site_calls */
    bool is_text_for_io;    /* see judge_text() */
};

struct frame {
    uint64_t code, path;
};

static struct frame caller_of(const struct run *run, struct frame frame)
{
    const struct paths_row *call = frame.path ? FIND_ROW(run, paths, .path = frame.path) : NULL;
    return call ? (struct frame){call->code, call->parent} : (struct frame){0};
}

static uint64_t function_of(const struct run *run, uint64_t code)
{
    const struct codes_row *row = FIND_ROW(run, codes, .code = code);
    return row ? row->function : code;
}

static const struct modules_row *module_of(const struct run *run, uint64_t code)
{
    static const struct modules_row unknown = {.kind = MODULE_LIBRARY};
    const struct modules_row *module = FIND_ROW(run, modules, .module = code_module(code));
    return module ? module : &unknown;
}

static bool has_users_line(const struct run *run, uint64_t code)
{
    const struct codes_row *row = FIND_ROW(run, codes, .code = code);
    return row && row->line && !row->in_system && module_of(run, code)->kind == MODULE_PROGRAM;
}

static enum io_work work_of(struct report *report, const struct use_model *model, uint64_t code)
{
    const enum io_work *learnt = FIND_SLOT(model->helpers, function_of(report->run, code));
    return learnt ? *learnt : library_function_at(report, code)->io;
}

/* What a walk outwards has met so far. */
struct io_walk {
    struct io_call call;
    bool has_transfer, has_text;
    struct frame outside; /* the caller of the outermost function of I/O */
};

static void meet(struct io_walk *walk, enum io_work work, const char *name, struct frame outside)
{
    if (!work)
        return;
    walk->has_transfer |= work == IO_TRANSFER && !walk->call.work;
    walk->has_text |= work == IO_FORMAT || work == IO_CONVERT;
    /* What a stream's own functions convert is for that stream. */
    walk->call.work = walk->call.work == IO_FORMAT && work == IO_CONVERT ? IO_FORMAT : work;
    walk->call.function = name;
    walk->call.is_above_mpi = true;
    walk->outside = outside;
}

/* The first frame with a line of the user's, or else the first in the program's files. */
static struct frame find_site(const struct run *run, struct frame frame)
{
    struct frame first = {0};
    for (; frame.code || frame.path; frame = caller_of(run, frame)) {
        if (has_users_line(run, frame.code))
            return frame;
        if (!first.code && module_of(run, frame.code)->kind == MODULE_PROGRAM)
            first = frame;
    }
    return first;
}

uint64_t program_site_of(const struct run *run, uint64_t code, uint64_t path)
{
    return find_site(run, (struct frame){code, path}).code;
}

/* Stops at the user's own code, which is no I/O even if a library of I/O has called it back. */
static struct io_call trace_call(struct report *report, const struct use_model *model, struct frame frame)
{
    const struct run *run = report->run;
    struct io_walk walk = {0};
    bool is_leaf = true, has_met_main = false;
    for (; frame.code || frame.path; frame = caller_of(run, frame), is_leaf = false) {
        /* A function that ends in a jump is missing from the path. */
        const struct library_function *called =
            is_leaf ? NULL : library_function_called_at(report, frame.code);
        if (called)
            meet(&walk, called->io, called->name, frame);
        if (!is_leaf && FIND_SLOT(model->file_calls, frame.code))
            meet(&walk, IO_TRANSFER, *SLOT(model->file_calls, const char *, frame.code), frame);
        enum io_work work = work_of(report, model, frame.code);
        bool is_main = module_of(run, frame.code)->is_main;
        if (work ? has_met_main && !is_main : has_users_line(run, frame.code))
            break;
        meet(&walk, work, library_function_at(report, frame.code)->name, caller_of(run, frame));
        has_met_main |= is_main && !work;
        walk.call.is_above_mpi &= work || module_of(run, frame.code)->kind != MODULE_MPI;
    }
    if (!walk.call.work)
        return walk.call;
    struct frame site = find_site(run, walk.outside);
    walk.call.site = site.code;
    walk.call.site_path = site.path;
    walk.call.is_converting = walk.has_text && !walk.has_transfer && walk.call.work != IO_TRANSFER;
    walk.call.is_formatting =
        walk.call.is_converting || (walk.call.work == IO_STATEMENT && !walk.has_transfer);
    return walk.call;
}

/* gfortran's entry points jump to functions that have no name in a stripped library. One that is seen to call
 * a function of I/O is part of a statement wherever it is met. */
static void learn_helpers(struct report *report, struct use_model *model, struct frame frame)
{
    const struct run *run = report->run;
    bool has_io = false;
    for (; frame.code && module_of(run, frame.code)->kind != MODULE_PROGRAM; frame = caller_of(run, frame)) {
        const struct library_function *function = library_function_at(report, frame.code);
        has_io |= function->io != IO_NONE;
        if (has_io && !function->name &&
            g_str_has_prefix(without_folders(run_text(run, module_of(run, frame.code)->path)), "libgfortran"))
            *SLOT(model->helpers, enum io_work, function_of(run, frame.code)) = IO_STATEMENT;
    }
}

static struct io_call find_call(struct report *report, struct use_model *model, uint64_t code, uint64_t path)
{
    uint64_t function = function_of(report->run, code);
    struct io_call *known = FIND_SLOT(model->calls, function, path);
    if (!known) {
        known = SLOT(model->calls, struct io_call, function, path);
        *known = trace_call(report, model, (struct frame){code, path});
    }
    return *known;
}

/* Returns the bytes that may have been text. */
static double add_system_calls(struct report *report, struct use_model *model)
{
    double bytes = 0;
    FOR_EACH_ROW (report->run, io_calls, row) {
        bool is_file = row->kind == IO_FILE || row->kind == IO_MISSING;
        uint64_t site = find_call(report, model, row->code, row->path).site;
        if (site) {
            struct site_calls *calls = SLOT(model->sites, struct site_calls, site);
            *(is_file ? &calls->file_ns : &calls->other_ns) += (double)row->time_ns;
        }
        if (row->kind != IO_OF_MPI && row->kind != IO_SYSTEM && row->kind != IO_SOCKET)
            bytes += (double)row->bytes;
    }
    return bytes;
}

static bool may_stay_in_memory(const struct use_model *model, struct io_call call)
{
    return (call.work == IO_CONVERT || call.work == IO_STATEMENT) && !FIND_SLOT(model->sites, call.site);
}

/* Text that is made in a buffer, or parsed from one, is taken for I/O if the run moves enough bytes for it.
 */
static bool judge_text(struct report *report, struct use_model *model, double moved_bytes)
{
    double time_s = 0;
    FOR_EACH_ROW (report->run, samples, sample)
        if (may_stay_in_memory(model, find_call(report, model, sample->code, sample->path)))
            time_s += (double)sample->time_ns / 1e9;
    return !ROW_COUNT(report->run, io_coverage) || moved_bytes >= SLOWEST_TEXT_BYTES_PER_S * time_s;
}

static void *create_model(struct report *report)
{
    struct use_model *model = g_new(struct use_model, 1);
    *model = (struct use_model){slots_create(), slots_create(), slots_create(), .sites = slots_create()};
    FOR_EACH_ROW (report->run, mpi_calls, call)
        if (call->call_class == CALL_FILE && call->site)
            *SLOT(model->file_calls, const char *, call->site) = run_text(report->run, call->call);
    FOR_EACH_ROW (report->run, samples, sample)
        learn_helpers(report, model, (struct frame){sample->code, sample->path});
    FOR_EACH_ROW (report->run, io_calls, call)
        learn_helpers(report, model, (struct frame){call->code, call->path});
    model->is_text_for_io = judge_text(report, model, add_system_calls(report, model));
    return model;
}

static void destroy_model(void *data)
{
    struct use_model *model = data;
    g_hash_table_destroy(model->file_calls);
    g_hash_table_destroy(model->helpers);
    g_hash_table_destroy(model->calls);
    g_hash_table_destroy(model->sites);
    g_free(model);
}

static struct use_model *use_model(struct report *report)
{
    static const struct model_kind kind = {create_model, destroy_model};
    return report_model_of_whole(report, &kind);
}

struct io_call io_call_at(struct report *report, uint64_t code, uint64_t path)
{
    return find_call(report, use_model(report), code, path);
}

/* Formatting is I/O wherever the text goes, but a plain transfer through a pipe or a socket is none. */
static bool is_io(const struct use_model *model, struct io_call call)
{
    if (may_stay_in_memory(model, call))
        return model->is_text_for_io;
    const struct site_calls *calls = FIND_SLOT(model->sites, call.site);
    return call.work == IO_TRANSFER ? !calls || calls->file_ns >= calls->other_ns : call.work != IO_NONE;
}

enum time_use time_use_at(struct report *report, uint64_t code, uint64_t path, uint64_t activity)
{
    if (activity == ACTIVITY_OPENMP_WAIT || activity == ACTIVITY_OPENMP_IDLE)
        return USE_OPENMP_WAIT;
    if (activity == ACTIVITY_MPI_SETUP)
        return USE_MPI;
    struct io_call call = io_call_at(report, code, path);
    if (activity == ACTIVITY_WORK)
        return is_io(use_model(report), call) ? USE_IO : USE_COMPUTE;
    /* MPI reads and writes for its own ends too. */
    return call.work && call.is_above_mpi ? USE_IO : USE_MPI;
}
