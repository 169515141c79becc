/* The slope and the curvature of a profile, by central differences. As first written, each point costs two
 * divisions by a spacing that never changes; multiplying by reciprocals differs only in the last bit. */
#include "../example.h"

KERNEL void differ_by_dividing(long count, const double *height, double *slope, double *bend, double spacing)
{
    for (long i = 1; i < count - 1; i++) {
        slope[i] = (height[i + 1] - height[i - 1]) / (2 * spacing);
        bend[i] = (height[i + 1] - 2 * height[i] + height[i - 1]) / (spacing * spacing);
    }
}

KERNEL void differ_by_multiplying(long count, const double *height, double *slope, double *bend,
                                  double spacing)
{
    double per_width = 1 / (2 * spacing), per_square = 1 / (spacing * spacing);
    for (long i = 1; i < count - 1; i++) {
        slope[i] = (height[i + 1] - height[i - 1]) * per_width;
        bend[i] = (height[i + 1] - 2 * height[i] + height[i - 1]) * per_square;
    }
}

int main(int argc, char **argv)
{
    static const char *const versions[] = {"divide", "multiply", NULL};
    int multiplies = choose_version(argc, argv, versions, "[STEPS [POINTS]]");
    long steps = size_argument(argc, argv, 2, 2000000), count = size_argument(argc, argv, 3, 900);
    double *height = NEW_ARRAY(double, count), *slope = NEW_ARRAY(double, count),
           *bend = NEW_ARRAY(double, count);
    for (long i = 0; i < count; i++)
        height[i] = (double)next_random(1000);
    for (long step = 0; step < steps; step++)
        (multiplies ? differ_by_multiplying : differ_by_dividing)(count, height, slope, bend,
                                                                  1 / (double)count);
    printf("middle slope %.12g, bend %.12g\n", slope[count / 2], bend[count / 2]);
    free(height);
    free(slope);
    free(bend);
    return 0;
}
