#include "analysis/advice/kinds/io_issue.h"
#include "analysis/advice/kinds/saved_time.h"
#include "analysis/model/parallel/efficiency.h"
#include "common/arrays.h"

#include <inttypes.h>
#include <math.h>

/* Of the time in the kernel, what several ranks save at least: they may share one disk or one link. */
#define LEAST_SYSTEM_SAVED 0.2

static const struct issue_kind kind;

static const struct issue_example example = {
    .c = {"MPI_Gather(mine, n, MPI_DOUBLE, all, n, MPI_DOUBLE, 0, comm);\n"
          "if (rank == 0)\n  fwrite(all, sizeof *all, n * ranks, file);",
          "MPI_File_write_at_all(file, rank * n * sizeof *mine, mine, n,\n"
          "                      MPI_DOUBLE, MPI_STATUS_IGNORE);"},
    .fortran =
        {"call MPI_Gather(mine, n, MPI_REAL8, all, n, MPI_REAL8, 0, comm)\nif (rank == 0) write (u) all",
         "call MPI_File_write_at_all(file, 8_MPI_OFFSET_KIND*rank*n, mine, n, &\n"
         "                           MPI_REAL8, MPI_STATUS_IGNORE)"},
};

static void find(struct report *report, struct issue_list *issues)
{
    FOR_EACH_IN (report_io_causes(report), const struct io_causes, causes) {
        double gain = efficiency_gain(report, io_one_rank_saved_s(report, causes));
        if (gain < MIN_IO_GAIN)
            continue;
        struct issue *issue = io_issue_add(report, issues, &kind, causes, &causes->all, gain);
        issue->gain_low = gain * (1 - (1 - LEAST_SYSTEM_SAVED) * causes->system.time_s / causes->all.time_s);
        issue->gain_high = efficiency_gain(report, causes->busiest_s);
        g_autofree char *bytes = io_describe_bytes(causes);
        uint64_t others = report_efficiency(report)->whole.ranks - 1;
        issue_add_evidence(
            issue,
            "Rank %" PRIu64 " alone spends %s on I/O in this function, while the other%s in MPI. More "
            "ranks will not shorten that.%s",
            causes->busiest_rank, AS_SECONDS(causes->busiest_s), others == 1 ? " waits" : "s wait", bytes);
        issue_add_advice(
            issue,
            "Let every rank %s its own part, with collective MPI-IO, parallel HDF5 or a file of its own.%s",
            causes->read_bytes > causes->written_bytes ? "read" : "write",
            causes->text.time_s > causes->all.time_s / 2
                ? " Most of the time goes into text, so a binary file would save more still."
                : "");
        issue_add_own_line(issue, report, NULL);
    }
}

static const struct issue_kind kind = {
    .name = "io-one-rank",
    .title = "One rank does the I/O while the others wait",
    .class = CLASS_PARALLEL,
    .group = GROUP_IO,
    .explanation =
        "Gathering the data on one rank and writing it there is simple, and takes the same time on any "
        "number of "
        "ranks. So its share of the run grows with the job, and one node's memory and link must carry it "
        "all.\n\n"
        "spot finds the functions in which one rank has nine tenths of the time in I/O, and checks that the "
        "others spend as long in MPI. The gain assumes that the time divides among all ranks; on one disk, "
        "the "
        "part in the kernel does not.\n\n"
        "Let each rank move its own part: by collective MPI-IO, by parallel HDF5 or NetCDF, or in a file for "
        "each "
        "rank or node. Otherwise give the output to a rank that does nothing else, so that the rest compute "
        "on.",
    .example = &example,
    .find = find,
};
REGISTER_ISSUE_KIND(kind);
