/* Scales one large array into another. */
#include "case.h"

#include <emmintrin.h>
#include <stdlib.h>
#include <string.h>

long count = 1000000;
double *from, *to;

void prepare(void)
{
    from = calloc(count, sizeof *from);
    to = memset(aligned_alloc(64, count * sizeof *to), 1, count * sizeof *to);
}

void flawed(void)
{
    for (long i = 0; i < count; i++)
        to[i] = 2 * from[i];
}

void fixed(void)
{
    for (long i = 0; i < count; i += 2)
        _mm_stream_pd(&to[i], _mm_set_pd(2 * from[i + 1], 2 * from[i]));
    _mm_sfence();
}
