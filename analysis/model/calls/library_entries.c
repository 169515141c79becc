/* An exported function often ends in a jump, and is then missing from the path. Two things still tell its
 * name: where count windows saw the call go, and the few samples that met it before it jumped. */
#include "analysis/model/calls/library_entries.h"

#include "analysis/base/slots.h"
#include "analysis/model/calls/library_functions.h"
#include "common/arrays.h"

#include <string.h>

/* A jump that passes on the calls of one site runs about as often as that, or more often. */
#define PASSED_ON_SHARE 0.5

/* The spellings of MPI_Send in C and in Fortran. */
#define MPI_NAME "(?i)^p?mpi_(.+?)(_f|_f08|_f08ts)?_*$"

#define NAME_CHUNK_BYTES 1024

struct counted_call {
    uint64_t target;
    double calls;
};

/* The one function that some evidence points to. */
struct sole_function {
    uint64_t function; /* 0 if there is none */
    bool has_rivals;
};

struct entries {
    GHashTable *counted;               /* struct counted_call, by site and target */
    GHashTable *by_site, *by_function; /* arrays of those, by the call and by the function that holds it */
    GHashTable *sampled;               /* struct sole_function, by a call on a path and a library */
    GHashTable *known;                 /* struct library_entry, by function and path */
    GStringChunk *names;
};

static bool code_is_in_executable(const struct run *run, uint64_t code)
{
    const struct modules_row *module = FIND_ROW(run, modules, .module = code_module(code));
    return module && module->is_main;
}

bool code_has_name(const struct run *run, uint64_t code)
{
    const struct functions_row *row =
        FIND_ROW(run, functions, .function = place_of_code(run, code).function_id);
    return row && *run_text(run, row->symbol);
}

bool code_is_nameless_in_library(struct report *report, uint64_t code)
{
    return library_at(report, code) && !code_is_in_executable(report->run, code) &&
           !code_has_name(report->run, code);
}

/* Linkage stubs have a symbol too. */
static bool is_callable(const struct run *run, uint64_t code)
{
    return code_has_name(run, code) && *place_of_code(run, code).function != '.';
}

static void propose(struct sole_function *sole, const struct run *run, uint64_t code)
{
    uint64_t function = place_of_code(run, code).function_id;
    sole->has_rivals |= sole->function && sole->function != function;
    sole->function = function;
}

static void list_under(GHashTable *lists, uint64_t code, struct counted_call *call)
{
    GPtrArray *list = g_hash_table_lookup(lists, GSIZE_TO_POINTER(code));
    if (!list)
        g_hash_table_insert(lists, GSIZE_TO_POINTER(code), list = g_ptr_array_new());
    g_ptr_array_add(list, call);
}

static void *create_entries(struct report *report)
{
    const struct run *run = report->run;
    struct entries *all = g_new(struct entries, 1);
    *all = (struct entries){
        .counted = slots_create(),
        .by_site = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref),
        .by_function = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref),
        .sampled = slots_create(),
        .known = slots_create(),
        .names = g_string_chunk_new(NAME_CHUNK_BYTES)};
    FOR_EACH_ROW (run, calls, row) {
        if (!row->site || !row->target)
            continue;
        struct counted_call *call = SLOT(all->counted, struct counted_call, row->site, row->target);
        if (!call->target) {
            list_under(all->by_site, row->site, call);
            list_under(all->by_function, place_of_code(run, row->site).function_id, call);
        }
        *call = (struct counted_call){row->target, call->calls + (double)row->calls};
    }
    FOR_EACH_ROW (run, samples, sample) {
        struct path_frame caller = {sample->code, sample->path};
        const struct library *library = library_at(report, sample->code);
        if (library && path_frame_step_out(run, &caller) && caller.code &&
            library_at(report, caller.code) != library && is_callable(run, sample->code))
            propose(SLOT(all->sampled, struct sole_function, caller.code, (uintptr_t)library), run,
                    sample->code);
    }
    return all;
}

static void destroy_entries(void *data)
{
    struct entries *all = data;
    GHashTable *tables[] = {all->counted, all->by_site, all->by_function, all->sampled, all->known};
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        g_hash_table_unref(tables[i]);
    g_string_chunk_free(all->names);
    g_free(all);
}

/* Adds where a function outside the library jumps on to. */
static void propose_jumps(struct report *report, const struct entries *all, const struct counted_call *call,
                          const struct library *library, struct sole_function *sole)
{
    uint64_t function = place_of_code(report->run, call->target).function_id;
    const GPtrArray *onward = g_hash_table_lookup(all->by_function, GSIZE_TO_POINTER(function));
    if (!onward)
        return;
    FOR_EACH_IN (onward, const struct counted_call, next)
        if (library_at(report, next->target) == library && next->calls >= PASSED_ON_SHARE * call->calls)
            propose(sole, report->run, next->target);
}

/* The function of `library` that count windows saw a call on a path reach. */
static struct sole_function counted_target(struct report *report, const struct entries *all,
                                           uint64_t last_byte, const struct library *library)
{
    const GPtrArray *calls = NULL;
    for (uint64_t back = 0; !calls && back < LONGEST_CALL_BYTES; back++)
        calls = g_hash_table_lookup(all->by_site, GSIZE_TO_POINTER(last_byte - back));
    struct sole_function sole = {0};
    if (!calls)
        return sole;
    FOR_EACH_IN (calls, const struct counted_call, call) {
        if (library_at(report, call->target) == library)
            propose(&sole, report->run, call->target);
        else
            propose_jumps(report, all, call, library, &sole);
    }
    return sole;
}

