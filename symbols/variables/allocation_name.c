/* Goes outwards through the frames at a call for as long as each only hands the memory on. */
#include "symbols/variables/finder_parts.h"

#include <string.h>

#define ALLOCATOR_NAME "(?i)alloc|memalign|mmap|^make_|^vector$|^valarray$|dup$"
#define GROWING_METHODS "resize reserve assign push_back emplace_back insert emplace reset append push "
#define CASTS "static_cast reinterpret_cast unique_ptr shared_ptr __builtin_assume_aligned "
/* How far the end of a function is looked for. */
#define MAX_FUNCTION_TOKENS 4000

struct allocation_search {
    const struct source_tokens *tokens;
    GArray *designators;
    GArray *referents;
    struct source_place place;
    bool returns_it; /* otherwise the callee is a library, which may keep the memory inside an object */
};

static struct found_allocation given_to(const struct allocation_search *search,
                                        const struct designator *designator, unsigned parts)
{
    const struct path_part *last = &designator->path.parts[parts - 1];
    bool is_element = search->tokens->language != LANGUAGE_FORTRAN && last->subscripts &&
                      token_is_among(search->tokens, designator->part_tokens[parts - 1] + 1, "[ ") &&
                      !token_is_among(search->tokens, designator->first, "( ");
    g_autofree char *name =
        g_strconcat(data_path_spell(&designator->path, parts), is_element ? "[]" : "", NULL);
    return (struct found_allocation){
        .name = g_intern_string(name),
        .text = is_element
                    ? intern_and_free(designator_text(search->tokens, designator, parts, last->subscripts))
                    : NULL};
}

/* Whether the function goes on to `return name;`, perhaps with a cast. */
static bool is_returned(const struct source_tokens *tokens, const struct designator *designator)
{
    g_autofree char *name = g_strconcat(designator->path.parts[0].name, " ", NULL);
    if (designator->path.count > 1 || token_is_among(tokens, designator->part_tokens[0] + 1, "[ "))
        return false;
    for (int at = designator->last; at < MIN(tokens->count, designator->last + MAX_FUNCTION_TOKENS); at++) {
        int opener = token_is_among(tokens, at, "} ") ? tokens->all[at].partner : NO_TOKEN;
        int head =
            token_is_among(tokens, opener - 1, ") ") ? tokens->all[opener - 1].partner - 1 : opener - 1;
        if (opener != NO_TOKEN && opener < designator->first &&
            !token_is_among(tokens, head, "if else for while do switch try constexpr ; { } "))
            return false;
        if (!token_is_among(tokens, at, "return "))
            continue;
        int first, last;
        tokens_find_statement(tokens, at, &first, &last);
        last -= 1 + token_is_among(tokens, last - 1, ") ");
        if (token_is_among(tokens, last, name) &&
            (token_is_among(tokens, last - 1, "return ) ") ||
             (token_is_among(tokens, last - 1, "( ") && token_is_among(tokens, last - 2, "return > "))))
            return true;
    }
    return false;
}

static struct found_allocation assigned_to(const struct allocation_search *search,
                                           const struct designator *designator)
{
    if (!designator)
        return (struct found_allocation){0};
    const struct source_tokens *tokens = search->tokens;
    bool is_out_parameter = token_is_among(tokens, designator->first, "* ") && designator->path.count == 1 &&
                            token_is_among(tokens, designator->first - 1, "; { } ) ( else ");
    struct found_allocation found = given_to(search, designator, designator->path.count);
    found.is_passed_on = is_out_parameter || is_returned(tokens, designator);
    return found;
}

/* The opening bracket around a token of the statement; NO_TOKEN if there is none. */
static int enclosing_bracket(const struct source_tokens *tokens, int at)
{
    while (--at >= 0 && !token_is_among(tokens, at, "; { } ( [ "))
        if (token_is_among(tokens, at, ") ] ") && (at = tokens->all[at].partner) == NO_TOKEN)
            break;
    return token_is_among(tokens, at, "( [ ") ? at : NO_TOKEN;
}

/* The name in front of a round bracket, past any template arguments. */
static int word_before(const struct source_tokens *tokens, int bracket)
{
    int at = bracket - 1;
    for (int depth = 0;
         at >= 0 && !token_is_among(tokens, at, "; ") && (depth || token_is_among(tokens, at, "> ")); at--)
        depth += token_is_among(tokens, at, "> ") - token_is_among(tokens, at, "< ");
    return token_is_word(tokens, at) ? at : NO_TOKEN;
}

/* Whether `name` is being declared or, as a member, initialised. */
static bool is_constructed(const struct source_tokens *tokens, int name)
{
    if (tokens->language != LANGUAGE_CXX || !token_is_word(tokens, name) ||
        !token_is_among(tokens, name + 1, "( { ") || enclosing_bracket(tokens, name) != NO_TOKEN ||
        token_is_among(tokens, name - 1, "return new else do "))
        return false;
    if (token_is_among(tokens, name - 1, ": "))
        return token_is_among(tokens, name - 2, ") noexcept ");
    return token_is_word(tokens, name - 1) || token_is_among(tokens, name - 1, "> , ");
}

