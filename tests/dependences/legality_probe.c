/* Prints, as CSV, every answer of legality.h for each innermost loop in a profile. */
#include "analysis/model/dependence/dependences.h"
#include "analysis/model/dependence/legality.h"
#include "profile/file/profile_file.h"

#include <stdio.h>

static const char *const verdicts[] = {"unseen", "seemingly", "adapted", "not"};

static bool is_probed(const struct program_loop *loop)
{
    return loop->is_loop && !loop->in_library && loop->children->len == 0;
}

static const struct program_loop *next_loop(const struct memory *memory, const struct program_loop *first)
{
    const struct program_loop *next = NULL;
    FOR_EACH_IN (memory->loops, struct program_loop, loop)
        if (is_probed(loop) && loop->function == first->function && loop->place.line > first->place.line &&
            (!next || loop->place.line < next->place.line))
            next = loop;
    return next;
}

/* The most that any load gets from a store of the loop. */
static void print_forwarding(struct report *report, const struct program_loop *loop)
{
    struct forwarding most = {0};
    FOR_EACH_IN (loop->groups, struct access_group, group)
        FOR_EACH_ELEMENT (group->members, struct group_member, member)
            FOR_EACH_ELEMENT (dependences_forwardings(report, member->place.code), struct forwarding, each)
                if (each->share > most.share &&
                    memory_loop_of_code(report_memory(report), each->store) == loop)
                    most = *each;
    printf(",%.2f,%u", most.share, most.back);
}

/* Of what is walked with the longest stride, before the loop around. */
static void print_copy(struct report *report, const struct program_loop *loop)
{
    const struct access_group *column = NULL;
    FOR_EACH_IN (loop->groups, struct access_group, group)
        if (group->reads > 0 && group->strides[0].bytes > (column ? column->strides[0].bytes : 0))
            column = group;
    printf(",%s", column ? verdicts[legality_of_copy(report, column, loop->parent).verdict] : "");
}

static void print_loop(struct report *report, const struct program_loop *loop)
{
    const struct program_loop *parent = loop->parent, *root = loop;
    while (root->parent)
        root = root->parent;
    printf("%s,%u", loop->place.function, loop->place.line);
    print_forwarding(report, loop);
    struct vector_legality vectors = legality_of_vectors(report, loop);
    printf(",%s,%g,%d,%d", verdicts[vectors.legality.verdict], vectors.distance_trips,
           vectors.invariant != NULL, vectors.accumulator != NULL);
    struct interchange_legality swap = legality_of_interchange(report, loop, parent);
    printf(",%s,%u,%u,%d", verdicts[swap.legality.verdict], swap.lines_before[0], swap.lines_after[0],
           swap.reorders_sum);
    swap = legality_of_interchange(report, loop, parent ? parent->parent : NULL);
    struct rows_legality rows = legality_of_rows_together(report, loop);
    printf(",%s,%s,%g", verdicts[swap.legality.verdict], verdicts[rows.legality.verdict], rows.lag);
    struct blocking_legality blocking = legality_of_blocking(report, loop, root);
    printf(",%s,%g", verdicts[blocking.legality.verdict], blocking.reach_bytes);
    struct fusion_legality fusion = legality_of_fusion(report, loop, next_loop(report_memory(report), loop));
    printf(",%s,%g,%d", verdicts[fusion.legality.verdict], fusion.lag, fusion.is_in_rows);
    print_copy(report, loop);
    putchar('\n');
}

int main(int argc, char **argv)
{
    g_autoptr(GError) error = NULL;
    struct profile *profile = argc == 2 ? profile_read(argv[1], &error) : NULL;
    if (!profile) {
        fprintf(stderr, "%s\n", error ? error->message : "usage: legality_probe PROFILE");
        return 1;
    }
    struct report *report = report_create();
    report->runs = profile->runs;
    report->run = profile->runs->pdata[0];
    puts("function,line,forwarded,back,vectors,distance,invariant,accumulator,interchange,before,after,"
         "reorders,"
         "third,rows,rows_lag,blocking,reach,fusion,lag,in_rows,copy");
    FOR_EACH_IN (report_memory(report)->loops, struct program_loop, loop)
        if (is_probed(loop))
            print_loop(report, loop);
    report_destroy(report);
    profile_destroy(profile);
    return 0;
}
