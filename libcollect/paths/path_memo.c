#include "libcollect/paths/path_memo.h"

#include "libcollect/paths/paths.h"
#include "libcollect/unwind/unwind.h"

/* Those of the walk itself, which lie below the frame that it is known by. */
#define OWN_FRAMES 4

struct memo_lesson {
    struct memo_path *known;
    uintptr_t frame, reached;
    unsigned steps;
    bool is_broken;
};

/* From the inside outwards, so that each word is read only if it is in a frame that is there. */
static bool still_holds(const struct memo_path *known, const struct thread *thread, uintptr_t frame)
{
    for (unsigned i = 0; i < known->count; i++) {
        uint32_t offset = __atomic_load_n(&known->offsets[i], __ATOMIC_RELAXED);
        if (offset > thread->stack_high - frame - sizeof frame ||
            *(const uintptr_t *)(frame + offset) != known->returns[i])
            return false;
    }
    return known->base == thread->path_base && known->generation == modules_generation;
}

bool path_memo_recall(struct path_memo *memo, const struct thread *thread, uintptr_t frame, uint64_t *path)
{
    for (unsigned i = 0, latest = memo->latest; i < MEMO_PATHS; i++) {
        unsigned at = (latest + i) % MEMO_PATHS;
        if (memo->frames[at] == frame && frame >= thread->stack_low && frame < thread->stack_high &&
            still_holds(&memo->paths[at], thread, frame)) {
            memo->latest = at;
            *path = memo->paths[at].path;
            return true;
        }
    }
    return false;
}

/* A return address is the last word of a frame, or follows the saved frame pointer. */
static void note_return(void *data, const struct stack_frame *frame, const struct stack_frame *caller)
{
    struct memo_lesson *lesson = data;
    struct memo_path *known = lesson->known;
    uintptr_t low = frame->registers[REGISTER_SP], top = caller->registers[REGISTER_SP];
    uintptr_t slot =
        CALLS_PUSH_RETURN_ADDRESS ? top - sizeof top : frame->registers[REGISTER_FP] + sizeof top;
    lesson->is_broken |= lesson->steps++ && low != lesson->reached;
    lesson->reached = top;
    if (top <= lesson->frame)
        return;
    lesson->is_broken |= known->count == MEMO_FRAMES || slot < low || slot >= top || slot % sizeof top ||
                         slot - lesson->frame > UINT32_MAX;
    if (lesson->is_broken)
        return;
    known->offsets[known->count] = (uint32_t)(slot - lesson->frame);
    known->returns[known->count] = *(const uintptr_t *)slot;
    lesson->is_broken = (known->returns[known->count++] & RETURN_ADDRESS_MASK) != caller->address + 1;
}

uint64_t path_memo_learn(struct path_memo *memo, struct thread *thread, uintptr_t frame)
{
    uint64_t path = paths_of_wrapped_call(thread);
    struct memo_path *known = &memo->paths[memo->next];
    known->path = path;
    known->base = thread->path_base;
    known->generation = modules_generation;
    known->count = 0;
    struct memo_lesson lesson = {.known = known, .frame = frame};
    struct registers registers = {0};
    registers_capture(&registers);
    paths_visit_frames(thread, &registers, MEMO_FRAMES + OWN_FRAMES, note_return, &lesson);
    bool is_whole = path && known->count && !lesson.is_broken && lesson.steps < MEMO_FRAMES + OWN_FRAMES &&
                    frame >= thread->stack_low;
    memo->frames[memo->next] = is_whole ? frame : 0;
    memo->next = (memo->next + is_whole) % MEMO_PATHS;
    return path;
}
