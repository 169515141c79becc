// Calls exp with the variable of a range-based loop, whose array changes in every step.
#include <cmath>
#include <cstdio>
#include <vector>

int main()
{
    std::vector<double> rates(2000, 1.0);
    double sum = 0;
    for (unsigned step = 0; step < 40000; step++) {
        for (double rate : rates)
            sum += std::exp(-rate);
        rates[step % rates.size()] += 0.001;
    }
    std::printf("%g\n", sum);
    return 0;
}
