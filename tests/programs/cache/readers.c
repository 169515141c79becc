/* Threads that read the same data, or their own. Usage: readers SCENE KIB PASSES
 *
 * Every access is to a line of its own. The main thread fills all data first. */
#include <omp.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define PIECE_LINES 1024

struct line {
    _Alignas(64) uint64_t value;
};

__attribute__((noipa)) static void fill(struct line *lines, size_t count)
{
    for (size_t i = 0; i < count; i++)
        lines[i].value = i;
}

__attribute__((noipa)) static uint64_t sweep(const struct line *lines, size_t count)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += lines[i].value;
    return sum;
}

__attribute__((noipa)) static uint64_t draw(const struct line *lines, size_t count, uint64_t state)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < count; i++) {
        state = state * 6364136223846793005U + 1442695040888963407U;
        sum += lines[(state >> 32) * count >> 32].value;
    }
    return sum;
}

static uint64_t scramble(uint64_t number)
{
    uint64_t bits = number * 0x9e3779b97f4a7c15U;
    return (bits ^ bits >> 29) * 0xbf58476d1ce4e5b9U >> 32;
}

int main(int argc, char **argv)
{
    if (argc != 4)
        return 2;
    const char *scene = argv[1];
    size_t count = strtoul(argv[2], NULL, 10) * 1024 / sizeof(struct line);
    int passes = atoi(argv[3]), threads = omp_get_max_threads();
    size_t own_count = !strcmp(scene, "own") || !strcmp(scene, "both") ? count : 0;
    size_t common_count = !strcmp(scene, "own") ? 0 : count;
    struct line *common = aligned_alloc(64, (common_count + 1) * sizeof *common);
    struct line *own = aligned_alloc(64, (threads * own_count + 1) * sizeof *own);
    if (!common || !own)
        abort();
    fill(common, common_count);
    fill(own, threads * own_count);
    uint64_t sum = 0;
#pragma omp parallel reduction(+ : sum)
    for (int pass = 0, me = omp_get_thread_num(); pass < passes; pass++) {
        if (!strcmp(scene, "draw")) {
            sum += draw(common, count, scramble(pass * threads + me + 1));
        } else if (!strcmp(scene, "pieces")) { /* each goes to one thread, by chance */
            for (size_t piece = 0; piece < count / PIECE_LINES; piece++)
                if ((int)(scramble(piece + pass * count) % threads) == me)
                    sum += sweep(common + piece * PIECE_LINES, PIECE_LINES);
        } else {
            size_t first = !strcmp(scene, "apart") ? me * count / threads : 0;
            sum += sweep(common + first, common_count - first) + sweep(common, first);
            sum += sweep(own + me * own_count, own_count);
        }
#pragma omp barrier
    }
    printf("%llu\n", (unsigned long long)sum);
    free(common);
    free(own);
    return 0;
}
