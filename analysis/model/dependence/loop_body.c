#include "analysis/model/dependence/loop_body.h"

#include "analysis/base/numbers.h"
#include "analysis/model/dependence/dependences.h"
#include "analysis/model/dependence/loop_calls.h"
#include "analysis/model/dependence/sightings.h"

/* Every pair of accesses is compared. */
#define MAX_BODY_ACCESSES 1024
#define MAX_BODY_LOOPS 256

/* An instruction with this share of the accesses of a like one on its line is from a peeled trip or a
 * remainder loop. Its strides say nothing of the source. */
#define RARE_COPY_SHARE 0.125
#define SURE_COPY_SHARE 0.5 /* where its place or its stride says so too */

struct body_builder {
    struct report *report;
    struct loop_body *body;
    const struct program_loop *skipped;
    uint64_t home;                    /* the function in which places are wanted */
    unsigned after_line, before_line; /* only what lies between these counts there, unless the second is 0 */
};

static bool is_wanted(const struct body_builder *builder, const struct code_place *place)
{
    return !builder->before_line || (place->line > builder->after_line && place->line < builder->before_line);
}

/* An instruction that no sampled line and no burst caught has the object of all that is unnamed. */
static bool is_located(const struct access_group *group)
{
    return group->traced > 0 && (group->object->kind != OBJECT_OTHER || group->pattern != PATTERN_UNKNOWN);
}

/* The line at the edge of an array may count for the small blocks beside it. */
static bool is_stray(const struct access_group *group, const struct group_member *member)
{
    FOR_EACH_IN (group->loop->groups, struct access_group, other)
        FOR_EACH_ELEMENT (other->members, struct group_member, same)
            if (same->place.code == member->place.code && member->accesses < RARE_COPY_SHARE * same->accesses)
                return true;
    return false;
}

static bool is_rare_copy(const struct run *run, const struct access_group *group,
                         const struct group_member *member)
{
    const struct codes_row *code = FIND_ROW(run, codes, .code = member->place.code);
    bool is_peeled = code && code->loop && code->repeating_loop != code->loop;
    if (is_peeled && !(member->traits & TRAIT_WRITE))
        return true;
    FOR_EACH_IN (group->loop->groups, struct access_group, other) {
        if (other->object != group->object && is_located(group))
            continue;
        /* A remainder loop of a trip or two moves by whole rows. */
        bool is_remainder = other != group && group->strides[0].bytes == other->strides[1].bytes;
        double share = is_peeled || is_remainder ? SURE_COPY_SHARE : RARE_COPY_SHARE;
        FOR_EACH_ELEMENT (other->members, struct group_member, like)
            if (member->accesses < share * like->accesses && like->place.line == member->place.line &&
                (like->traits & TRAIT_WRITE || !(member->traits & TRAIT_WRITE)))
                return true;
    }
    return false;
}

/* Unoptimised code keeps the counters of loops on the stack. */
static bool is_on_line_of_loop(const struct program_loop *loop, const struct group_member *member)
{
    bool is_there = loop->is_loop && member->place.line == loop->place.line && loop->children->len > 0;
    FOR_EACH_IN (loop->children, struct program_loop, child)
        is_there |= member->place.line == child->place.line;
    return is_there && member->place.line;
}

static bool is_stack_scalar(const struct run *run, const struct access_group *group,
                            const struct group_member *member)
{
    bool may_move = group->pattern != PATTERN_UNKNOWN && group->strides[0].bytes != 0;
    bool is_element = group->strides[0].bytes == 0 && fabs(group->strides[1].bytes) > 0;
    const struct operations_row *operation = FIND_ROW(run, operations, .code = member->place.code);
    bool is_local = group->object->kind == OBJECT_STACK || member->traits & TRAIT_STACK ||
                    (!is_located(group) && (operation ? (operation->traits & OPERATION_LOCAL) != 0
                                                      : is_on_line_of_loop(group->loop, member)));
    return is_local && !may_move && !is_element;
}

/* Whether a function reads a variable that outlives it, and then writes it, as a generator does its seed. */
static bool keeps_state(struct report *report, const struct access_group *group)
{
    if (group->loop->is_loop)
        return false;
    uint64_t first_read = UINT64_MAX, first_write = UINT64_MAX;
    FOR_EACH_ELEMENT (group->members, const struct group_member, member) {
        if (member->traits & (TRAIT_STACK | TRAIT_CALL))
            continue;
        /* Unoptimised code has its own variables in the same group. */
        FOR_EACH_ELEMENT (dependences_forwardings(report, member->place.code), const struct forwarding,
                          forwarding)
            if (forwarding->store >= member->place.code &&
                memory_loop_of_code(report_memory(report), forwarding->store) == group->loop &&
                access_has_one_address(&(struct body_access){.group = group}))
                return true;
        first_read = member->traits & TRAIT_READ ? MIN(first_read, member->place.code) : first_read;
        first_write = member->traits & TRAIT_WRITE ? MIN(first_write, member->place.code) : first_write;
    }
    return first_write != UINT64_MAX && first_read <= first_write &&
           access_has_one_address(&(struct body_access){.group = group});
}

