/* An OMPT tool that asks for the events that spot needs of a region and a barrier, and does nothing with
 * them. */
#include <omp-tools.h>
#include <stddef.h>

static void ignore(void)
{
}

static int initialize(ompt_function_lookup_t lookup, int device, ompt_data_t *data)
{
    (void)device, (void)data;
    static const ompt_callbacks_t events[] = {ompt_callback_parallel_begin, ompt_callback_parallel_end,
                                              ompt_callback_implicit_task, ompt_callback_sync_region_wait};
    ompt_set_callback_t set_callback = (ompt_set_callback_t)lookup("ompt_set_callback");
    for (size_t i = 0; i < sizeof events / sizeof *events; i++)
        set_callback(events[i], ignore);
    return 1;
}

static void finalize(ompt_data_t *data)
{
    (void)data;
}

ompt_start_tool_result_t *ompt_start_tool(unsigned version, const char *runtime)
{
    (void)version, (void)runtime;
    static ompt_start_tool_result_t result = {.initialize = initialize, .finalize = finalize};
    return &result;
}
