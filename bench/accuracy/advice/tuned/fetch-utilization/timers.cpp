/* Counts down one member of each object through a method. */
#include "case.h"

#include <array>
#include <vector>

class Agent
{
    std::array<float, 30> genes{};
    int timer = 9, kind = 0;

  public:
    void tick()
    {
        timer--;
    }
};
std::vector<Agent> agents(80000);
std::vector<int> timers(80000);

void flawed()
{
    for (int step = 0; step < 6; step++) {
        for (Agent &agent : agents)
            agent.tick();
        keep(0);
    }
}

void fixed()
{
    for (int step = 0; step < 6; step++) {
        for (int &timer : timers)
            timer--;
        keep(0);
    }
}
