#include "symbols/binary/declarations.h"
#include "symbols/binary/source_text.h"
#include "symbols/binary/symbol_name.h"
#include "symbols/variables/finder_parts.h"

#include <dwarf.h>
#include <string.h>

/* How far above a line of its body the head of a loop is looked for. */
#define MAX_BODY_TOKENS 4000

static bool has_word_between(const struct source_tokens *tokens, int word, int first, int last)
{
    const struct source_token *wanted = &tokens->all[word];
    for (const struct source_token *token = &tokens->all[first]; token < &tokens->all[last]; token++)
        if (token->length == wanted->length && strncmp(token->text, wanted->text, wanted->length) == 0)
            return true;
    return false;
}

/* The variable that the third part of the head changes and the second tests, or that of a range. */
static int index_of_for(const struct source_tokens *tokens, int open)
{
    int close = tokens->all[open].partner, semicolons[2], count = 0, colon = NO_TOKEN;
    for (int at = open + 1; at < close; at++) {
        if (count < 2 && token_is_among(tokens, at, "; "))
            semicolons[count++] = at;
        else if (colon == NO_TOKEN && token_is_among(tokens, at, ": "))
            colon = at;
    }
    if (!count)
        return token_is_word(tokens, colon - 1) ? colon - 1 : NO_TOKEN;
    for (int at = count == 2 ? semicolons[1] + 1 : close; at < close; at++)
        if (token_is_word(tokens, at) && token_is_among(tokens, at - 1, "; , ++ -- ") &&
            (token_assigns(tokens, at + 1) ||
             (token_assigns(tokens, at - 1) && token_is_among(tokens, at + 1, ", ) "))) &&
            has_word_between(tokens, at, semicolons[0], semicolons[1]))
            return at;
    return NO_TOKEN;
}

static int index_of_do(const struct source_tokens *tokens, int keyword)
{
    int at = keyword + 1;
    at += at < tokens->count && g_ascii_isdigit(*tokens->all[at].text);
    at += token_is_among(tokens, at, ", ");
    return token_is_word(tokens, at) && token_is_among(tokens, at + 1, "= ") ? at : NO_TOKEN;
}

/* The `for` of the innermost loop whose body holds a token. A body without braces is taken to be one
 * statement. */
static int enclosing_for(const struct source_tokens *tokens, int inside)
{
    for (int at = inside; at >= MAX(inside - MAX_BODY_TOKENS, 0); at--) {
        if (!token_is_among(tokens, at, "for while ") || !token_is_among(tokens, at + 1, "( "))
            continue;
        int first, last, body = tokens->all[at + 1].partner + 1;
        if (!body || body == tokens->count)
            break;
        tokens_find_statement(tokens, body, &first, &last);
        if (inside <= (token_is_among(tokens, last, "{ ") ? tokens->all[last].partner : last))
            return token_is_among(tokens, at, "for ") ? at : NO_TOKEN;
    }
    return NO_TOKEN;
}

/* gcc often gives the test of an OpenMP loop a line of its body. */
static int index_of_shared_loop(const struct source_tokens *tokens, const struct loop *loop, int inside)
{
    unsigned line = loop->place.position.line;
    int head = source_text_lacks_loop(tokens->lines, line, line) ? enclosing_for(tokens, inside) : NO_TOKEN;
    unsigned head_line = head == NO_TOKEN ? 0 : tokens->all[head].line;
    if (head_line < 2 || (loop->parent && loop->parent->place.position.line >= head_line))
        return NO_TOKEN;
    return g_regex_match_simple("^\\s*#\\s*pragma\\s+omp\\b(?!.*collapse).*\\bfor\\b",
                                tokens->lines->pdata[head_line - 2], G_REGEX_RAW, 0)
               ? index_of_for(tokens, head + 1)
               : NO_TOKEN;
}

/* A line may hold several loops, and a macro may hide one. */
static int find_index_token(const struct source_tokens *tokens, const struct loop *loop, bool shares_line)
{
    struct position position = loop->place.position;
    int pointed = token_at(tokens, position.line, position.column), heads = 0, only = NO_TOKEN;
    for (int at = token_at(tokens, position.line, 0);
         at != NO_TOKEN && at < tokens->count && tokens->all[at].line == position.line; at++) {
        if (tokens->language == LANGUAGE_FORTRAN && token_is_among(tokens, at, "do ")) {
            only = index_of_do(tokens, at);
            heads++;
        } else if (token_is_among(tokens, at, "for ") && token_is_among(tokens, at + 1, "( ")) {
            only = index_of_for(tokens, at + 1);
            heads++;
            if (position.column && pointed >= at && pointed <= tokens->all[at + 1].partner)
                return only;
        }
    }
    if (!heads && pointed != NO_TOKEN && tokens->language != LANGUAGE_FORTRAN)
        return index_of_shared_loop(tokens, loop, pointed);
    return heads == 1 && !shares_line ? only : NO_TOKEN;
}

static bool is_integer(Dwarf_Die *type)
{
    Dwarf_Attribute attribute;
    Dwarf_Word encoding;
    return type->addr && dwarf_formudata(dwarf_attr(type, DW_AT_encoding, &attribute), &encoding) == 0 &&
           (encoding == DW_ATE_signed || encoding == DW_ATE_unsigned);
}

/* The only integer that is declared on the loop's line, in a block of its own. */
static const char *declared_index(struct debug_info *info, const struct loop *loop)
{
    g_autoptr(GArray) locals = declarations_of_locals(loop->place.scope->die, false);
    const char *only = NULL;
    FOR_EACH_ELEMENT (locals, struct local_declaration, local) {
        Dwarf_Die type = type_of_entry(&local->entry);
        const char *name = g_intern_string(dwarf_diename(&local->entry));
        if (!name || !g_ascii_isalpha(*name) || dwarf_tag(&local->entry) != DW_TAG_variable ||
            debug_info_declared_at(info, local->entry).line != loop->place.position.line)
            continue;
        if ((only && only != name) || !is_integer(&type) || local->block.addr == loop->place.scope->die.addr)
            return NULL;
        only = name;
    }
    return only;
}

const char *find_loop_index(struct name_finder *finder, struct binary *binary, const struct loop *loop)
{
    if (!loop->place.scope || source_path_is_system(loop->place.position.file))
        return NULL;
    const struct source_tokens *tokens = finder_tokens(finder, binary, loop->head, loop->place);
    bool shares_line = loop->parent && loop->parent->place.position.line == loop->place.position.line;
    const char *declared = shares_line ? NULL : declared_index(binary->debug_info, loop);
    /* In a parallel region, the line may be one of the body, which declares something else. */
    Dwarf_Die function = loop->place.scope->die;
    if (!tokens->count)
        return symbol_name_outlined_suffix(dwarf_diename(&function)) ||
                       dwarf_hasattr(&function, DW_AT_artificial)
                   ? NULL
                   : declared;
    int index = find_index_token(tokens, loop, shares_line);
    /* Otherwise the file has been edited. */
    if (index == NO_TOKEN ||
        (declared && !source_text_has_name(tokens->lines, loop->place.position.line, declared)))
        return NULL;
    g_autofree char *name = tokens_text(tokens, index, index);
    return intern_and_free(tokens->language == LANGUAGE_FORTRAN ? g_ascii_strdown(name, -1) : g_strdup(name));
}
