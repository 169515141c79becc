#include "libcollect/fingerprint/counts/pace.h"

#include "common/divisor.h"
#include "libcollect/base/kernel.h"
#include "libcollect/base/memory.h"
#include "libcollect/paths/paths.h"
#include "libcollect/unwind/eh_frame.h"
#include "libcollect/unwind/unwind.h"

#include <stdlib.h>
#include <sys/param.h>

/* The outermost frames are watched: their registers, and the words nearest to their return address. Words
 * have 32 bits, since an index may have no more, and the low half of a pointer moves as the whole does. */
#define FRAMES 24
#define STACK_WORDS 128
#define WATCHED_WORDS (REGISTER_COUNT + STACK_WORDS)
#define DEEPEST_WALK 128

/* A word's native pace is a mean over about ten ticks. It needs three, or nine if the word has turned, which
 * differ by little more than rounding to whole steps explains. */
#define GAUGE_DECAY 0.9F
#define FEWEST_TICKS 2.5F
#define FEWEST_TURNING_TICKS 6
#define LARGEST_VARIATION 0.15F
#define ROUNDING_VARIANCE 0.25F

/* For the same reason its pace in windows is a mean over as many of them as hold this many steps. */
#define FEWEST_STEPS 12
#define SETTLING_STEPS 40

/* A word may serve several loops of a function, each with its own pace. A window counts for it only this near
 * to where native ticks have found the function. */
#define SAME_LOOP_BYTES 64

#define LEAST_WORK_NS 500000

struct snapshot {
    uintptr_t top, return_address; /* tell one frame from another */
    uintptr_t pc;
    uint32_t registers[REGISTER_COUNT];
    unsigned stack_words;
};

/* Fading sums over the ticks at which a word had moved one way. */
struct gauge {
    float ticks, ns, distance, squares_per_ns; /* outside windows */
    float window_ns, window_distance;
    uint32_t step;            /* the greatest common divisor of all its moves */
    uint32_t low_pc, high_pc; /* where native ticks have found its frame, by the low bits */
};

struct watched_frame {
    uintptr_t top, return_address;
    uint32_t values[WATCHED_WORDS];
    bool is_moving[WATCHED_WORDS]; /* else its gauges are not in use */
    struct gauge gauges[WATCHED_WORDS]
                       [2]; /* down and up: it counts one way, and goes back when its loop begins anew */
};

struct pace {
    unsigned frame_count;
    unsigned walked;
    struct snapshot walk[FRAMES]; /* a ring, so that the last of a walk remain */
    struct watched_frame frames[FRAMES];
};

struct tick {
    enum pace_kind kind;
    float work_ns;
    uintptr_t pc;    /* in the frame at hand */
    bool has_turned; /* the word at hand */
    struct pace_readings readings;
};

struct pace *pace_create(const void *memory_owner)
{
    return memory_map_spare(sizeof(struct pace), memory_owner);
}

static void note_frame(void *data, const struct stack_frame *unwound, const struct stack_frame *caller)
{
    const uintptr_t *registers = unwound->registers, top = caller->registers[REGISTER_SP];
    struct pace *pace = data;
    struct snapshot *frame = &pace->walk[pace->walked++ % FRAMES];
    frame->top = top;
    frame->return_address = caller->address;
    frame->pc = unwound->address;
    uintptr_t low = MAX(registers[REGISTER_SP], top - STACK_WORDS * sizeof(uint32_t));
    /* The program may have protected a page of its frame, but not that of the return address. */
    uintptr_t page = (top - 1) / SMALLEST_PAGE_BYTES * SMALLEST_PAGE_BYTES;
    if (low < page && !kernel_can_read(low))
        low = page;
    frame->stack_words = (top - low) / sizeof(uint32_t);
    for (int i = 0; i < REGISTER_COUNT; i++)
        frame->registers[i] = (uint32_t)registers[i];
}

static bool is_steady(const struct gauge *gauge, bool has_turned)
{
    if (gauge->ticks < (has_turned ? FEWEST_TURNING_TICKS : FEWEST_TICKS))
        return false;
    float variance = gauge->squares_per_ns / gauge->distance * gauge->ns / gauge->distance - 1;
    float step = (float)gauge->step * gauge->ticks / gauge->distance;
    return variance * gauge->ticks / (gauge->ticks - 1) <
           LARGEST_VARIATION * LARGEST_VARIATION + ROUNDING_VARIANCE * step * step;
}

