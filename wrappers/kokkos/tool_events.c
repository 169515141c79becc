#include "wrappers/kokkos/tool_events.h"

#include "libcollect/named_regions/named_regions.h"
#include "libcollect/state/rows.h"
#include "wrappers/kokkos/view_labels.h"
#include "wrappers/kokkos/zeroed_words.h"

#include <string.h>

/* What Kokkos calls a fence that a tool asks for, and one of its own before a callback. */
#define ASKED_FENCE "Kokkos::Tools::Experimental::Impl::tool_invoked_fence: Tool Requested Fence"
#define CALLBACK_FENCE "Kokkos::Tools::invoke_kokkosp_callback: Kokkos Profile Tool Fence"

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
    BEGIN_FENCE, /* only for the sake of a next tool that has it */
    TOOL_EVENTS
};

static const struct known_event {
    const char *name;
    size_t place; /* in struct kokkos_callbacks */
    void *callback;
} events[TOOL_EVENTS];

static struct {
    void *next[TOOL_EVENTS];
    const struct module *module;
    void (*_Atomic when_loaded)(void);
    struct kokkos_callbacks *_Atomic in_use; /* Kokkos's own, once they are found */
    struct kokkos_settings *unfenced;        /* Kokkos's own, while spot fences in its place */
    void (*fence)(uint32_t device);
} chain;

static __thread bool is_fencing;

#define PASS_ON(event, like, ...) \
    (chain.next[event] ? ((__typeof__(&(like)))chain.next[event])(__VA_ARGS__) : (void)0)

static bool holds_own(const struct kokkos_callbacks *callbacks, enum tool_event event)
{
    return __atomic_load_n(&callbacks->all[events[event].place], __ATOMIC_RELAXED) == events[event].callback;
}

static bool holds_all_fenced(const struct kokkos_callbacks *callbacks)
{
    for (enum tool_event event = 0; event < FENCED_EVENTS; event++)
        if (!holds_own(callbacks, event))
            return false;
    return true;
}

/* The fenced ones lie in a row, in the order of their events. */
static void find_callbacks(void *data, void **place)
{
    size_t *matched = data;
    *matched = *place == events[*matched].callback ? *matched + 1 : 0;
    if (*matched == FENCED_EVENTS) {
        chain.in_use = (struct kokkos_callbacks *)(place - events[FENCED_EVENTS - 1].place);
        *matched = 0;
    }
}

void tool_events_watch(void)
{
    zeroed_words_visit(chain.module, find_callbacks, &(size_t){0});
}

static void finish_loading(void)
{
    void (*when_loaded)(void) = atomic_exchange(&chain.when_loaded, NULL);
    if (when_loaded)
        when_loaded();
}

__attribute__((noinline)) static void step_aside(void)
{
    for (enum tool_event event = 0; event < TOOL_EVENTS; event++)
        if (holds_own(chain.in_use, event))
            chain.in_use->all[events[event].place] = chain.next[event];
    if (chain.unfenced)
        chain.unfenced->requires_global_fencing = true;
    chain.unfenced = NULL;
    struct thread *thread = thread_self();
    if (!thread)
        return;
    thread_hold(thread);
    rows_note(thread, "kokkos", "Kokkos's labels stop where the program sets callbacks of its own.");
    thread_release(thread);
}

/* Before each event. False if it is spot's last. */
static bool meet(enum tool_event event)
{
    /* Without a tool, Kokkos 3.4 tells nobody that it has started. It allocates before it loads one. */
    if (chain.when_loaded && event != ALLOCATE)
        finish_loading();
    if (event < FENCED_EVENTS && chain.unfenced && chain.next[event] && chain.fence) {
        is_fencing = true;
        chain.fence(0);
        is_fencing = false;
    }
    if (!chain.in_use || holds_all_fenced(chain.in_use))
        return true;
    step_aside();
    return false;
}

/* The next tool's work stays outside the region. */
#define KERNEL_CALLBACKS(begin, BEGIN, end, END)                               \
    static void begin(const char *label, uint32_t device, uint64_t *kernel)    \
    {                                                                          \
        bool stays = meet(BEGIN);                                              \
        PASS_ON(BEGIN, begin, label, device, kernel);                          \
        if (stays)                                                             \
            named_regions_begin(NAMED_KOKKOS_KERNEL, label, NAME_ENDS_AT_NUL); \
    }                                                                          \
    static void end(uint64_t kernel)                                           \
    {                                                                          \
        if (meet(END))                                                         \
            named_regions_end(NAMED_KOKKOS_KERNEL, NULL, 0);                   \
        PASS_ON(END, end, kernel);                                             \
    }

