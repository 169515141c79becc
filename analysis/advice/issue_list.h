/* The ranked list of a report's issues, and the list of all kinds. */
#pragma once

#include "analysis/advice/issue.h"

/* Runs every kind's rule at the first call. The report owns the result. */
const struct issue_list *report_issues(struct report *report);

/* All kinds by group and name, ending with NULL. Free the array with g_free. */
const struct issue_kind **issue_kinds(void);

const char *issue_class_name(enum issue_class class);
const char *issue_group_name(enum issue_group group);
