#include "libcollect/fingerprint/pace.h"

#include "libcollect/kernel.h"
#include "libcollect/memory.h"
#include "libcollect/sampler/paths.h"
#include "libcollect/sampler/unwind/eh_frame.h"
#include "libcollect/sampler/unwind/unwind.h"

#include <stdlib.h>
#include <sys/param.h>

/* The outermost frames are watched: their registers, and the words nearest to their return address. Words
 * have 32 bits, since an index may have no more, and the low half of a pointer moves as the whole does. */
#define FRAMES 24
#define STACK_WORDS 128
#define WORDS (REGISTER_COUNT + STACK_WORDS)
#define DEEPEST_WALK 128

/* A word's native pace is a mean over about ten ticks. It needs three, which differ by little more than
 * rounding to whole steps explains. */
#define MEMORY 0.9F
#define FEWEST_TICKS 2.5F
#define LARGEST_VARIATION 0.15F
#define ROUNDING_VARIANCE 0.25F

/* For the same reason its pace in windows is a mean over as many of them as hold this many steps. */
#define FEWEST_STEPS 12
#define ENOUGH_STEPS 40

#define LEAST_WORK_NS 500000

struct snapshot {
    uintptr_t top, return_address; /* tell one frame from another */
    uintptr_t pc;
    uint32_t registers[REGISTER_COUNT];
    unsigned stack_words;
};

/* Fading sums over ticks. */
struct gauge {
    float ticks, ns, distance, squares_per_ns; /* outside windows */
    float window_ns, window_distance;
    uint32_t step; /* the greatest common divisor of all its moves */
};

struct watched_frame {
    uintptr_t top, return_address;
    uint32_t values[WORDS];
    int8_t directions[WORDS]; /* 0 for a word that stands still, whose gauge is not in use */
    struct gauge gauges[WORDS];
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
    uintptr_t pc; /* in the frame at hand */
    struct pace_readings readings;
};

struct pace *pace_create(const void *memory_owner)
{
    return memory_map_spare(sizeof(struct pace), memory_owner);
}

static void note_frame(void *data, const struct frame *unwound, const struct frame *caller)
{
    const uintptr_t *registers = unwound->registers, top = caller->registers[REGISTER_SP];
    struct pace *pace = data;
    struct snapshot *frame = &pace->walk[pace->walked++ % FRAMES];
    frame->top = top;
    frame->return_address = caller->address;
    frame->pc = unwound->address;
    uintptr_t low = MAX(registers[REGISTER_SP], top - STACK_WORDS * sizeof(uint32_t));
    /* The program may have protected a page of its frame, but not that of the return address. */
    uintptr_t page = (top - 1) / PAGE_BYTES * PAGE_BYTES;
    if (low < page && !kernel_can_read(low))
        low = page;
    frame->stack_words = (top - low) / sizeof(uint32_t);
    for (int i = 0; i < REGISTER_COUNT; i++)
        frame->registers[i] = (uint32_t)registers[i];
}

static uint32_t common_divisor(uint32_t a, uint32_t b)
{
    while (b) {
        uint32_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

static bool is_steady(const struct gauge *gauge)
{
    if (gauge->ticks < FEWEST_TICKS)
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
        tick->readings.list[tick->readings.count++] =
            (struct pace_reading){function.start, function.start + function.code_bytes, steps, speed};
}

static void follow_window(struct gauge *gauge, uint32_t distance, struct tick *tick)
{
    float kept = 1 - (float)MIN(distance / gauge->step, ENOUGH_STEPS) / ENOUGH_STEPS;
    gauge->window_ns = kept * gauge->window_ns + tick->work_ns;
    gauge->window_distance = kept * gauge->window_distance + (float)distance;
    if (gauge->window_distance >= FEWEST_STEPS * (float)gauge->step && is_steady(gauge))
        add_reading(tick, distance / gauge->step,
                    gauge->window_distance / gauge->window_ns * gauge->ns / gauge->distance);
}

static void follow_gauge(struct gauge *gauge, uint32_t distance, struct tick *tick)
{
    float moved = (float)distance;
    gauge->step = common_divisor(distance, gauge->step);
    if (tick->kind == PACE_NATIVE) {
        gauge->ticks = MEMORY * gauge->ticks + 1;
        gauge->ns = MEMORY * gauge->ns + tick->work_ns;
        gauge->distance = MEMORY * gauge->distance + moved;
        gauge->squares_per_ns = MEMORY * gauge->squares_per_ns + moved * moved / tick->work_ns;
    } else if (tick->kind == PACE_COUNTED && gauge->step) {
        follow_window(gauge, distance, tick);
    }
}

/* A word that turns back has begun a new loop, or is no counter. One that rests outside windows is too slow.
 */
static void follow_word(struct watched_frame *frame, unsigned word, uint32_t value, struct tick *tick)
{
    int32_t move = (int32_t)(value - frame->values[word]);
    int8_t direction = (int8_t)((move > 0) - (move < 0));
    if (!move && !frame->directions[word])
        return;
    frame->values[word] = value;
    if (direction == frame->directions[word] || (!move && tick->kind != PACE_NATIVE)) {
        follow_gauge(&frame->gauges[word], (uint32_t)labs(move), tick);
    } else {
        frame->directions[word] = direction;
        frame->gauges[word] = (struct gauge){0};
    }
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
            __builtin_memset(frame->directions, 0, sizeof frame->directions);
            known = 0;
        }
        follow_frame(frame, now, &tick);
    }
    return tick.readings;
}
