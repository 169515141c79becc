/* SPOT_START_AT and SPOT_STOP_AT: recording starts at the first call of one function, and stops at the first
 * call of the other after that. */
#include "libcollect/protocol/segment.h"
#include "libcollect/state/parts.h"
#include "libcollect/state/recording.h"
#include "libcollect/state/rows.h"
#include "libcollect/state/warn.h"
#include "libcollect/trigger/tripwire.h"

#include <stdlib.h>

static void start_recording(void);
static void stop_recording(void);

static struct tripwire start_wire = {.on_trip = start_recording}, stop_wire = {.on_trip = stop_recording};

/* Set if the stop function was called before the start, which used its wire up. */
static _Atomic bool stop_came_early;

static bool is_waiting_for_start(void)
{
    return recording_pauses & PAUSED_BEFORE_FUNCTION;
}

/* A thread inside MPI or the OpenMP runtime is not at the start of one of the program's functions. */
static bool others_run_the_program(void)
{
    FOR_EACH_THREAD (other)
        if (other != thread_current && other->alive && other->activity == ACTIVITY_WORK &&
            other->row->role != ROLE_MPI_HELPER)
            return true;
    return false;
}

static void start_recording(void)
{
    recording_resume(PAUSED_BEFORE_FUNCTION);
    if (!stop_came_early || !thread_self())
        return;
    if (others_run_the_program() || !stop_wire.can_be_armed_late)
        warn_user("SPOT_STOP_AT is ignored: its function ran before the start, and may still be running");
    else
        tripwire_arm(&stop_wire);
}

static void stop_recording(void)
{
    if (is_waiting_for_start())
        stop_came_early = true;
    else
        recording_pause(PAUSED_AFTER_FUNCTION);
}

static const char *find_obstacle(const struct function *functions, size_t count)
{
    if (count == 0)
        return "the program and its libraries have no such function; it may be inlined, or stripped";
    if (count > TRIPWIRE_MAX_FUNCTIONS)
        return "too many functions have that name; add its class or its parameters";
    if (functions[0].is_in_libc)
        return "it is part of the C library, which spot itself calls";
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j < start_wire.count; j++)
            if (functions[i].entry == (uintptr_t)start_wire.sites[j].detour.entry)
                return "SPOT_START_AT names the same function";
    return NULL;
}

/* False if the variable is unset or cannot be followed. */
static bool prepare(struct tripwire *wire, const char *variable)
{
    const char *name = getenv(variable);
    if (!name || !*name)
        return false;
    struct function functions[TRIPWIRE_MAX_FUNCTIONS + 1];
    size_t count = function_search_by_name(name, functions, TRIPWIRE_MAX_FUNCTIONS + 1);
    const char *failure = find_obstacle(functions, count);
    if (!failure)
        failure = tripwire_prepare(wire, functions, count);
    /* The commands that the program runs inherit the variable, and are not meant. */
    if (failure && !rows_segment()->is_child)
        warn_user("%s=%s is ignored: %s", variable, name, failure);
    return !failure;
}

static void start_process(void)
{
    bool has_start = prepare(&start_wire, "SPOT_START_AT"), has_stop = prepare(&stop_wire, "SPOT_STOP_AT");
    if (has_start) {
        recording_pause(PAUSED_BEFORE_FUNCTION);
        tripwire_arm(&start_wire);
    }
    if (has_stop)
        tripwire_arm(&stop_wire);
}

static void flush_thread(struct thread *thread)
{
    if (thread == thread_current && thread->row->role == ROLE_MAIN && is_waiting_for_start())
        rows_note(thread, "sampler",
                  "A rank never called the function of SPOT_START_AT, so it recorded nothing.");
}

static const struct collector_part trigger_part = {.start_process = start_process,
                                                   .flush_thread = flush_thread};
REGISTER(collector_parts, trigger_part);
