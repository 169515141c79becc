/* A program over two libraries, all in one file: build it with -DINNER, with -DOUTER, and with neither.
 * It prints the CPU seconds that it measured in itself, in libouter and in libinner.
 * With -DLAUNCHER it only starts an application that libouter holds. */
#include "work.h"

#include <stdio.h>

void inner_transform(double cpu_s);
void inner_visit(void (*visitor)(void));
void outer_solve(double own_s, double inner_s);
void outer_main(void);
extern double own_s[3];

static inline __attribute__((always_inline)) void work(double *account_s, double cpu_s)
{
    double start_s = seconds(CLOCK_THREAD_CPUTIME_ID);
    compute_for(cpu_s);
    *account_s += seconds(CLOCK_THREAD_CPUTIME_ID) - start_s;
}

#if defined(INNER)

double own_s[3];

static SEPARATE void kernel(double cpu_s)
{
    work(&own_s[2], cpu_s);
}

/* Ends in a jump, as fftw_execute does. */
void inner_transform(double cpu_s)
{
    kernel(cpu_s);
}

void inner_visit(void (*visitor)(void))
{
    visitor();
    STAY();
}

#elif defined(OUTER)

static SEPARATE void smooth(double cpu_s)
{
    work(&own_s[1], cpu_s);
}

void outer_solve(double own_s, double inner_s)
{
    smooth(own_s);
    inner_transform(inner_s); /* from the application */
    STAY();
}

#define LEVEL(name, next)     \
    SEPARATE void name(void)  \
    {                         \
        next;                 \
        __asm__ volatile(""); \
    }
LEVEL(run_force, outer_solve(0.3, 0.2))
LEVEL(run_stage, run_force())
LEVEL(run_step, run_stage())
LEVEL(run_phase, run_step())
LEVEL(run_command, run_phase())
LEVEL(run_script, run_command())
LEVEL(run_input, run_script())
LEVEL(outer_main, run_input())

#elif defined(LAUNCHER)

int main(void)
{
    outer_main();
    return 0;
}

#else

static SEPARATE void visit(void)
{
    work(&own_s[0], 0.2);
}

static SEPARATE void advance(void)
{
    outer_solve(0.3, 0.4); /* through outer */
    STAY();
}

static SEPARATE void filter(void)
{
    inner_transform(0.1);
    STAY();
}

int main(void)
{
    advance();
    filter();
    inner_visit(visit);
    printf("%f %f %f\n", own_s[0], own_s[1], own_s[2]);
    return 0;
}

#endif
