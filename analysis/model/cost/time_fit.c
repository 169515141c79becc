#include "analysis/model/cost/time_fit.h"

#include "analysis/base/numbers.h"

#define SCENARIOS 600
#define RANGE_TAIL 0.1

/* How the measured time may differ from a scenario's, as the logarithm of their ratio. Mostly it is noise.
 * Now and then the model lacks a cause, and seldom the counts are far too high. */
#define MODEL_NOISE 0.1
#define LACKING_CHANCE 0.3
#define LACKING_MEAN 0.6
#define EXCESS_CHANCE 0.03
#define EXCESS_MEAN 0.3

/* The standard error of the logarithm of the time of code that was never run. */
#define NEW_CODE_ERROR 0.3

/* A term that would have to be more standard errors too low than this is not the cause. */
#define MOST_DEVIATIONS 1.5

/* Processors differ in whether aliasing costs anything. */
#define ALIASING_CHANCE 0.5

/* Two times in three, a term is within this factor of the truth if its price is right. */
static const struct {
    double doubt;
    enum price price;
} sources[TERM_COUNT] = {
    [TERM_THROUGHPUT] = {1.25, PRICE_INSTRUCTION},
    [TERM_DIVIDES] = {1.1, PRICE_DIVIDE},
    [TERM_CHAIN] = {1.1, PRICE_ADD_LATENCY},
    [TERM_STREAMS + FROM_L2] = {1.3, PRICE_L2_STREAM},
    [TERM_STREAMS + FROM_L3] = {1.3, PRICE_L3_STREAM},
    [TERM_STREAMS + FROM_MEMORY] = {1.25, PRICE_MEMORY_STREAM},
    [TERM_MISSES + FROM_L2] = {1.5, PRICE_L2_MISS},
    [TERM_MISSES + FROM_L3] = {1.5, PRICE_L3_MISS},
    [TERM_MISSES + FROM_MEMORY] = {1.5, PRICE_MEMORY_MISS},
    [TERM_TLB] = {1.8, PRICE_TLB_MISS},
    [TERM_CONFLICTS] = {1.8, PRICE_L2_MISS},
    [TERM_ALIASING] = {2, PRICE_CYCLE},
    [TERM_CHASES] = {1.4, PRICE_L3_LATENCY},
    [TERM_SHARING] = {2, PRICE_TRANSFER},
    [TERM_SUBNORMALS] = {1, PRICE_SUBNORMAL},
    [TERM_BRANCHES] = {1, PRICE_CYCLE},
};

/* One scenario's random numbers: for each term, and last for the fix. */
struct draw {
    double normal[TERM_COUNT + 1], uniform[TERM_COUNT + 1];
};

struct scenario {
    struct terms factors;
    double weight, modelled_ns;
};

struct time_fit {
    struct terms terms;
    double measured_ns;
    struct scenario scenarios[SCENARIOS];
};

/* The same in every report, so that a profile always gives the same advice. */
static const struct draw *draws(void)
{
    static struct draw all[SCENARIOS];
    if (all[0].uniform[0] > 0)
        return all;
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int i = 0; i < SCENARIOS; i += 2)
        for (int term = 0; term <= TERM_COUNT; term++) {
            all[i].normal[term] =
                sqrt(-2 * log(1 - g_rand_double(random))) * cos(2 * G_PI * g_rand_double(random));
            all[i].uniform[term] = g_rand_double_range(random, G_MINDOUBLE, 1);
            all[i + 1].normal[term] = -all[i].normal[term];
            all[i + 1].uniform[term] = 1 - all[i].uniform[term];
        }
    return all;
}

static double factor_of(enum term term, const struct draw *draw, double spread)
{
    switch (term) {
    case TERM_BRANCHES: /* most branches that go both ways follow a pattern that the processor learns */
        return pow(draw->uniform[term], 2);
    case TERM_SUBNORMALS:
        return draw->uniform[term];
    case TERM_ALIASING:
        return draw->uniform[term] < ALIASING_CHANCE ? exp(spread * draw->normal[term]) : 0;
    default:
        return exp(spread * fmin(draw->normal[term], MOST_DEVIATIONS));
    }
}

struct terms terms_likely(const struct terms *terms)
{
    struct terms likely = *terms;
    likely.ns[TERM_BRANCHES] /= 3;
    likely.ns[TERM_SUBNORMALS] /= 2;
    likely.ns[TERM_ALIASING] *= ALIASING_CHANCE;
    return likely;
}

static double scenario_ns(const struct scenario *scenario, const struct terms *terms, struct terms *parts)
{
    struct terms scaled;
    for (int term = 0; term < TERM_COUNT; term++)
        scaled.ns[term] = scenario->factors.ns[term] * terms->ns[term];
    return terms_total_ns(&scaled, parts);
}

