/* The default page's sentence on libraries. */
#include "analysis/model/calls/module_times.h"
#include "analysis/model/calls/time_basis.h"
#include "analysis/model/run/facts.h"
#include "analysis/sheet/words.h"
#include "analysis/views/frame/overview.h"

/* Shares of all CPU time: that which libraries must compute for, and that from which one is named. */
#define COMPUTING_LIBRARIES_SHARE 0.1
#define NOTABLE_LIBRARY_SHARE 0.03
#define NAMED_LIBRARIES 4

/* A function or a caller speaks for a library if it has this part of its time. */
#define TYPICAL_SHARE 0.5
#define ENTRY_COLUMNS 32

/* Where the time is matters less than what is wrong there: this puts it after any issue worth a verdict. */
#define LIBRARIES_WEIGHT 0.09

/* "FFTW 32.0 % (fftw_execute)", or "libc 9.0 % (sched_yield, for OpenBLAS)" */
static void append_library(GString *text, const struct module_time *sum, double share)
{
    struct entry_time top = module_top_function(sum);
    g_string_append_printf(text, "%s%s %s", text->len ? ", " : "", sum->library->name,
                           READABLE(share, UNIT_RATIO));
    if (!top.entry.function || top.self.cpu_s < TYPICAL_SHARE * sum->self.cpu_s)
        return;
    g_autofree char *bare = short_name_without_parameters(top.entry.function);
    g_autofree char *name = words_function(bare, ENTRY_COLUMNS);
    const struct library *through = sum->library->is_libc ? top.entry.through : NULL;
    g_string_append_printf(text, " (%s%s%s)", name, through ? ", for " : "", through ? through->name : "");
}

static void append_caller(GString *text, const struct run *run, const struct module_time *sum)
{
    struct entry_time top = module_top_caller(run, sum);
    if (!top.entry.site || !code_has_name(run, top.entry.site) ||
        top.self.cpu_s < TYPICAL_SHARE * sum->self.cpu_s)
        return;
    struct named_place place = place_of_code(run, top.entry.site);
    g_autofree char *caller = place_describe(&place);
    g_string_append_printf(text, " Most of the time in %s comes from %s.", sum->library->name, caller);
}

/* Time in MPI, in the OpenMP runtime and in I/O has its own verdicts, so that alone gives none here. */
static void add_to_page(struct report *report, struct page *page)
{
    const struct call_tree *tree = report_call_tree(report);
    double all_s = tree->root->total.cpu_s, computing_s = 0;
    if (report_facts(report)->is_too_short || all_s == 0)
        return;
    g_autoptr(GString) list = g_string_new(NULL);
    const struct module_time *busiest = NULL;
    struct call_figures libraries = {0};
    unsigned named = 0;
    FOR_EACH_IN (report_module_times(report)->libraries, const struct module_time, sum) {
        if (sum->library->is_program)
            continue;
        libraries.cpu_s += sum->self.cpu_s;
        libraries.samples += sum->self.samples;
        computing_s += sum->computing_s;
        if (sum->self.cpu_s < NOTABLE_LIBRARY_SHARE * all_s || named++ >= NAMED_LIBRARIES)
            continue;
        append_library(list, sum, sum->self.cpu_s / all_s);
        busiest = !busiest || sum->computing_s > busiest->computing_s ? sum : busiest;
    }
    if (!busiest || computing_s < COMPUTING_LIBRARIES_SHARE * all_s)
        return;
    bool is_weak = report_time_basis(report, libraries.samples) == BASIS_WEAK;
    g_string_append(list, is_weak ? " (weak evidence)." : ".");
    append_caller(list, report->run, busiest);
    page_add_verdict(page, LIBRARIES_WEIGHT * libraries.cpu_s / all_s,
                     "Libraries take %s of the CPU time: %s", READABLE(libraries.cpu_s / all_s, UNIT_RATIO),
                     list->str);
}

static const struct overview_part part = {.order = ORDER_FUNCTIONS + 1, .add_to_page = add_to_page};
REGISTER_LIMITABLE_OVERVIEW(part);
