/* DWARF says through which variables an address can be reached, and the statement says which of them it uses.
 */

#include "symbols/variables/finder_parts.h"

#include <string.h>

struct access_search {
    struct register_effect effect;
    const struct symbolic *address;
    GArray *referents;

    /* Of one frame. */
    struct source_place place;
    const struct source_tokens *tokens;
    GArray *designators;
    const struct designator *pointed; /* by the column, where that can be trusted; else NULL */
};

struct naming_choice {
    struct found_access found;
    const struct referent *referent; /* NULL if the text alone gave the name */
    bool is_disputed;
};

/* A variable's own storage is of no interest if it only holds a pointer. */
static bool is_data(const struct referent *referent)
{
    Dwarf_Die type = referent->walk.type;
    return referent->walk.is_indirect || !type_leads_elsewhere(&type);
}

static bool is_indexed(const struct designator *designator)
{
    const struct path_part *last = &designator->path.parts[data_path_holder(&designator->path) - 1];
    return last->subscripts || last->is_followed;
}

/* A load that is folded into arithmetic has the operator's column, and gfortran gives one for a whole
 * statement. */
static const struct designator *find_pointed(const struct access_search *search)
{
    if (search->tokens->language == LANGUAGE_FORTRAN) {
        FOR_EACH_ELEMENT (search->designators, const struct designator, designator)
            if (designator->is_assigned)
                return search->effect.writes ? designator : NULL;
        return NULL;
    }
    int at = token_exactly_at(search->tokens, search->place.position.line, search->place.position.column);
    if (at == NO_TOKEN)
        return NULL;
    if (search->effect.writes)
        return token_assigns(search->tokens, at) ? designator_ending(search->designators, at - 1) : NULL;
    const struct designator *owner = designator_owning(search->tokens, search->designators, at);
    return owner && !owner->is_assigned && search->effect.only_moves ? owner : NULL;
}

static bool ends_on_pointer(const struct referent *referent)
{
    Dwarf_Die type = referent->walk.type;
    return type_leads_elsewhere(&type);
}

/* Whether a designator may stand for the referent's access, or lead through it. */
static bool fits(const struct access_search *search, const struct referent *referent,
                 const struct designator *designator)
{
    const struct data_path *path = &referent->walk.path;
    unsigned shared = data_path_shared(path, &designator->path);
    if (!shared || shared < MIN(path->count, designator->path.count))
        return false;
    /* An operator[] or an accessor hides the rest of the way. */
    if (shared < path->count && !designator->path.parts[shared - 1].subscripts &&
        shared < type_walk_holder(&referent->walk))
        return false;
    if (!is_indexed(designator) && path->language != LANGUAGE_FORTRAN && path->parts[0].subscripts &&
        !referent->walk.record.addr)
        return false;
    if (search->effect.writes)
        return designator->is_assigned;
    return designator->is_read || ends_on_pointer(referent);
}

static struct found_access spell(const struct access_search *search, const struct referent *referent,
                                 const struct designator *designator)
{
    const struct data_path *path = referent ? &referent->walk.path : NULL;
    unsigned parts = designator->path.count, subscripts = UINT_MAX,
             holder = data_path_holder(&designator->path);
    if (referent && ends_on_pointer(referent) && path->count <= parts) {
        parts = path->count;
        subscripts = path->parts[parts - 1].subscripts;
    }
    /* In a[i].norm(), the last brackets are no subscript. */
    if (referent && !referent->walk.offset.period)
        holder = MIN(parts, type_walk_holder(&referent->walk));
    return (struct found_access){
        .name = data_path_spell(&designator->path, holder),
        .text = intern_and_free(designator_text(search->tokens, designator, parts, subscripts))};
}

static void offer(struct naming_choice *choice, struct found_access found, const struct referent *referent)
{
    if (!choice->found.name) {
        *choice = (struct naming_choice){found, referent, false};
        return;
    }
    choice->is_disputed |= choice->found.name != found.name;
    if (choice->found.text != found.text)
        choice->found.text = NULL;
}

