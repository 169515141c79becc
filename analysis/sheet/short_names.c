#include "analysis/sheet/short_names.h"

#include "analysis/sheet/words.h"

#include <stdint.h>
#include <string.h>

#define HINT_WORDS 3
/* A hint leaves the name this much, and is left out if it gets less itself. */
#define LEAST_COLUMNS_BESIDE_HINT 8

void code_name_clear(struct code_name *name)
{
    g_free(name->text);
    g_free(name->remark);
    g_free(name->mark);
    *name = (struct code_name){0};
}

/* The length of "operator<<" or the like at `text`, whose brackets do not pair; else 0. */
static size_t operator_length(const char *text)
{
    size_t word = strlen("operator");
    if (strncmp(text, "operator", word) != 0)
        return 0;
    return word + (strncmp(text + word, "()", 2) == 0 ? 2 : strspn(text + word, "<>=-"));
}

/* Replaces each bracketed list that follows a name. Brackets after a space are a remark, and stay. */
static char *without_lists(const char *name, char open, char close, const char *replacement)
{
    GString *out = g_string_new(NULL);
    size_t depth = 0;
    for (const char *at = name; *at; at++) {
        size_t skipped = operator_length(at);
        if (skipped) {
            g_string_append_len(out, at, depth ? 0 : (gssize)skipped);
            at += skipped - 1;
        } else if (*at == open && (depth || (at > name && at[-1] != ' ' && at[-1] != ':'))) {
            if (depth++ == 0)
                g_string_append(out, replacement);
        } else if (*at == close && depth) {
            if (--depth == 0 && close == ')' && g_str_has_prefix(at, ") const"))
                at += strlen(" const");
        } else if (!depth) {
            g_string_append_c(out, *at);
        }
    }
    return g_string_free(out, FALSE);
}

char *short_name_without_parameters(const char *text)
{
    return without_lists(text, '(', ')', "");
}

static char *without_template_arguments(const char *name)
{
    return without_lists(name, '<', '>', "<>");
}

/* Also drops a template's return type, and leaves each name at most its class. */
static char *without_namespaces(const char *name)
{
    static GRegex *outer_scopes;
    if (!outer_scopes)
        outer_scopes = g_regex_new(
            "\\bvoid (?=\\S)|\\(anonymous namespace\\)::|\\b\\w+(<>)?::(?=\\w+(<>)?::)", 0, 0, NULL);
    char *shorter = g_regex_replace_literal(outer_scopes, name, -1, 0, "", 0, NULL);
    return shorter ? shorter : g_strdup(name);
}

const char *short_name_find(const char *text, const char *part)
{
    size_t depth = 0, length = strlen(part);
    for (const char *at = text; *at; at++) {
        if (!depth && *at == *part && strncmp(at, part, length) == 0)
            return at;
        size_t skipped = *at == 'o' ? operator_length(at) : 0;
        if (skipped)
            at += skipped - 1;
        else if (*at == '<' || *at == '(')
            depth++;
        else if ((*at == '>' || *at == ')') && depth)
            depth--;
    }
    return NULL;
}

char *short_name_identifier(const char *text)
{
    for (const char *scope; (scope = short_name_find(text, "::"));)
        text = scope + strlen("::");
    size_t whole_operator = operator_length(text);
    return g_strndup(text, whole_operator ? whole_operator : strcspn(text, "<(["));
}

static char *(*const shortenings[])(const char *) = {short_name_without_parameters,
                                                     without_template_arguments, without_namespaces};

/* Takes at least `*steps` shortenings, and more while the name is too wide. Leaves their number in `steps`.
 * The remark goes in one step more. */
static char *shorten(const struct code_name *name, size_t width, size_t *steps)
{
    char *text = words_clean(name->text, false);
    g_autofree char *clean_remark = words_clean(name->remark, false);
    g_autofree char *remark = g_strconcat(name->remark ? ", " : "", clean_remark, NULL);
    size_t taken = 0, least = *steps;
    for (; taken < G_N_ELEMENTS(shortenings) &&
           (taken < least || words_width(text) + words_width(remark) > width);
         taken++) {
        g_autofree char *longer = text;
        text = shortenings[taken](longer);
    }
    bool drops_remark = name->remark && (taken < least || words_width(text) + words_width(remark) > width);
    *steps = taken + drops_remark;
    g_autofree char *alone = text;
    return g_strconcat(alone, drops_remark ? "" : remark, NULL);
}

