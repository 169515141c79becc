#include "libcollect/base/cpus.h"

#include "libcollect/base/decimal.h"
#include "libcollect/base/kernel.h"

#define MAX_CPUS 8192

static bool has(const uint64_t *set, long cpu)
{
    return set[cpu / 64] >> cpu % 64 & 1;
}

bool cpus_of_thread(pid_t tid, char *text, size_t size)
{
    uint64_t set[MAX_CPUS / 64] = {0};
    long cpus = 8 * KERNEL(sched_getaffinity, tid, sizeof set, set);
    char *end = text;
    for (long first = 0; first < cpus; first++) {
        if (!has(set, first))
            continue;
        if (end + 2 * DECIMAL_BYTES + 2 > text + size)
            return false;
        long last = first;
        while (last + 1 < cpus && has(set, last + 1))
            last++;
        if (end > text)
            *end++ = ',';
        end = decimal_write(end, first);
        if (last > first) {
            *end++ = '-';
            end = decimal_write(end, last);
        }
        first = last;
    }
    return end > text;
}
