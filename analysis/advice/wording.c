#include "analysis/advice/wording.h"

#include "analysis/advice/finding.h"
#include "analysis/base/arguments.h"
#include "analysis/model/program/excerpt.h"
#include "analysis/model/program/statements.h"
#include "analysis/model/program/variable_names.h"
#include "analysis/model/run/names.h"

#include <string.h>

#define MAX_LISTED_NAMES 7

const char *wording_keep(struct finding *finding, const char *format, ...)
{
    g_autofree char *text = FORMAT_ARGUMENTS(format);
    return g_string_chunk_insert_const(finding->state->texts, text);
}

const char *wording_data(struct finding *finding, const struct access_group *group)
{
    const char *variable = variable_of_group(finding->report, group);
    const struct data_object *object = group->object;
    if (variable || object->kind == OBJECT_GLOBAL)
        return wording_keep(finding, "`%s`", variable ? variable : object->name);
    bool needs_article =
        object->kind == OBJECT_STACK || object->kind == OBJECT_ALLOCATION || object->kind == OBJECT_MAPPING;
    return wording_keep(finding, "%s%s", needs_article ? "the " : "", object->name);
}

const char *wording_list(struct finding *finding, const GPtrArray *texts)
{
    g_autoptr(GString) list = g_string_new(NULL);
    guint listed = texts->len > MAX_LISTED_NAMES + 1 ? MAX_LISTED_NAMES : texts->len;
    for (guint i = 0; i < listed; i++)
        g_string_append_printf(list, "%s%s",
                               i == 0                ? ""
                               : i + 1 == texts->len ? " and "
                                                     : ", ",
                               (const char *)texts->pdata[i]);
    if (listed < texts->len)
        g_string_append_printf(list, " and %u more", texts->len - listed);
    return wording_keep(finding, "%s", list->str);
}

/* Equal texts from wording_keep() are one pointer. */
static void add_name(GPtrArray *names, const char *name)
{
    if (!g_ptr_array_find(names, name, NULL))
        g_ptr_array_add(names, (void *)name);
}

/* Arrays from one line of allocation are one object, and only their accesses tell them apart. */
static void add_names_of(struct finding *finding, GPtrArray *names, const struct access_group *group)
{
    const char *own = variable_of_group(finding->report, group);
    add_name(names, wording_data(finding, group));
    FOR_EACH_ELEMENT (group->members, const struct group_member, member) {
        const char *name = group->object->live_bytes > group->object->bytes
                               ? variable_of_code(finding->report, member->place.code)
                               : NULL;
        if (own && name && member->accesses > MIN_FLOW_SHARE * group->accesses)
            add_name(names, wording_keep(finding, "`%s`", name));
    }
}

const char *wording_blamed_data(struct finding *finding)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    add_names_of(finding, names, finding->lead->group);
    FOR_EACH_IN (finding->flows, struct group_flow, flow)
        if (flow->traffic.fetches >= MIN_FLOW_SHARE * finding->traffic.fetches)
            add_names_of(finding, names, flow->group);
    return wording_list(finding, names);
}

const char *wording_access(struct finding *finding, const struct access_group *group, uint64_t code)
{
    const char *text = variable_access_text(finding->report, code ? code : group->place.code);
    return text ? wording_keep(finding, "`%s`", text) : wording_data(finding, group);
}

const char *wording_place(struct finding *finding, const struct code_place *place)
{
    g_autofree char *function =
        *place->file && place->line ? NULL : function_describe(finding->report->run, place->code);
    if (function)
        return wording_keep(finding, "%s", function);
    return wording_keep(finding, "%s:%u", without_folders(place->file), place->line);
}

const char *wording_loop(struct finding *finding, const struct program_loop *loop)
{
    const char *place = wording_place(finding, &loop->place);
    if (!loop->is_loop)
        return wording_keep(finding, "the code %s %s", loop->place.line ? "at" : "of", place);
    const char *index = variable_loop_index(finding->report, loop->code);
    if (index)
        return wording_keep(finding, "the `%s` loop (%s)", index, place);
    return loop->place.line ? wording_keep(finding, "the loop at %s", place)
                            : wording_keep(finding, "loop %s of %s", loop->id, place);
}

const char *wording_dependence(struct finding *finding, const struct legality *legality)
{
    if (!legality->reader || !legality->write_code)
        return "a trip depends on an earlier one";
    struct code_place writer = code_place_of(finding->report->run, legality->write_code);
    return wording_keep(finding, "%s is read where %s writes it",
                        wording_access(finding, legality->reader, legality->read_code),
                        wording_place(finding, &writer));
}

const char *wording_line_at(const struct finding *finding, const struct code_place *place)
{
    struct stored_source source = stored_source_of(finding->report->run, place->file);
    return stored_line(&source, place->line);
}

const char *wording_source_line(const struct finding *finding, uint64_t code)
{
    struct code_place place = code_place_of(finding->report->run, code);
    return wording_line_at(finding, &place);
}

void wording_add_legality(struct finding *finding, struct issue *issue, const struct legality *legality)
{
    if (legality->verdict == LEGAL_UNSEEN) {
        finding->chance *= UNPROVEN_CHANCE;
        issue_add_advice(issue, "spot could not see all dependences here: do this only if every element and "
                                "every sum is still complete when it is read, and not yet overwritten.");
    } else {
        issue_add_advice(issue, "The addresses showed no %sdependence against it, though that is no proof.",
                         legality->verdict == LEGAL_IF_ADAPTED ? "other " : "");
    }
}

/* An edit to an array starts where it is made, and a loop may reach it through a pointer of another name. */
static void name_allocation(struct finding *finding, struct issue *issue, const struct access_group *group)
{
    const char *own = variable_of_group(finding->report, group),
               *made = variable_of_object(finding->report, group->object);
    if (!own || !made || strstr(own, made) || strstr(made, own))
        return;
    issue_add_evidence(issue, "`%s` is a part of %s.", own,
                       variable_object_label(finding->report, group->object));
    if (group->object->kind == OBJECT_GLOBAL) {
        g_free(issue->object);
        issue->object = g_strdup(made);
    }
}

void wording_show(struct finding *finding, struct issue *issue, const struct program_loop *outer,
                  const struct issue_example *example, long number)
{
    if (issue->edit && finding->lead)
        name_allocation(finding, issue, finding->lead->group);
    outer = outer ? outer : finding->state->shown_loop;
    struct code_place marked = code_place_of(finding->report->run, finding->state->shown_code);
    unsigned line =
        marked.line && g_strcmp0(marked.file, issue->place.file) == 0 ? marked.line : issue->place.line;
    const char *access = variable_access_text(finding->report, marked.code);
    g_autofree char *lines = issue->place.file
                                 ? excerpt_text(finding->report, outer && outer->is_loop ? outer->code : 0,
                                                issue->place.file, line, access)
                                 : NULL;
    if (lines)
        g_string_append_printf(issue->advice, "\n%s", lines);
    else if (example)
        issue_add_example(issue, example, number);
}
