#include "analysis/render/scale.h"

#include "common/arrays.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

/* Keeps the arithmetic on ranges finite, whatever a profile holds. */
#define LARGEST_VALUE 1e100
/* Points further below the highest would squeeze the rest of a logarithmic axis together. */
#define WIDEST_LOG_RANGE 1e12
/* Forgives rounding when a value lies on a tick. */
#define SLACK 1e-9

bool scale_can_show(const struct scale *scale, double value)
{
    return fabs(value) < LARGEST_VALUE && (!scale->is_log || value > 1 / LARGEST_VALUE);
}

double scale_position(const struct scale *scale, double value)
{
    if (scale->is_log)
        return log(value / scale->low) / log(scale->high / scale->low);
    return (value - scale->low) / (scale->high - scale->low);
}

static void include(struct scale *scale, double value)
{
    if (scale_can_show(scale, value)) {
        scale->low = MIN(scale->low, value);
        scale->high = MAX(scale->high, value);
    }
}

static void add_tick(struct scale *scale, double value)
{
    if (scale->tick_count < MAX_TICKS)
        scale->ticks[scale->tick_count++] = value;
}

static void set_log_ticks(struct scale *scale, size_t wanted)
{
    const double narrow_range = 64;
    bool is_binary = scale->unit == UNIT_BYTES || scale->unit == UNIT_INTEGER ||
                     (scale->high / scale->low <= narrow_range && scale->unit == UNIT_FACTOR);
    double base = is_binary ? 2 : 10;
    scale->low = MAX(scale->low, scale->high / WIDEST_LOG_RANGE);
    int first = (int)floor(log(scale->low) / log(base) + SLACK);
    int last = MAX((int)ceil(log(scale->high) / log(base) - SLACK), first + 1);
    int step = (last - first + (int)wanted - 1) / (int)wanted;
    scale->low = pow(base, first);
    scale->high = pow(base, last);
    bool has_room = !is_binary && 3 * (size_t)(last - first) <= wanted;
    for (int power = first; power <= last; power += step) {
        add_tick(scale, pow(base, power));
        if (has_room && power < last) {
            add_tick(scale, 2 * pow(base, power));
            add_tick(scale, 5 * pow(base, power));
        }
    }
}

static void set_linear_ticks(struct scale *scale, size_t wanted)
{
    scale->low = MIN(scale->low, 0);
    scale->high = scale->high > scale->low + 1 / LARGEST_VALUE ? scale->high : scale->low + 1;
    double rough = (scale->high - scale->low) / (double)wanted;
    double step = scale->unit == UNIT_BYTES ? exp2(ceil(log2(rough))) : pow(10, floor(log10(rough)));
    step *= rough > 5 * step ? 10 : rough > 2 * step ? 5 : rough > step * (1 + SLACK) ? 2 : 1;
    step = scale->unit == UNIT_INTEGER ? MAX(step, 1) : step;
    int first = (int)floor(scale->low / step + SLACK);
    int last = MAX((int)ceil(scale->high / step - SLACK), first + 1);
    scale->low = first * step;
    scale->high = last * step;
    for (int i = first; i <= last; i++)
        add_tick(scale, i * step);
}

static struct scale empty_scale(const struct chart_axis *axis)
{
    return (struct scale){.low = INFINITY, .high = -INFINITY, .is_log = axis->is_log, .unit = axis->unit};
}

bool scales_fit(const struct chart *chart, struct scale *x, size_t x_ticks, struct scale *y, size_t y_ticks)
{
    *x = empty_scale(&chart->x);
    *y = empty_scale(&chart->y);
    FOR_EACH_IN (chart->series, const struct chart_series, series) {
        FOR_EACH_ELEMENT (series->points, const struct chart_point, point) {
            if (scale_can_show(x, point->x) && scale_can_show(y, point->y)) {
                include(x, point->x);
                include(y, point->y);
                include(y, point->high);
            }
        }
    }
    if (x->low > x->high)
        return false;
    if (!y->is_log)
        include(y, chart->least_top);
    (x->is_log ? set_log_ticks : set_linear_ticks)(x, x_ticks);
    (y->is_log ? set_log_ticks : set_linear_ticks)(y, y_ticks);
    return true;
}

