/* Reads all of each record, and counts the visit in it. */
#include "case.h"

#include <vector>

struct Cell {
    double weights[7];
    long visits;
};
struct Weights {
    double weights[7];
};
std::vector<Cell> cells(120000);
std::vector<Weights> constants(120000);
std::vector<long> visits(120000);

void flawed()
{
    double sum = 0;
    for (Cell &cell : cells) {
        for (double weight : cell.weights)
            sum += weight;
        cell.visits++;
    }
    keep(sum);
}

void fixed()
{
    double sum = 0;
    for (size_t i = 0; i < constants.size(); i++) {
        for (double weight : constants[i].weights)
            sum += weight;
        visits[i]++;
    }
    keep(sum);
}
