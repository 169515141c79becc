/* Draws events by their rates, adding those up anew for each draw. */
#include "case.h"

#define RATES 3000
#define DRAWS 200

double rate[RATES], total[RATES], target[DRAWS];
int drawn[DRAWS];

void prepare(void)
{
    for (int i = 0; i < RATES; i++) {
        rate[i] = 1 + i % 7;
        total[i] = rate[i] + (i ? total[i - 1] : 0);
    }
    for (int draw = 0; draw < DRAWS; draw++)
        target[draw] = total[draw * 137 % RATES] - 0.5;
}

void flawed(void)
{
    for (int draw = 0; draw < DRAWS; draw++) {
        double sum = 0;
        int i = 0;
        for (; i < RATES; i++) {
            sum += rate[i];
            if (target[draw] < sum)
                break;
        }
        drawn[draw] = i;
    }
}

void fixed(void)
{
    for (int draw = 0; draw < DRAWS; draw++) {
        int i = 0;
        for (int end = RATES; i < end;)
            if (total[(i + end) / 2] <= target[draw])
                i = (i + end) / 2 + 1;
            else
                end = (i + end) / 2;
        drawn[draw] = i;
    }
}
