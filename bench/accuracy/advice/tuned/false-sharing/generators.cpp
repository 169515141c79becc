/* Each std::thread advances its own random generator, and the generators are neighbours. */
#include "case.h"

#include <thread>

struct Generator {
    volatile unsigned long state;
};
alignas(64) Generator generators[32];

static void draw(Generator *generator)
{
    for (int i = 0; i < 4000000; i++)
        generator->state = generator->state * 6364136223846793005U + 1;
}

static void run(int spacing)
{
    std::thread first(draw, &generators[0]), second(draw, &generators[spacing]);
    first.join();
    second.join();
}

void flawed()
{
    run(1);
}

void fixed()
{
    run(16);
}
