/* libgomp's tasks. The library copies a task's data and, for detach, reductions and taskloops, reads and
 * writes its first words, so the data stays as it is. Each task function is given a stand-in of its own
 * instead. */
#include "wrappers/openmp/gomp.h"

typedef void task_function(void *);

enum {
    STAND_INS = 1024
};

/* Open addressing; an entry belongs to the stand-in of the same number. */
static task_function *_Atomic functions[STAND_INS];

static __attribute__((noinline)) void run_task(void *data, unsigned number)
{
    task_function *function = atomic_load_explicit(&functions[number], memory_order_relaxed);
    struct thread *thread = openmp_self();
    if (!thread)
        return function(data);
    struct time_account before = regions_begin_task(thread, (uintptr_t)function);
    function(data);
    thread = openmp_self();
    if (thread)
        regions_end_task(thread, before);
}

/* Applies `each` to the octal numbers from 00000 to 01777. */
// clang-format off
#define OCTAL_1(each, n) each(n##0) each(n##1) each(n##2) each(n##3) each(n##4) each(n##5) each(n##6) each(n##7)
#define OCTAL_2(each, n) OCTAL_1(each, n##0) OCTAL_1(each, n##1) OCTAL_1(each, n##2) OCTAL_1(each, n##3) \
                         OCTAL_1(each, n##4) OCTAL_1(each, n##5) OCTAL_1(each, n##6) OCTAL_1(each, n##7)
#define OCTAL_3(each, n) OCTAL_2(each, n##0) OCTAL_2(each, n##1) OCTAL_2(each, n##2) OCTAL_2(each, n##3) \
                         OCTAL_2(each, n##4) OCTAL_2(each, n##5) OCTAL_2(each, n##6) OCTAL_2(each, n##7)
#define EACH_NUMBER(each) OCTAL_3(each, 00) OCTAL_3(each, 01)

#define DEFINE_STAND_IN(number) static void stand_in_##number(void *data) { run_task(data, number); }
#define LIST_STAND_IN(number) stand_in_##number,
EACH_NUMBER(DEFINE_STAND_IN)
static task_function *const stand_ins[STAND_INS] = {EACH_NUMBER(LIST_STAND_IN)};
// clang-format on

/* NULL if all are taken. */
static task_function *stand_in_for(task_function *function)
{
    for (unsigned probe = 0; probe < STAND_INS; probe++) {
        unsigned number = (((uintptr_t)function >> 4) + probe) % STAND_INS;
        task_function *owner = atomic_load_explicit(&functions[number], memory_order_acquire);
        if (!owner && atomic_compare_exchange_strong(&functions[number], &owner, function))
            owner = function;
        if (owner == function)
            return stand_ins[number];
    }
    static _Atomic bool noted;
    if (!atomic_exchange(&noted, true))
        openmp_note("Tasks beyond the first 1024 task constructs are not counted, and may count as waiting.");
    return NULL;
}

/* Creating a task is time in the runtime, booked on the task's row. */
#define GOMP_TASK(name, words)                                                               \
    GOMP_WRAPPER(void, name)(task_function * function, PARAMETERS(words))                    \
    {                                                                                        \
        const struct gomp_runtime *runtime = gomp_runtime_of((uintptr_t)function);           \
        struct thread *thread = gomp_observer(runtime, (uintptr_t)function);                 \
        task_function *stand_in = thread ? stand_in_for(function) : NULL;                    \
        if (!stand_in)                                                                       \
            return FORWARD(runtime, name)(function, ARGUMENTS(words));                       \
        gomp_current_runtime = runtime;                                                      \
        struct time_account before = openmp_move(thread, ACTIVITY_OPENMP_WAIT);              \
        thread->openmp->row = openmp_construct(thread, CONSTRUCT_TASK, (uintptr_t)function); \
        FORWARD(runtime, name)(stand_in, ARGUMENTS(words));                                  \
        thread = openmp_self();                                                              \
        if (thread)                                                                          \
            openmp_return(thread, before);                                                   \
    }

#include "wrappers/openmp/gomp.def"
