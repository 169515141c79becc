/* Whether two loops can become one, and how far the second must trail. The loops are lined up by the
 * elements that they store. */
#include "analysis/base/numbers.h"
#include "analysis/model/dependence/carried_values.h"
#include "analysis/model/dependence/objections.h"
#include "analysis/model/dependence/sightings.h"

/* A lag of more than this share of an array comes from two arrays in one block of memory. */
#define MAX_LAG_SHARE 0.25

/* Of a row length that comes from counts. */
#define COUNTED_ROW_ERROR 0.2

struct fused_loop {
    struct report *report;
    struct loop_body *body;
    struct carried_values carried;
    bool is_first;
};

static double direction_of(const struct body_access *access)
{
    return access->group->strides[0].bytes < 0 ? -1 : 1;
}

/* How far an access is ahead of the loop's stores: of the hindmost if in the first loop, by where it starts,
 * and of the foremost in the second, by where it ends. That cancels unrolling and the width of vectors. A
 * loop without stores may be anywhere among its loads. NAN if it keeps pace with none. */
static double lead_bytes(const struct fused_loop *loop, const struct body_access *access)
{
    bool has_store = body_moving_store(loop->body) != NULL;
    double lead = NAN, direction = direction_of(access);
    FOR_EACH_ACCESS (loop->body, mark) {
        if (!access_moves(mark) || (has_store ? !mark->writes : mark->group->object != access->group->object))
            continue;
        double gap = sighted_offset_gap_bytes(loop->report, access->code, mark->code);
        if (loop->is_first == (direction < 0))
            gap += (double)access->member->access_bytes - mark->member->access_bytes;
        gap *= direction;
        /* Stores a trip or more apart leave open which is at the loop's index, so take the worse. */
        bool is_copy = fabs(gap - lead) < fabs(mark->group->strides[0].bytes);
        lead = loop->is_first == is_copy ? fmax(lead, gap) : fmin(lead, gap);
    }
    return lead;
}

static bool walk_alike(struct report *report, const struct body_access *a, const struct body_access *b)
{
    const struct stride *x = a->group->strides, *y = b->group->strides;
    double steps = access_source_step_bytes(report, a) / access_source_step_bytes(report, b);
    bool are_dense = group_step_bytes(a->group) <= a->member->access_bytes &&
                     group_step_bytes(b->group) <= b->member->access_bytes;
    bool have_rows =
        a->group->loop->parent && b->group->loop->parent && !access_joins_rows(a) && !access_joins_rows(b);
    return access_moves(a) && access_moves(b) && direction_of(a) == direction_of(b) &&
           (steps == 1 || are_dense) && !(have_rows && islessgreater(x[1].bytes, y[1].bytes));
}

/* As a matrix product does with its vector, which must be complete by then. */
static bool is_swept_for_each_row(const struct fused_loop *loop, const struct body_access *access)
{
    const struct stride *strides = access->group->strides;
    FOR_EACH_ACCESS (loop->body, other)
        if (strides[1].bytes == 0 && access_moves(other) &&
            (fabs(other->group->strides[1].bytes) > 0 ||
             (!strides[0].trips_is_lower_bound && access_joins_rows(other) && !access_joins_rows(access))))
            return true;
    return false;
}

static void set_lag(struct report *report, struct fusion_legality *result, const struct body_access *access,
                    double lag_bytes)
{
    const struct stride *strides = access->group->strides;
    bool is_counted = access_joins_rows(access) || none_or_unknown(fabs(strides[1].bytes));
    double row_bytes =
        is_counted ? fabs(strides[0].bytes) * access_trips_per_run(access) : fabs(strides[1].bytes);
    result->is_in_rows = lag_bytes > row_bytes / 2 && access->group->loop->parent;
    result->lag = result->is_in_rows ? ceil(lag_bytes / row_bytes - (is_counted ? COUNTED_ROW_ERROR : 0))
                                     : ceil(lag_bytes / access_source_step_bytes(report, access));
}

static void check_arrays(struct fusion_legality *result, const struct fused_loop *first,
                         const struct fused_loop *second)
{
    struct report *report = first->report;
    double most_bytes = 0;
    FOR_EACH_ACCESS (first->body, early) {
        double early_lead = lead_bytes(first, early);
        if (!early->writes)
            early_lead -= first->carried.delayed * access_source_step_bytes(report, early);
        FOR_EACH_ACCESS (second->body, late) {
            if (!(early->writes || late->writes) || !accesses_share_array(early, late))
                continue;
            const struct body_access *reader = early->writes ? late : early,
                                     *writer = early->writes ? early : late;
            double lag_bytes = lead_bytes(second, late) - early_lead;
            bool is_known = early->group->pattern != PATTERN_UNKNOWN &&
                            late->group->pattern != PATTERN_UNKNOWN &&
                            object_is_one_array(early->group->object);
            if (!walk_alike(report, early, late) || is_swept_for_each_row(first, early) ||
                is_swept_for_each_row(second, late))
                legality_object(&result->legality, is_known ? LEGAL_NOT : LEGAL_UNSEEN, reader, writer);
            else if (!is_known ||
                     at_least_or_unknown(fabs(lag_bytes), MAX_LAG_SHARE * early->group->object->bytes))
                legality_object(&result->legality, LEGAL_UNSEEN, reader, writer);
            else if (lag_bytes > most_bytes) {
                most_bytes = lag_bytes;
                set_lag(report, result, late, lag_bytes);
                legality_object(&result->legality, LEGAL_IF_ADAPTED, reader, writer);
            }
        }
    }
}

