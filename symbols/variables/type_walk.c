#include "symbols/variables/type_walk.h"

#include "common/arrays.h"
#include "symbols/binary/declarations.h"

#include <dwarf.h>
#include <string.h>

/* Bounds the recursion through damaged debug data. */
#define MAX_TYPE_DEPTH 24
/* DWARF gives no size for an array descriptor. This is that of gfortran's smallest. */
#define DESCRIPTOR_HEAD_BYTES 64
/* As far as a[i - 8] lies before an array of doubles. */
#define INDEX_BIAS_BYTES 64

static int tag_of(Dwarf_Die *type)
{
    return type->addr ? dwarf_tag(type) : DW_TAG_invalid;
}

static Dwarf_Die referred_by(Dwarf_Die *entry, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Die other;
    return entry->addr && dwarf_formref_die(dwarf_attr_integrate(entry, name, &attribute), &other)
               ? other
               : (Dwarf_Die){0};
}

Dwarf_Die type_of_entry(Dwarf_Die *entry)
{
    Dwarf_Die type = referred_by(entry, DW_AT_type), plain;
    if (!type.addr || dwarf_peel_type(&type, &plain) != 0)
        return (Dwarf_Die){0};
    Dwarf_Die in_type_unit = referred_by(&plain, DW_AT_signature);
    return in_type_unit.addr ? in_type_unit : plain;
}

static bool is_descriptor(Dwarf_Die *type)
{
    return tag_of(type) == DW_TAG_array_type && dwarf_hasattr(type, DW_AT_data_location);
}

static bool is_plain_array(Dwarf_Die *type)
{
    return tag_of(type) == DW_TAG_array_type && !is_descriptor(type);
}

static bool is_record(Dwarf_Die *type)
{
    return tag_of(type) == DW_TAG_structure_type || tag_of(type) == DW_TAG_class_type;
}

uint64_t type_bytes(Dwarf_Die *type)
{
    Dwarf_Word bytes;
    return type->addr && !is_descriptor(type) && dwarf_aggregate_size(type, &bytes) == 0 && bytes <= INT64_MAX
               ? bytes
               : 0;
}

uint64_t type_room_bytes(Dwarf_Die *type)
{
    return is_descriptor(type) ? DESCRIPTOR_HEAD_BYTES : type_bytes(type);
}

bool type_leads_elsewhere(Dwarf_Die *type)
{
    return tag_of(type) == DW_TAG_pointer_type || tag_of(type) == DW_TAG_reference_type ||
           tag_of(type) == DW_TAG_rvalue_reference_type || is_descriptor(type);
}

bool type_is_compound(Dwarf_Die *type)
{
    return type_leads_elsewhere(type) || is_plain_array(type) || is_record(type);
}

bool is_near_array_end(uint64_t offset, uint64_t array_bytes)
{
    return array_bytes && offset >= array_bytes - MIN(INDEX_BIAS_BYTES, array_bytes / 2);
}

static bool is_librarys(struct debug_info *info, Dwarf_Die *entry)
{
    return source_path_is_system(debug_info_declared_at(info, *entry).file);
}

/* Of several at one offset, as an empty base class and a member are, it takes the largest. */
static const struct member_declaration *member_at(struct debug_info *info, Dwarf_Die *record, uint64_t offset)
{
    const GArray *members = declarations_of_members(info, record);
    const struct member_declaration *found = NULL;
    uint64_t found_bytes = 0;
    for (guint i = members->len; i-- > 0;) {
        struct member_declaration *member = &g_array_index(members, struct member_declaration, i);
        if (found && member->offset < found->offset)
            break;
        if (member->offset > offset)
            continue;
        Dwarf_Die type = type_of_entry(&member->entry);
        uint64_t bytes = type_bytes(&type) ? type_bytes(&type) : UINT64_MAX;
        if (offset - member->offset < bytes && bytes > found_bytes) {
            found = member;
            found_bytes = bytes;
        }
    }
    return found;
}