static double likelihood(double measured_ns, double modelled_ns, double error)
{
    double gap = log(measured_ns / modelled_ns), noise = hypot(MODEL_NOISE, error);
    double by_noise = exp(-gap * gap / (2 * noise * noise)) / (noise * sqrt(2 * G_PI));
    return (1 - LACKING_CHANCE - EXCESS_CHANCE) * by_noise +
           (gap > 0 ? LACKING_CHANCE * exp(-gap / LACKING_MEAN) / LACKING_MEAN
                    : EXCESS_CHANCE * exp(gap / EXCESS_MEAN) / EXCESS_MEAN);
}

struct time_fit *time_fit_create(const struct terms *terms, const struct prices *prices, double measured_ns,
                                 double error)
{
    struct time_fit *fit = g_new(struct time_fit, 1);
    fit->terms = *terms;
    fit->measured_ns = measured_ns > 0 ? measured_ns : NAN;
    double spreads[TERM_COUNT], sum = 0;
    for (int term = 0; term < TERM_COUNT; term++)
        spreads[term] = hypot(log(sources[term].doubt), log(prices->doubt[sources[term].price]));
    for (int i = 0; i < SCENARIOS; i++) {
        struct scenario *scenario = &fit->scenarios[i];
        for (int term = 0; term < TERM_COUNT; term++)
            scenario->factors.ns[term] = factor_of(term, &draws()[i], spreads[term]);
        scenario->modelled_ns = scenario_ns(scenario, terms, NULL);
        sum += scenario->weight =
            fmax(or_else(likelihood(fit->measured_ns, scenario->modelled_ns, error), 1), G_MINFLOAT);
    }
    for (int i = 0; i < SCENARIOS; i++)
        fit->scenarios[i].weight /= sum;
    return fit;
}

void time_fit_destroy(struct time_fit *fit)
{
    g_free(fit);
}

struct terms time_fit_shares(const struct time_fit *fit)
{
    struct terms shares = {0}, parts;
    for (const struct scenario *scenario = fit->scenarios; scenario < fit->scenarios + SCENARIOS;
         scenario++) {
        double whole_ns = fmax(scenario_ns(scenario, &fit->terms, &parts), fit->measured_ns);
        for (int term = 0; term < TERM_COUNT; term++)
            shares.ns[term] += scenario->weight * share_or_zero(parts.ns[term], whole_ns);
    }
    return shares;
}

struct weighed_saving {
    double saved, weight;
};

static int by_saving(const void *left, const void *right)
{
    return compare_rising(((const struct weighed_saving *)left)->saved,
                          ((const struct weighed_saving *)right)->saved);
}

/* The share of its time that the code still takes. */
static double share_left(const struct time_fit *fit, int number, const struct terms *after, bool is_thorough)
{
    const struct scenario *scenario = &fit->scenarios[number];
    const struct draw *draw = &draws()[number];
    double left = or_else(share_of(scenario_ns(scenario, after, NULL), scenario->modelled_ns), 1);
    left *= exp(NEW_CODE_ERROR * draw->normal[TERM_COUNT] * fmin(fabs(1 - left), 1));
    /* A little time that the model lacks is its error, and shrinks with the rest. Much has a cause that
     * stays. */
    double modelled = fmin(or_else(scenario->modelled_ns / fit->measured_ns, 1), 1);
    double staying = is_thorough ? 0 : (1 - modelled) * (1 - pow(modelled, 2 * draw->uniform[TERM_COUNT]));
    return staying + (1 - staying) * left;
}

struct saving time_fit_saving(const struct time_fit *fit, const struct terms *after, bool is_thorough)
{
    struct weighed_saving outcomes[SCENARIOS];
    for (int i = 0; i < SCENARIOS; i++)
        outcomes[i] =
            (struct weighed_saving){1 - share_left(fit, i, after, is_thorough), fit->scenarios[i].weight};
    qsort(outcomes, SCENARIOS, sizeof *outcomes, by_saving);
    struct saving saving = {0};
    double below = 0;
    for (const struct weighed_saving *outcome = outcomes; outcome < outcomes + SCENARIOS; outcome++) {
        saving.likely += outcome->weight * outcome->saved;
        saving.low = below <= RANGE_TAIL ? outcome->saved : saving.low;
        saving.high = below <= 1 - RANGE_TAIL ? outcome->saved : saving.high;
        below += outcome->weight;
    }
    saving.low = fmin(saving.low, saving.likely);
    saving.high = fmax(saving.high, saving.likely);
    return saving;
}
