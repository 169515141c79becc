/* Named regions whose beginnings and ends did not match, and those for which there was no room. */
#pragma once

#include "analysis/model/run/report.h"

/* A sentence or two for each kind of fault in the whole run. Free with g_ptr_array_unref. */
GPtrArray *region_faults_describe(const struct run *run);
