/* A covariance matrix, one day at a time. The day's column is walked again for every row of the result. With
 * the days innermost, the loop would be one chain of additions; a copy of the column has no such cost. */
#include "kernel.h"

#define STATIONS 600
#define DAYS 650

double rainfall[STATIONS][DAYS], result[STATIONS][STATIONS];

void prepare(void)
{
    for (int station = 0; station < STATIONS; station++)
        for (int day = 0; day < DAYS; day++)
            rainfall[station][day] = (station + day) % 17;
}

KERNEL in_place(double (*rain)[DAYS], double (*covariance)[STATIONS])
{
    for (int day = 0; day < DAYS; day++)
        for (int one = 0; one < STATIONS; one++)
            for (int other = 0; other < STATIONS; other++)
                covariance[one][other] += rain[one][day] * rain[other][day];
}

KERNEL from_copy(double (*rain)[DAYS], double (*covariance)[STATIONS])
{
    double today[STATIONS];
    for (int day = 0; day < DAYS; day++) {
        for (int station = 0; station < STATIONS; station++)
            today[station] = rain[station][day];
        for (int one = 0; one < STATIONS; one++)
            for (int other = 0; other < STATIONS; other++)
                covariance[one][other] += today[one] * today[other];
    }
}

void flawed(void)
{
    in_place(rainfall, result);
}

void fixed(void)
{
    from_copy(rainfall, result);
}
