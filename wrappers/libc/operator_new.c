/* Names what C++ allocates where an allocator has its own operator new, which need not call malloc().
 *
 * Exporting the operators would capture the calls of a privately opened plugin that brings its own. So the
 * allocator's symbols are pointed at the wrappers instead, and only the calls that would have reached it come
 * here. Exceptions pass through, and the new-handler stays the allocator's business. */
#include "libcollect/base/dynamic.h"
#include "libcollect/heap/objects.h"
#include "libcollect/state/parts.h"

#include <string.h>

/* The further arguments are an alignment, a size or a reference to std::nothrow, if there are any. */
#define NEWS(DO, stem) \
    DO(stem##m) DO(stem##mRKSt9nothrow_t) DO(stem##mSt11align_val_t) DO(stem##mSt11align_val_tRKSt9nothrow_t)
#define DELETES(DO, stem)       \
    DO(stem##Pv)                \
    DO(stem##Pvm)               \
    DO(stem##PvRKSt9nothrow_t)  \
    DO(stem##PvSt11align_val_t) \
    DO(stem##PvmSt11align_val_t) DO(stem##PvSt11align_val_tRKSt9nothrow_t)
#define FOR_EACH_NEW(DO) NEWS(DO, _Znw) NEWS(DO, _Zna)
#define FOR_EACH_DELETE(DO) DELETES(DO, _Zdl) DELETES(DO, _Zda)

/* It has been if the operator called malloc(), or another operator. */
static bool is_named(uintptr_t start, size_t bytes)
{
    if (!objects_may_start_at((const void *)start))
        return false;
    struct object_range range = objects_find(start);
    return range.object->kind == OBJECT_ALLOCATION && range.low == start && range.high - start >= bytes;
}

#define WRAP_NEW(symbol)                                                 \
    static void *next##symbol;                                           \
    static void *wrap##symbol(size_t bytes, size_t second, size_t third) \
    {                                                                    \
        void *(*next)(size_t, size_t, size_t) = next##symbol;            \
        if (bytes < objects_min_bytes)                                   \
            return next(bytes, second, third);                           \
        void *memory = next(bytes, second, third);                       \
        if (memory && !is_named((uintptr_t)memory, bytes))               \
            objects_add(memory, bytes, OBJECT_ALLOCATION);               \
        return memory;                                                   \
    }
FOR_EACH_NEW(WRAP_NEW)

#define WRAP_DELETE(symbol)                                             \
    static void *next##symbol;                                          \
    static void wrap##symbol(void *memory, size_t second, size_t third) \
    {                                                                   \
        void (*next)(void *, size_t, size_t) = next##symbol;            \
        if (objects_may_start_at(memory))                               \
            objects_remove(memory, 1);                                  \
        next(memory, second, third);                                    \
    }
FOR_EACH_DELETE(WRAP_DELETE)

#define LIST(symbol) {#symbol, (void *)wrap##symbol, &next##symbol, false},
static struct new_operator {
    const char *symbol;
    void *wrapper, **next;
    bool is_found; /* in a file, which hides those after it */
} operations[] = {FOR_EACH_DELETE(LIST) FOR_EACH_NEW(LIST)};

static struct new_operator *const operations_end = operations + sizeof operations / sizeof *operations;

/* The executable calls its own operators directly, and those of the C++ runtime call malloc(). */
static int divert_definitions(struct dl_phdr_info *loaded, size_t size, void *has_diverted)
{
    (void)size;
    struct dynamic file = dynamic_read(loaded->dlpi_addr, loaded->dlpi_phdr, loaded->dlpi_phnum);
    bool is_allocator =
        *loaded->dlpi_name && (dynamic_find(&file, "malloc") || !dynamic_find(&file, "__cxa_throw"));
    for (struct new_operator *operation = operations; operation < operations_end; operation++) {
        const ElfW(Sym) *symbol = operation->is_found ? NULL : dynamic_find(&file, operation->symbol);
        operation->is_found |= symbol != NULL;
        if (!symbol || !is_allocator || ELF64_ST_TYPE(symbol->st_info) != STT_FUNC)
            continue;
        *operation->next = (void *)(file.bias + symbol->st_value);
        dynamic_redefine(&file, symbol, operation->wrapper);
        *(bool *)has_diverted = true;
    }
    return 0;
}

static int divert_references(struct dl_phdr_info *loaded, size_t size, void *unused)
{
    (void)size, (void)unused;
    struct dynamic file = dynamic_read(loaded->dlpi_addr, loaded->dlpi_phdr, loaded->dlpi_phnum);
    struct reference reference;
    for (size_t position = 0; dynamic_next_reference(&file, &position, &reference);) {
        if (strncmp(reference.name, "_Zn", strlen("_Zn")) != 0 &&
            strncmp(reference.name, "_Zd", strlen("_Zd")) != 0)
            continue;
        for (struct new_operator *operation = operations; operation < operations_end; operation++)
            if (*operation->next && strcmp(reference.name, operation->symbol) == 0 &&
                *reference.slot == *operation->next)
                dynamic_rebind(&file, reference.slot, operation->wrapper);
    }
    return 0;
}

/* A sanitizer's operators are left alone, as nothing is translated then. */
static void divert_operators(void)
{
    bool has_diverted = false;
    if (objects_are_wanted())
        dl_iterate_phdr(divert_definitions, &has_diverted);
    if (has_diverted)
        dl_iterate_phdr(divert_references, NULL);
}

static const struct collector_part operator_new_part = {.start_process = divert_operators};
REGISTER(collector_parts, operator_new_part);
