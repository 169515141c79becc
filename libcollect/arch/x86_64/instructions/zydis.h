/* Zydis, opened privately so that a program with its own copy sees no other. Its calls allocate nothing. */
#pragma once

#include <Zydis/Zydis.h>
#include <stdbool.h>

struct zydis {
    ZydisDecoder decoder;
    __typeof__(&ZydisDecoderDecodeFull) decode;
    __typeof__(&ZydisEncoderEncodeInstruction) encode;
    __typeof__(&ZydisMnemonicGetString) name_of;
};

extern struct zydis zydis;

bool zydis_load(void);
