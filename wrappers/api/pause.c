/* What spot.h and the Fortran module look up. A constructor may call them before spot's own has run. */
#include "libcollect/base/interpose.h"
#include "libcollect/lifecycle/lifecycle.h"
#include "libcollect/state/recording.h"

EXPORT void spot_pause(void)
{
    lifecycle_start();
    recording_pause(PAUSED_BY_PROGRAM);
}

EXPORT void spot_resume(void)
{
    lifecycle_start();
    recording_resume(PAUSED_BY_PROGRAM);
}
