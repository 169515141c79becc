#include "symbols/arch/mention.h"
#include "symbols/binary/elf_file.h"

#include <string.h>

/* An address is a 32-bit operand, either absolute or relative to the operand's end. */
bool mention_is_in(Elf *elf, const struct symbol *function, uint64_t address)
{
    size_t available;
    const uint8_t *code = elf_file_bytes(elf, function->start, &available);
    for (size_t end = sizeof(int32_t); end <= MIN(available, function->end - function->start); end++) {
        int32_t operand;
        memcpy(&operand, code + end - sizeof operand, sizeof operand);
        if (function->start + end + operand == address ||
            (address > UINT16_MAX && (uint64_t)operand == address))
            return true;
    }
    return false;
}
