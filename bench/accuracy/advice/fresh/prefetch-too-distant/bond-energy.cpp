/* A bond loop prefetches the atoms of the bond 5000 ahead, which are evicted before their turn.
 * The fix looks 24 bonds ahead. */
#include "case.h"

#include <cmath>
#include <vector>

struct alignas(32) Atom {
    double x, y, z, radius;
};
struct Bond {
    int first, second;
};
constexpr int atom_count = 160000, bond_count = 320000, far = 5000;
Atom atoms[atom_count];
std::vector<Bond> bonds(bond_count + far);

void prepare()
{
    std::vector<int> ends(2 * bond_count);
    shuffle(ends.data(), ends.size());
    for (int b = 0; b < bond_count; b++)
        bonds[b] = {ends[2 * b] % atom_count, ends[2 * b + 1] % atom_count};
    for (int a = 0; a < atom_count; a++)
        atoms[a] = {0.1 * (a % 50), 0.1 * (a % 47), 0.1 * (a % 43), 0.7};
}

template <int ahead> static void add_energies()
{
    for (int step = 0; step < 4; step++) {
        double energy = 0;
        for (int b = 0; b < bond_count; b++) {
            __builtin_prefetch(&atoms[bonds[b + ahead].first]);
            __builtin_prefetch(&atoms[bonds[b + ahead].second]);
            const Atom &p = atoms[bonds[b].first], &q = atoms[bonds[b].second];
            double dx = p.x - q.x, dy = p.y - q.y, dz = p.z - q.z;
            double stretch = std::sqrt(dx * dx + dy * dy + dz * dz) - p.radius - q.radius;
            energy += stretch * stretch;
        }
        keep(energy);
    }
}

void flawed()
{
    add_energies<far>();
}

void fixed()
{
    add_energies<24>();
}
