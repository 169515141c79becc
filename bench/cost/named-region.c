/* Prints the CPU time in nanoseconds of one spot_begin and spot_end: named-region NAMES PAIRS */
#include <spot.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

int main(int count, char **words)
{
    if (count < 3)
        return 2;
    long names = atol(words[1]), pairs = atol(words[2]);
    char(*texts)[16] = malloc(names * sizeof *texts);
    for (int i = 0; i < names; i++)
        snprintf(texts[i], sizeof *texts, "phase %d", i);
    clock_t start = clock();
    for (long done = 0; done < pairs; done += names)
        for (long i = 0; i < names; i++) {
            spot_begin(texts[i]);
            spot_end(texts[i]);
        }
    printf("%.1f\n", (double)(clock() - start) / CLOCKS_PER_SEC * 1e9 / (double)pairs);
    free(texts);
}
