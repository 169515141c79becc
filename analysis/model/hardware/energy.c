#include "analysis/model/hardware/energy.h"

#include "analysis/base/numbers.h"
#include "analysis/base/units.h"
#include "analysis/model/run/facts.h"
#include "common/arrays.h"

/* The keeper's first reading comes some milliseconds after the rank's start, and around a pause it is up to a
 * tenth of a second off. This is how closely the time between the readings must match the recorded time. */
#define FAIR_COVERAGE 0.8

/* Other programs spoil a node's reading from this share of its CPU time, unless they are only its daemons. */
#define SPOILING_CPU_SHARE 0.2
#define DAEMON_CPUS 0.1

#define MAX_WATTS 1e6

struct watts {
    double idle, per_core;
};

static bool parse_watts(const char *text, double *watts)
{
    char *end;
    *watts = g_ascii_strtod(text, &end);
    end += strspn(end, " ");
    end += end > text && g_ascii_toupper(*end) == 'W';
    return strpbrk(text, G_CSET_DIGITS) && !end[strspn(end, " ")] && *watts >= 0 && *watts <= MAX_WATTS;
}

/* False if the option is missing or wrong. */
static bool read_watts(const struct report *report, struct watts *watts)
{
    const char *option = report_option(report, "watts");
    g_auto(GStrv) parts = g_strsplit(option ? option : "", ",", -1);
    return g_strv_length(parts) == 2 && parse_watts(parts[0], &watts->idle) &&
           parse_watts(parts[1], &watts->per_core) && watts->idle + watts->per_core > 0;
}

static bool check_options(const struct report *report, GError **error)
{
    struct watts watts;
    if (!report_option(report, "watts") || read_watts(report, &watts))
        return true;
    return report_refuse_usage(
        error, "--watts %s: give a node's idle watts and the watts of a busy core, as 120,4.5",
        report_option(report, "watts"));
}

const struct option_group energy_options = {
    .name = "energy",
    .title = "Energy:",
    .options =
        (const struct report_option[]){{"watts", "IDLE,PER_CORE", "estimate it for nodes without a sensor"},
                                       {0}},
    .check = check_options,
};

const char *energy_kind_name(enum energy_kind kind)
{
    static const char *const names[ENERGY_KIND_COUNT] = {"other", "package",  "core",       "graphics",
                                                         "dram",  "platform", "accelerator"};
    return names[kind];
}

static struct node_energy *find_node(GArray *nodes, GHashTable *places, const struct run *run, uint64_t host)
{
    unsigned place = GPOINTER_TO_UINT(g_hash_table_lookup(places, run_text(run, host)));
    return place ? &g_array_index(nodes, struct node_energy, place - 1) : NULL;
}

/* `places` gets each host's index in `nodes`, plus one. */
static void list_nodes(const struct report *report, GArray *nodes, GHashTable *places)
{
    const struct run *run = report->run;
    FOR_EACH_ROW (run, ranks, rank) {
        if (!report_keeps_rank(report, rank->rank) || find_node(nodes, places, run, rank->host))
            continue;
        struct node_energy node = {.host = run_text(run, rank->host),
                                   .domains = g_array_new(FALSE, FALSE, sizeof(struct domain_energy))};
        g_array_append_val(nodes, node);
        g_hash_table_insert(places, (char *)node.host, GUINT_TO_POINTER(nodes->len));
    }
    FOR_EACH_ROW (run, ranks, rank) {
        struct node_energy *node = find_node(nodes, places, run, rank->host);
        if (node)
            node->recorded_s = MAX(node->recorded_s, (double)rank->recorded_ns / 1e9);
    }
    FOR_EACH_ROW (run, threads, thread) {
        const struct ranks_row *rank = FIND_ROW(run, ranks, .rank = thread->rank);
        struct node_energy *node = rank ? find_node(nodes, places, run, rank->host) : NULL;
        if (node)
            node->cpu_s += (double)thread->cpu_ns / 1e9;
    }
}

/* 0 if too small to matter. */
static double others_share(const struct energy_row *row, const struct node_energy *node)
{
    double busy_s = (double)row->busy_ns / 1e9, others_s = busy_s - node->cpu_s;
    return others_s > SPOILING_CPU_SHARE * busy_s && others_s > DAEMON_CPUS * node->recorded_s
               ? others_s / busy_s
               : 0;
}

static struct domain_energy read_domain(const struct run *run, const struct energy_row *row,
                                        const struct node_energy *node)
{
    struct domain_energy domain = {.name = run_text(run, row->domain),
                                   .kind = row->kind < ENERGY_KIND_COUNT ? row->kind : ENERGY_OTHER,
                                   .source = row->source,
                                   .energy_j = NAN,
                                   .mean_w = NAN,
                                   .peak_w = NAN,
                                   .basis = BASIS_UNAVAILABLE};
    if (!row->energy_uj || !row->measured_ns) {
        domain.reason = row->problem ? run_text(run, row->problem) : "the energy counter did not advance";
        return domain;
    }
    double measured_s = (double)row->measured_ns / 1e9;
    domain.energy_j = (double)row->energy_uj / 1e6;
    domain.mean_w = domain.energy_j / measured_s;
    domain.peak_w = row->peak_uw ? (double)row->peak_uw / 1e6 : NAN;
    double coverage = MIN(measured_s, node->recorded_s) / MAX(measured_s, node->recorded_s);
    /* Never exact: the counter also has whatever else ran on the node. */
    domain.basis = coverage >= FAIR_COVERAGE && others_share(row, node) == 0 ? BASIS_SAMPLED : BASIS_WEAK;
    return domain;
}

