/* Three ways to overwrite an array of 2 MiB, 8 times each, in rows of COLUMNS doubles. */
#include <emmintrin.h>

#ifndef COLUMNS
#define COLUMNS 2048
#endif

enum {
    PASSES = 8,
    ROWS = 256 * 1024 / COLUMNS
};

typedef double matrix[ROWS][COLUMNS] __attribute__((aligned(256)));
matrix unread, read_soon, streamed;

__attribute__((noipa)) static void fill(void)
{
    for (int row = 0; row < ROWS; row++)
        for (int column = 0; column < COLUMNS; column++)
            unread[row][column] = column;
}

__attribute__((noipa)) static double sum_of_lines(const double *row)
{
    double sum = 0;
    for (int column = 0; column < COLUMNS; column += 8)
        sum += row[column];
    return sum;
}

__attribute__((noipa)) static double fill_and_read(void)
{
    double sum = 0;
    for (int row = 0; row < ROWS; row++) {
        for (int column = 0; column < COLUMNS; column++)
            read_soon[row][column] = column;
        sum += sum_of_lines(read_soon[row]);
    }
    return sum;
}

__attribute__((noipa)) static void stream(void)
{
    for (int row = 0; row < ROWS; row++)
        for (int column = 0; column < COLUMNS; column += 2)
            _mm_stream_pd(&streamed[row][column], _mm_set1_pd(column));
    _mm_sfence();
}

int main(void)
{
    for (int pass = 0; pass < PASSES; pass++) {
        fill();
        fill_and_read();
        stream();
    }
    return 0;
}
