/* A particle-in-cell plasma small enough that its scattered deposits and gathers all hit the cache. */
#include "case.h"

#include <algorithm>
#include <vector>

struct Electron {
    double x, v;
};
constexpr int cells = 64, count = 1500;
std::vector<Electron> electrons(count);
std::vector<double> charge(cells), field(cells);

void flawed()
{
    for (int i = 0; i < count; i++)
        electrons[i] = {i * 617 % count * (double(cells) / count), i % 2 ? 0.3 : -0.3};
    for (int step = 0; step < 1000; step++) {
        std::fill(charge.begin(), charge.end(), 1.0);
        for (const Electron &e : electrons)
            charge[int(e.x) % cells] -= double(cells) / count;
        double running = 0, mean = 0;
        for (int c = 0; c < cells; c++) {
            field[c] = running + charge[c] / 2;
            running += charge[c];
            mean += field[c] / cells;
        }
        for (Electron &e : electrons) {
            e.v = std::min(2.0, std::max(-2.0, e.v - 0.002 * (field[int(e.x) % cells] - mean)));
            e.x += e.v;
            e.x += e.x < 0 ? cells : e.x >= cells ? -cells : 0;
        }
    }
    keep(electrons[0].v);
}