KERNEL_CALLBACKS(begin_for, BEGIN_FOR, end_for, END_FOR)
KERNEL_CALLBACKS(begin_reduce, BEGIN_REDUCE, end_reduce, END_REDUCE)
KERNEL_CALLBACKS(begin_scan, BEGIN_SCAN, end_scan, END_SCAN)

static void push_region(const char *label)
{
    bool stays = meet(PUSH_REGION);
    PASS_ON(PUSH_REGION, push_region, label);
    if (stays)
        named_regions_begin(NAMED_KOKKOS_REGION, label, NAME_ENDS_AT_NUL);
}

static void pop_region(void)
{
    if (meet(POP_REGION))
        named_regions_end(NAMED_KOKKOS_REGION, NULL, 0);
    PASS_ON(POP_REGION, pop_region);
}

static void begin_fence(const char *label, uint32_t device, uint64_t *fence)
{
    bool is_owed = is_fencing && strcmp(label, ASKED_FENCE) == 0;
    PASS_ON(BEGIN_FENCE, begin_fence, is_owed ? CALLBACK_FENCE : label, device, fence);
}

static void allocate(struct kokkos_space space, const char *label, const void *start, uint64_t bytes)
{
    meet(ALLOCATE);
    view_labels_note(label, start, bytes);
    PASS_ON(ALLOCATE, allocate, space, label, start, bytes);
}

static void initialise(int sequence, uint64_t version, uint32_t devices, void *device_list)
{
    finish_loading();
    tool_events_watch();
    /* The program's own callback for fences may have been put back. */
    if (chain.in_use && holds_own(chain.in_use, ASK_SETTINGS))
        tool_events_chain_all(chain.in_use);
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
            chain.unfenced = settings;
        }
}

static void give_actions(uint32_t count, struct kokkos_actions actions)
{
    chain.fence = actions.fence;
    PASS_ON(GIVE_ACTIONS, give_actions, count, actions);
}

static const struct known_event events[TOOL_EVENTS] = {
    [BEGIN_FOR] = {"kokkosp_begin_parallel_for", 4, begin_for},
    [END_FOR] = {"kokkosp_end_parallel_for", 5, end_for},
    [BEGIN_REDUCE] = {"kokkosp_begin_parallel_reduce", 6, begin_reduce},
    [END_REDUCE] = {"kokkosp_end_parallel_reduce", 7, end_reduce},
    [BEGIN_SCAN] = {"kokkosp_begin_parallel_scan", 8, begin_scan},
    [END_SCAN] = {"kokkosp_end_parallel_scan", 9, end_scan},
    [PUSH_REGION] = {"kokkosp_push_profile_region", 10, push_region},
    [POP_REGION] = {"kokkosp_pop_profile_region", 11, pop_region},
    [ALLOCATE] = {"kokkosp_allocate_data", 12, allocate},
    [INITIALISE] = {"kokkosp_init_library", 0, initialise},
    [ASK_SETTINGS] = {"kokkosp_request_tool_settings", 27, ask_settings},
    [GIVE_ACTIONS] = {"kokkosp_provide_tool_programming_interface", 26, give_actions},
    [BEGIN_FENCE] = {"kokkosp_begin_fence", 21, begin_fence}};

void tool_events_start(const struct module *module, void (*when_loaded)(void))
{
    memset(&chain, 0, sizeof chain);
    chain.module = module;
    chain.when_loaded = when_loaded;
}

static void *chain_event(enum tool_event event, void *next)
{
    chain.next[event] = next;
    return event == BEGIN_FENCE && !next ? NULL : events[event].callback;
}

void *tool_events_chain(const char *name, void *next)
{
    for (enum tool_event event = 0; event < TOOL_EVENTS; event++)
        if (strcmp(events[event].name, name) == 0)
            return chain_event(event, next);
    return next;
}

void tool_events_chain_all(struct kokkos_callbacks *callbacks)
{
    for (enum tool_event event = 0; event < TOOL_EVENTS; event++)
        if (!holds_own(callbacks, event))
            callbacks->all[events[event].place] = chain_event(event, callbacks->all[events[event].place]);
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
