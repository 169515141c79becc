#include "symbols/variables/designators.h"

#include "common/arrays.h"

#define KEYWORDS "if else for while do switch return sizeof new delete case const "
#define FORTRAN_KEYWORDS "if where while allocate "

static bool is_fortran(const struct source_tokens *tokens)
{
    return tokens->language == LANGUAGE_FORTRAN;
}

static bool selects_member(const struct source_tokens *tokens, int at)
{
    return token_is_among(tokens, at, is_fortran(tokens) ? "% " : ". -> ");
}

static bool opens_subscript(const struct source_tokens *tokens, int at)
{
    return token_is_among(tokens, at, "[ ( ") && tokens->all[at].partner != NO_TOKEN;
}

static bool is_dereference(const struct source_tokens *tokens, int at)
{
    return !is_fortran(tokens) && token_is_among(tokens, at, "* ") &&
           (!at || token_is_among(tokens, at - 1,
                                  "( [ { } ; , ? : = += -= *= /= + - * / < > <= >= == != return else "));
}

static bool add_part(const struct source_tokens *tokens, struct designator *designator, int at)
{
    g_autofree char *name = tokens_text(tokens, at, at);
    if (!data_path_append(&designator->path, name))
        return false;
    designator->part_tokens[designator->path.count - 1] = designator->last = at;
    return true;
}

/* Takes in what follows its last token. Returns whether there may be more. */
static bool extend(const struct source_tokens *tokens, struct designator *designator)
{
    struct path_part *part = &designator->path.parts[designator->path.count - 1];
    int next = designator->last + 1, before = designator->first - 1;
    if (opens_subscript(tokens, next)) {
        designator->has_call |= !is_fortran(tokens) && token_is_among(tokens, next, "( ");
        designator->last = tokens->all[next].partner;
        part->subscripts++;
    } else if (selects_member(tokens, next) && token_is_word(tokens, next + 1)) {
        part->is_followed |= token_is_among(tokens, next, "-> ");
        return add_part(tokens, designator, next + 1);
    } else if (is_dereference(tokens, before)) {
        designator->first = before;
        part->is_followed = true;
    } else if (token_is_among(tokens, designator->first, "* ") && token_is_among(tokens, before, "( ") &&
               tokens->all[before].partner == next &&
               (selects_member(tokens, next + 1) || token_is_among(tokens, next + 1, "[ "))) {
        designator->first = before;
        designator->last = next;
    } else {
        return false;
    }
    return true;
}

/* As in double (*rows)[N]. */
static bool starts_declarator(const struct source_tokens *tokens, int at)
{
    return token_is_among(tokens, at + 1, "( ") && token_is_among(tokens, at + 2, "* ") &&
           token_is_among(tokens, tokens->all[at + 1].partner + 1, "[ ");
}

static bool parse(const struct source_tokens *tokens, int at, struct designator *designator)
{
    if (!token_is_word(tokens, at) || selects_member(tokens, at - 1) ||
        (!is_fortran(tokens) && token_is_among(tokens, at + 1, ":: ")) || starts_declarator(tokens, at) ||
        token_is_among(tokens, at, is_fortran(tokens) ? FORTRAN_KEYWORDS : KEYWORDS))
        return false;
    *designator = (struct designator){.path.language = tokens->language, .first = at};
    bool is_this = tokens->language == LANGUAGE_CXX && token_is_among(tokens, at, "this ") &&
                   token_is_among(tokens, at + 1, "-> ") && token_is_word(tokens, at + 2);
    add_part(tokens, designator, is_this ? at + 2 : at);
    while (extend(tokens, designator))
        ;
    int next = designator->last + 1;
    /* In *p++ = x, it is the data that is assigned. */
    next += token_is_among(tokens, designator->first, "* ") && token_is_among(tokens, next, "++ -- ");
    designator->is_assigned =
        token_assigns(tokens, next) || token_is_among(tokens, designator->first - 1, "++ -- ");
    designator->is_read = !token_is_among(tokens, next, "= ");
    return true;
}

GArray *designators_around(const struct source_tokens *tokens, int at)
{
    GArray *designators = g_array_new(FALSE, FALSE, sizeof(struct designator));
    int first = 0, last = NO_TOKEN;
    if (at != NO_TOKEN)
        tokens_find_statement(tokens, at, &first, &last);
    for (int head_end = first; head_end <= last; head_end++) {
        if (!token_is_among(tokens, head_end, ") ") ||
            !token_is_among(tokens, tokens->all[head_end].partner - 1, "for "))
            continue;
        if (head_end < at)
            first = head_end + 1;
        else
            last = head_end;
    }
    struct designator designator;
    for (at = first; at <= last; at++)
        if (parse(tokens, at, &designator))
            g_array_append_val(designators, designator);
    return designators;
}

const struct designator *designator_owning(const struct source_tokens *tokens, const GArray *designators,
                                           int at)
{
    FOR_EACH_ELEMENT (designators, const struct designator, designator)
        for (int own = designator->first; own <= MIN(at, designator->last); own++) {
            bool opens = own > designator->part_tokens[0] && opens_subscript(tokens, own);
            if (own == at || (opens && tokens->all[own].partner == at))
                return designator;
            own = opens ? tokens->all[own].partner : own;
        }
    return NULL;
}

const struct designator *designator_ending(const GArray *designators, int at)
{
    FOR_EACH_ELEMENT (designators, const struct designator, designator)
        if (designator->last == at)
            return designator;
    return NULL;
}

const struct designator *designator_starting(const GArray *designators, int at)
{
    FOR_EACH_ELEMENT (designators, const struct designator, designator)
        if (designator->first == at)
            return designator;
    return NULL;
}

char *designator_text(const struct source_tokens *tokens, const struct designator *designator, unsigned parts,
                      unsigned subscripts)
{
    if (parts == designator->path.count && subscripts >= designator->path.parts[parts - 1].subscripts &&
        (subscripts || !designator->path.parts[parts - 1].is_followed))
        return tokens_text(tokens, designator->first, designator->last);
    int first = designator->first, last = designator->part_tokens[parts - 1];
    for (; subscripts && opens_subscript(tokens, last + 1); subscripts--)
        last = tokens->all[last + 1].partner;
    while (token_is_among(tokens, first, "* ") ||
           (token_is_among(tokens, first, "( ") && tokens->all[first].partner > last))
        first++;
    return tokens_text(tokens, first, last);
}
