/* The functions of processor.h and signal_frame.h that change the stack pointer. */
    .text
    .globl processor_call_on_stack
    .hidden processor_call_on_stack
    .type processor_call_on_stack, @function
processor_call_on_stack:
    .cfi_startproc
    push %rbp
    .cfi_def_cfa_offset 16
    .cfi_offset %rbp, -16
    mov %rsp, %rbp
    .cfi_def_cfa_register %rbp
    mov %rdx, %rsp
    call *%rsi
    leave
    .cfi_def_cfa %rsp, 8
    ret
    .cfi_endproc
    .size processor_call_on_stack, . - processor_call_on_stack

    .globl signal_frame_enter
    .hidden signal_frame_enter
    .type signal_frame_enter, @function
signal_frame_enter:
    .cfi_startproc
    lea -8(%rdx), %rsp /* the start of the frame: see signal_frame_of() */
    jmp *%r9
    .cfi_endproc
    .size signal_frame_enter, . - signal_frame_enter

    .section .note.GNU-stack, "", %progbits
