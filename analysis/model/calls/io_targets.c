#include "analysis/model/calls/io_targets.h"

#include "analysis/base/slots.h"

/* A function of libc may leave the system call to helpers, this many calls further in. */
#define MOST_HELPERS 3

static void *create_targets(struct report *report)
{
    GHashTable *targets = slots_create();
    FOR_EACH_ROW (report->run, io_calls, row)
        if (row->path && row->operation != IO_MAP)
            *SLOT(targets, bool, row->path) = true;
    return targets;
}

static GHashTable *report_targets(struct report *report)
{
    static const struct model_kind kind = {create_targets, (GDestroyNotify)g_hash_table_unref};
    return report_model(report, &kind);
}

uint64_t io_target_path(struct report *report, uint64_t path)
{
    GHashTable *targets = report_targets(report);
    for (unsigned helpers = 0; path && helpers <= MOST_HELPERS; helpers++) {
        if (FIND_SLOT(targets, path))
            return path;
        const struct paths_row *call = FIND_ROW(report->run, paths, .path = path);
        path = call ? call->parent : 0;
    }
    return 0;
}
