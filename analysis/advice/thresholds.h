/* Every number on which cache advice depends. docs/issue-kinds.md gives the method. */
#pragma once

/* --- What is worth saying --- */

#define MIN_SLOWSPOT_GAIN 0.02    /* of the run, if the fix can be made */
#define MIN_OPPORTUNITY_GAIN 0.03 /* more, since taking one means redesign */
#define MIN_DOUBTFUL_GAIN 0.06    /* for a remedy that may not apply at all */
#define MIN_HOT_SPOT_GAIN 0.005   /* less for a stream that makes HOT_SPOT_FETCHES of all traffic, since */
#define HOT_SPOT_FETCHES 0.04     /* bandwidth gets scarcer as more cores share it */
#define LEAST_RUN_LEFT 0.2 /* those shares are of what earlier fixes leave, down to this much of the run */
#define MIN_SAVED_NS 5e4   /* less is noise, such as the dynamic linker in a program that does nothing */
#define MIN_NEST_GAIN \
    0.06 /* of the nest's time after earlier fixes: less is lost in the cost model's error */
#define MIN_LOOP_WEIGHT 0.05   /* a lighter inner loop belongs to the nest around it */
#define SMALL_BODY 100         /* accesses in one run of an inner loop: so does a shorter one */
#define MIN_NEST_ACCESSES 30   /* a nest with fewer is not judged */
#define MIN_FLOW_SHARE 0.03    /* of the fetches or accesses: a group below it decides nothing */
#define MIN_EVICTED_SHARE 0.08 /* of a nest's fetches, by arrays that could stay in the cache */
#define MIN_FIRM_SAMPLES 30    /* sampled events; fewer make an issue weak */
#define MIN_NEST_SHARE 0.002   /* of the run: a lighter nest gets no issue */
#define NOTABLE_LEVEL_GAIN \
    0.2 /* of a fix's gain: blocks are sized for the nearest cache that adds this much */

/* --- Evidence --- */

#define POOR_UTILIZATION 0.55 /* a half, with room for sampling error */
#define FULL_UTILIZATION 0.85
#define POOR_WRITE_UTILIZATION 0.45 /* clearly under a half, as write-backs cost less than fetches */
#define FEWEST_FLOPS 0.1            /* for each element fetched: a loop with fewer is a search, not a sum */
#define NEEDED_PART 0.65            /* of the loaded bytes, below which vectors discard the rest */
#define SOLE_FLOW_SHARE 0.9         /* of a nest's fetches: its FLOPs must be on this group's data */
#define WRITTEN_PART 0.65           /* changed over used bytes, below which parting them pays */
#define MOST 0.5                    /* the share at which one behaviour describes a group */
#define NEARLY_ALL_FETCHES 0.85     /* the share at which the other fetches do not matter */
#define CLEAR_REUSE 0.3             /* of a group's fetches: returns that are no accident */
#define NEAR_REUSE_SHARE 0.25       /* the quantile of distances that stands for a nest's nearest reuse */
#define NEAR_REUSE_SPAN 8           /* reuses this many times further are another loop's */
#define CLEARLY_FALSE 0.3           /* of a pair's transfers: false ones that are no sampling error */
#define COUNT_TOLERANCE 3           /* two estimates within this factor are of the same count */
#define FULLEST_CACHE 0.9           /* of a cache: what data may take and still stay in it */
#define BLOCK_FILL 0.5              /* of a cache: what a strip should take, leaving room for conflicts */
#define STREAM_CACHES 2             /* times a cache: an array that cannot stay in it */
#define REPEATED_PASSES 1.5         /* over an array: fewer is an initialisation */
#define SEVERAL_PASSES 2            /* over an array: with fewer, nothing moves on between them */
#define MANY_PASSES 4               /* of a repeated sweep: fewer are not worth a doubtful redesign */
#define STENCIL_READS 1.5           /* of each byte in one pass: the sweep reuses neighbours */
#define INTERVENING_SHARE 0.3       /* of a nest's fetches: more between its passes prevents blocking */
#define GOOD_REUSE 10           /* bytes accessed for each one fetched: a product in tiles of 8 reaches 12 */
#define RECORD_BYTES 512        /* runs up to this length, from scattered starts, are random accesses */
#define CHANCE_TRIPS 4          /* and so are runs of this many steps, however long: hashes make them */
#define PATCH_TRIPS 8           /* fewer steps along and across make a patch */
#define TILE_STEP_BYTES 512     /* short runs that move on by no more than this are of a tile */
#define MIN_PREFETCHED_STEPS 64 /* a shorter run ends before a prefetch could help */
#define RANDOM_MISS_RATIO 0.05  /* per access; below it the jumps mostly stay in the cache */
#define CONFLICT_RATIO 0.02     /* conflict misses per access */
#define SET_SKIPPING_LINES 2    /* a stride of a multiple of this many lines leaves sets unused */
#define TLB_MISS_RATIO 0.02
#define PREFETCHER_STREAMS 32 /* what the collector's modelled prefetcher follows */
#define CROWDING_SHARE 0.3    /* of a nest's fetches: so many irregular ones crowd out streams */
#define NEARBY_LINES 2        /* steps and runs of up to this many lines stay in one stream */
#define DENSE_STEP_BYTES 512  /* steps up to this long use a page many times in a row */
#define SPARSE_PAGES 2        /* bytes in missed pages for each one fetched; a stream has 1 */
#define USEFUL_PREFETCHES 0.1 /* that fetch a line; one for each double of a stream just passes */
#define TIMELY_LEAD 0.45      /* of the latency: a shorter lead hides little of it */
#define PREFETCH_MARGIN 2     /* times the latency: the lead to advise, as a loaded memory is slower */
#define MAX_PREFETCH_DISTANCE 1024
#define STREAM_PREFETCH_BYTES 1024
#define MEMORY_BOUND 0.45 /* of a nest's time that goes to bandwidth, for it to be a hot spot */
#define NAMED_CACHE_BOUND \
    0.2                    /* the same for a cache that the user names, behind which memory may be slower */
#define CHAIN_BOUND 0.4    /* of a nest's time that goes to a chain, for that to be worth breaking */
#define HEAVY_EXCHANGE 0.3 /* of a nest's time that is transfers between threads, likewise */
#define HEAVY_WRITING 0.65 /* write-backs for each line read, in a stream of writes */

/* --- Fixes --- */

#define SHARED_WRITEBACK 0.7     /* of the time of a fetch, on a saturated bus */
#define HOT_SPOT_SAVING 0.25     /* of its bytes, that another algorithm is taken to spare */
#define FOLLOWED_MISS_SHARE 0.25 /* of late prefetches that hurt where hardware fetches ahead too */

/* The chance that a fix can be made and works, where the profile cannot tell. It scales the gain. */
#define EXCHANGE_CHANCE 0.25     /* only another algorithm helps threads that need each other's data */
#define BESIDE_FUSION_CHANCE 0.5 /* for a hot spot that is the first loop of a fusion */
#define STENCIL_CHANCE 0.5       /* sweeps that reuse neighbours, which skewed tiles can often block */
#define SEARCH_CHANCE 0.5        /* passes that only read, each after loading something that no window saw */
#define REPETITION_CHANCE 0.2    /* plain sweeps, which are mostly time steps that depend on each other */
#define UNPROVEN_CHANCE 0.5      /* a reordering whose dependences were not seen */
#define RENUMBERING_CHANCE 0.8   /* indexed data is seldom brought into a perfect order */
#define HINT_CHANCE 0.5          /* processors differ in what they make of prefetches and streaming stores */
