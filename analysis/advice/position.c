#include "analysis/advice/position.h"

#include "analysis/base/numbers.h"
#include "analysis/model/run/names.h"

#define MAX_POSITION_DEPTH 256

struct position_frame {
    const struct codes_row *code;
    uint64_t file, line;
};

struct order_position {
    const struct run *run;
    GArray *frames; /* outermost first */
    guint own;      /* the first frame in the function that holds the code */
    bool has_calls;
};

static const struct position_frame *frame_at(const struct order_position *position, guint index)
{
    return &g_array_index(position->frames, struct position_frame, index);
}

/* Returns the frames added. */
static guint prepend_frames(struct order_position *position, uint64_t code)
{
    const struct run *run = position->run;
    const struct codes_row *row = FIND_ROW(run, codes, .code = code);
    if (!row || place_of_code(run, code).module_kind != MODULE_PROGRAM)
        return 0;
    guint depth = 0;
    for (const struct inlined_frames_row *inlined;
         (inlined = FIND_ROW(run, inlined_frames, .code = code, .depth = depth)); depth++)
        g_array_insert_vals(position->frames, depth,
                            &(struct position_frame){row, inlined->file, inlined->line}, 1);
    if (depth == 0)
        g_array_prepend_vals(position->frames, &(struct position_frame){row, row->file, row->line}, 1);
    return MAX(depth, 1);
}

struct order_position *position_create(const struct run *run, uint64_t code, uint64_t path)
{
    struct order_position *position = g_new(struct order_position, 1);
    *position =
        (struct order_position){run, g_array_new(FALSE, FALSE, sizeof(struct position_frame)), 0, path != 0};
    guint own_frames = prepend_frames(position, code);
    const struct paths_row *row;
    for (int calls = 0; calls < MAX_POSITION_DEPTH && path && (row = FIND_ROW(run, paths, .path = path));
         calls++) {
        guint added = prepend_frames(position, row->code);
        own_frames = own_frames ? own_frames : added;
        path = row->parent;
    }
    position->own = position->frames->len - own_frames;
    return position;
}

void position_destroy(struct order_position *position)
{
    if (!position)
        return;
    g_array_unref(position->frames);
    g_free(position);
}

static int order_from(const struct order_position *a, guint i, const struct order_position *b, guint j)
{
    int by_address = 0;
    for (; i < a->frames->len && j < b->frames->len; i++, j++) {
        const struct position_frame *x = frame_at(a, i), *y = frame_at(b, j);
        /* One call can lead to two functions if the first ends by jumping to the second. */
        if (x->code->function != y->code->function)
            return by_address || i == 0 ? by_address : (i >= a->own) - (j >= b->own);
        if (x->line && y->line && x->file == y->file && x->line != y->line)
            return compare_integers(x->line, y->line);
        by_address = by_address ? by_address : compare_integers(x->code->code, y->code->code);
        if (by_address && !(x->line && y->line))
            break;
    }
    return by_address;
}

int position_order(const struct order_position *a, const struct order_position *b)
{
    if (a->frames->len == 0 || b->frames->len == 0)
        return 0;
    if (frame_at(a, a->own)->code->function == frame_at(b, b->own)->code->function)
        return order_from(a, a->own, b, b->own);
    return a->has_calls && b->has_calls ? order_from(a, 0, b, 0) : 0;
}

bool position_is_between(const struct order_position *middle, const struct order_position *a,
                         const struct order_position *b)
{
    return position_order(a, middle) < 0 && position_order(middle, b) < 0;
}

uint64_t position_calling_loop(const struct order_position *position)
{
    for (guint i = position->own; i-- > 0;)
        if (frame_at(position, i)->code->loop)
            return frame_at(position, i)->code->loop;
    return 0;
}

bool position_is_inside(const struct order_position *position, uint64_t loop)
{
    for (guint i = 0; i < position->frames->len; i++) {
        const struct loops_row *row =
            FIND_ROW(position->run, loops, .loop = frame_at(position, i)->code->loop);
        for (int depth = 0; row && depth < MAX_POSITION_DEPTH; depth++) {
            if (row->loop == loop)
                return true;
            row = row->parent ? FIND_ROW(position->run, loops, .loop = row->parent) : NULL;
        }
    }
    return false;
}

uint64_t position_user_call(const struct order_position *position)
{
    for (guint i = position->own; i-- > 0;) {
        const struct codes_row *code = frame_at(position, i)->code;
        if (code->line && !code->in_system)
            return code->code;
    }
    return 0;
}
