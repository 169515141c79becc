#include "symbols/binary/debug_info.h"

#include "symbols/binary/debug_info_entries.h"
#include "symbols/binary/line_header.h"

#include <dwarf.h>

static GArray *span_array(void)
{
    return g_array_new(FALSE, FALSE, sizeof(struct owned_span));
}

static void add_spans(GArray *spans, Dwarf_Die *die, void *owner)
{
    struct owned_span entry = {.owner = owner};
    Dwarf_Addr base;
    /* The linker moves what it has discarded to address 0. */
    for (ptrdiff_t next = 0; (next = dwarf_ranges(die, next, &base, &entry.span.start, &entry.span.end)) > 0;)
        if (entry.span.start && entry.span.start < entry.span.end)
            g_array_append_val(spans, entry);
}

static void *owner_of(GArray *spans, uint64_t address)
{
    const struct owned_span *found = span_find(spans, address);
    return found ? found->owner : NULL;
}

static enum language language_of_unit(Dwarf_Die *die)
{
    /* DWARF's numbers, the newest of which older headers lack. */
    static const struct {
        enum language language;
        int codes[8];
    } known[] = {
        {LANGUAGE_C, {DW_LANG_C89, DW_LANG_C, DW_LANG_C99, DW_LANG_C11, 0x2c, 0x3e}},
        {LANGUAGE_CXX,
         {DW_LANG_C_plus_plus, 0x19, DW_LANG_C_plus_plus_11, DW_LANG_C_plus_plus_14, 0x2a, 0x2b, 0x3a}},
        {LANGUAGE_FORTRAN,
         {DW_LANG_Fortran77, DW_LANG_Fortran90, DW_LANG_Fortran95, DW_LANG_Fortran03, DW_LANG_Fortran08, 0x2d,
          0x3f}}};
    int code = dwarf_srclang(die);
    for (size_t i = 0; i < G_N_ELEMENTS(known); i++)
        for (const int *candidate = known[i].codes; *candidate; candidate++)
            if (*candidate == code)
                return known[i].language;
    return LANGUAGE_UNKNOWN;
}

static void destroy_unit(void *data)
{
    struct compilation_unit *unit = data;
    g_clear_pointer(&unit->functions, g_array_unref);
    g_free(unit);
}

static void destroy_scope(void *data)
{
    struct debug_scope *scope = data;
    g_clear_pointer(&scope->children, g_array_unref);
    g_free(scope);
}

/* .debug_aranges would be quicker, but clang leaves it out. */
struct debug_info *debug_info_create(Dwarf *dwarf)
{
    struct debug_info *info = g_new(struct debug_info, 1);
    *info = (struct debug_info){g_ptr_array_new_with_free_func(destroy_unit),
                                g_ptr_array_new_with_free_func(destroy_scope),
                                span_array(),
                                g_string_chunk_new(4096),
                                g_hash_table_new(NULL, NULL),
                                g_hash_table_new_full(NULL, NULL, NULL, g_free),
                                g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref),
                                NULL};
    Dwarf_Die die;
    for (Dwarf_CU *next = NULL; dwarf_get_units(dwarf, next, &next, NULL, NULL, &die, NULL) == 0;) {
        if (!die.addr)
            continue;
        struct compilation_unit *unit = g_new0(struct compilation_unit, 1);
        unit->die = die;
        g_ptr_array_add(info->units, unit);
        add_spans(info->unit_spans, &die, unit);
    }
    g_array_sort(info->unit_spans, span_compare);
    return info;
}

void debug_info_destroy(struct debug_info *info)
{
    g_ptr_array_unref(info->units);
    g_ptr_array_unref(info->scopes);
    g_array_unref(info->unit_spans);
    g_string_chunk_free(info->names);
    g_hash_table_destroy(info->files);
    g_hash_table_destroy(info->call_operators);
    g_hash_table_destroy(info->members);
    g_clear_pointer(&info->variables, g_hash_table_destroy);
    g_free(info);
}

static const char *file_name(struct debug_info *info, Dwarf_Die *in_unit, const char *name)
{
    const char *known = name ? g_hash_table_lookup(info->files, name) : NULL;
    if (known || !name)
        return known;
    Dwarf_Die unit;
    Dwarf_Attribute attribute;
    const char *folder = dwarf_formstring(
        dwarf_attr_integrate(dwarf_diecu(in_unit, &unit, NULL, NULL), DW_AT_comp_dir, &attribute));
    g_autofree char *tidy = source_path_whole(folder, name);
    known = g_string_chunk_insert_const(info->names, tidy);
    g_hash_table_insert(info->files, (char *)name, (char *)known);
    return known;
}

static unsigned number_of(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word value;
    return dwarf_formudata(dwarf_attr_integrate(die, name, &attribute), &value) == 0 ? (unsigned)value : 0;
}

/* dwarf_decl_file() before elfutils 0.189 refuses file 0, which DWARF 5 uses. */
static struct position position_of(struct debug_info *info, Dwarf_Die *die, unsigned file, unsigned line,
                                   unsigned column)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number;
    Dwarf_Die unit;
    Dwarf_Files *files;
    if (dwarf_formudata(dwarf_attr_integrate(die, file, &attribute), &number) != 0 ||
        !dwarf_cu_die(attribute.cu, &unit, NULL, NULL, NULL, NULL, NULL, NULL) ||
        dwarf_getsrcfiles(&unit, &files, NULL) != 0)
        return (struct position){0};
    return (struct position){file_name(info, &unit, dwarf_filesrc(files, number, NULL, NULL)),
                             number_of(die, line), number_of(die, column)};
}

