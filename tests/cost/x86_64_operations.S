/* Instructions, each with what the manual says of it, for operation_test.c. They are never run.
 *
 * A description has the kind; the traits; the bytes of a vector and of a floating-point element, if any; and
 * the registers that it reads (<), writes (>), forms an address from (@) and adds or divides by (*). */
    .intel_syntax noprefix

    .macro means instruction, description
    .pushsection .text
1:  \instruction
    .popsection
    .pushsection .rodata
2:  .asciz "\instruction"
3:  .asciz "\description"
    .popsection
    .quad 1b, 2b, 3b
    .endm

    .data
    .balign 8
    .globl known_operations
known_operations:

/* Integers */
means "mov rax, rbx",                  "move <rbx >rax"
means "mov eax, 7",                    "move >rax"
means "mov rax, [rdi + 8 * rcx]",      "move loads >rax @rcx,rdi"
means "mov [rdi], r9d",                "move stores <r9 @rdi"
means "movzx eax, byte ptr [rsi]",     "move loads >rax @rsi"
means "movsxd rax, edx",               "move <rdx >rax"
means "add rax, 8",                    "integer <rax >rax,flags *rax"
means "add eax, [rdi]",                "integer loads <rax >rax,flags @rdi *rax"
means "add [rdi], ecx",                "integer loads stores <rcx >flags @rdi *rcx"
means "add rax, rax",                  "integer <rax >rax,flags"
means "sub rax, rbx",                  "integer <rax,rbx >rax,flags *rax"
means "inc r10",                       "integer <r10 >r10,flags *r10"
means "adc rax, rbx",                  "integer <rax,rbx,flags >rax,flags"
means "xor eax, ebx",                  "integer <rax,rbx >rax,flags"
means "shl rax, 3",                    "integer <rax >rax,flags"
means "cmp rax, rdx",                  "integer <rax,rdx >flags"
means "lea rax, [rbx + rcx + 4]",      "integer <rcx,rbx >rax *rcx,rbx"
means "lea rdi, [rdi + 8 * rax]",      "integer <rax,rdi >rdi *rdi"
means "lea rax, [rax + 2 * rax]",      "integer <rax >rax"
means "lea rax, [rax + rax]",          "integer <rax >rax"
means "cmovl rax, rbx",                "integer <rax,rbx,flags >rax"
means "cmovg eax, [rsi]",              "integer loads <rax,flags >rax @rsi"
means "imul rax, rbx",                 "integer-multiply <rax,rbx >rax,flags"
means "imul eax, ebx, 31",             "integer-multiply <rbx >rax,flags"
means "mul rcx",                       "integer-multiply <rax,rcx >rax,rdx,flags"
means "div rcx",                       "integer-divide <rax,rcx,rdx >rax,rdx,flags *rcx"
means "idiv dword ptr [rsi]",          "integer-divide loads <rax,rdx >rax,rdx,flags @rsi"

/* What only clears or sets a register needs nothing. A floating-point x - x does, for it may be NaN. */
means "xor eax, eax",                  "move >rax,flags"
means "sub rcx, rcx",                  "move >rcx,flags"
means "pxor xmm3, xmm3",               "move >v3"
means "vxorpd xmm0, xmm1, xmm1",       "move >v0"
means "vpxord zmm20, zmm20, zmm20",    "move >v20"
means "pcmpeqd xmm2, xmm2",            "move >v2"
means "vxorpd ymm0, ymm0, ymm1",       "integer vector=32 <v0,v1 >v0"
means "subsd xmm0, xmm0",              "add element=8 <v0 >v0"

