/* Fills a frame with one colour, frame after frame. */
#include "case.h"

#include <algorithm>
#include <emmintrin.h>

constexpr int pixels = 1 << 20;
alignas(64) int frame[pixels];

void flawed()
{
    for (int colour = 1; colour < 4; colour++) {
        std::fill(frame, frame + pixels, colour);
        keep(0);
    }
}

void fixed()
{
    for (int colour = 1; colour < 4; colour++)
        for (int i = 0; i < pixels; i += 4)
            _mm_stream_si128(reinterpret_cast<__m128i *>(&frame[i]), _mm_set1_epi32(colour));
    _mm_sfence();
}
