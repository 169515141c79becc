#include "libcollect/unwind/linkage.h"

#include "libcollect/arch/opcodes.h"
#include "libcollect/unwind/cursor.h"

uintptr_t linkage_read_slot(const struct module *module, uintptr_t slot)
{
    struct cursor data = cursor_in_module(module, slot, PF_R);
    return cursor_unsigned(&data, sizeof(uintptr_t));
}

uintptr_t linkage_follow_stub(const struct module *module, uintptr_t address)
{
    struct cursor code = cursor_over_code(module, address, OPCODES_STUB_BYTES);
    if (code.failed)
        return 0;
    uintptr_t slot = opcodes_stub_slot(code.at, code.end);
    return slot ? linkage_read_slot(module, slot) : address;
}
