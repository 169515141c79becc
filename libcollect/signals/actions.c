#include "libcollect/signals/actions.h"

#include "libcollect/base/interpose.h"
#include "libcollect/base/kernel.h"
#include "libcollect/signals/signals.h"
#include "libcollect/state/modules.h"
#include "libcollect/state/process.h"
#include "libcollect/state/restraint.h"

/* libc's own, whatever else goes by the name sigaction. */
int __sigaction(int number, const struct sigaction *action, struct sigaction *previous);

/* The real-time signals below SIGRTMIN, which libc keeps for itself. */
#define FIRST_LIBC_SIGNAL 32
#define LAST_LIBC_SIGNAL 33

/* All threads open their windows at the same kernel tick, and would queue for the kernel's lock. */
#define SEARCH_SPACING_NS 200000

#define KERNEL_SA_RESTORER 0x04000000

static struct kernel_action chosen[NSIG];
static signal_handler *passed_on[NSIG]; /* the handler that the chosen one was made from: see pass_on() */
static _Atomic bool lock;
static _Atomic bool started;
static _Atomic unsigned handovers; /* see pass_on() */
static _Atomic int open_handovers;
static _Atomic uint64_t ever_handled;

/* Signals that end jobs or mark a crash. For any other the keeper notices that the process has gone. */
static bool deserves_last_profile(int number)
{
    static const int numbers[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGILL,  SIGABRT, SIGBUS, SIGFPE,
                                  SIGUSR1, SIGSEGV, SIGUSR2, SIGALRM, SIGTERM, SIGXCPU};
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++)
        if (numbers[i] == number)
            return KERNEL(getpid) != 1; /* which ignores them */
    return false;
}

static bool is_stand_in(signal_handler *handler)
{
    return handler == handlers_forward || handler == handlers_forward_on_stack || handler == handlers_tick;
}

static bool is_function(signal_handler *handler)
{
    return (uintptr_t)handler != (uintptr_t)SIG_DFL && (uintptr_t)handler != (uintptr_t)SIG_IGN;
}

static long exchange(int number, const struct kernel_action *action, struct kernel_action *previous)
{
    return KERNEL(rt_sigaction, number, action, previous, sizeof action->mask);
}

/* libc's return path from a handler, which unwinders recognise. */
static struct kernel_action libc_defaults;

/* Gives the kernel the chosen action, or a stand-in for it. */
static long install(int number)
{
    struct kernel_action action = chosen[number];
    bool is_default = (uintptr_t)action.handler == (uintptr_t)SIG_DFL;
    if (number == TICK_SIGNAL || (is_default && deserves_last_profile(number))) {
        action = libc_defaults;
        action.handler = number == TICK_SIGNAL ? handlers_tick : handlers_forward_on_stack;
        action.flags |= SA_SIGINFO | SA_ONSTACK | SA_RESTART;
        action.mask = ~0ULL;
    } else if (is_function(action.handler)) {
        ever_handled |= kernel_signal_bit(number);
        bool wants_stack = action.flags & SA_ONSTACK;
        /* Go asks the kernel for a thread's alternate stack, and insists that its handlers run there. */
        const struct module *module = wants_stack ? modules_find((uintptr_t)action.handler) : NULL;
        if (module && module->has_go_runtime)
            signals_lend_stack();
        action.handler = wants_stack ? handlers_forward_on_stack : handlers_forward;
        action.flags = (action.flags | SA_SIGINFO) & ~(unsigned long)SA_RESETHAND;
        action.mask |= wants_stack ? ~0ULL : kernel_signal_bit(TICK_SIGNAL);
    }
    return exchange(number, &action, NULL);
}

static void adopt(int number)
{
    struct kernel_action current = {0};
    if (number == SIGKILL || number == SIGSTOP || exchange(number, NULL, &current) < 0 ||
        is_stand_in(current.handler))
        return;
    chosen[number] = current;
    if (is_function(current.handler) || number == TICK_SIGNAL || deserves_last_profile(number))
        install(number);
}

void (*actions_before_death)(int number);

