#include "libcollect/trigger/tripwire.h"

#include "libcollect/base/kernel.h"
#include "libcollect/base/memory.h"
#include "libcollect/state/modules.h"
#include "libcollect/state/thread.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>

#ifdef __x86_64__
#include <cpuid.h>

#define FUNCTION_ALIGNMENT 16
#define OPCODE_JUMP 0xe9
#define OPCODE_SHORT_JUMP 0xeb
#define OPCODE_SHORT_BRANCHES 0x70 /* the lower four bits are the condition */
#define OPCODE_GROUP_5 0xff        /* its member 2 is the indirect call */
#define JUMP_TO_ITSELF 0xfeeb
#define RETRY_NS 20000

/* The search for a free page goes down from the function in these steps, within the reach of a jump. */
#define SEARCH_STEP_BYTES (1U << 20)
#define SEARCH_BYTES (1U << 30)

/* push site(%rip); jmp *landing(%rip) */
struct __attribute__((packed)) stub {
    uint16_t push;
    int32_t site_distance;
    uint16_t jump;
    int32_t landing_distance;
    struct tripwire_site *site;
    void (*landing)(void);
};
#define OPCODE_PUSH_RELATIVE 0x35ff
#define OPCODE_JUMP_RELATIVE 0x25ff

_Static_assert(TRIPWIRE_MAX_FUNCTIONS * sizeof(struct stub) <= PAGE_BYTES, "a wire's stubs share a page");

/* In tripwire_landing.S. */
void tripwire_landing(void);
uint8_t *tripwire_trip(struct tripwire_site *site);
bool tripwire_has_xsave;

/* By system call, or spot would take the file for one whose code the program rewrites. */
static bool protect(const struct tripwire_site *site, int added_protection)
{
    uintptr_t entry = (uintptr_t)site->entry, low = entry & -(uintptr_t)PAGE_BYTES;
    return KERNEL(mprotect, low, entry + JUMP_BYTES - low, site->protection | added_protection) == 0;
}

/* A thread that arrives meanwhile spins in the first two bytes until the rest is in place. */
static void rewrite(const struct tripwire_site *site, const uint8_t bytes[JUMP_BYTES])
{
    uint16_t head;
    memcpy(&head, bytes, sizeof head);
    if (!protect(site, PROT_WRITE))
        return;
    __atomic_exchange_n((uint16_t *)site->entry, JUMP_TO_ITSELF, __ATOMIC_SEQ_CST);
    for (size_t i = sizeof head; i < JUMP_BYTES; i++)
        site->entry[i] = bytes[i];
    __atomic_exchange_n((uint16_t *)site->entry, head, __ATOMIC_SEQ_CST);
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
        rewrite(site, armed ? site->jump : site->original);
    wire->armed = armed;
    modules_generation++;
    translation.forget_code();
    rewriting_pid = 0;
    kernel_set_signal_mask(mask);
    return changes;
}

uint8_t *tripwire_trip(struct tripwire_site *site)
{
    struct thread *thread = thread_self();
    if (thread)
        thread_hold(thread);
    int saved_errno = errno;
    if (set_armed(site->wire, false))
        site->wire->on_trip();
    errno = saved_errno;
    if (thread)
        thread_release(thread);
    return site->entry;
}

static struct stub *map_page_near(uintptr_t address)
{
    address &= -(uintptr_t)PAGE_BYTES;
    for (uintptr_t distance = SEARCH_STEP_BYTES; distance < SEARCH_BYTES && distance < address;
         distance += SEARCH_STEP_BYTES) {
        void *wanted = (void *)(address - distance);
        long page = KERNEL(mmap, wanted, PAGE_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1);
        if (page == (long)wanted)
            return wanted;
        if (page > 0)
            KERNEL(munmap, page, PAGE_BYTES);
    }
    return NULL;
}

/* A shorter function has room if padding follows it: int3, or a no-op of any length. */
static bool has_room_for_jump(const struct function *function)
{
    if (function->bytes >= JUMP_BYTES)
        return true;
    const uint8_t *next = (const uint8_t *)function->entry + function->bytes;
    return function->bytes > 0 && function->entry % FUNCTION_ALIGNMENT == 0 &&
           (next[0] == 0xcc || next[0] == 0x66 || (next[0] == 0x0f && next[1] == 0x1f));
}

