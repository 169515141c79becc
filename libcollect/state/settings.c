#include "libcollect/state/settings.h"

#include "common/quantity.h"
#include "libcollect/state/warn.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define MINUTE_NS 60000000000ULL

struct settings settings = {.mode = MODE_SAMPLE, .overhead = 0.02, .checkpoint_ns = 15 * MINUTE_NS};

/* The place of `text` among `words`, or -1. */
static int find_word(const char *text, const char *const *words)
{
    static const char blanks[] = " \t\r\n";
    text += strspn(text, blanks);
    for (int i = 0; words[i]; i++) {
        size_t length = strlen(words[i]);
        if (strncasecmp(text, words[i], length) == 0 && !text[length + strspn(text + length, blanks)])
            return i;
    }
    return -1;
}

static bool read_mode(const char *text)
{
    int mode = find_word(text, (const char *const[]){"sample", "time", "count", "full", NULL});
    if (mode >= 0)
        settings.mode = mode;
    return mode >= 0;
}

static bool read_overhead(const char *text)
{
    double share;
    if (!quantity_parse_percent(text, &share))
        return false;
    settings.overhead = share;
    return true;
}

static bool read_positive_time(const char *text, uint64_t *result)
{
    uint64_t ns;
    if (!quantity_parse_time(text, &ns) || ns == 0)
        return false;
    *result = ns;
    return true;
}

static bool read_start(const char *text)
{
    return quantity_parse_time(text, &settings.start_ns);
}

static bool read_duration(const char *text)
{
    return read_positive_time(text, &settings.duration_ns);
}

static bool read_checkpoint(const char *text)
{
    return read_positive_time(text, &settings.checkpoint_ns);
}

static bool read_paused(const char *text)
{
    int word =
        find_word(text, (const char *const[]){"0", "1", "no", "yes", "false", "true", "off", "on", NULL});
    settings.paused = word > 0 && word % 2;
    return word >= 0;
}

static const struct {
    const char *name;
    bool (*read)(const char *text);
    const char *expected, *fallback;
} variables[] = {
    {"SPOT_MODE", read_mode, "sample, time, count or full", "using sample"},
    {"SPOT_OVERHEAD", read_overhead, "a percentage such as 2", "using 2"},
    {"SPOT_START", read_start, "a time such as 10s, 500ms or 2m", "starting at once"},
    {"SPOT_DURATION", read_duration, "a positive time such as 10s, 500ms or 2m", "recording to the end"},
    {"SPOT_CHECKPOINT", read_checkpoint, "a positive time such as 10s, 500ms or 2m", "using 15m"},
    {"SPOT_PAUSED", read_paused, "0 or 1", "using 0"},
};

void settings_read(void)
{
    for (size_t i = 0; i < sizeof variables / sizeof *variables; i++) {
        const char *text = getenv(variables[i].name);
        if (text && *text && !variables[i].read(text))
            warn_user("%s=%s is not %s; %s", variables[i].name, text, variables[i].expected,
                      variables[i].fallback);
    }
    const char *stop_at = getenv("SPOT_STOP_AT");
    settings.limited = settings.duration_ns || (stop_at && *stop_at);
}
