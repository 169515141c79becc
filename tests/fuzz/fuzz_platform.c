/* Platform files, as people type them. */
#include "platform/platform.h"

#include <math.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    g_autoptr(GError) error = NULL;
    struct platform *platform = platform_parse("typed.csv", (const char *)bytes, size, &error);
    if (!platform) {
        g_assert_true(g_str_has_prefix(error->message, "typed.csv"));
        return 0;
    }
    for (enum roof roof = 0; roof < ROOF_L1_SIZE; roof++) {
        double rate = platform_rate(platform, roof, platform_threads(platform) + 1.0);
        g_assert_true(platform->values[roof]->len ? isfinite(rate) && rate > 0 : isnan(rate));
    }
    for (unsigned level = 1; level <= PLATFORM_CACHE_LEVELS; level++) {
        struct roof_value cache = platform_cache(platform, level);
        g_assert_true(cache.threads >= 1 && isfinite(cache.value) && cache.value >= 0);
    }
    platform_destroy(platform);
    return 0;
}
