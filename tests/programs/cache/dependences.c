/* Small nests whose dependences can be read off the source. Each function is one case of legality.bats. */
#include <math.h>
#include <stdlib.h>

#define KERNEL static __attribute__((noipa)) void
// NOLINTNEXTLINE(bugprone-macro-parentheses): `i` is being declared
#define FOR(i, from, to) for (int i = (from); i < (to); i++)

enum {
    N = 200,
    LONG = 30000
};

typedef double (*matrix)[N];

KERNEL independent(double *a, const double *b, int n)
{
    FOR(i, 0, n)
    a[i] += 0.5 * b[i];
}

KERNEL three_back(double *a, int n, int back)
{
    FOR(i, back, n)
    a[i] = 0.5 * a[i - back] + 1;
}

KERNEL reads_ahead(double *a, int n)
{
    FOR(i, 1, n)
    a[i - 1] = 0.5 * a[i] + 1;
}

KERNEL running_sum(double *a, const double *b, int n)
{
    double sum = 0;
    FOR(i, 0, n)
    a[i] = sum = 0.5 * sum + b[i];
}

KERNEL histogram(int *bins, const int *keys, int n)
{
    FOR(i, 0, n)
    bins[keys[i]]++;
}

KERNEL own_element(int *cost, const int *keys, int n)
{
    FOR(from, 0, n)
    FOR(to, 0, n)
    cost[to] = (cost[to] + cost[from] + keys[to]) & 1023;
}

KERNEL transpose(matrix a, matrix b, int n)
{
    FOR(i, 0, n)
    FOR(j, 0, n)
    a[i][j] = b[j][i];
}

KERNEL column_sums(double *sums, matrix a, int n)
{
    FOR(j, 0, n)
    {
        sums[j] = j; /* clears */
        FOR(i, 0, n)
        sums[j] += a[i][j];
        sums[j] *= 0.5; /* scales */
    }
}

KERNEL whole_sum(double *total, matrix a, int n)
{
    double sum = 0;
    FOR(j, 0, n)
    FOR(i, 0, n)
    sum += a[i][j];
    *total = sum;
}

KERNEL product(matrix c, matrix a, matrix b, int n)
{
    FOR(i, 0, 4)
    FOR(j, 0, n)
    FOR(k, 0, n)
    c[i][j] += a[i][k] * b[k][j];
}

KERNEL wavefront(matrix a, int n)
{
    FOR(i, 1, n)
    FOR(j, 1, n)
    a[i][j] = 0.5 * (a[i][j - 1] + a[i - 1][j]);
}

KERNEL skewed(matrix a, int n)
{
    FOR(j, 1, n)
    FOR(i, 0, n - 2)
    a[i][j] = 0.5 * a[i + 2][j - 1] + 1;
}

KERNEL carved(matrix both, int n)
{
    FOR(j, 1, n)
    FOR(i, 0, n - 1)
    both[i][j] = both[N + i + 1][j - 1];
}

KERNEL substitution(double *x, matrix a, int n)
{
    FOR(j, 0, n)
    {
        FOR(k, 0, j)
        x[j] -= 1e-3 * x[k] * a[k][j];
        x[j] *= 0.5;
    }
}

KERNEL earlier_rows(matrix a, int n)
{
    FOR(j, 0, n)
    FOR(k, 0, n - 1)
    a[n - 1][j] -= 1e-3 * a[k][j];
}

KERNEL draws_numbers(matrix a, int n)
{
    FOR(j, 0, n)
    FOR(i, 0, n)
    a[i][j] = rand() % 8;
}

static __attribute__((noipa)) unsigned next_number(unsigned *seed)
{
    return *seed = *seed * 69069 + 1;
}

KERNEL draws_own_numbers(matrix a, int n)
{
    unsigned seed = 1;
    FOR(j, 0, n)
    FOR(i, 0, n)
    a[i][j] = next_number(&seed) % 8;
}

/* The seed may be one of the elements, so it stays in memory. */
KERNEL draws_inline(unsigned (*a)[N], unsigned *seed, int n)
{
    FOR(j, 0, n)
    FOR(i, 0, n)
    a[i][j] = *seed = *seed * 69069 + 1;
}

KERNEL checksum(double *total, matrix a, int n)
{
    double sum = 0;
    FOR(j, 0, n)
    FOR(i, 0, n)
    sum = 0.5 * sum + a[i][j];
    *total = sum;
}

KERNEL takes_cosines(matrix a, int n)
{
    FOR(j, 0, n)
    FOR(i, 0, n)
    a[i][j] = cos(a[i][j]);
}

KERNEL row_pointers(double **rows, int n)
{
    FOR(j, 0, 8)
    FOR(i, 0, n)
    rows[i][j] += j;
}

