#include "analysis/model/cost/machine_code.h"

#include "analysis/base/numbers.h"
#include "analysis/base/slots.h"
#include "common/arrays.h"

struct machine_code {
    GPtrArray *bodies;
    GHashTable *by_loop; /* struct program_loop to a GPtrArray of bodies */
    GPtrArray *none;
};

/* What the table `instructions` holds, before the report corrects each loop's counts by its time. */
struct raw_counts {
    GHashTable *executions;   /* slots of double, by code */
    GHashTable *instructions; /* likewise, by loop */
};

static void sum_counts(struct report *report, const struct raw_counts *raw)
{
    FOR_EACH_ROW (report->run, instructions, row) {
        if (!report_keeps(report, row->rank, row->thread))
            continue;
        *SLOT(raw->executions, double, row->code) += (double)row->executions;
        *SLOT(raw->instructions, double, (uintptr_t)memory_loop_of_code(report_memory(report), row->code)) +=
            (double)row->instructions;
    }
}

static bool ends_counted_block(const struct machine_operation *operation)
{
    return operation_kind_of(operation) >= OPERATION_BRANCH;
}

/* Only some instructions have counts. The others ran as often as their neighbours. */
static void count_executions(GArray *operations, const struct raw_counts *raw)
{
    struct machine_operation *all = (struct machine_operation *)operations->data;
    for (guint first = 0, end; first < operations->len; first = end) {
        double executions = first && !ends_counted_block(&all[first - 1]) ? all[first - 1].executions : 0;
        for (end = first; end < operations->len && all[end].row->block == all[first].row->block; end++) {
            const double *counted = FIND_SLOT(raw->executions, all[end].row->code);
            executions = fmax(executions, counted ? *counted : 0);
        }
        for (guint i = first; i < end; i++)
            all[i].executions = executions;
    }
    for (guint i = 0; i + 1 < operations->len; i++)
        if (all[i].row->kind == OPERATION_BRANCH) {
            bool is_followed = all[i + 1].row->code - all[i].row->code <= LINE_BYTES;
            double passed = is_followed ? fmin(all[i + 1].executions, all[i].executions) : 0;
            all[i].rare_turns = fmin(passed, all[i].executions - passed);
        }
}

static void correct_counts(GArray *operations, const struct raw_counts *raw)
{
    FOR_EACH_ELEMENT (operations, struct machine_operation, operation) {
        double counted = *SLOT(raw->instructions, double, (uintptr_t)operation->loop);
        double scale =
            operation->loop ? share_or_zero(or_else(operation->loop->work.instructions, 0), counted) : 0;
        operation->executions *= scale;
        operation->rare_turns *= scale;
    }
}

static int by_address(const void *left, const void *right)
{
    const struct machine_operation *a = left, *b = right;
    return compare_integers(a->row->code, b->row->code);
}

static int by_order_of_running(const void *left, const void *right)
{
    const struct machine_operation *a = left, *b = right;
    return a->row->block != b->row->block ? compare_integers(a->row->block, b->row->block) : by_address(a, b);
}

static void add_to_loop(struct machine_code *code, const struct program_loop *loop, struct machine_body *body)
{
    GPtrArray *bodies = g_hash_table_lookup(code->by_loop, loop);
    if (!bodies)
        g_hash_table_insert(code->by_loop, (void *)loop, bodies = g_ptr_array_new());
    if (!g_ptr_array_find(bodies, body, NULL))
        g_ptr_array_add(bodies, body);
}

/* A body starts with its head, and what runs just before that leads into it. */
static struct machine_body *start_body(const struct machine_operation *head,
                                       const struct machine_operation *before)
{
    struct machine_body *body = g_new(struct machine_body, 1);
    *body = (struct machine_body){.operations = g_array_new(FALSE, FALSE, sizeof *head),
                                  .loop = head->loop,
                                  .is_loop = head->row->machine_loop != 0,
                                  .trips = head->executions};
    if (before && before->row->machine_loop == head->row->outer_loop)
        body->runs = fmin(before->executions, body->trips);
    return body;
}

static void add_function(struct machine_code *code, GArray *operations, const struct raw_counts *raw)
{
    g_array_sort(operations, by_address);
    count_executions(operations, raw);
    correct_counts(operations, raw);
    g_array_sort(operations, by_order_of_running);
    g_autoptr(GHashTable) bodies = slots_create();
    const struct machine_operation *before = NULL;
    FOR_EACH_ELEMENT (operations, const struct machine_operation, operation) {
        struct machine_body **body = SLOT(bodies, struct machine_body *, operation->row->machine_loop);
        if (!*body) {
            struct machine_body *outer = *SLOT(bodies, struct machine_body *, operation->row->outer_loop);
            g_ptr_array_add(code->bodies, *body = start_body(operation, before));
            if (outer && outer->is_loop) {
                (*body)->outer = outer;
                outer->has_inner_loops = true;
            }
        }
        g_array_append_vals((*body)->operations, operation, 1);
        (*body)->instructions += operation->executions;
        add_to_loop(code, operation->loop, *body);
        before = operation;
    }
}

static void destroy_body(void *body)
{
    g_array_unref(((struct machine_body *)body)->operations);
    g_free(body);
}

static void *build_machine_code(struct report *report)
{
    struct machine_code *code = g_new(struct machine_code, 1);
    *code = (struct machine_code){g_ptr_array_new_with_free_func(destroy_body),
                                  g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref),
                                  g_ptr_array_new()};
    g_autoptr(GHashTable) executions = slots_create();
    g_autoptr(GHashTable) instructions = slots_create();
    g_autoptr(GHashTable) functions = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    struct raw_counts raw = {executions, instructions};
    sum_counts(report, &raw);
    FOR_EACH_ROW (report->run, operations, row) {
        const struct codes_row *named = FIND_ROW(report->run, codes, .code = row->code);
        void *function = GSIZE_TO_POINTER(named ? named->function : 0);
        GArray *operations = g_hash_table_lookup(functions, function);
        struct machine_operation operation = {.row = row,
                                              .loop = memory_loop_of_code(report_memory(report), row->code)};
        if (!operations)
            g_hash_table_insert(functions, function,
                                operations = g_array_new(FALSE, FALSE, sizeof operation));
        g_array_append_val(operations, operation);
    }
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, functions);
    for (void *operations; g_hash_table_iter_next(&iterator, NULL, &operations);)
        add_function(code, operations, &raw);
    return code;
}

static void destroy_machine_code(void *data)
{
    struct machine_code *code = data;
    g_hash_table_unref(code->by_loop);
    g_ptr_array_unref(code->bodies);
    g_ptr_array_unref(code->none);
    g_free(code);
}

const GPtrArray *machine_code_bodies(struct report *report, const struct program_loop *loop)
{
    static const struct model_kind kind = {build_machine_code, destroy_machine_code};
    const struct machine_code *code = report_model(report, &kind);
    const GPtrArray *bodies = g_hash_table_lookup(code->by_loop, loop);
    return bodies ? bodies : code->none;
}
