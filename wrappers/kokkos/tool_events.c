#include "wrappers/kokkos/tool_events.h"

#include "libcollect/named_regions/named_regions.h"
#include "wrappers/kokkos/view_labels.h"

#include <string.h>

/* As in Kokkos_Profiling_C_Interface.h. */
struct kokkos_space {
    char name[64];
};

struct kokkos_settings {
    bool requires_global_fencing;
};

struct kokkos_actions {
    void (*fence)(uint32_t device);
    void (*padding[31])(void);
};

enum tool_event {
    BEGIN_FOR,
    END_FOR,
    BEGIN_REDUCE,
    END_REDUCE,
    BEGIN_SCAN,
    END_SCAN,
    PUSH_REGION,
    POP_REGION,
    FENCED_EVENTS, /* Kokkos fences before each of those above that has a callback, unless the tool refuses */
    ALLOCATE = FENCED_EVENTS,
    INITIALISE,
    ASK_SETTINGS,
    GIVE_ACTIONS,
    TOOL_EVENTS
};

static struct {
    void *next[TOOL_EVENTS];
    void (*when_loaded)(void);
    void (*fence)(uint32_t device);
    bool fences_for_next;
} chain;

#define PASS_ON(event, like, ...) \
    (chain.next[event] ? ((__typeof__(&(like)))chain.next[event])(__VA_ARGS__) : (void)0)

static void fence_for_next(enum tool_event event)
{
    if (chain.fences_for_next && chain.next[event] && chain.fence)
        chain.fence(0);
}

/* The next tool's work stays outside the region. */
#define KERNEL_CALLBACKS(begin, BEGIN, end, END)                            \
    static void begin(const char *label, uint32_t device, uint64_t *kernel) \
    {                                                                       \
        fence_for_next(BEGIN);                                              \
        PASS_ON(BEGIN, begin, label, device, kernel);                       \
        named_regions_begin(NAMED_KOKKOS_KERNEL, label, NAME_ENDS_AT_NUL);  \
    }                                                                       \
    static void end(uint64_t kernel)                                        \
    {                                                                       \
        fence_for_next(END);                                                \
        named_regions_end(NAMED_KOKKOS_KERNEL, NULL, 0);                    \
        PASS_ON(END, end, kernel);                                          \
    }

KERNEL_CALLBACKS(begin_for, BEGIN_FOR, end_for, END_FOR)
KERNEL_CALLBACKS(begin_reduce, BEGIN_REDUCE, end_reduce, END_REDUCE)
KERNEL_CALLBACKS(begin_scan, BEGIN_SCAN, end_scan, END_SCAN)

static void push_region(const char *label)
{
    fence_for_next(PUSH_REGION);
    PASS_ON(PUSH_REGION, push_region, label);
    named_regions_begin(NAMED_KOKKOS_REGION, label, NAME_ENDS_AT_NUL);
}

static void pop_region(void)
{
    fence_for_next(POP_REGION);
    named_regions_end(NAMED_KOKKOS_REGION, NULL, 0);
    PASS_ON(POP_REGION, pop_region);
}

static void allocate(struct kokkos_space space, const char *label, const void *start, uint64_t bytes)
{
    view_labels_note(label, start, bytes);
    PASS_ON(ALLOCATE, allocate, space, label, start, bytes);
}

static void initialise(int sequence, uint64_t version, uint32_t devices, void *device_list)
{
    chain.when_loaded();
    PASS_ON(INITIALISE, initialise, sequence, version, devices, device_list);
}

/* Kokkos would fence for spot's callbacks too. Where the next tool lacks some of those, it gets its fences
 * from spot. */
static void ask_settings(uint32_t count, struct kokkos_settings *settings)
{
    PASS_ON(ASK_SETTINGS, ask_settings, count, settings);
    for (enum tool_event event = 0; event < FENCED_EVENTS; event++)
        if (!chain.next[event] && settings->requires_global_fencing) {
            settings->requires_global_fencing = false;
            chain.fences_for_next = true;
        }
}

static void give_actions(uint32_t count, struct kokkos_actions actions)
{
    chain.fence = actions.fence;
    PASS_ON(GIVE_ACTIONS, give_actions, count, actions);
}

static const struct {
    const char *name;
    void *callback;
} events[TOOL_EVENTS] = {[BEGIN_FOR] = {"kokkosp_begin_parallel_for", begin_for},
                         [END_FOR] = {"kokkosp_end_parallel_for", end_for},
                         [BEGIN_REDUCE] = {"kokkosp_begin_parallel_reduce", begin_reduce},
                         [END_REDUCE] = {"kokkosp_end_parallel_reduce", end_reduce},
                         [BEGIN_SCAN] = {"kokkosp_begin_parallel_scan", begin_scan},
                         [END_SCAN] = {"kokkosp_end_parallel_scan", end_scan},
                         [PUSH_REGION] = {"kokkosp_push_profile_region", push_region},
                         [POP_REGION] = {"kokkosp_pop_profile_region", pop_region},
                         [ALLOCATE] = {"kokkosp_allocate_data", allocate},
                         [INITIALISE] = {"kokkosp_init_library", initialise},
                         [ASK_SETTINGS] = {"kokkosp_request_tool_settings", ask_settings},
                         [GIVE_ACTIONS] = {"kokkosp_provide_tool_programming_interface", give_actions}};

void tool_events_start(void (*when_loaded)(void))
{
    memset(&chain, 0, sizeof chain);
    chain.when_loaded = when_loaded;
}

void *tool_events_chain(const char *name, void *next)
{
    for (enum tool_event event = 0; event < TOOL_EVENTS; event++)
        if (strcmp(events[event].name, name) == 0) {
            chain.next[event] = next;
            return events[event].callback;
        }
    return next;
}

bool tool_events_chain_after(const void *callback, void *next)
{
    for (enum tool_event event = 0; event < TOOL_EVENTS; event++)
        if (events[event].callback == callback) {
            chain.next[event] = next;
            return true;
        }
    return false;
}
