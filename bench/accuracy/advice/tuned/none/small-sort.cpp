/* Sorts an array that fits the cache. */
#include "case.h"

#include <algorithm>

int keys[8000];

void flawed()
{
    for (int pass = 0; pass < 5; pass++) {
        shuffle(keys, 8000);
        std::sort(keys, keys + 8000);
    }
}
