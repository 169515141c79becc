#include "libcollect/state/translation.h"

static void do_nothing(void)
{
}

static bool is_native(struct thread *thread, ucontext_t *context)
{
    (void)thread, (void)context;
    return false;
}

static void stay_native(struct thread *thread, ucontext_t *context)
{
    (void)thread, (void)context;
}

static void open_no_window(struct thread *thread, struct tick_place place, bool was_translated)
{
    (void)thread, (void)place, (void)was_translated;
}

static void lose_nothing(struct thread *thread)
{
    (void)thread;
}

static bool never_distorts(const struct thread *thread)
{
    (void)thread;
    return false;
}

static bool cannot_decode(const ucontext_t *context)
{
    (void)context;
    return false;
}

struct translation translation = {.leave = do_nothing,
                                  .enter = do_nothing,
                                  .interrupt = is_native,
                                  .resume = stay_native,
                                  .tick = open_no_window,
                                  .lose_thread = lose_nothing,
                                  .distorts = never_distorts,
                                  .meets_subnormal = cannot_decode,
                                  .restart_schedule = do_nothing,
                                  .forget_code = do_nothing,
                                  .release_all = do_nothing,
                                  .abandon_all = do_nothing};
