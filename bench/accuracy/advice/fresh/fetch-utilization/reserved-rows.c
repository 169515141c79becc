/* A sparse matrix reserves 32 entries a row and fills three to five, so most of each fetched line is empty.
 * The fix packs the rows end to end. */
#include "case.h"

enum {
    ROWS = 30000,
    RESERVED = 32
};
struct matrix {
    int start[ROWS], length[ROWS], column[ROWS * RESERVED];
    float value[ROWS * RESERVED];
} roomy LINE_ALIGNED, packed LINE_ALIGNED;
float x[ROWS + 8], y[ROWS];

static void assemble(struct matrix *a, int reserve)
{
    for (int row = 0, next = 0; row < ROWS; row++) {
        a->start[row] = next;
        a->length[row] = 3 + row % 3;
        for (int k = 0; k < a->length[row]; k++) {
            a->column[next + k] = row + k;
            a->value[next + k] = k == 1 ? 2 : -0.5f;
        }
        next += reserve ? RESERVED : a->length[row];
        x[row] = row % 17;
    }
}

void prepare(void)
{
    assemble(&roomy, 1);
    assemble(&packed, 0);
}

static void multiply(const struct matrix *a)
{
    for (int iteration = 0; iteration < 30; iteration++) {
        for (int row = 0; row < ROWS; row++) {
            float sum = 0;
            for (int k = a->start[row]; k < a->start[row] + a->length[row]; k++)
                sum += a->value[k] * x[a->column[k]];
            y[row] = sum;
        }
        keep(y[iteration]);
    }
}

void flawed(void)
{
    multiply(&roomy);
}

void fixed(void)
{
    multiply(&packed);
}
