/* Issues that share an edit, and the order of the list. */
#include "analysis/advice/folding.h"
#include "tests/lib/unit.h"

#include <string.h>

#define EXACTLY 1e-9

static const struct issue_kind kind = {.name = "made-up"};

static void destroy_issue(void *data)
{
    struct issue *issue = data;
    issue_place_set(&issue->place, NULL, NULL, NULL, 0);
    g_string_free(issue->evidence, TRUE);
    g_string_free(issue->advice, TRUE);
    g_free(issue->edit);
    g_free(issue);
}

static GPtrArray *no_issues(void)
{
    return g_ptr_array_new_with_free_func(destroy_issue);
}

/* Its range is from half of the gain to one and a half. */
static struct issue *add(GPtrArray *issues, unsigned line, const char *edit, double gain)
{
    struct issue *issue = issue_add(&(struct issue_list){issues}, &kind, gain);
    issue_place_set(&issue->place, NULL, "step", "src/flow.c", line);
    issue->gain_low = gain / 2;
    issue->gain_high = 1.5 * gain;
    issue->edit = g_strdup(edit);
    return issue;
}

static struct issue *at(const GPtrArray *issues, guint index)
{
    return issues->pdata[index];
}

static void the_largest_issue_of_an_edit_speaks_for_all(void)
{
    g_autoptr(GPtrArray) issues = no_issues();
    struct issue *small = add(issues, 10, "split", 0.1), *large = add(issues, 20, "split", 0.3),
                 *other = add(issues, 30, "pad", 0.2), *own = add(issues, 40, NULL, 0.05),
                 *too = add(issues, 50, NULL, 0.02);
    small->cache_bytes = large->cache_bytes = 1 << 20;
    small->fetches = small->saved_fetches = 100;
    large->fetches = large->saved_fetches = 500;
    folding_join_edits(issues);
    CU_ASSERT_DOUBLE_EQUAL(large->gain, 0.4, EXACTLY);
    CU_ASSERT(large->gain_low < 0.4 && large->gain_low >= 0.2 - EXACTLY && large->gain_high > 0.4);
    CU_ASSERT(large->fetches == 600 && large->saved_fetches == 600);
    CU_ASSERT_PTR_NOT_NULL(strstr(large->evidence->str, "flow.c:10"));
    CU_ASSERT(small->gain == 0 && other->gain == 0.2 && own->gain == 0.05 && too->gain == 0.02);
    CU_ASSERT_EQUAL(other->evidence->len, 0);
}

static void fetches_into_different_caches_do_not_add_up(void)
{
    g_autoptr(GPtrArray) issues = no_issues();
    struct issue *near = add(issues, 10, "split", 0.1), *far = add(issues, 20, "split", 0.3);
    near->cache_bytes = 1 << 15;
    far->cache_bytes = 1 << 25;
    near->fetches = far->fetches = 100;
    folding_join_edits(issues);
    CU_ASSERT(near->gain == 0 && far->fetches == 100);
}

static void copies_of_one_line_are_one_place_but_unknown_lines_are_not(void)
{
    g_autoptr(GPtrArray) issues = no_issues();
    struct issue *first = add(issues, 10, NULL, 0.3), *copy = add(issues, 10, NULL, 0.1),
                 *unknown = add(issues, 0, NULL, 0.2), *another = add(issues, 0, NULL, 0.05);
    folding_join_edits(issues);
    CU_ASSERT_DOUBLE_EQUAL(first->gain, 0.4, EXACTLY);
    CU_ASSERT(copy->gain == 0 && first->evidence->len == 0);
    CU_ASSERT(unknown->gain == 0.2 && another->gain == 0.05);
}

static void noise_decides_neither_the_order_nor_who_speaks(void)
{
    for (int sign = -1; sign <= 1; sign += 2) {
        g_autoptr(GPtrArray) issues = no_issues();
        add(issues, 5, NULL, 0.1);
        add(issues, 30, "split", 0.2 + sign * 0.002);
        add(issues, 20, "split", 0.2 - sign * 0.002);
        add(issues, 40, NULL, 0.45);
        folding_rank(issues);
        static const unsigned lines[] = {40, 20, 30, 5};
        static const double gains[] = {0.45, 0.2, 0.2, 0.1};
        for (guint i = 0; i < issues->len; i++) {
            CU_ASSERT_EQUAL(at(issues, i)->place.line, lines[i]);
            CU_ASSERT_DOUBLE_EQUAL(at(issues, i)->gain, gains[i], EXACTLY);
        }
        struct issue *earlier = at(issues, 1), *later = at(issues, 2);
        later->gain += sign * 0.002;
        folding_join_edits(issues);
        CU_ASSERT(earlier->gain > 0.39 && later->gain == 0);
    }
}

static void folding_and_ranking_keep_the_sum_of_the_gains(void)
{
    static const char *const edits[] = {NULL, NULL, "split", "pad", "flags"};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 500; round++) {
        g_autoptr(GPtrArray) issues = no_issues();
        double sum = 0;
        for (int count = g_rand_int_range(random, 0, 12); count; count--) {
            unsigned line = g_rand_int_range(random, 0, 20);
            const char *edit = edits[g_rand_int_range(random, 0, G_N_ELEMENTS(edits))];
            sum += add(issues, line, edit, g_rand_double_range(random, 0.01, 0.08))->gain;
        }
        folding_join_edits(issues);
        for (guint i = issues->len; i-- > 0;)
            if (at(issues, i)->gain == 0)
                g_ptr_array_remove_index(issues, i);
        folding_rank(issues);
        for (guint i = 0; i < issues->len; i++) {
            const struct issue *issue = at(issues, i);
            sum -= issue->gain;
            CU_ASSERT(issue->gain_low <= issue->gain && issue->gain <= issue->gain_high);
            for (guint j = 0; j < i; j++)
                CU_ASSERT(at(issues, j)->gain >= issue->gain &&
                          (!issue->edit || g_strcmp0(at(issues, j)->edit, issue->edit) != 0));
        }
        CU_ASSERT_DOUBLE_EQUAL(sum, 0, EXACTLY);
    }
}

CU_TestInfo unit_tests[] = {
    {"the largest issue of an edit speaks for all", the_largest_issue_of_an_edit_speaks_for_all},
    {"fetches into different caches do not add up", fetches_into_different_caches_do_not_add_up},
    {"copies of one line are one place but unknown lines are not",
     copies_of_one_line_are_one_place_but_unknown_lines_are_not},
    {"noise decides neither the order nor who speaks", noise_decides_neither_the_order_nor_who_speaks},
    {"folding and ranking keep the sum of the gains", folding_and_ranking_keep_the_sum_of_the_gains},
    CU_TEST_INFO_NULL};
