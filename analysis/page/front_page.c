#include "analysis/page/page.h"

#include "analysis/base/arguments.h"
#include "analysis/base/numbers.h"
#include "analysis/model/run/facts.h"
#include "analysis/page/trust.h"
#include "analysis/views/frame/unknown.h"

DECLARE_REGISTRY(spot_overview_parts, struct overview_part);

static int compare_parts(const void *a, const void *b)
{
    return (*(const struct overview_part *const *)a)->order -
           (*(const struct overview_part *const *)b)->order;
}

GPtrArray *overview_parts(void)
{
    GPtrArray *parts = g_ptr_array_new();
    FOR_EACH_REGISTERED (spot_overview_parts, entry)
        g_ptr_array_add(parts, (void *)*entry);
    g_ptr_array_sort(parts, compare_parts);
    return parts;
}

void page_add_verdict(struct page *page, double weight, const char *format, ...)
{
    struct verdict verdict = {isnan(weight) ? 0 : weight, FORMAT_ARGUMENTS(format)};
    g_array_append_val(page->verdicts, verdict);
}

struct sheet *page_add_section(struct page *page, int order, const char *title,
                               const struct sheet_column *columns, const char *view)
{
    struct section section = {order, view, sheet_create(title, columns)};
    g_array_append_val(page->sections, section);
    return section.sheet;
}

void page_add_caveat(struct page *page, const char *format, ...)
{
    g_ptr_array_add(page->caveats, FORMAT_ARGUMENTS(format));
}

static void clear_verdict(void *verdict)
{
    g_free(((struct verdict *)verdict)->text);
}

static void clear_check(void *check)
{
    g_free(((struct check *)check)->finding);
}

static void clear_section(void *section)
{
    sheet_destroy(((struct section *)section)->sheet);
}

static int compare_verdicts(const void *left, const void *right)
{
    const struct verdict *a = left, *b = right;
    return compare_falling(a->weight, b->weight);
}

static int compare_sections(const void *a, const void *b)
{
    return ((const struct section *)a)->order - ((const struct section *)b)->order;
}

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
    return g_strdelimit(g_string_free(text, FALSE), "\n", ' ');
}

/* A part that rests on a column which the profile lacks gives way to a caveat. */
static bool is_known(const struct report *report, struct page *page, int order)
{
    g_autofree char *unknown = unknown_reason_on_page(report, order);
    if (unknown)
        page_add_caveat(page, "%s", unknown);
    return !unknown;
}

struct page *page_create(struct report *report)
{
    struct page *page = g_new(struct page, 1);
    *page = (struct page){.title = g_strdelimit(g_strdup(report_facts(report)->label), "\n", ' '),
                          .subtitle = describe_run(report),
                          .command = g_strdup(report_facts(report)->command),
                          .verdicts = g_array_new(FALSE, FALSE, sizeof(struct verdict)),
                          .sections = g_array_new(FALSE, FALSE, sizeof(struct section)),
                          .checks = g_array_new(FALSE, FALSE, sizeof(struct check)),
                          .caveats = g_ptr_array_new_with_free_func(g_free)};
    g_array_set_clear_func(page->verdicts, clear_verdict);
    g_array_set_clear_func(page->checks, clear_check);
    g_array_set_clear_func(page->sections, clear_section);

    if (is_known(report, page, ORDER_TRUST))
        trust_add_caveats(report, page);
    g_autoptr(GPtrArray) parts = overview_parts();
    for (size_t i = 0; i < parts->len; i++) {
        const struct overview_part *part = parts->pdata[i];
        if (part->add_to_page && is_known(report, page, part->order))
            part->add_to_page(report, page);
    }
    trust_add_section(page);

    g_array_sort(page->verdicts, compare_verdicts);
    g_array_sort(page->sections, compare_sections);
    return page;
}

void page_destroy(struct page *page)
{
    g_ptr_array_unref(page->caveats);
    g_array_unref(page->checks);
    g_array_unref(page->sections);
    g_array_unref(page->verdicts);
    g_free(page->command);
    g_free(page->subtitle);
    g_free(page->title);
    g_free(page);
}
