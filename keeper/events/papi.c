#include "keeper/events/papi.h"

#include "config.h"

#include <dlfcn.h>
#include <stddef.h>

struct papi papi;

static const char *load(void)
{
    void *library = dlopen(PAPI_SONAME, RTLD_LAZY);
    if (!library)
        library = dlopen(PAPI_FOLDER "/" PAPI_SONAME, RTLD_LAZY);
    if (!library)
        return PAPI_SONAME " is not installed on this node";
    bool complete = true;
#define FIND_PAPI_FUNCTION(name) complete &= (papi.name = dlsym(library, #name)) != NULL;
    PAPI_FUNCTIONS(FIND_PAPI_FUNCTION)
    if (!complete)
        return PAPI_SONAME " was built without perf events";
    int version = papi.PAPI_library_init(PAPI_VER_CURRENT);
    if (version == PAPI_VER_CURRENT)
        return NULL;
    return version > 0 || version == PAPI_EINVAL ? "PAPI is not the version that spot was built with"
                                                 : "PAPI does not start on this node";
}

const char *papi_load(void)
{
    static bool tried;
    static const char *problem;
    if (!tried)
        problem = load();
    tried = true;
    return problem;
}