/* NULL for a member that the program's text does not mention. */
static const char *written_name(struct debug_info *info, enum language language, Dwarf_Die *record,
                                Dwarf_Die *member)
{
    const char *name = dwarf_diename(member);
    if (!name || (*name == '_' && (language == LANGUAGE_FORTRAN || is_librarys(info, member))))
        return NULL;
    /* g++ calls what a lambda captures __x. */
    if (!dwarf_diename(record) && g_str_has_prefix(name, "__"))
        name += 2;
    return strcmp(name, "this") != 0 && !strpbrk(name, ".$") ? name : NULL;
}

/* A record without a name of its own is known by its typedef. */
static void go_to_inner_type(struct type_walk *walk)
{
    Dwarf_Die inner = walk->type;
    walk->type_alias = NULL;
    walk->type = type_of_entry(&inner);
    for (int depth = 0; depth < MAX_TYPE_DEPTH && inner.addr && inner.addr != walk->type.addr; depth++) {
        if (tag_of(&inner) == DW_TAG_typedef)
            walk->type_alias = dwarf_diename(&inner);
        inner = referred_by(&inner, DW_AT_type);
    }
}

static void note_record(struct type_walk *walk, struct debug_info *info)
{
    if (is_record(&walk->type) && !is_librarys(info, &walk->type)) {
        walk->record = walk->type;
        walk->record_alias = walk->type_alias;
        walk->record_offset = (uint64_t)walk->offset.bytes;
    }
}

static void add_subscripts(struct type_walk *walk, unsigned count)
{
    walk->is_indirect = true;
    if (!walk->in_array)
        walk->holder_parts = walk->path.count;
    walk->in_array = true;
    if (walk->path.count)
        walk->path.parts[walk->path.count - 1].subscripts += count;
}

static unsigned dimensions_of(Dwarf_Die *array)
{
    Dwarf_Die range;
    unsigned count = 0;
    for (bool more = dwarf_child(array, &range) == 0; more; more = dwarf_siblingof(&range, &range) == 0)
        count++;
    return count;
}

/* The walk's type is that of the elements of an array. Returns whether the offset within one is known. */
static bool enter_element(struct type_walk *walk, struct debug_info *info)
{
    for (int depth = 0; is_plain_array(&walk->type) && depth < MAX_TYPE_DEPTH; depth++) {
        add_subscripts(walk, dimensions_of(&walk->type));
        go_to_inner_type(walk);
    }
    int64_t bytes = (int64_t)type_bytes(&walk->type);
    if (!bytes || walk->offset.period % (uint64_t)bytes)
        return false;
    int64_t within = walk->offset.bytes % bytes;
    walk->offset = (struct data_offset){within < 0 ? within + bytes : within, 0};
    note_record(walk, info);
    return true;
}

static bool enter_member(struct type_walk *walk, struct debug_info *info)
{
    uint64_t offset = (uint64_t)walk->offset.bytes;
    const struct member_declaration *found =
        offset < type_bytes(&walk->type) ? member_at(info, &walk->type, offset) : NULL;
    if (!found)
        return false;
    uint64_t start = found->offset;
    Dwarf_Die member = found->entry, type = type_of_entry(&member);
    if (!type.addr)
        return false;
    if (walk->offset.period) {
        if ((!is_plain_array(&type) && !is_record(&type)) ||
            is_near_array_end(offset - start, type_bytes(&type)))
            return false;
        walk->sure_parts = MIN(walk->sure_parts, walk->path.count);
    }
    const char *name = written_name(info, walk->path.language, &walk->type, &member);
    if (name && !data_path_append(&walk->path, name))
        return false;
    walk->type = type;
    walk->offset.bytes -= (int64_t)start;
    return true;
}

