/* build: g++ -O3 -march=native -g
 * kind: none
 * variable: none
 * Nothing is worth fixing: it follows one trajectory, each step needs the last, and vectorising or reordering
 * the steps would change the result.
 */
#include <cstdio>
#include <cstdlib>

namespace
{
constexpr long default_steps = 720000000;

/* The currents in two coupled disc dynamos, and the first disc's spin. */
struct State {
    double current1, current2, spin;
};

struct Record {
    long reversals = 0;
    double energy = 0.0;
};

State tendency(const State &s)
{
    constexpr double resistance = 1.2, spin_difference = 3.1;
    return {s.spin * s.current2 - resistance * s.current1,
            (s.spin - spin_difference) * s.current1 - resistance * s.current2, 1.0 - s.current1 * s.current2};
}

State advanced(const State &s, const State &slope, double dt)
{
    return {s.current1 + dt * slope.current1, s.current2 + dt * slope.current2, s.spin + dt * slope.spin};
}

State midpoint_step(const State &s, double dt)
{
    return advanced(s, tendency(advanced(s, tendency(s), 0.5 * dt)), dt);
}

Record follow(State state, long steps, double dt)
{
    Record record;
    for (long step = 0; step < steps; step++) {
        State next = midpoint_step(state, dt);
        record.reversals += next.current1 * state.current1 < 0.0;
        record.energy += next.current1 * next.current1;
        state = next;
    }
    return record;
}
} // namespace

int main(int argc, char **argv)
{
    long steps = static_cast<long>(default_steps * (argc > 1 ? std::atof(argv[1]) : 1.0));
    Record record = follow({1.0, 0.5, 0.2}, steps, 1e-3);
    std::printf("reversals %ld\nchecksum %.9e\n", record.reversals, record.energy);
}
