#include "wrappers/callers/tail_call.h"

#ifdef __x86_64__
#include "libcollect/unwind/eh_frame.h"

/* Each form is an opcode of one or two bytes and a distance of four. */
enum {
    CALL_DIRECT = 0xe8,
    JUMP_DIRECT = 0xe9,
    CALL_THROUGH_SLOT = 0x15ff,
    JUMP_THROUGH_SLOT = 0x25ff,
    JUMP_IF = 0x800f,
    JUMP_IF_MASK = 0xf0ff,
    DISTANCE_BYTES = 4,
    BOUND_PREFIX = 0xf2
};
#define END_BRANCH 0xfa1e0ff3U

static uint64_t read_code(uintptr_t address, unsigned bytes)
{
    const struct module *module = modules_find_known(address);
    struct cursor cursor = module ? module_bytes(module, address, PF_R) : (struct cursor){.failed = true};
    return cursor_unsigned(&cursor, bytes);
}

/* Of the instruction that ends just before `end`. */
static uintptr_t target_of(uintptr_t end)
{
    return end + sign_extend(read_code(end - DISTANCE_BYTES, DISTANCE_BYTES), 8 * DISTANCE_BYTES);
}

static uintptr_t slot_target_of(uintptr_t end)
{
    return read_code(target_of(end), sizeof(uintptr_t));
}

/* Where a stub of the procedure linkage table leads; any other function is its own answer. */
static uintptr_t past_stub(uintptr_t function)
{
    uintptr_t jump = function;
    jump += read_code(jump, 4) == END_BRANCH ? 4 : 0;
    jump += read_code(jump, 1) == BOUND_PREFIX;
    return read_code(jump, 2) == JUMP_THROUGH_SLOT ? slot_target_of(jump + 2 + DISTANCE_BYTES) : function;
}

static bool is_callee(uintptr_t function, uintptr_t callee)
{
    if (callee != ANY_INTERCEPTED)
        return function == callee;
    const struct module *module = modules_find_known(function);
    return module && (module->kind == MODULE_SPOT || module->kind == MODULE_OPENMP);
}

/* The code from `address` to the end of its function, and where that starts. A failed cursor if unknown. */
static struct cursor rest_of_function(uintptr_t address, uintptr_t *start)
{
    const struct module *module = modules_find(address);
    struct frame_description description;
    if (!module || !eh_frame_find(module, address, &description))
        return (struct cursor){.failed = true};
    *start = description.start;
    struct cursor code = module_bytes(module, address, PF_R | PF_X);
    return cursor_take(&code, description.start + description.code_bytes - address);
}

/* 0 unless the call that ends at `site` names it. */
static uintptr_t function_called_at(uintptr_t site)
{
    uintptr_t start, end = site + 1, opcode_end = end - DISTANCE_BYTES;
    if (rest_of_function(site, &start).failed || opcode_end <= start)
        return 0;
    if (read_code(opcode_end - 1, 1) == CALL_DIRECT)
        return target_of(end);
    return read_code(opcode_end - 2, 2) == CALL_THROUGH_SLOT ? slot_target_of(end) : 0;
}

/* Instructions are not decoded: other bytes that look like a jump do not also lead to the callee. */
static uintptr_t only_jump_to(struct cursor code, uintptr_t callee)
{
    uintptr_t found = 0;
    for (const uint8_t *at = code.at; code.end - at > DISTANCE_BYTES; at++) {
        unsigned opcode = at[0] | at[1] << 8;
        uintptr_t end = (uintptr_t)at + (at[0] == JUMP_DIRECT ? 1 : 2) + DISTANCE_BYTES, target = 0;
        if (at[0] == JUMP_DIRECT || (opcode & JUMP_IF_MASK) == JUMP_IF)
            target = past_stub(target_of(end));
        else if (opcode == JUMP_THROUGH_SLOT)
            target = slot_target_of(end);
        if (!target || !is_callee(target, callee))
            continue;
        if (found)
            return 0;
        found = end - 1;
    }
    return found;
}

uintptr_t tail_call_site(uintptr_t site, uintptr_t callee)
{
    uintptr_t start, function = past_stub(function_called_at(site));
    if (!function || is_callee(function, ANY_INTERCEPTED))
        return site;
    struct cursor code = rest_of_function(function, &start);
    uintptr_t jump = code.failed || start != function ? 0 : only_jump_to(code, callee);
    return jump ? jump : site;
}
#else
uintptr_t tail_call_site(uintptr_t site, uintptr_t callee)
{
    (void)callee;
    return site;
}
#endif
