/* The efficiencies and peak memory, in the summary and on the default page. */
#include "analysis/model/parallel/balance.h"
#include "analysis/views/frame/overview.h"
#include "analysis/views/time_split_overview.h"

#include <inttypes.h>

#define NOTABLE_MPI_SHARE 0.01

enum figure_side {
    SIDE_BOTH,
    SIDE_MPI,
    SIDE_OPENMP
};

struct figure {
    struct metric metric;
    size_t offset; /* of a double in struct efficiency */
    enum figure_side side;
    int depth;
};

#define FIGURE(name, label, member, side, depth, help)                                    \
    {                                                                                     \
        {name, label, UNIT_RATIO, help}, offsetof(struct efficiency, member), side, depth \
    }

// clang-format off
static const struct figure tree[] = {
    FIGURE("parallel_efficiency", "Parallel efficiency", parallel, SIDE_BOTH, 0, "A thread's mean useful time over the elapsed time."),
    FIGURE("mpi_efficiency", "MPI efficiency", mpi, SIDE_MPI, 1, "A rank's mean time outside MPI over the elapsed time."),
    FIGURE("mpi_load_balance", "MPI load balance", load_balance, SIDE_MPI, 2, "The mean time outside MPI over the busiest rank's."),
    FIGURE("mpi_communication_efficiency", "MPI communication", communication, SIDE_MPI, 2, "The busiest rank's time outside MPI over the elapsed time."),
    FIGURE("openmp_efficiency", "OpenMP efficiency", openmp, SIDE_OPENMP, 1, "The useful share of the threads' time outside MPI."),
    FIGURE("openmp_serial_efficiency", "OpenMP serial code", amdahl, SIDE_OPENMP, 2, "What is left after workers idle through serial code."),
    FIGURE("openmp_region_efficiency", "OpenMP regions", regions, SIDE_OPENMP, 2, "What is left after waiting inside parallel regions.")};
// clang-format on

static double figure_value(const struct figure *figure, const struct efficiency *efficiency)
{
    return *(const double *)((const char *)efficiency + figure->offset);
}

/* A lone rank waits for nobody, and its MPI figures would only fill the page. */
static bool mpi_matters(const struct efficiency *efficiency)
{
    return efficiency->uses_mpi && (efficiency->ranks > 1 || efficiency->mpi_share >= NOTABLE_MPI_SHARE);
}

static bool figure_matters(const struct figure *figure, const struct efficiency *efficiency)
{
    if (isnan(figure_value(figure, efficiency)))
        return false;
    return figure->side == SIDE_MPI ? mpi_matters(efficiency)
                                    : figure->side == SIDE_BOTH || efficiency->threads > efficiency->ranks;
}

/* A program's own figures are named as in "parallel_efficiency:ocean". */
static void add_figure(struct sheet *summary, const struct figure *figure,
                       const struct efficiency *efficiency)
{
    struct metric metric = figure->metric;
    g_autofree char *program = efficiency->program ? g_path_get_basename(efficiency->program) : NULL;
    g_autofree char *name = g_strjoin(":", metric.name, program, NULL);
    g_autofree char *label = g_strjoin(" of ", metric.label, program, NULL);
    metric.name = name;
    metric.label = label;
    const char *missing =
        efficiency_missing(efficiency, figure_value(figure, efficiency), figure->side == SIDE_MPI);
    if (missing)
        overview_add_unavailable(summary, &metric, missing);
    else
        overview_add_metric(summary, &metric, figure_value(figure, efficiency),
                            figure->side == SIDE_MPI ? efficiency->basis : efficiency->openmp_basis);
    ((struct sheet_row *)summary->rows->pdata[summary->rows->len - 1])->depth = figure->depth;
}

static void add_tree(struct sheet *summary, const struct efficiency *efficiency)
{
    for (size_t i = 0; i < G_N_ELEMENTS(tree); i++)
        add_figure(summary, &tree[i], efficiency);
}

