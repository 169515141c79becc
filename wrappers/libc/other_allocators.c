/* Sees the allocations that would pass spot by: those of an allocator's own operator new, which need not call
 * malloc(), and all those of one that is loaded before spot.
 *
 * Exporting the operators would capture the calls of a privately opened plugin that brings its own. So the
 * allocator's symbols are pointed at the wrappers instead, and only the calls that would have reached it come
 * here. Exceptions pass through, and the new-handler stays the allocator's business. */
#include "libcollect/base/dynamic.h"
#include "libcollect/heap/heap.h"
#include "libcollect/state/parts.h"
#include "wrappers/libc/allocation.h"

#include <string.h>

/* By which jemalloc, tcmalloc, mimalloc and oneTBB's are known. Another malloc() before spot's is a tool's,
 * which passes its calls on. */
static const char *const allocator_marks[] = {"mallctl", "tc_malloc", "mi_malloc", "__TBB_malloc_proxy"};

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

/* The call may have come through another wrapper, as when an operator calls malloc(). */
#define SEEING(call, bytes)                                                                       \
    __extension__({                                                                               \
        uint64_t mark_ = heap_seen_mark(bytes);                                                   \
        void *memory_ = (call);                                                                   \
        mark_ == heap_seen_mark(bytes) && heap_count(bytes) ? heap_add(memory_, bytes) : memory_; \
    })

#define WRAP_ALLOCATING(symbol, bytes)                                   \
    static void *next##symbol;                                           \
    static void *wrap##symbol(size_t first, size_t second, size_t third) \
    {                                                                    \
        void *(*next)(size_t, size_t, size_t) = next##symbol;            \
        return SEEING(next(first, second, third), bytes);                \
    }
#define WRAP_NEW(symbol) WRAP_ALLOCATING(symbol, first)
FOR_EACH_NEW(WRAP_NEW)
WRAP_ALLOCATING(malloc, first)
WRAP_ALLOCATING(calloc, (first * second))
WRAP_ALLOCATING(valloc, first)
WRAP_ALLOCATING(memalign, second)
WRAP_ALLOCATING(aligned_alloc, second)

#define WRAP_DELETE(symbol)                                             \
    static void *next##symbol;                                          \
    static void wrap##symbol(void *memory, size_t second, size_t third) \
    {                                                                   \
        void (*next)(void *, size_t, size_t) = next##symbol;            \
        heap_remove(memory);                                            \
        next(memory, second, third);                                    \
    }
FOR_EACH_DELETE(WRAP_DELETE)
WRAP_DELETE(free)

static void *nextrealloc;
static void *wraprealloc(void *memory, size_t bytes)
{
    void *(*next)(void *, size_t) = nextrealloc;
    struct heap_resize resize = heap_begin_resize(memory, bytes);
    if (!resize.start)
        return SEEING(next(memory, bytes), bytes);
    void *moved = next(memory, bytes);
    heap_end_resize(resize, moved, bytes);
    return moved;
}

static void *nextposix_memalign;
static int wrapposix_memalign(void **memory, size_t alignment, size_t bytes)
{
    int (*next)(void **, size_t, size_t) = nextposix_memalign;
    int error;
    SEEING((error = next(memory, alignment, bytes)) ? NULL : *memory, bytes);
    return error;
}

#define FOR_EACH_OF_LIBC(DO) \
    DO(free) DO(realloc) DO(malloc) DO(calloc) DO(valloc) DO(memalign) DO(aligned_alloc) DO(posix_memalign)

#define LIST(symbol) {#symbol, (void *)wrap##symbol, &next##symbol, false},
static struct diverted_call {
    const char *symbol;
    void *wrapper, **next;
    bool is_found; /* in a file, which hides those after it */
} operations[] = {FOR_EACH_DELETE(LIST) FOR_EACH_OF_LIBC(LIST) FOR_EACH_NEW(LIST)};

static struct diverted_call *const operations_end = operations + sizeof operations / sizeof *operations;

static bool is_known_allocator(const struct dynamic *file)
{
    for (size_t i = 0; i < sizeof allocator_marks / sizeof *allocator_marks; i++)
        if (dynamic_find(file, allocator_marks[i]))
            return dynamic_find(file, "malloc");
    return false;
}

/* The executable calls its own operators directly, and those of the C++ runtime call malloc(). */
static int divert_definitions(struct dl_phdr_info *loaded, size_t size, void *has_diverted)
{
    (void)size;
    struct dynamic file = dynamic_read(loaded->dlpi_addr, loaded->dlpi_phdr, loaded->dlpi_phnum);
    bool has_malloc = is_known_allocator(&file);
    bool has_operators = dynamic_find(&file, "malloc") || !dynamic_find(&file, "__cxa_throw");
    if (has_malloc)
        heap_note_other_allocator();
    for (struct diverted_call *operation = operations; operation < operations_end; operation++) {
        const ElfW(Sym) *symbol = operation->is_found ? NULL : dynamic_find(&file, operation->symbol);
        operation->is_found |= symbol != NULL;
        bool is_wanted = *loaded->dlpi_name && (*operation->symbol == '_' ? has_operators : has_malloc);
        if (!symbol || !is_wanted || ELF64_ST_TYPE(symbol->st_info) != STT_FUNC)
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
        /* Nearly all names differ from these within three letters. */
        for (struct diverted_call *operation = operations; operation < operations_end; operation++)
            if (*operation->next && reference.name[0] == operation->symbol[0] &&
                reference.name[1] == operation->symbol[1] && reference.name[2] == operation->symbol[2] &&
                strcmp(reference.name, operation->symbol) == 0 && *reference.slot == *operation->next)
                dynamic_rebind(&file, reference.slot, operation->wrapper);
    }
    return 0;
}

static void divert_calls(void)
{
    bool has_diverted = false;
    if (process_has_sanitizer)
        return;
    allocation_find_calls();
    dl_iterate_phdr(divert_definitions, &has_diverted);
    if (has_diverted)
        dl_iterate_phdr(divert_references, NULL);
}

static const struct collector_part other_allocators_part = {.start_process = divert_calls};
REGISTER(collector_parts, other_allocators_part);
