/* Sizes, times and percentages. */
#include "common/quantity.h"

#include <glib.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    g_autofree char *text = g_strndup((const char *)bytes, size);
    uint64_t size_bytes = 0, time_ns = 0;
    double share = 0;
    quantity_parse_size(text, &size_bytes);
    quantity_parse_time(text, &time_ns);
    quantity_parse_percent(text, &share);
    if (size_bytes > INT64_MAX || time_ns > INT64_MAX || !(share >= 0))
        abort();
    return 0;
}
