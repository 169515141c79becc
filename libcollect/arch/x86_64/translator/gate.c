/* The code that leads into translated code, and out of it to the dispatcher.
 *
 * The dispatcher runs with signals blocked, so a handler finds either native code or a point of the map. A
 * system call leaves the flags alone, and nothing before it touches the program's stack. */
#include "libcollect/arch/x86_64/translator/builder.h"

#include <cpuid.h>
#include <sys/syscall.h>

/* x87, SSE, AVX and AVX-512: all that spot's own code may use. */
#define VECTOR_COMPONENTS 0xe7
#define XSAVE_AREA_BYTES 576

static const enum gpr syscall_gprs[] = {RAX, RCX, RDX, RSI, RDI, R10, R11};
#define SYSCALL_GPRS (sizeof syscall_gprs / sizeof *syscall_gprs)

static const uint32_t default_mxcsr = DEFAULT_MXCSR;
static bool has_xsavec, has_avx;

/* The translator knows the first by its address, so the two must stay apart. */
__asm__(".text\n"
        ".irp name, translator_leave, zone_plain_return\n"
        ".globl \\name\n"
        ".hidden \\name\n"
        ".type \\name, @function\n"
        "\\name:\n"
        ".cfi_startproc\n"
        "ret\n"
        ".cfi_endproc\n"
        ".size \\name, . - \\name\n"
        ".endr\n");

const char *gate_probe(void)
{
    unsigned eax, ebx, ecx = 0, edx;
    __get_cpuid(1, &eax, &ebx, &ecx, &edx);
    if (!(ecx & bit_OSXSAVE))
        return "This processor cannot save its registers with XSAVE, so accesses and FLOPs are missing.";
    has_avx = ecx & bit_AVX;
    has_xsavec = __get_cpuid_count(13, 1, &eax, &ebx, &ecx, &edx) && (eax & bit_XSAVEC);

    /* Without a shadow stack this instruction does nothing. */
    uint64_t shadow_stack = 0;
    __asm__ volatile("rdsspq %0" : "+r"(shadow_stack));
    return shadow_stack ? "The program uses a shadow stack, so it is not translated and accesses and FLOPs "
                          "are missing."
                        : NULL;
}

static void emit_simple(struct code *code, ZydisMnemonic mnemonic)
{
    emit_encoded(code, mnemonic, NO_OPERAND, NO_OPERAND, NO_OPERAND);
}

static void emit_set_signal_mask(struct code *code, const uint64_t *mask, const uint64_t *previous)
{
    emit_constant(code, RAX, SYS_rt_sigprocmask);
    emit_constant(code, RDI, SIG_SETMASK);
    emit_constant(code, RSI, (uintptr_t)mask);
    emit_constant(code, RDX, (uintptr_t)previous);
    emit_constant(code, R10, sizeof *mask);
    emit_syscall(code);
}

static void emit_vector_transfer(struct zone *zone, ZydisMnemonic mnemonic)
{
    emit_constant(&zone->code, RAX, VECTOR_COMPONENTS);
    emit_constant(&zone->code, RDX, 0);
    emit_constant(&zone->code, RCX, (uintptr_t)zone->vector_state);
    emit_encoded(&zone->code, mnemonic, operand_at(RCX, XSAVE_AREA_BYTES), NO_OPERAND, NO_OPERAND);
}

