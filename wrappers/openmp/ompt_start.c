/* A runtime takes one tool, and asks spot first because it is preloaded. spot takes the place only if no
 * other tool wants it. */
#include "wrappers/openmp/ompt.h"

#include "libcollect/base/interpose.h"
#include "libcollect/lifecycle/lifecycle.h"
#include "wrappers/openmp/openmp_thread.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

typedef ompt_start_tool_result_t *start_function(unsigned version, const char *runtime);

static int initialize(ompt_function_lookup_t lookup, int device, ompt_data_t *data)
{
    (void)device, (void)data;
    if (ompt_listen(lookup))
        return 1;
    openmp_note("The OpenMP runtime lacks OMPT events that spot needs, so its spinning counts as work.");
    return 0;
}

static void finalize(ompt_data_t *data)
{
    (void)data;
}

static ompt_start_tool_result_t *start_in(void *scope, unsigned version, const char *runtime)
{
    start_function *start = (start_function *)dlsym(scope, "ompt_start_tool");
    return start ? start(version, runtime) : NULL;
}

/* As the runtime would: the first library of the list that accepts. */
static ompt_start_tool_result_t *start_listed(const char *list, unsigned version, const char *runtime)
{
    while (list && *list) {
        char path[PATH_MAX] = "";
        size_t length = strcspn(list, ":");
        if (length < sizeof path)
            memcpy(path, list, length);
        list += length + (list[length] == ':');
        void *library = path[0] ? dlopen(path, RTLD_LAZY) : NULL;
        ompt_start_tool_result_t *tool = library ? start_in(library, version, runtime) : NULL;
        if (tool)
            return tool;
        if (library)
            dlclose(library);
    }
    return NULL;
}

static ompt_start_tool_result_t *choose_tool(unsigned version, const char *runtime)
{
    static ompt_start_tool_result_t spot = {.initialize = initialize, .finalize = finalize};
    ompt_start_tool_result_t *other = start_in(RTLD_NEXT, version, runtime);
    lifecycle_start();
    if (!thread_self())
        return other;
    if (!other)
        other = start_listed(getenv("OMP_TOOL_LIBRARIES"), version, runtime);
    /* Under ThreadSanitizer, LLVM's runtime loads its own tool if there is no other. */
    if (!other && !dlsym(RTLD_DEFAULT, "__tsan_init"))
        return &spot;
    openmp_note(
        "Another OMPT tool is in use, so OpenMP regions are not recorded and spinning counts as work.");
    return other;
}

EXPORT ompt_start_tool_result_t *ompt_start_tool(unsigned version, const char *runtime)
{
    /* The list may name libspot itself, or a library that leads back to it. */
    static __thread bool choosing;
    if (choosing)
        return NULL;
    choosing = true;
    int saved_errno = errno;
    ompt_start_tool_result_t *tool = choose_tool(version, runtime);
    dlerror();
    errno = saved_errno;
    choosing = false;
    return tool;
}
