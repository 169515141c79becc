/* Repeats the loader's choice of a runtime for each caller. */
#include "wrappers/openmp/gomp.h"

#include "libcollect/base/memory.h"
#include "libcollect/state/modules.h"
#include "libcollect/state/warn.h"

#include <dlfcn.h>
#include <errno.h>
#include <string.h>
#include <unistd.h>

enum {
    CACHED_CALLERS = 8,
    UNRESOLVED_STATUS = 127 /* the loader's */
};

struct known_runtime {
    struct gomp_runtime runtime;
    void *symbol; /* tells runtimes apart */
    struct known_runtime *next;
};

struct caller {
    uintptr_t low, high;
    unsigned generation;
    const struct gomp_runtime *runtime;
};

static const char *const entry_names[ENTRY_COUNT] = {
#define GOMP_ENTRY(name) #name,
#include "wrappers/openmp/gomp.def"
    "omp_get_num_threads"};

const struct gomp_runtime *_Atomic gomp_global_runtime;
__thread const struct gomp_runtime *gomp_current_runtime;

static struct known_runtime *_Atomic known_runtimes;
static __thread struct caller callers[CACHED_CALLERS];
static __thread unsigned callers_seen;

static const struct link_map *last_at_start;

static __attribute__((constructor(102))) void remember_first_libraries(void)
{
    for (const struct link_map *map = _r_debug.r_map; map; map = map->l_next)
        last_at_start = map;
}

static void unresolved(void)
{
    warn_user("the program calls an OpenMP function that no loaded library defines");
    _exit(UNRESOLVED_STATUS);
}

/* A program that takes a lock only if a weak reference to the function is set finds spot's. */
static void no_lock(void)
{
}

/* A library of stubs for serial builds has only the locks. */
static void *symbol_in(void *scope)
{
    static const char *const names[] = {"GOMP_barrier", "omp_set_lock", "omp_set_lock_"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        void *symbol = dlsym(scope, names[i]);
        if (symbol)
            return symbol;
    }
    return NULL;
}

static struct link_map *link_map_of(const void *address)
{
    Dl_info info;
    struct link_map *map = NULL;
    return dladdr1(address, &info, (void **)&map, RTLD_DL_LINKMAP) ? map : NULL;
}

static void *open_loaded(const struct link_map *map)
{
    return map && map->l_name[0] ? dlopen(map->l_name, RTLD_LAZY | RTLD_NOLOAD) : NULL;
}

static void fill_entries(struct gomp_runtime *runtime, void *scope, void *symbol)
{
    for (int i = 0; i < ENTRY_COUNT; i++) {
        void *entry = symbol ? dlsym(scope, entry_names[i]) : NULL;
        bool is_lock = strstr(entry_names[i], "_lock") != NULL;
        runtime->entries[i] = entry ? entry : is_lock ? (void *)no_lock : (void *)unresolved;
    }
    void *fork_call = symbol ? dlsym(scope, "__kmpc_fork_call") : NULL;
    runtime->has_ompt = fork_call && link_map_of(fork_call) == link_map_of(symbol);
}

/* The runtime that `scope` leads to; `symbol` is symbol_in(scope), and may be NULL. */
static const struct gomp_runtime *runtime_in(void *scope, void *symbol)
{
    for (struct known_runtime *known = known_runtimes; known; known = known->next)
        if (known->symbol == symbol)
            return &known->runtime;
    static struct known_runtime first;
    static atomic_flag first_taken = ATOMIC_FLAG_INIT;
    struct known_runtime *known = atomic_flag_test_and_set(&first_taken) ? memory_map(sizeof *known) : &first;
    if (!known) {
        warn_user("out of memory while looking for an OpenMP runtime");
        _exit(UNRESOLVED_STATUS);
    }
    /* The handle is never closed, since the entries must stay valid. */
    open_loaded(link_map_of(symbol));
    fill_entries(&known->runtime, scope, symbol);
    known->symbol = symbol;
    known->next = known_runtimes;
    while (!atomic_compare_exchange_weak(&known_runtimes, &known->next, known))
        continue;
    return &known->runtime;
}

static bool loaded_before(const struct link_map *first, const struct link_map *second)
{
    while (first && first != second)
        first = first->l_next;
    return first != NULL;
}

/* Among the library's own dependencies. */
static const struct gomp_runtime *runtime_needed_by(const struct link_map *map)
{
    void *scope = open_loaded(map);
    if (!scope)
        return NULL;
    void *symbol = symbol_in(scope);
    bool found = symbol && link_map_of(symbol) != link_map_of((void *)unresolved);
    const struct gomp_runtime *runtime = found ? runtime_in(scope, symbol) : NULL;
    dlclose(scope);
    return runtime;
}

/* The global scope comes first, but only as it was when the caller was loaded. NULL if the caller tells
 * nothing. */
static const struct gomp_runtime *runtime_linked_to(uintptr_t caller)
{
    void *global_symbol = symbol_in(RTLD_NEXT);
    const struct gomp_runtime *global = global_symbol ? runtime_in(RTLD_NEXT, global_symbol) : NULL;
    const struct link_map *global_map = global ? link_map_of(global_symbol) : NULL;
    if (global && loaded_before(global_map, last_at_start)) {
        gomp_global_runtime = global;
        return global;
    }
    const struct link_map *map = link_map_of((void *)caller);
    if (map == link_map_of((void *)unresolved))
        return NULL;
    if (global && loaded_before(global_map, map))
        return global;
    const struct gomp_runtime *own = runtime_needed_by(map);
    return own ? own : global;
}

static const struct gomp_runtime *any_runtime(void)
{
    if (gomp_current_runtime)
        return gomp_current_runtime;
    void *symbol = interpose_find("GOMP_barrier");
    const struct gomp_runtime *runtime = symbol ? runtime_needed_by(link_map_of(symbol)) : NULL;
    return runtime ? runtime : runtime_in(NULL, NULL);
}

static const struct caller *resolve(uintptr_t address, unsigned generation)
{
    struct caller caller = {address, address + 1, generation, runtime_linked_to(address)};
    const struct module *module = thread_self() ? modules_find(address) : NULL;
    if (module) {
        caller.low = module->low;
        caller.high = module->high;
    }
    struct caller *slot = &callers[callers_seen++ % CACHED_CALLERS];
    *slot = caller;
    return slot;
}

const struct gomp_runtime *gomp_find_runtime(uintptr_t address)
{
    unsigned generation = atomic_load_explicit(&modules_generation, memory_order_relaxed);
    const struct caller *caller = NULL;
    for (const struct caller *each = callers; !caller && each < callers + CACHED_CALLERS; each++)
        if (address >= each->low && address < each->high && each->generation == generation)
            caller = each;
    if (caller && (caller->runtime || gomp_current_runtime))
        return caller->runtime ? caller->runtime : gomp_current_runtime;

    int saved_errno = errno;
    struct thread *thread = thread_self();
    if (thread)
        thread_hold(thread);
    const struct gomp_runtime *runtime = (caller ? caller : resolve(address, generation))->runtime;
    if (!runtime)
        runtime = gomp_current_runtime = any_runtime();
    dlerror();
    if (thread)
        thread_release(thread);
    errno = saved_errno;
    return runtime;
}
