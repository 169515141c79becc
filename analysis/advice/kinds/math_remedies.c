#include "analysis/advice/kinds/math_remedies.h"

#include "analysis/model/cost/core_work.h"
#include "analysis/model/dependence/legality.h"
#include "analysis/model/program/builds.h"
#include "analysis/model/program/call_text.h"
#include "analysis/model/program/variable_names.h"
#include "analysis/model/run/facts.h"

#include <math.h>
#include <string.h>

/* Up to this exponent, products beat pow and stay within a few roundings of it. */
#define LARGEST_MULTIPLIED_EXPONENT 16

#define MIN_VECTOR_TRIPS 8 /* in a run */
#define MIN_TABLE_USES 8   /* of each value */

/* The call goes altogether. */
#define SAVES_ALL ((struct math_saving){0.75, 0.95, 1})
/* A few instructions take its place. */
#define SAVES_MOST ((struct math_saving){0.55, 0.87, 1})
/* The compiler may or may not be able to vectorise the loop. */
#define SAVES_BY_VECTORS ((struct math_saving){0.2, 0.7, 0.95})
/* It takes a change of method, which may not exist. */
#define SAVES_SOME ((struct math_saving){0, 0.12, 0.7})
/* One call does the work of two. */
#define SAVES_BY_SHARING ((struct math_saving){0.1, 0.3, 0.5})

/* Those that glibc's libmvec has had from the start. */
#define VECTOR_FUNCTIONS "^(exp|log|pow|sin|cos|sincos)f?$"
/* And those that came with glibc 2.35. */
#define LATER_VECTOR_FUNCTIONS \
    "^(a?(sin|cos|tan)h?|atan2|exp2|exp10|expm1|log2|log10|log1p|cbrt|hypot|erfc?)f?$"

struct situation {
    struct report *report;
    const struct math_call *call;
    const struct build *build;
    const char *name;
    char **texts;
    bool is_fortran;
};

static bool is_named(const struct situation *at, const char *pattern)
{
    return g_regex_match_simple(pattern, at->name, G_REGEX_RAW, 0);
}

static bool has(const struct situation *at, enum build_feature feature)
{
    return at->build->features[feature] == KNOWN_PRESENT;
}

static struct math_remedy remedy(struct math_saving saving, char *advice)
{
    return (struct math_remedy){saving, advice, NULL};
}

static struct math_remedy hoist(const struct situation *at)
{
    const struct run *run = at->report->run;
    if (!at->texts[0] || place_of_code(run, at->call->site.code).loop_id != at->call->site.loop)
        return (struct math_remedy){0};
    for (char **text = at->texts; *text; text++)
        if (!call_text_is_invariant(run, *text, at->call->site.loop))
            return (struct math_remedy){0};
    return remedy(
        SAVES_ALL,
        g_strdup_printf("Compute `%s` once, before the loop at line %u: no line of that loop changes its "
                        "arguments, so the result is the same unless a call or a pointer does.",
                        at->texts[0], (unsigned)place_of_loop(run, at->call->site.loop).line));
}

/* Whether `loop` reads an array of that name, and no address shows that `outer` writes it. The addresses tell
 * nothing of the arrays on a stack, which are one object. */
static bool is_unwritten_array(struct report *report, const char *array, const struct program_loop *loop,
                               const struct program_loop *outer)
{
    bool is_read = false;
    FOR_EACH_IN (loop->groups, const struct access_group, group)
        FOR_EACH_ELEMENT (group->members, const struct group_member, member) {
            const char *name = variable_of_code(report, member->place.code);
            if (!name || g_ascii_strcasecmp(name, array) != 0)
                continue;
            if (group->object->kind != OBJECT_STACK &&
                legality_of_copy(report, group, outer).verdict != LEGAL_SEEMINGLY)
                return false;
            is_read = true;
        }
    return is_read;
}

static struct math_remedy tabulate(const struct situation *at)
{
    const struct program_loop *loop = memory_loop_of_code(report_memory(at->report), at->call->site.code);
    const struct machine_body *body = loop ? loop_code_of(at->report, loop)->main : NULL;
    const char *index = body && loop->parent ? variable_loop_index(at->report, loop->code) : NULL;
    if (!at->texts[0] || !index || !body->outer || body->outer->trips < MIN_TABLE_USES * body->outer->runs)
        return (struct math_remedy){0};
    for (char **text = at->texts; *text; text++) {
        g_auto(GStrv) arrays =
            call_text_steady_arrays(at->report->run, *text, loop->parent->code, loop->code, index);
        if (!arrays)
            return (struct math_remedy){0};
        for (char **array = arrays; *array; array++)
            if (!is_unwritten_array(at->report, *array, loop, loop->parent))
                return (struct math_remedy){0};
    }
    return remedy(
        SAVES_ALL,
        g_strdup_printf("Compute `%s` for each `%s` once, into an array, before the loop at line %u: "
                        "no line of that loop changes the arguments, so the result is the same unless a call "
                        "or a pointer does.",
                        at->texts[0], index, (unsigned)loop->parent->place.line));
}