/* The stack, constants, atomics and jumps */
means "push rbx",                      "move stores local <rbx @rsp"
means "pop r12",                       "move loads local >r12 @rsp"
means "mov [rsp + 16], rax",           "move stores local <rax @rsp"
means "mov eax, [rbp - 20]",           "move loads local >rax @rbp"
means "mov eax, [rsp + 4 * rcx]",      "move loads >rax @rcx,rsp"
means "mulsd xmm0, [rip + 64]",        "multiply loads local element=8 <v0 >v0"
means "lock add [rdi], rax",           "integer loads stores atomic <rax >flags @rdi *rax"
means "lock cmpxchg [rdi], rcx",       "integer loads stores atomic <rax,rcx >rax,flags @rdi"
means "xchg [rdi], rax",               "integer loads stores atomic <rax >rax @rdi"
means "xchg rbx, rcx",                 "integer <rcx,rbx >rcx,rbx"
means "jne .",                         "branch <flags"
means "jmp rax",                       "jump <rax"
means "ret",                           "jump loads local @rsp"
means "call rbx",                      "call stores local <rbx >all-but:rbx,rsp,rbp,r12,r13,r14,r15 @rsp"
means "nop",                           "nothing"
means "nop dword ptr [rax + rax]",     "nothing"
means ".byte 0x06",                    "nothing"

/* SSE */
means "movsd xmm0, [rdi]",             "move loads >v0 @rdi"
means "movups [rdi], xmm1",            "move stores vector=16 <v1 @rdi"
means "addsd xmm0, xmm1",              "add element=8 <v0,v1 >v0 *v0,v1"
means "addsd xmm0, xmm0",              "add element=8 <v0 >v0"
means "addps xmm0, [rdi]",             "add loads vector=16 element=4 <v0 >v0 @rdi *v0"
means "subss xmm0, xmm1",              "add element=4 <v0,v1 >v0 *v0"
means "mulpd xmm2, xmm3",              "multiply vector=16 element=8 <v2,v3 >v2"
means "divsd xmm0, xmm1",              "divide element=8 <v0,v1 >v0 *v1"
means "divps xmm0, [rsi]",             "divide loads vector=16 element=4 <v0 >v0 @rsi"
means "sqrtpd xmm0, xmm1",             "root vector=16 element=8 <v1 >v0"
means "maxss xmm0, xmm1",              "extreme element=4 <v0,v1 >v0"
means "comisd xmm0, xmm1",             "convert <v0,v1 >flags"
means "cmpltpd xmm0, xmm1",            "convert vector=16 <v0,v1 >v0"
means "cvttsd2si eax, xmm0",           "convert <v0 >rax"
means "cvtdq2pd xmm0, xmm1",           "convert vector=16 <v1 >v0"
means "unpckhpd xmm0, xmm1",           "shuffle vector=16 <v0,v1 >v0"
means "pshufd xmm0, xmm1, 78",         "shuffle vector=16 <v1 >v0"
means "movhpd xmm0, [rdi]",            "shuffle loads vector=16 <v0 >v0 @rdi"
means "paddd xmm0, xmm1",              "integer vector=16 <v0,v1 >v0 *v0,v1"
means "pminsd xmm0, xmm1",             "integer vector=16 <v0,v1 >v0"
means "pmulld xmm0, xmm1",             "integer-multiply vector=16 <v0,v1 >v0"

/* AVX and AVX2 */
means "vaddpd ymm0, ymm1, ymm2",       "add vector=32 element=8 <v1,v2 >v0 *v1,v2"
means "vsubsd xmm0, xmm1, xmm2",       "add element=8 <v1,v2 >v0 *v1"
means "vsubps ymm0, ymm1, [rdi]",      "add loads subtracts vector=32 element=4 <v1 >v0 @rdi *v1"
means "vdivpd ymm0, ymm1, ymm2",       "divide vector=32 element=8 <v1,v2 >v0 *v2"
means "vpsubq ymm0, ymm1, ymm2",       "integer vector=32 <v1,v2 >v0 *v1"
means "vextractf128 xmm0, ymm1, 1",    "shuffle vector=32 <v1 >v0"
means "vpermpd ymm0, ymm1, 27",        "shuffle vector=32 <v1 >v0"
means "vmaskmovpd ymm0, ymm1, [rdi]",  "move loads vector=32 <v1 >v0 @rdi"
means "vgatherdpd ymm0, [rdi + 8 * xmm1], ymm2", "move loads vector=32 <v0,v2 >v0,v2 @rdi,v1"

