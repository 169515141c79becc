/* A recursive vertical blur runs down one image column at a time. The fix advances all columns row by row. */
#include "case.h"

#include <vector>

int width = 620, height = 1500;
std::vector<float> image, blurred;

void prepare()
{
    image.resize(width * height);
    for (size_t i = 0; i < image.size(); i++)
        image[i] = 1 + i % 251;
    blurred = image;
}

static inline void blend(int x, int y, float memory)
{
    blurred[y * width + x] = memory * blurred[(y - 1) * width + x] + (1 - memory) * image[y * width + x];
}

void flawed()
{
    for (float memory : {0.5f, 0.7f, 0.9f}) {
        for (int x = 0; x < width; x++)
            for (int y = 1; y < height; y++)
                blend(x, y, memory);
        keep(blurred.back());
    }
}

void fixed()
{
    for (float memory : {0.5f, 0.7f, 0.9f}) {
        for (int y = 1; y < height; y++)
            for (int x = 0; x < width; x++)
                blend(x, y, memory);
        keep(blurred.back());
    }
}