double column_height(const struct chart *chart, size_t column, size_t layers)
{
    double height = 0;
    for (size_t layer = 0; layer < layers; layer++) {
        const GArray *points = ((const struct chart_series *)chart->series->pdata[layer])->points;
        double y = column < points->len ? g_array_index(points, struct chart_point, column).y : 0;
        height += y > 0 && y < LARGEST_VALUE ? y : 0;
    }
    return height;
}

bool scales_fit_columns(const struct chart *chart, struct scale *x, size_t x_ticks, struct scale *y,
                        size_t y_ticks)
{
    size_t count;
    const struct chart_point *points = chart_points(chart, &count);
    *x = empty_scale(&chart->x);
    *y = empty_scale(&chart->y);
    for (size_t i = 0; i < count; i++)
        include(y, column_height(chart, i, chart->series->len));
    if (y->high <= 0 || !(points[count - 1].z > points->x))
        return false;
    set_linear_ticks(y, y_ticks);
    struct scale span = {.high = points[count - 1].z - points->x, .unit = x->unit};
    set_linear_ticks(&span, x_ticks);
    x->low = points->x;
    x->high = points[count - 1].z;
    double step = span.ticks[1], first = ceil(x->low / step);
    for (int i = 0; i < MAX_TICKS && (first + i) * step <= x->high; i++)
        add_tick(x, (first + i) * step);
    return true;
}

struct readable scale_label(const struct scale *scale, double value)
{
    struct readable label = readable(value, scale->unit);
    if (scale->unit == UNIT_RATIO && value > 0 && value < 1e-4)
        g_snprintf(label.text, sizeof label.text, "%.2g %%", 100 * value);
    if (scale->unit == UNIT_GFLOPS)
        label = readable(value, UNIT_NUMBER);
    char *point = strchr(label.text, '.');
    if (point) {
        char *end = point + 1 + strspn(point + 1, "0123456789"), *kept = end;
        while (kept[-1] == '0')
            kept--;
        memmove(kept - (kept[-1] == '.'), end, strlen(end) + 1);
    }
    return label;
}

char *scale_title(const struct chart_axis *axis)
{
    const char *title = axis->title ? axis->title : "", *unit = unit_name(axis->unit);
    return axis->unit == UNIT_GFLOPS ? g_strdup_printf("%s%s%s", title, *title ? ", " : "", unit)
                                     : g_strdup(title);
}

const struct chart_point *chart_points(const struct chart *chart, size_t *count)
{
    const GArray *points =
        chart->series->len ? ((struct chart_series *)chart->series->pdata[0])->points : NULL;
    *count = points ? points->len : 0;
    return points ? (const struct chart_point *)points->data : NULL;
}

static bool is_cell(const struct chart_point *point)
{
    return point->x >= 0 && point->y >= 0 && point->x < UINT32_MAX && point->y < UINT32_MAX && point->z >= 0;
}

struct matrix *matrix_create(const struct chart *chart, size_t max_side)
{
    size_t count, extent = 0;
    const struct chart_point *points = chart_points(chart, &count);
    for (size_t i = 0; i < count; i++)
        if (is_cell(&points[i]))
            extent = MAX(extent, (size_t)MAX(points[i].x, points[i].y) + 1);
    if (!extent)
        return NULL;
    size_t binning = (extent + max_side - 1) / max_side, side = (extent + binning - 1) / binning;
    struct matrix *matrix = g_malloc0(sizeof *matrix + side * side * sizeof matrix->cells[0]);
    *matrix = (struct matrix){.side = side, .extent = extent, .binning = binning};
    for (size_t i = 0; i < count; i++) {
        if (!is_cell(&points[i]))
            continue;
        double *cell = &matrix->cells[(size_t)points[i].y / binning * side + (size_t)points[i].x / binning];
        *cell += points[i].z;
        matrix->largest = MAX(matrix->largest, *cell);
    }
    return matrix;
}
