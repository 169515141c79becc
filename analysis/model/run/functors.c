#include "analysis/model/run/functors.h"

#include "analysis/sheet/short_names.h"
#include "symbols/binary/source_path.h"

#include <string.h>

static bool is_name_letter(char letter)
{
    return g_ascii_isalnum(letter) || letter == '_';
}

static bool has_template_argument(const char *name, const char *word)
{
    const char *at = *word ? strchr(name, '<') : NULL;
    while (at && (at = strstr(at + 1, word)))
        if (!is_name_letter(at[-1]) && !is_name_letter(at[strlen(word)]))
            return true;
    return false;
}

/* clang may name a construct after a function that the template was inlined in. Then the template shows only
 * in the frames that come from the construct's own file. */
static bool was_passed(const struct run *run, const struct functions_row *function,
                       const struct inlined_frames_row *frame, const char *owner)
{
    g_autofree char *word = short_name_identifier(owner);
    bool is_argument = has_template_argument(run_text(run, function->name), word);
    for (uint64_t depth = 1; function->is_outlined && !is_argument && depth < frame->depth; depth++) {
        const struct inlined_frames_row *outer =
            FIND_ROW(run, inlined_frames, .code = frame->code, .depth = depth);
        is_argument =
            outer->file == function->file && has_template_argument(run_text(run, outer->name), word);
    }
    return is_argument;
}

static bool share_namespace(const char *a, const char *b)
{
    size_t length = strcspn(a, ":<(");
    return a[length] == ':' && strncmp(a, b, length + 1) == 0;
}

/* The outermost that is not one of the library's own adapters, which share its namespace. If all do, so does
 * the user's code, and the outermost lambda is taken. */
static const struct inlined_frames_row *functor_at(const struct run *run,
                                                   const struct functions_row *function, uint64_t code)
{
    const struct inlined_frames_row *frame, *first_lambda = NULL;
    for (uint64_t depth = 1; (frame = FIND_ROW(run, inlined_frames, .code = code, .depth = depth)); depth++) {
        const char *name = run_text(run, frame->name), *call = short_name_find(name, CALL_OPERATOR_SCOPE);
        if (!call || source_path_is_system(run_text(run, frame->file)))
            continue;
        const char *lambda = short_name_find(name, LAMBDA_SCOPE);
        g_autofree char *owner = g_strndup(name, (lambda ? lambda : call) - name);
        if (!was_passed(run, function, frame, owner))
            continue;
        if (!share_namespace(run_text(run, function->name), name))
            return frame;
        first_lambda = first_lambda || !lambda ? first_lambda : frame;
    }
    return first_lambda;
}

const struct inlined_frames_row *functor_run_by(const struct run *run, const struct functions_row *function)
{
    if (!strchr(run_text(run, function->name), '<') &&
        !(function->is_outlined && function->language == LANGUAGE_CXX))
        return NULL;
    g_autoptr(GHashTable) counts = g_hash_table_new(g_int64_hash, g_int64_equal); /* of codes, by name */
    const struct inlined_frames_row *largest = NULL;
    size_t most = 0;
    FOR_EACH_ROW (run, codes, code) {
        const struct inlined_frames_row *frame =
            code->function == function->function ? functor_at(run, function, code->code) : NULL;
        if (!frame)
            continue;
        size_t count = GPOINTER_TO_SIZE(g_hash_table_lookup(counts, &frame->name)) + 1;
        g_hash_table_insert(counts, (void *)&frame->name, GSIZE_TO_POINTER(count));
        largest = count > most ? frame : largest;
        most = MAX(most, count);
    }
    return largest;
}
