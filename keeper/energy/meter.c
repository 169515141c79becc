#include "keeper/energy/meter.h"

#include "common/node_load.h"
#include "keeper/energy/ledger.h"
#include "keeper/energy/shares.h"
#include "keeper/rank/interval_sums.h"

/* The keepers on a node all tick at multiples of this. */
#define INTERVAL_NS 100000000U

/* Cray's counters move ten times a second, in whole joules: over one interval, a peak would be noise. */
#define PEAK_SPAN_NS 500000000U

/* By then every rank on the node has started. */
#define SEAL_AFTER_NS 30000000000U

struct total {
    uint64_t reading, read_ns;
    double energy_uj;
    uint64_t measured_ns;
    double span_uj, peak_uw;
    uint64_t span_ns;
};

/* Energy that waits for one tick, until the other ranks have posted their CPU time. */
struct due {
    uint64_t first, end; /* intervals */
    uint64_t own_cpu_ns;
    double node_uj;
};

struct meter {
    const struct segment *segment;
    struct sensors sensors;
    struct energy_ledger *ledger; /* NULL without sensors */
    struct shares *shares;
    struct total totals[MAX_SENSORS];
    uint64_t start_ns, interval;
    bool was_recording;
    double busy_s, busy_reading_s; /* the node's CPU time: while recording, and at the last look */
    struct due due;
    struct interval_sums timeline; /* in microjoules */
    uint64_t whole_read_ns;        /* of the last look, unless a counter failed then */
    double own_share;              /* of the CPU time in the last interval that had any */
};

static double advance(struct total *total, const struct sensor *sensor, uint64_t reading, uint64_t now_ns,
                      bool recording)
{
    if (reading == NO_READING)
        return 0;
    double energy_uj = 0;
    if (recording && total->read_ns) {
        energy_uj = sensors_difference_uj(sensor, total->reading, reading);
        total->energy_uj += energy_uj;
        total->measured_ns += now_ns - total->read_ns;
        total->span_uj += energy_uj;
        total->span_ns += now_ns - total->read_ns;
    }
    if (total->span_ns >= PEAK_SPAN_NS) {
        total->peak_uw = MAX(total->peak_uw, total->span_uj * 1e9 / (double)total->span_ns);
        total->span_uj = 0;
        total->span_ns = 0;
    }
    total->reading = reading;
    total->read_ns = now_ns;
    return energy_uj;
}

/* The kernel takes long over this on a large node, so it is asked only where a recorded stretch may end. */
static void read_load(struct meter *meter)
{
    double now_s = node_busy_s();
    if (meter->was_recording && now_s > meter->busy_reading_s)
        meter->busy_s += now_s - meter->busy_reading_s;
    meter->busy_reading_s = now_s;
}

/* Returns the node's energy since the last call. An interval counts if the run was recorded at either end of
 * it or has samples in it. */
static double read_node(struct meter *meter, uint64_t now_ns, bool fresh, bool has_samples)
{
    bool is_recording = meter->segment->recording;
    bool recording = is_recording || meter->was_recording || has_samples;
    if (fresh || is_recording != meter->was_recording)
        read_load(meter);
    meter->was_recording = is_recording;

    uint64_t readings[MAX_SENSORS];
    ledger_read(meter->ledger, now_ns / INTERVAL_NS, fresh, readings);
    double gained_uj[ENERGY_KIND_COUNT] = {0}, totals_uj[ENERGY_KIND_COUNT] = {0};
    bool is_whole = true, is_read = false;
    for (unsigned i = 0; i < meter->sensors.count; i++) {
        const struct sensor *sensor = &meter->sensors.all[i];
        is_read |= readings[i] != NO_READING;
        is_whole &= readings[i] != NO_READING || !meter->totals[i].read_ns;
        gained_uj[sensor->kind] += advance(&meter->totals[i], sensor, readings[i], now_ns, recording);
        totals_uj[sensor->kind] += meter->totals[i].energy_uj;
    }
    double node_uj = 0;
    for (enum energy_kind kind = 0; kind < ENERGY_KIND_COUNT; kind++)
        if (energy_kind_adds_up(kind, totals_uj))
            node_uj += gained_uj[kind];
    if (recording && is_whole && meter->whole_read_ns)
        interval_sums_add(&meter->timeline, meter->whole_read_ns, now_ns, node_uj, 0);
    meter->whole_read_ns = is_whole && is_read ? now_ns : 0;
    return node_uj;
}

