/* build: g++ -O2 -g
 * kind: memory-churn
 * variable: Point
 * Every three-component point is a std::vector, so each operation on one allocates and frees a block.
 */
#include <array>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <vector>

namespace
{
constexpr int side = 48;
constexpr int default_steps = 16500;

#ifdef FIXED
using Point = std::array<double, 3>;
#else
using Point = std::vector<double>;
#endif

struct Bond {
    int from, to;
    double rest_length;
};

struct Membrane {
    std::vector<Point> position, velocity;
    std::vector<Bond> bonds;
};

Point difference(const Point &a, const Point &b)
{
    Point separation{a[0] - b[0], a[1] - b[1], a[2] - b[2]};
    return separation;
}

Point scaled(const Point &a, double factor)
{
    Point product{factor * a[0], factor * a[1], factor * a[2]};
    return product;
}

double length(const Point &a)
{
    return std::sqrt(a[0] * a[0] + a[1] * a[1] + a[2] * a[2]);
}

void accumulate(Point &sum, const Point &term)
{
    sum[0] += term[0];
    sum[1] += term[1];
    sum[2] += term[2];
}

Membrane plucked_sheet()
{
    Membrane sheet;
    for (int row = 0; row < side; row++)
        for (int column = 0; column < side; column++) {
            int node = row * side + column;
            sheet.position.push_back({1.0 * column, 1.0 * row, 0.3 * std::sin(0.2 * row + 0.3 * column)});
            sheet.velocity.push_back({0.0, 0.0, 0.0});
            if (column > 0)
                sheet.bonds.push_back({node - 1, node, 1.0});
            if (row > 0)
                sheet.bonds.push_back({node - side, node, 1.0});
            if (row > 0 && column > 0)
                sheet.bonds.push_back({node - side - 1, node, std::sqrt(2.0)});
        }
    return sheet;
}

void apply_tension(Membrane &sheet, double dt)
{
    for (const Bond &bond : sheet.bonds) {
        Point span = difference(sheet.position[bond.to], sheet.position[bond.from]);
        double impulse = dt * (1.0 - bond.rest_length / length(span));
        accumulate(sheet.velocity[bond.from], scaled(span, impulse));
        accumulate(sheet.velocity[bond.to], scaled(span, -impulse));
    }
}

void drift(Membrane &sheet, double dt)
{
    for (std::size_t node = 0; node < sheet.position.size(); node++)
        accumulate(sheet.position[node], scaled(sheet.velocity[node], dt));
}
} // namespace

int main(int argc, char **argv)
{
    int steps = static_cast<int>(default_steps * (argc > 1 ? std::atof(argv[1]) : 1.0));
    Membrane sheet = plucked_sheet();
    for (int step = 0; step < steps; step++) {
        apply_tension(sheet, 0.01);
        drift(sheet, 0.01);
    }
    double speed = 0.0;
    for (const Point &v : sheet.velocity)
        speed += length(v);
    std::printf("checksum %.9e\n", speed);
}
