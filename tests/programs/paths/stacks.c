/* Computes on stacks that are hard to unwind. Usage: stacks KIND */
#include "work.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>
#include <unistd.h>

#define WORK_S 0.2

SEPARATE void leaf(void)
{
    compute_for(WORK_S);
}

SEPARATE void pong(int depth);

SEPARATE void ping(int depth)
{
    depth > 0 ? pong(depth - 1) : leaf();
    STAY();
}

SEPARATE void pong(int depth)
{
    ping(depth);
    STAY();
}

static void on_signal(int number)
{
    (void)number;
    leaf();
    STAY();
}

SEPARATE void signalled(void)
{
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = on_signal}, NULL);
    raise(SIGUSR1);
    STAY();
}

static void coroutine_body(void)
{
    leaf();
    STAY();
}

static void run_coroutine(void)
{
    static char stack[1 << 16];
    ucontext_t coroutine, back;
    getcontext(&coroutine);
    coroutine.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    coroutine.uc_link = &back;
    makecontext(&coroutine, coroutine_body, 0);
    swapcontext(&back, &coroutine);
}

SEPARATE void read_clock(void)
{
    for (double end_s = seconds(CLOCK_THREAD_CPUTIME_ID) + WORK_S; seconds(CLOCK_THREAD_CPUTIME_ID) < end_s;)
        for (int i = 0; i < 10000; i++)
            seconds(CLOCK_MONOTONIC);
}

SEPARATE void read_zeros(void)
{
    static char zeros[1 << 20];
    int file = open("/dev/zero", O_RDONLY);
    for (double end_s = seconds(CLOCK_THREAD_CPUTIME_ID) + WORK_S; seconds(CLOCK_THREAD_CPUTIME_ID) < end_s;)
        for (int i = 0; i < 32; i++) /* so that few samples fall on reading the clock */
            if (read(file, zeros, sizeof zeros) < 0)
                return;
}

#ifdef __x86_64__
void undescribed(long steps), misdescribed(long steps);
__asm__(".pushsection .text\n"
        ".type undescribed, @function\n"
        "undescribed: sub $4104, %rsp\n"
        "1: dec %rdi; jnz 1b\n"
        "add $4104, %rsp; ret\n"
        ".size undescribed, . - undescribed\n"
        /* Claims that its frame is at the address in the loop's counter. */
        ".type misdescribed, @function\n"
        "misdescribed: .cfi_startproc; shl $20, %rdi; .cfi_def_cfa %rdi, 8\n"
        "1: sub $0x100000, %rdi; jnz 1b\n"
        "ret; .cfi_endproc\n"
        ".size misdescribed, . - misdescribed\n"
        ".popsection");

SEPARATE void call_assembly(void (*kernel)(long))
{
    kernel(2000000000);
    STAY();
}
#endif

int main(int argc, char **argv)
{
    const char *kind = argc > 1 ? argv[1] : "";
    if (strcmp(kind, "recursion") == 0)
        ping(argc > 2 ? atoi(argv[2]) : 0);
    else if (strcmp(kind, "signal") == 0)
        signalled();
    else if (strcmp(kind, "coroutine") == 0)
        run_coroutine();
    else if (strcmp(kind, "vdso") == 0)
        read_clock();
    else if (strcmp(kind, "kernel") == 0)
        read_zeros();
#ifdef __x86_64__
    else
        call_assembly(strcmp(kind, "undescribed") == 0 ? undescribed : misdescribed);
#endif
    puts("done");
    return 0;
}
