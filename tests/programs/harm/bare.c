/* Uses the loader but not libc, and takes the thread pointer for itself, as Go does without cgo. */
#include <asm/prctl.h>
#include <sys/syscall.h>

static void call_kernel(long number, long first, long second)
{
    __asm__ volatile("syscall" : "+a"(number) : "D"(first), "S"(second) : "rcx", "r11", "memory");
}

void _start(void)
{
    static volatile long sum;
    call_kernel(SYS_arch_prctl, ARCH_SET_FS, 0);
    for (long i = 0; i < 100000000; i++)
        sum += i;
    call_kernel(SYS_exit_group, 5, 0);
}
