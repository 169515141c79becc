#include "platform/price_list.h"

const char *price_name(enum price price)
{
    static const char *const names[PRICE_COUNT] = {
        [PRICE_INSTRUCTION] = "instruction",
        [PRICE_LOAD] = "load",
        [PRICE_STORE] = "store",
        [PRICE_ARITHMETIC] = "arithmetic",
        [PRICE_DIVIDE] = "divide",
        [PRICE_VECTOR_DIVIDE] = "vector_divide",
        [PRICE_ROOT] = "root",
        [PRICE_INTEGER_DIVIDE] = "integer_divide",
        [PRICE_ATOMIC] = "atomic",
        [PRICE_SUBNORMAL] = "subnormal",
        [PRICE_CYCLE] = "cycle",
        [PRICE_ADD_LATENCY] = "add_latency",
        [PRICE_MULTIPLY_LATENCY] = "multiply_latency",
        [PRICE_FMA_LATENCY] = "fma_latency",
        [PRICE_DIVIDE_LATENCY] = "divide_latency",
        [PRICE_ROOT_LATENCY] = "root_latency",
        [PRICE_INTEGER_DIVIDE_LATENCY] = "integer_divide_latency",
        [PRICE_LOAD_LATENCY] = "load_latency",
        [PRICE_FORWARD_LATENCY] = "forward_latency",
        [PRICE_L2_STREAM] = "l2_stream",
        [PRICE_L3_STREAM] = "l3_stream",
        [PRICE_MEMORY_STREAM] = "dram_stream",
        [PRICE_L2_WRITEBACK] = "l2_writeback",
        [PRICE_L3_WRITEBACK] = "l3_writeback",
        [PRICE_MEMORY_WRITEBACK] = "dram_writeback",
        [PRICE_L2_MISS] = "l2_miss",
        [PRICE_L3_MISS] = "l3_miss",
        [PRICE_MEMORY_MISS] = "dram_miss",
        [PRICE_L2_LATENCY] = "l2_latency",
        [PRICE_L3_LATENCY] = "l3_latency",
        [PRICE_MEMORY_LATENCY] = "dram_latency",
        [PRICE_TLB_MISS] = "tlb_miss",
        [PRICE_PAGE_FAULT] = "page_fault",
        [PRICE_TRANSFER] = "transfer",
        [PRICE_CONTENDED] = "contended",
    };
    return names[price];
}
