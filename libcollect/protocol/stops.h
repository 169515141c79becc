/* When the keeper found its rank suspended: stopped by a signal, or frozen with its cgroup. Needs no library.
 *
 * The keeper looks now and then, so it knows a stop's ends only roughly. The rank knows exactly when none of
 * its threads ran, but not why. It was suspended where the two agree. Times are on CLOCK_MONOTONIC. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define STOPS_LOOK_SPACING_NS 100000000

/* A keeper that has not looked for this long was suspended itself, as a batch system does to a whole job. */
#define STOPS_OVERDUE_NS 400000000

#define STOPS_KEPT 32

/* Only the keeper writes it. Starts as zeros. */
struct stops {
    _Atomic uint64_t looked_ns;
    _Atomic uint32_t count;
    struct {
        _Atomic uint64_t from_ns, until_ns;
    } latest[STOPS_KEPT];
};

/* Notes that the rank may have been suspended ever since the last look. */
static inline void stops_extend(struct stops *stops, uint64_t until_ns)
{
    uint32_t last = (stops->count + STOPS_KEPT - 1) % STOPS_KEPT, next = (last + 1) % STOPS_KEPT;
    if (stops->latest[last].until_ns >= stops->looked_ns) {
        stops->latest[last].until_ns = until_ns;
        return;
    }
    stops->latest[next].from_ns = stops->looked_ns;
    stops->latest[next].until_ns = until_ns;
    stops->count++;
}

static inline void stops_note_look(struct stops *stops, uint64_t now_ns, bool is_stopped)
{
    if (stops->looked_ns && (is_stopped || now_ns - stops->looked_ns > STOPS_OVERDUE_NS))
        stops_extend(stops, is_stopped ? now_ns + STOPS_LOOK_SPACING_NS : now_ns);
    stops->looked_ns = now_ns;
}

/* How much of the time from `from_ns` up to the present lies in stops. */
static inline uint64_t stops_since(const struct stops *stops, uint64_t from_ns, uint64_t now_ns)
{
    uint64_t looked_ns = stops->looked_ns, sum_ns = 0;
    /* The keeper has yet to wake up. One that was overdue before the rank last ran did not stop with it. */
    if (looked_ns && now_ns > looked_ns + STOPS_OVERDUE_NS && from_ns < looked_ns + STOPS_OVERDUE_NS) {
        uint64_t began_ns = from_ns > looked_ns ? from_ns : looked_ns;
        sum_ns = now_ns - began_ns;
        now_ns = began_ns;
    }
    for (unsigned i = 0; i < STOPS_KEPT && i < stops->count; i++) {
        uint64_t began_ns = stops->latest[i].from_ns, ended_ns = stops->latest[i].until_ns;
        began_ns = began_ns > from_ns ? began_ns : from_ns;
        ended_ns = ended_ns < now_ns ? ended_ns : now_ns;
        sum_ns += ended_ns > began_ns ? ended_ns - began_ns : 0;
    }
    return sum_ns;
}
