/* Code that is hard to count from windows. Usage: estimates SCENE FLOPS. Each scene does that many. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#define ROUTINES 6000
#define STATEMENTS 20000
#define TEXT(number) #number
#define REPEAT(number) ".rept " TEXT(number) "\n"

/* `routines` lists small functions of 8 FLOPs and 6 blocks each. `straight` has no branch. */
__asm__(".pushsection .data\nroutines:\n.text\n" REPEAT(ROUTINES) //
        "1: .cfi_startproc\n pxor %xmm0, %xmm0\n mov $4, %eax\n"
        "2: addsd %xmm0, %xmm0\n test $1, %al\n jz 3f\n nop\n"
        "3: mulsd %xmm0, %xmm0\n dec %eax\n jnz 2b\n ret\n .cfi_endproc\n"
        ".data\n .quad 1b\n .text\n.endr\n"
        "straight: .cfi_startproc\n" REPEAT(STATEMENTS) //
        " movsd (%rdi), %xmm0\n addsd 8(%rdi), %xmm0\n movsd %xmm0, 16(%rdi)\n.endr\n"
        " ret\n .cfi_endproc\n.popsection\n");
extern void (*const routines[ROUTINES])(void);
void straight(double *three);

static volatile double mass[4], speed[4], energy[4];
static long flops;

static void *large(void *unused)
{
    for (long round = flops / (8L * ROUTINES); round > 0; round--)
        for (int i = 0; i < ROUTINES; i++)
            routines[i]();
    return unused;
}

static void *long_block(void *unused)
{
    double three[3] = {0};
    for (long round = flops / STATEMENTS; round > 0; round--)
        straight(three);
    return unused;
}

static __attribute__((noinline)) void update_globals(void)
{
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++)
        energy[i] = mass[i] * speed[i] + mass[3 - i];
}

static void *globals(void *unused)
{
    for (long round = flops / 8; round > 0; round--)
        update_globals();
    return unused;
}

#define SHORT_FLOPS 400000

static void *short_life(void *unused)
{
    double x = mass[0];
    for (int i = 0; i < SHORT_FLOPS / 2; i++)
        x = x * 0.5 + 1;
    energy[0] = x;
    return unused;
}

static void in_thread(void *(*body)(void *))
{
    pthread_t thread;
    if (pthread_create(&thread, NULL, body, NULL) || pthread_join(thread, NULL))
        exit(1);
}

static void *short_threads(void *unused)
{
    for (long round = flops / SHORT_FLOPS; round > 0; round--)
        in_thread(short_life);
    return unused;
}

static void *made_at_run_time(void *unused)
{
    /* 1: addsd %xmm0, %xmm0; dec %rdi; jnz 1b; ret */
    static const unsigned char loop[] = {0xf2, 0x0f, 0x58, 0xc0, 0x48, 0xff, 0xcf, 0x75, 0xf7, 0xc3};
    void *code =
        mmap(NULL, sizeof loop, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (code == MAP_FAILED)
        exit(1);
    memcpy(code, loop, sizeof loop);
    ((void (*)(long, double))code)(flops, 0);
    return unused;
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void *(*body)(void *);
    } scenes[] = {{"large", large},
                  {"long-block", long_block},
                  {"globals", globals},
                  {"short-threads", short_threads},
                  {"made-at-run-time", made_at_run_time}};
    for (size_t i = 0; argc == 3 && i < sizeof scenes / sizeof *scenes; i++) {
        if (strcmp(argv[1], scenes[i].name) == 0) {
            flops = strtol(argv[2], NULL, 10);
            /* A thread's translator starts smaller than the main thread's. */
            in_thread(scenes[i].body);
            return 0;
        }
    }
    fputs("Usage: estimates SCENE FLOPS\n", stderr);
    return 2;
}