/* `outermost` is the library's outermost frame. 0 if nothing with a name is known to be entered there. */
static uint64_t find_entered(struct report *report, const struct entries *all, struct path_frame outermost)
{
    const struct run *run = report->run;
    const struct library *library = library_at(report, outermost.code);
    struct path_frame caller = outermost;
    uint64_t site = path_frame_step_out(run, &caller) ? caller.code : 0;
    struct sole_function counted =
        site ? counted_target(report, all, site, library) : (struct sole_function){0};
    if (counted.function && !counted.has_rivals && is_callable(run, counted.function))
        return counted.function;
    if (is_callable(run, outermost.code))
        return outermost.code;
    const struct sole_function *sampled = FIND_SLOT(all->sampled, site, (uintptr_t)library);
    return sampled && !sampled->has_rivals && !counted.has_rivals ? sampled->function : 0;
}

char *mpi_name_as_in_c(const char *name)
{
    static GRegex *spellings;
    if (g_once_init_enter(&spellings))
        g_once_init_leave(&spellings, g_regex_new(MPI_NAME, G_REGEX_RAW, 0, NULL));
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(spellings, name, 0, &match))
        return NULL;
    g_autofree char *stem = g_match_info_fetch(match, 1), *lower = g_ascii_strdown(stem + 1, -1);
    return g_strdup_printf("MPI_%c%s", g_ascii_toupper(*stem), lower);
}

/* As programs call it: "exp" for __ieee754_exp_fma, and "MPI_Send" for pmpi_send_. */
static const char *name_as_called(struct report *report, struct entries *all, uint64_t code)
{
    const char *name = library_function_at(report, code)->name;
    name = name ? name : place_of_code(report->run, code).function;
    g_autofree char *in_c = library_at(report, code)->kind == MODULE_MPI ? mpi_name_as_in_c(name) : NULL;
    return g_string_chunk_insert_const(all->names, in_c ? in_c : name);
}

/* A function from a system header may have been compiled into the program; the user's call is further out. */
static uint64_t users_call(struct report *report, struct path_frame frame)
{
    uint64_t first = frame.code;
    const struct library *library = library_at(report, first);
    do {
        const struct codes_row *row = FIND_ROW(report->run, codes, .code = frame.code);
        if (!row || !row->in_system)
            return frame.code;
    } while (path_frame_step_out(report->run, &frame) && library_at(report, frame.code) == library);
    return first;
}

static struct library_entry trace_entry(struct report *report, struct entries *all, struct path_frame frame)
{
    const struct run *run = report->run;
    const struct library *own = library_at(report, frame.code);
    struct library_entry entry = {0};
    struct path_frame outermost = frame;
    uint64_t named = 0;
    do {
        const struct library *library = library_at(report, frame.code);
        /* The C library also starts every thread, far outside the call that matters. */
        if (library == own && !(own->is_libc && entry.through)) {
            outermost = frame;
            named = is_callable(run, frame.code) ? frame.code : named;
            entry.through = NULL;
        } else if (library && library->is_caller) {
            entry.site = users_call(report, frame);
        } else if (library && !library->is_libc && !(library->kind == MODULE_OPENMP && entry.through)) {
            entry.through = library;
        }
    } while (!entry.site && path_frame_step_out(run, &frame));
    uint64_t entered = find_entered(report, all, outermost);
    entered = entered && library_at(report, entered) == own ? entered : named;
    entry.function = entered ? name_as_called(report, all, entered) : NULL;
    return entry;
}

struct library_entry library_entry_at(struct report *report, uint64_t code, uint64_t path)
{
    static const struct model_kind kind = {create_entries, destroy_entries};
    if (!library_at(report, code) || code_is_in_executable(report->run, code))
        return (struct library_entry){0};
    struct entries *all = report_model_of_whole(report, &kind);
    uint64_t function = place_of_code(report->run, code).function_id;
    struct library_entry *known = FIND_SLOT(all->known, function, path);
    if (!known) {
        known = SLOT(all->known, struct library_entry, function, path);
        *known = trace_entry(report, all, (struct path_frame){code, path});
    }
    return *known;
}

char *nameless_describe(struct report *report, uint64_t code, uint64_t path)
{
    const struct library *own = library_at(report, code);
    const char *above = NULL;
    struct path_frame frame = {code, path};
    /* The names inside a library of the system's mean little to its users. */
    while (own->kind == MODULE_PROGRAM && !above && path_frame_step_out(report->run, &frame)) {
        const struct library *library = library_at(report, frame.code);
        if (library && library != own && library->kind != MODULE_OPENMP)
            break;
        if (library == own && is_callable(report->run, frame.code))
            above = place_of_code(report->run, frame.code).function;
    }
    above = above && strcmp(above, "main") != 0 ? above : library_entry_at(report, code, path).function;
    return g_strconcat(above ? above : own->name, " > " NAMELESS_NAME, NULL);
}
