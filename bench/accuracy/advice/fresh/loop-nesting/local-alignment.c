/* Fills a Smith-Waterman score table column by column. The fix fills it row by row. */
#include "case.h"

enum {
    N = 1900
};
char query[N], subject[N];
short score[N][N];

void prepare(void)
{
    for (int i = 0; i < N; i++) {
        query[i] = "ACGT"[i * i / 7 % 4];
        subject[i] = "ACGT"[i * i / 11 % 4];
    }
}

static inline int larger(int a, int b)
{
    return a > b ? a : b;
}

static inline int fill(int i, int j)
{
    int match = score[i - 1][j - 1] + (query[i] == subject[j] ? 2 : -1);
    int gap = larger(score[i - 1][j], score[i][j - 1]) - 2;
    return score[i][j] = larger(0, larger(match, gap));
}

void flawed(void)
{
    int best = 0;
    for (int j = 1; j < N; j++)
        for (int i = 1; i < N; i++)
            best = larger(best, fill(i, j));
    keep(best);
}

void fixed(void)
{
    int best = 0;
    for (int i = 1; i < N; i++)
        for (int j = 1; j < N; j++)
            best = larger(best, fill(i, j));
    keep(best);
}