void signals_start(void (*before_death)(int number))
{
    actions_before_death = before_death;
    if (restraint_holds(NO_SIGNALS))
        return;
    struct kernel_action original = {0};
    uint64_t mask = kernel_block_signals();
    exchange(TICK_SIGNAL, NULL, &original);
    __sigaction(TICK_SIGNAL, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    exchange(TICK_SIGNAL, &original, &libc_defaults);
    for (int number = 1; number < NSIG; number++)
        adopt(number);
    started = true;
    kernel_set_signal_mask(mask);
}

bool signals_are_managed(void)
{
    return started && process_is_self();
}

void signals_restart(struct thread *forker)
{
    lock = false;
    open_handovers = 0;
    if (forker)
        signals_expose_mask(forker);
}

/* Gives the kernel what the program believes that it has. */
static void withdraw(int number)
{
    struct kernel_action current = {0};
    if (exchange(number, NULL, &current) == 0 && is_stand_in(current.handler))
        exchange(number, &chosen[number], NULL);
}

static void change_kernel_action(int number, void (*change)(int number))
{
    uint64_t mask = kernel_block_signals();
    kernel_lock(&lock);
    if (started)
        change(number);
    kernel_unlock(&lock);
    kernel_set_signal_mask(mask);
}

void signals_stop(void)
{
    uint64_t mask = kernel_block_signals();
    kernel_lock(&lock);
    /* Ignoring a signal discards those that are pending. */
    if (started) {
        exchange(TICK_SIGNAL, &(struct kernel_action){.handler = (signal_handler *)(void *)SIG_IGN}, NULL);
        exchange(TICK_SIGNAL, &chosen[TICK_SIGNAL], NULL);
    }
    for (int number = 1; started && number < NSIG; number++)
        withdraw(number);
    started = false;
    kernel_unlock(&lock);
    kernel_set_signal_mask(mask);
    if (thread_current) {
        signals_remove_stack(thread_current);
        signals_expose_mask(thread_current);
    }
}

static void note_stray_action(int number, const struct kernel_action *action)
{
    bool is_libcs = number >= FIRST_LIBC_SIGNAL && number <= LAST_LIBC_SIGNAL;
    if (!is_libcs && kernel_can_read((uintptr_t)action) && is_function(action->handler) &&
        !is_stand_in(action->handler))
        restraint_note(NO_TRANSLATION,
                       "The program sets a signal handler behind libc's back, which must not find "
                       "translated code. Accesses and FLOPs stop there.");
}

long signals_pass_action(int number, const struct kernel_action *action, void *previous, size_t mask_bytes)
{
    note_stray_action(number, action);
    return KERNEL(rt_sigaction, number, action, previous, mask_bytes);
}

void signals_find_stray_actions(void)
{
    static _Atomic uint64_t next_search_ns;
    uint64_t now_ns = clock_ns();
    if (now_ns < next_search_ns)
        return;
    next_search_ns = now_ns + SEARCH_SPACING_NS;
    unsigned handovers_before = handovers;
    for (int number = 1; number < NSIG && !open_handovers; number++) {
        struct kernel_action current = {0};
        if (exchange(number, NULL, &current) == 0 && is_function(current.handler) &&
            !is_stand_in(current.handler) && handovers == handovers_before)
            note_stray_action(number, &current);
    }
}

void signals_adopt_internal(int number)
{
    change_kernel_action(number, adopt);
}

static struct kernel_action to_kernel(const struct sigaction *action)
{
    return (struct kernel_action){action->sa_sigaction,
                                  (unsigned)action->sa_flags | (libc_defaults.flags & KERNEL_SA_RESTORER),
                                  libc_defaults.restorer, action->sa_mask.__val[0]};
}

/* A vfork child shares the table of chosen actions, but has handlers of its own. */
static bool is_managed(int number)
{
    return number > 0 && number < NSIG && number != SIGKILL && number != SIGSTOP && signals_are_managed();
}

/* Turns the kernel's action into the program's, and replaces that unless `wanted` is NULL. */
static void choose(int number, const struct kernel_action *wanted, struct kernel_action *before)
{
    uint64_t mask = kernel_block_signals();
    if (wanted)
        kernel_lock(&lock);
    if (is_stand_in(before->handler))
        *before = chosen[number];
    if (wanted) {
        if (!is_stand_in(wanted->handler))
            chosen[number] = *wanted;
        chosen[number].mask &= ~(kernel_signal_bit(SIGKILL) | kernel_signal_bit(SIGSTOP));
        if (started)
            install(number);
        else
            exchange(number, &chosen[number], NULL);
        kernel_unlock(&lock);
    }
    kernel_set_signal_mask(mask);
}

long signals_set_kernel_action(int number, const struct kernel_action *action, struct kernel_action *previous)
{
    if (!started)
        return exchange(number, action, previous);
    bool manages = is_managed(number) && kernel_can_read((uintptr_t)action);
    struct kernel_action wanted = manages ? *action : (struct kernel_action){0}, unwanted = {0};
    previous = previous ? previous : &unwanted;
    long result = exchange(number, manages ? NULL : action, previous);
    if (result == 0)
        choose(number, manages ? &wanted : NULL, previous);
    return result;
}

static bool others_may_translate(void)
{
    FOR_EACH_THREAD (thread)
        if (thread != thread_current && thread->claimed && thread->fingerprint)
            return !restraint_holds(NO_TRANSLATION);
    return false;
}

/* A library after spot, such as ThreadSanitizer or Java's libjsig, has a sigaction() of its own. It finds the
 * kernel as it would without spot, and what it leaves there is the program's choice. */
static int pass_on(int number, const struct sigaction *action, struct sigaction *previous)
{
    struct thread *thread = thread_self();
    uint64_t mask = kernel_block_signals();
    if (thread)
        thread_hold(thread);
    if (others_may_translate()) {
        restraint_note(
            NO_TRANSLATION,
            "Another library handles sigaction while several threads run, so accesses and FLOPs stop there.");
        translation.release_all();
    }
    open_handovers++;
    handovers++;
    change_kernel_action(number, withdraw);
    signal_handler *handler = action->sa_sigaction;
    int result = REAL(sigaction)(number, action, previous);
    if (result == 0)
        passed_on[number] = handler;
    change_kernel_action(number, adopt);
    open_handovers--;
    if (thread)
        thread_release(thread);
    kernel_set_signal_mask(mask);
    return result;
}

int signals_set_action(int number, const struct sigaction *action, struct sigaction *previous)
{
    if (!started)
        return REAL(sigaction)(number, action, previous);
    bool has_next = REAL(sigaction) != REAL(__sigaction) && number != TICK_SIGNAL && is_managed(number);
    if (has_next && action)
        return pass_on(number, action, previous);
    struct kernel_action wanted = action ? to_kernel(action) : (struct kernel_action){0};
    bool manages = action && is_managed(number);
    /* libc checks the number. */
    struct sigaction old;
    if ((has_next ? REAL(sigaction) : __sigaction)(number, manages ? NULL : action, &old) < 0)
        return -1;
    struct kernel_action before = {old.sa_sigaction, (unsigned)old.sa_flags, old.sa_restorer,
                                   old.sa_mask.__val[0]};
    choose(number, manages ? &wanted : NULL, &before);
    bool was_passed_on =
        has_next && is_stand_in(old.sa_sigaction) && is_function(before.handler) && passed_on[number];
    old.sa_sigaction = was_passed_on ? passed_on[number] : before.handler;
    old.sa_flags = (int)before.flags;
    old.sa_restorer = before.restorer;
    old.sa_mask.__val[0] = before.mask;
    if (previous)
        *previous = old;
    return 0;
}

uint64_t signals_postpone(void)
{
    const uint64_t crashes = kernel_signal_bit(SIGSEGV) | kernel_signal_bit(SIGBUS) |
                             kernel_signal_bit(SIGFPE) | kernel_signal_bit(SIGILL) |
                             kernel_signal_bit(SIGTRAP) | kernel_signal_bit(SIGSYS) |
                             kernel_signal_bit(SIGABRT);
    uint64_t set = ever_handled & ~crashes, before = 0;
    if (set)
        KERNEL(rt_sigprocmask, SIG_BLOCK, &set, &before, sizeof set);
    return set & ~before;
}

void signals_admit(uint64_t postponed)
{
    if (postponed)
        KERNEL(rt_sigprocmask, SIG_UNBLOCK, &postponed, 0, sizeof postponed);
}

struct chosen_action actions_take(int number)
{
    struct kernel_action action = chosen[number];
    if ((action.flags & (unsigned)SA_RESETHAND) && is_function(action.handler)) {
        struct kernel_action reset = action;
        reset.handler = (signal_handler *)(void *)SIG_DFL;
        signals_set_kernel_action(number, &reset, &reset);
        action.handler = reset.handler;
    }
    return (struct chosen_action){action.handler, (int)action.flags, action.mask};
}

void actions_restore_default(int number)
{
    exchange(number, &(struct kernel_action){0}, NULL);
}
