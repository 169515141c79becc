/* Turns an image by a quarter. */
#include "case.h"

#include <stdlib.h>

#define TILE 32

int height = 1280, width = 1440;
unsigned *image, *turned;

void prepare(void)
{
    image = calloc((size_t)height * width, sizeof *image);
    turned = calloc((size_t)height * width, sizeof *turned);
}

static inline __attribute__((always_inline)) void turn(int first_y, int end_y, int first_x, int end_x)
{
    for (long y = first_y, h = height, w = width; y < end_y; y++)
        for (long x = first_x; x < end_x; x++)
            turned[x * h + h - 1 - y] = image[y * w + x];
}

void flawed(void)
{
    turn(0, height, 0, width);
}

void fixed(void)
{
    for (int y = 0; y < height; y += TILE)
        for (int x = 0; x < width; x += TILE)
            turn(y, y + TILE, x, x + TILE);
}
