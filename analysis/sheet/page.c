#include "analysis/sheet/page.h"

#include "analysis/base/arguments.h"
#include "analysis/base/numbers.h"

static void clear_verdict(void *verdict)
{
    g_free(((struct page_verdict *)verdict)->text);
}

static void clear_check(void *check)
{
    g_free(((struct page_check *)check)->finding);
}

static void clear_section(void *section)
{
    sheet_destroy(((struct page_section *)section)->sheet);
}

struct page *page_create(const char *title, const char *subtitle, const char *command)
{
    struct page *page = g_new(struct page, 1);
    *page = (struct page){.title = g_strdelimit(g_strdup(title), "\n", ' '),
                          .subtitle = g_strdelimit(g_strdup(subtitle), "\n", ' '),
                          .command = g_strdup(command),
                          .verdicts = g_array_new(FALSE, FALSE, sizeof(struct page_verdict)),
                          .sections = g_array_new(FALSE, FALSE, sizeof(struct page_section)),
                          .checks = g_array_new(FALSE, FALSE, sizeof(struct page_check)),
                          .caveats = g_ptr_array_new_with_free_func(g_free)};
    g_array_set_clear_func(page->verdicts, clear_verdict);
    g_array_set_clear_func(page->checks, clear_check);
    g_array_set_clear_func(page->sections, clear_section);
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

void page_add_verdict(struct page *page, double weight, const char *format, ...)
{
    struct page_verdict verdict = {isnan(weight) ? 0 : weight, FORMAT_ARGUMENTS(format)};
    g_array_append_val(page->verdicts, verdict);
}

struct sheet *page_add_section(struct page *page, int order, const char *title,
                               const struct sheet_column *columns, const char *view)
{
    struct page_section section = {.order = order, .view = view, .sheet = sheet_create(title, columns)};
    g_array_append_val(page->sections, section);
    return section.sheet;
}

void page_add_caveat(struct page *page, const char *format, ...)
{
    g_ptr_array_add(page->caveats, FORMAT_ARGUMENTS(format));
}

void page_add_check(struct page *page, const char *name, const char *help, bool is_good, const char *format,
                    ...)
{
    struct page_check check = {name, help, FORMAT_ARGUMENTS(format), is_good};
    g_array_append_val(page->checks, check);
}

static int compare_verdicts(const void *left, const void *right)
{
    const struct page_verdict *a = left, *b = right;
    return compare_falling(a->weight, b->weight);
}

static int compare_sections(const void *a, const void *b)
{
    return ((const struct page_section *)a)->order - ((const struct page_section *)b)->order;
}

void page_sort(struct page *page)
{
    g_array_sort(page->verdicts, compare_verdicts);
    g_array_sort(page->sections, compare_sections);
}
