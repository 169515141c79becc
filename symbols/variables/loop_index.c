#include "symbols/binary/declarations.h"
#include "symbols/variables/finder_parts.h"

#include <dwarf.h>
#include <string.h>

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
    return heads == 1 && !shares_line ? only : NO_TOKEN;
}

/* The only integer that is declared on the loop's line, in a block that holds the loop. */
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
        if ((only && only != name) || !type.addr || dwarf_tag(&type) != DW_TAG_base_type ||
            local->block.addr == loop->place.scope->die.addr)
            return NULL;
        only = name;
    }
    return only;
}

static bool is_on_line_of(const struct source_tokens *tokens, int other, const char *name)
{
    g_autofree char *choice = g_strconcat(name, " ", NULL);
    unsigned line = tokens->all[other].line;
    for (int at = token_at(tokens, line, 0); at < tokens->count && tokens->all[at].line == line; at++)
        if (token_is_among(tokens, at, choice))
            return true;
    return false;
}

const char *find_loop_index(struct name_finder *finder, struct binary *binary, const struct loop *loop)
{
    if (!loop->place.scope || source_path_is_system(loop->place.position.file))
        return NULL;
    const struct source_tokens *tokens = finder_tokens(finder, binary, loop->head, loop->place);
    bool shares_line = loop->parent && loop->parent->place.position.line == loop->place.position.line;
    const char *declared = shares_line ? NULL : declared_index(binary->debug_info, loop);
    if (!tokens->count)
        return declared;
    int index = find_index_token(tokens, loop, shares_line);
    /* Otherwise the file has been edited. */
    if (index == NO_TOKEN || (declared && !is_on_line_of(tokens, index, declared)))
        return NULL;
    g_autofree char *name = tokens_text(tokens, index, index);
    return intern_and_free(tokens->language == LANGUAGE_FORTRAN ? g_ascii_strdown(name, -1) : g_strdup(name));
}
