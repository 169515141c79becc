#include "libcollect/base/program.h"

#include "libcollect/base/kernel.h"

#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>

#define EXECUTABLE "/proc/self/exe"

static char path[PATH_MAX];
static bool is_run_by_loader;

/* If this line of /proc/self/maps is about `address`, the path on it; else NULL. */
static const char *path_if_mapped(const char *line, uintptr_t address)
{
    char *rest;
    uintptr_t low = strtoul(line, &rest, 16);
    return *rest == '-' && low <= address && address < strtoul(rest + 1, NULL, 16) ? strchr(line, '/') : NULL;
}

static void find_mapped_file(uintptr_t address)
{
    long list = KERNEL(openat, AT_FDCWD, "/proc/self/maps", O_RDONLY | O_CLOEXEC);
    char chunk[512] = "";
    const char *found = NULL;
    size_t length = 0;
    for (long got; !found && (got = KERNEL(read, list, chunk, sizeof chunk)) > 0;)
        for (long i = 0; !found && i < got; i++) {
            path[length] = chunk[i];
            if (chunk[i] == '\n') {
                path[length] = '\0';
                length = 0;
                found = path_if_mapped(path, address);
            } else if (length < sizeof path - 1)
                length++;
        }
    KERNEL(close, list);
    memmove(path, found ? found : "", found ? strlen(found) + 1 : 1);
}

void program_find(void)
{
    /* The kernel then loads no interpreter, and the loader puts the program's entry in place of its own. */
    is_run_by_loader = !getauxval(AT_BASE);
    if (is_run_by_loader)
        find_mapped_file(getauxval(AT_ENTRY));
    else
        KERNEL(readlinkat, AT_FDCWD, EXECUTABLE, path, sizeof path - 1);
}

const char *program_path(void)
{
    return path;
}

const char *program_file(void)
{
    return is_run_by_loader ? path : EXECUTABLE;
}

/* The loader's name and options. All of those that go on to run a program take a value, but for two. */
static size_t loader_bytes(const char *words, size_t bytes)
{
    size_t at = strlen(words) + 1;
    while (at < bytes && strncmp(words + at, "--", 2) == 0) {
        const char *option = words + at;
        at += strlen(option) + 1;
        if (strcmp(option, "--") == 0)
            break;
        if (at < bytes && strcmp(option, "--inhibit-cache") != 0)
            at += strlen(words + at) + 1;
    }
    return at < bytes ? at : bytes;
}

size_t program_read_arguments(char *words, size_t size)
{
    long bytes = kernel_read_file("/proc/self/cmdline", words, (long)size);
    if (bytes <= 0)
        return 0;
    size_t skipped = is_run_by_loader ? loader_bytes(words, bytes) : 0;
    memmove(words, words + skipped, bytes - skipped);
    return bytes - skipped;
}
