/* Walks down the columns of a vector of vectors. */
#include "case.h"

#include <vector>

std::vector<std::vector<double>> image(2000, std::vector<double>(300, 1));

void flawed()
{
    for (size_t x = 0; x < image[0].size(); x++)
        for (size_t y = 0; y < image.size(); y++)
            image[y][x] = image[y][x] * 0.5 + 1;
}

void fixed()
{
    for (auto &row : image)
        for (double &pixel : row)
            pixel = pixel * 0.5 + 1;
}
