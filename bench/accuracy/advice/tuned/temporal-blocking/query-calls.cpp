/* Each call scans the whole table for one key. */
#include "case.h"

#include <algorithm>
#include <vector>

std::vector<int> table(131072);

__attribute__((noinline)) long matches(const int *first, const int *end, int key)
{
    return std::count(first, end, key);
}

void flawed()
{
    for (int key = 0; key < 40; key++)
        keep(double(matches(table.data(), table.data() + table.size(), key)));
}

void fixed()
{
    for (size_t first = 0; first < table.size(); first += 8192)
        for (int key = 0; key < 40; key++)
            keep(double(matches(&table[first], &table[first] + 8192, key)));
}
