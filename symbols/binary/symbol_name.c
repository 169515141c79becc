#include "symbols/binary/symbol_name.h"

#include "config.h"

#include <glib.h>
#include <stdlib.h>
#include <string.h>

#define HAVE_DECL_BASENAME 1 /* or libiberty declares its own */
#ifdef HAVE_LIBIBERTY_DEMANGLE_H
#include <libiberty/demangle.h>
#else
#include <demangle.h>
#endif

/* The demangler keeps its work on the stack, in proportion to the symbol's length. */
#define MAX_MANGLED_BYTES 32768

/* What belongs to a Fortran module, submodule or procedure. Names are in lower case. */
static const struct {
    const char *pattern;   /* its group holds the names, and it ends before a compiler's suffix */
    const char *separator; /* between the names */
    bool needs_language;   /* C could have such a name too */
} fortran_manglings[] = {
    {"^__(\\w+(?:\\.\\w+)?_MOD_\\w+)", "\\.|_MOD_", false},                                 /* gfortran */
    {"^_Q[MFP]([a-z][a-z0-9_]*(?:(?:[SFPE]|EC)[a-z][a-z0-9_]*)*)(?!\\w)", "[A-Z]+", false}, /* flang */
    {"^(\\w+_mp_\\w+)_(?!\\w)", "_mp_", true}};                                             /* Intel */

static GRegex *compiled(GRegex **regex, const char *pattern)
{
    return *regex ? *regex : (*regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL));
}

/* NULL if the symbol is none. Sets `*length` to that of the part before any suffix. */
static char *fortran_member(const char *symbol, enum language language, size_t *length)
{
    static GRegex *patterns[G_N_ELEMENTS(fortran_manglings)], *separators[G_N_ELEMENTS(fortran_manglings)];
    for (size_t i = 0; i < G_N_ELEMENTS(fortran_manglings); i++) {
        g_autoptr(GMatchInfo) match = NULL;
        if ((fortran_manglings[i].needs_language && language != LANGUAGE_FORTRAN) ||
            !g_regex_match(compiled(&patterns[i], fortran_manglings[i].pattern), symbol, 0, &match))
            continue;
        g_autofree char *whole = g_match_info_fetch(match, 0), *names = g_match_info_fetch(match, 1);
        *length = strlen(whole);
        return g_regex_replace_literal(compiled(&separators[i], fortran_manglings[i].separator), names, -1, 0,
                                       "::", 0, NULL);
    }
    return NULL;
}

static gboolean append_unnamed_type(const GMatchInfo *match, GString *name, G_GNUC_UNUSED void *data)
{
    g_autofree char *number = g_match_info_fetch(match, 1), *parameters = g_match_info_fetch(match, 2),
                    *member = g_match_info_fetch(match, 3);
    g_string_append_printf(name, "{%s%s#%" G_GUINT64_FORMAT "}",
                           member && *member ? "unnamed type" : "lambda", parameters ? parameters : "",
                           g_ascii_strtoull(number, NULL, 10) + 1);
    return FALSE;
}

/* clang calls a type without a name $_0, $_1 and so on, unless other units must agree on it. Those get the
 * form of GCC's: a lambda, with its parameters where its call operator shows them, unless it has a named
 * member. */
static char *with_named_lambdas(const char *plain)
{
    static GRegex *regex;
    compiled(&regex,
             "(?<![\\w$])\\$_(\\d+)(?![\\w$])"
             "(?=::(?:operator\\(\\)|__invoke)(\\((?:[^()]++|(?2))*\\))|::(?!operator\\b|__invoke)(\\w)|)");
    char *name = g_strdup(plain);
    /* The second pass is for the lambdas among those parameters. */
    for (int pass = 0; pass < 2 && strstr(name, "$_"); pass++) {
        g_autofree char *before = name;
        name = g_regex_replace_eval(regex, before, -1, 0, 0, append_unnamed_type, NULL, NULL);
        name = name ? name : g_steal_pointer(&before);
    }
    return name;
}

static char *demangle_base(const char *symbol, enum language language, bool with_parameters)
{
    size_t length = strlen(symbol);
    if (g_str_has_prefix(symbol, "_Z") && length <= MAX_MANGLED_BYTES) {
        char *plain = cplus_demangle_v3(symbol, DMGL_ANSI | DMGL_NO_RECURSE_LIMIT |
                                                    (with_parameters ? DMGL_PARAMS | DMGL_RET_DROP : 0));
        char *copy = plain ? with_named_lambdas(plain) : g_strdup(symbol);
        free(plain);
        return copy;
    }
    bool has_underscore =
        language == LANGUAGE_FORTRAN && g_str_has_suffix(symbol, "_") && !g_str_has_suffix(symbol, "__");
    return g_strndup(symbol, length - has_underscore);
}

char *symbol_name_demangle(const char *symbol, enum language language, bool with_parameters)
{
    size_t length = strcspn(symbol, ".@");
    g_autofree char *base = g_strndup(symbol, length);
    g_autofree char *plain = fortran_member(symbol, language, &length);
    if (!plain)
        plain = demangle_base(base, language, with_parameters);
    return g_strdup_printf("%s%.*s", plain, (int)strcspn(symbol + length, "@"), symbol + length);
}

enum language symbol_name_language(const char *symbol)
{
    if (!symbol)
        return LANGUAGE_UNKNOWN;
    if (g_str_has_prefix(symbol, "_Z"))
        return LANGUAGE_CXX;
    size_t length;
    g_autofree char *member = fortran_member(symbol, LANGUAGE_UNKNOWN, &length);
    return member || g_str_has_prefix(symbol, "MAIN__") ? LANGUAGE_FORTRAN : LANGUAGE_UNKNOWN;
}

const char *symbol_name_outlined_suffix(const char *symbol)
{
    /* GCC; LLVM; flang; Intel's LLVM compilers */
    static const char *const marks[] = {"._omp_fn.", ".omp_outlined", ".omp_task_entry", "..omp_par",
                                        ".DIR.OMP."};
    for (size_t i = 0; symbol && i < G_N_ELEMENTS(marks); i++)
        if (strstr(symbol, marks[i]))
            return strstr(symbol, marks[i]);
    return NULL;
}

bool symbol_name_never_returns(const char *name)
{
    static const char *const patterns[] = {"abort",
                                           "exit",
                                           "_exit",
                                           "_Exit",
                                           "quick_exit",
                                           "pthread_exit",
                                           "err",
                                           "errx",
                                           "*longjmp",
                                           "__longjmp_chk",
                                           "__assert_fail",
                                           "__stack_chk_fail",
                                           "__cxa_throw*",
                                           "__cxa_rethrow",
                                           "__cxa_bad_*",
                                           "_Unwind_Resume",
                                           "_ZSt*__throw_*",
                                           "_ZSt9terminatev",
                                           "_ZSt*__glibcxx_assert_fail*",
                                           "_gfortran_runtime_error*",
                                           "_gfortran_os_error*",
                                           "_gfortran_stop_*",
                                           "_gfortran_error_stop_*"};
    for (size_t i = 0; name && i < G_N_ELEMENTS(patterns); i++)
        if (g_pattern_match_simple(patterns[i], name))
            return true;
    return false;
}
