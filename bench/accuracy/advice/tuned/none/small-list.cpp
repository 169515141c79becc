/* Walks a list and looks values up, all within the cache. */
#include "case.h"

#include <list>

int order[600];

void flawed()
{
    shuffle(order, 600);
    std::list<int> values(order, order + 600);
    values.sort();
    long sum = 0;
    for (int pass = 0; pass < 1000; pass++)
        for (int value : values)
            sum += order[value] ^ pass;
    keep(double(sum));
}
