/* Addresses in machine code, found without a decoder. One of the folders beside this file implements it. */
#pragma once

#include "symbols/binary/symbol_table.h"

/* Whether the code of `function` seems to take `address`. False where that cannot be told. */
bool mention_is_in(Elf *elf, const struct symbol *function, uint64_t address);
