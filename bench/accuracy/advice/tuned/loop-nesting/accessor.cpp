/* Walks a grid down its columns through a function that is not inlined. */
#include "case.h"

#include <vector>

constexpr int height = 1500, width = 400;
std::vector<int> cells(size_t(height) * width);

__attribute__((noinline)) void bump(int y, int x)
{
    cells[size_t(y) * width + x]++;
}

void flawed()
{
    for (int x = 0; x < width; x++)
        for (int y = 0; y < height; y++)
            bump(y, x);
}

void fixed()
{
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++)
            bump(y, x);
}
