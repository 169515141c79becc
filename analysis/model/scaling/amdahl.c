#include "analysis/model/scaling/amdahl.h"

#include "analysis/base/numbers.h"

/* Times further than this from the fit do not follow the law. */
#define TOLERATED_MISFIT 0.15

/* The weighted line of time against 1 / cores. */
struct fitted_line {
    double weight, mean_x, variance_x;
    double intercept, slope;
};

static double weight_of(const struct timing *timing)
{
    return 1 / (timing->time_s * timing->time_s);
}

static struct fitted_line fit_line(const struct timing *timings, size_t count)
{
    struct fitted_line line = {0};
    double mean_time_s = 0, covariance = 0;
    for (const struct timing *each = timings; each < timings + count; each++) {
        line.weight += weight_of(each);
        line.mean_x += weight_of(each) / each->cores;
        mean_time_s += weight_of(each) * each->time_s;
    }
    line.mean_x /= line.weight;
    mean_time_s /= line.weight;
    for (const struct timing *each = timings; each < timings + count; each++) {
        double distance = 1 / each->cores - line.mean_x;
        line.variance_x += weight_of(each) * distance * distance;
        covariance += weight_of(each) * distance * (each->time_s - mean_time_s);
    }
    line.slope = covariance / line.variance_x;
    line.intercept = mean_time_s - line.slope * line.mean_x;
    return line;
}

static double residual_s(const struct fitted_line *line, const struct timing *timing)
{
    return fabs(timing->time_s - line->intercept - line->slope / timing->cores);
}

/* The fitted time is a weighted sum of the measured ones. This is the part of one in it. */
static double influence(const struct fitted_line *line, const struct timing *timing, double cores)
{
    double leverage = (1 / timing->cores - line->mean_x) * (1 / cores - line->mean_x) / line->variance_x;
    return weight_of(timing) * (1 / line->weight + leverage);
}

static double doubt_s(const struct fitted_line *line, const struct timing *timing)
{
    return fmax(fmax(timing->noise_s, residual_s(line, timing)), LEAST_TIMING_NOISE * timing->time_s);
}

struct fitted_range amdahl_predict(const struct timing *timings, size_t count, double cores)
{
    struct fitted_line line = fit_line(timings, count);
    double time_s = line.intercept + line.slope / cores, reach_s = 0;
    for (const struct timing *each = timings; each < timings + count; each++)
        reach_s += fabs(influence(&line, each, cores)) * doubt_s(&line, each);
    return (struct fitted_range){time_s, time_s - reach_s, time_s + reach_s};
}

bool amdahl_fit(const struct timing *timings, size_t count, struct amdahl_fit *fit)
{
    bool has_two_sizes = false;
    for (size_t i = 0; i < count; i++) {
        if (none_or_unknown(timings[i].time_s) || none_or_unknown(timings[i].cores))
            return false;
        has_two_sizes |= timings[i].cores != timings[0].cores;
    }
    if (!has_two_sizes)
        return false;

    struct fitted_line line = fit_line(timings, count);
    double one_core_s = line.intercept + line.slope, fraction = line.intercept / one_core_s, reach = 0;
    *fit = (struct amdahl_fit){.serial_s = line.intercept, .parallel_s = line.slope};
    for (const struct timing *each = timings; each < timings + count; each++) {
        double slope = (influence(&line, each, INFINITY) - fraction * influence(&line, each, 1)) / one_core_s;
        reach += fabs(slope) * doubt_s(&line, each);
        fit->misfit = fmax(fit->misfit, residual_s(&line, each) / each->time_s);
    }
    fit->serial_fraction = (struct fitted_range){fraction, fraction - reach, fraction + reach};
    return one_core_s > 0;
}

const char *amdahl_objection(const struct amdahl_fit *fit)
{
    if (fit->parallel_s <= 0)
        return "More cores do not make it faster";
    if (fit->serial_s <= 0)
        return "The speedup is as large as the cores or larger, as when the data comes to fit in the caches";
    return fit->misfit > TOLERATED_MISFIT ? "The times do not follow the law: some cost depends on the size"
                                          : NULL;
}
