#include "libcollect/lifecycle/company.h"

#include "libcollect/base/decimal.h"
#include "libcollect/base/dynamic.h"
#include "libcollect/base/interpose.h"
#include "libcollect/base/kernel.h"
#include "libcollect/base/memory.h"
#include "libcollect/state/process.h"
#include "libcollect/state/restraint.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* A sanitizer has reserved more address space than this before any constructor runs. */
#define SHADOW_BYTES (1ULL << 40)

static struct link_map *unnamed_map;
static char *own_name;

/* Runs before libspot's calls into libc are bound. */
static bool names_address_sanitizer(const char *path)
{
    for (; *path; path++) {
        const char *wanted = "asan", *at = path;
        while (*wanted && *at == *wanted)
            at++, wanted++;
        if (!*wanted)
            return true;
    }
    return false;
}

static void do_nothing(void)
{
}

/* AddressSanitizer's library refuses to start unless it is the first with a name, lest malloc() pass it by.
 * spot passes every call on, so it goes without a name until its own start. Only the resolver of an indirect
 * function runs early enough, as the loader relocates libspot. */
__attribute__((used)) static void (*step_behind_address_sanitizer(void))(void)
{
    for (struct link_map *map = _r_debug.r_map, *own = NULL; map && !unnamed_map; map = map->l_next) {
        if (interpose_is_own(map->l_ld)) {
            own = map;
        } else if (own && names_address_sanitizer(map->l_name)) {
            unnamed_map = own;
            own_name = own->l_name;
            own->l_name = "";
        }
    }
    return do_nothing;
}

static void be_resolved(void) __attribute__((ifunc("step_behind_address_sanitizer")));

void company_start(void)
{
    be_resolved();
    if (unnamed_map)
        unnamed_map->l_name = own_name;
}

bool company_is_valgrind(void)
{
    for (const struct link_map *map = _r_debug.r_map; map; map = map->l_next)
        if (strstr(map->l_name, "/vgpreload_core-"))
            return true;
    return false;
}

static bool has_debugger(void)
{
    /* These pass signals on and leave the code alone. */
    static const char *const bystanders[] = {"strace\n", "proot\n"};
    char text[2048], path[64];
    const char *field =
        kernel_read_file("/proc/self/status", text, sizeof text) > 0 ? strstr(text, "\nTracerPid:") : NULL;
    long tracer = field ? strtol(field + strlen("\nTracerPid:"), NULL, 10) : 0;
    if (!tracer)
        return false;
    stpcpy(decimal_write(stpcpy(path, "/proc/"), tracer), "/comm");
    kernel_read_file(path, text, sizeof text);
    for (size_t i = 0; i < sizeof bystanders / sizeof *bystanders; i++)
        if (strcmp(text, bystanders[i]) == 0)
            return false;
    return true;
}

static int read_first(struct dl_phdr_info *file, size_t size, void *dynamic)
{
    (void)size;
    *(struct dynamic *)dynamic = dynamic_read(file->dlpi_addr, file->dlpi_phdr, file->dlpi_phnum);
    return 1;
}

static uint64_t bytes_beside(const struct dynamic *executable)
{
    uint64_t bytes = memory_of_process().mapped_bytes;
    for (int i = 0; i < executable->header_count; i++)
        if (executable->headers[i].p_type == PT_LOAD)
            bytes -= MIN(bytes, executable->headers[i].p_memsz);
    return bytes;
}

void company_examine(void)
{
    struct dynamic executable = {0};
    dl_iterate_phdr(read_first, &executable);
    /* Such a program takes the thread pointer for itself, without which spot's handlers cannot run. */
    if (!executable.needs_libraries)
        restraint_note(
            NO_SIGNALS,
            "The program does not use libc, so spot took no samples and counted no accesses or FLOPs.");
    /* It would stop at every tick, and its breakpoints and backtraces would miss translated code. */
    if (has_debugger())
        restraint_note(NO_SIGNALS, "The program ran under a debugger, so spot took no samples and counted no "
                                   "accesses or FLOPs.");
    /* Its checks would pass for the program's accesses, and its search for leaks would miss the registers
     * that translated code has put aside. One that is linked statically has no symbol to be known by. */
    process_has_sanitizer = bytes_beside(&executable) > SHADOW_BYTES;
    if (process_has_sanitizer)
        restraint_note(NO_TRANSLATION,
                       "The program was built with a sanitizer, so spot counted no accesses or "
                       "FLOPs. Its times include the sanitizer's checks.");
}
