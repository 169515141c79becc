#include "analysis/advice/issue_changes.h"

#include "analysis/advice/issue_list.h"
#include "analysis/model/calls/function_times.h"
#include "common/arrays.h"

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
    FOR_EACH_IN (list, struct compared_issue, entry)
        if (entry->kind == issue->kind->name && strcmp(entry->function, function) == 0)
            return entry;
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
        FOR_EACH_IN (found->issues, struct issue, issue)
            entry_for(list, issue)->counts[side]++;
    }
    return list;
}
