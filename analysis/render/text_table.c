#include "analysis/render/text.h"
#include "analysis/sheet/words.h"

#include <string.h>

#define GUTTER 2
#define INDENT_PER_LEVEL 2

/* A text column is cut to the first width before a usual column is dropped, and to the second before one that
 * is shown if there is room. */
#define NARROW_NAME 26
#define NARROW_TEXT 18
#define NARROW_SOURCE 50
#define ROOMY_TEXT 40
#define NARROWEST_TEXT 6

struct lane {
    size_t column;
    enum show show;
    bool is_text, is_tree;
    char *heading[2]; /* the first is empty unless it takes two lines */
    size_t heading_width;
    size_t narrow, roomy; /* see above */
    size_t width;
    size_t name_steps; /* by which all its names are shortened */
    GPtrArray *hints;  /* for each row; NULL until its names are shortened */
};

static size_t cell_width(const struct sheet_row *row, size_t column)
{
    g_autofree char *words = words_of_cell(row, column, TEXT_COLUMNS);
    return words_width(words);
}

static void set_heading(struct lane *lane, const char *heading)
{
    g_autofree char *clean = words_clean(heading, false);
    size_t length = strlen(clean), best = length;
    const char *chosen = NULL;
    for (const char *space = strchr(clean, ' '); space && length > lane->width;
         space = strchr(space + 1, ' ')) {
        size_t before = space - clean, wider = MAX(before, length - before - 1);
        if (wider < best) {
            best = wider;
            chosen = space;
        }
    }
    lane->heading[0] = g_strndup(clean, chosen ? chosen - clean : 0);
    lane->heading[1] = g_strdup(chosen ? chosen + 1 : clean);
    lane->heading_width = MAX(words_width(lane->heading[0]), words_width(lane->heading[1]));
}

static void clear_lane(void *data)
{
    struct lane *lane = data;
    g_free(lane->heading[0]);
    g_free(lane->heading[1]);
    g_clear_pointer(&lane->hints, g_ptr_array_unref);
}

static size_t row_indent(const struct lane *lane, const struct sheet_row *row)
{
    return lane->is_tree && row->depth > 0 ? (size_t)row->depth * INDENT_PER_LEVEL : 0;
}

static struct lane measure(const struct sheet *sheet, const GPtrArray *rows, size_t index)
{
    const struct sheet_column *column = sheet_column_at(sheet, index);
    struct lane lane = {.column = index, .show = column->show, .is_text = unit_is_text(column->unit)};
    FOR_EACH_IN (rows, const struct sheet_row, row) {
        lane.is_tree |= row->depth > 0 && (int)index == words_tree_column(sheet);
        size_t width = row_indent(&lane, row) + cell_width(row, index);
        lane.width = MAX(lane.width, width);
    }
    set_heading(&lane, column->heading);
    lane.narrow = lane.roomy = lane.width = MAX(lane.width, lane.heading_width);
    if (lane.is_text) {
        size_t narrow = column->unit == UNIT_SOURCE     ? NARROW_SOURCE
                        : column->unit == UNIT_FUNCTION ? NARROW_NAME
                                                        : NARROW_TEXT;
        lane.narrow = MIN(lane.width, MAX(narrow, lane.heading_width));
        lane.roomy = MIN(lane.width, MAX(lane.narrow, ROOMY_TEXT));
    }
    return lane;
}

/* Drops lanes of one class from the right until the rest can fit. */
static void drop_lanes(GArray *lanes, enum show show, size_t room)
{
    for (size_t i = lanes->len; i-- > 0;) {
        size_t needed = 0;
        FOR_EACH_ELEMENT (lanes, const struct lane, lane)
            needed += GUTTER + (show == SHOW_IF_ROOM ? lane->roomy : lane->narrow);
        if (needed <= room + GUTTER)
            return;
        if (g_array_index(lanes, struct lane, i).show == show)
            g_array_remove_index(lanes, i);
    }
}

/* Narrows the text lane that has most to spare, a column at a time. */
static void narrow_lanes(GArray *lanes, size_t room)
{
    for (;;) {
        size_t total = 0;
        struct lane *widest = NULL;
        FOR_EACH_ELEMENT (lanes, struct lane, lane) {
            total += GUTTER + lane->width;
            if (lane->is_text && lane->width > MAX(NARROWEST_TEXT, lane->heading_width) &&
                (!widest || lane->width * widest->narrow > widest->width * lane->narrow))
                widest = lane;
        }
        if (total <= room + GUTTER || !widest)
            return;
        widest->width--;
    }
}

static size_t cell_room(const struct lane *lane, const struct sheet_row *row)
{
    return lane->width -
           MIN(row_indent(lane, row), lane->width - MIN(lane->width / 2, cell_width(row, lane->column)));
}

