/* Classifies each sample from all of its features, and stores the label beside them. */
#include "case.h"

#include <stdlib.h>

struct sample {
    float features[7];
    int label;
} * samples;
float (*features)[7];
int *labels, count = 250000;

void prepare(void)
{
    samples = calloc(count, sizeof *samples);
    features = calloc(count, sizeof *features);
    labels = calloc(count, sizeof *labels);
}

static inline int classify(const float *f)
{
    return f[0] + f[1] + f[2] - f[3] > f[4] * f[5] + f[6];
}

void flawed(void)
{
    for (int i = 0; i < count; i++)
        samples[i].label = classify(samples[i].features);
}

void fixed(void)
{
    for (int i = 0; i < count; i++)
        labels[i] = classify(features[i]);
}
