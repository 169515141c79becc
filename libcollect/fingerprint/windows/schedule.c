#include "libcollect/fingerprint/windows/schedule.h"

#include "libcollect/base/clock.h"
#include "libcollect/state/recording.h"
#include "libcollect/state/settings.h"

#include <stddef.h>
#include <sys/param.h>

#define MS 1000000ULL

/* Shares of SPOT_OVERHEAD. About three quarters of a trace window are overhead. */
#define TRACE_SHARE 0.4
#define COUNT_SHARE 0.25
#define PROBE_SHARE 0.15
#define LIMITED_INTERVAL_FACTOR 10
#define DEFAULT_OVERHEAD 0.02

/* However large the budget, some time stays native, since only that yields time samples. */
#define MAX_TRACE_DENSITY 0.6
#define MAX_COUNT_DENSITY 0.9

/* Counting never looks cheaper than this, to allow for cold caches and predictors at a window's start. */
#define LEAST_COUNT_COST 0.015
#define COUNT_SLOT_NS (4 * MS)

/* The allowance for short runs: seconds, of which half is spent by the given age. */
struct allowance {
    double seconds, half_age_s;
};

/* Of tracing; of what counting adds; and of count windows, whatever they cost. */
static const struct allowance allowances[] = {{0.08, 0.25}, {0.08, 1.5}};
static const struct allowance count_allowance = {0.45, 12}, first_count_windows = {1, 1};

/* A large code's windows measure little until it is translated. While that takes over the first share of
 * them, it may have the second of a thread's time, up to a total. */
#define BUSY_TRANSLATING 0.25
#define TRANSLATION_SHARE 0.25
#define TRANSLATION_ALLOWANCE_NS (3000 * MS)

#define PROBE_ALLOWANCE_NS (72 * MS)

/* Windows that fill a last-level cache many times. Lots would give a short run anything from none to several,
 * so the first few have fixed ages: each starts on the first line of its grid after that age. The allowance
 * pays for most of them. One that spans a whole time step meets every loop, which two of half the length do
 * not. */
static const struct {
    uint64_t length_ns, grid_ns, from_age_ns;
} first_long[] = {{48 * MS, 512 * MS, 1250 * MS}, {512 * MS, 2048 * MS, 8000 * MS}};
#define FIRST_LONG_UNTIL_S 18

/* Until this age little is known of any code, so no window skims. */
#define SKIM_FROM_AGE_S 1

/* Short windows see many phases, and long ones fill large caches. Those that never skim see the strides of
 * outer loops. Each length waits until the run is old enough to bear it. */
static const struct {
    uint64_t slot_ns;
    double share, from_age_s;
    bool may_skim;
} lengths[] = {{1024 * MS, 0.15, 300, true},
               {384 * MS, 0.3, FIRST_LONG_UNTIL_S, true},
               {32 * MS, 0.2, 0.25, false},
               {8 * MS, 0.35, 0, true}};
#define LENGTHS (sizeof lengths / sizeof *lengths)

static _Atomic uint64_t origin_ns;

static uint64_t recorded_ns(void)
{
    uint64_t steady_until_ns;
    return recording_clock(clock_ns(), &steady_until_ns);
}

void schedule_restart(void)
{
    origin_ns = recorded_ns();
}

uint64_t schedule_age_ns(void)
{
    uint64_t origin = origin_ns, now_ns = recorded_ns();
    return now_ns > origin ? now_ns - origin : 0;
}

static double least(double a, double b)
{
    return a < b ? a : b;
}

static double budget(void)
{
    return settings.overhead * (settings.limited ? LIMITED_INTERVAL_FACTOR : 1);
}

/* Who asks for less than the usual budget gets less of the allowance too. */
static double allowance_factor(void)
{
    return least(1, settings.overhead / DEFAULT_OVERHEAD);
}

/* Multiples of an irrational number: the slots below any threshold are spread evenly, yet follow no period.
 */
static double priority(uint64_t slot, uint64_t step)
{
    return (double)(slot * step >> 11) * 0x1p-53;
}

static double allowance_rate(const struct allowance *allowance, double age_s)
{
    double spread_s = age_s + allowance->half_age_s;
    return allowance_factor() * allowance->seconds * allowance->half_age_s / (spread_s * spread_s);
}

