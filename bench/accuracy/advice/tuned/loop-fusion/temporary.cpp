/* One loop fills a temporary that the next one reads. */
#include "case.h"

#include <vector>

std::vector<float> a(700000), b(700000), product(700000), result(700000);

void flawed()
{
    for (int step = 0; step < 3; step++) {
        for (size_t i = 0; i < a.size(); i++)
            product[i] = a[i] * b[i];
        for (size_t i = 0; i < a.size(); i++)
            result[i] += product[i] + a[i];
    }
}

void fixed()
{
    for (size_t i = 0; i < a.size(); i++)
        result[i] += a[i] * b[i] + a[i];
}
