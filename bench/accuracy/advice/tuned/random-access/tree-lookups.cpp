/* Looks keys up in a large std::map, where a sorted pass would do. */
#include "case.h"

#include <map>
#include <vector>

constexpr int count = 30000;
std::map<int, double> &prices = *new std::map<int, double>; /* its destructor would chase pointers too */
std::vector<int> keys(count);
std::vector<double> flat(count);

void prepare()
{
    shuffle(keys.data(), count);
    for (int key = 0; key < count; key++)
        prices.emplace_hint(prices.end(), key, key);
}

void flawed()
{
    double sum = 0;
    for (int pass = 0; pass < 3; pass++)
        for (int key : keys)
            sum += prices.find(key)->second;
    keep(sum);
}

void fixed()
{
    double sum = 0;
    for (int pass = 0; pass < 3; pass++)
        for (double price : flat)
            sum += price;
    keep(sum);
}