size_t short_name_steps(const struct code_name *name, size_t width)
{
    size_t steps = 0;
    g_free(shorten(name, width, &steps));
    return steps;
}

char *short_name(const struct code_name *name, size_t width, size_t steps, const char *hint)
{
    const size_t around_hint = strlen(" ()") + LEAST_COLUMNS_BESIDE_HINT;
    if (hint && width >= around_hint + LEAST_COLUMNS_BESIDE_HINT) {
        g_autofree char *clean = words_clean(hint, false), *cut = words_cut(clean, width - around_hint, true);
        g_autofree char *rest = short_name(name, width - strlen(" ()") - words_width(cut), steps, NULL);
        return g_strdup_printf("%s (%s)", rest, cut);
    }
    g_autofree char *text = shorten(name, width, &steps);
    /* What tells a plain name from its neighbours comes first; in a path or a class it comes last. */
    return words_cut(text, width, strstr(text, "::") || strstr(text, " > ") || strchr(text, ';'));
}

/* One of several names that read the same. */
struct rival {
    char **hint;
    GPtrArray *words; /* its mark, then the words of its text */
};

static GPtrArray *words_in(const struct code_name *name)
{
    GPtrArray *words = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(words, g_strdup(name->mark ? name->mark : ""));
    g_autofree char *text = words_clean(name->text, false);
    for (const char *at = text; *at;) {
        size_t length = strcspn(at, " <>(){}[],:");
        if (length)
            g_ptr_array_add(words, g_strndup(at, length));
        at += MAX(length, 1);
    }
    return words;
}

static const char *word_at(const struct rival *rival, size_t index)
{
    return index < rival->words->len ? rival->words->pdata[index] : "";
}

/* Groups of rivals by a text. */
static GHashTable *groups_create(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
}

static void add_to_group(GHashTable *groups, const char *text, struct rival *rival)
{
    GPtrArray *group = g_hash_table_lookup(groups, text);
    if (!group)
        g_hash_table_insert(groups, g_strdup(text), group = g_ptr_array_new());
    g_ptr_array_add(group, rival);
}

/* The first word, from `index` on, in which they differ; SIZE_MAX if there is none. */
static size_t first_difference(const GPtrArray *rivals, size_t index)
{
    for (bool has_more = rivals->len > 1; has_more; index++) {
        has_more = false;
        FOR_EACH_IN (rivals, const struct rival, rival) {
            if (strcmp(word_at(rival, index), word_at(rivals->pdata[0], index)) != 0)
                return index;
            has_more |= index < rival->words->len;
        }
    }
    return SIZE_MAX;
}

static void tell_apart(const GPtrArray *rivals, size_t from, unsigned words_left)
{
    size_t index = words_left ? first_difference(rivals, from) : SIZE_MAX;
    if (index == SIZE_MAX)
        return;
    g_autoptr(GHashTable) groups = groups_create();
    FOR_EACH_IN (rivals, struct rival, rival) {
        const char *word = word_at(rival, index);
        add_to_group(groups, word, rival);
        if (*word) {
            g_autofree char *before = *rival->hint;
            *rival->hint = before ? g_strconcat(before, " ", word, NULL) : g_strdup(word);
        }
    }
    g_autoptr(GList) smaller = g_hash_table_get_values(groups);
    for (const GList *group = smaller; group; group = group->next)
        tell_apart(group->data, index + 1, words_left - 1);
}

GPtrArray *short_name_hints(const struct code_name *names, size_t count, size_t width, size_t steps)
{
    GPtrArray *hints = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_set_size(hints, (int)count);
    g_autofree struct rival *rivals = g_new0(struct rival, count);
    g_autoptr(GHashTable) groups = groups_create();
    for (size_t i = 0; i < count; i++) {
        if (!names[i].text)
            continue;
        rivals[i] = (struct rival){(char **)&hints->pdata[i], words_in(&names[i])};
        g_autofree char *text = short_name(&names[i], width, steps, NULL);
        add_to_group(groups, text, &rivals[i]);
    }
    g_autoptr(GList) alike = g_hash_table_get_values(groups);
    for (const GList *group = alike; group; group = group->next)
        tell_apart(group->data, 0, HINT_WORDS);
    for (size_t i = 0; i < count; i++)
        g_clear_pointer(&rivals[i].words, g_ptr_array_unref);
    return hints;
}
