/* FFT passes down the columns of a grid with 8 KiB rows: a column would fit, but maps to one set.
 * The fix pads each row by a line.
 * target: --cache 32K --ways 8 */
#include "case.h"

#include <math.h>

enum {
    ROWS = 256,
    COLUMNS = 512,
    PAD = 4
};
struct number {
    double re, im;
};
struct number tight[ROWS * COLUMNS] LINE_ALIGNED, padded[ROWS * (COLUMNS + PAD)] LINE_ALIGNED,
    roots[ROWS / 2];

void prepare(void)
{
    for (int k = 0; k < ROWS / 2; k++)
        roots[k] =
            (struct number){M_SQRT1_2 * cos(2 * M_PI * k / ROWS), -M_SQRT1_2 * sin(2 * M_PI * k / ROWS)};
    for (int i = 0; i < ROWS; i++)
        for (int j = 0; j < COLUMNS; j++)
            tight[i * COLUMNS + j] = padded[i * (COLUMNS + PAD) + j] = (struct number){i % 7, j % 5};
}

static void transform(struct number *column, int pitch)
{
    for (int half = ROWS / 2, step = 1; half > 0; half /= 2, step *= 2)
        for (int first = 0; first < ROWS; first += 2 * half)
            for (int k = 0; k < half; k++) {
                struct number *a = column + (first + k) * pitch, *b = a + half * pitch, w = roots[k * step];
                double re = a->re - b->re, im = a->im - b->im;
                *a = (struct number){M_SQRT1_2 * (a->re + b->re), M_SQRT1_2 * (a->im + b->im)};
                *b = (struct number){re * w.re - im * w.im, re * w.im + im * w.re};
            }
}

static void transform_columns(struct number *grid, int pitch)
{
    for (int pass = 0; pass < 2; pass++)
        for (int j = 0; j < COLUMNS; j++)
            transform(grid + j, pitch);
    keep(grid[0].re);
}

void flawed(void)
{
    transform_columns(tight, COLUMNS);
}

void fixed(void)
{
    transform_columns(padded, COLUMNS + PAD);
}
