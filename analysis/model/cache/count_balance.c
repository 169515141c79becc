#include "analysis/model/cache/count_balance.h"

#include "analysis/base/slots.h"
#include "analysis/model/cache/memory_parts.h"

/* A loop's *purity* is the variance of its counts between windows, over what that would be if each window lay
 * wholly inside or outside it. It is near 1 for a loop that runs for several ticks at a time, and samples
 * then explain nearly all of that variance. It is near 0 for one that is part of every window, where they
 * would only add noise. In between, for loops of any length and for those that alternate quickly with others,
 * the best weight for the samples is about this many times the purity p, and leaves p (1 - p) of the
 * variance. */
#define WEIGHT_PER_PURITY 1.35

/* The loop's rate varies too, and its purity is only estimated. */
#define LEAST_LEFT 0.15

/* With fewer windows in the loop, that estimate is worthless. */
#define FEWEST_WINDOWS 3

/* The loops inside one whose trips are shorter than this alternate within each window. They are corrected as
 * one, which is more exact, and blind to how counting shifts the time among them. */
#define LONGEST_MIXING_TRIP_NS 1e6

struct balance {
    double nest_ns, trips; /* with its inner loops, and of the loop itself */
    double uncounted_us, stood_for_us;
    double spread_us;      /* the scatter of the second if all windows were pure; threads' add up */
    double thread_squares; /* what the thread at hand will add to that */
    uint64_t rank, thread;
    double guessed, scatter; /* instructions */
    double factor, scatter_factor;
};

struct balancing {
    struct memory *memory;
    GHashTable *by_loop;
};

static struct balance *own_balance(struct balancing *balancing, struct program_loop *loop)
{
    return SLOT(balancing->by_loop, struct balance, (uintptr_t)loop);
}

static bool is_selected(const struct report *selection, const struct samples_row *sample)
{
    return sample->activity == ACTIVITY_WORK && report_keeps(selection, sample->rank, sample->thread);
}

static void time_nests(struct balancing *balancing, const struct report *selection, const struct run *pool)
{
    FOR_EACH_ROW (selection->run, samples, sample)
        if (is_selected(selection, sample))
            for (struct program_loop *loop = memory_need_loop(balancing->memory, sample->code); loop;
                 loop = loop->parent)
                own_balance(balancing, loop)->nest_ns += (double)sample->time_ns;
    FOR_EACH_ROW (pool, instructions, row) {
        struct balance *balance = own_balance(balancing, memory_need_loop(balancing->memory, row->code));
        balance->trips = MAX(balance->trips, (double)row->executions);
    }
}

static struct balance *balance_of(struct balancing *balancing, uint64_t code)
{
    struct program_loop *loop = memory_need_loop(balancing->memory, code);
    struct balance *balance = own_balance(balancing, loop);
    while ((loop = loop->parent)) {
        struct balance *outer = own_balance(balancing, loop);
        if (outer->nest_ns < LONGEST_MIXING_TRIP_NS * outer->trips)
            balance = outer;
    }
    return balance;
}

/* Rows are sorted by rank and thread. */
static void add_sample(struct balance *balance, const struct samples_row *sample)
{
    if (sample->rank != balance->rank || sample->thread != balance->thread) {
        balance->spread_us += sqrt(balance->thread_squares);
        balance->thread_squares = 0;
        balance->rank = sample->rank;
        balance->thread = sample->thread;
    }
    balance->uncounted_us += (double)sample->uncounted_us;
    balance->stood_for_us += (double)sample->stood_for_us;
    balance->thread_squares += (double)sample->stood_for_squares;
}

/* Of the row's executions, the share that no window saw. */
static double guessed_share(const struct instructions_row *row)
{
    return fmax(1 - (double)(row->counted + row->traced) / (double)row->executions, 0);
}

static void settle(struct balance *balance, double all_us, double threads_in_row)
{
    double spread_us = (balance->spread_us + sqrt(balance->thread_squares)) * sqrt(threads_in_row);
    double pure_variance = pow(spread_us / balance->stood_for_us, 2);
    balance->factor = balance->scatter_factor = 1;
    if (at_least_or_unknown(pure_variance, 1.0 / FEWEST_WINDOWS) || none_or_unknown(balance->guessed) ||
        none_or_unknown(balance->scatter))
        return;
    double rest = 1 - balance->stood_for_us / all_us;
    double purity = pow(balance->scatter / balance->guessed, 2) / pure_variance;
    /* For a loop that takes nearly all the time, what varies is its rate. */
    double explained = fmin(purity, rest), own = rest > 0 ? explained / rest : 0;
    double weight = fmin(WEIGHT_PER_PURITY * own, 1);
    double left = purity - explained + explained * fmax(1 - own, LEAST_LEFT);
    balance->factor =
        balance->uncounted_us / ((1 - weight) * balance->uncounted_us + weight * balance->stood_for_us);
    balance->scatter_factor = balance->factor * sqrt(left / purity);
}

static void scale(uint64_t *cell, double factor)
{
    *cell = (uint64_t)fmin((double)*cell * factor + 0.5, G_MAXINT64);
}

static bool correct_row(uint64_t *cells, void *data)
{
    struct instructions_row *row = (struct instructions_row *)cells;
    const struct balance *balance = balance_of(data, row->code);
    if (balance->factor == 1 || none_or_unknown(balance->uncounted_us))
        return true;
    double factor = 1 + guessed_share(row) * (balance->factor - 1);
    scale(&row->executions, factor);
    scale(&row->instructions, factor);
    scale(&row->accesses, factor);
    scale(&row->flops, factor);
    scale(&row->doubt, balance->factor);
    scale(&row->scatter, balance->scatter_factor);
    return true;
}

void count_balance_apply(struct memory *memory, const struct report *selection, struct run *pool)
{
    const struct run *run = selection->run;
    if (RUN_LACKS(run, samples, uncounted_us) || RUN_LACKS(run, samples, stood_for_us))
        return;
    g_autoptr(GHashTable) by_loop = slots_create();
    struct balancing balancing = {memory, by_loop};
    time_nests(&balancing, selection, pool);
    double all_us = 0;
    FOR_EACH_ROW (run, samples, sample) {
        if (is_selected(selection, sample)) {
            add_sample(balance_of(&balancing, sample->code), sample);
            all_us += (double)sample->stood_for_us;
        }
    }
    FOR_EACH_ROW (pool, instructions, row) {
        struct balance *balance = balance_of(&balancing, row->code);
        double instructions = (double)row->instructions;
        balance->guessed += instructions * guessed_share(row);
        balance->scatter += instructions * (double)row->scatter / MAX((double)row->executions, 1);
    }
    GHashTableIter loops;
    g_hash_table_iter_init(&loops, by_loop);
    for (void *balance; g_hash_table_iter_next(&loops, NULL, &balance);)
        settle(balance, all_us, run->folded ? (double)report_facts(memory->index->report)->cores : 1);
    run_filter_rows(pool, TABLE_instructions, correct_row, &balancing);
}