static void add_reading(struct tick *tick, int64_t steps, double speed)
{
    const struct module *module = modules_find_known(tick->pc);
    struct frame_description function;
    if (tick->readings.count < PACE_READINGS && module && eh_frame_find(module, tick->pc, &function))
        tick->readings.list[tick->readings.count++] = (struct pace_reading){
            function.start, function.start + function.code_bytes, steps, speed, tick->has_turned};
}

static void follow_window(struct gauge *gauge, uint32_t distance, struct tick *tick)
{
    float kept = 1 - (float)MIN(distance / gauge->step, SETTLING_STEPS) / SETTLING_STEPS;
    gauge->window_ns = kept * gauge->window_ns + tick->work_ns;
    gauge->window_distance = kept * gauge->window_distance + (float)distance;
    if (gauge->window_distance >= FEWEST_STEPS * (float)gauge->step && is_steady(gauge, tick->has_turned))
        add_reading(tick, distance / gauge->step,
                    gauge->window_distance / gauge->window_ns * gauge->ns / gauge->distance);
}

static void follow_gauge(struct gauge *gauge, uint32_t distance, struct tick *tick)
{
    float moved = (float)distance;
    uint32_t pc = (uint32_t)tick->pc;
    gauge->step = (uint32_t)common_divisor(distance, gauge->step);
    if (tick->kind == PACE_NATIVE) {
        gauge->low_pc = gauge->ticks > 0 ? MIN(gauge->low_pc, pc) : pc;
        gauge->high_pc = MAX(gauge->high_pc, pc);
        gauge->ticks = GAUGE_DECAY * gauge->ticks + 1;
        gauge->ns = GAUGE_DECAY * gauge->ns + tick->work_ns;
        gauge->distance = GAUGE_DECAY * gauge->distance + moved;
        gauge->squares_per_ns = GAUGE_DECAY * gauge->squares_per_ns + moved * moved / tick->work_ns;
    } else if (tick->kind == PACE_COUNTED && gauge->step && gauge->ticks > 0 &&
               pc + SAME_LOOP_BYTES >= gauge->low_pc && pc <= gauge->high_pc + SAME_LOOP_BYTES) {
        follow_window(gauge, distance, tick);
    }
}

/* A word that rests from one native tick to the next is too slow, or its loop has ended. */
static void follow_word(struct watched_frame *frame, unsigned word, uint32_t value, struct tick *tick)
{
    int32_t move = (int32_t)(value - frame->values[word]);
    if (!move && !frame->is_moving[word])
        return;
    struct gauge *gauges = frame->gauges[word];
    frame->values[word] = value;
    if (!frame->is_moving[word] || (!move && tick->kind == PACE_NATIVE)) {
        frame->is_moving[word] = move != 0;
        gauges[0] = gauges[1] = (struct gauge){0};
        return;
    }
    tick->has_turned = gauges[0].step && gauges[1].step;
    if (move <= 0)
        follow_gauge(&gauges[0], (uint32_t)labs(move), tick);
    if (move >= 0)
        follow_gauge(&gauges[1], (uint32_t)move, tick);
}

static void follow_frame(struct watched_frame *frame, const struct snapshot *now, struct tick *tick)
{
    const uint32_t *stack = (const uint32_t *)now->top;
    tick->pc = now->pc;
    for (unsigned word = 0; word < REGISTER_COUNT; word++)
        follow_word(frame, word, now->registers[word], tick);
    for (unsigned word = 0; word < now->stack_words; word++)
        follow_word(frame, REGISTER_COUNT + word, *--stack, tick);
}

struct pace_readings pace_read(struct pace *pace, struct thread *thread, const struct registers *registers,
                               enum pace_kind kind, double work_ns)
{
    struct tick tick = {.kind = work_ns < LEAST_WORK_NS ? PACE_MIXED : kind, .work_ns = (float)work_ns};
    pace->walked = 0;
    paths_visit_frames(thread, registers, DEEPEST_WALK, note_frame, pace);
    unsigned known = pace->frame_count;
    pace->frame_count = MIN(pace->walked, FRAMES);
    for (unsigned i = 0; i < pace->frame_count; i++) {
        const struct snapshot *now = &pace->walk[(pace->walked - 1 - i) % FRAMES];
        struct watched_frame *frame = &pace->frames[i];
        if (i >= known || frame->top != now->top || frame->return_address != now->return_address) {
            frame->top = now->top;
            frame->return_address = now->return_address;
            __builtin_memset(frame->is_moving, 0, sizeof frame->is_moving);
            known = 0;
        }
        follow_frame(frame, now, &tick);
    }
    return tick.readings;
}
