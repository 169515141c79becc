#include "analysis/base/numbers.h"
#include "analysis/model/cache/memory_model.h"
#include "analysis/model/hardware/energy.h"
#include "analysis/model/run/facts.h"
#include "analysis/model/run/names.h"
#include "analysis/views/frame/overview.h"
#include "analysis/views/frame/view.h"

static const struct sheet_column columns[] = {
    {"run", "Run", UNIT_TEXT, SHOW_IF_ROOM, "The run's id."},
    {"node", "Node", UNIT_TEXT, SHOW_ALWAYS, "The host."},
    {"domain", "Domain", UNIT_TEXT, SHOW_ALWAYS, "The part of the node that the counter covers."},
    {"energy_j", "Energy", UNIT_JOULES, SHOW_ALWAYS, "What that part drew while the run was recorded."},
    {"mean_w", "Mean", UNIT_WATTS, SHOW_ALWAYS, "Its mean power."},
    BASIS_COLUMN,
    {"peak_w", "Peak", UNIT_WATTS, SHOW_USUALLY, "Its highest mean power over half a second."},
    {"in_total", "In total", UNIT_INTEGER, SHOW_USUALLY, "1 for the rows that add up to the run's energy."},
    {"kind", "Kind", UNIT_TEXT, SHOW_NEVER, "package, core, graphics, dram, platform, accelerator or other."},
    {"source", "Source", UNIT_TEXT, SHOW_IF_ROOM, "Where the figure comes from."},
    {0}};

static const struct sheet_column function_columns[] = {
    FUNCTION_COLUMN,
    {"energy_j", "Energy", UNIT_JOULES, SHOW_ALWAYS,
     "Its part of each tenth of a second's energy, by CPU time."},
    {"share", "Share", UNIT_RATIO, SHOW_ALWAYS, "Of the energy that was apportioned."},
    {"time_share", "Share of time", UNIT_RATIO, SHOW_ALWAYS, "Of all CPU time; hot code has less of this."},
    {0}};

static struct sheet_row *add_row(struct sheet *sheet, struct report *report, const char *node,
                                 const char *source, const struct domain_energy *domain)
{
    struct sheet_row *row = sheet_add_row(sheet);
    row_set_text(row, "run", report_facts(report)->id);
    row_set_text(row, "node", node);
    row_set_text(row, "domain", domain->name);
    row_set(row, "energy_j", domain->energy_j);
    row_set(row, "mean_w", domain->mean_w);
    row_set(row, "peak_w", domain->peak_w);
    row_set(row, "in_total", domain->in_total);
    row_set_text(row, "kind", energy_kind_name(domain->kind));
    row_set_text(row, "source", source);
    row_set_basis(row, domain->basis);
    return row;
}

static struct domain_energy whole_node(const char *name, double energy_j, double seconds, enum basis basis)
{
    return (struct domain_energy){.name = name,
                                  .kind = ENERGY_PLATFORM,
                                  .energy_j = energy_j,
                                  .mean_w = share_of(energy_j, seconds),
                                  .peak_w = NAN,
                                  .basis = basis};
}

static void add_node(struct sheet *sheet, struct report *report, const struct node_energy *node)
{
    const struct run_energy *energy = report_energy(report);
    for (unsigned i = 0; i < node->domains->len; i++) {
        struct domain_energy domain = g_array_index(node->domains, struct domain_energy, i);
        domain.in_total &= !node->reason && !energy->is_from_job;
        if (!*domain.name)
            continue;
        struct sheet_row *row =
            add_row(sheet, report, node->host, energy_source_name(domain.source), &domain);
        if (domain.reason)
            row_set_unknown(row, "energy_j", domain.reason);
    }
    if (node->reason) {
        struct domain_energy estimate = whole_node("node", node->energy_j, node->recorded_s, node->basis);
        estimate.in_total = node->basis == BASIS_MODELLED;
        add_row(sheet, report, node->host, estimate.in_total ? "--watts" : NULL, &estimate);
    }
}

static void add_run(struct sheet *sheet, struct report *report)
{
    const struct run_energy *energy = report_energy(report);
    FOR_EACH_ELEMENT (energy->nodes, const struct node_energy, node)
        add_node(sheet, report, node);
    if (isnan(energy->job_j))
        return;
    struct domain_energy job = whole_node("whole nodes", energy->job_j, 0, BASIS_WEAK);
    job.in_total = energy->is_from_job;
    add_row(sheet, report, "all", "Slurm", &job);
    sheet_add_note(sheet,
                   "Slurm's figure is for the whole nodes and the whole job or step, as sacct gave it.");
}

struct function_energy {
    struct named_place place;
    double energy_uj, time_ns;
};

