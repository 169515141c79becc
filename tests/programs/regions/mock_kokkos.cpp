// Loads a tool by the rules of Kokkos VERSION: 33, 34, 35 or 40. With PRINTS_LOADING it says so,
// and with NO_LIBDL it only warns.
#include "mock_kokkos.h"

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <dlfcn.h>
#include <string>

#ifndef VERSION
#define VERSION 40
#endif

namespace Kokkos
{
static Kokkos_Profiling_EventSet current;
static Settings settings;
static int fences;

struct Options {
    static const std::string unset;
    std::string tool = unset, arguments = unset;
};
const std::string Options::unset = "kokkos_tools_impl_unset_option";

Kokkos_Profiling_EventSet Tools::Experimental::get_callbacks()
{
    return current;
}

void Tools::Experimental::set_callbacks(Kokkos_Profiling_EventSet callbacks)
{
    current = callbacks;
}

static void fence(const char *label)
{
    uint64_t handle = 0;
    fences++;
    if (current.begin_fence)
        current.begin_fence(label, 0, &handle);
}

static void fence_for_tool(uint32_t)
{
    fence("Kokkos::Tools::Experimental::Impl::tool_invoked_fence: Tool Requested Fence");
}

static void refuse_mismatch(const std::string &tool, const char *named)
{
    if (tool != Options::unset && tool != named) {
        puts(VERSION < 40 ? "expecting a match between --kokkos-tools-library and the variable" : "no match");
        abort();
    }
}

__attribute__((noinline)) void parse_environment_variables(std::string &tool)
{
    if (const char *named = getenv("KOKKOS_PROFILE_LIBRARY")) {
        if (VERSION >= 40)
            puts("KOKKOS_PROFILE_LIBRARY is deprecated");
        refuse_mismatch(tool, named);
        tool = named;
    }
#if VERSION >= 40
    if (const char *named = getenv("KOKKOS_TOOLS_LIBS")) {
#ifdef NO_LIBDL
        puts("KOKKOS_TOOLS_LIBS is ignored");
#endif
        refuse_mismatch(tool, named);
        tool = named;
    }
#endif
}

template <class Callback> static void look_up(void *tool, const std::string &name, Callback &callback)
{
    callback = (Callback)dlsym(tool, name.c_str());
}

static void load(const std::string &name)
{
    void *tool = dlopen(name.c_str(), RTLD_NOW | RTLD_GLOBAL);
    if (!tool) {
        printf("cannot load %s\n", name.c_str());
        return;
    }
#ifdef PRINTS_LOADING
    printf("KokkosP: Library Loaded: %s\n", name.c_str());
#endif
#ifndef NO_LIBDL
    look_up(tool, "kokkosp_begin_parallel_for", current.begin_for);
    look_up(tool, "kokkosp_end_parallel_for", current.end_for);
    look_up(tool, "kokkosp_begin_parallel_reduce", current.begin_reduce);
    look_up(tool, "kokkosp_end_parallel_reduce", current.end_reduce);
    look_up(tool, "kokkosp_begin_parallel_scan", current.begin_scan);
    look_up(tool, "kokkosp_end_parallel_scan", current.end_scan);
    look_up(tool, "kokkosp_begin_fence", current.begin_fence);
    look_up(tool, "kokkosp_init_library", current.init);
    look_up(tool, "kokkosp_finalize_library", current.finalize);
    look_up(tool, "kokkosp_push_profile_region", current.push);
    look_up(tool, "kokkosp_pop_profile_region", current.pop);
    look_up(tool, "kokkosp_allocate_data", current.allocate);
#if VERSION >= 34
    look_up(tool, "kokkosp_provide_tool_programming_interface", current.actions);
    look_up(tool, "kokkosp_request_tool_settings", current.settings);
#endif
#else
    dlsym(tool, "of the program's own");
#endif
}

void initialize(int count, char **words, const char *given_tool)
{
    Options options;
    std::string &tool = options.tool;
    if (VERSION >= 40)
        parse_environment_variables(tool);
    if (given_tool)
        tool = given_tool;
    for (int i = 1; i < count; i++)
        if (strncmp(words[i], "--kokkos-tools-lib", 18) == 0)
            tool = strchr(words[i], '=') + 1;
    if (VERSION < 40)
        parse_environment_variables(tool);
    if (!tool.empty() && tool != Options::unset)
        load(tool);
    else if (VERSION < 35)
        return;
    if (current.init)
        current.init(0, 20211015, 0, nullptr);
    settings.requires_global_fencing = true;
    if (current.settings)
        current.settings(1, &settings);
    if (current.actions)
        current.actions(1, Actions{fence_for_tool, {}});
}

void finalize()
{
    if (current.finalize)
        current.finalize();
    printf("%d fences\n", fences);
}

template <class Callback, class... Arguments>
static void fence_and_call(Callback callback, Arguments... arguments)
{
    if (callback && settings.requires_global_fencing)
        fence("Kokkos::Tools::invoke_kokkosp_callback: Kokkos Profile Tool Fence");
    if (callback)
        callback(arguments...);
}

uint64_t begin_for(const char *label)
{
    uint64_t kernel = 0;
    fence_and_call(current.begin_for, std::string(label).c_str(), 0, &kernel);
    return kernel;
}

void end_for(uint64_t kernel)
{
    fence_and_call(current.end_for, kernel);
}

void push(const char *label)
{
    fence_and_call(current.push, label);
}

void pop()
{
    fence_and_call(current.pop);
}

double *allocate(const char *label, size_t count)
{
    const size_t header_bytes = 128;
    char *start = (char *)aligned_alloc(64, header_bytes + count * sizeof(double));
    if (current.allocate)
        current.allocate(Space{"Host"}, std::string(label).c_str(), start, count * sizeof(double));
    return (double *)memset(start + header_bytes, 0, count * sizeof(double));
}
} // namespace Kokkos
