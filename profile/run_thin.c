/* Nine in ten instructions that count windows see ran a few times, mostly while the program started. Left in,
 * they would be most of a rank file, and of the work of merging and naming it. */
#include "profile/run_store.h"

/* What may lose its address, of a rank's instructions and of its accesses. */
#define POOLED_SHARE 1e-4

/* The loops around a hot one run seldom, but advice needs their trips. They are taken to lie within two
 * regions of an instruction with this share of all. */
#define HOT_INSTRUCTION_SHARE 1e-3
#define NEAR_REGION_BYTES 512
#define NEAR_REGIONS 2

/* A row's class is the number of bits in its weight. */
#define WEIGHT_CLASSES 65

struct thinning {
    GHashTable *needed; /* the code that other tables speak of */
    GHashTable *near_regions;
    unsigned first_kept_class;
};

struct work_sum {
    double instructions, accesses;
};

static void need_code(uint64_t code, enum table_id table, G_GNUC_UNUSED const struct column_schema *column,
                      void *needed)
{
    if (table != TABLE_instructions && table != TABLE_calls)
        g_hash_table_add(needed, GSIZE_TO_POINTER(code));
}

static unsigned class_of(const struct instructions_row *row)
{
    return g_bit_storage(MAX(row->instructions, row->accesses));
}

/* The other rows say something that a sum without an address could not. */
static bool may_pool(const struct thinning *thinning, const struct instructions_row *row)
{
    return !row->flops && !(row->traits & (TRAIT_ATOMIC | TRAIT_PREFETCH)) &&
           !g_hash_table_contains(thinning->needed, GSIZE_TO_POINTER(row->code)) &&
           !g_hash_table_contains(thinning->near_regions, GSIZE_TO_POINTER(row->code / NEAR_REGION_BYTES));
}

static GHashTable *find_near_regions(const struct run *run)
{
    GHashTable *regions = g_hash_table_new(NULL, NULL);
    double all = 0;
    FOR_EACH_ROW (run, instructions, row)
        all += (double)row->instructions;
    FOR_EACH_ROW (run, instructions, row)
        for (int near = -NEAR_REGIONS;
             (double)row->instructions > HOT_INSTRUCTION_SHARE * all && near <= NEAR_REGIONS; near++)
            g_hash_table_add(regions, GSIZE_TO_POINTER(row->code / NEAR_REGION_BYTES + near));
    return regions;
}

static void add_work(struct work_sum *work, double instructions, double accesses)
{
    work->instructions += instructions;
    work->accesses += accesses;
}

static unsigned find_first_kept_class(const struct thinning *thinning, const struct run *run)
{
    struct work_sum all = {0}, pooled = {0}, classes[WEIGHT_CLASSES] = {{0}};
    FOR_EACH_ROW (run, instructions, row) {
        add_work(&all, (double)row->instructions, (double)row->accesses);
        if (may_pool(thinning, row))
            add_work(&classes[class_of(row)], (double)row->instructions, (double)row->accesses);
    }
    unsigned class = 0;
    for (; class < WEIGHT_CLASSES; class ++) {
        add_work(&pooled, classes[class].instructions, classes[class].accesses);
        if (pooled.instructions > POOLED_SHARE * all.instructions ||
            pooled.accesses > POOLED_SHARE * all.accesses)
            break;
    }
    return class;
}

static bool pool_if_rare(uint64_t *cells, void *data)
{
    const struct thinning *thinning = data;
    struct instructions_row *row = (struct instructions_row *)cells;
    if (class_of(row) < thinning->first_kept_class && may_pool(thinning, row))
        row->code = row->traits = row->access_bytes = row->precision = row->lanes = 0;
    return true;
}

void run_thin(struct run *run)
{
    FOR_EACH_ROW (run, ranks, rank)
        if (rank->mode != MODE_SAMPLE)
            return;
    g_autoptr(GHashTable) needed = g_hash_table_new(NULL, NULL);
    run_visit_cells(run, TYPE_CODE, need_code, needed);
    g_autoptr(GHashTable) near_regions = find_near_regions(run);
    struct thinning thinning = {needed, near_regions, 0};
    thinning.first_kept_class = find_first_kept_class(&thinning, run);
    run_filter_rows(run, TABLE_instructions, pool_if_rare, &thinning);
}
