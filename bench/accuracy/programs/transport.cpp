// Monte Carlo neutron transport through a stack of slabs, one batch of histories per step. The small routines
// stay out of line, as they would in a code spread over many files. Usage: transport STEPS
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <vector>

constexpr int SLABS = 48, GROUPS = 64, HISTORIES = 10000, TABLE_POINTS = 20000;
constexpr double SLAB_CM = 1.5, THERMAL_EV = 0.025, SOURCE_EV = 1.3e6;

struct Neutron {
    double x_cm, mu, energy_ev, weight;
    int slab;
};

[[gnu::noinline]] static double uniform()
{
    static uint64_t state = 1;
    state = state * 6364136223846793005u + 1442695040888963407u;
    return ((state >> 12) + 0.5) * 0x1p-52;
}

struct Material {
    double mass, scattering;
    Material(double mass, double scattering) : mass(mass), scattering(scattering)
    {
    }
    virtual ~Material() = default;
    virtual double absorption(double energy_ev) const = 0;
};

struct Moderator : Material {
    using Material::Material;
    double absorption(double energy_ev) const override
    {
        return 0.02 * std::sqrt(THERMAL_EV / energy_ev);
    }
};

struct Steel : Material {
    using Material::Material;
    double absorption(double energy_ev) const override
    {
        return 0.002 + 0.04 * std::pow(energy_ev, -0.45);
    }
};

struct Fuel : Material {
    std::vector<double> grid_ev, sigma;
    Fuel() : Material(238, 0.4)
    {
        for (int i = 0; i < TABLE_POINTS; i++) {
            grid_ev.push_back(0.01 * std::exp(23.0 * i / TABLE_POINTS));
            sigma.push_back(0.01 + 0.5 * std::pow(std::sin(0.02 * i), 40));
        }
    }
    double absorption(double energy_ev) const override
    {
        const auto i = std::upper_bound(grid_ev.begin() + 1, grid_ev.end() - 1, energy_ev) - grid_ev.begin();
        const double share = (grid_ev[i] - energy_ev) / (grid_ev[i] - grid_ev[i - 1]);
        return sigma[i] + share * (sigma[i - 1] - sigma[i]);
    }
};

static double flux[SLABS][GROUPS];

[[gnu::noinline]] static void tally(const Neutron &n, double track_cm)
{
    flux[n.slab][std::min(GROUPS - 1, int(3 * std::log(n.energy_ev / THERMAL_EV)))] += n.weight * track_cm;
}

[[gnu::noinline]] static double distance_to_wall(const Neutron &n)
{
    return ((n.slab + (n.mu > 0)) * SLAB_CM - n.x_cm) / n.mu;
}

[[gnu::noinline]] static void scatter(Neutron &n, double mass)
{
    const double centre = 2 * uniform() - 1, speed2 = mass * mass + 2 * mass * centre + 1;
    const double lab = (1 + mass * centre) / std::sqrt(speed2);
    const double sines = std::sqrt(std::max(0.0, (1 - lab * lab) * (1 - n.mu * n.mu)));
    n.mu = n.mu * lab + sines * std::cos(2 * M_PI * uniform());
    n.energy_ev = std::max(THERMAL_EV, n.energy_ev * speed2 / ((mass + 1) * (mass + 1)));
}

static void follow(Neutron n, const std::vector<std::unique_ptr<Material>> &lattice)
{
    while (n.slab >= 0 && n.slab < SLABS && n.weight > 0) {
        const Material &material = *lattice[n.slab % lattice.size()];
        const double total = material.scattering + material.absorption(n.energy_ev);
        const double flight = -std::log(uniform()) / total, wall = distance_to_wall(n);
        tally(n, std::min(flight, wall));
        n.x_cm += n.mu * std::min(flight, wall);
        if (wall < flight) {
            n.slab += n.mu > 0 ? 1 : -1;
            continue;
        }
        n.weight *= material.scattering / total;
        scatter(n, material.mass);
        if (n.weight < 0.25)
            n.weight = uniform() < 0.5 ? 2 * n.weight : 0;
    }
}

int main(int argc, char **argv)
{
    if (argc != 2) {
        std::fputs("usage: transport STEPS\n", stderr);
        return 2;
    }
    const long histories = std::strtol(argv[1], nullptr, 10) * HISTORIES;
    std::vector<std::unique_ptr<Material>> lattice;
    lattice.push_back(std::make_unique<Fuel>());
    lattice.push_back(std::make_unique<Steel>(56, 0.9));
    lattice.push_back(std::make_unique<Moderator>(1.01, 1.2));
    lattice.push_back(std::make_unique<Moderator>(12, 0.4));
    for (long i = 0; i < histories; i++)
        follow({(SLABS + 1) * SLAB_CM / 2, 2 * uniform() - 1, -SOURCE_EV * std::log(uniform()) + 1, 1,
                SLABS / 2},
               lattice);
    double checksum = 0;
    for (const auto &spectrum : flux)
        for (double track_cm : spectrum)
            checksum += track_cm;
    std::printf("checksum %.10e\n", checksum);
    return 0;
}
