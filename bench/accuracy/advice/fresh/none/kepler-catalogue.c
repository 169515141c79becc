/* Solves Kepler's equation for a large catalogue in one pass, with much arithmetic on each fully used record.
 */
#include "case.h"

#include <math.h>

enum {
    ORBITS = 120000
};
struct orbit {
    double eccentricity, mean_anomaly;
} catalogue[ORBITS];

void prepare(void)
{
    for (int i = 0; i < ORBITS; i++)
        catalogue[i] = (struct orbit){0.006 * (i % 100), 0.01 * (i % 628)};
}

void flawed(void)
{
    double distances = 0;
    for (int i = 0; i < ORBITS; i++) {
        double e = catalogue[i].eccentricity, mean = catalogue[i].mean_anomaly, anomaly = mean;
        for (int iteration = 0; iteration < 8; iteration++)
            anomaly -= (anomaly - e * sin(anomaly) - mean) / (1 - e * cos(anomaly));
        distances += 1 - e * cos(anomaly);
    }
    keep(distances / ORBITS);
}