/* The digits of an FMA name the two factors and then the summand. */
means "vfmadd231sd xmm0, xmm1, xmm2",  "fma element=8 <v0,v1,v2 >v0 *v0"
means "vfmadd132sd xmm0, xmm1, xmm2",  "fma element=8 <v0,v1,v2 >v0 *v1"
means "vfmadd213ps ymm0, ymm1, ymm2",  "fma vector=32 element=4 <v0,v1,v2 >v0 *v2"
means "vfmadd213pd ymm0, ymm1, [rdi]", "fma loads vector=32 element=8 <v0,v1 >v0 @rdi"
means "vfmadd231pd ymm0, ymm1, [rdi]", "fma loads vector=32 element=8 <v0,v1 >v0 @rdi *v0"
means "vfnmadd231sd xmm0, xmm1, xmm2", "fma element=8 <v0,v1,v2 >v0 *v0"
means "vfmsub231sd xmm0, xmm1, xmm2",  "fma element=8 <v0,v1,v2 >v0"
means "vfmaddsub231pd ymm0, ymm1, ymm2", "fma vector=32 element=8 <v0,v1,v2 >v0"
means "vfmadd231sd xmm0, xmm0, xmm1",  "fma element=8 <v0,v1 >v0"
means "vfmadd132sd xmm0, xmm0, [rdi]", "fma loads element=8 <v0 >v0 @rdi"

/* AVX-512. A mask that merges keeps part of the old value, and one that zeroes does not. */
means "vmulpd zmm16, zmm17, zmm31",    "multiply vector=64 element=8 <v17,v31 >v16"
means "vmulpd zmm0{k1}, zmm1, zmm2",   "multiply vector=64 element=8 <v0,v1,v2,k1 >v0"
means "vmulpd zmm0{k1}{z}, zmm1, zmm2", "multiply vector=64 element=8 <v1,v2,k1 >v0"
means "vaddps zmm0{k2}, zmm0, zmm1",   "add vector=64 element=4 <v0,v1,k2 >v0 *v0,v1"
means "vpaddd zmm0{k2}, zmm0, zmm1",   "integer vector=64 <v0,v1,k2 >v0 *v0,v1"
means "vsubpd zmm0{k2}{z}, zmm1, zmm2", "add vector=64 element=8 <v1,v2,k2 >v0 *v1"
means "vdivpd zmm0{k3}, zmm1, zmm2",   "divide vector=64 element=8 <v0,v1,v2,k3 >v0 *v2"
means "vfmadd231pd zmm0{k1}, zmm1, zmm2", "fma vector=64 element=8 <v0,v1,v2,k1 >v0 *v0"
means "vaddpd zmm0, zmm1, qword ptr [rdi]{1to8}", "add loads vector=64 element=8 <v1 >v0 @rdi *v1"
means "vcmpltpd k1, zmm0, zmm1",       "convert vector=64 <v0,v1 >k1"
means "vmovupd [rdi]{k1}, zmm0",       "move stores vector=64 <v0,k1 @rdi"
means "kandw k1, k2, k3",              "integer <k2,k3 >k1"
means "vgatherqpd zmm0{k1}, [rdi + 8 * zmm1]", "move loads vector=64 <v0,k1 >v0,k1 @rdi,v1"
means "vscatterqpd [rdi + 8 * zmm1]{k1}, zmm0", "move stores vector=64 <v0,k1 >k1 @rdi,v1"

/* The x87 stack is one register, and has no elements that a vector could hold. */
means "fld qword ptr [rdi]",           "move loads >x87 @rdi"
means "fstp tbyte ptr [rdi]",          "move stores <x87 @rdi"
means "fxch st(1)",                    "move <x87 >x87"
means "faddp st(1), st",               "add <x87 >x87"
means "fmul qword ptr [rsi]",          "multiply loads <x87 >x87 @rsi"
means "fdivp st(1), st",               "divide <x87 >x87 *x87"
means "fsqrt",                         "root <x87 >x87"

    .quad 0
    .section .note.GNU-stack, "", @progbits
