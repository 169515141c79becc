#include "libcollect/trigger/tripwire.h"

#include "libcollect/base/kernel.h"
#include "libcollect/state/modules.h"
#include "libcollect/state/thread.h"

#include <errno.h>
#include <sys/mman.h>

#define RETRY_NS 20000

/* The search for a free page goes down from the function in these steps, within the reach of a jump. */
#define SEARCH_STEP_BYTES (1U << 20)
#define SEARCH_BYTES (1U << 30)

#define STUBS_BYTES (TRIPWIRE_MAX_FUNCTIONS * DETOUR_STUB_BYTES)
_Static_assert(STUBS_BYTES <= SMALLEST_PAGE_BYTES, "a wire's stubs share a page");

/* By system call, or spot would take the file for one whose code the program rewrites. */
static bool protect(const struct tripwire_site *site, int added_protection)
{
    uintptr_t entry = (uintptr_t)site->detour.entry, low = entry & -kernel_page_bytes();
    return KERNEL(mprotect, low, entry + DETOUR_JUMP_BYTES - low, site->protection | added_protection) == 0;
}

static void rewrite(const struct tripwire_site *site, bool armed)
{
    if (!protect(site, PROT_WRITE))
        return;
    detour_set(&site->detour, armed);
    protect(site, 0);
}

/* The process in which a thread is rewriting, or 0. Two wires may share a page, so only one does at a time.
 */
static _Atomic long rewriting_pid;

/* A child that was forked in the middle of a rewrite takes the lock over, and does the work again. */
static void lock_rewriting(void)
{
    long pid = KERNEL(getpid);
    while (atomic_exchange(&rewriting_pid, pid) == pid)
        KERNEL(nanosleep, &(struct timespec){.tv_nsec = RETRY_NS});
}

/* Returns whether that was a change. Signals are blocked: a handler could call the function, and spin for
 * ever. */
static bool set_armed(struct tripwire *wire, bool armed)
{
    uint64_t mask = kernel_block_signals();
    lock_rewriting();
    bool changes = wire->armed != armed;
    for (const struct tripwire_site *site = wire->sites; changes && site < wire->sites + wire->count; site++)
        rewrite(site, armed);
    wire->armed = armed;
    modules_generation++;
    translation.forget_code();
    rewriting_pid = 0;
    kernel_set_signal_mask(mask);
    return changes;
}

static uint8_t *trip(struct detour *detour)
{
    struct tripwire *wire = ((struct tripwire_site *)detour)->wire;
    struct thread *thread = thread_self();
    if (thread)
        thread_hold(thread);
    int saved_errno = errno;
    if (set_armed(wire, false))
        wire->on_trip();
    errno = saved_errno;
    if (thread)
        thread_release(thread);
    return detour->entry;
}

static char *map_page_near(uintptr_t address)
{
    address &= -kernel_page_bytes();
    for (uintptr_t distance = SEARCH_STEP_BYTES; distance < SEARCH_BYTES && distance < address;
         distance += SEARCH_STEP_BYTES) {
        void *wanted = (void *)(address - distance);
        long page =
            KERNEL(mmap, wanted, STUBS_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1);
        if (page == (long)wanted)
            return wanted;
        if (page > 0)
            KERNEL(munmap, page, STUBS_BYTES);
    }
    return NULL;
}

static const char *prepare_site(struct tripwire_site *site, char *stub, const struct function *function)
{
    site->detour.entry = (uint8_t *)function->entry;
    site->protection = PROT_READ | PROT_EXEC | (function->is_writable ? PROT_WRITE : 0);
    if (!protect(site, PROT_WRITE))
        return "the system forbids changing its code";
    protect(site, 0);
    return detour_prepare(&site->detour, function->bytes, stub);
}

static uintptr_t stub_pages[TRIPWIRE_MAX_WIRES];
static size_t wire_count;

bool tripwire_holds(uintptr_t pc)
{
    for (size_t i = 0; i < wire_count; i++)
        if (pc - stub_pages[i] < STUBS_BYTES)
            return true;
    return false;
}

const char *tripwire_prepare(struct tripwire *wire, const struct function *functions, size_t count)
{
    const char *failure = detour_start(trip);
    if (failure)
        return failure;
    char *stubs = map_page_near(functions[0].entry);
    if (!stubs)
        return "there is no free memory near it";
    wire->can_be_armed_late = true;
    for (size_t i = 0; i < count && !failure; i++) {
        wire->sites[i].wire = wire;
        failure = prepare_site(&wire->sites[i], stubs + i * DETOUR_STUB_BYTES, &functions[i]);
        wire->can_be_armed_late &= !wire->sites[i].detour.may_be_reentered;
    }
    if (!failure && KERNEL(mprotect, stubs, STUBS_BYTES, PROT_READ | PROT_EXEC) != 0)
        failure = "the system forbids new code";
    if (failure) {
        KERNEL(munmap, stubs, STUBS_BYTES);
        return failure;
    }
    wire->count = count;
    stub_pages[wire_count++] = (uintptr_t)stubs;
    return NULL;
}

void tripwire_arm(struct tripwire *wire)
{
    set_armed(wire, true);
}
