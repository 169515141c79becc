/* A user's tool, which has only some of the callbacks and so wants fences. */
#include <stdint.h>
#include <stdio.h>

void kokkosp_init_library(int sequence, uint64_t version, uint32_t devices, void *list)
{
    printf("tool starts: %d %lu %u %p\n", sequence, (unsigned long)version, devices, list);
}

void kokkosp_begin_parallel_for(const char *label, uint32_t device, uint64_t *kernel)
{
    static uint64_t kernels;
    *kernel = ++kernels;
    printf("tool sees %s on %u\n", label, device);
}

void kokkosp_end_parallel_for(uint64_t kernel)
{
    printf("tool sees the end of %lu\n", (unsigned long)kernel);
}

void kokkosp_begin_fence(const char *label, uint32_t device, uint64_t *fence)
{
    *fence = device;
    printf("tool sees %s\n", label);
}

void kokkosp_finalize_library(void)
{
    puts("tool ends");
}
