/* The hot functions of the default page. Time in MPI, in the OpenMP runtime and in I/O has a section of its
 * own, and a library's polling loops would crowd out the program, so only computing counts here. */
#include "analysis/base/numbers.h"
#include "analysis/base/slots.h"
#include "analysis/model/calls/call_tree.h"
#include "analysis/model/calls/library_entries.h"
#include "analysis/model/calls/time_basis.h"
#include "analysis/model/calls/time_use.h"
#include "analysis/model/run/facts.h"
#include "analysis/model/split/time_split.h"
#include "analysis/views/frame/overview.h"

/* The page lists functions down to the first share, and its verdict names one that has the second. */
#define HOT_FUNCTION_SHARE 0.01
#define DOMINANT_FUNCTION_SHARE 0.2
/* Where the time is matters less than what is wrong there, so the verdict gives way to other findings. */
#define PLACE_WEIGHT 0.01

static const struct sheet_column columns[] = {
    {"function", "Function", UNIT_FUNCTION, SHOW_ALWAYS,
     "For a library such as libc or a BLAS, the function by which it was entered."},
    {"file", "Source", UNIT_FILE, SHOW_IF_ROOM, "The file that defines it."},
    {"line", "Line", UNIT_INTEGER, SHOW_IF_ROOM, "The line in that file."},
    {"module", "Module", UNIT_TEXT, SHOW_USUALLY, "The program or library that holds the code."},
    {"self_s", "Time", UNIT_SECONDS, SHOW_ALWAYS,
     "CPU time in its own code and in the kernel on its behalf."},
    {"share", "Share", UNIT_RATIO, SHOW_ALWAYS,
     "That as a part of the time outside MPI, the OpenMP runtime and I/O."},
    BASIS_COLUMN,
    {0}};

/* A function, or several whose own names would tell the reader nothing. */
struct hot_function {
    const struct call_function *function; /* NULL for several */
    const struct library *library;
    const char *name;
    double time_s, samples;
};

struct hot_functions {
    GHashTable *sums; /* slots of struct hot_function */
    GStringChunk *names;
    double computing_s;
};

static int hottest_first(const void *left, const void *right)
{
    const struct hot_function *a = left, *b = right;
    return a->time_s != b->time_s ? compare_falling(a->time_s, b->time_s) : g_strcmp0(a->name, b->name);
}

/* The name under which a sample is pooled with those of other functions; NULL if its function stands alone.
 * An offset is all that a stripped program has to tell its dominant function by. */
static char *name_of_pool(struct report *report, const struct call_function *function,
                          const struct samples_row *sample)
{
    const struct library *library = library_at(report, sample->code);
    if (!library || function->is_stand_in)
        return NULL;
    const char *entry = library->kind == MODULE_LIBRARY
                            ? library_entry_at(report, sample->code, sample->path).function
                            : NULL;
    if (entry)
        return g_strdup(entry);
    bool is_dominant = function->self.cpu_s >= DOMINANT_FUNCTION_SHARE * report_facts(report)->work_s;
    if (code_has_name(report->run, sample->code) || (library->is_program && is_dominant))
        return NULL;
    return nameless_describe(report, sample->code, sample->path);
}

static void add_sample(struct report *report, struct hot_functions *all, const struct samples_row *sample)
{
    double time_s = (double)sample->time_ns / 1e9;
    all->computing_s += time_s;
    const struct call_function *function = call_tree_function_at(report_call_tree(report), sample->code);
    if (!function)
        return;
    g_autofree char *pool = name_of_pool(report, function, sample);
    struct hot_function key = {.function = pool ? NULL : function,
                               .library = function->is_stand_in ? NULL : library_at(report, sample->code),
                               .name = pool ? g_string_chunk_insert_const(all->names, pool)
                                            : function->place.function};
    struct hot_function *hot = SLOT(all->sums, struct hot_function, (uintptr_t)key.function,
                                    (uintptr_t)key.library, (uintptr_t)key.name);
    key.time_s = hot->time_s + time_s;
    key.samples = hot->samples + (double)sample->samples;
    *hot = key;
}

/* The sentence on libraries speaks for their functions. */
static void add_verdict(struct report *report, struct page *page, const struct hot_function *hottest,
                        double share)
{
    if (share < DOMINANT_FUNCTION_SHARE || !hottest->function || hottest->function->is_stand_in ||
        report_time_basis(report, hottest->samples) == BASIS_WEAK)
        return;
    g_autofree char *place = place_describe(&hottest->function->place);
    page_add_verdict(page, share * PLACE_WEIGHT, "%s of the computing time is in %s.",
                     READABLE(share, UNIT_RATIO), place);
}

static void add_section(struct report *report, struct page *page, const GList *list, double computing_s)
{
    struct sheet *section =
        page_add_section(page, ORDER_FUNCTIONS, "Hottest functions", columns, "functions");
    const struct hot_function *hottest = list->data;
    for (const GList *item = list; item; item = item->next) {
        const struct hot_function *hot = item->data;
        if (item != list && hot->time_s < HOT_FUNCTION_SHARE * computing_s)
            break;
        struct sheet_row *row = sheet_add_row(section);
        if (hot->function)
            row_set_place(row, &hot->function->place);
        row_set_text(row, "function", hot->name);
        row_set_text(row, "module", hot->library ? hot->library->name : NULL);
        row_set(row, "self_s", hot->time_s);
        row_set(row, "share", hot->time_s / computing_s);
        row_set_basis(row, report_time_basis(report, hot->samples));
        if (section->rows->len <= SECTION_ROWS && g_str_has_suffix(hot->name, NAMELESS_NAME))
            sheet_add_note(section, NAMELESS_NAME " stands for code without symbols below that place.");
    }
    add_verdict(report, page, hottest, hottest->time_s / computing_s);
}

static void add_to_page(struct report *report, struct page *page)
{
    if (report_facts(report)->is_too_short || time_split_is_all_io(report_time_split(report)))
        return;
    struct hot_functions all = {.sums = slots_create(), .names = g_string_chunk_new(0)};
    FOR_EACH_ROW (report->run, samples, sample)
        if (report_keeps(report, sample->rank, sample->thread) &&
            time_use_at(report, sample->code, sample->path, sample->activity) == USE_COMPUTE)
            add_sample(report, &all, sample);
    g_autoptr(GList) list = g_list_sort(g_hash_table_get_values(all.sums), hottest_first);
    if (list && all.computing_s > 0)
        add_section(report, page, list, all.computing_s);
    g_hash_table_unref(all.sums);
    g_string_chunk_free(all.names);
}

static const struct overview_part part = {.order = ORDER_FUNCTIONS, .add_to_page = add_to_page};
REGISTER_LIMITABLE_OVERVIEW(part);
