#include "libcollect/base/interpose.h"

#include "libcollect/base/dynamic.h"

#include <dlfcn.h>
#include <errno.h>
#include <string.h>

extern struct hidden_function __start_hidden_functions[] __attribute__((visibility("hidden")));
extern struct hidden_function __stop_hidden_functions[] __attribute__((visibility("hidden")));

struct library_search {
    int skip;
    char path[1024];
};

static int copy_library_path(struct dl_phdr_info *library, size_t size, void *data)
{
    (void)size;
    struct library_search *search = data;
    if (search->skip-- > 0)
        return 0;
    size_t length = strlen(library->dlpi_name);
    length = length < sizeof search->path ? length : 0;
    memcpy(search->path, library->dlpi_name, length);
    search->path[length] = 0;
    return 1;
}

/* Opens each library outside dl_iterate_phdr(), whose lock must not be held around dlopen's. */
static void *find_in_local_libraries(const char *name)
{
    int (*close_library)(void *) = dlsym(RTLD_NEXT, "dlclose");
    struct library_search search;
    for (int index = 1; search.skip = index, dl_iterate_phdr(copy_library_path, &search); index++) {
        void *library = search.path[0] ? dlopen(search.path, RTLD_LAZY | RTLD_NOLOAD) : NULL;
        if (!library)
            continue;
        const char *found = dlsym(library, name);
        /* The library stays open, since the address is kept. */
        if (found && !interpose_is_own(found))
            return (void *)found;
        close_library(library);
    }
    return NULL;
}

void *interpose_find(const char *name)
{
    int saved_errno = errno;
    void *found = dlsym(RTLD_NEXT, name);
    if (!found) {
        found = find_in_local_libraries(name);
        dlerror();
    }
    errno = saved_errno;
    return found;
}

static int defines(struct dl_phdr_info *file, size_t size, void *name)
{
    (void)size;
    struct dynamic dynamic = dynamic_read(file->dlpi_addr, file->dlpi_phdr, file->dlpi_phnum);
    return file->dlpi_addr != (uintptr_t)__ehdr_start && dynamic_find(&dynamic, name);
}

bool interpose_exists(const char *name)
{
    return dl_iterate_phdr(defines, (void *)name);
}

static int replaces(struct dl_phdr_info *file, size_t size, void *name)
{
    struct dynamic dynamic = dynamic_read(file->dlpi_addr, file->dlpi_phdr, file->dlpi_phnum);
    return defines(file, size, name) && !dynamic_find(&dynamic, "__sigaction");
}

bool interpose_is_replaced(const char *name)
{
    return dl_iterate_phdr(replaces, (void *)name);
}

void *interpose_sole_wrapper(const char *name)
{
    struct dynamic own = dynamic_of(__ehdr_start);
    const ElfW(Sym) *wrapper = dynamic_find(&own, name);
    return wrapper && !interpose_is_replaced(name) ? (void *)(own.bias + wrapper->st_value) : NULL;
}

/* A lookup by libspot's own handle sees nothing but libspot and the parts of libc. */
static void bind_to_libc(void)
{
    Dl_info own;
    void *own_scope = dladdr(__ehdr_start, &own) ? dlopen(own.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    if (!own_scope)
        return;
    struct dynamic dynamic = dynamic_of(__ehdr_start);
    struct reference reference;
    for (size_t position = 0; dynamic_next_reference(&dynamic, &position, &reference);) {
        bool is_import =
            ELF64_ST_TYPE(reference.symbol->st_info) == STT_FUNC && reference.symbol->st_shndx == SHN_UNDEF;
        void *function = is_import ? dlsym(own_scope, reference.name) : NULL;
        if (function && function != *reference.slot)
            dynamic_rebind(&dynamic, reference.slot, function);
    }
}

void interpose_start(void)
{
    bind_to_libc();
    for (struct hidden_function *each = __start_hidden_functions; each < __stop_hidden_functions; each++)
        if (!each->address)
            each->address = dlsym(RTLD_NEXT, each->name);
    dlerror();
}