static void add_functions(struct sheet *sheet, struct report *report)
{
    g_autoptr(GHashTable) functions = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, g_free);
    struct function_energy total = {0};
    FOR_EACH_ROW (report->run, samples, sample) {
        if (!report_keeps(report, sample->rank, sample->thread))
            continue;
        struct function_energy here = {.place = place_of_code(report->run, sample->code)};
        struct function_energy *function = g_hash_table_lookup(functions, &here.place.function_id);
        if (!function) {
            function = g_new(struct function_energy, 1);
            *function = here;
            g_hash_table_insert(functions, &function->place.function_id, function);
        }
        function->energy_uj += (double)sample->energy_uj;
        function->time_ns += (double)sample->time_ns;
        total.energy_uj += (double)sample->energy_uj;
        total.time_ns += (double)sample->time_ns;
    }
    if (total.energy_uj == 0)
        return;
    struct sheet *part = sheet_add_part(sheet, "Energy apportioned to functions", function_columns);
    GHashTableIter each;
    g_hash_table_iter_init(&each, functions);
    for (struct function_energy *function; g_hash_table_iter_next(&each, NULL, (void **)&function);) {
        struct sheet_row *row = sheet_add_row(part);
        row_set_place(row, &function->place);
        row_set(row, "energy_j", function->energy_uj / 1e6);
        row_set(row, "share", function->energy_uj / total.energy_uj);
        row_set(row, "time_share", function->time_ns / total.time_ns);
    }
    sheet_sort(part, "function", false);
    sheet_sort(part, "energy_j", true);
    sheet_add_note(part,
                   "%s was apportioned. Energy drawn while all threads slept, or in trace windows, belongs "
                   "to no function.",
                   READABLE(total.energy_uj / 1e6, UNIT_JOULES));
}

static bool fill(struct report *report, struct sheet *sheet, GError **error G_GNUC_UNUSED)
{
    bool is_narrowed = report_option(report, "run") || report->rank != EVERY_ID;
    FOR_EACH_IN (report->runs, const struct run, run)
        if (!is_narrowed || run == report->run)
            add_run(sheet, report_for_run(report, run));

    const struct run_energy *energy = report_energy(report);
    if (energy->reason) {
        report_warn(report, "%s", energy->reason);
        sheet_add_lead(sheet, "%s", energy->reason);
        return true;
    }
    g_autofree char *finding = energy_describe(report);
    sheet_add_lead(sheet, "%s", finding);
    add_functions(sheet, report);
    return true;
}

static bool applies(struct report *report)
{
    return !report_energy(report)->reason;
}

static const struct view energy_view = {
    .name = "energy",
    .title = "Energy",
    .purpose = "joules and watts by node and domain",
    .chapter = CHAPTER_MACHINE,
    .place = 30,
    .columns = columns,
    .wholes = SPLIT_RANK | SPLIT_THREAD,
    .applies = applies,
    .fill = fill,
};
REGISTER_VIEW(energy_view);

static const struct metric energy_metric = {
    "energy_j", "Energy to solution", UNIT_JOULES,
    "What all the run's nodes drew while it was recorded, other jobs included."};
static const struct metric power_metric = {"mean_w", "Mean power", UNIT_WATTS, "Of all the nodes together."};
static const struct metric delay_metric = {"energy_delay_js", "Energy-delay product (J s)", UNIT_NUMBER,
                                           "Energy times time: lower is better on both counts."};
static const struct metric yield_metric = {"gflop_per_j", "GFLOP per joule", UNIT_NUMBER,
                                           "Floating-point work for each joule."};

static void add_metrics(struct report *report, struct sheet *summary)
{
    const struct run_energy *energy = report_energy(report);
    if (energy->reason) {
        overview_add_unavailable(summary, &energy_metric, energy->reason);
        return;
    }
    overview_add_metric(summary, &energy_metric, energy->energy_j, energy->basis);
    if (!energy->is_from_job)
        overview_add_metric(summary, &power_metric, energy->mean_w, energy->basis);
    overview_add_metric(summary, &delay_metric, energy->energy_j * report_facts(report)->recorded_s,
                        energy->basis);

    /* One rank's work over its whole node's energy would mean nothing. */
    const struct memory *memory = report_memory(report);
    if (memory->no_counts)
        overview_add_unavailable(summary, &yield_metric, memory->no_counts);
    else if (report->rank == EVERY_ID && report->thread == EVERY_ID)
        overview_add_metric(summary, &yield_metric, memory->work.flops / 1e9 / energy->energy_j,
                            basis_worst(energy->basis, memory->flops_basis));
}

static void add_to_page(struct report *report, struct page *page)
{
    if (report_energy(report)->reason)
        return;
    g_autofree char *finding = energy_describe(report);
    sheet_add_lead(page_add_section(page, ORDER_ENERGY, "Energy", NULL, "energy"), "%s", finding);
}

static const struct overview_part energy_part = {ORDER_ENERGY, add_metrics, add_to_page};
REGISTER_OVERVIEW(energy_part);
