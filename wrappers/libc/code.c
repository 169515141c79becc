#include "wrappers/libc/code.h"

#include "libcollect/base/kernel.h"
#include "libcollect/paths/paths.h"
#include "libcollect/state/code_changes.h"
#include "libcollect/state/module_file.h"
#include "libcollect/state/modules.h"
#include "libcollect/state/restraint.h"
#include "libcollect/state/thread.h"

#include <linux/magic.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/statfs.h>

#define PLAIN_CODE (PROT_READ | PROT_EXEC)

/* A thread notices stale translations when it enters translated code. */
static void reenter(void)
{
    struct thread *thread = thread_self();
    if (thread) {
        thread_hold(thread);
        thread_release(thread);
    }
}

static void forget_if_changed(unsigned generation)
{
    if (generation != modules_generation) {
        translation.forget_code();
        reenter();
    }
}

void code_before_change(const void *address, size_t bytes, int protection)
{
    if (protection == PLAIN_CODE || !*process_active)
        return;
    if (!(protection & PROT_READ))
        paths_note_hole((uintptr_t)address, bytes);
    unsigned generation = modules_generation;
    code_changes_unprotect((uintptr_t)address, bytes);
    forget_if_changed(generation);
}

void code_after_change(const void *address, size_t bytes, int protection)
{
    if (protection == PLAIN_CODE && *process_active && code_changes_protect((uintptr_t)address, bytes))
        reenter();
}

static bool is_memory_of_a_process(int descriptor, const char *path)
{
    const char *slash = strrchr(path, '/');
    struct statfs system = {0};
    return strcmp(slash ? slash + 1 : path, "mem") == 0 && KERNEL(fstatfs, descriptor, &system) == 0 &&
           system.f_type == PROC_SUPER_MAGIC;
}

void code_note_written_file(int descriptor, const char *path, bool is_mapped)
{
    struct thread *thread = thread_self();
    struct stat file = {0};
    if (!*process_active || restraint_holds(NO_TRANSLATION))
        return;
    if (thread)
        thread_hold(thread);
    unsigned generation = modules_generation;
    if (path && is_memory_of_a_process(descriptor, path))
        restraint_note(NO_TRANSLATION,
                       "The program can change its code through /proc/self/mem, so accesses and "
                       "FLOPs stop where it opened that.");
    else if (KERNEL(fstat, descriptor, &file) == 0 && S_ISREG(file.st_mode))
        code_changes_note_written_file(module_file_key(&file), is_mapped);
    forget_if_changed(generation);
    if (thread)
        thread_release(thread);
}
