#include "gauges/gauge.h"

#include <math.h>
#include <time.h>

#define MIN_GAUGE_TRIALS 3
#define CLOCK_TRIALS 16
/* A coarser clock cannot time trials this short. */
#define MAX_CLOCK_TICK_NS 100

/* A hundred times what a reading of the clock takes. */
#define CORE_TRIAL_NS 4000.0

double gauge_now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

struct gauge gauge_create(bool (*must_stop)(void *context), void *context)
{
    struct gauge gauge = {kernels_for_prices(), must_stop, context, .clock_ns = INFINITY};
    for (int i = 0; i < CLOCK_TRIALS; i++) {
        double start_ns = gauge_now_ns();
        gauge.clock_ns = fmin(gauge.clock_ns, gauge_now_ns() - start_ns);
    }
    struct timespec tick;
    gauge.has_stopped =
        clock_getres(CLOCK_MONOTONIC, &tick) != 0 || tick.tv_sec || tick.tv_nsec > MAX_CLOCK_TICK_NS;
#if defined(__clang__) && !defined(__OPTIMIZE__)
    /* Unlike GCC, it cannot be told to optimise the kernels, whose variables would then lie in memory. */
    gauge.has_stopped = true;
#endif
    return gauge;
}

bool gauge_goes_on(struct gauge *gauge)
{
    gauge->has_stopped = gauge->has_stopped || (gauge->must_stop && gauge->must_stop(gauge->context));
    return !gauge->has_stopped;
}

void gauge_end_trial(struct gauge *gauge, unsigned price, double start_ns, double operations)
{
    double each_ns = (gauge_now_ns() - start_ns - gauge->clock_ns) / operations;
    if (!gauge->trials[price].count++ || each_ns < gauge->trials[price].fastest_ns)
        gauge->trials[price].fastest_ns = each_ns;
}

static double fastest_ns(const struct gauge *gauge, unsigned price)
{
    return gauge->trials[price].count >= MIN_GAUGE_TRIALS ? gauge->trials[price].fastest_ns : NAN;
}

/* What the trials of a price do besides, or leave out. */
static double included_ns(const struct gauge *gauge, enum price price)
{
    switch (price) {
    case PRICE_SUBNORMAL:
        return fastest_ns(gauge, PRICE_ARITHMETIC);
    case PRICE_ROOT_LATENCY:
        return fastest_ns(gauge, PRICE_MULTIPLY_LATENCY);
    case PRICE_L2_WRITEBACK:
    case PRICE_L3_WRITEBACK:
    case PRICE_MEMORY_WRITEBACK:
        return fastest_ns(gauge, price - PRICE_L2_WRITEBACK + PRICE_L2_STREAM);
    case PRICE_TLB_MISS:
        return fastest_ns(gauge, GAUGE_TLB_HIT);
    case PRICE_PAGE_FAULT:
        return -fastest_ns(gauge, GAUGE_PAGE_RETURN);
    default:
        return 0;
    }
}

double gauge_price_ns(const struct gauge *gauge, enum price price)
{
    double whole_ns = fastest_ns(gauge, price), ns = whole_ns - included_ns(gauge, price);
    return price_is_possible(whole_ns) && !isnan(ns) ? fmax(ns, MIN_PRICE_NS) : 0;
}

/* One repeat comes first. It warms the kernel up, and sizes the first trial. */
static void try_core_kernel(struct gauge *gauge, enum price price)
{
    const struct core_kernel *kernel = &gauge->kernels.core[price];
    double start_ns = gauge_now_ns();
    kernel->run(1);
    double repeat_ns = gauge->trials[price].count
                           ? gauge->trials[price].fastest_ns * kernel->operations_per_repeat
                           : gauge_now_ns() - start_ns - gauge->clock_ns;
    double repeats = ceil(CORE_TRIAL_NS / fmax(repeat_ns, 1));
    start_ns = gauge_now_ns();
    kernel->run((long)repeats);
    gauge_end_trial(gauge, price, start_ns, repeats * kernel->operations_per_repeat);
}

void gauge_core(struct gauge *gauge, unsigned rounds)
{
    for (unsigned round = 0; round < rounds && gauge_goes_on(gauge); round++)
        for (enum price price = 0; price < PRICE_COUNT; price++)
            if (gauge->kernels.core[price].run)
                try_core_kernel(gauge, price);
}