static void add_up_node(struct node_energy *node)
{
    struct domain_energy *domains = (struct domain_energy *)node->domains->data;
    double sums_j[ENERGY_KIND_COUNT] = {0};
    FOR_EACH_ELEMENT (node->domains, struct domain_energy, domain)
        sums_j[domain->kind] += domain->reason ? 0 : domain->energy_j;
    const char *gap = NULL;
    FOR_EACH_ELEMENT (node->domains, struct domain_energy, domain) {
        if (!energy_kind_adds_up(domain->kind, sums_j))
            continue;
        domain->in_total = !domain->reason;
        node->energy_j += domain->in_total ? domain->energy_j : 0;
        node->basis = basis_worst(node->basis, domain->in_total ? domain->basis : BASIS_WEAK);
        gap = gap ? gap : domain->reason;
    }
    if (sums_j[ENERGY_PACKAGE] > 0 || sums_j[ENERGY_PLATFORM] > 0)
        return;
    node->energy_j = NAN;
    node->basis = BASIS_UNAVAILABLE;
    node->reason = gap ? gap
                   : node->domains->len && domains[0].reason
                       ? domains[0].reason
                       : "no counter covers a package or the whole node";
}

static void add_up_run(struct report *report, struct run_energy *energy)
{
    struct watts watts;
    bool has_watts = read_watts(report, &watts);
    FOR_EACH_ELEMENT (energy->nodes, struct node_energy, node) {
        add_up_node(node);
        if (node->reason && has_watts) {
            node->energy_j = watts.idle * node->recorded_s + watts.per_core * node->cpu_s;
            node->basis = BASIS_MODELLED;
        } else if (node->reason && !energy->reason) {
            energy->reason =
                g_strdup_printf("Energy was not measured on %s: %s. --watts IDLE,PER_CORE estimates it.",
                                node->host, node->reason);
        }
        energy->energy_j += node->energy_j;
        energy->basis = basis_worst(energy->basis, node->basis);
    }
    const struct run_facts *facts = report_facts(report);
    if (facts->ranks < facts->size && report->rank == EVERY_ID)
        energy->basis = basis_worst(energy->basis, BASIS_WEAK);
    energy->mean_w = share_of(energy->energy_j, facts->recorded_s);
}

/* The batch system samples its sensors every so many seconds, and over a longer time than the run's. */
static void add_job_figure(const struct report *report, struct run_energy *energy)
{
    energy->job_j = NAN;
    FOR_EACH_ROW (report->run, job_energy, job)
        if (job->energy_j && report->rank == EVERY_ID)
            energy->job_j = (double)job->energy_j;
    if (!energy->reason || isnan(energy->job_j))
        return;
    g_clear_pointer(&energy->reason, g_free);
    energy->energy_j = energy->job_j;
    energy->basis = BASIS_WEAK;
    energy->is_from_job = true;
}

static void *build(struct report *report)
{
    const struct run *run = report->run;
    struct run_energy *energy = g_new0(struct run_energy, 1);
    energy->nodes = g_array_new(FALSE, FALSE, sizeof(struct node_energy));
    g_autoptr(GHashTable) places = g_hash_table_new(g_str_hash, g_str_equal);
    list_nodes(report, energy->nodes, places);
    FOR_EACH_ROW (run, energy, row) {
        struct node_energy *node = find_node(energy->nodes, places, run, row->host);
        if (node) {
            struct domain_energy domain = read_domain(run, row, node);
            energy->others_share = MAX(energy->others_share, others_share(row, node));
            g_array_append_val(node->domains, domain);
        }
    }
    if (!energy->nodes->len) {
        energy->energy_j = NAN;
        energy->basis = BASIS_UNAVAILABLE;
        energy->reason = g_strdup("The run does not have that rank.");
    }
    add_up_run(report, energy);
    add_job_figure(report, energy);
    return energy;
}

static void destroy(void *model)
{
    struct run_energy *energy = model;
    FOR_EACH_ELEMENT (energy->nodes, struct node_energy, node)
        g_array_unref(node->domains);
    g_array_unref(energy->nodes);
    g_free(energy->reason);
    g_free(energy);
}

const struct run_energy *report_energy(struct report *report)
{
    static const struct model_kind kind = {build, destroy};
    return report_model(report, &kind);
}

char *energy_describe(struct report *report)
{
    const struct run_energy *energy = report_energy(report);
    if (energy->is_from_job)
        return g_strdup_printf(
            "Slurm gives %s (weak). That is for the whole nodes and the whole job or step, so it includes "
            "whatever else ran there, and the time before and after the run.",
            READABLE(energy->energy_j, UNIT_JOULES));
    GString *text = g_string_new("");
    g_string_printf(text, "The run's %s drew %s in %s, %s on average (%s).",
                    energy->nodes->len == 1 ? "node" : "nodes", READABLE(energy->energy_j, UNIT_JOULES),
                    READABLE(report_facts(report)->recorded_s, UNIT_SECONDS),
                    READABLE(energy->mean_w, UNIT_WATTS), basis_name(energy->basis));
    if (energy->basis != BASIS_MODELLED)
        g_string_append(text, " The sensors cover whole sockets or nodes, so this includes idle cores and "
                              "any other jobs there.");
    if (energy->others_share > 0)
        g_string_append_printf(text, " Other programs used %s of the CPU time on %s.",
                               READABLE(energy->others_share, UNIT_RATIO),
                               energy->nodes->len == 1 ? "the node" : "the most shared node");
    return g_string_free(text, false);
}
