/* Counts words in a large hash table, where their numbers are in order anyway. */
#include "case.h"

#include <unordered_map>
#include <vector>

constexpr unsigned long words = 40000;
std::unordered_map<unsigned long, long> &counts = *new std::unordered_map<unsigned long, long>;
std::vector<long> dense(words);

void prepare()
{
    counts.reserve(words);
}

void flawed()
{
    for (int pass = 0; pass < 4; pass++)
        for (unsigned long word = 0; word < words; word++)
            counts[word * 0x9e3779b97f4a7c15 >> 8]++;
}

void fixed()
{
    for (int pass = 0; pass < 4; pass++)
        for (long &count : dense)
            count++;
}
