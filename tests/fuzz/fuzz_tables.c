/* The tables of a profile as HDF5 hands them over: checked, added up, folded and packed again. */
#include "profile/file/packed.h"
#include "profile/spread.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    struct profile *profile = profile_unpack((const char *)bytes, size, NULL);
    if (!profile)
        return 0;
    for (guint i = 0; i < profile->runs->len; i++) {
        struct run *run = profile->runs->pdata[i], *sum = run_create("", "");
        run_fold(run, run);
        run_add(sum, run);
        run_destroy(sum);
    }
    profile_sort(profile);
    g_autoptr(GString) packed = profile_pack(profile);
    profile_destroy(profile);
    /* What was accepted once must be accepted again. */
    if (!(profile = profile_unpack(packed->str, packed->len, NULL)))
        abort();
    profile_destroy(profile);
    return 0;
}
