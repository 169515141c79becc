#include "libcollect/state/code_changes.h"

#include "libcollect/base/kernel.h"

#include <sys/param.h>

#define REMEMBERED_FILES 256

/* Each costs every thread all its translations, so a module that keeps changing stays native. */
#define MAX_REWRITES 64

static _Atomic uint64_t mapped_files[REMEMBERED_FILES];
static _Atomic unsigned mapped_file_count;
static _Atomic bool protection_lock;

static bool is_mapped_for_writing(const struct module *module)
{
    for (size_t i = 0; module->file_key && i < REMEMBERED_FILES; i++)
        if (mapped_files[i] == module->file_key)
            return true;
    return false;
}

/* Leaves the module native for good. */
static void freeze(struct module *module)
{
    module->rewrites = MAX_REWRITES;
    if (!atomic_exchange(&module->rewritable, true))
        modules_generation++;
}

void code_changes_inspect(struct module *module)
{
    if (is_mapped_for_writing(module))
        freeze(module);
}

void code_changes_restart(void)
{
    protection_lock = false;
}

static void unprotect(struct module *module, uintptr_t low, uintptr_t high)
{
    if (!atomic_exchange(&module->rewritable, true)) {
        module->unprotected_low = low;
        module->unprotected_high = high;
        module->rewrites++;
        modules_generation++;
    } else if (module->unprotected_high) {
        module->unprotected_low = MIN(module->unprotected_low, low);
        module->unprotected_high = MAX(module->unprotected_high, high);
    }
}

static void protect(struct module *module, uintptr_t low, uintptr_t high)
{
    if (module->unprotected_high && low <= module->unprotected_low && high >= module->unprotected_high &&
        module->rewrites < MAX_REWRITES) {
        module->unprotected_high = 0;
        module->rewritable = false;
    }
}

/* Applies the change to the code that each module has in the range. True if one is translatable afterwards.
 */
static bool change_protection(uintptr_t address, size_t bytes,
                              void (*change)(struct module *module, uintptr_t low, uintptr_t high))
{
    size_t page_bytes = kernel_page_bytes();
    bool is_translatable = false;
    struct module *module;
    for (size_t i = 0; (module = modules_at(i)); i++) {
        uintptr_t low = MAX(address, module->text_low);
        uintptr_t high = MIN(address + roundup(bytes, page_bytes), module->text_high);
        if (low >= high || !module->loaded)
            continue;
        uint64_t mask = kernel_block_signals();
        kernel_lock(&protection_lock);
        change(module, low, high);
        is_translatable |= !module->rewritable;
        kernel_unlock(&protection_lock);
        kernel_set_signal_mask(mask);
    }
    return is_translatable;
}

void code_changes_unprotect(uintptr_t address, size_t bytes)
{
    modules_find(address);
    change_protection(address, bytes, unprotect);
}

bool code_changes_protect(uintptr_t address, size_t bytes)
{
    return change_protection(address, bytes, protect);
}

void code_changes_note_written_file(uint64_t key, bool is_mapped)
{
    if (is_mapped)
        mapped_files[mapped_file_count++ % REMEMBERED_FILES] = key;
    struct module *module;
    for (size_t i = 0; (module = modules_at(i)); i++)
        if (module->file_key == key && module->loaded)
            freeze(module);
}
