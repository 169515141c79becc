/* The things that a loop does, whose times on one core make up its own. Needs no library. */
#pragma once

#include <stdbool.h>

enum price {
    /* Throughput: the time for each of many independent ones. */
    PRICE_INSTRUCTION, /* in a mix such as compilers make, which no one unit of the core limits */
    PRICE_LOAD,        /* that hits the first level */
    PRICE_STORE,
    PRICE_ARITHMETIC,    /* a floating-point addition, multiplication or FMA, of any width up to 32 bytes */
    PRICE_DIVIDE,        /* of one double */
    PRICE_VECTOR_DIVIDE, /* for each double of a wide vector */
    PRICE_ROOT,          /* of one double */
    PRICE_INTEGER_DIVIDE,
    PRICE_ATOMIC,    /* on a line that no other core wants */
    PRICE_SUBNORMAL, /* more, for a multiplication with a subnormal operand or result */

    /* Latency: the time until the next can use the result. */
    PRICE_CYCLE, /* an integer addition */
    PRICE_ADD_LATENCY,
    PRICE_MULTIPLY_LATENCY,
    PRICE_FMA_LATENCY,
    PRICE_DIVIDE_LATENCY,
    PRICE_ROOT_LATENCY,
    PRICE_INTEGER_DIVIDE_LATENCY,
    PRICE_LOAD_LATENCY,    /* from the first level */
    PRICE_FORWARD_LATENCY, /* from storing a double to having loaded it again */

    /* A line of LINE_BYTES from the second level, from the last, and from memory. Each is the whole time for
     * a line in a loop that does nothing else, so it includes the levels in between. */
    PRICE_L2_STREAM, /* read in order, in a few streams */
    PRICE_L3_STREAM,
    PRICE_MEMORY_STREAM,
    PRICE_L2_WRITEBACK, /* more if each line is changed too */
    PRICE_L3_WRITEBACK,
    PRICE_MEMORY_WRITEBACK,
    PRICE_L2_MISS, /* independent loads in no order, as many overlapping as the core allows; no TLB misses */
    PRICE_L3_MISS,
    PRICE_MEMORY_MISS,
    PRICE_L2_LATENCY, /* each address comes from the load before; no TLB misses */
    PRICE_L3_LATENCY,
    PRICE_MEMORY_LATENCY,

    PRICE_TLB_MISS,   /* more, for one of many independent loads that misses all TLBs */
    PRICE_PAGE_FAULT, /* the first touch of a small page, and its share of giving it back */
    PRICE_TRANSFER,   /* a line from another core, in a stream */
    PRICE_CONTENDED,  /* a line that cores fight over; store buffers hide part of the round trip */
    PRICE_COUNT
};

/* No price lies outside these. The least also stands for a surcharge that a processor does not have. */
#define MIN_PRICE_NS 0.001
#define MAX_PRICE_NS 1e6

static inline bool price_is_possible(double ns)
{
    return ns >= MIN_PRICE_NS && ns <= MAX_PRICE_NS;
}

/* In platform files and in profiles, so none may change: "add_latency", "dram_stream". */
const char *price_name(enum price price);
