#include "analysis/model/program/variable_names.h"
#include "analysis/views/frame/memory_columns.h"
#include "analysis/views/frame/view.h"

static const struct sheet_column columns[] = {
    LOOP_COLUMN,
    {"group", "Group", UNIT_INTEGER, SHOW_NEVER,
     "Its number in the loop: the instructions that walk one object alike."},
    OBJECT_COLUMNS,
    {"caller", "Caller", UNIT_FUNCTION, SHOW_IF_ROOM, "For library code, the program's call that led there."},
    {"function", "Function", UNIT_FUNCTION, SHOW_NEVER, "The function that holds the code."},
    {"file", "Source", UNIT_FILE, SHOW_USUALLY,
     "The file of the access that fetches most, or of the caller."},
    {"line", "Line", UNIT_INTEGER, SHOW_USUALLY, "The line in that file."},
    {"pattern", "Pattern", UNIT_TEXT, SHOW_USUALLY,
     "strided, nearby (small irregular steps), indexed (jumps), or chased (jumps along pointers)."},
    {"stride_bytes", "Stride", UNIT_INTEGER, SHOW_USUALLY,
     "Bytes from one iteration to the next. A stride of over a line is corrected for unrolling."},
    ACCESSES_COLUMN(SHOW_IF_ROOM),
    FETCHES_COLUMN(SHOW_ALWAYS),
    FETCH_RATIO_COLUMN(SHOW_ALWAYS),
    MISS_RATIO_COLUMN(SHOW_IF_ROOM),
    FETCH_UTILIZATION_COLUMN(SHOW_ALWAYS),
    WRITEBACKS_COLUMN(SHOW_NEVER),
    WRITEBACK_UTILIZATION_COLUMN(SHOW_NEVER),
    BASIS_COLUMN,
    FETCH_RANGE_COLUMNS(SHOW_NEVER),
    {"outer_stride_bytes", "Outer stride", UNIT_INTEGER, SHOW_NEVER,
     "Bytes from the start of one run of strides to the next."},
    {"instructions", "Instructions", UNIT_INTEGER, SHOW_NEVER, "Instructions in the group."},
    {"fields", "Fields", UNIT_TEXT, SHOW_NEVER, "The fields of a record that it accesses."},
    {0}};

/* Within a line, the copies of an unrolled loop look just like the fields of a record. */
static double shown_stride(const struct access_group *group)
{
    double bytes = group->strides[0].bytes;
    return fabs(bytes) > LINE_BYTES ? copysign(group_step_bytes(group), bytes) : bytes;
}

static void describe_data(struct report *report, struct sheet_row *row, const struct access_group *group)
{
    row_set_text(row, "object", group->object->name);
    row_set_text(row, "variable", variable_of_group(report, group));
    row_set_text(row, "data", variable_group_label(report, group));
    g_autoptr(GPtrArray) alone = g_ptr_array_new();
    g_ptr_array_add(alone, (void *)group);
    struct used_fields fields;
    if (variable_fields(report, alone, &fields)) {
        g_autofree char *names = g_strjoinv(", ", (char **)fields.names);
        row_printf(row, "fields", "%s of %s", names, fields.record);
    }
}

static void add_group(struct report *report, struct sheet *sheet, const struct access_group *group,
                      const struct traffic *total)
{
    static const char *const patterns[] = {[PATTERN_STRIDED] = "strided",
                                           [PATTERN_NEARBY] = "nearby",
                                           [PATTERN_INDEXED] = "indexed",
                                           [PATTERN_CHASED] = "chased"};
    struct traffic traffic = group_traffic(group, &report_cache_targets(report)->chosen);
    struct sheet_row *row = sheet_add_row(sheet);
    row_set_text(row, "loop", group->loop->id);
    row_set(row, "group", group->number);
    row_set_code_place(row, &group->place);
    row_set_text(row, "function", group->loop->place.function);
    if (group->caller.code) {
        struct named_place caller = place_of_code(report->run, group->caller.code);
        g_autofree char *text = place_describe(&caller);
        row_set_text(row, "caller", text);
    }
    row_set(row, "instructions", group->members->len);
    row->is_minor = traffic_is_minor(&traffic, total);
    if (group->traced == 0 && group->accesses > 0) {
        row_set(row, "accesses", round(group->accesses));
        row_set_basis(row, BASIS_UNAVAILABLE);
        return;
    }
    describe_data(report, row, group);
    row_set_text(row, "pattern", patterns[group->pattern]);
    row_set(row, "stride_bytes", shown_stride(group));
    row_set(row, "outer_stride_bytes", group->strides[1].bytes);
    traffic.basis = basis_worst(traffic.basis, MIN(group->loop->work.basis, BASIS_WEAK));
    row_set_traffic(row, report, &traffic);
}

static bool fill(struct report *report, struct sheet *sheet, GError **error)
{
    const struct program_loop *only;
    if (!memory_view_begin(report, &only, error))
        return false;
    const struct memory *memory = report_memory(report);
    if (memory->no_traffic)
        return sheet_set_unavailable(sheet, "%s", memory->no_traffic);
    const struct cache_target *target = &report_cache_targets(report)->chosen;
    const GPtrArray *groups = only ? only->groups : memory->groups;
    struct traffic total = groups_traffic(groups, target);
    sheet_describe_target(sheet, report, target);
    FOR_EACH_IN (groups, struct access_group, group)
        add_group(report, sheet, group, &total);
    sheet_sort(sheet, "accesses", true);
    sheet_sort(sheet, "fetches", true);
    return true;
}

static const struct view groups_view = {
    .name = "groups",
    .title = "Instruction groups",
    .purpose = "how each loop walks each array: strides and cache traffic",
    .chapter = CHAPTER_MEMORY,
    .place = 40,
    .variants = VARIANTS_BY_CACHE,
    .columns = columns,
    .applies = memory_view_applies,
    .fill = fill,
};
REGISTER_VIEW(groups_view);