static char *lane_words(const struct lane *lane, const GPtrArray *rows, size_t index)
{
    const struct sheet_row *row = rows->pdata[index];
    struct code_name name = words_name_in(&row->cells[lane->column]);
    return name.text ? short_name(&name, cell_room(lane, row), lane->name_steps, lane->hints->pdata[index])
                     : words_of_cell(row, lane->column, cell_room(lane, row));
}

/* One function must read the same in every row, so all give up what the longest has to. */
static void shorten_names_alike(struct lane *lane, const GPtrArray *rows)
{
    FOR_EACH_IN (rows, const struct sheet_row, row) {
        struct code_name name = words_name_in(&row->cells[lane->column]);
        size_t steps = name.text ? short_name_steps(&name, cell_room(lane, row)) : 0;
        lane->name_steps = MAX(lane->name_steps, steps);
    }
    lane->hints = words_hints(rows, lane->column, lane->width, lane->name_steps);
    size_t needed = lane->heading_width;
    for (size_t i = 0; lane->name_steps && i < rows->len; i++) {
        g_autofree char *words = lane_words(lane, rows, i);
        needed = MAX(needed, row_indent(lane, rows->pdata[i]) + words_width(words));
    }
    if (lane->name_steps && !lane->is_tree)
        lane->width = MIN(lane->width, needed);
}

static size_t joined_width(const struct lane *lane)
{
    size_t heading = words_width(lane->heading[0]) + (*lane->heading[0] != 0) + words_width(lane->heading[1]);
    return MAX(lane->width, heading);
}

/* Puts the headings on one line if there is room for that. */
static void join_headings(GArray *lanes, size_t room)
{
    size_t total = 0;
    FOR_EACH_ELEMENT (lanes, const struct lane, lane)
        total += GUTTER + joined_width(lane);
    FOR_EACH_ELEMENT (lanes, struct lane, lane) {
        if (total > room + GUTTER || !*lane->heading[0])
            continue;
        lane->width = joined_width(lane);
        g_autofree char *second = lane->heading[1];
        lane->heading[1] = g_strjoin(" ", lane->heading[0], second, NULL);
        *lane->heading[0] = 0;
    }
}

static void heading_lines(struct text_output *text, const GArray *lanes)
{
    for (int part = 0; part < 2; part++) {
        g_autoptr(GString) line = g_string_new(NULL);
        FOR_EACH_ELEMENT (lanes, const struct lane, lane) {
            text_pad(line, lane->heading[part], lane->width, !lane->is_text);
            text_pad(line, "", GUTTER, false);
        }
        if (line->str[strspn(line->str, " ")])
            text_line(text, INK_QUIET, line->str);
    }
}

static void row_line(struct text_output *text, const GArray *lanes, const GPtrArray *rows, size_t index)
{
    const struct sheet_row *row = rows->pdata[index];
    g_autoptr(GString) line = g_string_new(NULL);
    FOR_EACH_ELEMENT (lanes, const struct lane, lane) {
        size_t indent = lane->width - cell_room(lane, row);
        g_autofree char *words = lane_words(lane, rows, index);
        text_pad(line, "", indent, false);
        text_pad(line, *words || lane->is_text || words_is_listing(row->sheet) ? words : "-",
                 lane->width - indent, !lane->is_text);
        text_pad(line, "", GUTTER, false);
    }
    text_line(text, INK_PLAIN, line->str);
}

void text_table(struct text_output *text, const struct sheet *sheet, const GPtrArray *rows)
{
    const char *basis = words_common_basis(sheet, rows);
    g_autoptr(GArray) columns = words_columns(sheet, rows);
    g_autoptr(GArray) lanes = g_array_new(FALSE, FALSE, sizeof(struct lane));
    g_array_set_clear_func(lanes, clear_lane);
    FOR_EACH_ELEMENT (columns, const size_t, column) {
        bool is_basis = (int)*column == sheet_find_column(sheet, "basis");
        if (basis && is_basis)
            continue;
        struct lane lane = measure(sheet, rows, *column);
        /* A weak figure must never stand without its mark. */
        lane.show = is_basis ? SHOW_ALWAYS : lane.show;
        g_array_append_val(lanes, lane);
    }
    size_t room = TEXT_COLUMNS - text->indent;
    drop_lanes(lanes, SHOW_IF_ROOM, room);
    drop_lanes(lanes, SHOW_USUALLY, room);
    narrow_lanes(lanes, room);
    FOR_EACH_ELEMENT (lanes, struct lane, lane)
        shorten_names_alike(lane, rows);
    join_headings(lanes, room);

    heading_lines(text, lanes);
    for (size_t i = 0; i < rows->len; i++)
        row_line(text, lanes, rows, i);
}
