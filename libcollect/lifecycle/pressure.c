#include "libcollect/lifecycle/pressure.h"

#include "libcollect/base/memory.h"
#include "libcollect/state/process.h"
#include "libcollect/state/restraint.h"
#include "libcollect/state/rows.h"

#include <errno.h>

/* Lets the main thread give back even if another has come first. */
static __thread bool has_given_back;

static void give_back(void)
{
    has_given_back = true;
    rows_shrink(false);
    restraint_impose(NO_TRANSLATION,
                     "The program came close to its limit on memory, so spot gave back what it "
                     "could. Accesses and FLOPs stop there.");
    translation.release_all();
}

bool pressure_relieve(size_t wanted_bytes)
{
    if (has_given_back || !*process_active || !process_is_self())
        return false;
    int saved_errno = errno;
    bool can_help = memory_is_in_the_way(wanted_bytes);
    if (can_help)
        give_back();
    errno = saved_errno;
    return can_help;
}

void pressure_follow_limits(void)
{
    if (!*process_active || !process_is_self())
        return;
    int saved_errno = errno;
    if (!memory_follow_limits())
        rows_shrink(true);
    if (!memory_follow_limits())
        give_back();
    errno = saved_errno;
}
