/* Computes for a fifth of a second of CPU time, nearly all of it in churn(). */
#include <time.h>

__attribute__((noinline)) void churn(void)
{
    for (volatile int i = 0; i < 1000000; i++)
        ;
}

int main(void)
{
    while (clock() < CLOCKS_PER_SEC / 5)
        churn();
}