/* Whether a running call may come back to the bytes that the jump takes, by a branch or by a return. It reads
 * every byte as if an instruction began there, so it errs on the safe side. */
static bool may_return_to_first_bytes(const struct function *function)
{
    const uint8_t *code = (const uint8_t *)function->entry;
    for (size_t end = 2; end <= function->bytes; end++) {
        uint8_t opcode = code[end - 2];
        bool is_short_branch = opcode == OPCODE_SHORT_JUMP || (opcode & 0xf0) == OPCODE_SHORT_BRANCHES;
        if (is_short_branch && end + (int8_t)code[end - 1] - 1 < JUMP_BYTES - 1)
            return true;
        int32_t distance = 0;
        if (end > sizeof distance)
            memcpy(&distance, code + end - sizeof distance, sizeof distance);
        bool is_early_call = end < JUMP_BYTES && opcode == OPCODE_GROUP_5 && (code[end - 1] >> 3 & 7) == 2;
        if ((distance < 0 && end + distance - 1 < JUMP_BYTES - 1) || is_early_call)
            return true;
    }
    return false;
}

static const char *prepare_site(struct tripwire_site *site, struct stub *stub,
                                const struct function *function)
{
    site->entry = (uint8_t *)function->entry;
    intptr_t distance = (intptr_t)stub - (intptr_t)(site->entry + JUMP_BYTES);
    if (!has_room_for_jump(function))
        return "it is shorter than a jump instruction";
    if (distance != (int32_t)distance)
        return "there is no free memory near it";
    site->protection = PROT_READ | PROT_EXEC | (function->is_writable ? PROT_WRITE : 0);
    if (!protect(site, PROT_WRITE))
        return "the system forbids changing its code";
    protect(site, 0);
    site->wire->can_be_armed_late &= !may_return_to_first_bytes(function);
    memcpy(site->original, site->entry, JUMP_BYTES);
    site->jump[0] = OPCODE_JUMP;
    memcpy(&site->jump[1], &distance, sizeof(int32_t));
    *stub = (struct stub){.push = OPCODE_PUSH_RELATIVE,
                          .site_distance = offsetof(struct stub, site) - offsetof(struct stub, jump),
                          .jump = OPCODE_JUMP_RELATIVE,
                          .landing_distance = offsetof(struct stub, landing) - offsetof(struct stub, site),
                          .site = site,
                          .landing = tripwire_landing};
    return NULL;
}

static uintptr_t stub_pages[TRIPWIRE_MAX_WIRES];
static size_t wire_count;

bool tripwire_holds(uintptr_t pc)
{
    for (size_t i = 0; i < wire_count; i++)
        if (pc - stub_pages[i] < PAGE_BYTES)
            return true;
    return false;
}

const char *tripwire_prepare(struct tripwire *wire, const struct function *functions, size_t count)
{
    unsigned unused, features = 0;
    __get_cpuid(1, &unused, &unused, &features, &unused);
    tripwire_has_xsave = features & bit_OSXSAVE;

    struct stub *stubs = map_page_near(functions[0].entry);
    if (!stubs)
        return "there is no free memory near it";
    const char *failure = NULL;
    wire->can_be_armed_late = true;
    for (size_t i = 0; i < count && !failure; i++) {
        wire->sites[i].wire = wire;
        failure = prepare_site(&wire->sites[i], &stubs[i], &functions[i]);
    }
    if (!failure && KERNEL(mprotect, stubs, PAGE_BYTES, PROT_READ | PROT_EXEC) != 0)
        failure = "the system forbids new code";
    if (failure) {
        KERNEL(munmap, stubs, PAGE_BYTES);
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
#else
const char *tripwire_prepare(struct tripwire *wire, const struct function *functions, size_t count)
{
    (void)wire, (void)functions, (void)count;
    return "that works only on x86-64";
}

void tripwire_arm(struct tripwire *wire)
{
    (void)wire;
}
#endif
