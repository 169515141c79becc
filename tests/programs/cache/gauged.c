/* Long passes over an array, each of which needs two cells as the pass before left them. */
#include <stdio.h>
#include <stdlib.h>

#define CELLS 20000000

int main(int count, char **arguments)
{
    float *level = calloc(CELLS, sizeof *level), gauge = (float)count;
    for (int day = 0; day < 100; day++) {
        float pumped = 1 - 0.5F * gauge;
        for (long cell = 0; cell < CELLS; cell++)
            level[cell] = 0.5F * level[cell] + pumped;
        gauge = level[CELLS / 3] * level[CELLS / 2];
    }
    printf("%s %g\n", arguments[0], gauge);
    free(level);
    return 0;
}
