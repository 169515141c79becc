/* The prices of spot-roofs that roofs.bats, with one thread, does not get. */
#include "platform/platform.h"
#include "roofs/node_shape.h"
#include "roofs/price_rows.h"
#include "tests/lib/unit.h"

static void a_line_from_another_core_has_a_price(void)
{
    hwloc_topology_t topology;
    CU_ASSERT_FATAL(hwloc_topology_init(&topology) == 0 && hwloc_topology_load(topology) == 0);
    g_autoptr(GPtrArray) cores = node_shape_choose_cpus(topology, 0);
    g_autoptr(GString) rows = g_string_new(PLATFORM_HEADER);
    price_rows_measure(topology, cores, rows);
    struct platform *platform = platform_parse("node.csv", rows->str, rows->len, NULL);
    /* It takes longer than a load from the core's own first level. */
    CU_ASSERT(platform &&
              (platform->prices_ns[PRICE_TRANSFER] > platform->prices_ns[PRICE_LOAD]) == (cores->len > 1));
    platform_destroy(platform);
    hwloc_topology_destroy(topology);
}

CU_TestInfo unit_tests[] = {{"a line from another core has a price", a_line_from_another_core_has_a_price},
                            CU_TEST_INFO_NULL};
