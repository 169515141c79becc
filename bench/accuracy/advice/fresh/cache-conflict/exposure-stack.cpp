/* A trimmed mean of each pixel over 14 exposures that lie exactly 512 KiB apart, and so in one set.
 * The fix leaves a line between exposures.
 * target: --cache 32K --ways 8 */
#include "case.h"

#include <algorithm>
#include <vector>

struct Stack {
    int exposures, pixels, pitch;
    std::vector<float> counts;

    explicit Stack(int gap) : exposures(14), pixels(512 * 256), pitch(pixels + gap), counts(exposures * pitch)
    {
        for (int e = 0; e < exposures; e++)
            for (int p = 0; p < pixels; p++)
                counts[e * pitch + p] = 100 + (p + 5 * e) % 37;
    }

    float trimmed_mean(int p) const
    {
        float sum = 0, low = 1e30f, high = 0;
        for (int e = 0; e < exposures; e++) {
            float count = counts[e * pitch + p];
            sum += count;
            low = std::min(low, count);
            high = std::max(high, count);
        }
        return (sum - low - high) / (exposures - 2);
    }
};
Stack tight(0), padded(16);
std::vector<float> combined(512 * 256);

static void combine(const Stack &stack)
{
    for (int night = 0; night < 2; night++) {
        for (int p = 0; p < stack.pixels; p++)
            combined[p] = stack.trimmed_mean(p);
        keep(combined[night]);
    }
}

void flawed()
{
    combine(tight);
}

void fixed()
{
    combine(padded);
}
