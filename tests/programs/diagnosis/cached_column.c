/* One layer of a network. A column of the weights fits any first cache, so no line is wasted; but the inner
 * loop adds one element at a time, where the other order uses vectors. */
#include "kernel.h"

#define INPUTS 230
#define OUTPUTS 250
#define BATCH 100

double weights[INPUTS][OUTPUTS], inputs[BATCH][INPUTS], outputs[BATCH][OUTPUTS];

void prepare(void)
{
    for (int in = 0; in < INPUTS; in++) {
        for (int out = 0; out < OUTPUTS; out++)
            weights[in][out] = (in + out) % 5;
        for (int item = 0; item < BATCH; item++)
            inputs[item][in] = (in + item) % 3;
    }
}

KERNEL by_columns(double (*weight)[OUTPUTS], double (*input)[INPUTS], double (*output)[OUTPUTS])
{
    for (int item = 0; item < BATCH; item++)
        for (int out = 0; out < OUTPUTS; out++)
            for (int in = 0; in < INPUTS; in++)
                output[item][out] += input[item][in] * weight[in][out];
}

KERNEL by_rows(double (*weight)[OUTPUTS], double (*input)[INPUTS], double (*output)[OUTPUTS])
{
    for (int item = 0; item < BATCH; item++)
        for (int in = 0; in < INPUTS; in++)
            for (int out = 0; out < OUTPUTS; out++)
                output[item][out] += input[item][in] * weight[in][out];
}

void flawed(void)
{
    by_columns(weights, inputs, outputs);
}

void fixed(void)
{
    by_rows(weights, inputs, outputs);
}
