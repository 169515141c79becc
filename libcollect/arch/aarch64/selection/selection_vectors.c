/* Not supported: batches are scanned an entry at a time. */
#include "libcollect/fingerprint/cache/selection.h"

const struct batch_scans *selection_vector_scans(void)
{
    return NULL;
}
