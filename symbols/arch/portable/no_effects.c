/* Without a decoder no register is traced, and only source text gives names. */
#include "symbols/arch/effects.h"

#include <glib.h>

const struct register_roles register_roles = {0};

int effect_register_of_dwarf(G_GNUC_UNUSED uint64_t number)
{
    return NO_REGISTER;
}

struct register_effect effect_decode(G_GNUC_UNUSED Elf *elf, G_GNUC_UNUSED uint64_t address)
{
    return (struct register_effect){.new_pointers = UINT64_MAX};
}