static double trace_density(double age_s)
{
    double density = TRACE_SHARE * budget();
    for (size_t i = 0; i < sizeof allowances / sizeof *allowances; i++)
        density += allowance_rate(&allowances[i], age_s);
    return least(density, MAX_TRACE_DENSITY);
}

/* Of the first long windows, as if they were spread over the time that they stand for. */
static double first_long_density(double age_s)
{
    double seconds = 0;
    for (size_t i = 0; i < sizeof first_long / sizeof *first_long; i++)
        seconds += (double)first_long[i].length_ns * 1e-9;
    return age_s < FIRST_LONG_UNTIL_S ? allowance_factor() * seconds / FIRST_LONG_UNTIL_S : 0;
}

/* The density from which the longer lengths' shares go to the first long windows, while those lengths wait.
 */
static double first_long_cost(double age_s)
{
    return age_s < FIRST_LONG_UNTIL_S ? TRACE_SHARE * least(budget(), DEFAULT_OVERHEAD) : 0;
}

unsigned schedule_trace_weight(void)
{
    double age_s = (double)schedule_age_ns() * 1e-9;
    double density = trace_density(age_s) + first_long_density(age_s);
    return density > 0 ? (unsigned)((trace_density(0) + first_long_density(0)) / density + 0.5) : 1;
}

static struct trace_slot first_long_slot(uint64_t now_ns, uint64_t age_ns)
{
    for (size_t i = 0; i < sizeof first_long / sizeof *first_long; i++) {
        uint64_t into_ns = now_ns % first_long[i].grid_ns, from_ns = first_long[i].from_age_ns + into_ns;
        uint64_t length_ns = (uint64_t)(allowance_factor() * (double)first_long[i].length_ns);
        if (into_ns < length_ns && age_ns >= from_ns && age_ns < from_ns + first_long[i].grid_ns)
            return (struct trace_slot){
                .left_ns = length_ns - into_ns, .has_overtime = true, .may_skim = true};
    }
    return (struct trace_slot){0};
}

struct trace_slot schedule_trace_slot(void)
{
    const uint64_t golden_step = 0x9e3779b97f4a7c15U;
    uint64_t now_ns = clock_read_ns(CLOCK_REALTIME), age_ns = schedule_age_ns();
    struct trace_slot slot = first_long_slot(now_ns, age_ns);
    double unspent = 0;
    for (size_t i = 0; i < LENGTHS && !slot.left_ns; i++) {
        uint64_t into_ns = now_ns % lengths[i].slot_ns;
        double age_s = age_ns > into_ns ? (double)(age_ns - into_ns) * 1e-9 : 0;
        if (age_s < lengths[i].from_age_s) {
            unspent += lengths[i].share;
            continue;
        }
        double density = lengths[i].share * trace_density(age_s);
        if (i == LENGTHS - 1)
            density += unspent * (trace_density(age_s) - first_long_cost(age_s));
        if (priority(now_ns / lengths[i].slot_ns, golden_step) < density)
            slot = (struct trace_slot){.left_ns = lengths[i].slot_ns - into_ns,
                                       .may_skim = lengths[i].may_skim && age_s >= SKIM_FROM_AGE_S};
    }
    return slot;
}

double schedule_probe_budget_ns(void)
{
    return allowance_factor() * PROBE_ALLOWANCE_NS + PROBE_SHARE * budget() * (double)schedule_age_ns();
}

bool schedule_counts(struct count_cost cost)
{
    const uint64_t root_two_step = 0x6a09e667f3bcc909U;
    double age_s = (double)schedule_age_ns() * 1e-9;
    double affordable = COUNT_SHARE * budget() + allowance_rate(&count_allowance, age_s);
    if (cost.dispatch > BUSY_TRANSLATING && cost.all_dispatch_ns < TRANSLATION_ALLOWANCE_NS)
        affordable += allowance_factor() * TRANSLATION_SHARE;
    double density = least(affordable / MAX(cost.added, LEAST_COUNT_COST * cost.work), MAX_COUNT_DENSITY);
    density += allowance_rate(&first_count_windows, age_s);
    return priority(clock_read_ns(CLOCK_REALTIME) / COUNT_SLOT_NS, root_two_step) < density;
}
