/* Tells which MPI and OpenMP functions it can find, by weak reference and by dlsym. */
#include <dlfcn.h>
#include <stdio.h>

#define PROBE(name)                                      \
    extern int(name)(void) __attribute__((weak));        \
    static int (*volatile stored_##name)(void) = (name); \
    printf("%s %d %d %d\n", #name, (name) != NULL, stored_##name != NULL, dlsym(RTLD_DEFAULT, #name) != NULL)

int main(void)
{
    PROBE(MPI_Init);
    PROBE(PMPI_Send);
    PROBE(MPI_Send_c);
    PROBE(mpi_init_);
    PROBE(GOMP_barrier);
    return 0;
}