static void add_metrics(struct report *report, struct sheet *summary)
{
    static const struct metric slowest = {"slowest_rank", "Slowest rank", UNIT_INTEGER,
                                          "The rank that spent most time outside MPI."};
    static const struct metric memory = {
        "peak_memory_bytes", "Peak memory of a rank", UNIT_BYTES,
        "The largest resident size of any rank, spot's own memory included."};
    const struct efficiency_model *model = report_efficiency(report);
    add_tree(summary, &model->whole);
    FOR_EACH_ELEMENT (model->programs, const struct efficiency, program)
        add_tree(summary, program);
    if (model->whole.ranks > 1 && model->whole.basis != BASIS_UNAVAILABLE)
        overview_add_metric(summary, &slowest, (double)model->whole.busiest->row->rank, model->whole.basis);

    const struct ranks_row *largest = balance_largest_rank(report->run);
    if (largest)
        overview_add_metric(summary, &memory, (double)largest->peak_memory_bytes, BASIS_EXACT);
    else
        overview_add_unavailable(summary, &memory, "no rank recorded it");
}

/* With only MPI or only threads, the middle level would repeat the top. */
static void add_tree_rows(struct sheet *section, const struct efficiency *efficiency)
{
    bool is_hybrid = mpi_matters(efficiency) && efficiency->threads > efficiency->ranks;
    for (size_t i = 0; i < G_N_ELEMENTS(tree); i++) {
        const struct figure *figure = &tree[i];
        if (!figure_matters(figure, efficiency) || (!is_hybrid && figure->depth == 1))
            continue;
        struct sheet_row *row = sheet_add_row(section);
        row->depth = is_hybrid ? figure->depth : figure->depth / 2;
        row->help = figure->metric.help;
        row_set_text(row, "factor", figure->metric.label);
        row_set(row, "value", figure_value(figure, efficiency));
        row_set_basis(row, figure->side == SIDE_MPI ? efficiency->basis : efficiency->openmp_basis);
    }
}

static void note_programs(struct sheet *section, const GArray *programs)
{
    FOR_EACH_ELEMENT (programs, const struct efficiency, e) {
        g_autofree char *name = g_path_get_basename(e->program);
        sheet_add_note(section,
                       "%s on %" PRIu64 " rank%s: %s = load balance %s x communication %s x OpenMP %s.", name,
                       e->ranks, e->ranks == 1 ? "" : "s", READABLE(e->parallel, UNIT_RATIO),
                       READABLE(e->load_balance, UNIT_RATIO), READABLE(e->communication, UNIT_RATIO),
                       READABLE(e->openmp, UNIT_RATIO));
    }
}

static void note_ranks_and_nodes(struct report *report, struct sheet *section, uint64_t ranks)
{
    g_autoptr(GString) text = g_string_new(NULL);
    struct node_balance nodes = balance_of_nodes(report);
    const struct ranks_row *largest = balance_largest_rank(report->run);
    if (ranks > 1) {
        g_autofree char *spread = balance_describe_ranks(report);
        g_string_append_printf(text, "%s ", spread);
    }
    if (nodes.nodes > 1)
        g_string_append_printf(text, "The slowest node is %s, at %s a rank against a median of %s. ",
                               nodes.slowest, READABLE(nodes.slowest_s, UNIT_SECONDS),
                               READABLE(nodes.median_s, UNIT_SECONDS));
    if (largest && ranks > 1)
        g_string_append_printf(text, "Peak memory is %s on rank %" PRIu64 ", and at most %s on a node.",
                               READABLE((double)largest->peak_memory_bytes, UNIT_BYTES), largest->rank,
                               READABLE(nodes.fullest_bytes, UNIT_BYTES));
    if (text->len)
        sheet_add_note(section, "%s", g_strchomp(text->str));
}

static void add_to_page(struct report *report, struct page *page)
{
    static const struct sheet_column columns[] = {
        {"factor", "Efficiency", UNIT_TEXT, SHOW_ALWAYS, "Each is the product of those indented below it."},
        {"value", "Value", UNIT_RATIO, SHOW_ALWAYS, "100 % means that nothing is lost."},
        BASIS_COLUMN,
        {0}};
    const struct efficiency_model *model = report_efficiency(report);
    const struct efficiency *whole = &model->whole;
    if (whole->threads < 2 || whole->basis == BASIS_UNAVAILABLE)
        return;

    struct sheet *section = page_add_section(page, ORDER_EFFICIENCY, "Where the parallel time goes", columns,
                                             mpi_matters(whole) ? "mpi" : "threads");
    section->shows_all_rows = true;
    time_split_add_chart(report, section);
    add_tree_rows(section, whole);
    note_programs(section, model->programs);
    note_ranks_and_nodes(report, section, whole->ranks);
}

static const struct overview_part efficiency_part = {ORDER_EFFICIENCY, add_metrics, add_to_page};
REGISTER_OVERVIEW(efficiency_part);