/* How to write x to this power without pow; NULL if there is no better way. */
static char *power_by_hand(double exponent, bool is_fortran)
{
    double size = fabs(exponent), whole = floor(size);
    if (!isfinite(size) || size == 0 || size > LARGEST_MULTIPLIED_EXPONENT || 4 * size != floor(4 * size))
        return NULL;
    static const char *const roots[] = {"", "sqrt(sqrt(x))", "sqrt(x)", "sqrt(x*sqrt(x))"};
    const char *root = roots[(int)(4 * (size - whole))];
    g_autoptr(GString) text = g_string_new(NULL);
    if (is_fortran && whole > 1)
        g_string_printf(text, "x**%.0f", whole);
    else
        for (int i = 0; i < (int)whole; i++)
            g_string_append(text, i ? "*x" : "x");
    g_string_append_printf(text, "%s%s", text->len && *root ? "*" : "", root);
    return g_strdup_printf(exponent < 0 ? "1.0/(%s)" : "%s", text->str);
}

static struct math_remedy multiply(const struct situation *at)
{
    if (!is_named(at, "^pow[fl]?$"))
        return (struct math_remedy){0};
    double exponent = at->is_fortran ? call_text_fortran_exponent(at->report->run, at->call->site.code) : NAN;
    double calls = at->is_fortran, replaced = 0;
    g_autofree char *by_hand = power_by_hand(exponent, true);
    replaced += by_hand != NULL;
    for (char **text = at->texts; *text; text++) {
        double each = call_text_last_number(*text);
        /* The compiler squares by itself. */
        if (each == 2 && at->build->features[BUILD_OPTIMIZES] != KNOWN_ABSENT)
            continue;
        g_autofree char *form = power_by_hand(each, false);
        calls++;
        replaced += form != NULL;
        if (form && !by_hand) {
            by_hand = g_steal_pointer(&form);
            exponent = each;
        }
    }
    if (!by_hand)
        return (struct math_remedy){0};
    struct math_saving saving = exponent > 0 && exponent == floor(exponent) ? SAVES_ALL : SAVES_MOST;
    double share = replaced / calls;
    return remedy(
        (struct math_saving){share * saving.low, share * saving.likely, share * saving.high},
        g_strdup_printf(
            "Write x to the power %g as `%s`%s, with x in floating point; that changes only the last bits.",
            exponent, by_hand, replaced > 1 ? ", and the other constant powers likewise" : ""));
}

static struct math_remedy inline_it(const struct situation *at)
{
    const char *native = report_facts(at->report)->processor->native_flags;
    if (is_named(at, "^f(min|max)[fl]?$"))
        return remedy(SAVES_MOST, g_strdup("Write fmin(a, b) as `a < b ? a : b` and fmax(a, b) as `a > b ? a "
                                           ": b`, which differs only for NaN and for the sign of zero."));
    if (is_named(at, "^(floor|ceil|trunc|rint|nearbyint)f?$") && !has(at, BUILD_NATIVE))
        return remedy(SAVES_MOST,
                      g_strdup_printf("Compile with %s, which makes one instruction of `%s`; it also lets "
                                      "products and sums fuse, which changes the last bits.",
                                      native, at->name));
    if (is_named(at, "^l*roundf?$"))
        return remedy(SAVES_MOST,
                      g_strdup_printf("In place of `%s`, add 0.5 with the sign of the number and convert to "
                                      "an integer, if it fits; that can differ within a rounding of a half.",
                                      at->is_fortran ? (*at->name == 'l' ? "nint" : "anint") : at->name));
    if (is_named(at, "^__(mul|div)[sdx]c3$") && !has(at, BUILD_FAST_MATH))
        return remedy(
            SAVES_MOST,
            g_strdup_printf("Complex products and quotients are calls because of infinities. %s, if no "
                            "operand is infinite or near overflow; that changes the last bits.",
                            at->build->compiler == COMPILER_GNU
                                ? "Compile with -fcx-limited-range"
                                : "Write them out in real and imaginary parts"));
    if (is_named(at, "^(__powi|_gfortran_pow_)"))
        return remedy(SAVES_SOME,
                      g_strdup("Make the integer exponent a constant, or carry the power from one trip to "
                               "the next by a multiplication; that changes the last bits."));
    if (is_named(at, "^fmodf?$"))
        return remedy(
            SAVES_MOST,
            g_strdup("Write fmod(x, y) as `x - y * (long)(x / y)` if the quotient is small; that is not "
                     "exact, and near a multiple of y may give the other end of the range."));
    if (is_named(at, "^(hypot|cabs)f?$"))
        return remedy(SAVES_MOST, g_strdup_printf("Write `%s` as the root of a sum of squares, if those "
                                                  "cannot overflow or underflow; that changes the last bits.",
                                                  at->name));
    return (struct math_remedy){0};
}

