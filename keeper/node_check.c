#include "keeper/node_check.h"

#include "common/tool.h"
#include "config.h"
#include "keeper/energy/sensors.h"
#include "keeper/events/planner.h"
#include "keeper/node_topology.h"
#include "profile/tables/ids.h"

#include <stdio.h>

static void print_fact(const char *topic, const char *subject, const char *text)
{
    g_autofree char *line = g_strconcat(subject, *subject ? ": " : "", text, NULL);
    g_autofree char *shown = tool_printable(line);
    printf("%s\t%s\n", topic, shown);
}

static void check_counters(void)
{
    g_autofree struct event_plan *plan = g_new0(struct event_plan, 1);
    planner_fill(plan);
    for (unsigned group = 0; group < plan->group_count; group++) {
        g_autoptr(GString) names = g_string_new("");
        for (unsigned i = 0; i < plan->event_count; i++)
            if (plan->events[i].group == group)
                g_string_append_printf(names, "%s%s", names->len ? ", " : "", plan->events[i].name);
        print_fact("counters", "", names->str);
    }
    for (unsigned i = 0; i < plan->problem_count; i++)
        print_fact("counters", "", plan->problems[i]);
}

static void check_energy(void)
{
    struct sensors sensors;
    sensors_find(&sensors);
    if (sensors.problem)
        print_fact("energy", "not measured", sensors.problem);
    for (unsigned i = 0; i < sensors.count; i++) {
        const struct sensor *sensor = &sensors.all[i];
        print_fact("energy", sensor->domain,
                   sensor->problem ? sensor->problem : energy_source_name(sensor->source));
    }
    sensors_clear(&sensors);
}

static void check_machine(void)
{
    struct node_topology topology;
    node_topology_load(&topology);
    if (topology.xml)
        printf("machine\t%016" G_GINT64_MODIFIER "x\n", text_id(topology.xml, strlen(topology.xml)));
    node_topology_clear(&topology);
}

void node_check_print(void)
{
#ifdef HAVE_TRANSLATOR
    puts("translator\t" TRANSLATED_PROCESSOR ": cache figures and FLOPs are measured");
#else
    puts("translator\tnot built in: there are no cache figures or FLOPs");
#endif
    check_counters();
    check_energy();
    check_machine();
}
