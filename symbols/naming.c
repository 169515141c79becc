#include "symbols/naming.h"

#include "symbols/binary/binary.h"
#include "symbols/name_rows.h"
#include "symbols/operation_rows.h"
#include "symbols/runtime_samples.h"
#include "symbols/variable_rows.h"

#include <string.h>

/* A library without names gets a note from this share of the time. */
#define NOTED_SHARE 0.005

static bool is_of_other_module(uint64_t *row, void *module)
{
    return code_module(row[0]) != *(uint64_t *)module;
}

static void forget_module(struct run *run, uint64_t module)
{
    for (enum table_id table = 0; table < TABLE_COUNT; table++)
        if (table_schemas[table].policy.is_from_binary)
            run_filter_rows(run, table, is_of_other_module, &module);
    run_drop_rows(run, TABLE_named_modules, module);
    run->named = false;
}

void naming_keep_best(struct run *a, struct run *b)
{
    for (size_t i = ROW_COUNT(b, named_modules); i-- > 0;) {
        struct named_modules_row theirs = ROWS(b, named_modules)[i];
        const struct named_modules_row *ours = run_find_row(a, TABLE_named_modules, &theirs);
        if (ours && ours->naming != theirs.naming)
            forget_module(ours->naming < theirs.naming ? a : b, theirs.module);
    }
}

struct naming_pass {
    struct namer *namer;
    struct run *run;
    const struct run *from;
};

static struct module_naming start_module(const struct naming_pass *visit, uint32_t id)
{
    struct module_naming naming = {
        visit->namer, visit->run, {.module = id}, namer_binary(visit->namer, visit->from, NULL)};
    const struct modules_row *module = FIND_ROW(visit->from, modules, .module = id);
    if (!module)
        return naming;
    naming.module = *module;
    naming.module.path = run_add_text(visit->run, run_text(visit->from, module->path));
    struct binary *binary = namer_binary(visit->namer, visit->from, module);
    /* Names from a poorer copy of the binary would not fit those that the run has. */
    const struct named_modules_row *named =
        ADD_ROW(visit->run, named_modules, .module = id, .naming = binary->naming,
                .debug_data = binary->debug_data, .holds_openmp = binary->holds_openmp);
    if (named->naming == binary->naming)
        naming.binary = binary;
    return naming;
}

static void name_address(const struct naming_pass *visit, uint64_t code, bool is_data)
{
    if (run_find_row(visit->run, is_data ? TABLE_globals : TABLE_codes, &code))
        return;
    struct module_naming naming = start_module(visit, code_module(code));
    if (is_data)
        name_rows_add_global(&naming, code);
    else
        name_rows_add_code(&naming, code);
}

static void name_cell(uint64_t code, G_GNUC_UNUSED enum table_id table, const struct column_schema *column,
                      void *visit)
{
    name_address(visit, code, column->policy.is_data);
}

static void forget_poorer_names(struct namer *namer, struct run *run, const struct run *from)
{
    for (size_t i = ROW_COUNT(run, named_modules); i-- > 0;) {
        struct named_modules_row named = ROWS(run, named_modules)[i];
        const struct modules_row *module =
            named.naming < NAMING_LINES ? FIND_ROW(from, modules, .module = named.module) : NULL;
        if (module && namer_binary(namer, from, module)->naming > named.naming)
            forget_module(run, named.module);
    }
}

void naming_fill_samples(struct namer *namer, struct run *run, const struct run *from)
{
    forget_poorer_names(namer, run, from);
    FOR_EACH_ROW (from, samples, sample)
        if (sample->code)
            name_address(&(struct naming_pass){namer, run, from}, sample->code, false);
    FOR_EACH_ROW (from, mpi_calls, call)
        if (call->site)
            name_address(&(struct naming_pass){namer, run, from}, call->site, false);
}

/* Login nodes often have other builds of the system's libraries, most of which no report would show. */
static bool is_worth_a_note(const struct run *run, const struct modules_row *module)
{
    if (module->kind == MODULE_SPOT)
        return false;
    double all_ns = 0, own_ns = 0;
    FOR_EACH_ROW (run, samples, sample) {
        all_ns += (double)sample->time_ns;
        own_ns += code_module(sample->code) == module->module ? (double)sample->time_ns : 0;
    }
    return module->is_main || own_ns >= NOTED_SHARE * all_ns;
}

static void note_unnamed_modules(struct run *run)
{
    run_drop_rows(run, TABLE_notes, text_id(NAMING_TOPIC, strlen(NAMING_TOPIC)));
    FOR_EACH_ROW (run, named_modules, named) {
        const struct modules_row *module = FIND_ROW(run, modules, .module = named->module);
        const char *path = module ? run_text(run, module->path) : "";
        if (named->naming >= NAMING_SYMBOLS || *path != '/' || !is_worth_a_note(run, module))
            continue;
        const char *cause =
            named->naming == NAMING_REBUILT ? "has been rebuilt or replaced since the run" : "was not found";
        g_autofree char *message = g_strdup_printf("%s %s, so its code has no names, lines or loops; "
                                                   "spot-merge --search DIR looks for the build that ran",
                                                   path, cause);
        run_add_note(run, NAMING_TOPIC, message);
    }
}

/* The names hold code ids too: entries of functions and heads of loops. */
static void name_all_cells(struct namer *namer, struct run *run)
{
    size_t before;
    do {
        before = ROW_COUNT(run, codes);
        run_visit_cells(run, TYPE_CODE, name_cell, &(struct naming_pass){namer, run, run});
    } while (ROW_COUNT(run, codes) != before);
}

void naming_fill_run(struct namer *namer, struct run *run)
{
    forget_poorer_names(namer, run, run);
    name_all_cells(namer, run);
    operation_rows_add(namer, run);
    name_all_cells(namer, run);
    variable_rows_add(namer, run);
    runtime_samples_mark(run);
    note_unnamed_modules(run);
    run->named = true;
}
