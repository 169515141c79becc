#include "analysis/model/parallel/balance.h"

#include "analysis/base/numbers.h"
#include "analysis/base/slots.h"
#include "analysis/base/units.h"
#include "common/arrays.h"

#include <inttypes.h>

/* A rank or node stands out when it works this many times as long as the median one. */
#define OUTLIER_FACTOR 1.1
#define NAMED_RANKS 3

static int slowest_rank_first(const void *left, const void *right)
{
    const struct rank_time *a = left, *b = right;
    return compare_falling(a->outside_mpi_s, b->outside_mpi_s);
}

static void name_outliers(GString *text, const struct rank_time *ranks, size_t count, double median_s)
{
    size_t outliers = 0;
    while (outliers < count && ranks[outliers].outside_mpi_s > OUTLIER_FACTOR * median_s)
        outliers++;
    if (outliers < 2)
        return;
    g_string_append_printf(text, " %zu ranks lie over %.0f %% above the median; the slowest are ", outliers,
                           100 * (OUTLIER_FACTOR - 1));
    for (size_t i = 0; i < MIN(outliers, NAMED_RANKS); i++)
        g_string_append_printf(text, "%s%" PRIu64, i ? ", " : "", ranks[i].row->rank);
    g_string_append_c(text, '.');
}

char *balance_describe_ranks(struct report *report)
{
    const GArray *all = report_efficiency(report)->ranks;
    g_autoptr(GArray) sorted = g_array_new(FALSE, FALSE, sizeof(struct rank_time));
    FOR_EACH_ELEMENT (all, struct rank_time, rank)
        if (!rank->row->mpi_unseen)
            g_array_append_val(sorted, *rank);
    size_t count = sorted->len;
    if (!count)
        return g_strdup("");
    g_array_sort(sorted, slowest_rank_first);
    const struct rank_time *ranks = &g_array_index(sorted, struct rank_time, 0);
    const struct rank_time *last = &ranks[count - 1];
    double median_s = (ranks[count / 2].outside_mpi_s + ranks[(count - 1) / 2].outside_mpi_s) / 2;

    GString *text = g_string_new(NULL);
    g_string_printf(text, "Time outside MPI runs from %s on rank %" PRIu64 " to %s on rank %" PRIu64,
                    READABLE(last->outside_mpi_s, UNIT_SECONDS), last->row->rank,
                    READABLE(ranks->outside_mpi_s, UNIT_SECONDS), ranks->row->rank);
    if (count > 2)
        g_string_append_printf(text, ", with a median of %s", READABLE(median_s, UNIT_SECONDS));
    g_string_append_c(text, '.');
    name_outliers(text, ranks, count, median_s);
    return g_string_free(text, FALSE);
}

struct node_load {
    uint64_t host;
    double ranks, outside_mpi_s, memory_bytes;
};

static double node_mean_s(const struct node_load *node)
{
    return node->outside_mpi_s / node->ranks;
}

static int slowest_node_first(const void *left, const void *right)
{
    return compare_falling(node_mean_s(left), node_mean_s(right));
}

struct node_balance balance_of_nodes(struct report *report)
{
    const GArray *ranks = report_efficiency(report)->ranks;
    g_autoptr(GHashTable) by_host = slots_create();
    g_autoptr(GPtrArray) nodes = g_ptr_array_new();
    FOR_EACH_ELEMENT (ranks, struct rank_time, rank) {
        struct node_load *node = SLOT(by_host, struct node_load, rank->row->host);
        if (node->ranks++ == 0)
            g_ptr_array_add(nodes, node);
        node->host = rank->row->host;
        node->outside_mpi_s += rank->outside_mpi_s;
        node->memory_bytes += (double)rank->row->peak_memory_bytes;
    }
    struct node_balance balance = {.nodes = nodes->len, .slowest = ""};
    if (!nodes->len)
        return balance;
    sort_items(nodes, slowest_node_first);
    const struct node_load *slowest = nodes->pdata[0];
    balance.slowest = run_text(report->run, slowest->host);
    balance.slowest_s = node_mean_s(slowest);
    balance.median_s =
        (node_mean_s(nodes->pdata[nodes->len / 2]) + node_mean_s(nodes->pdata[(nodes->len - 1) / 2])) / 2;
    balance.has_outlier = balance.slowest_s > OUTLIER_FACTOR * balance.median_s;
    FOR_EACH_IN (nodes, struct node_load, node)
        balance.fullest_bytes = MAX(balance.fullest_bytes, node->memory_bytes);
    return balance;
}

const struct ranks_row *balance_largest_rank(const struct run *run)
{
    const struct ranks_row *largest = NULL;
    FOR_EACH_ROW (run, ranks, rank)
        if (rank->peak_memory_bytes > (largest ? largest->peak_memory_bytes : 0))
            largest = rank;
    return largest;
}
