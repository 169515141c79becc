/* Sums a Legendre series degree by degree, sweeping all points for each degree.
 * The fix takes a block of points through all the degrees. */
#include "case.h"

#include <vector>

struct Point {
    double x, previous, current, sum;
};
std::vector<Point> points(100000);
std::vector<double> coefficients(80);

void prepare()
{
    for (size_t i = 0; i < points.size(); i++)
        points[i].x = (2.0 * i + 1) / points.size() - 1;
    for (size_t l = 0; l < coefficients.size(); l++)
        coefficients[l] = 1.0 / (1 + l * l);
}

static void sum_series(size_t first, size_t last)
{
    for (size_t i = first; i < last; i++)
        points[i] = {points[i].x, 0, 1, coefficients[0]};
    for (size_t l = 1; l < coefficients.size(); l++) {
        const double a = (2.0 * l - 1) / l, b = (l - 1.0) / l, c = coefficients[l];
        for (size_t i = first; i < last; i++) {
            Point &p = points[i];
            double next = a * p.x * p.current - b * p.previous;
            p.previous = p.current;
            p.current = next;
            p.sum += c * next;
        }
    }
    keep(points[first].sum);
}

void flawed()
{
    sum_series(0, points.size());
}

void fixed()
{
    for (size_t first = 0; first < points.size(); first += 500)
        sum_series(first, first + 500);
}
