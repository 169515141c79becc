/* A boundary-element product streams a dense influence matrix once, using every byte.
 * The fix changes the algorithm: on a uniform mesh each row is a shift of one kernel. */
#include "case.h"

#include <cstdlib>
#include <numeric>
#include <vector>

constexpr int panels = 1700, entries = panels * panels;
std::vector<float> influence(entries), kernel(2 * panels), load(panels), deflection(panels);

void prepare()
{
    for (int k = 0; k < 2 * panels; k++)
        kernel[k] = 1.0f / (1 + std::abs(k - panels));
    for (int i = 0; i < panels; i++) {
        load[i] = i % 19;
        for (int j = 0; j < panels; j++)
            influence[i * panels + j] = kernel[panels - i + j];
    }
}

void flawed()
{
    for (int i = 0; i < panels; i++)
        deflection[i] = std::inner_product(load.begin(), load.end(), &influence[i * panels], 0.0f);
    keep(deflection[0]);
}

void fixed()
{
    for (int i = 0; i < panels; i++)
        deflection[i] = std::inner_product(load.begin(), load.end(), &kernel[panels - i], 0.0f);
    keep(deflection[0]);
}
