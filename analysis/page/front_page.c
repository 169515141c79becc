#include "analysis/page/front_page.h"

#include "analysis/model/run/facts.h"
#include "analysis/model/timeline/run_part.h"
#include "analysis/page/trust.h"
#include "analysis/views/frame/absent_columns.h"
#include "analysis/views/frame/overview.h"
#include "analysis/views/frame/shown_names.h"
#include "common/arrays.h"

static void append_count(GString *text, uint64_t count, const char *noun)
{
    g_string_append_printf(text, "%" G_GUINT64_FORMAT " %s%s", count, noun, count == 1 ? "" : "s");
}

static char *describe_run(struct report *report)
{
    const struct run_facts *facts = report_facts(report);
    GString *text =
        g_string_new(RUN_LACKS(report->run, ranks, elapsed_ns) ? "An unknown time"
                                                               : READABLE(facts->elapsed_s, UNIT_SECONDS));
    if (report->whole)
        g_string_append_printf(text, " (from %s to %s)",
                               READABLE(run_part_limits(report).from_s, UNIT_SECONDS),
                               READABLE(run_part_limits(report).to_s, UNIT_SECONDS));
    g_string_append(text, " on ");
    if (facts->uses_mpi || facts->size > 1) {
        append_count(text, facts->size, "rank");
        g_string_append(text, " x ");
    }
    append_count(text, facts->threads, "thread");
    g_string_append(text, ", ");
    append_count(text, facts->nodes, "node");
    g_string_append_printf(text, "; %s mode; run %s", mode_name(facts->mode), facts->id);
    if (report->rank != EVERY_ID)
        g_string_append_printf(text, "; rank %" G_GUINT64_FORMAT " only", report->rank);
    if (report->thread != EVERY_ID)
        g_string_append_printf(text, "; thread %" G_GUINT64_FORMAT " only", report->thread);
    return g_string_free(text, FALSE);
}

/* A part that rests on a column which the profile lacks gives way to a caveat. */
static bool is_known(const struct report *report, struct page *page, int order)
{
    g_autofree char *unknown = absent_columns_reason_on_page(report, order);
    if (unknown)
        page_add_caveat(page, "%s", unknown);
    return !unknown;
}

static enum section_role role_of(int order, bool is_parallel)
{
    if (order == ORDER_MEMORY || order == (is_parallel ? ORDER_EFFICIENCY : ORDER_FUNCTIONS))
        return SECTION_OPENING;
    if (order == ORDER_ISSUES)
        return SECTION_ADVICE;
    return order == ORDER_TRUST || order == ORDER_LOOPS ? SECTION_WIDE : SECTION_PLAIN;
}

static void add_part_caveats(const struct report *report, struct page *page)
{
    g_autofree char *limits = run_part_describe(report);
    page_add_caveat(page, "%s", limits);
    page_add_caveat(page,
                    "Only the views summary, functions, modules and timeline can be limited so. The others, "
                    "the issues and the checks of the measurement are in the report on the whole run.");
}

struct page *front_page_create(struct report *report)
{
    const struct run_facts *facts = report_facts(report);
    g_autofree char *subtitle = describe_run(report);
    struct page *page = page_create(facts->label, subtitle, facts->command);
    if (report->whole)
        add_part_caveats(report, page);
    else if (is_known(report, page, ORDER_TRUST))
        trust_add_caveats(report, page);
    g_autoptr(GPtrArray) parts = overview_parts();
    FOR_EACH_IN (parts, const struct overview_part, part)
        if (part->add_to_page && (!report->whole || overview_is_limitable(part)) &&
            is_known(report, page, part->order))
            part->add_to_page(report, page);

    struct sheet *trust = page_add_section(page, ORDER_TRUST, "How far to trust this", NULL, NULL);
    FOR_EACH_IN (page->caveats, const char, caveat)
        sheet_add_note(trust, "%s", caveat);
    FOR_EACH_ELEMENT (page->sections, struct page_section, section) {
        section->role = role_of(section->order, facts->cores > 1);
        section->opens_with_checks = section->sheet == trust;
        shown_names_add(report, section->sheet);
    }
    page_sort(page);
    return page;
}
