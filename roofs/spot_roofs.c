/* spot-roofs: measures a machine's ceilings and writes its platform file. */
#include "config.h"

#include "common/outfile.h"
#include "common/tool.h"
#include "platform/platform.h"
#include "roofs/measure.h"
#include "roofs/node_shape.h"
#include "roofs/price_rows.h"

#include <errno.h>
#include <locale.h>
#include <stdio.h>
#include <unistd.h>

enum {
    STATUS_FAILED = 1,
    STATUS_USAGE = 2,
    STATUS_BUSY = 3
};

struct roofs_request {
    char *output, *threads_text;
    gboolean shows_version, needs_quiet;
    guint64 threads; /* 0 for one on each core */
};

static bool parse_arguments(struct roofs_request *request, int argc, char **argv, GError **error)
{
    const GOptionEntry entries[] = {
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &request->output, "Write to FILE, not to standard output",
         "FILE"},
        {"threads", 0, 0, G_OPTION_ARG_STRING, &request->threads_text,
         "Measure on 1 and on N threads (default: one for each core)", "N"},
        {"if-quiet", 0, 0, G_OPTION_ARG_NONE, &request->needs_quiet,
         "Give up at once, with status 3, if the node is busy", NULL},
        {"version", 0, 0, G_OPTION_ARG_NONE, &request->shows_version, "Print the version", NULL},
        {0}};
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_set_summary(
        context, "Measures this machine's peak GFLOP/s, bandwidths and latencies, for spot-report.\n"
                 "Run it on an idle compute node; it takes about 15 seconds.");
    g_option_context_set_description(context, "Example:\n  spot-roofs -o node.csv\n"
                                              "  spot-report --view roofline --platform node.csv spot.h5\n");
    g_option_context_add_main_entries(context, entries, NULL);
    if (!g_option_context_parse(context, &argc, &argv, error))
        return false;
    if (argc > 1)
        g_set_error(error, PLATFORM_ERROR, 0, "unexpected argument '%s'; name the output with -o", argv[1]);
    else if (request->threads_text &&
             !g_ascii_string_to_unsigned(request->threads_text, 10, 1, G_MAXINT, &request->threads, NULL))
        g_set_error(error, PLATFORM_ERROR, 0, "--threads '%s' is not a whole number above zero",
                    request->threads_text);
    return !*error;
}

static bool fail_on(const char *name, GError **error)
{
    g_set_error(error, PLATFORM_ERROR, 0, "%s: %s", name, g_strerror(errno));
    return false;
}

/* A file that was typed from a data sheet has the same header, but no record of what was tested. */
static bool is_measured_platform(const char *path)
{
    g_autoptr(GString) start = outfile_read_start(path, PLATFORM_MAX_BYTES);
    return g_str_has_prefix(start->str, PLATFORM_HEADER) && strstr(start->str, "\n" PLATFORM_MEASURED ",");
}

static const struct outfile_kind roofs_outfile = {"a measurement from spot-roofs", is_measured_platform};

static bool measure_all(hwloc_topology_t topology, const GPtrArray *cpus, GString *rows, GError **error)
{
    g_autoptr(GPtrArray) first = g_ptr_array_new();
    g_ptr_array_add(first, cpus->pdata[0]);
    if (isatty(STDERR_FILENO))
        g_printerr("spot-roofs: measuring with up to %u threads, for about 15 seconds\n", cpus->len);
    if (!measure_roofs(topology, first, rows, error) ||
        (cpus->len > 1 && !measure_roofs(topology, cpus, rows, error)))
        return false;
    price_rows_measure(topology, cpus, rows);
    measure_sizes(topology, cpus->pdata[0], rows);
    return true;
}

static int measure_and_write(const struct roofs_request *request, hwloc_topology_t topology, GError **error)
{
    g_autoptr(GPtrArray) cpus = node_shape_choose_cpus(topology, request->threads);
    if (cpus->len < MAX(request->threads, 1)) {
        g_set_error(error, PLATFORM_ERROR, 0, "--threads %u: this process may use only %u CPUs",
                    (unsigned)MAX(request->threads, 1), cpus->len);
        return STATUS_USAGE;
    }
    const char *path = g_strcmp0(request->output, "-") == 0 ? NULL : request->output;
    const char *disturbance = request->needs_quiet ? measure_look_at_load(topology, cpus) : NULL;
    if (disturbance) {
        g_set_error(error, PLATFORM_ERROR, 0, "%s, so no roofs were measured", disturbance);
        return STATUS_BUSY;
    }
    g_autoptr(GString) rows = g_string_new(PLATFORM_HEADER);
    if (outfile_check(path, &roofs_outfile, error) && measure_all(topology, cpus, rows, error) &&
        outfile_write(&(struct outfile){path, rows->str, rows->len}, 1, &roofs_outfile, error))
        return 0;
    return g_error_matches(*error, OUTFILE_ERROR, OUTFILE_ERROR_TAKEN) ? STATUS_USAGE : STATUS_FAILED;
}

static int serve(const struct roofs_request *request, GError **error)
{
    if (request->shows_version)
        return puts("spot-roofs " PACKAGE_VERSION) < 0;
    hwloc_topology_t topology;
    if (hwloc_topology_init(&topology) != 0)
        return !fail_on("hwloc", error);
    int status = hwloc_topology_load(topology) == 0 ? measure_and_write(request, topology, error)
                                                    : !fail_on("hwloc", error);
    hwloc_topology_destroy(topology);
    return status;
}

int main(int argc, char **argv)
{
    setlocale(LC_CTYPE, "");
    tool_start("spot-roofs");
    g_autoptr(GError) error = NULL;
    struct roofs_request request = {0};
    int status = parse_arguments(&request, argc, argv, &error) ? serve(&request, &error) : STATUS_USAGE;
    if (error)
        tool_say(error->message);
    g_free(request.output);
    g_free(request.threads_text);
    return status;
}
