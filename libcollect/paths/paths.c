#include "libcollect/paths/paths.h"

#include "libcollect/base/memory.h"
#include "libcollect/paths/path_tree.h"
#include "libcollect/state/parts.h"
#include "libcollect/unwind/recover.h"
#include "profile/tables/ids.h"

#include <gnu/libc-version.h>
#include <sys/param.h>

/* At 10 ns a frame and 250 samples a second, a stack this deep costs 4 % of the run. */
#define MAX_PATH_FRAMES 16384

/* A wrapper may be called millions of times a second. It always gets this many frames, and more only while
 * its thread's walks have taken no more than one part in WALK_PARTS of the time, beyond a first
 * WALK_ALLOWANCE_NS. */
#define FREE_FRAMES 128
#define WALK_PARTS 100
#define WALK_ALLOWANCE_NS UINT64_C(20000000)

/* Where glibc starts threads: clone and start_thread. */
#define THREAD_START_FRAMES 2

#define LOADER_ENTRY_BYTES 64
extern void *__libc_stack_end;

struct paths_thread {
    struct unwinder unwinder;
    struct call_list calls;
    struct path_tree tree;
    uint64_t allowance_full_ns;   /* when the time that wrappers' walks have taken will have been earned */
    volatile sig_atomic_t in_use; /* the program's signal handler may call a wrapper during a walk */
};

static const struct module *libc_module, *loader_module;

static uint64_t frame_code(const struct stack_frame *frame)
{
    const struct module *module = frame->module;
    return module ? code_id(module->id, frame->address - module->bias) : UNKNOWN_CALLS_CODE;
}

/* Decides whether a frame belongs on the path. `*inside_body` says that the frames inside it are the
 * program's work, so that a frame of the OpenMP runtime would only be the way there. */
static bool is_shown(const struct module *module, bool *inside_body)
{
    if (module && module->kind == MODULE_SPOT)
        return false;
    if (module && module->kind == MODULE_OPENMP)
        return !*inside_body;
    *inside_body = module != libc_module;
    return true;
}

/* The loader calls constructors from code that has no unwind data, at the very top of the stack. */
static bool is_loader_entry(const struct stack_frame *frame)
{
    return frame->module == loader_module &&
           (uintptr_t)__libc_stack_end - frame->registers[REGISTER_SP] < LOADER_ENTRY_BYTES;
}

/* Lists the callers of the unwinder's frame. False if the outermost ones could not be found. */
static bool list_callers(struct unwinder *unwinder, struct call_list *calls, bool inside_body,
                         unsigned max_frames)
{
    call_list_clear(calls);
    is_shown(unwinder->frame.module, &inside_body);
    for (unsigned frames = 0; frames < max_frames; frames++) {
        enum unwind_step step = unwind_step(unwinder);
        if (step == UNWIND_ROOT || (step == UNWIND_LOST && is_loader_entry(&unwinder->frame)))
            return true;
        if (step == UNWIND_LOST) {
            if (!recover_frame(unwinder))
                break;
            call_list_add(calls, UNKNOWN_CALLS_CODE);
        }
        if (unwinder->frame.module && is_shown(unwinder->frame.module, &inside_body))
            call_list_add(calls, frame_code(&unwinder->frame));
    }
    return false;
}

/* The path of `owner` at `registers`, entered in the tables of `thread`. */
static uint64_t find_path(struct thread *thread, const struct thread *owner,
                          const struct registers *registers, bool inside_body, unsigned max_frames)
{
    struct paths_thread *paths = thread->paths;
    if (!paths || paths->in_use)
        return 0;
    paths->in_use = true;
    atomic_signal_fence(memory_order_seq_cst);

    /* With no bounds, every page of another thread's stack is checked before it is read. */
    if (owner != thread)
        unwind_set_stack(&paths->unwinder, 0, 0);
    struct call_list *calls = &paths->calls;
    unwind_begin(&paths->unwinder, registers);
    if (!list_callers(&paths->unwinder, calls, inside_body, max_frames))
        call_list_add(calls, UNKNOWN_CALLS_CODE);
    else if (owner->path_base)
        calls->count -= calls->count < THREAD_START_FRAMES ? calls->count : THREAD_START_FRAMES;
    uint64_t path = path_tree_add(&paths->tree, thread, owner->path_base, calls);
    if (owner != thread)
        unwind_set_stack(&paths->unwinder, thread->stack_low, thread->stack_high);

    atomic_signal_fence(memory_order_seq_cst);
    paths->in_use = false;
    return path;
}

