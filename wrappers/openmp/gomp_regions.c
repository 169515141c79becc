/* libgomp's parallel regions. Their closing barrier is inside the library, so the wrappers time the body that
 * each thread runs. */
#include "wrappers/openmp/gomp.h"

typedef void body_function(void *);

struct team_launch {
    const struct gomp_runtime *runtime;
    body_function *body;
    void *data;
    struct team *team;       /* NULL if the region is not recorded */
    struct thread *too_deep; /* its opener, if that is because of MAX_NESTING */
};

static void begin_body(struct team *team)
{
    gomp_current_runtime = team->runtime;
    struct thread *thread = openmp_self();
    if (!thread)
        return;
    int (*team_size)(void) = (int (*)(void))team->runtime->entries[ENTRY_omp_get_num_threads];
    regions_begin_body(thread, team, team->opener == thread ? team_size() : 0);
}

static void end_body(void)
{
    struct thread *thread = openmp_self();
    if (thread)
        regions_end_body(thread);
}

static void run_body(void *argument)
{
    struct team *team = argument;
    begin_body(team);
    team->body(team->data);
    end_body();
}

/* Returns what to give the runtime in place of `body` and `data`. */
static inline __attribute__((always_inline)) struct team_launch open_region(body_function *body, void *data)
{
    struct team_launch launch = {.runtime = gomp_runtime_of((uintptr_t)body), .body = body, .data = data};
    struct thread *thread = gomp_observer(launch.runtime, (uintptr_t)body);
    if (!thread)
        return launch;
    struct team *team =
        regions_open(thread, (uintptr_t)body, CALL_SITE, (uintptr_t)__builtin_frame_address(0));
    if (!team) {
        thread->openmp->unrecorded_depth++;
        launch.too_deep = thread;
        return launch;
    }
    if (team->body != body || team->data != data || team->runtime != launch.runtime) {
        team->body = body;
        team->data = data;
        team->runtime = launch.runtime;
    }
    launch.body = run_body;
    launch.data = launch.team = team;
    return launch;
}

static void close_region(const struct team_launch *launch)
{
    struct thread *thread = openmp_self();
    if (thread && launch->team)
        regions_close(thread);
    else if (thread && launch->too_deep && thread->openmp->unrecorded_depth)
        thread->openmp->unrecorded_depth--;
}

#define GOMP_REGION(name, words)                                                   \
    GOMP_WRAPPER(void, name)(body_function * body, void *data, PARAMETERS(words))  \
    {                                                                              \
        struct team_launch launch = open_region(body, data);                       \
        FORWARD(launch.runtime, name)(launch.body, launch.data, ARGUMENTS(words)); \
        close_region(&launch);                                                     \
    }

#define GOMP_REGION_START(name, words)                                             \
    GOMP_WRAPPER(void, name)(body_function * body, void *data, PARAMETERS(words))  \
    {                                                                              \
        struct team_launch launch = open_region(body, data);                       \
        FORWARD(launch.runtime, name)(launch.body, launch.data, ARGUMENTS(words)); \
        if (launch.team)                                                           \
            begin_body(launch.team);                                               \
    }

#include "wrappers/openmp/gomp.def"

GOMP_WRAPPER(unsigned, GOMP_parallel_reductions)(body_function *body, void *data, PARAMETERS(2))
{
    struct team_launch launch = open_region(body, data);
    if (launch.team)
        launch.team->first_word = *(void **)data;
    unsigned size = FORWARD(launch.runtime, GOMP_parallel_reductions)(launch.body, launch.data, ARGUMENTS(2));
    close_region(&launch);
    return size;
}

GOMP_WRAPPER(void, GOMP_parallel_end)(void)
{
    struct team_launch launch = {.runtime = gomp_runtime_of(CALL_SITE)};
    struct thread *thread = gomp_observer(launch.runtime, CALL_SITE);
    if (thread && thread->openmp->unrecorded_depth) {
        launch.too_deep = thread;
    } else if (thread) {
        launch.team = thread->openmp->frame->team;
        regions_end_body(thread);
    }
    FORWARD(launch.runtime, GOMP_parallel_end)();
    close_region(&launch);
}
