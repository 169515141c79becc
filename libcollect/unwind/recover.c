#include "libcollect/unwind/recover.h"

#include "libcollect/arch/opcodes.h"
#include "libcollect/base/kernel.h"
#include "libcollect/unwind/linkage.h"

/* BLAS kernels keep buffers of up to 32 KiB between themselves and their return address. */
#define MAX_SEARCH_BYTES (64U * 1024)
/* These bound the time that a search may take. */
#define MAX_CANDIDATES 16
#define MAX_TRIAL_STEPS 256

struct seen_call {
    bool is_indirect;
    uintptr_t callee; /* 0 if it is indirect, or no call */
};

static struct seen_call call_before(uintptr_t return_address)
{
    const struct module *module = modules_find_known(return_address);
    if (!module)
        return (struct seen_call){0};
    struct cursor segment =
        cursor_over_code(module, return_address - OPCODES_LOOK_BACK_BYTES, OPCODES_LOOK_BACK_BYTES);
    struct cursor code = cursor_take(&segment, OPCODES_LOOK_BACK_BYTES);
    if (code.failed)
        return (struct seen_call){0};
    uintptr_t target = opcodes_call_before(code.at, code.end).address;
    uintptr_t callee = target ? linkage_follow_stub(module, target) : 0;
    return (struct seen_call){!callee && opcodes_indirect_call_before(code.at, code.end), callee};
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
    struct seen_call call = call_before(word);
    return call.is_indirect || (call.callee && !described_function(call.callee));
}

/* Takes `slot` for the place of the lost frame's return address. */
static void assume_return(struct unwinder *unwinder, const struct stack_frame *lost, uintptr_t slot)
{
    struct stack_frame frame = *lost;
    /* If the frame pointer points just below, the caller's was saved there. */
    if (frame.registers[REGISTER_FP] == slot - sizeof slot)
        stack_read(&unwinder->stack, slot - sizeof slot, &frame.registers[REGISTER_FP]);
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
    const struct stack_frame lost = unwinder->frame;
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

bool recover_frame(struct unwinder *unwinder)
{
    if (!CALLS_PUSH_RETURN_ADDRESS || unwinder->rule->form != FORM_MISSING)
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
