/* The SPOT_* variables, read once when the process starts. */
#pragma once

#include "profile/tables/schema.h"

#include <stdbool.h>

struct settings {
    enum mode mode;
    double overhead; /* as a share of run time */
    uint64_t start_ns;
    uint64_t duration_ns; /* 0 for no limit */
    uint64_t checkpoint_ns;
    bool paused;
    bool limited; /* the user has chosen where recording ends */
};

extern struct settings settings;

/* A bad value is named on standard error, and its default applies. */
void settings_read(void);
