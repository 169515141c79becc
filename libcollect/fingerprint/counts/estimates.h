/* From what count windows saw to what ran outside them, with the error of that.
 *
 * Each window gives a rate for every block: its runs over the time that the same work takes natively. That
 * time is measured where the program allows it (pace.h), and modelled elsewhere. The time outside windows is
 * taken to have the mean of those rates. */
#pragma once

#include "libcollect/fingerprint/code/blocks.h"
#include "libcollect/fingerprint/counts/pace.h"

/* The time between two ticks, in a count window. */
struct window {
    double work_ns;
    double dispatch_ns; /* of that, spent translating */
    uint64_t returns;   /* to translated code, from a wrapped call */
    struct pace_readings readings;
};

struct count_estimator {
    double weight_ns;        /* of the windows in the series; the owner clears it with them */
    double recent_weight_ns; /* of the last few */
    bool was_spoiled;        /* the last window did little else than translate, and is in no series */
    struct series flops, accesses;
    double last_flops,
        last_gain; /* what the last window counted, and how much faster it would run natively */

    /* Fading sums that compare the measured cost with the modelled one. */
    double products, squares;
};

/* Takes in what the blocks have counted since the last window. Returns the time that counting has added. */
double estimates_add_window(struct count_estimator *estimator, struct blocks *blocks,
                            const struct window *window);

/* What ran outside the windows. */
struct guess {
    double amount;
    double scatter; /* its standard error, from how the windows differ */
    double doubt;   /* and from costs that were not measured */
};

/* Turns a series into a guess. */
struct extension {
    double scale, scatter_scale;
    double doubt; /* as a share, beside the series' own */
};

/* For the work that the series cover, inside and outside windows; of the latter, `unlike_ns` came after
 * spoiled ones. The series must hold a window. */
struct extension estimates_extend(const struct count_estimator *estimator, double inside_ns,
                                  double outside_ns, double unlike_ns);

/* Also empties the series. */
struct guess estimates_take_guess(struct series *series, struct extension extension);

/* Adds one of several independent errors to their total. */
void estimates_add_scatter(uint64_t *total, double scatter);
