#include "analysis/advice/issue_list.h"

#include "analysis/advice/folding.h"
#include "analysis/advice/nest_rule.h"

#include <math.h>
#include <string.h>

DECLARE_REGISTRY(spot_issue_kinds, struct issue_kind);

static void issue_destroy(void *data)
{
    struct issue *issue = data;
    issue_place_set(&issue->place, NULL, NULL, NULL, 0);
    issue_place_set(&issue->other, NULL, NULL, NULL, 0);
    g_free(issue->object);
    g_free(issue->edit);
    g_string_free(issue->evidence, TRUE);
    g_string_free(issue->advice, TRUE);
    g_free(issue);
}

static void trim_end(GString *text)
{
    while (text->len > 0 && text->str[text->len - 1] == '\n')
        g_string_truncate(text, text->len - 1);
}

static void *find_issues(struct report *report)
{
    struct issue_list *list = g_new(struct issue_list, 1);
    list->issues = g_ptr_array_new_with_free_func(issue_destroy);
    g_autofree const struct issue_kind **kinds = issue_kinds();
    for (size_t i = 0; kinds[i]; i++)
        if (kinds[i]->find)
            kinds[i]->find(report, list);
    nest_rules_find(report, list);
    for (guint i = list->issues->len; i-- > 0;) {
        struct issue *issue = list->issues->pdata[i];
        trim_end(issue->advice);
        /* Nest rules have thresholds of their own, and leave the gain at 0 below them. */
        if (!isfinite(issue->gain) || issue->gain <= 0 ||
            (issue->kind->find && !issue->kind->is_hazard && issue->gain < ISSUE_MIN_GAIN))
            g_ptr_array_remove_index(list->issues, i);
    }
    folding_rank(list->issues);
    return list;
}

static void destroy_issues(void *data)
{
    struct issue_list *list = data;
    g_ptr_array_unref(list->issues);
    g_free(list);
}

const struct issue_list *report_issues(struct report *report)
{
    static const struct model_kind kind = {find_issues, destroy_issues};
    return report_model(report, &kind);
}

static int by_group_and_name(const void *left, const void *right)
{
    const struct issue_kind *a = left, *b = right;
    return a->group != b->group ? (int)a->group - (int)b->group : strcmp(a->name, b->name);
}

const struct issue_kind **issue_kinds(void)
{
    GPtrArray *kinds = g_ptr_array_new();
    FOR_EACH_REGISTERED (spot_issue_kinds, entry)
        g_ptr_array_add(kinds, (void *)*entry);
    sort_items(kinds, by_group_and_name);
    g_ptr_array_add(kinds, NULL);
    return (const struct issue_kind **)g_ptr_array_free(kinds, FALSE);
}

const char *issue_class_name(enum issue_class class)
{
    static const char *const names[] = {"slowspot", "opportunity", "parallel"};
    return names[class];
}

const char *issue_group_name(enum issue_group group)
{
    static const char *const names[] = {"Bandwidth", "Latency", "Sharing", "Parallel", "Compute", "I/O"};
    return names[group];
}
