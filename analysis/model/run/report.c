#include "analysis/model/run/report.h"

#include "analysis/base/arguments.h"
#include "analysis/model/run/facts.h"
#include "common/arrays.h"
#include "common/tool.h"

#include <string.h>

#define RUNS_LISTED_IN_ERROR 8

struct built_model {
    const struct model_kind *kind;
    void *model;
};

struct report_state {
    GHashTable *options;   /* name -> GPtrArray of its values, ending with NULL */
    GArray *models;        /* struct built_model, each after those that it uses */
    GPtrArray *variants;   /* the reports made from this one */
    GHashTable *by_run;    /* run -> its variant */
    GPtrArray *part;       /* NULL, or its `runs`, which it owns */
    GHashTable *warnings;  /* shared with all variants */
    struct report *lender; /* whose models it uses; usually itself */
};

G_DEFINE_QUARK(spot_report_error, report_error)

static bool refuse(GError **error, enum report_error status, char *message)
{
    g_set_error_literal(error, REPORT_ERROR, status, message);
    g_free(message);
    return false;
}

bool report_refuse_input(GError **error, const char *format, ...)
{
    return refuse(error, REPORT_ERROR_INPUT, FORMAT_ARGUMENTS(format));
}

bool report_refuse_usage(GError **error, const char *format, ...)
{
    return refuse(error, REPORT_ERROR_USAGE, FORMAT_ARGUMENTS(format));
}

struct report *report_create(void)
{
    struct report *report = g_new0(struct report, 1);
    report->rank = report->thread = EVERY_ID;
    report->state = g_new(struct report_state, 1);
    *report->state = (struct report_state){
        .options = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref),
        .models = g_array_new(FALSE, FALSE, sizeof(struct built_model)),
        .variants = g_ptr_array_new_with_free_func((GDestroyNotify)report_destroy),
        .by_run = g_hash_table_new(NULL, NULL),
        .warnings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .lender = report};
    return report;
}

void report_destroy(struct report *report)
{
    struct report_state *state = report->state;
    for (size_t i = state->models->len; i-- > 0;) {
        struct built_model built = g_array_index(state->models, struct built_model, i);
        if (built.model && built.kind->destroy)
            built.kind->destroy(built.model);
    }
    g_array_unref(state->models);
    g_ptr_array_unref(state->variants);
    g_clear_pointer(&state->part, g_ptr_array_unref);
    g_hash_table_unref(state->by_run);
    g_hash_table_unref(state->options);
    g_hash_table_unref(state->warnings);
    g_free(state);
    g_free(report);
}

bool report_keeps_rank(const struct report *report, uint64_t rank)
{
    return report->rank == EVERY_ID || report->rank == rank;
}

bool report_lacks_thread(const struct report *report)
{
    return report->thread != EVERY_ID && run_sums_threads(report->run, report->rank);
}

bool report_keeps(const struct report *report, uint64_t rank, uint64_t thread)
{
    return report_keeps_rank(report, rank) && (report->thread == EVERY_ID || report->thread == thread);
}

void report_add_option(struct report *report, const char *name, const char *value)
{
    GPtrArray *values = g_hash_table_lookup(report->state->options, name);
    if (!values) {
        values = g_ptr_array_new_with_free_func(g_free);
        g_ptr_array_add(values, NULL);
        g_hash_table_insert(report->state->options, g_strdup(name), values);
    }
    g_ptr_array_insert(values, (int)values->len - 1, g_strdup(value));
}

const char *report_option(const struct report *report, const char *name)
{
    const GPtrArray *values = g_hash_table_lookup(report->state->options, name);
    return values ? values->pdata[values->len - 2] : NULL;
}

const char *const *report_option_values(const struct report *report, const char *name)
{
    static const char *const none[] = {NULL};
    const GPtrArray *values = g_hash_table_lookup(report->state->options, name);
    return values ? (const char *const *)values->pdata : none;
}

void *report_model(struct report *report, const struct model_kind *kind)
{
    report = report->state->lender;
    GArray *models = report->state->models;
    FOR_EACH_ELEMENT (models, struct built_model, built)
        if (built->kind == kind)
            return built->model;
    struct built_model built = {kind, kind->build(report)};
    g_array_append_val(models, built);
    return built.model;
}

void *report_model_of_whole(struct report *report, const struct model_kind *kind)
{
    return report_model(report->whole ? report->whole : report, kind);
}

static struct report *add_variant(struct report *report)
{
    struct report *variant = report_create();
    struct report_state *state = variant->state;
    *variant = *report;
    variant->state = state;
    g_hash_table_unref(state->warnings);
    state->warnings = g_hash_table_ref(report->state->warnings);

    GHashTableIter options;
    void *name, *values;
    g_hash_table_iter_init(&options, report->state->options);
    while (g_hash_table_iter_next(&options, &name, &values))
        g_hash_table_insert(state->options, g_strdup(name), g_ptr_array_ref(values));
    g_ptr_array_add(report->state->variants, variant);
    return variant;
}

struct report *report_for_run(struct report *report, const struct run *run)
{
    struct report *variant = run == report->run ? report : g_hash_table_lookup(report->state->by_run, run);
    if (!variant) {
        variant = add_variant(report);
        variant->run = run;
        g_hash_table_insert(report->state->by_run, (void *)run, variant);
    }
    return variant;
}

struct report *report_for_part(struct report *report, struct run *part)
{
    struct report *variant = add_variant(report);
    variant->runs = variant->state->part = g_ptr_array_new_with_free_func((GDestroyNotify)run_destroy);
    g_ptr_array_add(variant->runs, part);
    variant->run = part;
    variant->whole = report;
    return variant;
}

struct report *report_with_option(struct report *report, const char *name, const char *value)
{
    struct report *variant = add_variant(report);
    g_hash_table_remove(variant->state->options, name);
    if (value)
        report_add_option(variant, name, value);
    return variant;
}

struct report *report_with_selection(struct report *report, const char *name, const char *value)
{
    struct report *variant = report_with_option(report, name, value);
    variant->state->lender = report->state->lender;
    return variant;
}

const struct run *report_find_run(const struct report *report, const char *id_or_label, GError **error)
{
    const struct run *labelled = NULL;
    g_autoptr(GString) known = g_string_new(NULL);
    for (size_t i = report->runs->len, listed = 0; i-- > 0; listed++) {
        const struct run *run = report->runs->pdata[i];
        if (strcmp(run->id, id_or_label) == 0)
            return run;
        if (!labelled && strcmp(run_label(run), id_or_label) == 0)
            labelled = run;
        if (listed < RUNS_LISTED_IN_ERROR)
            g_string_append_printf(known, "%s%s (%s)", listed ? ", " : "", run->id, run_label(run));
    }
    if (!labelled)
        report_refuse_usage(error, "no run has the id or label '%s'; the input has %s%s", id_or_label,
                            known->str,
                            report->runs->len > RUNS_LISTED_IN_ERROR ? " and more: see --view runs" : "");
    return labelled;
}

void report_warn(struct report *report, const char *format, ...)
{
    char *line = FORMAT_ARGUMENTS(format);
    if (!g_hash_table_contains(report->state->warnings, line))
        tool_say(line);
    g_hash_table_add(report->state->warnings, line);
}