/* An inlined function's parameters may have no location. Then a caller's variable stands for one that has the
 * same name, or the same members. */
static struct referent as_parameter(const struct referent *referent, const struct designator *designator)
{
    struct referent renamed = *referent;
    if (!referent->is_member && MIN(designator->path.count, type_walk_holder(&referent->walk)) > 1)
        renamed.walk.path.parts[0].name = designator->path.parts[0].name;
    return renamed;
}

/* The designator at the column comes first, and then the variables of which DWARF is sure. */
static struct naming_choice choose_by_both(const struct access_search *search, bool from_callers)
{
    struct naming_choice pointed = {0}, current = {0}, earlier = {0};
    FOR_EACH_ELEMENT (search->referents, const struct referent, referent) {
        bool is_own = !referent->scope || referent->scope == search->place.scope;
        if (!is_data(referent) ||
            (from_callers ? is_own || referent->scope->depth > search->place.scope->depth : !is_own))
            continue;
        FOR_EACH_ELEMENT (search->designators, const struct designator, designator) {
            struct referent seen = from_callers ? as_parameter(referent, designator) : *referent;
            if (fits(search, &seen, designator))
                offer(designator == search->pointed && !from_callers ? &pointed
                      : referent->is_current                         ? &current
                                                                     : &earlier,
                      spell(search, referent, designator), referent);
        }
    }
    return pointed.found.name ? pointed : current.found.name ? current : earlier;
}

static unsigned sure_holder(const struct referent *referent)
{
    return MIN(type_walk_holder(&referent->walk), referent->walk.sure_parts);
}

/* Lower is better: an index that DWARF knows of tells two pointers into one block apart. */
static int rank_of(const struct referent *referent)
{
    return !referent->is_current * 64 + (referent->base->step != 0) * 32 + (int)sure_holder(referent);
}

/* `scope` is NULL for a global. */
static struct naming_choice choose_by_types(const struct access_search *search,
                                            const struct debug_scope *scope)
{
    const struct referent *best = NULL;
    bool is_disputed = false;
    FOR_EACH_ELEMENT (search->referents, const struct referent, referent) {
        if (referent->scope != scope || !is_data(referent) ||
            (!sure_holder(referent) && !referent->is_member))
            continue;
        is_disputed |= best && !best->base->step && !referent->base->step && best->base != referent->base;
        if (!best || rank_of(referent) < rank_of(best))
            best = referent;
    }
    if (!best || is_disputed)
        return (struct naming_choice){0};
    return (struct naming_choice){
        {.name = data_path_spell(&best->walk.path, sure_holder(best))}, best, false};
}

/* Only a store can be told by its column alone: compilers move loads about, and give them a neighbour's. */
static bool is_plain_assignment(const struct access_search *search)
{
    const struct designator *target = search->pointed;
    if (!target || !search->effect.writes || !is_indexed(target) || symbolic_is_in_frame(search->address) ||
        !symbolic_period(search->address))
        return false;
    /* A lone call may be a macro. */
    if (search->tokens->language != LANGUAGE_FORTRAN)
        return !target->has_call || target->path.count > 1;
    /* An array section may be built in a temporary. */
    for (int at = target->first; at < target->last; at++)
        if (token_is_among(search->tokens, at, ": "))
            return false;
    return search->address->step && target->path.parts[target->path.count - 1].subscripts;
}

static struct naming_choice choose_in_frame(struct access_search *search, bool is_innermost)
{
    int at = token_at(search->tokens, search->place.position.line, search->place.position.column);
    g_autoptr(GArray) designators = designators_around(search->tokens, at);
    search->designators = designators;
    search->pointed = find_pointed(search);
    struct naming_choice choice = choose_by_both(search, false);
    if ((!choice.found.name || choice.is_disputed) && is_innermost && is_plain_assignment(search))
        return (struct naming_choice){spell(search, NULL, search->pointed), NULL, false};
    if (!choice.found.name)
        choice = choose_by_types(search, search->place.scope);
    if (choice.found.name)
        return choice;
    choice = choose_by_both(search, true);
    return choice.is_disputed ? (struct naming_choice){0} : choice;
}

