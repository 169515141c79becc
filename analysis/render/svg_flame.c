/* A flame graph, with the root on top. The page's script zooms it by each frame's data attributes. */
#include "analysis/base/numbers.h"
#include "analysis/render/svg.h"
#include "analysis/sheet/words.h"

#define FLAME_WIDTH 1100.0
#define FRAME_HEIGHT 19.0
#define MAX_FLAME_DEPTH 96
#define MAX_FLAME_FRAMES 4000
#define FLAME_NAME_LETTERS 120
/* A narrower frame is under two pixels wide. */
#define SMALLEST_SHARE 0.0018

/* Neighbours differ a little in shade, so that their edges show. */
static const char *frame_colour(const struct chart_point *frame, const char *name)
{
    static const char *const colours[][3] = {[FLAME_PROGRAM] = {"#f6b26b", "#f8c77e", "#fad390"},
                                             [FLAME_LIBRARY] = {"#c5ccd8", "#d0d6e0", "#dbe0e8"},
                                             [FLAME_RUNTIME] = {"#9fc0f5", "#b0cbf7", "#c1d6f9"}};
    size_t owner = frame->z == FLAME_LIBRARY || frame->z == FLAME_RUNTIME ? (size_t)frame->z : FLAME_PROGRAM;
    return colours[owner][g_str_hash(name) % G_N_ELEMENTS(colours[0])];
}

static void draw_frame(struct drawing *drawing, const struct chart *chart, const struct chart_point *frame,
                       double start, double share)
{
    double width = share * FLAME_WIDTH, y = frame->x * FRAME_HEIGHT;
    size_t letters = (size_t)fmax(0, width / SVG_LETTER_WIDTH - 1);
    g_autofree char *name = words_function(frame->label, FLAME_NAME_LETTERS);
    g_autofree char *label = letters > 4 ? words_function(name, letters) : g_strdup("");
    markup(drawing->shapes,
           "<g class='frame' data-frame='%.6f %.6f %.0f' data-name='%s'><title>%s: %s, %s</title>"
           "<rect x='%.1f' y='%.0f' width='%.1f' height='%.0f' rx='2' fill='%s'/>"
           "<text x='%.1f' y='%.0f' fill='#1c2330'>%s</text></g>",
           start, share, frame->x, name, name, READABLE(frame->y, chart->y.unit), READABLE(share, UNIT_RATIO),
           start * FLAME_WIDTH, y, fmax(width - 1, 0.5), FRAME_HEIGHT - 1, frame_colour(frame, name),
           start * FLAME_WIDTH + 4, y + 13, label);
    drawing->height = fmax(drawing->height, y + FRAME_HEIGHT);
}

void svg_draw_flame(struct drawing *drawing, const struct chart *chart)
{
    size_t count, drawn = 0;
    const struct chart_point *frames = chart_points(chart, &count);
    double total = 0, next_start[MAX_FLAME_DEPTH + 1] = {0};
    for (size_t i = 0; i < count; i++)
        total += frames[i].x == 0 && frames[i].y > 0 ? frames[i].y : 0;
    drawing->width = FLAME_WIDTH;
    g_string_append(drawing->attributes, " class='flame'");
    for (size_t i = 0; i < count && drawn < MAX_FLAME_FRAMES; i++) {
        double share = frames[i].y / total;
        if (below_or_unknown(frames[i].x, 0) || frames[i].x >= MAX_FLAME_DEPTH || !isfinite(share) ||
            share <= 0)
            continue;
        size_t depth = (size_t)frames[i].x;
        next_start[depth + 1] = next_start[depth];
        if (share >= SMALLEST_SHARE) {
            draw_frame(drawing, chart, &frames[i], next_start[depth], share);
            drawn++;
        }
        next_start[depth] += share;
    }
    static const char *const owners[] = {"the program", "system libraries", "MPI and OpenMP"};
    drawing->height += drawn ? 6 : 0;
    for (size_t i = 0; drawn && i < G_N_ELEMENTS(owners); i++)
        svg_legend(drawing, frame_colour(&(struct chart_point){.z = (double)i}, ""), false, owners[i]);
}
