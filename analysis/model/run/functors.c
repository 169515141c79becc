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

/* The name of the template that has `owner` among its arguments, or NULL. clang may name a construct after a
 * function that the template was inlined in. Then it shows only in the frames that come from the construct's
 * own file. */
static const char *receiver_of(const struct run *run, const struct functions_row *function,
                               const struct inlined_frames_row *frame, const char *owner)
{
    g_autofree char *word = short_name_identifier(owner);
    if (has_template_argument(run_text(run, function->name), word))
        return run_text(run, function->name);
    for (uint64_t depth = 1; function->is_outlined && depth < frame->depth; depth++) {
        const struct inlined_frames_row *outer =
            FIND_ROW(run, inlined_frames, .code = frame->code, .depth = depth);
        if (outer->file == function->file && has_template_argument(run_text(run, outer->name), word))
            return run_text(run, outer->name);
    }
    return NULL;
}

static bool share_namespace(const char *a, const char *b)
{
    size_t length = strcspn(a, ":<(");
    return a[length] == ':' && strncmp(a, b, length + 1) == 0;
}

/* How likely a frame is the user's. The library's own adapters share its namespace, but so may the user's
 * code. */
enum likelihood {
    NOT_PASSED = 1,
    LAMBDA_IN_LIBRARYS_NAMESPACE,
    PASSED_FROM_OUTSIDE
};

static enum likelihood judge_frame(const struct run *run, const struct functions_row *function,
                                   const struct inlined_frames_row *frame)
{
    const char *name = run_text(run, frame->name), *call = short_name_find(name, CALL_OPERATOR_SCOPE);
    if (!call || source_path_is_system(run_text(run, frame->file)))
        return NOT_PASSED;
    const char *lambda = short_name_find(name, LAMBDA_SCOPE);
    g_autofree char *owner = g_strndup(name, (lambda ? lambda : call) - name);
    const char *receiver = receiver_of(run, function, frame, owner);
    if (receiver && !share_namespace(receiver, name))
        return PASSED_FROM_OUTSIDE;
    return receiver && lambda ? LAMBDA_IN_LIBRARYS_NAMESPACE : NOT_PASSED;
}

/* The outermost of the likeliest. `judged` keeps the likelihood of each name, since names are long. */
static const struct inlined_frames_row *
functor_at(const struct run *run, const struct functions_row *function, uint64_t code, GHashTable *judged)
{
    const struct inlined_frames_row *frame, *likeliest = NULL;
    enum likelihood best = NOT_PASSED;
    for (uint64_t depth = 1; (frame = FIND_ROW(run, inlined_frames, .code = code, .depth = depth)); depth++) {
        enum likelihood likelihood = GPOINTER_TO_INT(g_hash_table_lookup(judged, &frame->name));
        if (!likelihood) {
            likelihood = judge_frame(run, function, frame);
            g_hash_table_insert(judged, (void *)&frame->name, GINT_TO_POINTER(likelihood));
        }
        likeliest = likelihood > best ? frame : likeliest;
        best = MAX(best, likelihood);
    }
    return likeliest;
}

const struct inlined_frames_row *functor_run_by(const struct run *run, const struct functions_row *function)
{
    if (!strchr(run_text(run, function->name), '<') &&
        !(function->is_outlined && function->language == LANGUAGE_CXX))
        return NULL;
    g_autoptr(GHashTable) counts = g_hash_table_new(g_int64_hash, g_int64_equal); /* of codes, by name */
    g_autoptr(GHashTable) judged = g_hash_table_new(g_int64_hash, g_int64_equal);
    const struct inlined_frames_row *largest = NULL;
    size_t most = 0;
    FOR_EACH_ROW (run, codes, code) {
        const struct inlined_frames_row *frame =
            code->function == function->function ? functor_at(run, function, code->code, judged) : NULL;
        if (!frame)
            continue;
        size_t count = GPOINTER_TO_SIZE(g_hash_table_lookup(counts, &frame->name)) + 1;
        g_hash_table_insert(counts, (void *)&frame->name, GSIZE_TO_POINTER(count));
        largest = count > most ? frame : largest;
        most = MAX(most, count);
    }
    return largest;
}
