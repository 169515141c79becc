/* A particle code sums each cell's momentum flux along a chain of particles scattered through memory.
 * The fix stores the particles sorted by cell. */
#include "case.h"

#include <vector>

struct alignas(64) Particle {
    double position[3], velocity[3], weight;
    const Particle *next;

    double flux() const
    {
        return weight * (position[0] * velocity[0] + position[1] * velocity[1] + position[2] * velocity[2]);
    }
};
constexpr int cells = 2000, per_cell = 40, particles = cells * per_cell;
Particle pool[particles], sorted[particles];
std::vector<const Particle *> heads(cells);
std::vector<double> fluxes(cells);

void prepare()
{
    std::vector<int> slots(particles);
    shuffle(slots.data(), slots.size());
    for (int i = 0; i < particles; i++) {
        const Particle *&head = heads[i / per_cell];
        pool[slots[i]] = {{0.1 * i, 1, 2}, {1, -1, 0.5}, 1.0 + i % 3, head};
        head = &pool[slots[i]];
        sorted[i] = *head;
    }
}

void flawed()
{
    for (int step = 0; step < 8; step++) {
        for (int c = 0; c < cells; c++) {
            double sum = 0;
            for (const Particle *p = heads[c]; p; p = p->next)
                sum += p->flux();
            fluxes[c] = sum;
        }
        keep(fluxes[step]);
    }
}

void fixed()
{
    for (int step = 0; step < 8; step++) {
        for (int c = 0; c < cells; c++) {
            double sum = 0;
            for (int k = 0; k < per_cell; k++)
                sum += sorted[c * per_cell + k].flux();
            fluxes[c] = sum;
        }
        keep(fluxes[step]);
    }
}
