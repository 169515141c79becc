#include "profile/event_ratios.h"

#include <glib.h>

#define CYCLES "PAPI_TOT_CYC perf::CYCLES perf::CPU-CYCLES"
#define INSTRUCTIONS "PAPI_TOT_INS perf::INSTRUCTIONS"
#define L1_MISSES "PAPI_L1_DCM perf::L1-DCACHE-LOAD-MISSES PAPI_L1_TCM"
#define L2_MISSES "PAPI_L2_DCM PAPI_L2_TCM"
#define L3_MISSES "PAPI_L3_DCM PAPI_L3_TCM perf::LLC-LOAD-MISSES"

const struct event_ratio event_ratios[] = {
    {"ipc", "Instructions per cycle", false, INSTRUCTIONS, CYCLES},
    {"l1_misses_per_instruction", "L1 misses per instruction", true, L1_MISSES, INSTRUCTIONS},
    {"l2_misses_per_instruction", "L2 misses per instruction", true, L2_MISSES, INSTRUCTIONS},
    {"l3_misses_per_instruction", "L3 misses per instruction", true, L3_MISSES, INSTRUCTIONS},
    {"tlb_misses_per_instruction", "TLB misses per instruction", true, "PAPI_TLB_DM perf::DTLB-LOAD-MISSES",
     INSTRUCTIONS},
    {"l1_miss_ratio", "L1 miss ratio", true, L1_MISSES, "PAPI_L1_DCA PAPI_LST_INS"},
    {"l2_miss_ratio", "L2 miss ratio", true, L2_MISSES, "PAPI_L2_DCA PAPI_L2_TCA " L1_MISSES},
    {"l3_miss_ratio", "L3 miss ratio", true, L3_MISSES, "PAPI_L3_DCA PAPI_L3_TCA " L2_MISSES},
    {"branch_miss_ratio", "Mispredicted branches", true, "PAPI_BR_MSP perf::BRANCH-MISSES",
     "PAPI_BR_INS perf::BRANCHES perf::BRANCH-INSTRUCTIONS PAPI_BR_CN"}};

unsigned event_choose(const char *choices, const char *const *names, unsigned count)
{
    g_auto(GStrv) list = g_strsplit(choices, " ", -1);
    for (char **choice = list; *choice; choice++)
        for (unsigned i = 0; i < count; i++)
            if (!g_ascii_strcasecmp(*choice, names[i]))
                return i;
    return count;
}

unsigned event_missed_level(const char *name)
{
    static const char *const levels[] = {L1_MISSES, L2_MISSES, L3_MISSES};
    for (unsigned level = 0; level < G_N_ELEMENTS(levels); level++)
        if (event_choose(levels[level], &name, 1) == 0)
            return level + 1;
    return 0;
}
