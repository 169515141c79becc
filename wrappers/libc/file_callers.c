#include "wrappers/libc/file_callers.h"

#include "libcollect/io/io.h"

#include <string.h>

#define RING_SETUP "io_uring_queue_init"

bool file_callers_need(const char *name)
{
    static const char *const others[] = {"fclose", "pclose",     "closedir",    "dup2",
                                         "dup3",   "lio_listio", "lio_listio64"};
    FOR_EACH_REGISTERED (file_functions, function)
        if ((*function)->name[0] == name[0] && strcmp((*function)->name, name) == 0)
            return true;
    for (size_t i = 0; i < sizeof others / sizeof *others; i++)
        if (strcmp(others[i], name) == 0)
            return true;
    return strncmp(name, "aio_", strlen("aio_")) == 0;
}

static bool replaces_calls(const struct dynamic *file)
{
    return (dynamic_find(file, "write") || dynamic_find(file, "read")) && !dynamic_find(file, "__sigaction");
}

void file_callers_examine(const struct dynamic *file)
{
    static bool has_liburing, has_replacer;
    has_liburing = has_liburing || dynamic_find(file, RING_SETUP);
    has_replacer = has_replacer || replaces_calls(file);
    struct reference reference;
    for (size_t position = 0;
         (has_liburing || has_replacer) && dynamic_next_reference(file, &position, &reference);) {
        if (reference.symbol->st_shndx != SHN_UNDEF)
            continue;
        /* liburing calls the kernel itself. libfabric, which MPI loads, has rings only for its sockets. */
        if (strncmp(reference.name, RING_SETUP, strlen(RING_SETUP)) == 0 && !dynamic_find(file, "fi_getinfo"))
            io_note_gap(IO_GAP_RAW_CALLS);
        /* It was linked to a sanitizer's or a tool's function, and spot's wrapper has libc's version. */
        if ((strcmp(reference.name, "read") == 0 || strcmp(reference.name, "write") == 0) &&
            !dynamic_has_version(file, reference.symbol))
            io_note_gap(IO_GAP_DISPLACED);
    }
}
