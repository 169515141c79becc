/* Where a stub jumps, with its detour pushed. Calls detour_arrive(detour) and goes to the address that it returns,
 * with every register kept: a compiler that sees a function's body may rely on any of them. */

/* x87, SSE, AVX and AVX-512. Nothing that runs here touches other state. */
#define COMPONENTS 0xe7
#define STATE_BYTES 2688
#define HEADER_OFFSET 512

    .text
    .globl detour_landing
    .hidden detour_landing
    .type detour_landing, @function
detour_landing:
    .cfi_startproc
    .cfi_def_cfa_offset 16
    endbr64
    push %rbp
    .cfi_def_cfa_offset 24
    .cfi_offset %rbp, -24
    mov %rsp, %rbp
    .cfi_def_cfa_register %rbp
    .irp name, rax, rcx, rdx, rsi, rdi, r8, r9, r10, r11
    push %\name
    .endr
    sub $STATE_BYTES, %rsp
    and $-64, %rsp

    cmpb $0, detour_has_xsave(%rip)
    je 1f
    .irp word, 0, 1, 2, 3, 4, 5, 6, 7
    movq $0, HEADER_OFFSET + 8 * \word(%rsp)
    .endr
    mov $COMPONENTS, %eax
    xor %edx, %edx
    xsave64 (%rsp)
    jmp 2f
1:  fxsave64 (%rsp)

2:  mov 8(%rbp), %rdi
    call *detour_arrive(%rip)
    mov %rax, 8(%rbp)

    cmpb $0, detour_has_xsave(%rip)
    je 3f
    mov $COMPONENTS, %eax
    xor %edx, %edx
    xrstor64 (%rsp)
    jmp 4f
3:  fxrstor64 (%rsp)

4:  lea -9 * 8(%rbp), %rsp
    .irp name, r11, r10, r9, r8, rdi, rsi, rdx, rcx, rax
    pop %\name
    .endr
    pop %rbp
    .cfi_def_cfa %rsp, 16
    .cfi_restore %rbp
    /* A jump and not a return, which a shadow stack would refuse. Signals spare the word below the stack. */
    lea 8(%rsp), %rsp
    .cfi_def_cfa_offset 8
    jmp *-8(%rsp)
    .cfi_endproc
    .size detour_landing, . - detour_landing

    .section .note.GNU-stack, "", %progbits
