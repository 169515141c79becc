#include "analysis/advice/issue_changes.h"

#include "analysis/advice/issue_list.h"
#include "analysis/model/calls/function_times.h"

#include <string.h>

static void destroy_issue(void *data)
{
    struct compared_issue *issue = data;
    g_free(issue->function);
    g_free(issue);
}

static struct compared_issue *entry_for(GPtrArray *list, const struct issue *issue)
{
    g_autofree char *function = function_stable_name(issue->place.function ? issue->place.function : "");
    for (size_t i = 0; i < list->len; i++) {
        struct compared_issue *entry = list->pdata[i];
        if (entry->kind == issue->kind->name && strcmp(entry->function, function) == 0)
            return entry;
    }
    struct compared_issue *entry = g_new(struct compared_issue, 1);
    *entry = (struct compared_issue){.kind = issue->kind->name, .function = g_steal_pointer(&function)};
    g_ptr_array_add(list, entry);
    return entry;
}

GPtrArray *issue_changes_list(struct report *const runs[SIDES])
{
    GPtrArray *list = g_ptr_array_new_with_free_func(destroy_issue);
    for (int side = 0; side < SIDES; side++) {
        const struct issue_list *found = report_issues(runs[side]);
        for (size_t i = 0; i < found->issues->len; i++)
            entry_for(list, found->issues->pdata[i])->counts[side]++;
    }
    return list;
}
