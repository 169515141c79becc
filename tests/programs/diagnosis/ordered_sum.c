/* The distance of each point from a centre. The additions must keep their order, so each waits for the last.
 */
#include "case.h"

#define POINTS 100
#define AXES 600

float points[POINTS][AXES], centre[AXES], distances[POINTS];

void prepare(void)
{
    for (int point = 0; point < POINTS; point++)
        for (int axis = 0; axis < AXES; axis++)
            points[point][axis] = (float)((point + axis) % 11);
}

void flawed(void)
{
    for (int point = 0; point < POINTS; point++) {
        float square = 0;
        for (int axis = 0; axis < AXES; axis++)
            square += (points[point][axis] - centre[axis]) * (points[point][axis] - centre[axis]);
        distances[point] = square;
    }
}

void fixed(void)
{
    for (int point = 0; point < POINTS; point++) {
        float square = 0;
#pragma omp simd reduction(+ : square)
        for (int axis = 0; axis < AXES; axis++)
            square += (points[point][axis] - centre[axis]) * (points[point][axis] - centre[axis]);
        distances[point] = square;
    }
}
