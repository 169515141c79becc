#include "libcollect/waits/aside.h"

#include "libcollect/base/kernel.h"
#include "libcollect/base/memory.h"
#include "libcollect/state/restraint.h"

#include <errno.h>
#include <sched.h>
#include <sys/prctl.h>

#define ERRAND_STACK_BYTES 65536

struct errand {
    void (*work)(void *);
    void *argument;
    bool done;
};

static bool leave_descriptors(void)
{
    /* Unlike unshare, this does not copy the program's descriptors first. */
    enum {
        UNSHARE = 2
    };
    return KERNEL(close_range, 0, ~0U, UNSHARE) == 0 || KERNEL(unshare, CLONE_FILES) == 0;
}

static int run_errand(void *argument)
{
    struct errand *errand = argument;
    if (leave_descriptors()) {
        errand->work(errand->argument);
        errand->done = true;
    }
    return 0;
}

bool aside_run(void (*work)(void *), void *argument)
{
    /* A seccomp filter may answer an unexpected system call by killing the process, and a debugger
     * would take the errand for a vfork. */
    if (restraint_holds(NO_SIGNALS) || KERNEL(prctl, PR_GET_SECCOMP) != 0)
        return false;
    char *stack = memory_map(ERRAND_STACK_BYTES);
    if (!stack)
        return false;
    struct errand errand = {work, argument, false};
    int saved_errno = errno;
    uint64_t mask = kernel_block_signals();
    clone(run_errand, stack + ERRAND_STACK_BYTES,
          CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND | CLONE_THREAD | CLONE_SYSVSEM | CLONE_VFORK,
          &errand);
    kernel_set_signal_mask(mask);
    errno = saved_errno;
    memory_unmap(stack, ERRAND_STACK_BYTES);
    return errand.done;
}
