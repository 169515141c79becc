/* Extra-P's JSON Lines: one measurement on each line, with the same parameters on all. Extra-P refuses a file
 * unless every call path has a value at every point. */
#include "analysis/exports/export.h"
#include "analysis/model/calls/call_tree.h"
#include "analysis/model/run/suspension.h"
#include "analysis/model/scaling/scaling.h"
#include "analysis/render/json.h"
#include "common/arrays.h"

#include <string.h>

/* A path is exported if it has this share of the CPU time in some run. */
#define EXPORTED_SHARE 0.01

struct measured_run {
    struct report *report;
    json_t *parameters;
    char *version;     /* what the label says beside parameters */
    char *point;       /* the values of the parameters that vary */
    GHashTable *times; /* CPU seconds by path */
};

static void clear_run(void *data)
{
    struct measured_run *run = data;
    json_decref(run->parameters);
    g_free(run->version);
    free(run->point);
    g_hash_table_unref(run->times);
}

/* Moves the words of a label such as "tiled BLOCK=32" that set a number into `parameters`. Returns the rest.
 */
static char *read_label(const char *label, json_t *parameters)
{
    g_auto(GStrv) words = g_strsplit(label, " ", -1);
    GString *rest = g_string_new(NULL);
    for (char **word = words; *word; word++) {
        char *equals = strchr(*word, '='), *end = NULL;
        double value = equals ? g_ascii_strtod(equals + 1, &end) : NAN;
        g_autofree char *name = equals ? g_strndup(*word, equals - *word) : NULL;
        if (isfinite(value) && end > equals + 1 && !*end && *name && g_utf8_validate(name, -1, NULL) &&
            !json_object_get(parameters, name))
            json_object_set_new(parameters, name, json_real(value));
        else
            g_string_append_printf(rest, "%s%s", rest->len ? " " : "", *word);
    }
    return g_string_free(rest->len ? rest : g_string_append(rest, "run"), false);
}

/* Each version is a tree of its own, so that Extra-P does not take them for repeats. */
static char *spell_path(const char *version, const struct call_node *node)
{
    GString *path = g_string_new(NULL);
    for (; node->function && !call_node_is_startup(node); node = node->parent) {
        g_auto(GStrv) pieces = g_strsplit(node->function->place.function, "->", -1);
        g_autofree char *name = g_strjoinv("- >", pieces);
        g_string_prepend(g_string_prepend(path, name), "->");
    }
    return g_string_free(g_string_prepend(path, version), false);
}

static struct measured_run measure(struct report *report, const struct scaling_point *point, GTree *paths)
{
    struct measured_run run = {.report = report,
                               .parameters = json_pack("{s:f,s:f}", "ranks", (double)point->facts->size,
                                                       "threads", (double)point->facts->threads),
                               .times = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
    run.version = read_label(point->series->name, run.parameters);
    const struct call_tree *tree = report_call_tree(report);
    FOR_EACH_IN (tree->nodes, struct call_node, node) {
        if (node->total.cpu_s == 0 || call_node_is_startup(node))
            continue;
        g_autofree char *path = spell_path(run.version, node);
        if (node->total.cpu_s >= EXPORTED_SHARE * tree->root->total.cpu_s)
            g_tree_insert(paths, g_strdup(path), g_strdup(run.version));
        double *cpu_s = g_hash_table_lookup(run.times, path);
        if (!cpu_s)
            g_hash_table_insert(run.times, g_strdup(path), cpu_s = g_new0(double, 1));
        *cpu_s += node->total.cpu_s;
    }
    return run;
}

/* The names of the parameters that every run has and that vary; "ranks" if there is none. */
static GPtrArray *varying_parameters(const GArray *runs)
{
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    const char *name;
    json_t *first;
    json_object_foreach(g_array_index(runs, struct measured_run, 0).parameters, name, first)
    {
        bool varies = false, is_everywhere = true;
        for (size_t i = 1; i < runs->len; i++) {
            json_t *value = json_object_get(g_array_index(runs, struct measured_run, i).parameters, name);
            is_everywhere &= value != NULL;
            varies |= !json_equal(value, first);
        }
        if (varies && is_everywhere)
            g_ptr_array_add(names, g_strdup(name));
    }
    if (names->len == 0)
        g_ptr_array_add(names, g_strdup("ranks"));
    return names;
}

static void keep_parameters(GArray *runs)
{
    g_autoptr(GPtrArray) names = varying_parameters(runs);
    FOR_EACH_ELEMENT (runs, struct measured_run, run) {
        json_t *kept = json_object();
        FOR_EACH_IN (names, const char, name)
            json_object_set(kept, name, json_object_get(run->parameters, name));
        json_decref(run->parameters);
        run->parameters = kept;
        run->point = json_dumps(kept, 0);
    }
}

/* For each version, the set of its points. `widest` receives the largest. */
static GHashTable *points_by_version(const GArray *runs, GHashTable **widest)
{
    GHashTable *versions =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_hash_table_unref);
    *widest = NULL;
    FOR_EACH_ELEMENT (runs, const struct measured_run, run) {
        GHashTable *points = g_hash_table_lookup(versions, run->version);
        if (!points)
            g_hash_table_insert(versions, run->version, points = g_hash_table_new(g_str_hash, g_str_equal));
        g_hash_table_add(points, run->point);
        if (!*widest || g_hash_table_size(points) > g_hash_table_size(*widest))
            *widest = points;
    }
    return versions;
}