struct meter *meter_start(struct chunk_walk walk, const char *launch_id, uint64_t now_ns)
{
    struct meter *meter = g_new0(struct meter, 1);
    sensors_find(&meter->sensors);
    if (meter->sensors.problem)
        return meter;
    meter->segment = walk.segment;
    meter->ledger = ledger_join(launch_id, &meter->sensors);
    meter->shares = shares_create(walk);
    shares_collect(meter->shares);
    meter->start_ns = now_ns;
    meter->interval = now_ns / INTERVAL_NS;
    meter->own_share = 1;
    interval_sums_start(&meter->timeline, walk.segment);
    read_node(meter, now_ns, true, false);
    return meter;
}

void meter_destroy(struct meter *meter)
{
    if (meter->ledger) {
        ledger_leave(meter->ledger);
        shares_destroy(meter->shares);
    }
    sensors_clear(&meter->sensors);
    g_free(meter);
}

uint64_t meter_due_ns(const struct meter *meter)
{
    return meter->ledger ? (meter->interval + 1) * INTERVAL_NS : UINT64_MAX;
}

static void pay_due(struct meter *meter)
{
    const struct due *due = &meter->due;
    if (due->own_cpu_ns) {
        uint64_t posted_ns = ledger_cpu_ns(meter->ledger, due->first, due->end);
        double node_cpu_ns = (double)MAX(posted_ns, due->own_cpu_ns);
        meter->own_share = (double)due->own_cpu_ns / node_cpu_ns;
        shares_pay(meter->shares, due->node_uj / node_cpu_ns);
    }
    meter->due = (struct due){0};
}

void meter_tick(struct meter *meter, uint64_t now_ns)
{
    if (now_ns < meter_due_ns(meter))
        return;
    pay_due(meter);
    struct due due = {meter->interval, now_ns / INTERVAL_NS, shares_collect(meter->shares), 0};
    due.node_uj = read_node(meter, now_ns, false, due.own_cpu_ns > 0);
    ledger_post(meter->ledger, due.first, due.end, due.own_cpu_ns);
    meter->due = due;
    meter->interval = due.end;
    if (now_ns - meter->start_ns > SEAL_AFTER_NS)
        ledger_seal(meter->ledger);
}

void meter_settle(struct meter *meter, uint64_t now_ns)
{
    if (!meter->ledger)
        return;
    pay_due(meter);
    uint64_t own_cpu_ns = shares_collect(meter->shares);
    double node_uj = read_node(meter, now_ns, true, own_cpu_ns > 0);
    meter->interval = now_ns / INTERVAL_NS;
    ledger_post(meter->ledger, meter->interval, meter->interval + 1, own_cpu_ns);
    /* The others have yet to post for this interval, so the last one's share stands in. */
    if (own_cpu_ns)
        shares_pay(meter->shares, node_uj * meter->own_share / (double)own_cpu_ns);
}

void meter_report(const struct meter *meter, struct run *run, uint64_t host)
{
    if (meter->sensors.problem)
        ADD_ROW(run, energy, .host = host, .problem = run_add_text(run, meter->sensors.problem));
    for (unsigned i = 0; i < meter->sensors.count; i++) {
        const struct sensor *sensor = &meter->sensors.all[i];
        const struct total *total = &meter->totals[i];
        ADD_ROW(run, energy, .host = host, .domain = run_add_text(run, sensor->domain), .kind = sensor->kind,
                .source = sensor->source, .problem = sensor->problem ? run_add_text(run, sensor->problem) : 0,
                .energy_uj = (uint64_t)total->energy_uj, .measured_ns = total->measured_ns,
                .peak_uw = (uint64_t)total->peak_uw, .busy_ns = (uint64_t)(meter->busy_s * 1e9));
    }
    for (size_t i = 0; i < TIMELINE_INTERVALS; i++) {
        const struct interval_sum *sum = &meter->timeline.all[i];
        if (sum->measured_ns)
            ADD_ROW(run, timeline_energy, .host = host, .interval = sum->interval,
                    .energy_uj = (uint64_t)(sum->amount + 0.5), .measured_ns = sum->measured_ns);
    }
}
