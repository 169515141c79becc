/* Callgrind's format, for KCachegrind and callgrind_annotate. */
#include "analysis/exports/export.h"
#include "analysis/exports/lines.h"
#include "analysis/model/calls/call_tree.h"
#include "analysis/model/run/facts.h"

struct writer {
    struct report *report;
    GString *out;
    GHashTable *ids; /* of the names written so far, by kind and name */
    const struct call_function *function;
    const char *file;
};

/* Names are numbered and spelt only once. That also keeps one that starts with a bracket from being misread.
 */
static void write_name(struct writer *writer, const char *field, char kind, const char *name)
{
    char *key = g_strdup_printf("%c%s", kind, name);
    unsigned id = GPOINTER_TO_UINT(g_hash_table_lookup(writer->ids, key));
    if (id) {
        g_string_append_printf(writer->out, "%s=(%u)\n", field, id);
        g_free(key);
        return;
    }
    id = g_hash_table_size(writer->ids) + 1;
    g_hash_table_insert(writer->ids, key, GUINT_TO_POINTER(id));
    g_string_append_printf(writer->out, "%s=(%u) ", field, id);
    append_on_one_line(writer->out, *name ? name : "???", "");
    g_string_append_c(writer->out, '\n');
}

/* Makes the lines that follow belong to `function`, at the source file of `code`. Returns the line of `code`.
 */
static uint64_t move_to(struct writer *writer, const struct call_function *function, uint64_t code)
{
    if (!writer->function || function != writer->function) {
        write_name(writer, "\nob", 'o', function->place.module);
        write_name(writer, "fl", 'f', function->place.file);
        write_name(writer, "fn", 'n', function->place.function);
        writer->function = function;
        writer->file = function->place.file;
    }
    if (function->is_stand_in)
        return 0;
    struct named_place place = place_of_code(writer->report->run, code);
    if (strcmp(place.file, writer->file) != 0)
        write_name(writer, "fi", 'f', writer->file = place.file);
    return place.line;
}

static void write_costs(struct writer *writer, uint64_t line, const struct call_figures *figures)
{
    g_string_append_printf(writer->out, "%" G_GUINT64_FORMAT " %.0f %.0f %.0f\n", line, figures->cpu_s * 1e9,
                           figures->wait_s * 1e9, figures->preempted_s * 1e9);
}

static void write_own_costs(struct writer *writer, const struct call_tree *tree, uint64_t code,
                            struct call_figures figures)
{
    const struct call_function *function = call_tree_function_at(tree, code);
    if (function && !function->is_stand_in)
        write_costs(writer, move_to(writer, function, code), &figures);
}

static void write_lines(struct writer *writer, const struct call_tree *tree)
{
    struct report *report = writer->report;
    FOR_EACH_ROW (report->run, samples, row)
        if (report_keeps(report, row->rank, row->thread))
            write_own_costs(writer, tree, row->code,
                            (struct call_figures){.cpu_s = (double)row->time_ns / 1e9});
    FOR_EACH_ROW (report->run, waits, row)
        if (report_keeps(report, row->rank, row->thread))
            write_own_costs(writer, tree, row->code,
                            (struct call_figures){.wait_s = (double)row->blocked_ns / 1e9,
                                                  .preempted_s = (double)row->preempted_ns / 1e9});
    FOR_EACH_IN (tree->functions, const struct call_function, function)
        if (function->is_stand_in)
            write_costs(writer, move_to(writer, function, 0), &function->self);
}

/* The format has no way to leave a count open, and readers drop an arc with 0. */
static void write_arc(struct writer *writer, const struct call_arc *arc)
{
    const struct named_place *callee = &arc->callee->place;
    uint64_t line = move_to(writer, arc->caller, arc->site);
    write_name(writer, "cob", 'o', callee->module);
    write_name(writer, "cfi", 'f', callee->file);
    write_name(writer, "cfn", 'n', callee->function);
    g_string_append_printf(writer->out, "calls=%.0f %" G_GUINT64_FORMAT "\n",
                           isnan(arc->calls.calls) ? 1 : arc->calls.calls, callee->line);
    write_costs(writer, line, &arc->total);
}

static void write_header(struct writer *writer, const struct call_tree *tree)
{
    const struct call_figures *all = &tree->root->total;
    g_string_append(writer->out, "# callgrind format\nversion: 1\ncreator: spot\ncmd: ");
    append_on_one_line(writer->out, report_facts(writer->report)->command, "");
    g_string_append_printf(writer->out,
                           "\ndesc: Calls: an arc whose calls were not counted shows 1\n"
                           "positions: line\n"
                           "event: CPU : CPU time in nanoseconds\n"
                           "event: Blocked : Blocked time in nanoseconds\n"
                           "event: Preempted : Preempted time in nanoseconds\n"
                           "events: CPU Blocked Preempted\n"
                           "summary: %.0f %.0f %.0f\n",
                           all->cpu_s * 1e9, all->wait_s * 1e9, all->preempted_s * 1e9);
}

static bool write_callgrind(struct report *report, GString *out, GError **error G_GNUC_UNUSED)
{
    struct call_tree *tree =
        call_tree_create(report->run, (struct call_selection){report->rank, report->thread, .by_site = true});
    g_autoptr(GHashTable) ids = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    struct writer writer = {.report = report, .out = out, .ids = ids, .file = ""};
    write_header(&writer, tree);
    write_lines(&writer, tree);
    FOR_EACH_IN (tree->arcs, const struct call_arc, arc)
        write_arc(&writer, arc);
    call_tree_destroy(tree);
    return true;
}

const struct export_format callgrind_format = {"callgrind", "the call graph for KCachegrind", write_callgrind,
                                               false};
