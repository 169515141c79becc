/* The calls of spot.h and the Fortran module that name regions. A constructor may make them before spot's own
 * has run. */
#include "libcollect/base/interpose.h"
#include "libcollect/lifecycle/lifecycle.h"
#include "libcollect/named_regions/named_regions.h"

/* For Fortran, whose names end in no NUL. */
EXPORT void spot_begin_text(const char *name, size_t length)
{
    if (!*process_active)
        lifecycle_start();
    named_regions_begin(NAMED_BY_PROGRAM, name, length);
}

EXPORT void spot_end_text(const char *name, size_t length)
{
    named_regions_end(NAMED_BY_PROGRAM, name, length);
}

EXPORT void spot_begin(const char *name)
{
    if (!*process_active)
        lifecycle_start();
    named_regions_begin(NAMED_BY_PROGRAM, name, NAME_ENDS_AT_NUL);
}

EXPORT void spot_end(const char *name)
{
    named_regions_end(NAMED_BY_PROGRAM, name, NAME_ENDS_AT_NUL);
}
