#include "analysis/model/dependence/loop_calls.h"

#include "analysis/base/slots.h"
#include "analysis/model/run/names.h"

struct call_index {
    GHashTable *by_loop;     /* struct program_loop -> GArray of struct body_call */
    GHashTable *by_function; /* slots of the GPtrArray of its outermost struct program_loop */
    GPtrArray *lists;        /* owns those */
};

static bool starts_with_any(const char *text, const char *const *prefixes)
{
    while (*prefixes && !g_str_has_prefix(text, *prefixes))
        prefixes++;
    return *prefixes != NULL;
}

static enum callee_kind kind_of_callee(const struct named_place *place)
{
    static const char *const harmless_modules[] = {"libm.",   "libm-",      "libmvec",  "libimf",
                                                   "libsvml", "libamdlibm", "libgcc_s", "libquadmath",
                                                   "ld-",     NULL};
    static const char *const harmless[] = {
        "_gfortran_pow_", "omp_get_",          "GOMP_barrier",    "GOMP_loop_",
        "__kmpc_barrier", "__kmpc_for_static", "__kmpc_dispatch", NULL};
    static const char *const unfollowed[] = {"memset", "__memset", "GOMP_parallel", "__kmpc_fork_call", NULL};
    if (starts_with_any(place->module, harmless_modules) || starts_with_any(place->function, harmless))
        return CALLEE_HARMLESS;
    if (starts_with_any(place->function, unfollowed))
        return CALLEE_UNFOLLOWED;
    return place->module_kind == MODULE_PROGRAM ? CALLEE_PROGRAM : CALLEE_WITH_EFFECTS;
}

/* A call on a loop's lines may run only before or after it. */
static const struct program_loop *repeating_loop(struct report *report, const struct call_index *index,
                                                 uint64_t site)
{
    const struct codes_row *code = FIND_ROW(report->run, codes, .code = site);
    const struct program_loop *loop = memory_loop_of_code(report_memory(report), site);
    if (!code || !loop || code->repeating_loop == code->loop)
        return loop;
    GPtrArray **outermost = FIND_SLOT(index->by_function, loop->function);
    while (loop && loop->code != code->repeating_loop)
        loop = loop->parent;
    if (!loop && outermost)
        FOR_EACH_IN (*outermost, struct program_loop, each)
            loop = each->is_loop ? loop : each;
    return loop;
}

static void add_call(struct report *report, struct call_index *index, GHashTable *known, uint64_t site,
                     uint64_t target)
{
    const struct program_loop *loop = site && target ? repeating_loop(report, index, site) : NULL;
    if (!loop || loop->in_library)
        return;
    struct named_place place = place_of_code(report->run, target);
    bool *is_known = SLOT(known, bool, site, place.function_id);
    if (*is_known)
        return;
    *is_known = true;
    GArray *calls = g_hash_table_lookup(index->by_loop, loop);
    if (!calls) {
        calls = g_array_new(FALSE, FALSE, sizeof(struct body_call));
        g_hash_table_insert(index->by_loop, (void *)loop, calls);
    }
    struct body_call call = {site, place.function_id, kind_of_callee(&place)};
    g_array_append_val(calls, call);
}

/* A call that is too rare for count windows may still be slow enough for a sample. */
static void *build_call_index(struct report *report)
{
    const struct run *run = report->run;
    struct call_index *index = g_new(struct call_index, 1);
    *index = (struct call_index){g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref),
                                 slots_create(),
                                 g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref)};
    FOR_EACH_IN (report_memory(report)->loops, struct program_loop, loop) {
        GPtrArray **list = loop->parent ? NULL : SLOT(index->by_function, GPtrArray *, loop->function);
        if (list && !*list)
            g_ptr_array_add(index->lists, *list = g_ptr_array_new());
        if (list)
            g_ptr_array_add(*list, loop);
    }
    g_autoptr(GHashTable) known = slots_create();
    FOR_EACH_ROW (run, calls, call)
        add_call(report, index, known, call->site, call->target);
    FOR_EACH_ROW (run, paths, path) {
        const struct paths_row *parent = FIND_ROW(run, paths, .path = path->parent);
        add_call(report, index, known, parent ? parent->code : 0, path->code);
    }
    return index;
}

static void destroy_call_index(void *data)
{
    struct call_index *index = data;
    g_hash_table_unref(index->by_loop);
    g_hash_table_unref(index->by_function);
    g_ptr_array_unref(index->lists);
    g_free(index);
}

static const struct call_index *report_call_index(struct report *report)
{
    static const struct model_kind kind = {build_call_index, destroy_call_index};
    return report_model(report, &kind);
}

const GArray *loop_calls(struct report *report, const struct program_loop *loop)
{
    return g_hash_table_lookup(report_call_index(report)->by_loop, loop);
}

const GPtrArray *function_outermost_loops(struct report *report, uint64_t function)
{
    GPtrArray **loops = FIND_SLOT(report_call_index(report)->by_function, function);
    return loops ? *loops : NULL;
}
