/* Work that the runtime hands out to a team of 3. The argument names the construct. */
#include <string.h>

static volatile int done[100];

int main(int argc, char **argv)
{
    const char *name = argc > 1 ? argv[1] : "";
    if (!strcmp(name, "combined")) {
#pragma omp parallel for schedule(dynamic, 7) num_threads(3)
        for (int i = 0; i < 100; i++)
            done[i] = 1;
        return 0;
    }
#pragma omp parallel num_threads(3)
    if (!strcmp(name, "loop")) {
#pragma omp for schedule(dynamic, 7)
        for (int i = 0; i < 100; i++)
            done[i] = 1;
    } else if (!strcmp(name, "short")) {
#pragma omp for schedule(dynamic, 60)
        for (int i = 0; i < 100; i++)
            done[i] = 1;
    } else {
#pragma omp sections
        {
#pragma omp section
            done[0] = 1;
#pragma omp section
            done[1] = 1;
        }
    }
    return 0;
}
