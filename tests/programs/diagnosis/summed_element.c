/* A product of a matrix and a vector that sums straight into its result, which gcc keeps in a register. */
#include "case.h"

#define ORDER 300

float matrix[ORDER][ORDER], vector[ORDER], product[ORDER];

void flawed(void)
{
    for (int row = 0; row < ORDER; row++)
        for (int column = 0; column < ORDER; column++)
            product[row] += matrix[row][column] * vector[column];
}

void fixed(void)
{
    for (int row = 0; row < ORDER; row++) {
        float sum = 0;
#pragma omp simd reduction(+ : sum)
        for (int column = 0; column < ORDER; column++)
            sum += matrix[row][column] * vector[column];
        product[row] += sum;
    }
}
