/* Stands in for PAPI on a machine with hardware that this one may lack.
 *
 * Its rapl component has two packages and one DRAM domain, which all show the number in the file `joules`.
 * Its presets are made of the kernel's software events: a cycle is a nanosecond, and so is half an
 * instruction. Under rotate.c they are hardware events, and a digit tells those of one source apart.
 * With the file `cpus` it has perf's power events for those CPUs in the place of the rapl component. */
#include <papi.h>
#include <perfmon/pfmlib_perf_event.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct preset {
    const char *name, *derived, *postfix, *natives[4];
} software_presets[] = {{"PAPI_TOT_CYC", "NOT_DERIVED", "", {"clock"}},
                        {"PAPI_TOT_INS", "DERIVED_POSTFIX", "N0|2|*|", {"clock"}},
                        {"PAPI_L1_DCM", "DERIVED_SUB", "", {"faults", "never"}},
                        {"PAPI_BR_MSP", "NOT_DERIVED", "", {"never"}},
                        {"PAPI_FLOPS", "DERIVED_PS", "", {"clock", "faults"}},
                        {0}},
  hardware_presets[] = {{"PAPI_TOT_CYC", "NOT_DERIVED", "", {"clock1"}},
                        {"PAPI_TOT_INS", "DERIVED_POSTFIX", "N0|2|*|", {"clock2"}},
                        {"PAPI_L3_TCM", "NOT_DERIVED", "", {"faults1"}},
                        {"PAPI_L2_DCM", "DERIVED_ADD", "", {"faults2", "faults3"}},
                        {"PAPI_L1_DCM", "DERIVED_POSTFIX", "N0|8|*|", {"faults4"}},
                        {"PAPI_BR_MSP", "NOT_DERIVED", "", {"faults5"}},
                        {"PAPI_BR_INS", "DERIVED_POSTFIX", "N0|10|*|", {"faults6"}},
                        {"PAPI_DP_OPS", "DERIVED_ADD", "", {"clock3", "clock4", "clock5", "clock6"}},
                        {0}};

static const struct preset *presets = software_presets;

static int energy_events;

int PAPI_library_init(int version)
{
    if (getenv("ROTATING_COUNTERS"))
        presets = hardware_presets;
    return version;
}

int PAPI_event_name_to_code(const char *name, int *code)
{
    for (unsigned i = 0; presets[i].name; i++) {
        *code = (int)(PAPI_PRESET_MASK | i);
        if (!strcmp(name, presets[i].name))
            return PAPI_OK;
    }
    return PAPI_ENOEVNT;
}

int PAPI_get_event_info(int code, PAPI_event_info_t *info)
{
    const struct preset *preset = &presets[code & PAPI_PRESET_AND_MASK];
    snprintf(info->derived, sizeof info->derived, "%s", preset->derived);
    snprintf(info->postfix, sizeof info->postfix, "%s", preset->postfix);
    for (info->count = 0; info->count < 4 && preset->natives[info->count]; info->count++)
        snprintf(info->name[info->count], sizeof info->name[0], "%s", preset->natives[info->count]);
    return PAPI_OK;
}

int pfm_get_os_event_encoding(const char *name, int levels, pfm_os_t system, void *encoding)
{
    struct perf_event_attr *attributes = ((pfm_perf_encode_arg_t *)encoding)->attr;
    attributes->type = presets == hardware_presets ? PERF_TYPE_RAW : PERF_TYPE_SOFTWARE;
    attributes->config1 = strtoul(name + strcspn(name, "123456789"), NULL, 10);
    attributes->exclude_kernel = !(levels & PFM_PLM0);
    attributes->config = strstr(name, "clock")    ? PERF_COUNT_SW_TASK_CLOCK
                         : strstr(name, "faults") ? PERF_COUNT_SW_PAGE_FAULTS
                                                  : PERF_COUNT_SW_EMULATION_FAULTS;
    return system == PFM_OS_PERF_EVENT_EXT ? PFM_SUCCESS : PFM_ERR_INVAL;
}

int PAPI_create_eventset(int *set)
{
    *set = 0;
    return PAPI_OK;
}

static int has_energy_event(const char *name)
{
    FILE *file = fopen("cpus", "r");
    if (!file)
        return strstr(" rapl:::PACKAGE_ENERGY:PACKAGE0 rapl:::PACKAGE_ENERGY:PACKAGE1 "
                      "rapl:::DRAM_ENERGY:PACKAGE0",
                      name) != NULL;
    int found = 0;
    for (char cpu[16], event[64]; !found && fscanf(file, "%15s", cpu) == 1; found = !strcmp(event, name))
        snprintf(event, sizeof event, "rapl::RAPL_ENERGY_PKG:cpu=%s", cpu);
    fclose(file);
    return found;
}

int PAPI_add_named_event(int set, const char *name)
{
    if (set || !has_energy_event(name))
        return PAPI_ENOEVNT;
    energy_events++;
    return PAPI_OK;
}

int PAPI_start(int set)
{
    return set ? PAPI_ENOEVST : PAPI_OK;
}

int PAPI_read(int set, long long *values)
{
    long long joules = 0;
    FILE *file = fopen("joules", "r");
    int found = file ? fscanf(file, "%lld", &joules) : 0;
    if (file)
        fclose(file);
    for (int i = 0; i < energy_events; i++)
        values[i] = joules * 1000000000;
    return found == 1 && !set ? PAPI_OK : PAPI_ESYS;
}
