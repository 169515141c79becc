/* Builds the default page from the parts of the overview. */
#pragma once

#include "analysis/model/run/report.h"
#include "analysis/sheet/page.h"

struct page *front_page_create(struct report *report);
