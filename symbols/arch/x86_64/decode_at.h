/* One instruction of a binary, as Zydis decodes it. */
#pragma once

#include "symbols/binary/elf_file.h"

#include <Zydis/Zydis.h>

static inline bool decode_at(Elf *elf, uint64_t address, ZydisDecodedInstruction *instruction,
                             ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT])
{
    ZydisDecoder decoder;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    size_t available;
    const uint8_t *bytes = elf_file_bytes(elf, address, &available);
    return bytes && ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder, bytes, available, instruction, operands));
}
