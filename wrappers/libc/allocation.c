/* Tells libcollect/heap of allocations. Every call is forwarded unchanged to the next definition, which
 * may be another preloaded allocator's; a small allocation costs a few comparisons more.
 *
 * For the calls that never come here, see other_allocators.c. */
#include "wrappers/libc/allocation.h"

#include "libcollect/base/interpose.h"
#include "libcollect/base/memory.h"
#include "libcollect/heap/heap.h"
#include "libcollect/io/io.h"
#include "libcollect/lifecycle/pressure.h"
#include "libcollect/state/modules.h"
#include "wrappers/libc/code.h"

#include <dlfcn.h>
#include <errno.h>
#include <malloc.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/mman.h>

#define FOR_EACH_CALL(DO) \
    DO(malloc)            \
    DO(calloc)            \
    DO(realloc)           \
    DO(free) DO(memalign) DO(aligned_alloc) DO(posix_memalign) DO(valloc) DO(mmap) DO(munmap) DO(mremap)

#define DECLARE(name) __typeof__(&(name)) next_##name;
static struct {
    FOR_EACH_CALL(DECLARE)
    void *first_malloc; /* the one that the program calls, which may come before spot's */
    _Atomic bool is_ready;
} calls;

/* False when it is dlsym() that asks: older ones allocate, and cope with being refused. */
__attribute__((noinline)) static bool find_calls(void)
{
    static __thread volatile bool is_searching;
    if (is_searching) {
        errno = ENOMEM;
        return false;
    }
    is_searching = true;
    int saved_errno = errno;
#define FIND_NEXT(name) calls.next_##name = (__typeof__(&(name)))dlsym(RTLD_NEXT, #name);
    FOR_EACH_CALL(FIND_NEXT)
    calls.first_malloc = dlsym(RTLD_DEFAULT, "malloc");
    calls.is_ready = true;
    errno = saved_errno;
    is_searching = false;
    return true;
}

static inline bool is_forwarding(void)
{
    return __builtin_expect(atomic_load_explicit(&calls.is_ready, memory_order_acquire), 1);
}

static inline bool can_forward(void)
{
    return is_forwarding() || find_calls();
}

void allocation_find_calls(void)
{
    can_forward();
}

/* Makes the call again if it has failed for want of memory that spot could give back. */
#define INSISTING(call, has_failed, bytes)                                                            \
    __extension__({                                                                                   \
        __auto_type result_ = (call);                                                                 \
        __builtin_expect(has_failed, 0) && (bytes) > 0 && pressure_relieve(bytes) ? (call) : result_; \
    })
#define MAPPING_FAILED (result_ == MAP_FAILED && errno == ENOMEM)

/* Counts it too. */
static inline bool is_only_forwarded(size_t bytes)
{
    return __builtin_expect(!heap_count(bytes) && memory_share_bytes == SIZE_MAX, 1);
}

/* The body of a wrapper. With nothing to add it ends in a tail call: LeakSanitizer excuses what the loader
 * allocates, and knows that by the caller. */
#define ALLOCATE(call, bytes)     \
    if (!can_forward())           \
        return NULL;              \
    if (is_only_forwarded(bytes)) \
        return (call);            \
    return heap_add(INSISTING(call, !result_, bytes), bytes)

__attribute__((noinline)) static void *first_of_all_mallocs(size_t bytes)
{
    ALLOCATE(calls.next_malloc(bytes), bytes);
}

__attribute__((noinline)) static void *counted_malloc(size_t bytes)
{
    return heap_add(INSISTING(calls.next_malloc(bytes), !result_, bytes), bytes);
}

/* The most frequent call saves no registers. */
EXPORT void *malloc(size_t bytes)
{
    if (!is_forwarding())
        return first_of_all_mallocs(bytes);
    return is_only_forwarded(bytes) ? calls.next_malloc(bytes) : counted_malloc(bytes);
}

EXPORT void *calloc(size_t count, size_t bytes)
{
    ALLOCATE(calls.next_calloc(count, bytes), count * bytes);
}

EXPORT void *realloc(void *memory, size_t bytes)
{
    struct heap_resize resize = heap_begin_resize(memory, bytes);
    if (!resize.start) {
        ALLOCATE(calls.next_realloc(memory, bytes), bytes);
    }
    void *moved = INSISTING(calls.next_realloc(memory, bytes), !result_, bytes);
    heap_end_resize(resize, moved, bytes);
    return moved;
}

EXPORT void free(void *memory)
{
    heap_remove(memory);
    if (can_forward())
        calls.next_free(memory);
}

