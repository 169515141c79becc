/* gcc tests whether the arrays overlap before the innermost loop, in code that belongs to no inlined
 * function. Each loop is marked with its depth. It is never run. */
#define SITES 900

static inline __attribute__((always_inline)) void correlate(double (*pairs)[SITES], double (*series)[SITES])
{
    for (int site = 0; site < SITES; site++)            // loop 2
        for (int sample = 0; sample < SITES; sample++)  // loop 3
            for (int other = 0; other < SITES; other++) // loop 4
                pairs[site][other] += series[site][sample] * series[other][sample];
}

void repeat(int rounds, double (*pairs)[SITES], double (*series)[SITES])
{
    for (int round = 0; round < rounds; round++) // loop 1
        correlate(pairs, series);
}

int main(void)
{
    return 0;
}
