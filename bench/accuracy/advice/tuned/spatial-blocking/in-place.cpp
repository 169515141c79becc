/* Transposes a matrix in place. */
#include "case.h"

#include <algorithm>
#include <vector>

int n = 2000;
std::vector<double> matrix(size_t(2000) * 2000);

void flawed()
{
    for (int i = 0; i < n; i++)
        for (int j = 0; j < i; j++)
            std::swap(matrix[i * n + j], matrix[j * n + i]);
}

void fixed()
{
    for (int ii = 0; ii < n; ii += 40)
        for (int jj = 0; jj <= ii; jj += 40)
            for (int i = ii; i < ii + 40; i++)
                for (int j = jj; j < std::min(jj + 40, i); j++)
                    std::swap(matrix[i * n + j], matrix[j * n + i]);
}
