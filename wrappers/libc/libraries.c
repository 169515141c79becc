/* Libraries that come and go. */
#include "libcollect/base/interpose.h"
#include "libcollect/state/modules.h"
#include "libcollect/state/thread.h"
#include "wrappers/kokkos/tool_offer.h"
#include "wrappers/libc/file_callers.h"
#include "wrappers/libc/weak_references.h"

#include <dlfcn.h>
#include <errno.h>
#include <string.h>

void __cxa_finalize(void *library);

static bool has_hook, is_exiting;

static void announce(void (*change)(uintptr_t), uintptr_t address)
{
    int saved_errno = errno;
    struct thread *thread = thread_self();
    if (thread)
        thread_hold(thread);
    unsigned generation = modules_generation;
    change(address);
    if (generation != modules_generation)
        translation.forget_code();
    if (thread)
        thread_release(thread);
    errno = saved_errno;
}

static void begin_unload(uintptr_t unused)
{
    (void)unused;
    modules_begin_unload();
}

static void end_unload(uintptr_t unused)
{
    (void)unused;
    modules_end_unload();
}

EXPORT int dlclose(void *library)
{
    if (!*process_active)
        return REAL(dlclose)(library);
    announce(begin_unload, 0);
    int result = REAL(dlclose)(library);
    announce(end_unload, 0);
    return result;
}

/* A library's last call before it is unloaded. The wrapper above is passed by when UCX has redirected
 * dlclose(), when the caller was opened with RTLD_DEEPBIND, and within libc. */
static void finalize(void *library)
{
    REAL(__cxa_finalize)(library);
    if (*process_active && !is_exiting)
        announce(modules_note_departure, (uintptr_t)library);
}

__attribute__((destructor)) static void note_exit(void)
{
    is_exiting = true;
}

/* The calls that must not pass spot by, as those of a library that is opened with RTLD_DEEPBIND would. */
static bool is_vital(const char *name)
{
    static const char *const names[] = {
        "sigaction",       "signal",     "__sysv_signal", "sigaltstack", "__longjmp_chk", "sigprocmask",
        "pthread_sigmask", "sigsuspend", "sigwait",       "sigwaitinfo", "sigtimedwait",  "mprotect",
        "mlockall",        "prctl",      "syscall",       "setrlimit",   "setrlimit64"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (names[i][0] == name[0] && strcmp(names[i], name) == 0)
            return true;
    return false;
}

static void redirect_calls(const struct dynamic *file)
{
    struct reference reference;
    for (size_t position = 0; dynamic_next_reference(file, &position, &reference);) {
        void *target = NULL;
        if (reference.symbol->st_shndx != SHN_UNDEF)
            continue;
        if (strcmp(reference.name, "__cxa_finalize") == 0 && *reference.slot == (void *)REAL(__cxa_finalize))
            target = (void *)finalize;
        else if (reference.is_call && !interpose_is_own(*reference.slot) &&
                 (is_vital(reference.name) || file_callers_need(reference.name)))
            target = interpose_sole_wrapper(reference.name);
        if (target)
            dynamic_rebind(file, reference.slot, target);
    }
}

static void welcome(uintptr_t address)
{
    struct dynamic file = dynamic_of((const void *)address);
    weak_references_clear(&file);
    file_callers_examine(&file);
    tool_offer_prepare(&file);
    if (*process_active) {
        modules_note_arrival(address);
        redirect_calls(&file);
    }
}

/* The start-up code of each executable and library calls this, if it exists, before any of its constructors.
 * It is the only notice of a dlopen() short of wrapping that, which would change where it searches. */
EXPORT void __gmon_start__(void)
{
    has_hook = true;
    announce(welcome, (uintptr_t)__builtin_return_address(0));
}

/* A program that was built for gprof has a function of its own by that name. */
__attribute__((constructor(102))) static void welcome_without_hook(void)
{
    for (const struct link_map *map = _r_debug.r_map; map && !has_hook; map = map->l_next)
        welcome((uintptr_t)map->l_ld);
}
