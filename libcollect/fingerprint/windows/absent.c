/* The fingerprint of a build without a translator: no window ever opens. */
#include "libcollect/state/process.h"
#include "libcollect/state/rows.h"
#include "libcollect/state/settings.h"

void fingerprint_leave(void)
{
}

void fingerprint_enter(void)
{
}

bool fingerprint_interrupt(struct thread *thread, ucontext_t *context)
{
    (void)thread, (void)context;
    return false;
}

void fingerprint_resume(struct thread *thread, ucontext_t *context)
{
    (void)thread, (void)context;
}

void fingerprint_tick(struct thread *thread, struct tick_place place, bool was_translated)
{
    (void)thread, (void)place, (void)was_translated;
}

void fingerprint_lose_thread(struct thread *thread)
{
    (void)thread;
}

bool fingerprint_distorts(const struct thread *thread)
{
    (void)thread;
    return false;
}

void fingerprint_restart_schedule(void)
{
}

void fingerprint_forget_code(void)
{
}

void fingerprint_release_all(void)
{
}

void fingerprint_abandon_all(void)
{
}

static void start_thread(struct thread *thread)
{
    if (thread->number == 0 && settings.mode != MODE_TIME)
        rows_note(thread, "translator",
                  "This spot was built without the translator, so it counts no accesses or FLOPs.");
}

static const struct collector_part absent_part = {.start_thread = start_thread};
REGISTER(collector_parts, absent_part);
