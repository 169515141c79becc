#include "analysis/advice/kinds/io_issue.h"
#include "analysis/advice/kinds/saved_time.h"
#include "common/arrays.h"

#include <math.h>

/* Fewer requests than this on a rank leave little to combine. */
#define MIN_REQUESTS 200

/* What large requests move into the kernel's cache, at least. */
#define BULK_BYTES_PER_S 1e9

/* Of the time that the requests take, what is saved at least: spot's own wrappers add to it. */
#define LEAST_SAVED 0.6

static const struct issue_kind kind;

static const struct issue_example example = {
    .c = {"for (i = 0; i < n; i++)\n  write(file, &a[i], sizeof *a);", "write(file, a, n * sizeof *a);"},
    .fortran = {"do i = 1, n\n  write (u) a(i)\nend do", "write (u) a"},
};

static double system_saved_s(const struct io_causes *causes)
{
    double requests = fmax(causes->small_transfers, fmax(causes->opens, causes->syncs));
    if (requests < MIN_REQUESTS * causes->ranks)
        return 0;
    double time_s = causes->small_share * (causes->system.time_s + causes->library.time_s);
    return fmax(time_s - causes->small_bytes / BULK_BYTES_PER_S, 0);
}

/* The library gathers what it is given, but each call of it has a cost. */
static double library_saved_s(const struct io_causes *causes)
{
    double bytes = causes->read_bytes + causes->written_bytes;
    bool are_small = causes->program_calls >= MIN_REQUESTS * causes->ranks &&
                     bytes < SMALL_REQUEST_BYTES * causes->program_calls;
    return are_small ? fmax(causes->library.time_s - bytes / BULK_BYTES_PER_S, 0) : 0;
}

static void describe_system_calls(struct issue *issue, const struct io_causes *causes)
{
    double least = MIN_REQUESTS * causes->ranks, bytes = causes->read_bytes + causes->written_bytes;
    if (causes->small_transfers >= least)
        issue_add_evidence(issue, "This function asks the kernel %s times, for %s on average.",
                           AS_COUNT(causes->small_transfers),
                           AS_BYTES(causes->small_bytes / causes->small_transfers));
    if (causes->opens >= least) {
        issue_add_evidence(issue, "It opens a file %s times, for %s each.", AS_COUNT(causes->opens),
                           AS_BYTES(bytes / causes->opens));
        issue_add_advice(issue, "Keep the file open between uses, or put the data of many files into one.");
    }
    if (causes->syncs >= least) {
        issue_add_evidence(issue, "It waits for the disk %s times.", AS_COUNT(causes->syncs));
        issue_add_advice(issue,
                         "Call fsync only where a crash must not lose the data, as after a checkpoint.");
    }
    if (causes->small_transfers < least)
        return;
    issue_add_advice(issue, "Gather the data in memory, and move it in pieces of 1 MiB or more.");
    if (causes->written_bytes > causes->read_bytes)
        issue_add_advice(
            issue, "%s",
            issue_is_in_fortran(issue)
                ? "A FLUSH after each record makes a request of each."
                : "A stream does that by itself, unless fflush or std::endl empties it after each item.");
}

static void find(struct report *report, struct issue_list *issues)
{
    FOR_EACH_IN (report_io_causes(report), const struct io_causes, causes) {
        double system_s = system_saved_s(causes), library_s = library_saved_s(causes);
        double saved_s = fmax(system_s, library_s), gain = io_gain(report, causes, saved_s);
        if (gain < MIN_IO_GAIN)
            continue;
        struct issue *issue = io_issue_add(report, issues, &kind, causes,
                                           system_s >= library_s ? &causes->system : &causes->library, gain);
        issue->gain_low = LEAST_SAVED * gain;
        issue->gain_high = io_gain(report, causes, causes->system.time_s + causes->library.time_s);
        if (system_s >= library_s) {
            describe_system_calls(issue, causes);
        } else {
            issue_add_evidence(issue, "This line calls the library about %s times.",
                               AS_COUNT(causes->program_calls));
            issue_add_advice(
                issue, "Move a whole array in one call, gathering its items in memory if need be.%s",
                issue_is_in_fortran(issue)
                    ? " In a sequential file that changes the records; with access='stream' it does not."
                    : "");
        }
        g_autofree char *bytes = io_describe_bytes(causes);
        issue_add_evidence(issue, "That takes %s more than large requests would.%s", AS_SECONDS(saved_s),
                           bytes);
        issue_add_own_line(issue, report, NULL);
    }
}

static const struct issue_kind kind = {
    .name = "io-small-requests",
    .title = "Files are read or written in tiny pieces",
    .class = CLASS_SLOWSPOT,
    .group = GROUP_IO,
    .explanation =
        "A request to the kernel costs about as much as copying a few KiB, and on a parallel file system far "
        "more. So do opening a file and a Fortran statement. Even a call that only fills a buffer costs "
        "dozens of "
        "times what copying one number does.\n\n"
        "spot counts each function's system calls with their sizes, and its calls of the library. It reports "
        "those of under 2 KiB on average, and files that are opened or synced again after under 64 KiB. The "
        "gain "
        "is their measured time, less that of moving the same bytes at 1 GB/s.\n\n"
        "Move whole arrays in one call. Do not flush after each line. With MPI-IO or HDF5, describe "
        "scattered "
        "data by a file view or a hyperslab, and use a collective call.",
    .example = &example,
    .find = find,
};
REGISTER_ISSUE_KIND(kind);
