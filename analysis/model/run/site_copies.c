#include "analysis/model/run/site_copies.h"

static guint hash_line(gconstpointer pointer)
{
    const struct codes_row *code = pointer;
    return (guint)id_mix(id_mix(code->function, code->file), code->line);
}

static gboolean on_one_line(gconstpointer left, gconstpointer right)
{
    const struct codes_row *a = left, *b = right;
    return a->function == b->function && a->file == b->file && a->line == b->line;
}

static void *find_first_copies(struct report *report)
{
    GHashTable *firsts = g_hash_table_new(hash_line, on_one_line);
    FOR_EACH_ROW (report->run, codes, code) {
        const struct codes_row *first = g_hash_table_lookup(firsts, code);
        if (code->line && (!first || code->code < first->code))
            g_hash_table_add(firsts, (void *)code);
    }
    return firsts;
}

uint64_t site_copies_first(struct report *report, uint64_t code)
{
    static const struct model_kind kind = {find_first_copies, (GDestroyNotify)g_hash_table_unref};
    const struct codes_row *row = FIND_ROW(report->run, codes, .code = code);
    if (!code || !row || !row->line)
        return code;
    const struct codes_row *first = g_hash_table_lookup((GHashTable *)report_model(report, &kind), row);
    return first->code;
}
