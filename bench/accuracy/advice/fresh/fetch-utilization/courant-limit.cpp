/* The time-step limit of a finite-volume solver reads three of each cell's sixteen numbers.
 * The fix keeps those three in a vector of their own. */
#include "case.h"

#include <algorithm>
#include <cmath>
#include <vector>

struct Cell {
    double density, velocity, sound, width, energy, pressure, slopes[5], residuals[5];
};
struct Signal {
    double velocity, sound, width;
};
std::vector<Cell> cells(50000);
std::vector<Signal> signals(50000);

void prepare()
{
    for (size_t i = 0; i < cells.size(); i++) {
        cells[i].velocity = signals[i].velocity = i % 31 - 15.0;
        cells[i].sound = signals[i].sound = 340.0 + i % 7;
        cells[i].width = signals[i].width = 0.01 * (1 + i % 3);
    }
}

template <class Record> static void limit_steps(const std::vector<Record> &mesh)
{
    for (int step = 0; step < 40; step++) {
        double rate = 0;
        for (const Record &cell : mesh)
            rate = std::max(rate, (std::fabs(cell.velocity) + cell.sound) / cell.width);
        keep(0.8 / rate);
    }
}

void flawed()
{
    limit_steps(cells);
}

void fixed()
{
    limit_steps(signals);
}
