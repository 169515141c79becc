#include "analysis/render/svg.h"

#include "analysis/base/numbers.h"
#include "analysis/render/render.h"
#include "analysis/sheet/words.h"

#define LEGEND_LETTERS 60
#define LEGEND_LINE_HEIGHT 20.0
#define LEGEND_SWATCH 26.0
#define BAR_HEIGHT 18.0
#define BAR_LABEL_LETTERS 34
#define SVG_MAX_BARS 64
#define SPLIT_HEIGHT 34.0
#define SVG_MATRIX_SIDE 64
#define MATRIX_PIXELS 448.0
#define MATRIX_LARGEST_CELL 64.0
#define MATRIX_MARGIN 64.0
#define MATRIX_LABELS 8

const char *svg_colour(size_t index)
{
    /* Chosen to stay apart for readers who confuse red and green, on light and on dark. */
    static const char *const colours[] = {"#2f6fde", "#e8872b", "#13a387", "#c4569e",
                                          "#7c8798", "#54b6e8", "#b59b12", "#d4493f"};
    return colours[index % G_N_ELEMENTS(colours)];
}

void svg_text(struct drawing *drawing, double x, double y, const char *anchor, const char *words)
{
    g_autofree char *clean = words_clean(words, false);
    markup(drawing->shapes, "<text x='%.1f' y='%.1f' text-anchor='%s'>%s</text>", x, y, anchor, clean);
}

void svg_legend(struct drawing *drawing, const char *colour, bool is_dashed, const char *words)
{
    g_autofree char *label = words_function(words, LEGEND_LETTERS);
    double width = 2 * LEGEND_SWATCH + SVG_LETTER_WIDTH * (double)words_width(label) - 8;
    if (drawing->legend_x == 0 || drawing->legend_x + width > drawing->width) {
        drawing->legend_x = 2;
        drawing->height += LEGEND_LINE_HEIGHT;
    }
    double y = drawing->height - 5;
    markup(drawing->shapes, "<path d='M%.1f %.1fh18' stroke='%s' stroke-width='%d' stroke-dasharray='%s'/>",
           drawing->legend_x, y - 4, colour, is_dashed ? 2 : 6, is_dashed ? "5 3" : "none");
    svg_text(drawing, drawing->legend_x + LEGEND_SWATCH, y, "start", label);
    drawing->legend_x += width;
}

static void draw_box(struct drawing *drawing, double x, double y, double width, double height,
                     const char *colour, const char *tip)
{
    g_autofree char *clean = words_clean(tip, false);
    markup(drawing->shapes,
           "<rect x='%.1f' y='%.1f' width='%.1f' height='%.1f' fill='%s'><title>%s</title></rect>", x, y,
           width, height, colour, clean);
}

static void draw_split(struct drawing *drawing, const struct chart *chart)
{
    size_t count;
    const struct chart_point *parts = chart_points(chart, &count);
    double total = 0, x = 0;
    for (size_t i = 0; i < count; i++)
        total += parts[i].y > 0 ? parts[i].y : 0;
    if (!isfinite(total) || total <= 0)
        return;
    drawing->height = SPLIT_HEIGHT + 8;
    for (size_t i = 0; i < MIN(count, SVG_MAX_BARS); i++) {
        double share = parts[i].y / total, width = share * drawing->width;
        if (none_or_unknown(share))
            continue;
        g_autofree char *words = g_strdup_printf("%s %s", parts[i].label ? parts[i].label : "",
                                                 READABLE(parts[i].y, chart->y.unit));
        draw_box(drawing, x, 0, MAX(width - 1, 1), SPLIT_HEIGHT, svg_colour(i), words);
        if (width > 8 * SVG_LETTER_WIDTH)
            markup(drawing->shapes,
                   "<text x='%.1f' y='21.5' fill='#fff' font-weight='600' pointer-events='none'>%s</text>",
                   x + 8, READABLE(share, UNIT_RATIO));
        svg_legend(drawing, svg_colour(i), false, words);
        x += width;
    }
}

static void draw_bars(struct drawing *drawing, const struct chart *chart)
{
    size_t count, letters = 0;
    const struct chart_point *bars = chart_points(chart, &count);
    double largest = 0;
    for (size_t i = 0; i < count; i++) {
        g_autofree char *label = words_function(bars[i].label, BAR_LABEL_LETTERS);
        letters = MAX(letters, words_width(label));
        largest = fmax(largest, bars[i].y);
    }
    double left = SVG_LETTER_WIDTH * (double)(letters + 3),
           room = drawing->width - left - 14 * SVG_LETTER_WIDTH;
    for (size_t i = 0; i < MIN(count, SVG_MAX_BARS); i++) {
        g_autofree char *label = words_function(bars[i].label, BAR_LABEL_LETTERS);
        double y = drawing->height,
               width = bars[i].y > 0 && isfinite(largest) ? room * bars[i].y / largest : 0;
        svg_text(drawing, left - 8, y + 13, "end", label);
        draw_box(drawing, left, y, width, BAR_HEIGHT, svg_colour(0), label);
        svg_text(drawing, left + width + 6, y + 13, "start", READABLE(bars[i].y, chart->y.unit));
        drawing->height += BAR_HEIGHT + 6;
    }
}

