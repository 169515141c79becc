#include "libcollect/state/modules.h"

#include "libcollect/base/dynamic.h"
#include "libcollect/base/kernel.h"
#include "libcollect/base/memory.h"
#include "libcollect/state/code_changes.h"
#include "libcollect/state/link_maps.h"
#include "libcollect/state/module_file.h"
#include "libcollect/state/rows.h"
#include "libcollect/state/settings.h"
#include "profile/tables/ids.h"

#include <dlfcn.h>
#include <limits.h>
#include <string.h>

#define MAX_MODULES 4096
#define STORE_BYTES (64U << 10)

/* What _dl_find_object() fills in, from glibc 2.35 on. It needs no lock. */
struct found_object {
    unsigned long long flags;
    void *start, *end;
    struct link_map *map;
    unsigned long long reserved[16];
};

_Atomic unsigned modules_generation;

/* Ranges are kept apart from the modules so that a search reads few cache lines. Entries are only appended.
 */
static struct {
    uintptr_t low, bytes;
} ranges[MAX_MODULES];
static struct module *modules[MAX_MODULES];
static _Atomic size_t module_count, published_count;

/* For each hashed 64 KiB of address space, the module last found there. */
static _Atomic uint16_t hints[256];

/* The modules that the program starts with are never unloaded. */
static size_t permanent_count;

static char *store;
static size_t store_used = STORE_BYTES;
static _Atomic bool pinned;
static _Atomic int readers;
static _Atomic int unloading; /* calls of dlclose under way */
static __thread int own_unloading;
static int (*find_object)(void *address, struct found_object *result);

bool modules_are_in_flux(void)
{
    return unloading != own_unloading;
}

/* The kernel leaves the gaps between the segments of the executable and the loader free. Older loaders have
 * one of 2 MB, in which it puts the first small libraries. */
static bool is_in_segment(const struct module *module, uintptr_t address)
{
    return dynamic_segment(module->bias, module->headers, module->header_count, address);
}

/* Until another thread's dlclose is over, a library may be gone and a new one be in its place. */
static bool spans(size_t index, uintptr_t address)
{
    return address - ranges[index].low < ranges[index].bytes &&
           (index < permanent_count || !modules_are_in_flux()) && modules[index]->loaded &&
           (!modules[index]->has_free_gaps || is_in_segment(modules[index], address));
}

const struct module *modules_find_known(uintptr_t address)
{
    size_t count = module_count;
    _Atomic uint16_t *hint = &hints[(address >> 16) % 256];
    size_t index = atomic_load_explicit(hint, memory_order_relaxed);
    if (index < count && spans(index, address))
        return modules[index];
    while (count-- > 0) {
        if (spans(count, address)) {
            atomic_store_explicit(hint, count, memory_order_relaxed);
            return modules[count];
        }
    }
    return NULL;
}

struct module *modules_at(size_t index)
{
    return index < module_count ? modules[index] : NULL;
}

static void retire(struct module *module)
{
    module->loaded = false;
    modules_generation++;
}

static void add(const char *name, uintptr_t bias, const ElfW(Phdr) * headers, int count)
{
    size_t most_bytes = sizeof(struct module) + PATH_MAX;
    /* libc unloads iconv's converters without a word. */
    if (module_count == MAX_MODULES || strstr(name, "/gconv/"))
        return;
    if (store_used + most_bytes > STORE_BYTES) {
        if (!(store = memory_map(STORE_BYTES)))
            return;
        store_used = 0;
    }
    struct module *module = memset(store + store_used, 0, most_bytes);
    module_describe(module, name, bias, headers, count);
    struct module *same = NULL;
    for (size_t i = 0; i < module_count; i++) {
        struct module *old = modules[i];
        if (old->id == module->id && old->low == module->low && old->high == module->high)
            same = old;
        else if (old->loaded && !old->has_free_gaps && !module->has_free_gaps && old->low < module->high &&
                 module->low < old->high)
            retire(old);
    }
    /* A library that is opened and closed over and over keeps its entry. */
    if (same) {
        same->headers = headers;
        same->file_key = module->file_key;
        code_changes_inspect(same);
        same->loaded = !same->is_leaving;
        return;
    }
    store_used += (sizeof *module + strlen(module->path) + 8) & ~(size_t)7;
    code_changes_inspect(module);
    module->loaded = true;
    ranges[module_count].low = module->low;
    ranges[module_count].bytes = module->high - module->low;
    modules[module_count] = module;
    module_count++;
}

static void add_mapped(const struct link_map *map)
{
    const struct loaded_headers *loaded = link_maps_headers(map);
    if (loaded && map->l_name[0])
        add(map->l_name, map->l_addr, loaded->headers, loaded->count);
}

static void search(uintptr_t address)
{
    struct found_object found;
    if (find_object && find_object((void *)address, &found) == 0) {
        add_mapped(found.map);
        return;
    }
    /* That call does not yet know a library whose relocations are running, which only exact counts need. */
    if ((find_object && settings.mode < MODE_COUNT) || _r_debug.r_state == RT_DELETE)
        return;
    for (const struct link_map *map = _r_debug.r_map; map; map = map->l_next)
        if (map->l_ld && !modules_find_known((uintptr_t)map->l_ld))
            add_mapped(map);
}