static void emit_dispatch_call(struct zone *zone, unsigned spilled)
{
    struct code *code = &zone->code;
    for (enum gpr gpr = RAX; gpr < GPR_COUNT; gpr++)
        if (!(spilled >> gpr & 1))
            emit_store(code, slot(&zone->spills[gpr]), gpr);
    emit_constant(code, RSP, (uintptr_t)zone->stack_top - sizeof(uint64_t));
    emit_simple(code, ZYDIS_MNEMONIC_PUSHFQ);
    /* The program may have set the flags for direction and for checking alignment. */
    emit_encoded(code, ZYDIS_MNEMONIC_PUSH, operand_constant(0), NO_OPERAND, NO_OPERAND);
    emit_simple(code, ZYDIS_MNEMONIC_POPFQ);
    emit_vector_transfer(zone, has_xsavec ? ZYDIS_MNEMONIC_XSAVEC64 : ZYDIS_MNEMONIC_XSAVE64);
    if (has_avx)
        emit_simple(code, ZYDIS_MNEMONIC_VZEROUPPER);
    emit_constant(code, RAX, (uintptr_t)&default_mxcsr);
    emit_encoded(code, ZYDIS_MNEMONIC_LDMXCSR, operand_at(RAX, sizeof default_mxcsr), NO_OPERAND, NO_OPERAND);

    emit_constant(code, RDI, (uintptr_t)zone);
    emit_constant(code, RAX, (uintptr_t)zone_dispatch);
    emit_call_gpr(code, RAX);

    emit_vector_transfer(zone, ZYDIS_MNEMONIC_XRSTOR64);
    emit_simple(code, ZYDIS_MNEMONIC_POPFQ);
    for (enum gpr gpr = RAX; gpr < GPR_COUNT; gpr++)
        if (!(spilled >> gpr & 1))
            emit_load(code, gpr, slot(&zone->spills[gpr]));
}

static void build_dispatcher(struct zone *zone)
{
    zone->miss = zone->code.at;
    struct block_builder builder = builder_begin(zone, 0, PLACE_KEY, LOOKUP_GPRS | zone->borrowed);
    emit_store(builder.code, slot(&zone->key), RAX);
    emit_store32_constant(builder.code, slot(&zone->exit), EXIT_LOOKUP);
    builder_move_to(&builder, PLACE_EXIT, 0);
    builder_restore(&builder, RAX);
    builder_restore(&builder, RCX);
    builder_restore(&builder, RDX);

    zone->head = zone->code.at;
    borrow_give_back(&builder, ALL_GPRS);

    zone->native_entry = zone->code.at;
    for (size_t i = 0; i < SYSCALL_GPRS; i++)
        builder_spill(&builder, syscall_gprs[i]);
    emit_set_signal_mask(builder.code, &zone->all_signals, &zone->signal_mask);
    emit_dispatch_call(zone, builder.state.spilled);
    emit_set_signal_mask(builder.code, &zone->signal_mask, NULL);
    for (size_t i = 0; i < SYSCALL_GPRS; i++)
        builder_restore(&builder, syscall_gprs[i]);
    borrow_take(&builder, ALL_GPRS, ALL_GPRS);
    emit_jump_through(builder.code, slot(&zone->next));

    zone->native_exit = zone->code.at;
    borrow_give_back(&builder, ALL_GPRS);
    emit_store8_constant(builder.code, slot(&zone->translator.running), false);
    emit_jump_through(builder.code, slot(&zone->pc));
}

/* Called like a function, so the flags are free. The window may have closed since the caller looked. */
static void build_entrance(struct zone *zone)
{
    zone->translator.enter = (void (*)(void))zone->code.at;
    struct block_builder builder = builder_begin(zone, (uintptr_t)zone_plain_return, PLACE_FIXED, 0);
    emit_test8(builder.code, slot(&zone->translator.open), 1);
    uint8_t *is_closed = emit_branch(builder.code, IF_ZERO, NULL);
    emit_store8_constant(builder.code, slot(&zone->translator.running), true);
    borrow_take(&builder, ALL_GPRS, ALL_GPRS);
    branches_emit_return(&builder, 0);

    builder = builder_begin(zone, (uintptr_t)zone_plain_return, PLACE_FIXED, 0);
    emit_aim(is_closed, builder.code->at);
    emit_return(builder.code);
}

void gate_build(struct zone *zone)
{
    build_dispatcher(zone);
    build_entrance(zone);
}
