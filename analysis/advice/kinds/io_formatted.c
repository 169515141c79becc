#include "analysis/advice/kinds/io_issue.h"
#include "analysis/advice/kinds/saved_time.h"
#include "common/arrays.h"

#include <math.h>
#include <string.h>

/* Of the time in conversions, what a binary file saves; and what a faster conversion of the same text does.
 */
#define BINARY_SAVES 0.95
#define FASTER_TEXT_SAVES 0.5

static const struct issue_kind kind;

static const struct issue_example example = {
    .c = {"for (i = 0; i < n; i++)\n  fprintf(file, \"%e\\n\", a[i]);", "fwrite(a, sizeof *a, n, file);"},
    .fortran = {"do i = 1, n\n  write (u, '(e15.7)') a(i)\nend do",
                "open (newunit=u, file=name, access='stream')\nwrite (u) a"},
};

static bool reads_text(const struct io_causes *causes)
{
    const char *name = causes->text.call.function;
    if (causes->read_bytes + causes->written_bytes > 0)
        return causes->read_bytes > causes->written_bytes;
    return name && g_regex_match_simple("scanf|strto|ato|istream|getline|num_get|read", name, G_REGEX_RAW, 0);
}

static void advise(struct issue *issue, const struct io_causes *causes)
{
    bool is_fortran = issue_is_in_fortran(issue), reads = reads_text(causes);
    if (!causes->file && causes->written_bytes > 0) {
        issue_add_advice(issue,
                         "Print less often, as every hundredth step, and send bulk data to a binary file.");
        return;
    }
    issue_add_advice(issue, "%s whole arrays in binary, %s, or through HDF5 or NetCDF. %s",
                     reads ? "Convert the input once, and read" : "Write",
                     is_fortran ? "as unformatted stream I/O"
                     : reads    ? "with fread"
                                : "with fwrite",
                     reads ? "The values stay the same." : "Whatever reads the file must change too.");
    if (is_fortran)
        issue_add_advice(issue, "If it must stay text, one statement for a whole array saves a part%s.",
                         reads ? "" : ", as does writing less often");
    else if (reads)
        issue_add_advice(issue,
                         "If it must stay text, read the file in one piece and parse it with strtol and "
                         "strtod, or std::from_chars; that saves about half.");
    else
        issue_add_advice(issue,
                         "If it must stay text, write it less often, or with std::to_chars into a buffer.");
}

static void find(struct report *report, struct issue_list *issues)
{
    FOR_EACH_IN (report_io_causes(report), const struct io_causes, causes) {
        double gain = io_gain(report, causes, causes->text.time_s);
        if (gain * BINARY_SAVES < MIN_IO_GAIN)
            continue;
        struct issue *issue = io_issue_add(report, issues, &kind, causes, &causes->text, gain * BINARY_SAVES);
        issue->gain_low = FASTER_TEXT_SAVES * gain;
        issue->gain_high = fmax(gain, io_gain(report, causes, causes->all.time_s));
        g_autofree char *bytes = io_describe_bytes(causes);
        issue_add_evidence(issue, "This function spends %s on %s, which is %s of its time in I/O.%s",
                           AS_SECONDS(causes->text.time_s),
                           reads_text(causes) ? "parsing text" : "turning values into text",
                           AS_SHARE(causes->text.time_s / causes->all.time_s), bytes);
        advise(issue, causes);
        issue_add_own_line(issue, report, NULL);
    }
}

static const struct issue_kind kind = {
    .name = "io-formatted",
    .title = "Time goes into making or parsing text",
    .class = CLASS_SLOWSPOT,
    .group = GROUP_IO,
    .explanation =
        "Turning a number into text, or back, takes from a tenth of a microsecond to over one. Copying its "
        "bytes "
        "takes a hundredth of that, so formatted I/O is bound by the processor and not by the disk.\n\n"
        "spot finds the time samples inside printf, scanf, C++ streams and Fortran's formatted READ and "
        "WRITE, "
        "and charges them to the program's calling function. Text that is made in a buffer counts if the run "
        "moves enough bytes for it. The gain is that of a binary file; the lower end of its range is that of "
        "keeping the text and converting it faster.\n\n"
        "Keep text for what people read. Move arrays in binary, in one call each, or through HDF5 or NetCDF, "
        "which describe the data and are portable. VTK, LAMMPS and most other formats have a binary form.",
    .example = &example,
    .find = find,
};
REGISTER_ISSUE_KIND(kind);
