#include "analysis/model/calls/allocation_sites.h"

#include "analysis/base/slots.h"
#include "analysis/model/calls/time_use.h"

/* Of the blocks that some instructions touch: with this share, one site speaks for all. */
#define SOLE_SITE_SHARE 0.9

/* A site without figures. The first variable on the way out names it, unless it is only passed on. */
static struct allocation_site locate(const struct run *run, uint64_t code, uint64_t path)
{
    struct allocation_site site = {.file = ""};
    bool is_users = false;
    for (;;) {
        const struct codes_row *row = code ? FIND_ROW(run, codes, .code = code) : NULL;
        const struct modules_row *module = FIND_ROW(run, modules, .module = code_module(code));
        const struct allocation_names_row *name = FIND_ROW(run, allocation_names, .code = code);
        if (row && module && module->kind == MODULE_PROGRAM && (!site.code || !row->in_system)) {
            bool has_line = name && name->line;
            site = (struct allocation_site){.code = code,
                                            .path = path,
                                            .variable = name && name->name ? run_text(run, name->name) : NULL,
                                            .file = run_text(run, has_line ? name->file : row->file),
                                            .line = (unsigned)(has_line ? name->line : row->line)};
            is_users = !row->in_system && !(name && name->is_passed_on);
        }
        const struct paths_row *call = path ? FIND_ROW(run, paths, .path = path) : NULL;
        if (is_users || !call)
            return site;
        code = call->code;
        path = call->parent;
    }
}

/* Copies of a line are one site. */
#define SITE_KEY(site) g_str_hash((site).file), (site).line, (site).line ? 0 : (site).code

struct allocation_site allocation_site_locate(const struct run *run, uint64_t path)
{
    return locate(run, 0, path);
}

static void *create_sites(struct report *report)
{
    struct allocation_sites *sites = g_new(struct allocation_sites, 1);
    *sites = (struct allocation_sites){.list = g_ptr_array_new(), .by_line = slots_create()};
    g_autoptr(GHashTable) small_counts = slots_create();
    FOR_EACH_ROW (report->run, allocations, row) {
        /* What a library allocates to read, write or format is its own affair. */
        if (!report_keeps(report, row->rank, row->thread) || io_call_at(report, 0, row->path).work)
            continue;
        struct allocation_site found = locate(report->run, 0, row->path);
        if (!found.code) {
            sites->unnamed_bytes += row->is_small ? 0 : (double)row->bytes;
            continue;
        }
        struct allocation_site *site = SLOT(sites->by_line, struct allocation_site, SITE_KEY(found));
        if (!site->code) {
            *site = found;
            g_ptr_array_add(sites->list, site);
        }
        double *small = SLOT(small_counts, double, site->code);
        *small += row->is_small ? (double)row->allocations : 0;
        site->allocations += (double)row->allocations;
        site->bytes += (double)row->bytes;
        site->repeated_bytes += (double)MIN(row->repeated_bytes, row->bytes);
        site->is_small = 2 * *small > site->allocations;
    }
    return sites;
}

static void destroy_sites(void *data)
{
    struct allocation_sites *sites = data;
    g_ptr_array_unref(sites->list);
    g_hash_table_destroy(sites->by_line);
    g_free(sites);
}

const struct allocation_sites *report_allocation_sites(struct report *report)
{
    static const struct model_kind kind = {create_sites, destroy_sites};
    return report_model(report, &kind);
}

const struct allocation_site *allocation_site_at(struct report *report, uint64_t code, uint64_t path)
{
    struct allocation_site found = locate(report->run, code, path);
    return FIND_SLOT(report_allocation_sites(report)->by_line, SITE_KEY(found));
}

static bool holds_code(const uint64_t *codes, size_t count, uint64_t code)
{
    for (size_t i = 0; i < count; i++)
        if (codes[i] == code)
            return true;
    return false;
}

const struct allocation_site *allocation_site_touched_by(struct report *report, const uint64_t *codes,
                                                         size_t count)
{
    g_autoptr(GHashTable) blocks = slots_create();
    const struct allocation_site *leader = NULL;
    double all = 0, most = 0;
    FOR_EACH_ROW (report->run, small_touches, touch) {
        if (!holds_code(codes, count, touch->code) || !report_keeps_rank(report, touch->rank))
            continue;
        const struct allocation_site *site = allocation_site_at(report, 0, touch->path);
        double *sum = SLOT(blocks, double, (uintptr_t)site);
        *sum += (double)touch->blocks;
        all += (double)touch->blocks;
        leader = *sum > most ? site : leader;
        most = MAX(most, *sum);
    }
    return most >= SOLE_SITE_SHARE * all ? leader : NULL;
}
