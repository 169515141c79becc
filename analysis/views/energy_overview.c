#include "analysis/model/cache/memory_model.h"
#include "analysis/model/hardware/energy.h"
#include "analysis/model/run/facts.h"
#include "analysis/views/frame/overview.h"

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
