/* A tool that replaces write(), and finds the next one as sanitizers do. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <unistd.h>

ssize_t write(int file, const void *data, size_t bytes)
{
    return ((__typeof__(&write))dlsym(RTLD_NEXT, "write"))(file, data, bytes);
}
