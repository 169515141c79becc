#include "analysis/advice/placing.h"

#include "analysis/advice/parallel_issue.h"
#include "analysis/base/slots.h"
#include "analysis/model/run/loop_labels.h"

static struct loop_nest *nest_of_sample(const struct loop_nests *nests, const struct samples_row *sample)
{
    uint64_t own_code = program_code_of(nests->report->run, sample->code, sample->path);
    if (own_code != sample->code)
        return g_hash_table_lookup(nests->by_call, &own_code);
    return g_hash_table_lookup(nests->by_loop, memory_loop_of_code(report_memory(nests->report), own_code));
}

static void add_message(struct loop_nests *nests, GHashTable *seen, uint64_t code, uint64_t path)
{
    if (g_hash_table_add(seen, GSIZE_TO_POINTER(path ? path : code)))
        g_ptr_array_add(nests->messages, position_create(nests->report->run, code, path));
}

/* The memory model lacks a loop that does nothing but call, unless a window happened to count it. */
static struct program_loop *need_loop(struct loop_nests *nests, uint64_t code)
{
    struct report *report = nests->report;
    const struct loops_row *row = code ? FIND_ROW(report->run, loops, .loop = code) : NULL;
    struct program_loop *loop = row ? g_hash_table_lookup(nests->calling_loops, &row->loop) : NULL;
    if (!row || loop)
        return loop;
    loop = memory_loop_of_code(report_memory(report), code);
    if (loop && loop->code == code)
        return loop;
    struct named_place place = place_of_loop(report->run, code);
    loop = g_new(struct program_loop, 1);
    *loop = (struct program_loop){
        .id = (char *)loop_label(report, code),
        .code = code,
        .is_loop = true,
        .depth = (unsigned)row->depth,
        .function = row->function,
        .children = nests->nothing,
        .groups = nests->nothing,
        .place = {code, place.function, place.inlined, place.file, (unsigned)place.line}};
    g_hash_table_insert(nests->calling_loops, &loop->code, loop);
    const struct loops_row *parent = row->parent ? FIND_ROW(report->run, loops, .loop = row->parent) : NULL;
    loop->parent = parent && parent->depth < row->depth ? need_loop(nests, row->parent) : NULL;
    return loop;
}

/* A loop that calls a function for each element waits for that too, not only for its data. */
static void add_work_to_caller(const struct loop_nests *nests, const struct loop_nest *nest)
{
    const struct program_loop *caller = nest->root;
    if (!nest->in_library || !caller->is_loop)
        caller = nest->calling_loop
                     ? memory_loop_of_code(report_memory(nests->report), nest->calling_loop->code)
                     : NULL;
    struct loop_nest *around =
        caller && caller->children->len == 0 ? g_hash_table_lookup(nests->by_loop, caller) : NULL;
    if (around && around != nest)
        around->called_ns += nests_modelled_ns(nests, &(struct demands){.core = nest->first.core});
}

/* What the samples say of one nest, or of the whole run. */
struct sample_tally {
    const struct samples_row *longest;
    double time_s, busiest_s;
};

static void tally_add(GHashTable *tallies, GHashTable *thread_times, const void *key,
                      const struct samples_row *sample)
{
    struct sample_tally *tally = SLOT(tallies, struct sample_tally, (uintptr_t)key);
    double *thread_s = SLOT(thread_times, double, (uintptr_t)key, sample->thread);
    *thread_s += (double)sample->time_ns / 1e9;
    tally->time_s += (double)sample->time_ns / 1e9;
    tally->busiest_s = MAX(tally->busiest_s, *thread_s);
    if (!tally->longest || sample->time_ns > tally->longest->time_ns)
        tally->longest = sample;
}

void nests_place(struct loop_nests *nests)
{
    const struct run *run = nests->report->run;
    g_autoptr(GHashTable) tallies = slots_create();
    g_autoptr(GHashTable) thread_times = slots_create();
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    FOR_EACH_ROW (run, samples, sample) {
        if (!report_keeps(nests->report, sample->rank, sample->thread))
            continue;
        if (sample->activity == ACTIVITY_MPI)
            add_message(nests, seen, sample->code, sample->path);
        struct loop_nest *nest = sample->activity == ACTIVITY_WORK ? nest_of_sample(nests, sample) : NULL;
        if (nest)
            tally_add(tallies, thread_times, nest, sample);
        tally_add(tallies, thread_times, nests, sample);
    }
    nests->thread_s = SLOT(tallies, struct sample_tally, (uintptr_t)nests)->busiest_s;
    FOR_EACH_ROW (run, mpi_calls, call)
        add_message(nests, seen, call->site, 0);
    FOR_EACH_IN (nests->all, struct loop_nest, nest) {
        const struct sample_tally *tally = SLOT(tallies, struct sample_tally, (uintptr_t)nest);
        const struct samples_row *sample = tally->longest;
        nest->threads = tally->busiest_s > 0 ? tally->time_s / tally->busiest_s : 1;
        uint64_t code = sample && nest->in_library ? sample->code : nest->code;
        nest->position = position_create(run, code, sample ? sample->path : 0);
        nest->calling_loop = need_loop(nests, position_calling_loop(nest->position));
        add_work_to_caller(nests, nest);
    }
}

bool nests_exchange_between(const struct loop_nests *nests, const struct loop_nest *first,
                            const struct loop_nest *second)
{
    FOR_EACH_IN (nests->messages, struct order_position, message)
        if (position_is_between(message, first->position, second->position))
            return true;
    return false;
}

bool nests_exchange_inside(const struct loop_nests *nests, const struct program_loop *loop)
{
    FOR_EACH_IN (nests->messages, struct order_position, message)
        if (position_is_inside(message, loop->code))
            return true;
    return false;
}
