/* build: g++ -O2
 * kind: loop-nesting
 * variable: temperature
 * The record is stored map by map but read one place at a time, so each day's value lies a whole map beyond
 * the last.
 */
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <vector>

struct Record {
    int days, places;
    std::vector<float> temperature;

    float at(int day, int place) const
    {
        return temperature[static_cast<size_t>(day) * places + place];
    }
};

static Record make_record(int days, int places)
{
    Record record{days, places, std::vector<float>(static_cast<size_t>(days) * places)};
    unsigned noise = 12345;
    for (int day = 0; day < days; day++) {
        float season = 14.0f + 9.0f * std::sin(0.0172f * day);
        for (int place = 0; place < places; place++) {
            noise = noise * 1664525u + 1013904223u;
            record.temperature[static_cast<size_t>(day) * places + place] = season + 0.04f * (noise >> 24);
        }
    }
    return record;
}

/* Heat stress builds up on days above the threshold, and fades by a fifth each day. */
static void worst_stress(const Record &record, float threshold, std::vector<float> &worst)
{
#ifdef FIXED
    std::vector<float> stress(record.places, 0.0f);
    std::fill(worst.begin(), worst.end(), 0.0f);
    for (int day = 0; day < record.days; day++)
        for (int place = 0; place < record.places; place++) {
            float excess = record.at(day, place) - threshold;
            stress[place] = 0.8f * stress[place] + 0.5f * (excess + std::fabs(excess)) + 0.01f;
            worst[place] = std::max(worst[place], stress[place]);
        }
#else
    for (int place = 0; place < record.places; place++) {
        float stress = 0.0f, peak = 0.0f;
        for (int day = 0; day < record.days; day++) {
            float excess = record.at(day, place) - threshold;
            stress = 0.8f * stress + 0.5f * (excess + std::fabs(excess)) + 0.01f;
            peak = std::max(peak, stress);
        }
        worst[place] = peak;
    }
#endif
}

int main(int argc, char **argv)
{
    int thresholds = static_cast<int>(25 * (argc > 1 ? std::atof(argv[1]) : 1.0));
    Record record = make_record(7305, 72 * 37);
    std::vector<float> worst(record.places);
    double checksum = 0.0;
    for (int t = 0; t < thresholds; t++) {
        worst_stress(record, 24.0f + 0.1f * t, worst);
        for (float stress : worst)
            checksum += stress;
    }
    std::printf("checksum %.6e\n", checksum);
}
