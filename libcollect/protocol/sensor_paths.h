/* Where the energy counters are looked for. */
#pragma once

#include <stdlib.h>

static inline const char *sysfs_root(void)
{
    const char *root = getenv("SPOT_SYSFS");
    return root && *root ? root : "/sys";
}