static struct found_allocation constructed(const struct allocation_search *search, int name)
{
    const struct designator *designator = designator_starting(search->designators, name);
    if (!designator)
        return (struct found_allocation){0};
    struct found_allocation found = given_to(search, designator, 1);
    found.is_passed_on = is_returned(search->tokens, designator);
    return found;
}

/* Where the value of the expression that starts near `at` goes. */
static struct found_allocation follow_result(const struct allocation_search *search, int at)
{
    const struct source_tokens *tokens = search->tokens;
    while (--at >= 0 && !token_is_among(tokens, at, "; { } [ ")) {
        if (token_is_among(tokens, at, "return "))
            return (struct found_allocation){.is_passed_on = true};
        if (token_is_among(tokens, at, "= "))
            return assigned_to(search, designator_ending(search->designators, at - 1));
        if (token_is_among(tokens, at, ") ] ")) {
            at = tokens->all[at].partner;
        } else if (token_is_among(tokens, at, "> ")) {
            at = word_before(tokens, at + 1);
        } else if (token_is_among(tokens, at, ", ")) {
            break;
        } else if (token_is_among(tokens, at, "( ")) {
            int word = word_before(tokens, at);
            const struct designator *owner = designator_owning(tokens, search->designators, word);
            if (is_constructed(tokens, word))
                return constructed(search, word);
            if (owner && owner->path.count > 1 && token_is_among(tokens, word, "reset "))
                return given_to(search, owner, owner->path.count - 1);
            if (word != NO_TOKEN && !token_is_among(tokens, word, CASTS "return "))
                break;
            at = word == NO_TOKEN ? at : word + 1;
        }
    }
    return (struct found_allocation){0};
}

/* The only argument that has its address taken, as in posix_memalign((void **)&p, 64, n). */
static const struct designator *out_argument(const struct allocation_search *search, int bracket)
{
    const struct designator *found = NULL;
    FOR_EACH_ELEMENT (search->designators, const struct designator, designator) {
        int sign = designator->first - 1 - token_is_among(search->tokens, designator->first - 1, "( ");
        if (sign > bracket && designator->last < search->tokens->all[bracket].partner &&
            token_is_among(search->tokens, sign, "& ")) {
            if (found)
                return NULL;
            found = designator;
        }
    }
    return found;
}

static bool is_allocator(const struct source_tokens *tokens, int word)
{
    g_autofree char *name = tokens_text(tokens, word, word);
    return g_regex_match_simple(ALLOCATOR_NAME, name, G_REGEX_RAW, 0);
}

/* gcc gives the column of a bracket, and clang that of a name. Returns the name. */
static int called_word(const struct source_tokens *tokens, int at)
{
    if (token_is_among(tokens, at, ") ] ") && tokens->all[at].partner != NO_TOKEN)
        at = tokens->all[at].partner;
    if (token_is_among(tokens, at, "( [ "))
        return word_before(tokens, at);
    while (token_is_among(tokens, at + 1, ":: "))
        at += 2;
    return token_is_word(tokens, at) ? at : NO_TOKEN;
}

static int new_before(const struct source_tokens *tokens, int at)
{
    for (; at >= 0 && !token_is_among(tokens, at, "; { } = ( , "); at--) {
        if (token_is_among(tokens, at, "new "))
            return at;
        if (token_is_among(tokens, at, ") ] "))
            at = tokens->all[at].partner;
    }
    return NO_TOKEN;
}

static struct found_allocation read_c_statement(const struct allocation_search *search, int at)
{
    const struct source_tokens *tokens = search->tokens;
    if (token_is_among(tokens, at, "= "))
        return follow_result(search, at + 1);
    /* A container is copied. */
    if (!search->returns_it && token_is_among(tokens, at - 1, "= ") && token_is_among(tokens, at + 1, "; "))
        return follow_result(search, at);
    int word = called_word(tokens, at), fresh = new_before(tokens, word == NO_TOKEN ? at : word);
    if (fresh != NO_TOKEN && tokens->language == LANGUAGE_CXX)
        return follow_result(search, fresh);
    if (word == NO_TOKEN)
        return (struct found_allocation){0};
    const struct designator *owner = designator_owning(tokens, search->designators, word);
    if (!search->returns_it && owner && owner->path.count > 1 &&
        owner->part_tokens[owner->path.count - 1] == word && token_is_among(tokens, word, GROWING_METHODS)) {
        struct designator container = *owner;
        struct found_allocation found = given_to(search, owner, --container.path.count);
        found.is_passed_on = is_returned(tokens, &container);
        return found;
    }
    if (is_constructed(tokens, word))
        return search->returns_it ? (struct found_allocation){0} : constructed(search, word);
    if (!search->returns_it && !is_allocator(tokens, word))
        return (struct found_allocation){0};
    const struct designator *out =
        token_is_among(tokens, word + 1, "( ") ? out_argument(search, word + 1) : NULL;
    if (out)
        return assigned_to(search, out);
    if (token_is_among(tokens, word, "posix_memalign "))
        return (struct found_allocation){.is_passed_on = true};
    return follow_result(search, word);
}