EXPORT void *memalign(size_t alignment, size_t bytes)
{
    ALLOCATE(calls.next_memalign(alignment, bytes), bytes);
}

EXPORT void *aligned_alloc(size_t alignment, size_t bytes)
{
    ALLOCATE(calls.next_aligned_alloc(alignment, bytes), bytes);
}

EXPORT int posix_memalign(void **memory, size_t alignment, size_t bytes)
{
    int error = can_forward()
                    ? INSISTING(calls.next_posix_memalign(memory, alignment, bytes), result_ == ENOMEM, bytes)
                    : ENOMEM;
    if (!error && heap_count(bytes))
        heap_add(*memory, bytes);
    return error;
}

EXPORT void *valloc(size_t bytes)
{
    ALLOCATE(calls.next_valloc(bytes), bytes);
}

static bool holds_code(const struct module *module, const void *code)
{
    return (uintptr_t)code >= module->low && (uintptr_t)code < module->high;
}

/* An allocator's mappings hold many allocations, and would be named after the one that happened to be first.
 */
static bool maps_for_itself(const void *caller)
{
    const struct module *module = thread_self() ? modules_find_known((uintptr_t)caller) : NULL;
    return module && module->kind != MODULE_SPOT && !holds_code(module, (const void *)calls.next_malloc) &&
           !holds_code(module, calls.first_malloc);
}

static void add_mapping(void *memory, size_t bytes, int flags, const void *caller)
{
    if (memory == MAP_FAILED || bytes < heap_large_bytes || flags & MAP_STACK || !maps_for_itself(caller))
        return;
    bool is_private = flags & MAP_ANONYMOUS && !(flags & (MAP_SHARED | MAP_HUGETLB));
    heap_add_large(memory, bytes, is_private ? HOLDER_MAPPING : HOLDER_FILE_MAPPING, caller);
}

/* UCX, libfabric and Open MPI patch the code of the mmap(), munmap() and mremap() that dlsym() gives them, to
 * learn when registered memory goes away. That has to be libc's, which free() calls directly. */
EXPORT_AS(spot_wrap_mmap, mmap, FIRST_LIBC_VERSION)
EXPORT_AS(spot_wrap_mmap64, mmap64, FIRST_LIBC_VERSION)
EXPORT_AS(spot_wrap_munmap, munmap, FIRST_LIBC_VERSION)
EXPORT_AS(spot_wrap_mremap, mremap, FIRST_LIBC_VERSION)

EXPORT void *spot_wrap_mmap(void *address, size_t bytes, int protection, int flags, int file, off_t offset)
{
    if (!can_forward())
        return MAP_FAILED;
    if (flags & MAP_FIXED) {
        code_before_change(address, bytes, PROT_NONE);
        inventory_unmap(address, bytes);
    }
    void *memory =
        INSISTING(calls.next_mmap(address, bytes, protection, flags, file, offset), MAPPING_FAILED, bytes);
    if (memory != MAP_FAILED && (flags & MAP_SHARED) && !(flags & MAP_ANONYMOUS) && (protection & PROT_WRITE))
        code_note_written_file(file, NULL, true);
    if (memory != MAP_FAILED && !(flags & MAP_ANONYMOUS))
        io_count_untimed(calls.next_mmap, file, IO_MAP, bytes);
    add_mapping(memory, bytes, flags, __builtin_return_address(0));
    return memory;
}

EXPORT void *spot_wrap_mmap64(void *address, size_t bytes, int protection, int flags, int file,
                              off64_t offset) __attribute__((alias("spot_wrap_mmap")));

EXPORT int spot_wrap_munmap(void *memory, size_t bytes)
{
    inventory_unmap(memory, bytes);
    return can_forward() ? calls.next_munmap(memory, bytes) : -1;
}

EXPORT void *spot_wrap_mremap(void *memory, size_t old_bytes, size_t bytes, int flags, ...)
{
    va_list arguments;
    va_start(arguments, flags);
    void *target = flags & ~MREMAP_MAYMOVE ? va_arg(arguments, void *) : NULL;
    va_end(arguments);
    if (!can_forward())
        return MAP_FAILED;
    if (flags & MREMAP_FIXED) {
        code_before_change(target, bytes, PROT_NONE);
        inventory_unmap(target, bytes);
    }
    struct live_block *block = inventory_begin_remap(memory, old_bytes, bytes);
    void *moved =
        INSISTING(calls.next_mremap(memory, old_bytes, bytes, flags, target), MAPPING_FAILED, bytes);
    if (block)
        heap_end_move(block, moved == MAP_FAILED ? NULL : moved, bytes);
    return moved;
}
