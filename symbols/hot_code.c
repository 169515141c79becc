#include "symbols/hot_code.h"

/* Code is hot from this share of the run's time, instructions or accesses. */
#define HOT_CODE_SHARE 0.001

struct hot_code {
    struct run *weights;
};

/* The rows of a scratch table `instructions` hold the weights, with time in place of executions. */
static void weigh(struct run *weights, const struct run *run, struct instructions_row weight)
{
    const struct codes_row *code = FIND_ROW(run, codes, .code = weight.code);
    weight.code = 0;
    run_add_row(weights, TABLE_instructions, &weight);
    if (code) {
        weight.code = code->loop ? code->loop : code->function;
        run_add_row(weights, TABLE_instructions, &weight);
    }
}

struct hot_code *hot_code_find(const struct run *run)
{
    struct run *weights = run_create("", "");
    FOR_EACH_ROW (run, instructions, row)
        weigh(weights, run,
              (struct instructions_row){
                  .code = row->code, .instructions = row->instructions, .accesses = row->accesses});
    FOR_EACH_ROW (run, samples, row) {
        /* Time in a library counts for the line that called it. */
        const struct codes_row *code = FIND_ROW(run, codes, .code = row->code);
        const struct paths_row *path = FIND_ROW(run, paths, .path = row->path);
        for (; path && path->path && (!code || code->in_system);
             path = FIND_ROW(run, paths, .path = path->parent))
            code = FIND_ROW(run, codes, .code = path->code);
        weigh(weights, run,
              (struct instructions_row){.code = code ? code->code : 0, .executions = row->time_ns});
    }
    struct hot_code *hot = g_new(struct hot_code, 1);
    hot->weights = weights;
    return hot;
}

void hot_code_destroy(struct hot_code *hot)
{
    run_destroy(hot->weights);
    g_free(hot);
}

static bool is_hot_part(uint64_t part, uint64_t whole)
{
    return part && (double)part >= HOT_CODE_SHARE * (double)whole;
}

bool hot_code_has(const struct hot_code *hot, uint64_t code)
{
    const struct instructions_row *own = FIND_ROW(hot->weights, instructions, .code = code),
                                  *all = FIND_ROW(hot->weights, instructions, .code = 0);
    return own &&
           (is_hot_part(own->executions, all->executions) ||
            is_hot_part(own->instructions, all->instructions) || is_hot_part(own->accesses, all->accesses));
}
