#include "analysis/advice/kinds/saved_time.h"
#include "analysis/base/numbers.h"
#include "analysis/model/calls/churn.h"
#include "analysis/model/calls/time_basis.h"
#include "analysis/model/run/facts.h"
#include "common/arrays.h"

#include <string.h>

/* The share of the run below which keeping memory is not worth an edit. */
#define MIN_CHURN_GAIN 0.03

/* What a fix saves, over the measured time. A kept array has to be fetched, where fresh pages came cleared
 * into the cache; on the other hand faults and calls slow the code around them. */
#define LEAST_SAVED 0.7
#define MOST_SAVED 1.2

/* What the callers spend on making the calls, over the time inside them, or over all the rest if that is
 * less. */
#define CALLERS_PART 0.5

/* Of the time, the share from which pages or calls are spoken of, and that after which no more lines are
 * named. */
#define NOTABLE_PART 0.15
#define NAMED_PART 0.9
#define MOST_NAMED_SITES 8

/* Of the costliest site's time: a site with this much is as good a place for the issue. */
#define SIMILAR_TIME 0.3

static const struct issue_kind kind;

static const struct issue_example keeping = {
    .c = {"for (step ...) {\n  double *work = malloc(n * sizeof *work);\n  ...\n  free(work);\n}",
          "double *work = malloc(n * sizeof *work);\nfor (step ...)\n  ...\nfree(work);"},
    .fortran = {"subroutine step(n)\n  real :: work(n)",
                "subroutine step(n)\n  real, allocatable, save :: work(:)\n"
                "  if (.not. allocated(work)) allocate (work(n))"},
};

static char *describe_site(const struct run *run, const struct allocation_site *site)
{
    struct named_place place = place_of_code(run, site->code);
    g_autofree char *where = site->line ? g_strdup_printf("%s:%u", without_folders(site->file), site->line)
                                        : place_describe(&place);
    return site->variable ? g_strdup_printf("`%s` (%s)", site->variable, where)
                          : g_strdup_printf("the block at %s", where);
}

/* Returns the sites as a list in words. */
static char *name_sites(const struct run *run, const struct churn *churn)
{
    GString *names = g_string_new(NULL);
    double all_s = churn->pages_s + churn->calls_s, named_s = 0;
    guint count = 0;
    for (; count < churn->sites->len && named_s < NAMED_PART * all_s; count++)
        named_s += g_array_index(churn->sites, struct churn_site, count).time_s;
    for (guint i = 0; i < MIN(count, MOST_NAMED_SITES); i++) {
        g_autofree char *name = describe_site(run, g_array_index(churn->sites, struct churn_site, i).site);
        g_string_append_printf(names, "%s%s", i == 0 ? "" : i + 1 < count ? ", " : " and ", name);
    }
    if (count > MOST_NAMED_SITES)
        g_string_append_printf(names, " and those of %u more line%s", count - MOST_NAMED_SITES,
                               count > MOST_NAMED_SITES + 1 ? "s" : "");
    return g_string_free(names, FALSE);
}

static bool comes_before(const struct allocation_site *one, const struct allocation_site *other)
{
    int order = strcmp(one->file, other->file);
    return order ? order < 0 : one->line < other->line;
}

/* Chance orders sites with similar times, so the first of those in the source speaks for all. */
static const struct allocation_site *leading_site(const struct churn *churn)
{
    const struct churn_site *top = &g_array_index(churn->sites, struct churn_site, 0);
    const struct allocation_site *leader = top->site;
    FOR_EACH_ELEMENT (churn->sites, const struct churn_site, each)
        if (each->time_s >= SIMILAR_TIME * top->time_s && comes_before(each->site, leader))
            leader = each->site;
    return leader;
}

static void place_at_site(struct issue *issue, struct report *report, const struct allocation_site *site)
{
    issue_set_user_site(issue, report, user_site_of(report->run, site->code, site->path));
    issue_place_set(&issue->place, issue->place.loop, issue->place.function, *site->file ? site->file : NULL,
                    site->line);
    issue->object = g_strdup(site->variable);
    if (!issue->object && site->line)
        issue->object = g_strdup_printf("allocation at %s:%u", without_folders(site->file), site->line);
    const char *about = site->is_small ? "about " : "";
    if (!site->is_small && report_allocation_sites(report)->unnamed_bytes > 0)
        about = "at least ";
    g_autofree char *name = describe_site(report->run, site);
    issue_add_evidence(issue, "The program allocates and frees %s %s%s times, %s each time.", name, about,
                       AS_COUNT(site->allocations), AS_BYTES(site->bytes / site->allocations));
}

static bool uses_libc_allocator(const struct run *run)
{
    FOR_EACH_ROW (run, modules, module)
        if (strstr(without_folders(run_text(run, module->path)), "malloc"))
            return false;
    return true;
}

