#include "wrappers/libc/weak_references.h"

#include "libcollect/base/interpose.h"

#include <string.h>

static bool is_spots_own_name(const char *name)
{
    return strncmp(name, "spot_", strlen("spot_")) == 0 || strcmp(name, "__gmon_start__") == 0;
}

static bool leads_to_bare_wrapper(const struct reference *reference)
{
    return ELF64_ST_BIND(reference->symbol->st_info) == STB_WEAK &&
           reference->symbol->st_shndx == SHN_UNDEF && interpose_is_own(*reference->slot) &&
           !is_spots_own_name(reference->name) && !interpose_exists(reference->name);
}

void weak_references_clear(const struct dynamic *file)
{
    /* A function that is only called is not being tested for, and may be loaded before the call. */
    struct reference reference;
    for (size_t position = 0; dynamic_next_reference(file, &position, &reference) && !reference.is_call;)
        if (leads_to_bare_wrapper(&reference))
            dynamic_rebind(file, reference.slot, NULL);
}
