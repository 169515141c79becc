/* Memory from each of libc's allocators, on lines that are marked with a name and the most bytes held at a
 * time. */
#define _GNU_SOURCE
#include <malloc.h>
#include <stdlib.h>
#include <sys/mman.h>

#define MAP(bytes) mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)

/* Many times, so that the sampled lines cannot miss it. */
__attribute__((noipa)) static void *use(void *memory, size_t bytes)
{
    for (size_t i = 0; i < 4 * bytes; i += 8)
        ((volatile char *)memory)[i % bytes] = 1;
    return memory;
}

static void each_allocator(void)
{
    void *memory = NULL;
    free(use(calloc(1250, 8), 10000));            /* allocator: calloc 10000 */
    free(use(memalign(256, 20000), 20000));       /* allocator: memalign 20000 */
    free(use(aligned_alloc(64, 32000), 32000));   /* allocator: aligned_alloc 32000 */
    free(use(valloc(40000), 40000));              /* allocator: valloc 40000 */
    if (posix_memalign(&memory, 128, 50000) == 0) /* allocator: posix_memalign 50000 */
        use(memory, 50000);
    memory = use(realloc(memory, 60000), 60000); /* allocator: realloc 60000 */
    free(memory);
    memory = use(MAP(81920), 81920);                                     /* allocator: mmap 81920 */
    memory = use(mremap(memory, 81920, 163840, MREMAP_MAYMOVE), 163840); /* allocator: mremap 163840 */
    munmap(memory, 163840);
}

/* The count is unknown to the compiler, which would otherwise make several calls of one. */
__attribute__((noipa)) static void again_and_again(int count)
{
    void *held[count], *grown = NULL;
    for (int i = 0; i < count; i++)
        free(use(malloc(10000), 10000)); /* repeated: freed 10000 */
    for (int i = 0; i < count; i++)
        held[i] = use(malloc(10000), 10000); /* repeated: held 50000 */
    for (int i = 0; i < count; i++)
        free(held[i]);
    for (size_t bytes = 10000; bytes <= 10000U * count; bytes += 10000)
        grown = use(realloc(grown, bytes), bytes); /* repeated: grown 50000 */
    free(grown);
    for (int i = 0; i < count; i++)
        munmap(use(MAP(81920), 81920), 81920); /* repeated: unmapped 81920 */
}

int main(void)
{
    each_allocator();
    again_and_again(5);
    return 0;
}
