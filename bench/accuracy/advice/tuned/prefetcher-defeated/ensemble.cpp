/* Averages 48 separately allocated members of an ensemble, point by point. */
#include "case.h"

#include <vector>

constexpr int points = 20000, size = 48;
std::vector<std::vector<double>> members(size, std::vector<double>(points));
std::vector<double> mean(points);

static inline __attribute__((always_inline)) void add_members(int first, int end)
{
    for (int i = 0; i < points; i++) {
        double sum = mean[i];
        for (int m = first; m < end; m++)
            sum += members[m][i];
        mean[i] = sum;
    }
}

void flawed()
{
    add_members(0, size);
}

void fixed()
{
    for (int first = 0; first < size; first += 8)
        add_members(first, first + 8);
}
