/* The parts of call_tree.h that only read a finished tree. */
#include "analysis/model/calls/call_tree.h"

static void *build(struct report *report)
{
    return call_tree_create(report->run,
                            (struct call_selection){.rank = report->rank, .thread = report->thread});
}

const struct call_tree *report_call_tree(struct report *report)
{
    static const struct model_kind kind = {build, (GDestroyNotify)call_tree_destroy};
    return report_model(report, &kind);
}

static void append_path(GString *path, const struct call_node *node, const char *separator)
{
    if (node->depth > 1) {
        append_path(path, node->parent, separator);
        g_string_append(path, separator);
    }
    g_string_append(path, node->function->place.function);
}

char *call_node_path(const struct call_node *node, const char *separator)
{
    GString *path = g_string_new(NULL);
    append_path(path, node, separator);
    return g_string_free(path, false);
}

/* Calls of an OpenMP body or a thread's start function are not counted, but it has no other callers. */
static bool may_have_other_callers(const struct call_node *node)
{
    return node->function->callers->len > 1 ||
           (isnan(node->arc->calls.calls) && node->function->place.module_kind != MODULE_PROGRAM);
}

struct call_count call_node_calls(const struct call_node *node)
{
    if (!node->arc)
        return (struct call_count){.calls = NAN};
    for (const struct call_node *above = node->parent; above->arc && !call_node_is_startup(above);
         above = above->parent)
        if (may_have_other_callers(above))
            return (struct call_count){.calls = NAN};
    return node->arc->calls;
}

bool call_node_is_startup(const struct call_node *node)
{
    if (!node->children || node->self.samples > 0)
        return false;
    for (; node->function; node = node->parent) {
        bool is_entry = node->depth == 1 && !node->function->is_stand_in;
        /* glibc has at most three frames below main. */
        if (node->depth > 3 || !(is_entry || place_is_in_libc(&node->function->place)))
            return false;
    }
    return true;
}
