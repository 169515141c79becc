#include "analysis/model/run/site_copies.h"

#include "analysis/base/slots.h"

static void *find_first_copies(struct report *report)
{
    GHashTable *firsts = slots_create();
    FOR_EACH_ROW (report->run, codes, code) {
        uint64_t *first = SLOT(firsts, uint64_t, code->function, code->file, code->line);
        if (!*first || code->code < *first)
            *first = code->code;
    }
    return firsts;
}

uint64_t site_copies_first(struct report *report, uint64_t code)
{
    static const struct model_kind kind = {find_first_copies, (GDestroyNotify)g_hash_table_unref};
    const struct codes_row *row = FIND_ROW(report->run, codes, .code = code);
    if (!code || !row || !row->line)
        return code;
    return *SLOT(report_model(report, &kind), uint64_t, row->function, row->file, row->line);
}
