// A vector, an array from new, and many small nodes.
#include <cstdio>
#include <list>
#include <vector>

int main()
{
    std::vector<double> field(4000000, 1.0);
    int *counts = new int[5000000]();
    std::list<double> values;
    for (int i = 0; i < 1000000; i++)
        values.push_back(i);
    asm volatile("" : : "r"(counts), "r"(field.data()), "r"(&values) : "memory");
    delete[] counts;
}
