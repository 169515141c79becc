/* build: clang++ -O3 -g
 * kind: fetch-utilization
 * variable: trees
 * The daily loop uses only the biomass and the leaf area of each large record, so most fetched bytes are
 * wasted.
 */
#include <cstdio>
#include <cstdlib>
#include <vector>

namespace
{
constexpr int population = 1500000;
constexpr int default_days = 310;

struct Vigour {
    double biomass, leaf_area;
};

struct Tree {
    long tag;
    double easting, northing, elevation;
#ifndef FIXED
    Vigour vigour;
#endif
    double slope, aspect, soil_depth, wood_density;
    int species, plot, planted, last_survey;
    char surveyor[32];
};

class Stand
{
  public:
    Stand() : trees(population)
    {
        for (int i = 0; i < population; i++) {
            trees[i].tag = i;
            trees[i].species = i % 11;
            trees[i].wood_density = 400.0 + 25.0 * trees[i].species;
            vigour(i) = {20.0 + i % 97, 4.0 + i % 13};
        }
    }

    /* Returns the stand's leaf area, which shades the next day's growth. */
    double grow(double light)
    {
        double canopy = 0.0;
        for (int i = 0; i < population; i++) {
            Vigour &v = vigour(i);
            double uptake = light * v.leaf_area - 1e-4 * v.biomass;
            v.biomass += uptake;
            v.leaf_area += 0.05 * uptake;
            canopy += v.leaf_area;
        }
        return canopy;
    }

    double timber_volume()
    {
        double volume = 0.0;
        for (int i = 0; i < population; i++)
            volume += vigour(i).biomass / trees[i].wood_density;
        return volume;
    }

  private:
    std::vector<Tree> trees;
#ifdef FIXED
    std::vector<Vigour> vigours = std::vector<Vigour>(population);
    Vigour &vigour(int i)
    {
        return vigours[i];
    }
#else
    Vigour &vigour(int i)
    {
        return trees[i].vigour;
    }
#endif
};

double daylight(int day, double canopy)
{
    int season = day % 365;
    return 1e-6 * season * (365 - season) / (1.0 + canopy / population);
}
} // namespace

int main(int argc, char **argv)
{
    int days = static_cast<int>(default_days * (argc > 1 ? std::atof(argv[1]) : 1.0));
    Stand stand;
    double canopy = 10.0 * population;
    for (int day = 0; day < days; day++)
        canopy = stand.grow(daylight(day, canopy));
    std::printf("checksum %.9e\n", stand.timber_volume());
}
