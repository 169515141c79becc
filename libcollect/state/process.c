#include "libcollect/state/process.h"

#include "libcollect/base/clock.h"
#include "libcollect/base/kernel.h"

static bool never_active;
volatile bool *process_active = &never_active;
pid_t process_id;
bool process_has_sanitizer;

static _Atomic bool dying;
static _Atomic uint32_t ending_tid;

bool process_is_self(void)
{
    return process_id && process_id == KERNEL(getpid);
}

void process_wait_for_ending(void)
{
    uint32_t tid;
    while ((tid = ending_tid) != 0 || dying)
        kernel_wait(&ending_tid, tid, SECOND_NS);
}

void process_begin_ending(void)
{
    for (uint32_t none = 0; dying || !atomic_compare_exchange_strong(&ending_tid, &none, KERNEL(gettid));
         none = 0)
        process_wait_for_ending();
}

void process_finish_ending(void)
{
    ending_tid = 0;
    kernel_wake(&ending_tid);
}

void process_mark_dying(void)
{
    dying = true;
}

bool process_is_dying(void)
{
    return dying;
}

void process_forget_ending(void)
{
    dying = false;
    ending_tid = 0;
}
