#include "libcollect/unwind/recover.h"

#include "libcollect/base/kernel.h"

#ifdef __x86_64__
/* BLAS kernels keep buffers of up to 32 KiB between themselves and their return address. */
#define MAX_SEARCH_BYTES (64U * 1024)
/* These bound the time that a search may take. */
#define MAX_CANDIDATES 16
#define MAX_TRIAL_STEPS 256

#define FRAME_POINTER 6
#define OPCODE_CALL 0xe8
#define OPCODE_GROUP_5 0xff /* its member 2 is the indirect call */
#define LONGEST_CALL_BYTES 7

/* The length of the indirect call that starts here, or 0. */
static unsigned indirect_call_bytes(const uint8_t *code)
{
    unsigned mode = code[1] >> 6, base = code[1] & 7;
    if (code[0] != OPCODE_GROUP_5 || (code[1] >> 3 & 7) != 2)
        return 0;
    if (mode == 3)
        return 2;
    unsigned bytes = base == 4 ? 3 : 2;
    return bytes + (mode == 1 ? 1 : mode == 2 || base == 5 ? 4 : 0);
}

static void skip_if_next(struct cursor *code, const char *bytes)
{
    struct cursor ahead = *code;
    for (; *bytes; bytes++)
        if (cursor_unsigned(&ahead, 1) != (uint8_t)*bytes)
            return;
    *code = ahead;
}

/* Where a call of `target` arrives, past a linkage stub; 0 if that is no code. */
static uintptr_t follow_stub(const struct module *module, uintptr_t target)
{
    static const char endbr64[] = "\xf3\x0f\x1e\xfa", bnd[] = "\xf2";
    static const uint16_t jump_through_slot = 0x25ff;
    struct cursor code = module_bytes(module, target, PF_R | PF_X);
    skip_if_next(&code, endbr64);
    skip_if_next(&code, bnd);
    if (cursor_unsigned(&code, sizeof jump_through_slot) != jump_through_slot)
        return code.failed ? 0 : target;
    int32_t distance = (int32_t)cursor_unsigned(&code, sizeof distance);
    struct cursor slot = module_bytes(module, (uintptr_t)code.at + distance, PF_R);
    return cursor_unsigned(&slot, sizeof target);
}

struct call {
    bool is_indirect;
    uintptr_t callee; /* 0 if it is indirect, or no call */
};

static struct call call_before(uintptr_t return_address)
{
    const struct module *module = modules_find_known(return_address);
    if (!module)
        return (struct call){0};
    struct cursor code = module_bytes(module, return_address - LONGEST_CALL_BYTES, PF_R | PF_X);
    cursor_take(&code, LONGEST_CALL_BYTES);
    if (code.failed)
        return (struct call){0};
    int32_t distance;
    memcpy(&distance, code.at - sizeof distance, sizeof distance);
    struct call call = {.callee =
                            code.at[-5] == OPCODE_CALL ? follow_stub(module, return_address + distance) : 0};
    for (unsigned bytes = 2; bytes <= LONGEST_CALL_BYTES && !call.callee; bytes++)
        call.is_indirect |= indirect_call_bytes(code.at - bytes) == bytes;
    return call;
}

/* The start of the function that holds `address`, by its unwind data; 0 if it has none. */
static uintptr_t described_function(uintptr_t address)
{
    const struct module *module = modules_find_known(address);
    struct frame_description description;
    return module && eh_frame_find(module, address, &description) ? description.start : 0;
}

/* Stacks are full of return addresses left by earlier calls. Most of those calls went straight to a function
 * with unwind data, so they are not the one being looked for. */
static bool is_candidate(uintptr_t word)
{
    struct call call = call_before(word);
    return call.is_indirect || (call.callee && !described_function(call.callee));
}

/* Takes `slot` for the place of the lost frame's return address. */
static void assume_return(struct unwinder *unwinder, const struct frame *lost, uintptr_t slot)
{
    struct frame frame = *lost;
    /* If the frame pointer points just below, the caller's was saved there. */
    if (frame.registers[FRAME_POINTER] == slot - sizeof slot)
        stack_read(&unwinder->stack, slot - sizeof slot, &frame.registers[FRAME_POINTER]);
    frame.registers[REGISTER_SP] = slot + sizeof slot;
    frame.address = *(const uintptr_t *)slot - 1;
    unwind_assume(unwinder, &frame);
}

/* The frames of a call that has returned can survive, and lead into the live ones. Where they meet, the
 * caller calls another function than the one below it, as it also does at a tail call. Returns the place on
 * the stack of the first such return address, UINTPTR_MAX if there is none, and 0 if the root is not reached.
 */
static uintptr_t find_seam(struct unwinder *unwinder)
{
    uintptr_t seam = UINTPTR_MAX;
    for (unsigned steps = 0; steps < MAX_TRIAL_STEPS; steps++) {
        uintptr_t inner = unwinder->frame.address;
        enum unwind_step step = unwind_step(unwinder);
        if (step != UNWIND_CALLER)
            return step == UNWIND_ROOT ? seam : 0;
        uintptr_t callee = seam == UINTPTR_MAX ? call_before(unwinder->frame.address + 1).callee : 0;
        if (callee && callee != described_function(inner))
            seam = unwinder->frame.registers[REGISTER_SP] - sizeof seam;
    }
    return 0;
}

/* Of the candidates, takes the innermost among those whose frames fit together furthest. */
static bool search(struct unwinder *unwinder)
{
    const struct frame lost = unwinder->frame;
    uintptr_t start = lost.registers[REGISTER_SP] & -sizeof start, best = 0, best_seam = 0;
    unsigned candidates = 0;
    for (uintptr_t slot = start; slot - start < MAX_SEARCH_BYTES && stack_holds(&unwinder->stack, slot);
         slot += sizeof slot) {
        uintptr_t word;
        if ((best && (best_seam == UINTPTR_MAX || slot > best_seam)) ||
            !stack_read(&unwinder->stack, slot, &word))
            break;
        if (!is_candidate(word))
            continue;
        assume_return(unwinder, &lost, slot);
        uintptr_t seam = find_seam(unwinder);
        if (seam > best_seam) {
            best = slot;
            best_seam = seam;
        }
        if (++candidates == MAX_CANDIDATES)
            break;
    }
    if (best)
        assume_return(unwinder, &lost, best);
    return best;
}

bool unwind_recover(struct unwinder *unwinder)
{
    if (unwinder->rule->form != FORM_MISSING)
        return false;
    /* Unlike a live frame, a stale one may be in a library that another thread is about to unload. */
    uint64_t mask = kernel_block_signals();
    bool found = false;
    if (modules_begin_reading()) {
        found = search(unwinder);
        modules_end_reading();
    }
    kernel_set_signal_mask(mask);
    return found;
}
#else
bool unwind_recover(struct unwinder *unwinder)
{
    (void)unwinder;
    return false;
}
#endif
