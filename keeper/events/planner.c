#include "keeper/events/planner.h"

#include "keeper/events/formula.h"
#include "keeper/events/grouping.h"
#include "keeper/events/papi.h"
#include "keeper/rank/procfs.h"
#include "libcollect/protocol/perf.h"

#include <errno.h>
#include <glib.h>
#include <linux/futex.h>
#include <perfmon/pfmlib_perf_event.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

/* By falling worth: the default takes as many as the counters hold at once. */
#define STANDARD_EVENTS                                                                                  \
    "PAPI_TOT_CYC,PAPI_TOT_INS,PAPI_L3_TCM,PAPI_L2_DCM,PAPI_L1_DCM,PAPI_BR_MSP,PAPI_BR_INS,PAPI_TLB_DM," \
    "PAPI_DP_OPS,PAPI_SP_OPS"

/* Below this the handler's own last instructions could overflow the counter, and the program would stand
 * still. */
#define SHORTEST_PERIOD 10000

static const char denied[] =
    "perf_event_open is denied; an administrator can set kernel.perf_event_paranoid to 2";
static const char no_hardware[] = "this node shows no hardware counters, as is usual in a virtual machine";

static G_GNUC_PRINTF(2, 3) void add_problem(struct event_plan *plan, const char *format, ...)
{
    if (plan->problem_count == G_N_ELEMENTS(plan->problems))
        return;
    va_list arguments;
    va_start(arguments, format);
    g_vsnprintf(plan->problems[plan->problem_count++], sizeof plan->problems[0], format, arguments);
    va_end(arguments);
}

/* NULL if it opens, or else why not. */
static const char *try_counter(const struct planned_counter *counter)
{
    int descriptor = perf_open(counter, NO_LEADER);
    if (descriptor >= 0) {
        close(descriptor);
        return NULL;
    }
    int cause = -descriptor;
    if (cause == EACCES || cause == EPERM || cause == ENOSYS)
        return denied;
    return cause == ENOENT || cause == ENODEV || cause == EOPNOTSUPP || cause == EINVAL
               ? "the kernel cannot count it for a thread on this node"
               : g_strerror(cause);
}

static const char *try_hardware(void)
{
    const char *problem = try_counter(&(struct planned_counter){
        .type = PERF_TYPE_HARDWARE, .config = PERF_COUNT_HW_CPU_CYCLES, .exclude_kernel = 1});
    return problem && problem != denied ? no_hardware : problem;
}

static const char *encode(const char *native, uint64_t period, struct planned_counter *counter)
{
    struct perf_event_attr attributes = {.size = sizeof attributes};
    pfm_perf_encode_arg_t encoding = {.attr = &attributes, .size = sizeof encoding};
    if (papi.pfm_get_os_event_encoding(native, PFM_PLM3, PFM_OS_PERF_EVENT_EXT, &encoding) != PFM_SUCCESS)
        return "it is not one of the events that the kernel counts for a thread";
    *counter = (struct planned_counter){.type = attributes.type,
                                        .config = attributes.config,
                                        .config1 = attributes.config1,
                                        .config2 = attributes.config2,
                                        .period = period,
                                        .exclude_user = attributes.exclude_user};
    if (period && period < SHORTEST_PERIOD && !perf_counts_kernel_events(counter))
        return "its period must be at least " G_STRINGIFY(SHORTEST_PERIOD);
    /* Switches and migrations happen in the kernel. An overflow there would interrupt a system call. */
    if (!period && counter->type == PERF_TYPE_SOFTWARE && !try_counter(counter))
        return NULL;
    counter->exclude_kernel = period || attributes.exclude_kernel;
    const char *problem = try_counter(counter);
    return problem && counter->type != PERF_TYPE_SOFTWARE && try_hardware() ? no_hardware : problem;
}

static const char *add_term(struct wanted_event *event, uint64_t period, const char *native, double weight)
{
    event->weights[event->terms.size] = weight;
    return encode(native, period, &event->terms.counters[event->terms.size++]);
}

static const char *add_terms(struct wanted_event *event, uint64_t period)
{
    int code;
    PAPI_event_info_t info;
    if (papi.PAPI_event_name_to_code(event->name, &code) != PAPI_OK ||
        papi.PAPI_get_event_info(code, &info) != PAPI_OK) {
        /* On a processor newer than its libpfm, PAPI disowns even the kernel's own events. */
        if (g_str_has_prefix(event->name, "perf::"))
            return add_term(event, period, event->name, 1);
        return "PAPI knows no such event on this node; papi_avail and papi_native_avail list them";
    }
    if (!IS_PRESET(code) && !IS_USER_DEFINED(code))
        return add_term(event, period, event->name, 1);
    double weights[MAX_TERMS];
    if (info.count == 0)
        return try_hardware() ? no_hardware : "PAPI has no such preset for this processor";
    if (!formula_weights(info.derived, info.postfix, info.count, weights))
        return "it is a rate or a ratio, which cannot be added up";
    if (period && (info.count > 1 || weights[0] != 1))
        return "it is derived from other events, so it cannot overflow";
    const char *problem = NULL;
    for (unsigned i = 0; i < info.count && !problem; i++)
        problem = weights[i] != 0 ? add_term(event, period, info.name[i], weights[i]) : NULL;
    return problem || event->terms.size ? problem : "its formula is always 0";
}

