/* One loop prefetches a whole array before another sums it. */
#include "case.h"

#include <vector>

std::vector<long> values(800000 + 256);

void flawed()
{
    long sum = 0;
    for (int i = 0; i < 800000; i += 8)
        __builtin_prefetch(&values[i]);
    for (int i = 0; i < 800000; i++)
        sum += values[i];
    keep(double(sum));
}

void fixed()
{
    long sum = 0;
    for (int i = 0; i < 800000; i += 8) {
        __builtin_prefetch(&values[i + 256]);
        for (int k = i; k < i + 8; k++)
            sum += values[k];
    }
    keep(double(sum));
}
