/* Spectra arrive one by one and are read once, evicting the peak-hold spectrum that alone would fit.
 * The fix fetches them with a non-temporal hint.
 * target: --cache 512K */
#include "case.h"

#include <algorithm>
#include <vector>

constexpr int channels = 90000, spectra = 24, line = 16, ahead = 256, recorded = spectra * channels;
std::vector<float> recording(recorded + ahead), peaks(channels);

void prepare()
{
    for (int i = 0; i < recorded; i++)
        recording[i] = i % 1009;
}

template <bool hint> __attribute__((noinline)) static void receive(const float *spectrum)
{
    float *peak = peaks.data();
    for (int first = 0; first < channels; first += line) {
        if (hint)
            __builtin_prefetch(spectrum + first + ahead, 0, 0);
        for (int c = first; c < first + line; c++)
            peak[c] = std::max(0.99f * peak[c], spectrum[c]);
    }
    keep(peak[0]);
}

void flawed()
{
    for (int s = 0; s < 4 * spectra; s++)
        receive<false>(&recording[s % spectra * channels]);
}

void fixed()
{
    for (int s = 0; s < 4 * spectra; s++)
        receive<true>(&recording[s % spectra * channels]);
}
