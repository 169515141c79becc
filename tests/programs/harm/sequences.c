/* A restartable sequence that waits for a signal, and so must always end in its abort handler. */
#include "scene.h"

#include <signal.h>
#include <sys/rseq.h>
#include <sys/time.h>

#ifndef PLACE
#define PLACE ".data"
#endif

static volatile int signals;

static void count_signal(int number)
{
    (void)number;
    signals++;
}

/* Spins in the sequence until a signal has come. 1 if the kernel cut that short. */
__attribute__((noinline)) static int is_restarted(struct rseq *area)
{
    int restarted = 0, before = signals;
    __asm__ volatile(".pushsection " PLACE "\n"
                     ".balign 32\n"
                     "3: .long 0, 0\n"
                     ".quad 1f, 2f - 1f, 4f\n"
                     ".popsection\n"
                     "lea 3b(%%rip), %%rax\n"
                     "mov %%rax, %1\n"
                     "1: cmp %2, %3\n"
                     "je 1b\n"
                     "2: jmp 5f\n"
                     ".long 0x53053053\n"
                     "4: inc %0\n"
                     "5:"
                     : "+r"(restarted), "=m"(area->rseq_cs)
                     : "r"(before), "m"(signals)
                     : "rax", "cc");
    return restarted;
}

static void restart(void)
{
    volatile double total = 0;
    for (int i = 0; i < 1000000; i++)
        total += 0.5;
    int restarts = 0;
    signal(SIGALRM, count_signal);
    for (int round = 0; __rseq_size && round < 20; round++) {
        burn(0.005);
        /* Preemption just before the sequence makes the kernel forget it, so a round has a few tries. */
        int restarted = 0;
        for (int try = 0; try < 3 && !restarted; try++) {
            setitimer(ITIMER_REAL, &(struct itimerval){{0, 200}, {0, 200}}, NULL);
            restarted = is_restarted((struct rseq *)((char *)__builtin_thread_pointer() + __rseq_offset));
            setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
        }
        restarts += restarted;
    }
    printf("%d of 20 restarted\n", restarts);
}

int main(int argc, char **argv)
{
    return play((struct scene[]){{"restart", restart}, {0}}, argv[argc > 1]);
}