struct position debug_info_declared_at(struct debug_info *info, Dwarf_Die die)
{
    return position_of(info, &die, DW_AT_decl_file, DW_AT_decl_line, DW_AT_decl_column);
}

void debug_info_walk(const struct die_walk *walk, Dwarf_Die *die, unsigned depth)
{
    Dwarf_Die child;
    if (depth < MAX_DIE_DEPTH && dwarf_child(die, &child) == 0)
        do
            if (walk->visit(walk, &child))
                debug_info_walk(walk, &child, depth + 1);
        while (dwarf_siblingof(&child, &child) == 0);
}

static void add_scope(const struct die_walk *walk, Dwarf_Die *die)
{
    if (!dwarf_hasattr(die, DW_AT_low_pc) && !dwarf_hasattr(die, DW_AT_ranges))
        return;
    struct debug_scope *scope = g_new(struct debug_scope, 1);
    *scope = (struct debug_scope){.parent = walk->parent, .language = walk->language, .die = *die};
    if (walk->parent) {
        scope->depth = walk->parent->depth + 1;
        scope->call = position_of(walk->info, die, DW_AT_call_file, DW_AT_call_line, DW_AT_call_column);
    }
    g_ptr_array_add(walk->info->scopes, scope);
    add_spans(walk->found, die, scope);
}

/* Functions may lie in namespaces, modules, classes and other functions. */
static bool visit_function(const struct die_walk *walk, Dwarf_Die *die)
{
    int tag = dwarf_tag(die);
    if (tag == DW_TAG_subprogram)
        add_scope(walk, die);
    return tag != DW_TAG_inlined_subroutine && tag != DW_TAG_enumeration_type;
}

static bool visit_inlined(const struct die_walk *walk, Dwarf_Die *die)
{
    int tag = dwarf_tag(die);
    if (tag == DW_TAG_inlined_subroutine)
        add_scope(walk, die);
    return tag == DW_TAG_lexical_block || tag == DW_TAG_try_block || tag == DW_TAG_catch_block;
}

static GArray *collect_scopes(struct die_walk walk, Dwarf_Die *die)
{
    walk.found = span_array();
    debug_info_walk(&walk, die, 0);
    g_array_sort(walk.found, span_compare);
    return walk.found;
}

Dwarf_Die *debug_info_entries(struct compilation_unit *unit)
{
    uint8_t type;
    if (dwarf_cu_info(unit->die.cu, NULL, &type, NULL, &unit->split, NULL, NULL, NULL) != 0 ||
        type != DW_UT_skeleton || !unit->split.addr)
        unit->split = unit->die;
    return &unit->split;
}

static const struct debug_scope *innermost_scope(struct debug_info *info, struct compilation_unit *unit,
                                                 uint64_t address)
{
    if (!unit->functions) {
        Dwarf_Die *entries = debug_info_entries(unit);
        unit->language = language_of_unit(entries);
        unit->functions = collect_scopes(
            (struct die_walk){info, visit_function, NULL, unit->language, NULL, NULL}, entries);
    }
    struct debug_scope *scope = NULL;
    for (struct debug_scope *inner = owner_of(unit->functions, address);
         inner && inner->depth < MAX_DIE_DEPTH; inner = owner_of(scope->children, address)) {
        scope = inner;
        if (!scope->children)
            scope->children = collect_scopes(
                (struct die_walk){info, visit_inlined, scope, unit->language, NULL, NULL}, &scope->die);
    }
    return scope;
}

struct compilation_unit *debug_info_unit(struct debug_info *info, uint64_t address)
{
    return info ? owner_of(info->unit_spans, address) : NULL;
}

struct source_place debug_info_place(struct debug_info *info, uint64_t address)
{
    struct compilation_unit *unit = debug_info_unit(info, address);
    if (!unit)
        return (struct source_place){0};
    struct source_place place = {.scope = innermost_scope(info, unit, address)};
    Dwarf_Line *row = dwarf_getsrc_die(&unit->die, address);
    int line = 0, column = 0;
    if (row && dwarf_lineno(row, &line) == 0 && dwarf_linecol(row, &column) == 0)
        place.position =
            (struct position){file_name(info, &unit->die, dwarf_linesrc(row, NULL, NULL)), line, column};
    return place;
}

const uint8_t *debug_info_md5(struct debug_info *info, uint64_t address, const char *file)
{
    struct compilation_unit *unit = debug_info_unit(info, address);
    Dwarf_Files *files;
    size_t count;
    if (!unit || dwarf_getsrcfiles(&unit->die, &files, &count) != 0)
        return NULL;
    for (size_t i = 0; i < count; i++)
        if (file_name(info, &unit->die, dwarf_filesrc(files, i, NULL, NULL)) == file)
            return line_header_md5(&unit->die, i);
    return NULL;
}

struct source_place place_for_user(struct source_place place)
{
    while (place.scope && place.scope->parent &&
           (!place.position.line || source_path_is_system(place.position.file)))
        place = place_caller(place);
    return place;
}