static bool try_pin(int allowed_unloading)
{
    for (int try = 0; unloading == allowed_unloading && try < 1000; try++) {
        if (kernel_try_lock(&pinned)) {
            if (unloading == allowed_unloading)
                return true;
            kernel_unlock(&pinned);
        }
        KERNEL(sched_yield);
    }
    return false;
}

bool modules_try_pin(void)
{
    return try_pin(0);
}

void modules_unpin(void)
{
    kernel_unlock(&pinned);
}

bool modules_begin_reading(void)
{
    readers++;
    if (!unloading)
        return true;
    readers--;
    return false;
}

void modules_end_reading(void)
{
    readers--;
}

/* Apart, since its frame is large and wrappers walk on the program's stack. */
__attribute__((noinline)) static const struct module *find_new(uintptr_t address)
{
    struct found_object found;
    if (find_object && settings.mode < MODE_COUNT && find_object((void *)address, &found) != 0)
        return NULL;
    uint64_t mask = kernel_block_signals();
    if (try_pin(own_unloading)) {
        search(address);
        modules_unpin();
    }
    kernel_set_signal_mask(mask);
    return modules_find_known(address);
}

const struct module *modules_find(uintptr_t address)
{
    const struct module *module = modules_find_known(address);
    return module ? module : find_new(address);
}

void modules_adopt(uintptr_t address)
{
    struct module *module = (struct module *)modules_find(address);
    if (!module)
        return;
    module->kind = MODULE_SPOT;
    memory_adopt((const void *)module->low, module->high - module->low);
}

uint64_t modules_code(uintptr_t address)
{
    const struct module *module = modules_find(address);
    return module && address - module->bias <= UINT32_MAX ? code_id(module->id, address - module->bias) : 0;
}

static int add_listed(struct dl_phdr_info *object, size_t size, void *data)
{
    (void)size, (void)data;
    if (!module_count)
        link_maps_start(object);
    add(object->dlpi_name, object->dlpi_addr, object->dlpi_phdr, object->dlpi_phnum);
    return 0;
}

void modules_start(void)
{
    find_object = dlsym(RTLD_DEFAULT, "_dl_find_object");
    dl_iterate_phdr(add_listed, NULL);
    permanent_count = module_count;
}

void modules_restart(void)
{
    pinned = false;
    code_changes_restart();
    readers = 0;
    unloading = own_unloading;
    published_count = 0;
}

void modules_publish(struct thread *thread)
{
    for (size_t index = published_count; index < module_count; index = published_count) {
        if (!atomic_compare_exchange_strong(&published_count, &index, index + 1))
            continue;
        const struct module *module = modules[index];
        struct modules_row *row = ROW(thread, modules, .module = module->id);
        row->path = rows_text(module->path);
        row->build_id = rows_text(module->build_id);
        row->kind = module->kind;
        row->is_main = module->is_main;
        row->file_bytes = module->file_bytes;
        row->modified_ns = module->modified_ns;
    }
}

void modules_begin_unload(void)
{
    unloading++;
    own_unloading++;
    modules_generation++;
    while (pinned || readers)
        KERNEL(nanosleep, &(struct timespec){.tv_nsec = 20000});
}

/* A relative name was made absolute. */
static bool is_named(const struct module *module, const char *name)
{
    size_t length = strlen(module->path), ending = strlen(name);
    return length >= ending && strcmp(module->path + length - ending, name) == 0;
}

static int keep_listed(struct dl_phdr_info *object, size_t size, void *data)
{
    (void)size;
    uint64_t *listed = data;
    for (size_t i = 0; i < module_count; i++)
        if (modules[i]->bias == object->dlpi_addr && modules[i]->headers == object->dlpi_phdr &&
            is_named(modules[i], object->dlpi_name))
            listed[i / 64] |= 1ULL << i % 64;
    return 0;
}

void modules_end_unload(void)
{
    uint64_t listed[MAX_MODULES / 64] = {0};
    dl_iterate_phdr(keep_listed, listed);
    for (size_t i = 0; i < module_count; i++)
        if (modules[i]->loaded && !(listed[i / 64] >> i % 64 & 1))
            retire(modules[i]);
    own_unloading--;
    unloading--;
}

static bool is_permanent(const struct module *module)
{
    for (size_t i = 0; i < permanent_count; i++)
        if (modules[i] == module)
            return true;
    return false;
}

void modules_note_departure(uintptr_t address)
{
    /* One that is not known yet must not become so in the time that it has left. */
    struct module *module = own_unloading ? NULL : (struct module *)modules_find(address);
    if (!module || is_permanent(module))
        return;
    module->is_leaving = true;
    modules_begin_unload();
    retire(module);
    own_unloading--;
    unloading--;
}

void modules_note_arrival(uintptr_t address)
{
    for (size_t i = 0; i < module_count; i++)
        if (address - ranges[i].low < ranges[i].bytes)
            modules[i]->is_leaving = false;
}

bool modules_watch_loader(void)
{
    static _Atomic bool was_deleting;
    bool is_deleting = _r_debug.r_state == RT_DELETE;
    if (!(atomic_exchange(&was_deleting, is_deleting) || is_deleting) || own_unloading)
        return false;
    for (size_t i = permanent_count; i < module_count; i++)
        retire(modules[i]);
    return true;
}
