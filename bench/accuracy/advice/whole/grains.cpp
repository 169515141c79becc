/* build: clang++ -O3 -march=native -g
 * kind: none
 * variable: none
 * Nothing is worth fixing: the update is vectorised, walks along rows, and both fields stay in the cache.
 */
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <utility>
#include <vector>

namespace
{
constexpr int rows = 98, columns = 258;
constexpr int default_steps = 1000000;
using Field = std::vector<float>;

Field quenched_melt()
{
    std::minstd_rand noise(11);
    Field phase(rows * columns);
    for (float &value : phase)
        value = 1e-3f * static_cast<float>(noise() % 1000) - 0.4995f;
    return phase;
}

void relax_row(const float *__restrict phase, float *__restrict next, float undercooling)
{
    constexpr float mobility = 0.1f, stiffness = 0.8f;
    for (int i = 1; i < columns - 1; i++) {
        float p = phase[i];
        float curvature =
            (phase[i - 1] + phase[i + 1]) + (phase[i - columns] + phase[i + columns]) - 4.0f * p;
        float well = (1.0f - p * p) * (p + undercooling);
        next[i] = p + mobility * (stiffness * curvature + well);
    }
}

void anneal(Field &phase, Field &next, float undercooling)
{
    for (int row = 1; row < rows - 1; row++)
        relax_row(&phase[row * columns], &next[row * columns], undercooling);
    std::swap(phase, next);
}

double boundary_length(const Field &phase)
{
    double length = 0.0;
    for (float p : phase)
        length += 1.0 - p * p;
    return length;
}
} // namespace

int main(int argc, char **argv)
{
    int steps = static_cast<int>(default_steps * (argc > 1 ? std::atof(argv[1]) : 1.0));
    Field phase = quenched_melt(), next = phase;
    for (int step = 0; step < steps; step++)
        anneal(phase, next, 0.02f * std::sin(0.01f * static_cast<float>(step)));
    std::printf("checksum %.6e\n", boundary_length(phase));
}
