#include "analysis/model/run/readable_names.h"

#include "analysis/model/run/functors.h"
#include "symbols/binary/symbol_name.h"

#include <inttypes.h>
#include <string.h>

/* The marks of clones, and the number that GCC gives to a contained procedure. */
#define COMPILERS_SUFFIXES \
    "(?<=.)(\\.(constprop|isra|part|cold|lto_priv|llvm|localalias|specialized|__uniq|\\d+))+$"

static void set_remark(struct code_name *name, const char *kind, uint64_t line)
{
    g_free(name->remark);
    g_free(name->mark);
    name->remark = line ? g_strdup_printf("%s at line %" PRIu64, kind, line) : g_strdup(kind);
    name->mark = line ? g_strdup_printf("line %" PRIu64, line) : g_strdup(kind);
}

/* Cuts them off `text`. Returns whether one was a clone's. */
static bool cut_suffixes(char *text)
{
    static GRegex *suffixes;
    if (!suffixes)
        suffixes = g_regex_new(COMPILERS_SUFFIXES, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    int start;
    if (!g_regex_match(suffixes, text, 0, &match) || !g_match_info_fetch_pos(match, 0, &start, NULL))
        return false;
    bool is_clone = text[start + strspn(text + start, ".0123456789")];
    text[start] = 0;
    return is_clone;
}

/* A lambda goes by the function that it is written in. */
static struct code_name plain_name(const char *text, uint64_t line)
{
    const char *lambda = short_name_find(text, LAMBDA_SCOPE);
    if (!lambda || lambda == text)
        return (struct code_name){.text = g_strdup(text)};
    g_autofree char *owner = g_strndup(text, lambda - text);
    struct code_name name = {.text = short_name_without_parameters(owner)};
    const char *number = strchr(lambda, '#');
    g_autofree char *kind = number && !line
                                ? g_strdup_printf("lambda %.*s", (int)strcspn(number, "}"), number)
                                : g_strdup("lambda");
    set_remark(&name, kind, line);
    return name;
}

static struct code_name construct_name(const char *parent, const char *suffix, bool is_task, uint64_t line)
{
    struct code_name name = plain_name(*parent ? parent : "(unknown)", 0);
    g_autofree char *with_parameters = name.text;
    name.text = short_name_without_parameters(with_parameters);
    const char *number = line ? "" : suffix + strcspn(suffix, "0123456789");
    int digits = (int)strspn(number, "0123456789");
    g_autofree char *kind =
        g_strdup_printf("%s%s%.*s", is_task || strstr(suffix, "task") ? "task" : "parallel region",
                        digits ? " #" : "", digits, number);
    set_remark(&name, kind, line);
    return name;
}

static struct readable_name name_at(const char *text, const char *parent, bool is_task, uint64_t line)
{
    const char *outlined = symbol_name_outlined_suffix(text);
    g_autofree char *stem = outlined && parent
                                ? g_strdup(parent)
                                : g_strndup(text, outlined ? (size_t)(outlined - text) : strlen(text));
    bool is_clone = cut_suffixes(stem);
    return (struct readable_name){outlined ? construct_name(stem, outlined, is_task, line)
                                           : plain_name(stem, line),
                                  "", line, is_clone && !outlined};
}

struct readable_name readable_name_of_text(const char *text)
{
    return name_at(text, NULL, false, 0);
}

/* GCC names the body of a task as it does that of a region. */
static bool is_at_task(const struct run *run, const struct functions_row *function)
{
    const struct source_lines_row *row =
        function->is_outlined ? FIND_ROW(run, source_lines, .file = function->file, .line = function->line)
                              : NULL;
    return row && g_regex_match_simple("(?i)omp\\s+task", run_text(run, row->text), G_REGEX_RAW, 0);
}

static struct readable_name functor_name(const struct run *run, const struct functions_row *function,
                                         const struct inlined_frames_row *frame)
{
    const char *text = run_text(run, frame->name);
    struct code_name name = plain_name(text, frame->first_line);
    const char *kind = name.remark ? "lambda" : "functor", *file = run_text(run, frame->file);
    if (!name.remark) {
        g_free(name.text);
        name.text = g_strndup(text, short_name_find(text, CALL_OPERATOR_SCOPE) - text);
        set_remark(&name, kind, frame->first_line);
    }
    /* The source that a table gives beside the name is the library's. */
    if (frame->first_line && frame->file != function->file) {
        g_autofree char *base = g_path_get_basename(file);
        g_free(name.remark);
        name.remark = g_strdup_printf("%s at %s:%" PRIu64, kind, base, frame->first_line);
    }
    /* Unlike a region, the function may do more than call it, as a sort does. */
    if (!function->is_outlined) {
        g_autofree char *own = name.text, *whole = g_strdup(run_text(run, function->name));
        cut_suffixes(whole);
        g_autofree char *caller = short_name_identifier(whole);
        name.text = g_strconcat(own, " via ", caller, NULL);
    }
    return (struct readable_name){name, file, frame->first_line, false};
}

struct readable_name readable_name_of_function(const struct run *run, const struct functions_row *function)
{
    const struct inlined_frames_row *functor = functor_run_by(run, function);
    if (functor)
        return functor_name(run, function, functor);
    /* A Fortran program's own name is not in the symbols of its regions. */
    const char *text = run_text(run, function->name);
    const struct functions_row *parent = function->parent && g_str_has_prefix(text, "MAIN__")
                                             ? FIND_ROW(run, functions, .function = function->parent)
                                             : NULL;
    struct readable_name readable =
        name_at(text, parent ? run_text(run, parent->name) : NULL, is_at_task(run, function), function->line);
    readable.file = run_text(run, function->file);
    return readable;
}

void readable_name_add_kernel(struct code_name *name, const char *label)
{
    if (!label)
        return;
    struct code_name plain = *name;
    if (plain.remark || strstr(plain.text, CALL_OPERATOR_SCOPE) || short_name_find(plain.text, "Kokkos::"))
        *name = (struct code_name){
            g_strdup(label), g_strconcat("Kokkos kernel", plain.remark ? ", " : NULL, plain.remark, NULL),
            g_strdup(plain.mark ? plain.mark : "kernel")};
    else
        *name =
            (struct code_name){g_strdup(plain.text), g_strconcat("in kernel ", label, NULL), g_strdup(label)};
    code_name_clear(&plain);
}
