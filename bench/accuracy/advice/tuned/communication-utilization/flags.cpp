/* One thread marks tasks, and the other collects the marks.
 * target: --cache 1M */
#include "case.h"

#include <omp.h>
#include <vector>

struct Task {
    char description[124];
    int is_done;
};
std::vector<Task> tasks(3000);
std::vector<int> marks(3000);

template <typename Mark> static inline __attribute__((always_inline)) void run(Mark mark)
{
    for (int round = 0; round < 100; round++) {
        long done = 0;
        for (int i = 0; omp_get_thread_num() == 0 && i < 3000; i++)
            mark(i) = round;
#pragma omp barrier
        if (omp_get_thread_num() == 1)
            for (int i = 0; i < 3000; i++)
                done += mark(i);
        keep(double(done));
#pragma omp barrier
    }
}

void flawed()
{
#pragma omp parallel num_threads(2)
    run([](int i) -> int & { return tasks[i].is_done; });
}

void fixed()
{
#pragma omp parallel num_threads(2)
    run([](int i) -> int & { return marks[i]; });
}
