/* The brief measurement gives way to the rank and to limits on memory. */
#include "keeper/brief_prices.h"
#include "keeper/spare_memory.h"
#include "tests/lib/unit.h"

#include <ftw.h>
#include <stdio.h>

#define MIB ((uint64_t)1 << 20)

static bool is_needed_after(void *questions)
{
    return --*(int *)questions < 0;
}

static void stops_when_the_keeper_is_needed(void)
{
    const struct node_topology topology = {
        .caches = {{.level = 1, .bytes = 32768}, {.level = 2, .bytes = MIB}, {.level = 3, .bytes = 32 * MIB}},
        .cache_count = 3};
    for (int allowed = 0; allowed < 8; allowed++) {
        struct brief_prices prices;
        int questions = allowed;
        brief_prices_measure(&prices, &topology, is_needed_after, &questions);
        CU_ASSERT(questions >= -1);
        /* One or two trials are no measurement. */
        CU_ASSERT_EQUAL(prices.ns[PRICE_CYCLE] > 0, allowed >= 3);
        CU_ASSERT(prices.ns[PRICE_L3_STREAM] == 0);
    }
}

static void put(const char *root, const char *file, const char *text)
{
    g_autofree char *path = g_build_filename(root, file, NULL);
    g_autofree char *folder = g_path_get_dirname(path);
    g_mkdir_with_parents(folder, 0700);
    g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_NONE, 0600, NULL);
}

static int remove_entry(const char *path, G_GNUC_UNUSED const struct stat *status, G_GNUC_UNUSED int kind,
                        G_GNUC_UNUSED struct FTW *place)
{
    return remove(path);
}

static void spare_memory_is_the_least_of_all_limits(void)
{
    g_autofree char *root = g_dir_make_tmp(NULL, NULL);
    CU_ASSERT_EQUAL(spare_memory_bytes(root), 0);
    put(root, "proc/meminfo", "MemTotal: 409600 kB\nMemAvailable:   102400 kB\n");
    CU_ASSERT_EQUAL(spare_memory_bytes(root), 100 * MIB);
    put(root, "proc/self/cgroup", "4:memory:/slurm/job\n3:cpuset:/\n0::/job/step\n");
    put(root, "sys/fs/cgroup/job/step/memory.max", "max\n");
    put(root, "sys/fs/cgroup/job/step/memory.current", "1000\n");
    CU_ASSERT_EQUAL(spare_memory_bytes(root), 100 * MIB);
    CU_ASSERT(spare_memory_room(root).all_bytes == 400 * MIB && !spare_memory_room(root).is_limited);
    put(root, "sys/fs/cgroup/job/memory.max", "9000\n");
    put(root, "sys/fs/cgroup/job/memory.current", "2000\n");
    CU_ASSERT_EQUAL(spare_memory_bytes(root), 7000);
    CU_ASSERT(spare_memory_room(root).all_bytes == 9000 && spare_memory_room(root).is_limited);
    put(root, "proc/vmstat", "pgfault 5\noom_kill 3\n");
    CU_ASSERT_EQUAL(spare_memory_oom_kills(root), 3);
    put(root, "sys/fs/cgroup/job/memory.stat", "anon 400\ninactive_file 1500\nactive_file 100\n");
    CU_ASSERT_EQUAL(spare_memory_bytes(root), 8500);
    put(root, "sys/fs/cgroup/memory/slurm/job/memory.limit_in_bytes", "5000\n");
    put(root, "sys/fs/cgroup/memory/slurm/job/memory.usage_in_bytes", "6000\n");
    CU_ASSERT_EQUAL(spare_memory_bytes(root), 0);
    nftw(root, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

CU_TestInfo unit_tests[] = {
    {"stops when the keeper is needed", stops_when_the_keeper_is_needed},
    {"spare memory is the least of all limits", spare_memory_is_the_least_of_all_limits},
    CU_TEST_INFO_NULL};