static struct math_remedy vectorize(const struct situation *at)
{
    const struct run *run = at->report->run;
    uint64_t own_loop = place_of_code(run, at->call->site.code).loop_id;
    const struct loops_row *loop = own_loop ? FIND_ROW(run, loops, .loop = own_loop) : NULL;
    bool is_clang = at->build->compiler == COMPILER_CLANG;
    bool is_later = !is_clang && is_named(at, LATER_VECTOR_FUNCTIONS);
    if (!loop || loop->inner_loops || at->call->is_vector || (!is_named(at, VECTOR_FUNCTIONS) && !is_later) ||
        (has(at, BUILD_FAST_MATH) && has(at, BUILD_VECTORIZES) && !is_clang) || !at->call->fills_loop)
        return (struct math_remedy){0};
    const struct program_loop *known = memory_loop_of_code(report_memory(at->report), at->call->site.code);
    struct vector_legality legal =
        known ? legality_of_vectors(at->report, known) : (struct vector_legality){0};
    const struct machine_body *body = known ? loop_code_of(at->report, known)->main : NULL;
    if (legal.legality.verdict == LEGAL_NOT || (body && body->trips < MIN_VECTOR_TRIPS * body->runs))
        return (struct math_remedy){0};
    g_autoptr(GString) flags = g_string_new(NULL);
    if (!has(at, BUILD_VECTORIZES))
        g_string_append(flags, " -O3");
    if (!has(at, BUILD_FAST_MATH))
        g_string_append(flags, " -ffast-math");
    if (is_clang)
        g_string_append(flags, " -fveclib=libmvec");
    if (!has(at, BUILD_NATIVE))
        g_string_append_printf(flags, " %s", report_facts(at->report)->processor->native_flags);
    if (at->build->features[BUILD_FAST_MATH] == NOT_KNOWN)
        g_string_append(flags, " (whichever it lacks)");
    return remedy(
        SAVES_BY_VECTORS,
        g_strdup_printf(
            "If a loop repeats the calls with the same arguments, keep their results. Otherwise, "
            "if the trips are independent, compiling this file with%s lets the loop call glibc's vector "
            "versions%s.%s%s Those versions are up to 4 units in the last place off%s.",
            flags->str, is_later ? " (from release 2.35)" : "",
            is_named(at, "^sincos") ? " For that, take the sines and the cosines in separate loops." : "",
            legal.accumulator || legal.invariant
                ? " For that, keep its sums, and the elements that stay the same, in local variables."
                : "",
            has(at, BUILD_FAST_MATH)
                ? ""
                : ", and -ffast-math also reorders sums and assumes that there is no NaN or infinity"));
}

static struct math_remedy share_argument(const struct situation *at)
{
    if (!at->call->has_partner || at->is_fortran || at->call->is_vector)
        return (struct math_remedy){0};
    return remedy(SAVES_BY_SHARING, g_strdup("Get the sine and the cosine from one call of sincos()."));
}

static struct math_remedy call_less(const struct situation *at)
{
    if (at->call->is_vector)
        return (struct math_remedy){0};
    return remedy(SAVES_SOME,
                  g_strconcat("Where arguments repeat, compute the values once and keep them in a table.",
                              is_named(at, "(?<!^er)f$")
                                  ? ""
                                  : " Where 7 digits are enough, versions in single precision are faster; a "
                                    "random or chaotic simulation then takes another course.",
                              NULL));
}

struct math_remedy math_remedy_for(struct report *report, const struct math_call *call)
{
    static struct math_remedy (*const remedies[])(const struct situation *) = {
        hoist, tabulate, multiply, inline_it, vectorize, share_argument, call_less};
    const struct codes_row *code = FIND_ROW(report->run, codes, .code = call->site.code);
    g_auto(GStrv) texts =
        call->function ? call_texts(report->run, call->site.code, call->function) : g_new0(char *, 1);
    struct situation at = {report,
                           call,
                           build_of_function(report, code ? code->function : 0),
                           call->function ? call->function : "",
                           texts,
                           code && code->language == LANGUAGE_FORTRAN};
    struct math_remedy found = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(remedies) && !found.advice; i++)
        found = remedies[i](&at);
    found.marked = g_strdup(texts[0]);
    return found;
}

bool math_are_partners(const struct run *run, const struct math_call *one, const struct math_call *other)
{
    if (!one->function || !other->function)
        return false;
    g_autofree char *pair = g_strconcat(one->function, " ", other->function, NULL);
    if (!g_regex_match_simple("^(sinf? cosf?|cosf? sinf?)$", pair, G_REGEX_RAW, 0))
        return false;
    g_auto(GStrv) ones = call_texts(run, one->site.code, one->function);
    g_auto(GStrv) others = call_texts(run, other->site.code, other->function);
    return ones[0] && others[0] && strcmp(strchr(ones[0], '('), strchr(others[0], '(')) == 0;
}