/* In for (auto &p : particles), the array is not `p`. NULL unless the choice is such a cursor. */
static const char *name_of_walked_array(const struct access_search *search,
                                        const struct naming_choice *choice)
{
    const struct referent *chosen = choice->referent;
    if (!chosen || chosen->is_member || type_walk_holder(&chosen->walk) != 1 || !chosen->walk.record.addr ||
        (choice->found.text ? strpbrk(choice->found.text, "[(") != NULL : !chosen->base->step))
        return NULL;
    FOR_EACH_ELEMENT (search->referents, const struct referent, referent) {
        const struct type_walk *walk = &referent->walk;
        unsigned holder = type_walk_holder(walk);
        if (holder && holder <= walk->sure_parts && walk->path.parts[holder - 1].subscripts &&
            !referent->base->step && walk->record.addr == chosen->walk.record.addr &&
            !data_path_shared(&walk->path, &chosen->walk.path))
            return data_path_spell(&walk->path, holder);
    }
    return NULL;
}

/* Any referent tells the record, whichever gave the name. */
static void add_record(struct found_access *found, const struct access_search *search,
                       const struct referent *chosen, struct debug_info *info, GArray *fields)
{
    FOR_EACH_ELEMENT (search->referents, const struct referent, referent)
        if ((!chosen || !chosen->walk.record.addr) && referent->walk.sure_parts && referent->walk.record.addr)
            chosen = referent;
    if (!chosen)
        return;
    Dwarf_Die record = chosen->walk.record;
    found->record = type_walk_fields(&chosen->walk, info, search->effect.access_bytes, fields);
    found->record_bytes = found->record ? type_bytes(&record) : 0;
}

struct found_access find_access_name(struct name_finder *finder, struct binary *binary, uint64_t address,
                                     uint64_t seen_at, GArray *fields)
{
    if (!effect_decode(binary->file.elf, address).access_bytes)
        return (struct found_access){0};
    struct traced_function *function = finder_function(finder, binary, address);
    const struct register_effect *effect =
        function && function->trace ? register_trace_seek(function->trace, address) : NULL;
    if (!effect)
        return (struct found_access){0};
    struct access_search search = {.effect = *effect,
                                   .address = register_trace_sum(function->trace, &effect->address)};
    g_autoptr(GArray) referents = referents_of_address(function, address, search.address);
    if (seen_at && (!referents->len || !symbolic_has_base(search.address))) {
        g_array_unref(referents);
        referents =
            referents_of_address(function, address, symbolic_number(function->pool, (int64_t)seen_at, 0));
    }
    search.referents = referents;

    /* Inside a member function, the caller has the better name: that of the object. */
    struct source_place innermost = debug_info_place(binary->debug_info, address);
    struct naming_choice best = {0};
    for (search.place = place_for_user(innermost); search.place.scope;
         search.place = place_of_next_user(search.place)) {
        search.tokens = finder_tokens(finder, binary, address, search.place);
        struct naming_choice choice = choose_in_frame(&search, search.place.scope == innermost.scope);
        if (choice.found.name && !choice.is_disputed) {
            choice.found.text = choice.found.text ? choice.found.text : best.found.text;
            best = choice;
        }
        if (choice.is_disputed || (best.found.name && !(best.referent && best.referent->is_member)))
            break;
    }
    if (!best.found.name)
        best = choose_by_types(&search, NULL);
    const char *walked = name_of_walked_array(&search, &best);
    best.found.name = walked ? walked : best.found.name;
    add_record(&best.found, &search, best.referent, binary->debug_info, fields);
    return best.found;
}