static void add_accesses(struct body_builder *builder, const struct program_loop *loop,
                         const struct code_place *call)
{
    struct loop_body *body = builder->body;
    FOR_EACH_IN (loop->groups, struct access_group, group) {
        body->has_effects |= call && keeps_state(builder->report, group);
        FOR_EACH_ELEMENT (group->members, struct group_member, member) {
            struct body_access access = {.group = group,
                                         .member = member,
                                         .code = member->place.code,
                                         .reads = member->traits & TRAIT_READ,
                                         .writes = member->traits & TRAIT_WRITE,
                                         .place = call ? *call : member->place};
            if (body->accesses->len == MAX_BODY_ACCESSES) {
                body->is_partial = true;
                return;
            }
            if (member->traits & (TRAIT_PREFETCH | TRAIT_CALL) || !is_wanted(builder, &access.place) ||
                is_stack_scalar(builder->report->run, group, member) ||
                is_rare_copy(builder->report->run, group, member) ||
                (group->object->kind == OBJECT_OTHER && is_stray(group, member)))
                continue;
            access.is_unlocated = !is_located(group);
            body->is_partial |= access.writes && access.is_unlocated;
            access.sampled_trips = sighted_trips(builder->report, access.code);
            g_array_append_val(body->accesses, access);
        }
    }
}

static void add_loop(struct body_builder *builder, const struct program_loop *loop,
                     const struct code_place *call);

static void add_function(struct body_builder *builder, uint64_t function, const struct code_place *call)
{
    const GPtrArray *loops = function_outermost_loops(builder->report, function);
    if (loops)
        FOR_EACH_IN (loops, struct program_loop, loop)
            add_loop(builder, loop, call);
}

static void add_loop(struct body_builder *builder, const struct program_loop *loop,
                     const struct code_place *call)
{
    struct loop_body *body = builder->body;
    if (loop == builder->skipped || g_ptr_array_find(body->loops, loop, NULL))
        return;
    if (body->loops->len == MAX_BODY_LOOPS) {
        body->is_partial = true;
        return;
    }
    g_ptr_array_add(body->loops, (void *)loop);
    if (loop->function == builder->home)
        call = NULL;
    add_accesses(builder, loop, call);
    FOR_EACH_IN (loop->children, struct program_loop, child)
        add_loop(builder, child, call);
    const GArray *calls = loop_calls(builder->report, loop);
    if (!calls)
        return;
    FOR_EACH_ELEMENT (calls, struct body_call, each) {
        struct code_place place = call ? *call : code_place_of(builder->report->run, each->site);
        if (!is_wanted(builder, &place))
            continue;
        body->has_effects |= each->kind == CALLEE_WITH_EFFECTS;
        body->is_partial |= each->kind == CALLEE_UNFOLLOWED;
        if (each->kind == CALLEE_PROGRAM)
            add_function(builder, each->function, &place);
    }
}

static struct body_builder start_body(struct report *report, uint64_t home)
{
    struct loop_body *body = g_new0(struct loop_body, 1);
    body->accesses = g_array_new(FALSE, FALSE, sizeof(struct body_access));
    body->loops = g_ptr_array_new();
    return (struct body_builder){.report = report, .body = body, .home = home};
}

struct loop_body *loop_body_create(struct report *report, const struct program_loop *loop,
                                   const struct program_loop *skipped)
{
    struct body_builder builder = start_body(report, loop->function);
    builder.skipped = skipped;
    add_loop(&builder, loop, NULL);
    return builder.body;
}

static unsigned loop_last_line(struct report *report, const struct program_loop *loop)
{
    const struct loops_row *row = loop->is_loop ? FIND_ROW(report->run, loops, .loop = loop->code) : NULL;
    return row ? (unsigned)row->last_line : 0;
}

bool loop_holds_line(struct report *report, const struct program_loop *loop, const struct code_place *place)
{
    return place->line && place->line >= loop->place.line && place->line <= loop_last_line(report, loop) &&
           g_str_equal(place->file, loop->place.file);
}

struct loop_body *loop_body_between(struct report *report, const struct program_loop *first,
                                    const struct program_loop *second)
{
    struct body_builder builder = start_body(report, first->function);
    builder.after_line = loop_last_line(report, first);
    builder.before_line = second->place.line;
    if (first->function == second->function && g_str_equal(first->place.file, second->place.file) &&
        builder.after_line && builder.after_line < builder.before_line)
        add_function(&builder, first->function, NULL);
    return builder.body;
}

void loop_body_destroy(struct loop_body *body)
{
    g_array_unref(body->accesses);
    g_ptr_array_unref(body->loops);
    g_free(body);
}