static bool is_mapped_directly(struct report *report, const struct churn *churn)
{
    FOR_EACH_ROW (report->run, objects, object)
        if (object->kind == OBJECT_MAPPING && churn->sites->len &&
            allocation_site_at(report, 0, object->path) ==
                g_array_index(churn->sites, struct churn_site, 0).site)
            return true;
    return false;
}

static void advise(struct issue *issue, struct report *report, const struct churn *churn, double pages_share)
{
    bool has_threads = report_facts(report)->threads > 1;
    g_autofree char *names =
        churn->sites->len ? name_sites(report->run, churn) : g_strdup("what this line frees");
    issue_add_advice(issue,
                     "Allocate %s once, outside the loop, and reuse the memory%s. Clear it where the code "
                     "counts on fresh zeros.",
                     names, has_threads ? "; threads that allocate their own need a copy each" : "");
    if (issue_is_in_fortran(issue))
        issue_add_advice(issue, "Automatic arrays and the temporaries of array expressions are allocated "
                                "too: use an allocatable array that the caller or a module keeps.");
    else if (1 - pages_share >= NOTABLE_PART)
        issue_add_advice(
            issue,
            "Best, make a small block of bounded size a local array, such as std::array. Where many live at "
            "once, as the nodes of a tree do, keep freed ones on a list and take new ones from there.");
    /* The arenas of other threads give their heaps back whatever the threshold. */
    if (pages_share > 1 - pages_share && uses_libc_allocator(report->run) &&
        !is_mapped_directly(report, churn))
        issue_add_advice(issue,
                         "Without any edit, running with MALLOC_MMAP_MAX_=0 MALLOC_TRIM_THRESHOLD_=-1%s "
                         "makes glibc keep freed pages, at some cost in peak memory%s.",
                         has_threads ? " MALLOC_ARENA_MAX=1" : "",
                         has_threads ? ", and in speed if threads allocate very often" : "");
    issue_add_own_line(issue, report, NULL);
}

static void find(struct report *report, struct issue_list *issues)
{
    const struct churn *churn = report_churn(report);
    double gain = saved_time_gain(report, churn->thread_s);
    if (below_or_unknown(gain, MIN_CHURN_GAIN) || (!churn->sites->len && !churn->release_code))
        return;
    double pages_share = churn->pages_s / (churn->pages_s + churn->calls_s);
    gain += CALLERS_PART * (1 - pages_share) * fmin(gain, 1 - gain);
    struct issue *issue = issue_add(issues, &kind, gain);
    issue->gain_low = LEAST_SAVED * gain;
    issue->gain_high = fmin(MOST_SAVED * gain, (1 + gain) / 2);
    issue->basis = report_time_basis(report, churn->samples);
    if (churn->sites->len)
        place_at_site(issue, report, leading_site(churn));
    else
        issue_set_user_site(issue, report,
                            user_site_of(report->run, churn->release_code, churn->release_path));
    const char *whose = churn->sites->len > 1 ? "such memory" : "this memory";
    if (pages_share >= NOTABLE_PART)
        issue_add_evidence(issue,
                           "The kernel spends %s on taking back the pages of %s and on %s page faults that "
                           "bring them in again.",
                           AS_SECONDS(churn->pages_s), whose, AS_COUNT(churn->page_faults));
    if (1 - pages_share >= NOTABLE_PART)
        issue_add_evidence(issue, "The calls that allocate and free %s take %s.", whose,
                           AS_SECONDS(churn->calls_s));
    advise(issue, report, churn, pages_share);
}

static const struct issue_kind kind = {
    .name = "memory-churn",
    .title = "Memory is freed and allocated again and again",
    .class = CLASS_SLOWSPOT,
    .group = GROUP_LATENCY,
    .explanation =
        "A large block goes back to the kernel when it is freed. When the next step allocates it again, the "
        "first touch of every page is a fault, in which the kernel finds a page and clears it. Small blocks "
        "stay in the process, but each pair of calls costs as much as dozens of arithmetic operations. "
        "Temporary C++ containers, and Fortran's automatic arrays and array temporaries, make such calls "
        "unseen.\n\n"
        "spot measures the time in the kernel and in the allocator at each sample, and counts what each line "
        "allocates again after freeing it. Memory that is touched for the first time does not count.\n\n"
        "Allocate once and keep the memory. For large blocks, glibc can be told to keep the pages "
        "instead:\n\n"
        "    MALLOC_MMAP_MAX_=0 MALLOC_TRIM_THRESHOLD_=-1 ./app",
    .example = &keeping,
    .find = find,
};
REGISTER_ISSUE_KIND(kind);
