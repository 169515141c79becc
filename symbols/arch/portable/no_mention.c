/* Without knowing the operands, an outlined function finds its parent by name alone. */
#include "symbols/arch/mention.h"

bool mention_is_in(G_GNUC_UNUSED Elf *elf, G_GNUC_UNUSED const struct symbol *function,
                   G_GNUC_UNUSED uint64_t address)
{
    return false;
}
