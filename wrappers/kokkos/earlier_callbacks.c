#include "wrappers/kokkos/earlier_callbacks.h"

#include "libcollect/base/interpose.h"
#include "libcollect/base/kernel.h"
#include "libcollect/base/memory.h"
#include "wrappers/kokkos/tool_events.h"
#include "wrappers/kokkos/zeroed_words.h"

#include <sys/param.h>

#define MAX_SAVED 32768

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

static void save_word(void *data, void **place)
{
    const struct code_bounds *code = data;
    void *value = __atomic_load_n(place, __ATOMIC_RELAXED);
    if (saved_count < MAX_SAVED && (is_within(code->program, value) || is_within(code->libraries, value)))
        saved[saved_count++] = (struct saved_word){place, value};
}

void earlier_callbacks_save(const struct module *module)
{
    struct code_bounds code = find_code();
    saved_count = 0;
    if (!saved)
        saved = memory_map(MAX_SAVED * sizeof *saved);
    if (saved)
        zeroed_words_visit(module, save_word, &code);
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
