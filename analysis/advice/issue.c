#include "analysis/advice/issue.h"

#include "analysis/base/arguments.h"

#include <math.h>
#include <string.h>

struct issue *issue_add(struct issue_list *issues, const struct issue_kind *kind, double gain)
{
    struct issue *issue = g_new(struct issue, 1);
    *issue = (struct issue){.kind = kind,
                            .title = kind->title,
                            .gain = gain,
                            .gain_low = NAN,
                            .gain_high = NAN,
                            .basis = BASIS_SAMPLED,
                            .cache_bytes = NAN,
                            .fetches = NAN,
                            .saved_fetches = NAN,
                            .evidence = g_string_new(NULL),
                            .advice = g_string_new(NULL)};
    g_ptr_array_add(issues->issues, issue);
    return issue;
}

void issue_place_set(struct issue_place *place, const char *loop, const char *function, const char *file,
                     unsigned line)
{
    struct issue_place old = *place;
    *place = (struct issue_place){g_strdup(loop), g_strdup(function), g_strdup(file), line};
    g_free(old.loop);
    g_free(old.function);
    g_free(old.file);
}

/* Frees `sentences`. */
static void append_sentences(GString *text, char *sentences)
{
    if (text->len > 0 && text->str[text->len - 1] != '\n')
        g_string_append_c(text, ' ');
    g_string_append(text, sentences);
    g_free(sentences);
}

void issue_add_evidence(struct issue *issue, const char *format, ...)
{
    append_sentences(issue->evidence, FORMAT_ARGUMENTS(format));
}

void issue_add_advice(struct issue *issue, const char *format, ...)
{
    append_sentences(issue->advice, FORMAT_ARGUMENTS(format));
}

bool issue_is_in_fortran(const struct issue *issue)
{
    static const char *const suffixes[] = {".f",   ".for", ".ftn", ".fpp", ".f77",
                                           ".f90", ".f95", ".f03", ".f08", ".f18"};
    const char *suffix = issue->place.file ? strrchr(issue->place.file, '.') : NULL;
    for (size_t i = 0; suffix && i < G_N_ELEMENTS(suffixes); i++)
        if (g_ascii_strcasecmp(suffix, suffixes[i]) == 0)
            return true;
    /* Without debug information, gfortran's names still tell. */
    const char *function = issue->place.function;
    return !suffix && function && (strstr(function, "_MOD_") || g_str_has_prefix(function, "MAIN__"));
}

static void append_code(GString *text, const char *heading, const char *code, long number)
{
    g_autofree char *digits = g_strdup_printf("%ld", number);
    g_auto(GStrv) pieces = g_strsplit(code, "@N@", -1);
    g_autofree char *filled = g_strjoinv(digits, pieces);
    g_auto(GStrv) lines = g_strsplit(filled, "\n", -1);
    for (size_t i = 0; lines[i]; i++)
        g_string_append_printf(text, "    %-8s%s\n", i == 0 ? heading : "", lines[i]);
}

char *issue_example_text(const struct code_change *change, long number)
{
    GString *text = g_string_new(NULL);
    append_code(text, "before:", change->before, number);
    append_code(text, "after:", change->after, number);
    return g_string_free(text, FALSE);
}

void issue_add_example(struct issue *issue, const struct issue_example *example, long number)
{
    const struct code_change *change =
        issue_is_in_fortran(issue) && example->fortran.after ? &example->fortran : &example->c;
    if (issue->advice->len > 0 && issue->advice->str[issue->advice->len - 1] != '\n')
        g_string_append_c(issue->advice, '\n');
    g_autofree char *code = issue_example_text(change, number);
    g_string_append(issue->advice, code);
}