uint64_t paths_of_sample(struct thread *thread, const struct registers *registers)
{
    return find_path(thread, thread, registers, false, MAX_PATH_FRAMES);
}

uint64_t paths_of_open_call(struct thread *thread, const struct thread *owner,
                            const struct registers *registers)
{
    return find_path(thread, owner, registers, false, MAX_PATH_FRAMES);
}

void paths_visit_frames(struct thread *thread, const struct registers *registers, unsigned most,
                        frame_visitor *visit, void *data)
{
    if (!thread->paths || thread->paths->in_use)
        return;
    struct unwinder *unwinder = &thread->paths->unwinder;
    unwind_begin(unwinder, registers);
    for (struct stack_frame frame = unwinder->frame; most-- && unwind_step(unwinder) == UNWIND_CALLER;
         frame = unwinder->frame) {
        uintptr_t low = frame.registers[REGISTER_SP], top = unwinder->frame.registers[REGISTER_SP];
        uintptr_t last_word;
        if (low < top && top % sizeof top == 0 && stack_holds(&unwinder->stack, low) &&
            stack_holds(&unwinder->stack, top) && stack_read(&unwinder->stack, top - sizeof top, &last_word))
            visit(data, &frame, &unwinder->frame);
    }
}

void paths_note_hole(uintptr_t low, size_t bytes)
{
    FOR_EACH_THREAD (thread)
        if (thread->alive && low < thread->stack_high && low + bytes > thread->stack_low)
            stack_may_have_holes = true;
}

static uint64_t find_own_path(struct thread *thread, bool inside_body)
{
    struct registers registers = {0};
    if (!thread->paths)
        return 0;
    thread_hold(thread);
    registers_capture(&registers);
    uint64_t began_ns = clock_ns(), *full_ns = &thread->paths->allowance_full_ns;
    bool may_go_deep = *full_ns < began_ns + WALK_ALLOWANCE_NS * WALK_PARTS;
    uint64_t path =
        find_path(thread, thread, &registers, inside_body, may_go_deep ? MAX_PATH_FRAMES : FREE_FRAMES);
    if (may_go_deep)
        *full_ns = MAX(*full_ns, began_ns) + MIN(clock_ns() - began_ns, WALK_ALLOWANCE_NS) * WALK_PARTS;
    thread_release(thread);
    return path;
}

uint64_t paths_here(struct thread *thread)
{
    return find_own_path(thread, true);
}

uint64_t paths_of_wrapped_call(struct thread *thread)
{
    return find_own_path(thread, false);
}

static void start_process(void)
{
    /* A string, because the address of a function may be that of the program's linkage stub. */
    libc_module = modules_find((uintptr_t)gnu_get_libc_version());
    loader_module = modules_find(_r_debug.r_brk);
}

static void start_thread(struct thread *thread)
{
    if (!thread->paths)
        thread->paths = memory_map(sizeof *thread->paths);
    if (!thread->paths)
        return;
    thread->paths->in_use = false;
    /* A forked child has new tables. */
    if (thread->tables[TABLE_paths].rows == 0)
        thread->paths->tree = (struct path_tree){0};
    unwind_set_stack(&thread->paths->unwinder, thread->stack_low, thread->stack_high);
}

static const struct collector_part paths_part = {.start_process = start_process,
                                                 .start_thread = start_thread};
REGISTER(collector_parts, paths_part);
