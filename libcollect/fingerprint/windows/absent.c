/* The fingerprint of a build without a translator: no window ever opens. */
#include "libcollect/state/parts.h"
#include "libcollect/state/rows.h"
#include "libcollect/state/settings.h"

static void start_thread(struct thread *thread)
{
    if (thread->number == 0 && settings.mode != MODE_TIME)
        rows_note(thread, "translator",
                  "This spot was built without the translator, so it counts no accesses or FLOPs.");
}

static const struct collector_part absent_part = {.start_thread = start_thread};
REGISTER(collector_parts, absent_part);
