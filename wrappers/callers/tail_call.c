#include "wrappers/callers/tail_call.h"

#include "libcollect/arch/opcodes.h"
#include "libcollect/unwind/eh_frame.h"
#include "libcollect/unwind/linkage.h"

static uintptr_t read_slot(uintptr_t slot)
{
    const struct module *module = modules_find_known(slot);
    return module ? linkage_read_slot(module, slot) : 0;
}

static uintptr_t past_stub(uintptr_t function)
{
    const struct module *module = modules_find_known(function);
    return module ? linkage_follow_stub(module, function) : function;
}

static bool is_callee(uintptr_t function, uintptr_t callee)
{
    if (callee != ANY_INTERCEPTED)
        return function == callee;
    const struct module *module = modules_find_known(function);
    return module && (module->kind == MODULE_SPOT || module->kind == MODULE_OPENMP);
}

/* The code of the function that holds `address`. A failed cursor if it is unknown. */
static struct cursor function_around(uintptr_t address)
{
    const struct module *module = modules_find(address);
    struct frame_description description;
    if (!module || !eh_frame_find(module, address, &description))
        return (struct cursor){.failed = true};
    struct cursor code = cursor_over_code(module, description.start, description.code_bytes);
    return cursor_take(&code, description.code_bytes);
}

/* 0 unless the call that ends at `site` names it. */
static uintptr_t function_called_at(uintptr_t site)
{
    struct cursor caller = function_around(site);
    if (caller.failed)
        return 0;
    struct destination call = opcodes_call_before(caller.at, (const uint8_t *)site + 1);
    return call.slot ? read_slot(call.slot) : call.address;
}

/* Instructions are not decoded: other bytes that look like a jump do not also lead to the callee. */
static uintptr_t only_jump_to(struct cursor code, uintptr_t callee)
{
    for (uintptr_t found = 0, last_byte;;) {
        struct destination jump = opcodes_next_jump(&code.at, code.end, &last_byte);
        if (!jump.address && !jump.slot)
            return found;
        uintptr_t target = jump.slot ? read_slot(jump.slot) : past_stub(jump.address);
        if (!target || !is_callee(target, callee))
            continue;
        if (found)
            return 0;
        found = last_byte;
    }
}

uintptr_t tail_call_site(uintptr_t site, uintptr_t callee)
{
    uintptr_t function = past_stub(function_called_at(site));
    if (!function || is_callee(function, ANY_INTERCEPTED))
        return site;
    struct cursor code = function_around(function);
    uintptr_t jump = code.failed || (uintptr_t)code.at != function ? 0 : only_jump_to(code, callee);
    return jump ? jump : site;
}
