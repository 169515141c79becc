#include "analysis/views/roofline_parts.h"

#include "analysis/base/numbers.h"
#include "analysis/model/run/names.h"

#define ADVISED_LOOPS 5

static const struct sheet_column step_columns[] = {
    LOOP_COLUMN,
    FUNCTION_COLUMN,
    SOURCE_COLUMNS,
    {"advice", "Next step", UNIT_TEXT, SHOW_AS_PROSE, "What would raise the loop's speed or its roof."},
    {0}};

void roofline_parts_set_code(struct sheet_row *row, const struct report *report,
                             const struct roofline_point *point)
{
    if (point->scope == SCOPE_PROGRAM) {
        row_set_text(row, "function", "(program)");
        return;
    }
    bool is_loop = point->scope == SCOPE_LOOP;
    struct named_place place = is_loop ? place_of_loop(report->run, point->loop->code)
                                       : place_of_function(report->run, point->loop->function);
    row_set_place(row, &place);
    row_set_text(row, "loop", is_loop ? point->loop->id : NULL);
}

static struct sheet *add_levels_part(struct sheet *sheet, const struct placed_point *program,
                                     const char *title)
{
    static const struct sheet_column first[] = {
        LOOP_COLUMN,
        FUNCTION_COLUMN,
        {"flops", "FLOPs", UNIT_COUNT, SHOW_USUALLY, "Floating-point operations."},
        {0}};
    static const char help[] = "FLOPs for each byte read from this level or written to it.";
    struct sheet *part = sheet_add_part(sheet, title, first);
    for (size_t i = 0; i < program->level_count; i++) {
        const char *name = roof_name(program->levels[i].roof);
        sheet_add_column(part, (struct sheet_column){name, name, UNIT_NUMBER, SHOW_ALWAYS, help}, NULL);
    }
    struct sheet_row *row = program->peak_gflops > 0 ? sheet_add_row(part) : NULL;
    for (size_t i = 0; row && i < program->level_count; i++) {
        const struct level_figures *level = &program->levels[i];
        row_set_text(row, "function", "(ridge point)");
        row_set(row, roof_name(level->roof), program->peak_gflops / level->bandwidth_gbs);
    }
    return part;
}

struct roofline_parts roofline_parts_begin(struct sheet *sheet, const struct placed_point *program,
                                           const struct platform *platform)
{
    g_autofree char *where = platform ? g_strconcat(" on ", platform->name, NULL) : g_strdup("");
    g_autofree char *levels_title = g_strconcat("FLOPs per byte at each level", where, NULL);
    g_autofree char *steps_title = g_strconcat("Next steps", where, NULL);
    struct sheet *levels = add_levels_part(sheet, program, levels_title);
    return (struct roofline_parts){levels, sheet_add_part(sheet, steps_title, step_columns)};
}

static bool repeats_step(const struct sheet *steps, const char *function, const char *advice)
{
    FOR_EACH_IN (steps->rows, const struct sheet_row, step)
        if (g_strcmp0(row_text(step, "function"), function) == 0 &&
            g_strcmp0(row_text(step, "advice"), advice) == 0)
            return true;
    return false;
}

void roofline_parts_add(const struct roofline_parts *parts, const struct report *report,
                        const struct placed_point *placed, const char *advice)
{
    const struct roofline_point *point = placed->point;
    struct sheet_row *row = point->work.flops > 0 ? sheet_add_row(parts->levels) : NULL;
    if (row) {
        roofline_parts_set_code(row, report, point);
        row_set(row, "flops", point->work.flops);
        for (size_t i = 0; i < placed->level_count; i++)
            row_set(row, roof_name(placed->levels[i].roof), placed->levels[i].intensity);
    }
    if (point->scope == SCOPE_LOOP && advice && *advice && parts->steps->rows->len < ADVISED_LOOPS &&
        !repeats_step(parts->steps, point->loop->place.function, advice)) {
        row = sheet_add_row(parts->steps);
        roofline_parts_set_code(row, report, point);
        row_set_text(row, "advice", advice);
    }
}

void roofline_parts_end(const struct roofline_parts *parts, struct sheet *sheet,
                        const struct placed_point *program)
{
    if (none_or_unknown(program->point->work.flops))
        g_ptr_array_remove(sheet->parts, parts->levels);
    if (!parts->steps->rows->len)
        g_ptr_array_remove(sheet->parts, parts->steps);
}
