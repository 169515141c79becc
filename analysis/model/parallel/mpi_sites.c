#include "analysis/model/parallel/mpi_sites.h"

#include "analysis/model/run/names.h"
#include "analysis/model/run/site_copies.h"
#include "analysis/model/run/spreads.h"

static struct run *join_copies(struct report *report, bool keeps_ranks)
{
    struct run *sites = run_create("", "");
    FOR_EACH_ROW (report->run, mpi_calls, row) {
        struct mpi_calls_row site = *row;
        site.rank = keeps_ranks ? row->rank : 0;
        site.site = site_copies_first(report, row->site);
        run_add_row(sites, TABLE_mpi_calls, &site);
    }
    return sites;
}

static void *sum_sites(struct report *report)
{
    return join_copies(report, false);
}

static void *sum_sites_by_rank(struct report *report)
{
    return join_copies(report, true);
}

const struct run *mpi_sites_by_rank(struct report *report)
{
    static const struct model_kind kind = {sum_sites_by_rank, (GDestroyNotify)run_destroy};
    return report_model(report, &kind);
}

const struct run *mpi_sites(struct report *report)
{
    static const struct model_kind kind = {sum_sites, (GDestroyNotify)run_destroy};
    return report_model(report, &kind);
}

struct spread mpi_site_spread(struct report *report, const struct mpi_calls_row *site)
{
    return run_spread(report_spreads(report), spread_key_of_call(report->run, site));
}

const struct mpi_calls_row *mpi_heaviest_site(struct report *report)
{
    const struct run *sites = mpi_sites(report);
    const struct mpi_calls_row *heaviest = NULL;
    FOR_EACH_ROW (sites, mpi_calls, site)
        if (site->call && site->call_class != CALL_SETUP && (!heaviest || site->time_ns > heaviest->time_ns))
            heaviest = site;
    return heaviest;
}

double mpi_messages_below(const struct mpi_calls_row *row, double bytes)
{
    double messages = 0;
    for (unsigned bin = 0; bin < MESSAGE_BINS && (double)message_bin_bytes(bin) < bytes; bin++)
        messages += (double)row->messages[bin];
    return messages;
}

char *mpi_site_describe(const struct run *run, const struct mpi_calls_row *site)
{
    struct named_place place = place_of_code(run, site->site);
    g_autofree char *where = place_describe(&place);
    return g_strdup_printf("%.40s in %s", run_text(run, site->call), where);
}