KERNEL fuses(double *a, double *b, double *c, int n)
{
    FOR(i, 0, n)
    a[i] = b[i] + 1;
    FOR(i, 0, n)
    c[i] = 0.5 * a[i];
}

KERNEL needs_next(double *a, double *b, double *c, int n)
{
    FOR(i, 0, n)
    a[i] = b[i] + 1;
    FOR(i, 0, n - 2)
    c[i] = 0.5 * a[i + 2];
}

KERNEL overwrites_last(double *a, double *b, int n)
{
    FOR(i, 1, n)
    a[i] = b[i] - b[i - 1];
    FOR(i, 1, n)
    b[i] = 0.25 * a[i];
}

KERNEL needs_next_row(matrix a, matrix b, int n)
{
    FOR(i, 0, n)
    FOR(j, 1, n)
    a[i][j] = 0.5 * b[i][j];
    FOR(i, 0, n - 1)
    FOR(j, 1, n)
    b[i][j] = a[i][j] + a[i + 1][j] + 1;
}

KERNEL normalizes(double *a, double *b, int n)
{
    double sum = 1;
    FOR(i, 0, n)
    sum += a[i] = fabs(b[i]) + 1;
    FOR(i, 0, n)
    b[i] = a[i] / sum;
}

KERNEL diffuses(double *a, double *b, int n)
{
    FOR(step, 0, n / 10000)
    {
        FOR(i, 2, n - 2)
        a[i] = 0.5 * (b[i - 2] + b[i + 2]);
        FOR(i, 2, n - 2)
        b[i] = a[i] + 1;
    }
}

KERNEL iterates(double *x, double *y, matrix a, int n)
{
    FOR(step, 0, n / 50)
    {
        FOR(i, 0, n)
        FOR(j, 0, n)
        y[i] += 1e-6 * a[i][j] * x[j];
        FOR(i, 0, n)
        x[i] = 0.5 * y[i];
    }
}

KERNEL rescales(double *a, int n)
{
    double scale = 1;
    FOR(step, 0, n / 10000)
    {
        double sum = 1;
        FOR(i, 0, n)
        sum += a[i] = scale * a[i] + 1;
        scale = 1 / sum;
    }
}

/* A process grants only some dozens of bursts to loops that ask for one, so it can run a third of the cases.
 */
#define PARTS 3
#define REPEAT(call) FOR(round, 0, part < 0 || __LINE__ % PARTS == part ? 12 : 0) call

int main(int count, char **arguments)
{
    int part = count > 1 ? atoi(arguments[1]) : -1;
    double *x = calloc(LONG, sizeof *x), *y = calloc(LONG, sizeof *y), *z = calloc(LONG, sizeof *z);
    matrix a = calloc(N, sizeof *a), b = calloc(N, sizeof *b), c = calloc(N, sizeof *c);
    matrix both = calloc(2 * N, sizeof *both);
    int *bins = calloc(LONG, sizeof *bins), *keys = calloc(LONG, sizeof *keys);
    static double *rows[LONG / 10];
    FOR(i, 0, LONG)
    keys[i] = rand() % 16;
    FOR(i, 0, LONG / 10)
    rows[i] = calloc(8 + rand() % 8, sizeof **rows);
    REPEAT(independent(x, y, LONG));
    REPEAT(three_back(x, LONG, 3));
    REPEAT(reads_ahead(x, LONG));
    REPEAT(running_sum(x, y, LONG));
    REPEAT(histogram(bins, keys, LONG));
    REPEAT(own_element(bins, keys, N));
    REPEAT(transpose(a, b, N));
    REPEAT(column_sums(x, a, N));
    REPEAT(whole_sum(x, a, N));
    REPEAT(product(c, a, b, N));
    REPEAT(wavefront(a, N));
    REPEAT(skewed(a, N));
    REPEAT(carved(both, N));
    REPEAT(substitution(x, a, N));
    REPEAT(earlier_rows(a, N));
    REPEAT(draws_numbers(a, N));
    REPEAT(draws_own_numbers(a, N));
    static unsigned numbers[N][N], seed;
    REPEAT(draws_inline(numbers, &seed, N));
    REPEAT(checksum(x, a, N));
    REPEAT(takes_cosines(a, N));
    REPEAT(row_pointers(rows, LONG / 10));
    REPEAT(fuses(x, y, z, LONG));
    REPEAT(needs_next(x, y, z, LONG));
    REPEAT(overwrites_last(x, y, LONG));
    REPEAT(needs_next_row(a, b, N));
    REPEAT(normalizes(x, y, LONG));
    REPEAT(diffuses(x, y, LONG));
    REPEAT(iterates(x, y, a, N));
    REPEAT(rescales(z, LONG));
    return 0;
}
