/* build: clang++ -O2 -march=native
 * kind: none
 * variable: none
 * Nothing is worth fixing: the lattice stays in the first cache, the acceptance rates come from a table, and
 * each move sees the moves before it, so vectorising or reordering them would change the result.
 */
#include <array>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>

constexpr unsigned side = 128, sites = side * side;

struct Alloy {
    std::array<uint8_t, sites> species;
    std::array<uint32_t, 5> acceptance; // by the number of unlike neighbours
    uint64_t seed = 88172645463325252u;
};

static void set_temperature(Alloy &alloy, double temperature)
{
    for (int unlike = 0; unlike <= 4; unlike++)
        alloy.acceptance[unlike] =
            static_cast<uint32_t>(4294967295.0 / (1.0 + std::exp((8.0 - 4.0 * unlike) / temperature)));
}

static void sweep(Alloy &alloy)
{
    uint64_t state = alloy.seed;
    for (unsigned move = 0; move < sites; move++) {
        state = state * 6364136223846793005u + 1442695040888963407u;
        unsigned site = state >> 50, own = alloy.species[site];
        unsigned unlike =
            (own ^ alloy.species[(site + 1) % sites]) + (own ^ alloy.species[(site - 1) % sites]) +
            (own ^ alloy.species[(site + side) % sites]) + (own ^ alloy.species[(site - side) % sites]);
        alloy.species[site] = own ^ (static_cast<uint32_t>(state >> 18) < alloy.acceptance[unlike]);
    }
    alloy.seed = state;
}

static unsigned solute_atoms(const Alloy &alloy)
{
    unsigned count = 0;
    for (uint8_t species : alloy.species)
        count += species;
    return count;
}

int main(int argc, char **argv)
{
    int stages = static_cast<int>(800 * (argc > 1 ? std::atof(argv[1]) : 1.0));
    Alloy alloy{};
    unsigned long checksum = 0;
    for (int stage = 0; stage < stages; stage++) {
        set_temperature(alloy, 3.0 - 1.0 * stage / stages);
        for (int pass = 0; pass < 100; pass++)
            sweep(alloy);
        checksum += solute_atoms(alloy);
    }
    std::printf("checksum %lu\n", checksum);
}
