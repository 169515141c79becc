#include "analysis/model/program/variable_names.h"
#include "analysis/views/frame/memory_columns.h"
#include "analysis/views/frame/view.h"

static const struct sheet_column columns[] = {
    OBJECT_COLUMNS,
    {"file", "Source", UNIT_FILE, SHOW_IF_ROOM, "The file of the allocation, or of the global's definition."},
    {"line", "Line", UNIT_INTEGER, SHOW_IF_ROOM, "The line in that file."},
    {"bytes", "Size", UNIT_BYTES, SHOW_ALWAYS, "The most of it that one rank held at a time."},
    ACCESSES_COLUMN(SHOW_USUALLY),
    FETCHES_COLUMN(SHOW_ALWAYS),
    FETCH_RATIO_COLUMN(SHOW_USUALLY),
    FETCH_UTILIZATION_COLUMN(SHOW_ALWAYS),
    WRITEBACKS_COLUMN(SHOW_NEVER),
    WRITEBACK_UTILIZATION_COLUMN(SHOW_NEVER),
    {"loop", "Most in", UNIT_TEXT, SHOW_USUALLY, "The loop that fetches most of it."},
    BASIS_COLUMN,
    {0}};

static void add_object(struct report *report, struct sheet *sheet, const struct data_object *object,
                       const struct cache_target *target, const struct program_loop *only,
                       const struct traffic *total)
{
    struct traffic traffic = {0};
    const struct program_loop *busiest = NULL;
    double most = -1;
    FOR_EACH_IN (object->groups, struct access_group, group) {
        if ((only && group->loop != only) || (group->traced == 0 && group->accesses > 0))
            continue;
        struct traffic part = group_traffic(group, target);
        traffic_add(&traffic, &part);
        if (part.fetches > most) {
            most = part.fetches;
            busiest = group->loop;
        }
    }
    if (!busiest)
        return;
    struct sheet_row *row = sheet_add_row(sheet);
    row_set_text(row, "object", object->name);
    row_set_text(row, "variable", variable_of_object(report, object));
    row_set_text(row, "data", variable_object_label(report, object));
    row_set_code_place(row, &object->site);
    row_set(row, "bytes", object->live_bytes);
    row_set_text(row, "loop", busiest->id);
    traffic.basis = basis_worst(
        traffic.basis, total->basis == BASIS_WEAK ? MIN(busiest->work.basis, BASIS_WEAK) : BASIS_SAMPLED);
    row_set_traffic(row, report, &traffic);
    row->is_minor = traffic_is_minor(&traffic, total);
    if (!object->id && !row->is_minor)
        sheet_add_note(sheet, "\"%s\" are those under 2 KiB, with whatever else has no name.", object->name);
}

static bool fill(struct report *report, struct sheet *sheet, GError **error)
{
    const struct program_loop *only;
    if (!memory_view_begin(report, &only, error))
        return false;
    const struct memory *memory = report_memory(report);
    const struct cache_target *target = &report_cache_targets(report)->chosen;
    if (memory->no_traffic)
        return sheet_set_unavailable(sheet, "%s", memory->no_traffic);
    struct traffic total = only ? loop_traffic(only, target) : memory_traffic(memory, target);
    sheet_describe_target(sheet, report, target);
    FOR_EACH_IN (memory->objects, struct data_object, object)
        add_object(report, sheet, object, target, only, &total);
    sheet_sort(sheet, "fetches", true);
    return true;
}

static const struct view objects_view = {
    .name = "objects",
    .title = "Data objects",
    .purpose = "cache traffic of each global and allocation site",
    .chapter = CHAPTER_MEMORY,
    .place = 50,
    .variants = VARIANTS_BY_CACHE,
    .columns = columns,
    .applies = memory_view_applies,
    .fill = fill,
};
REGISTER_VIEW(objects_view);
