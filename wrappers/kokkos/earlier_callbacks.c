#include "wrappers/kokkos/earlier_callbacks.h"

#include "libcollect/base/interpose.h"
#include "libcollect/base/kernel.h"
#include "libcollect/base/memory.h"
#include "wrappers/kokkos/tool_events.h"

#include <sys/param.h>

#define MAX_SAVED 32768
#define PAGES_AT_ONCE 256

/* Kokkos keeps its callbacks side by side, and has fewer than this. */
#define MAX_CALLBACKS 48

static struct saved_word {
    void **place, *value;
} * saved;
static size_t saved_count;

struct code_bounds {
    struct code_range program, libraries;
};

static struct code_bounds find_code(void)
{
    struct code_bounds code = {.libraries.low = UINTPTR_MAX};
    const struct module *module;
    for (size_t i = 0; (module = modules_at(i)); i++)
        if (module->is_main)
            code.program = (struct code_range){module->text_low, module->text_high};
        else if (module->text_low < module->text_high)
            code.libraries = (struct code_range){MIN(code.libraries.low, module->text_low),
                                                 MAX(code.libraries.high, module->text_high)};
    return code;
}

static bool is_within(struct code_range range, const void *address)
{
    return (uintptr_t)address >= range.low && (uintptr_t)address < range.high;
}

static void save_words(uintptr_t low, uintptr_t high, const struct code_bounds *code)
{
    for (void **place = (void **)low; place < (void **)high && saved_count < MAX_SAVED; place++) {
        void *value = __atomic_load_n(place, __ATOMIC_RELAXED);
        if (is_within(code->program, value) || is_within(code->libraries, value))
            saved[saved_count++] = (struct saved_word){place, value};
    }
}

/* Arrays of gigabytes may lie here, but what was never touched holds nothing. */
static void save_touched(uintptr_t low, uintptr_t high, const struct code_bounds *code)
{
    size_t page_bytes = kernel_page_bytes();
    unsigned char is_present[PAGES_AT_ONCE] = {0};
    size_t index = 0;
    for (uintptr_t page = low & -page_bytes; page < high;
         page += page_bytes, index = (index + 1) % PAGES_AT_ONCE) {
        if (!index && KERNEL(mincore, page, MIN(high - page, PAGES_AT_ONCE * page_bytes), is_present) < 0)
            __builtin_memset(is_present, 1, sizeof is_present);
        if ((is_present[index] & 1) && kernel_can_read(page))
            save_words(MAX(page, low), MIN(page + page_bytes, high), code);
    }
}

void earlier_callbacks_save(const struct module *module)
{
    struct code_bounds code = find_code();
    saved_count = 0;
    if (!saved)
        saved = memory_map(MAX_SAVED * sizeof *saved);
    for (int i = 0; saved && i < module->header_count; i++) {
        const ElfW(Phdr) *segment = &module->headers[i];
        uintptr_t start = module->bias + segment->p_vaddr;
        if (segment->p_type == PT_LOAD && (segment->p_flags & PF_W))
            save_touched((start + segment->p_filesz) & -sizeof(void *),
                         (start + segment->p_memsz) & -sizeof(void *), &code);
    }
}

/* Another thread may have cleared a variable of the program's meanwhile. */
static bool is_among_callbacks(void **place)
{
    for (void **near = place - MAX_CALLBACKS; near < place + MAX_CALLBACKS; near++)
        if (kernel_can_read((uintptr_t)near) && interpose_is_own(*near))
            return true;
    return false;
}

void earlier_callbacks_recover(void)
{
    for (size_t i = 0; i < saved_count; i++) {
        void *now = *saved[i].place;
        if (now != saved[i].value && !tool_events_chain_after(now, saved[i].value) && !now &&
            is_among_callbacks(saved[i].place))
            *saved[i].place = saved[i].value;
    }
    if (saved)
        memory_unmap(saved, MAX_SAVED * sizeof *saved);
    saved = NULL;
    saved_count = 0;
}