static gboolean is_missing_from(void *point, void *unused G_GNUC_UNUSED, void *points)
{
    return !g_hash_table_contains(points, point);
}

struct line_writer {
    GString *out;
    const struct measured_run *run;
};

static void write_line(const struct line_writer *writer, const char *path, const char *metric, double value)
{
    g_autofree char *callpath = g_utf8_make_valid(path, -1);
    json_t *line = json_pack("{s:O,s:s,s:s,s:f}", "params", writer->run->parameters, "callpath", callpath,
                             "metric", metric, "value", value);
    json_append(writer->out, line, JSON_REAL_PRECISION(9));
    json_decref(line);
}

/* A path that no sample of a run fell in has a sampled time of 0. */
static gboolean write_path(void *path, void *version, void *data)
{
    const struct line_writer *writer = data;
    const double *cpu_s = g_hash_table_lookup(writer->run->times, path);
    if (strcmp(version, writer->run->version) == 0)
        write_line(writer, path, "cpu_time",
                   cpu_s ? *cpu_s / (double)report_facts(writer->run->report)->cores : 0);
    return false;
}

static void write_runs(GString *out, struct report *report, const GArray *runs, GTree *paths)
{
    GHashTable *widest;
    g_autoptr(GHashTable) versions = points_by_version(runs, &widest);
    FOR_EACH_ELEMENT (runs, const struct measured_run, run) {
        struct line_writer writer = {out, run};
        if (g_hash_table_find(widest, is_missing_from, g_hash_table_lookup(versions, run->version))) {
            report_warn(report,
                        "%s is left out: Extra-P needs every version at the same sizes; export it alone",
                        run->version);
            continue;
        }
        write_line(&writer, run->version, "time", report_running_s(run->report));
        g_tree_foreach(paths, write_path, &writer);
    }
}

static int compare_paths(const void *a, const void *b, void *unused G_GNUC_UNUSED)
{
    return strcmp(a, b);
}

static bool write_extrap(struct report *report, GString *out, GError **error)
{
    const struct scaling *scaling = report_scaling(report);
    FOR_EACH_IN (scaling->left_out, const char, reason)
        report_warn(report, "%s", reason);
    if (scaling->points->len == 0)
        return report_refuse_input(error, "no run is complete and has undistorted times");
    g_autoptr(GTree) paths = g_tree_new_full(compare_paths, NULL, g_free, g_free);
    g_autoptr(GArray) runs = g_array_new(false, false, sizeof(struct measured_run));
    g_array_set_clear_func(runs, clear_run);
    FOR_EACH_IN (scaling->points, const struct scaling_point, point) {
        FOR_EACH_IN (point->runs, struct report, repeat) {
            struct measured_run run = measure(repeat, point, paths);
            g_array_append_val(runs, run);
        }
    }
    keep_parameters(runs);
    write_runs(out, report, runs, paths);
    return true;
}

const struct export_format extrap_format = {.name = "extrap",
                                            .purpose = "all complete runs, as JSON Lines for Extra-P",
                                            .write = write_extrap,
                                            .takes_all_runs = true};