void type_walk_descend(struct type_walk *walk, struct debug_info *info, struct data_offset offset)
{
    walk->offset = offset;
    for (int depth = 0; depth < MAX_TYPE_DEPTH; depth++)
        if (is_plain_array(&walk->type) ? !enter_element(walk, info)
                                        : !is_record(&walk->type) || !enter_member(walk, info))
            break;
}

bool type_walk_follow(struct type_walk *walk, struct debug_info *info, struct data_offset offset)
{
    if (!type_leads_elsewhere(&walk->type) || walk->offset.bytes || walk->offset.period)
        return false;
    bool is_array = is_descriptor(&walk->type), is_pointer = tag_of(&walk->type) == DW_TAG_pointer_type;
    go_to_inner_type(walk);
    walk->offset = offset;
    walk->record = (Dwarf_Die){0};
    walk->holder_parts = walk->path.count;
    walk->in_array = false;
    walk->is_indirect = true;
    uint64_t bytes = type_bytes(&walk->type);
    bool is_within = (uint64_t)offset.bytes < bytes && (!offset.period || offset.period % bytes);
    /* A reference that moves from one record to the next is as good as a pointer. */
    if (is_array || (is_record(&walk->type) ? !is_within && (is_pointer || offset.period)
                                            : is_pointer && !is_descriptor(&walk->type))) {
        add_subscripts(walk, 1);
        if (!enter_element(walk, info))
            return true;
    } else {
        if (walk->path.count && is_pointer && is_record(&walk->type))
            walk->path.parts[walk->path.count - 1].is_followed = true;
        if (!offset.period && is_within)
            note_record(walk, info);
    }
    type_walk_descend(walk, info, walk->offset);
    return true;
}

struct field_search {
    struct debug_info *info;
    enum language language;
    uint64_t record_bytes, offset, bytes;
    GArray *fields;
};

/* A vector may reach into the next records. */
static bool covers(const struct field_search *search, uint64_t offset, uint64_t bytes)
{
    return search->offset - offset < bytes ||
           (offset + search->record_bytes - search->offset) % search->record_bytes < search->bytes;
}

static void add_fields(const struct field_search *search, Dwarf_Die *record, const char *prefix,
                       uint64_t start, int depth)
{
    FOR_EACH_ELEMENT (declarations_of_members(search->info, record), const struct member_declaration,
                      declared) {
        uint64_t offset = declared->offset;
        Dwarf_Die member = declared->entry, type = type_of_entry(&member);
        uint64_t bytes = is_descriptor(&type) ? sizeof(uint64_t) : type_bytes(&type);
        if (!covers(search, start + offset, bytes))
            continue;
        const char *own = written_name(search->info, search->language, record, &member);
        const char *joint = !own || !*prefix ? "" : search->language == LANGUAGE_FORTRAN ? "%" : ".";
        g_autofree char *name = g_strconcat(prefix, joint, own, NULL);
        if (is_record(&type) && depth < MAX_PATH_PARTS && !is_librarys(search->info, &type))
            add_fields(search, &type, name, start + offset, depth + 1);
        else if (own)
            g_array_append_vals(search->fields,
                                &(struct record_field){g_intern_string(name), start + offset, bytes}, 1);
    }
}

const char *type_walk_fields(const struct type_walk *walk, struct debug_info *info, unsigned bytes,
                             GArray *fields)
{
    Dwarf_Die record = walk->record;
    if (!type_bytes(&record))
        return NULL;
    add_fields(&(struct field_search){info, walk->path.language, type_bytes(&record), walk->record_offset,
                                      bytes, fields},
               &record, "", 0, 0);
    const char *name = dwarf_diename(&record);
    if (!name)
        return g_intern_string(walk->record_alias);
    g_autofree char *text =
        walk->path.language == LANGUAGE_FORTRAN
            ? g_strdup_printf("type(%s)", name)
            : g_strconcat(tag_of(&record) == DW_TAG_class_type ? "class " : "struct ", name, NULL);
    return g_intern_string(text);
}
