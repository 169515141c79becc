#include "analysis/advice/kinds/io_issue.h"

#include "analysis/advice/kinds/saved_time.h"
#include "analysis/base/numbers.h"
#include "analysis/model/calls/time_basis.h"
#include "analysis/model/parallel/efficiency.h"
#include "analysis/model/run/facts.h"

/* Of a function's I/O, the share from which one rank or one file counts as having it alone. */
#define ALONE_SHARE 0.9

/* Waiting gives a time with few samples or none, and is measured exactly. */
#define TIMED_SHARE 0.5

/* What the mean rank but `rank` spends in MPI. */
static double others_mpi_s(struct report *report, uint64_t rank)
{
    const struct efficiency_model *model = report_efficiency(report);
    double sum_s = 0;
    FOR_EACH_ELEMENT (model->threads, const struct thread_time, thread)
        if (thread->row->role == ROLE_MAIN && thread->row->rank != rank)
            sum_s += (double)(thread->row->activity_ns[ACTIVITY_MPI] +
                              thread->row->activity_ns[ACTIVITY_MPI_SETUP]) /
                     1e9;
    return share_or_zero(sum_s, (double)model->whole.ranks - 1);
}

double io_one_rank_saved_s(struct report *report, const struct io_causes *causes)
{
    const struct efficiency *whole = &report_efficiency(report)->whole;
    /* What goes to a pipe or a terminal cannot be shared out. */
    bool is_log = !causes->file && causes->read_bytes + causes->written_bytes > 0;
    if (!whole->uses_mpi || whole->ranks < 2 || report->rank != EVERY_ID ||
        causes->busiest_rank == EVERY_ID || causes->busiest_s < ALONE_SHARE * causes->all.time_s || is_log)
        return 0;
    return fmin(causes->busiest_s, others_mpi_s(report, causes->busiest_rank)) *
           (1 - 1 / (double)whole->ranks);
}

double io_gain(struct report *report, const struct io_causes *causes, double saved_s)
{
    double left_s = causes->busiest_s - io_one_rank_saved_s(report, causes);
    return efficiency_gain(report, left_s * share_or_zero(saved_s, causes->all.time_s));
}

struct issue *io_issue_add(struct report *report, struct issue_list *issues, const struct issue_kind *kind,
                           const struct io_causes *causes, const struct io_cause *cause, double gain)
{
    struct issue *issue = issue_add(issues, kind, gain);
    issue_set_user_site(issue, report, user_site_of(report->run, cause->call.site, cause->call.site_path));
    issue->object = g_strdup(causes->file);
    bool is_timed = causes->system.time_s > TIMED_SHARE * causes->all.time_s;
    issue->basis = report_time_basis(report, is_timed ? INFINITY : causes->samples);
    return issue;
}

char *io_describe_bytes(const struct io_causes *causes)
{
    bool writes = causes->written_bytes >= causes->read_bytes;
    double bytes = writes ? causes->written_bytes : causes->read_bytes;
    if (bytes <= 0)
        return g_strdup("");
    return g_strdup_printf(" It %s %s%s %s %s.", writes ? "writes" : "reads", AS_BYTES(bytes),
                           causes->file_bytes < ALONE_SHARE * bytes ? ", above all" : "",
                           writes ? "to" : "from",
                           causes->file ? without_folders(causes->file) : "a pipe or a terminal");
}