static bool is_holder(const struct allocation_search *search, const struct designator *designator)
{
    FOR_EACH_ELEMENT (search->referents, const struct referent, referent)
        if (data_path_shared(&referent->walk.path, &designator->path) == designator->path.count)
            return true;
    return false;
}

/* All arrays of one `allocate` have the same column, so only DWARF tells them apart. */
static struct found_allocation read_fortran_statement(const struct allocation_search *search, int at)
{
    const struct source_tokens *tokens = search->tokens;
    int bracket, last, arrays = 0;
    tokens_find_statement(tokens, at, &bracket, &last);
    while (bracket < last &&
           !(token_is_among(tokens, bracket - 1, "allocate ") && token_is_among(tokens, bracket, "( ")))
        bracket++;
    const struct designator *only = NULL;
    FOR_EACH_ELEMENT (search->designators, const struct designator, designator) {
        if (enclosing_bracket(tokens, designator->first) != bracket ||
            !token_is_among(tokens, designator->first - 1, "( , :: ") ||
            !token_is_among(tokens, designator->last + 1, ", ) "))
            continue;
        if (is_holder(search, designator))
            return given_to(search, designator, designator->path.count);
        only = designator;
        arrays++;
    }
    return arrays == 1 ? given_to(search, only, only->path.count) : (struct found_allocation){0};
}

/* A member or a global outlasts a local variable that the pointer passes through. */
static struct found_allocation read_types(const struct allocation_search *search)
{
    const struct referent *best = NULL;
    FOR_EACH_ELEMENT (search->referents, const struct referent, referent) {
        const struct data_path *path = &referent->walk.path;
        if ((referent->scope && referent->scope != search->place.scope) || !path->count ||
            referent->walk.sure_parts < path->count)
            continue;
        if (!best || (best->scope && best->walk.path.count == 1 && (path->count > 1 || !referent->scope)))
            best = referent;
    }
    if (!best)
        return (struct found_allocation){0};
    const struct data_path *path = &best->walk.path;
    bool is_element = path->language != LANGUAGE_FORTRAN && path->parts[path->count - 1].subscripts;
    return (struct found_allocation){.name = intern_and_free(g_strconcat(data_path_spell(path, path->count),
                                                                         is_element ? "[]" : "", NULL))};
}

/* Without the text, an inlined function may be a wrapper. Its caller's variable then has the same value. */
static struct found_allocation read_debug_data(struct allocation_search *search,
                                               struct traced_function *function, uint64_t address, int at)
{
    g_autoptr(GArray) referents = search->referents = referents_of_result(function, address);
    struct found_allocation found = {0};
    if (search->place.scope->language == LANGUAGE_FORTRAN && at != NO_TOKEN)
        found = read_fortran_statement(search, at);
    if (found.name)
        return found;
    found = read_types(search);
    Dwarf_Die entry = search->place.scope->die, result = type_of_entry(&entry);
    if (search->place.scope->parent)
        found.is_passed_on = at == NO_TOKEN;
    else
        found.is_passed_on = function->trace && type_leads_elsewhere(&result) &&
                             register_trace_hands_on(function->trace, address);
    return found;
}

struct found_allocation find_allocation_name(struct name_finder *finder, struct binary *binary,
                                             uint64_t address, bool returns_it)
{
    struct source_place innermost = debug_info_place(binary->debug_info, address);
    struct allocation_search search = {.place = place_for_user(innermost)};
    search.returns_it = returns_it && search.place.scope == innermost.scope;
    struct found_allocation best = {.is_passed_on = true};
    for (; search.place.scope && best.is_passed_on; search.place = place_of_next_user(search.place)) {
        struct position position = search.place.position;
        search.tokens = finder_tokens(finder, binary, address, search.place);
        int at = token_at(search.tokens, position.line, position.column);
        g_autoptr(GArray) designators = search.designators = designators_around(search.tokens, at);
        struct found_allocation found = {0};
        if (search.tokens->language != LANGUAGE_FORTRAN &&
            token_exactly_at(search.tokens, position.line, position.column) != NO_TOKEN)
            found = read_c_statement(&search, at);
        struct traced_function *function =
            found.name || found.is_passed_on ? NULL : finder_function(finder, binary, address);
        if (function)
            found = read_debug_data(&search, function, address, at);
        best.is_passed_on = found.is_passed_on;
        if (found.name) {
            best = found;
            best.position = position;
        }
        search.returns_it = true;
    }
    best.is_passed_on &= innermost.scope != NULL;
    return best;
}
