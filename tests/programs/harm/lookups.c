/* Finds functions as libraries that hook memory do, and hooks munmap() by overwriting its code as UCX does.
 */
#include "scene.h"

#include <dlfcn.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

static volatile int unmappings;

static int count_unmapping(void *address, size_t bytes)
{
    unmappings++;
    return (int)syscall(SYS_munmap, address, bytes);
}

static void hook_munmap(void)
{
    /* mov $target, %rax; jmp *%rax */
    struct __attribute__((packed)) {
        uint16_t move;
        int (*target)(void *, size_t);
        uint16_t jump;
    } jump = {0xb848, count_unmapping, 0xe0ff};
    char *code = dlsym(RTLD_DEFAULT, "munmap"), *page = code - (uintptr_t)code % 4096;
    mprotect(page, 8192, PROT_READ | PROT_WRITE | PROT_EXEC);
    memcpy(code, &jump, sizeof jump);
    mprotect(page, 8192, PROT_READ | PROT_EXEC);
    void *volatile block = malloc(64 << 20);
    free(block);
    munmap(mmap(NULL, 1, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), 1);
    printf("%d unmappings\n", unmappings);
}

static void name_libraries(void)
{
    for (const char *const *name = (const char *[]){"mmap", "mmap64", "munmap", "mremap", "syscall",
                                                    "GOMP_parallel", "omp_set_lock", NULL};
         *name; name++) {
        Dl_info place = {.dli_fname = "none"};
        void *function = dlsym(RTLD_DEFAULT, *name);
        if (function)
            dladdr(function, &place);
        printf("%s: %s\n", *name, place.dli_fname);
    }
}

int main(int argc, char **argv)
{
    return play((struct scene[]){{"hook-munmap", hook_munmap}, {"name-libraries", name_libraries}, {0}},
                argv[argc > 1]);
}
