/* Sums one of four fields. With -O3, gcc loads all four into vectors and throws three away. */
#include "case.h"

#define N 400000

struct {
    double x, y, z, charge;
} ions[N];
double charges[N];

void flawed(void)
{
    double sum = 0;
    for (int i = 0; i < N; i++)
        sum += ions[i].charge;
    keep(sum);
}

void fixed(void)
{
    double sum = 0;
    for (int i = 0; i < N; i++)
        sum += charges[i];
    keep(sum);
}
