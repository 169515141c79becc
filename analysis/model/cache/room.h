/* How deep into one thread's LRU stack a shared cache reaches while a loop runs. With private data alone that
 * is the thread's part of the cache. Data that the sharers hold in common takes room once, and leaves more.
 */
#pragma once

#include "analysis/model/cache/memory_parts.h"

/* Of the common data, only this many objects are told apart. */
#define MAX_COMMON_OBJECTS 24

/* The guess at what was not measured: for the lower bound, the estimate and the upper bound. */
enum outlook {
    OUTLOOK_BEST,
    OUTLOOK_LIKELY,
    OUTLOOK_WORST,
    OUTLOOKS
};

/* How the threads of a rank read an object, or the lines that one group reads. */
struct read_pattern {
    double shared[OUTLOOKS];  /* of the reads, those of lines that several threads read */
    double in_step[OUTLOOKS]; /* of those, the ones that all the readers make at about the same time */
    double readers;           /* of such a line */
    double random;            /* of the reads, those that come in no order */
};

/* The readers of a shared line among `mates` of a rank's `threads`, if one of them reads it. */
static inline double reading_readers_among(const struct read_pattern *reading, double mates, double threads)
{
    return 1 + (reading->readers - 1) * (mates - 1) / (threads - 1);
}

struct holding {
    const struct data_object *object;
    struct read_pattern reading;
    double bytes[OUTLOOKS]; /* that the threads of a rank use together */
    double thread_bytes;    /* that one of them uses */
    double fetches[CACHE_SIZES];
    int common_index; /* below MAX_COMMON_OBJECTS, or -1 if it counts as private */
};

/* What `mates` of a rank's `threads` use of it together. */
double holding_bytes_among(const struct holding *holding, enum outlook outlook, double mates, double threads);

struct holdings {
    double threads;        /* of a rank */
    GHashTable *by_object; /* struct data_object -> struct holding */
    const struct holding *common[MAX_COMMON_OBJECTS];
    int common_count;
    double private_bytes, private_fetches[CACHE_SIZES]; /* of all other objects; the bytes for one thread */
};

/* Keeps `holdings`. Free it with g_free. */
struct room *room_create(const struct holdings *holdings, const struct program_loop *loop);

/* In bytes, where `mates` threads of one rank share a cache and bring `part_bytes` each. */
double room_depth(struct room *room, enum outlook outlook, double part_bytes, double mates);

/* The share of the object that stacks of this depth hold together; 0 if it counts as private. */
double room_kept_share(const struct room *room, const struct holding *holding, enum outlook outlook,
                       double depth, double mates);

/* The depth that a thread's stack has reached after `factor` times as long as it takes to reach `bytes`. */
double room_depth_later(const struct room *room, double bytes, double factor);
