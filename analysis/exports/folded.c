/* Folded stacks, as flamegraph.pl and speedscope read them: "main;solve;dot 1234", in microseconds of CPU
 * time. */
#include "analysis/exports/export.h"
#include "analysis/exports/lines.h"
#include "analysis/model/calls/call_tree.h"

static void append_stack(GString *out, const struct call_node *node)
{
    if (node->depth > 1) {
        append_stack(out, node->parent);
        g_string_append_c(out, ';');
    }
    append_on_one_line(out, node->function->place.function, ";");
}

static bool write_folded(struct report *report, GString *out, GError **error G_GNUC_UNUSED)
{
    const struct call_tree *tree = report_call_tree(report);
    if (tree->root->total.cpu_s == 0)
        report_warn(report, "there are no samples to export");
    FOR_EACH_IN (tree->nodes, const struct call_node, node) {
        if (node->self.cpu_s == 0)
            continue;
        append_stack(out, node);
        g_string_append_printf(out, " %.0f\n", node->self.cpu_s * 1e6);
    }
    return true;
}

const struct export_format folded_format = {"folded", "stacks for flame graphs, in microseconds of CPU time",
                                            write_folded, false};