static void draw_matrix_cell(struct drawing *drawing, const struct chart *chart, const struct matrix *matrix,
                             size_t index, double pixels)
{
    const double faintest = 0.12;
    size_t row = index / matrix->side, column = index % matrix->side;
    double share = matrix->cells[index] / matrix->largest;
    if (share > 0)
        markup(drawing->shapes,
               "<rect x='%.1f' y='%.1f' width='%.1f' height='%.1f' fill='%s' fill-opacity='%.2f'>"
               "<title>%s %zu, %s %zu: %s</title></rect>",
               MATRIX_MARGIN + (double)column * pixels, MATRIX_MARGIN + (double)row * pixels, pixels - 0.5,
               pixels - 0.5, svg_colour(0), faintest + (1 - faintest) * share, chart->y.title,
               row * matrix->binning, chart->x.title, column * matrix->binning,
               READABLE(matrix->cells[index], chart->z.unit));
}

static void draw_matrix(struct drawing *drawing, const struct chart *chart)
{
    g_autofree struct matrix *matrix = matrix_create(chart, SVG_MATRIX_SIDE);
    if (!matrix)
        return;
    double pixels = MIN(MATRIX_PIXELS / (double)matrix->side, MATRIX_LARGEST_CELL);
    double edge = pixels * (double)matrix->side, middle = MATRIX_MARGIN + edge / 2;
    markup(drawing->shapes, "<rect x='%.1f' y='%.1f' width='%.1f' height='%.1f' fill-opacity='.04'/>",
           MATRIX_MARGIN, MATRIX_MARGIN, edge, edge);
    for (size_t i = 0; i < matrix->side * matrix->side; i++)
        draw_matrix_cell(drawing, chart, matrix, i, pixels);
    for (size_t i = 0; i < matrix->side; i += (matrix->side + MATRIX_LABELS - 1) / MATRIX_LABELS) {
        double at = MATRIX_MARGIN + ((double)i + 0.5) * pixels;
        struct readable index = readable((double)(i * matrix->binning), UNIT_INTEGER);
        svg_text(drawing, at, MATRIX_MARGIN - 8, "middle", index.text);
        svg_text(drawing, MATRIX_MARGIN - 8, at + 4, "end", index.text);
    }
    svg_text(drawing, middle, MATRIX_MARGIN - 32, "middle", chart->x.title);
    markup(drawing->shapes, "<text transform='translate(14 %.1f) rotate(-90)' text-anchor='middle'>%s</text>",
           middle, chart->y.title);
    drawing->height = MATRIX_MARGIN + edge + 8;
    g_autoptr(GString) words = g_string_new(READABLE(matrix->largest, chart->z.unit));
    g_string_append(words, " at most");
    if (matrix->binning > 1)
        g_string_append_printf(words, "; a cell sums %zu by %zu", matrix->binning, matrix->binning);
    svg_legend(drawing, svg_colour(0), false, words->str);
}

bool svg_chart(GString *out, const struct chart *chart)
{
    static void (*const draw[])(struct drawing *, const struct chart *) = {
        [CHART_XY] = svg_draw_xy,     [CHART_BARS] = draw_bars,       [CHART_SPLIT] = draw_split,
        [CHART_MATRIX] = draw_matrix, [CHART_FLAME] = svg_draw_flame, [CHART_COLUMNS] = svg_draw_columns};
    g_autoptr(GString) shapes = g_string_new(NULL);
    g_autoptr(GString) attributes = g_string_new(NULL);
    struct drawing drawing = {.shapes = shapes, .attributes = attributes, .width = SVG_WIDTH};
    draw[chart->kind](&drawing, chart);
    if (drawing.height == 0)
        return false;
    g_autofree char *title = words_clean(chart->title, false);
    markup(out,
           "<svg xmlns='http://www.w3.org/2000/svg' width='%.0f' height='%.0f' viewBox='0 0 %.0f %.0f' "
           "role='img' aria-label='%s' font-family='sans-serif' font-size='12' fill='currentColor'",
           drawing.width, drawing.height, drawing.width, drawing.height, title);
    g_string_append_printf(out, "%s>%s</svg>\n", attributes->str, shapes->str);
    return true;
}

bool render_svg(GString *out, const struct chart *chart)
{
    g_string_append(out, "<?xml version='1.0' encoding='UTF-8'?>\n");
    return svg_chart(out, chart);
}
