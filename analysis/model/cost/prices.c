#include "analysis/model/cost/prices.h"

struct prices prices_typical(void)
{
    struct prices prices = {.ns = {[PRICE_INSTRUCTION] = 0.09,
                                   [PRICE_LOAD] = 0.16,
                                   [PRICE_STORE] = 0.25,
                                   [PRICE_ARITHMETIC] = 0.16,
                                   [PRICE_DIVIDE] = 1.35,
                                   [PRICE_VECTOR_DIVIDE] = 0.5,
                                   [PRICE_ROOT] = 2.1,
                                   [PRICE_INTEGER_DIVIDE] = 2.5,
                                   [PRICE_ATOMIC] = 5,
                                   [PRICE_SUBNORMAL] = 20,
                                   [PRICE_CYCLE] = 0.32,
                                   [PRICE_ADD_LATENCY] = 1.05,
                                   [PRICE_MULTIPLY_LATENCY] = 1.15,
                                   [PRICE_FMA_LATENCY] = 1.28,
                                   [PRICE_DIVIDE_LATENCY] = 4.3,
                                   [PRICE_ROOT_LATENCY] = 6,
                                   [PRICE_INTEGER_DIVIDE_LATENCY] = 4.5,
                                   [PRICE_LOAD_LATENCY] = 1.5,
                                   [PRICE_FORWARD_LATENCY] = 2,
                                   [PRICE_L2_STREAM] = 0.7,
                                   [PRICE_L3_STREAM] = 2,
                                   [PRICE_MEMORY_STREAM] = 4.5,
                                   [PRICE_L2_WRITEBACK] = 0.5,
                                   [PRICE_L3_WRITEBACK] = 0.7,
                                   [PRICE_MEMORY_WRITEBACK] = 1.5,
                                   [PRICE_L2_MISS] = 1,
                                   [PRICE_L3_MISS] = 3,
                                   [PRICE_MEMORY_MISS] = 9,
                                   [PRICE_L2_LATENCY] = 4.5,
                                   [PRICE_L3_LATENCY] = 22,
                                   [PRICE_MEMORY_LATENCY] = 100,
                                   [PRICE_TLB_MISS] = 8,
                                   [PRICE_PAGE_FAULT] = 1000,
                                   [PRICE_TRANSFER] = 12,
                                   [PRICE_CONTENDED] = 20}};
    for (enum price price = 0; price < PRICE_COUNT; price++)
        prices.doubt[price] = price < PRICE_L2_STREAM ? 1.3 : 1.6;
    return prices;
}

static void *build_prices(G_GNUC_UNUSED struct report *report)
{
    struct prices *prices = g_new(struct prices, 1);
    *prices = prices_typical();
    return prices;
}

const struct prices *report_prices(struct report *report)
{
    static const struct model_kind kind = {build_prices, g_free};
    return report_model(report, &kind);
}
