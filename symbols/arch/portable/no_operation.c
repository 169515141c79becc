/* Without a decoder the cost model has only the counts. */
#include "symbols/arch/operation.h"

bool operation_decode(G_GNUC_UNUSED struct binary *binary, G_GNUC_UNUSED uint64_t address,
                      G_GNUC_UNUSED struct operations_row *row)
{
    return false;
}
