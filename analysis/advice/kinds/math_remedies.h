/* How a call of a mathematical function can be made cheaper, given its line and its build. */
#pragma once

#include "analysis/advice/kinds/saved_time.h"

struct math_call {
    struct user_site site;
    const char *function; /* NULL if unknown */
    bool is_vector;       /* the compiler calls its vector version */
    bool fills_loop;      /* its loop does little but call such functions, so a compiler may vectorise it */
    bool has_partner;     /* in its loop: see math_are_partners() */
};

/* Shares of the time in the call. */
struct math_saving {
    double low, likely, high;
};

/* Free both texts with g_free. */
struct math_remedy {
    struct math_saving saving;
    char *advice; /* NULL if nothing can be saved */
    char *marked; /* the call as it is written, or NULL */
};

struct math_remedy math_remedy_for(struct report *report, const struct math_call *call);

/* Whether they are the sine and the cosine of one argument. */
bool math_are_partners(const struct run *run, const struct math_call *one, const struct math_call *other);
