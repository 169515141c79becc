/* Counters hold descriptors within the program's limit, and give them back when it needs them. */
#pragma once

#include "libcollect/counters/counters.h"

#include <errno.h>

/* Makes the call again if it has failed for want of a descriptor that spot could give back. */
#define WITH_DESCRIPTOR(call, failure)                                                        \
    __extension__({                                                                           \
        __auto_type opened_ = (call);                                                         \
        (opened_ == (failure) && errno == EMFILE) && counters_give_back() ? (call) : opened_; \
    })
