#include "analysis/model/calls/io_targets.h"

#include "analysis/base/slots.h"

/* A function of libc may leave the system call to helpers, this many calls further in. */
#define MOST_HELPERS 3

struct kind_times {
    double time_ns[IO_KIND_COUNT];
};

static void *create_targets(struct report *report)
{
    GHashTable *targets = slots_create();
    FOR_EACH_ROW (report->run, io_calls, row)
        if (row->path && row->kind < IO_KIND_COUNT && row->operation != IO_MAP)
            SLOT(targets, struct kind_times, row->path)->time_ns[row->kind] += (double)row->time_ns + 1;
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

enum io_kind io_target_kind(struct report *report, uint64_t path)
{
    const struct kind_times *times = FIND_SLOT(report_targets(report), io_target_path(report, path));
    enum io_kind longest = IO_UNKNOWN;
    for (enum io_kind kind = longest; times && kind < IO_KIND_COUNT; kind++)
        longest = times->time_ns[kind] > times->time_ns[longest] ? kind : longest;
    return longest;
}

bool io_target_is_peer(struct report *report, uint64_t path)
{
    enum io_kind kind = io_target_kind(report, path);
    return kind == IO_SOCKET || kind == IO_PIPE || kind == IO_TERMINAL;
}
