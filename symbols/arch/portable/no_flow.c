/* Without a decoder there are no loops, and everything else is named. */
#include "symbols/arch/flow.h"

void flow_decode(G_GNUC_UNUSED struct binary *binary, G_GNUC_UNUSED const struct symbol *function,
                 G_GNUC_UNUSED struct function_flow *flow)
{
}

uint64_t flow_find_main(G_GNUC_UNUSED Elf *elf)
{
    return 0;
}
