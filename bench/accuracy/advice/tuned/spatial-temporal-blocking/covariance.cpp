/* Sums the products of every two columns of a tall table. */
#include "case.h"

#include <vector>

constexpr int rows = 2400, columns = 32, strip = 100;
std::vector<double> table(size_t(rows) * columns), sums(size_t(columns) * columns);

static inline __attribute__((always_inline)) void add_rows(int first, int end)
{
    for (int a = 0; a < columns; a++)
        for (int b = 0; b < columns; b++) {
            double sum = 0;
            for (int row = first; row < end; row++)
                sum += table[row * columns + a] * table[row * columns + b];
            sums[a * columns + b] += sum;
        }
}

void flawed()
{
    add_rows(0, rows);
}

void fixed()
{
    for (int first = 0; first < rows; first += strip)
        add_rows(first, first + strip);
}