/* Which value an operand is cannot be seen, so any that the second loop holds fixed may be the sum. */
static enum legal judge_finished_sum(const struct fused_loop *first, const struct fused_loop *second)
{
    bool has_fixed_operand = second->carried.has_fixed_operand;
    FOR_EACH_ACCESS (second->body, access)
        has_fixed_operand |= access->reads && access_stands_still(access);
    if (!body_moving_store(first->body))
        return has_fixed_operand || body_moving_store(second->body) ? LEGAL_NOT : LEGAL_UNSEEN;
    return first->carried.has_sum && !first->carried.recurrence && has_fixed_operand ? LEGAL_NOT
                                                                                     : LEGAL_SEEMINGLY;
}

/* Such as the update of a boundary. */
static void check_statements_between(struct legality *legality, const struct loop_body *between,
                                     const struct loop_body *body)
{
    FOR_EACH_ACCESS (between, outside)
        FOR_EACH_ACCESS (body, inside)
            if ((outside->writes || inside->writes) && accesses_share_array(outside, inside))
                legality_object(legality, LEGAL_NOT, outside->writes ? inside : outside,
                                outside->writes ? outside : inside);
}

/* Counts miss a call that runs as seldom as a loop starts, such as one that reads a clock. */
static bool has_call_between(struct report *report, const struct program_loop *first,
                             const struct program_loop *second)
{
    const struct loops_row *own = FIND_ROW(report->run, loops, .loop = first->code);
    uint64_t after = own ? own->last_line : 0;
    if (first->function != second->function || !after)
        return false;
    FOR_EACH_ROW (report->run, operations, row) {
        const struct codes_row *code =
            row->kind == OPERATION_CALL ? FIND_ROW(report->run, codes, .code = row->code) : NULL;
        if (!code || code->function != first->function)
            continue;
        const struct inlined_frames_row *frame, own_frame = {.file = code->file, .line = code->line};
        for (uint64_t depth = 0;
             (frame = FIND_ROW(report->run, inlined_frames, .code = row->code, .depth = depth)) || !depth;
             depth++) {
            frame = frame ? frame : &own_frame;
            if (frame->line > after && frame->line < second->place.line && frame->file == own->file)
                return true;
        }
    }
    return false;
}

struct fusion_legality legality_of_fusion(struct report *report, const struct program_loop *first,
                                          const struct program_loop *second)
{
    struct fusion_legality result = {0};
    if (!loop_was_traced(first) || !loop_was_traced(second))
        return result;
    result.legality.verdict = LEGAL_SEEMINGLY;
    g_autoptr(LoopBody) first_body = loop_body_create(report, first, NULL);
    g_autoptr(LoopBody) second_body = loop_body_create(report, second, NULL);
    g_autoptr(LoopBody) between = loop_body_between(report, first, second);
    struct fused_loop early = {report, first_body, carried_values_of(report, first, first_body), true};
    struct fused_loop late = {report, second_body, carried_values_of(report, second, second_body), false};
    legality_check_body(&result.legality, first_body);
    legality_check_body(&result.legality, second_body);
    legality_check_body(&result.legality, between);
    if (!early.carried.is_known)
        legality_object(&result.legality, LEGAL_UNSEEN, NULL, NULL);
    check_arrays(&result, &early, &late);
    check_statements_between(&result.legality, between, second_body);
    /* At the edge of its share, a thread would trail into elements that another has yet to compute. */
    const struct functions_row *function = FIND_ROW(report->run, functions, .function = second->function);
    if (result.lag > 0 && function && function->is_outlined)
        result.legality.verdict = LEGAL_NOT;
    if (function && !function->is_outlined && has_call_between(report, first, second))
        legality_object(&result.legality, LEGAL_NOT, NULL, NULL);
    legality_object(&result.legality, judge_finished_sum(&early, &late), NULL, NULL);
    return result;
}

bool legality_allows_joining(struct report *report, const GPtrArray *fused, const struct program_loop *next)
{
    struct fusion_legality result = legality_of_fusion(report, fused->pdata[fused->len - 1], next);
    g_autoptr(LoopBody) next_body = loop_body_create(report, next, NULL);
    struct fused_loop late = {report, next_body, carried_values_of(report, next, next_body), false};
    for (guint i = 0; i + 1 < fused->len && result.legality.verdict == LEGAL_SEEMINGLY; i++) {
        g_autoptr(LoopBody) body = loop_body_create(report, fused->pdata[i], NULL);
        g_autoptr(LoopBody) between = loop_body_between(report, fused->pdata[i], fused->pdata[i + 1]);
        struct fused_loop early = {report, body, carried_values_of(report, fused->pdata[i], body), true};
        check_arrays(&result, &early, &late);
        check_statements_between(&result.legality, between, next_body);
        legality_object(&result.legality, judge_finished_sum(&early, &late), NULL, NULL);
    }
    return result.legality.verdict == LEGAL_SEEMINGLY;
}