struct event_list {
    struct wanted_event events[MAX_EVENTS];
    unsigned count;
};

/* Returns NULL, or why it cannot be counted. */
static const char *add_event(struct event_list *list, const char *request)
{
    g_auto(GStrv) parts = g_strsplit(request, "@", 2);
    struct wanted_event event = {0};
    guint64 period = 0;
    if (parts[1] && !g_ascii_string_to_unsigned(g_strstrip(parts[1]), 10, 1, G_MAXINT64, &period, NULL))
        return "its period must be a whole number above 0";
    if (g_strlcpy(event.name, g_strstrip(parts[0]), sizeof event.name) >= sizeof event.name)
        return "its name is too long";
    for (unsigned i = 0; i < list->count; i++)
        if (!g_ascii_strcasecmp(list->events[i].name, event.name))
            return list->events[i].terms.counters[0].period == period ? NULL : "it is listed already";
    if (list->count == MAX_EVENTS)
        return "one run counts at most " G_STRINGIFY(MAX_EVENTS) " events";
    const char *problem = add_terms(&event, period);
    if (!problem && !grouping_can_count(&event))
        problem = "it needs more counters at once than this processor has free";
    if (!problem)
        list->events[list->count++] = event;
    return problem;
}

static void add_standard_set(struct event_plan *plan, const struct event_list *list)
{
    g_autoptr(GString) left_out = g_string_new("");
    for (unsigned i = 0; i < list->count; i++)
        if (!grouping_add_without_turns(plan, &list->events[i]))
            g_string_append_printf(left_out, "%s%s", left_out->len ? ", " : "", list->events[i].name);
    if (left_out->len)
        add_problem(plan, "The counters have no room for %s; SPOT_EVENTS can name them", left_out->str);
    if (!plan->event_count)
        add_problem(plan, "No events are counted: PAPI has no presets for this processor; "
                          "SPOT_EVENTS can name those of papi_native_avail");
}

static const char *requested_events(void)
{
    const char *events = getenv("SPOT_EVENTS");
    return events && *events ? events : NULL;
}

/* Why nothing can be counted, as far as that shows without PAPI. */
static const char *obstacle(void)
{
    const char *requested = requested_events();
    if (requested && !g_ascii_strcasecmp(requested, "none"))
        return "";
    const char *problem = try_hardware();
    return requested && problem == no_hardware ? NULL : problem;
}

void planner_fill(struct event_plan *plan)
{
    const char *problem = obstacle();
    if (!problem)
        problem = papi_load();
    if (problem) {
        if (*problem)
            add_problem(plan, "No events are counted: %s", problem);
        return;
    }
    const char *requested = requested_events();
    g_auto(GStrv) names = g_strsplit(requested ? requested : STANDARD_EVENTS, ",", -1);
    g_autofree struct event_list *list = g_new0(struct event_list, 1);
    for (char **name = names; *name; name++) {
        problem = *g_strstrip(*name) ? add_event(list, *name) : NULL;
        if (problem && requested)
            add_problem(plan, "%.100s is not counted: %s", *name, problem);
    }
    if (requested)
        grouping_add_all(plan, list->events, list->count);
    else
        add_standard_set(plan, list);
}

static void publish(struct event_plan *plan)
{
    plan->ready = 1;
    syscall(SYS_futex, &plan->ready, FUTEX_WAKE, INT_MAX, NULL, NULL, 0);
}

/* The kernel would multiplex its counters with spot's, and it would then read less than without spot. */
static bool counts_for_itself(pid_t rank_pid)
{
    g_autofree char *maps = procfs_read(rank_pid, "maps", NULL);
    return maps && (strstr(maps, "/libpapi.") || strstr(maps, "/liblikwid."));
}

static G_GNUC_NORETURN void plan_in_child(struct event_plan *plan)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    planner_fill(plan);
    publish(plan);
    _exit(0);
}

void planner_start(struct event_plan *plan, pid_t rank_pid)
{
    if (obstacle()) {
        planner_fill(plan);
    } else if (!requested_events() && counts_for_itself(rank_pid)) {
        add_problem(
            plan, "No events are counted: the program uses the counters itself; SPOT_EVENTS overrides this");
    } else {
        signal(SIGCHLD, SIG_IGN);
        pid_t child = fork();
        if (child > 0)
            return;
        if (child == 0)
            plan_in_child(plan);
        add_problem(plan, "No events are counted: cannot start a process: %s", g_strerror(errno));
    }
    publish(plan);
}
