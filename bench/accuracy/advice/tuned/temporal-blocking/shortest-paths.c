/* Relaxes all pairs through one vertex after another. */
#include "case.h"

#define N 400
#define VERTICES 16

float distance[N][N];

static inline __attribute__((always_inline)) void relax(int i, int k)
{
    float first_leg = distance[i][k];
    for (int j = 0; j < N; j++) {
        float through = first_leg + distance[k][j];
        distance[i][j] = through < distance[i][j] ? through : distance[i][j];
    }
}

void flawed(void)
{
    for (int k = 0; k < VERTICES; k++)
        for (int i = VERTICES; i < N; i++)
            relax(i, k);
}

void fixed(void)
{
    for (int i = VERTICES; i < N; i++)
        for (int k = 0; k < VERTICES; k++)
            relax(i, k);
}
