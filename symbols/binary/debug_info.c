#include "symbols/binary/debug_info.h"

#include "symbols/binary/demangle.h"
#include "symbols/binary/line_header.h"
#include "symbols/binary/span.h"

#include <dwarf.h>
#include <stdlib.h>
#include <string.h>

/* Bounds the recursion through damaged debug data. */
#define MAX_DIE_DEPTH 256
/* So many tell a source file from another. */
#define ENOUGH_DECLARATIONS 200

struct unit {
    Dwarf_Die die;   /* holds the lines and address ranges */
    Dwarf_Die split; /* holds the functions: the same, unless built with -gsplit-dwarf */
    enum language language;
    GArray *functions; /* NULL until it is read */
};

struct owned_span {
    struct span span;
    void *owner;
};

struct debug_info {
    GPtrArray *units, *scopes;
    GArray *unit_spans;
    GStringChunk *names;
    GHashTable *files;     /* libdw's pointer to a name, to ours */
    GHashTable *variables; /* address to struct position; NULL until it is read */
};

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
    struct unit *unit = data;
    g_clear_pointer(&unit->functions, g_array_unref);
    g_free(unit);
}

static void destroy_scope(void *data)
{
    struct scope *scope = data;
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
                                NULL};
    Dwarf_Die die;
    for (Dwarf_CU *next = NULL; dwarf_get_units(dwarf, next, &next, NULL, NULL, &die, NULL) == 0;) {
        if (!die.addr)
            continue;
        struct unit *unit = g_new0(struct unit, 1);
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
    g_clear_pointer(&info->variables, g_hash_table_destroy);
    g_free(info);
}

/* A link's parent is that of its target. */
static void go_to_parent(GString *path)
{
    g_autofree char *target = *path->str == '/' && g_file_test(path->str, G_FILE_TEST_IS_SYMLINK)
                                  ? realpath(path->str, NULL)
                                  : NULL;
    if (target)
        g_string_assign(path, target);
    const char *slash = strrchr(path->str, '/');
    g_string_truncate(path, slash ? MAX(slash - path->str, 1) : 0);
}

/* Removes "." and "..", so that one file has one name. */
static char *tidy_path(const char *path)
{
    g_auto(GStrv) parts = g_strsplit(path, "/", -1);
    GString *tidy = g_string_new(*path == '/' ? "/" : "");
    for (char **part = parts; *part; part++) {
        bool has_parent = tidy->len && strcmp(tidy->str, "..") != 0 && !g_str_has_suffix(tidy->str, "/..");
        if (!strcmp(*part, "..") && has_parent)
            go_to_parent(tidy);
        else if (**part && strcmp(*part, ".") != 0)
            g_string_append_printf(tidy, "%s%s", tidy->len && strcmp(tidy->str, "/") != 0 ? "/" : "", *part);
    }
    return g_string_free(tidy, FALSE);
}

/* libdw has put the folder of compilation in front of some names, and a prefix map may make it relative. */
static bool needs_folder(const char *name, const char *folder)
{
    return folder && *name != '/' && !(g_str_has_prefix(name, folder) && name[strlen(folder)] == '/');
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
    g_autofree char *whole =
        needs_folder(name, folder) ? g_build_filename(folder, name, NULL) : g_strdup(name);
    g_autofree char *tidy = tidy_path(whole);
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

static struct position declaration_of(struct debug_info *info, Dwarf_Die *die)
{
    return position_of(info, die, DW_AT_decl_file, DW_AT_decl_line, DW_AT_decl_column);
}

struct position debug_info_declaration(struct debug_info *info, const struct scope *scope)
{
    Dwarf_Die die = scope->die;
    return declaration_of(info, &die);
}

struct walk {
    struct debug_info *info;
    /* Returns whether to go on into the entry's children. */
    bool (*visit)(const struct walk *walk, Dwarf_Die *die);
    struct scope *parent;
    enum language language;
    GArray *found;    /* struct owned_span, or struct declaration */
    const char *file; /* of the declarations */
};

static void walk_children(const struct walk *walk, Dwarf_Die *die, unsigned depth)
{
    Dwarf_Die child;
    if (depth < MAX_DIE_DEPTH && dwarf_child(die, &child) == 0)
        do
            if (walk->visit(walk, &child))
                walk_children(walk, &child, depth + 1);
        while (dwarf_siblingof(&child, &child) == 0);
}

static void add_scope(const struct walk *walk, Dwarf_Die *die)
{
    if (!dwarf_hasattr(die, DW_AT_low_pc) && !dwarf_hasattr(die, DW_AT_ranges))
        return;
    struct scope *scope = g_new(struct scope, 1);
    *scope = (struct scope){.parent = walk->parent, .language = walk->language, .die = *die};
    if (walk->parent) {
        scope->depth = walk->parent->depth + 1;
        scope->call = position_of(walk->info, die, DW_AT_call_file, DW_AT_call_line, DW_AT_call_column);
    }
    g_ptr_array_add(walk->info->scopes, scope);
    add_spans(walk->found, die, scope);
}

/* Functions may lie in namespaces, modules, classes and other functions. */
static bool visit_function(const struct walk *walk, Dwarf_Die *die)
{
    int tag = dwarf_tag(die);
    if (tag == DW_TAG_subprogram)
        add_scope(walk, die);
    return tag != DW_TAG_inlined_subroutine && tag != DW_TAG_enumeration_type;
}

static bool visit_inlined(const struct walk *walk, Dwarf_Die *die)
{
    int tag = dwarf_tag(die);
    if (tag == DW_TAG_inlined_subroutine)
        add_scope(walk, die);
    return tag == DW_TAG_lexical_block || tag == DW_TAG_try_block || tag == DW_TAG_catch_block;
}

static GArray *collect_scopes(struct walk walk, Dwarf_Die *die)
{
    walk.found = span_array();
    walk_children(&walk, die, 0);
    g_array_sort(walk.found, span_compare);
    return walk.found;
}

static Dwarf_Die *entries_of(struct unit *unit)
{
    uint8_t type;
    if (dwarf_cu_info(unit->die.cu, NULL, &type, NULL, &unit->split, NULL, NULL, NULL) != 0 ||
        type != DW_UT_skeleton || !unit->split.addr)
        unit->split = unit->die;
    return &unit->split;
}

static const struct scope *innermost_scope(struct debug_info *info, struct unit *unit, uint64_t address)
{
    if (!unit->functions) {
        Dwarf_Die *entries = entries_of(unit);
        unit->language = language_of_unit(entries);
        unit->functions =
            collect_scopes((struct walk){info, visit_function, NULL, unit->language, NULL, NULL}, entries);
    }
    struct scope *scope = NULL;
    for (struct scope *inner = owner_of(unit->functions, address); inner && inner->depth < MAX_DIE_DEPTH;
         inner = owner_of(scope->children, address)) {
        scope = inner;
        if (!scope->children)
            scope->children = collect_scopes(
                (struct walk){info, visit_inlined, scope, unit->language, NULL, NULL}, &scope->die);
    }
    return scope;
}

struct place debug_info_place(struct debug_info *info, uint64_t address)
{
    struct unit *unit = info ? owner_of(info->unit_spans, address) : NULL;
    if (!unit)
        return (struct place){0};
    struct place place = {.scope = innermost_scope(info, unit, address)};
    Dwarf_Line *row = dwarf_getsrc_die(&unit->die, address);
    int line = 0, column = 0;
    if (row && dwarf_lineno(row, &line) == 0 && dwarf_linecol(row, &column) == 0)
        place.position =
            (struct position){file_name(info, &unit->die, dwarf_linesrc(row, NULL, NULL)), line, column};
    return place;
}

const void *debug_info_unit(struct debug_info *info, uint64_t address)
{
    return info ? owner_of(info->unit_spans, address) : NULL;
}

const uint8_t *debug_info_md5(struct debug_info *info, uint64_t address, const char *file)
{
    struct unit *unit = info ? owner_of(info->unit_spans, address) : NULL;
    Dwarf_Files *files;
    size_t count;
    if (!unit || dwarf_getsrcfiles(&unit->die, &files, &count) != 0)
        return NULL;
    for (size_t i = 0; i < count; i++)
        if (file_name(info, &unit->die, dwarf_filesrc(files, i, NULL, NULL)) == file)
            return line_header_md5(&unit->die, i);
    return NULL;
}

/* Compilers make up names and do not mark all of them, and every program has some. */
static bool is_telling(const char *name)
{
    static const char *const common[] = {"main", "argc", "argv", "MAIN__", NULL};
    return name && g_ascii_isalpha(*name) && !strchr(name, '.') && !g_str_has_prefix(name, "operator") &&
           !g_strv_contains(common, name);
}

static bool visit_declaration(const struct walk *walk, Dwarf_Die *die)
{
    const char *name = dwarf_diename(die);
    if (!is_telling(name) || dwarf_hasattr_integrate(die, DW_AT_artificial) ||
        dwarf_hasattr(die, DW_AT_declaration))
        return true;
    struct position position = declaration_of(walk->info, die);
    if (position.file == walk->file && position.line)
        g_array_append_vals(walk->found, &(struct declaration){position.line, name}, 1);
    return true;
}

static int compare_declarations(const void *left, const void *right)
{
    const struct declaration *a = left, *b = right;
    return (a->line > b->line) - (a->line < b->line);
}

GArray *debug_info_declarations(struct debug_info *info, uint64_t address, const char *file)
{
    struct walk walk = {info, visit_declaration,
                        .found = g_array_new(FALSE, FALSE, sizeof(struct declaration)), .file = file};
    struct unit *unit = info ? owner_of(info->unit_spans, address) : NULL;
    const struct scope *own = unit ? innermost_scope(info, unit, address) : NULL;
    while (own && own->parent)
        own = own->parent;
    for (guint i = 0; unit && i < unit->functions->len; i++) {
        struct scope *function = g_array_index(unit->functions, struct owned_span, i).owner;
        visit_declaration(&walk, &function->die);
        if (function == own ||
            (walk.found->len < ENOUGH_DECLARATIONS && declaration_of(info, &function->die).file == file))
            walk_children(&walk, &function->die, 0);
    }
    g_array_sort(walk.found, compare_declarations);
    return walk.found;
}

bool is_system_file(const char *file)
{
    static const char *const prefixes[] = {"/usr/include/", "/usr/local/include/", "/usr/lib/",
                                           "/usr/lib64/"};
    /* A compiler's own headers, wherever it is installed. */
    static const char *const parts[] = {"/include/c++/", "/lib/gcc/", "/lib/clang/", "/sysroot/usr/include/"};
    for (size_t i = 0; file && i < G_N_ELEMENTS(prefixes); i++)
        if (g_str_has_prefix(file, prefixes[i]))
            return true;
    for (size_t i = 0; file && i < G_N_ELEMENTS(parts); i++)
        if (strstr(file, parts[i]))
            return true;
    return false;
}

struct place place_for_user(struct place place)
{
    while (place.scope && place.scope->parent &&
           (!place.position.line || is_system_file(place.position.file)))
        place = place_caller(place);
    return place;
}

char *scope_name(const struct scope *scope)
{
    Dwarf_Die die = scope->die;
    Dwarf_Attribute attribute;
    const char *symbol = dwarf_formstring(dwarf_attr_integrate(&die, DW_AT_linkage_name, &attribute));
    if (language_of_symbol(symbol) == LANGUAGE_CXX)
        return demangle(symbol, scope->language, false);
    const char *name = dwarf_diename(&die);
    return g_strdup(name ? name : "?");
}

static bool visit_variable(const struct walk *walk, Dwarf_Die *die)
{
    int tag = dwarf_tag(die);
    Dwarf_Attribute attribute, indexed;
    Dwarf_Op *location;
    size_t length;
    if ((tag == DW_TAG_variable || tag == DW_TAG_common_block) &&
        dwarf_attr(die, DW_AT_location, &attribute) &&
        dwarf_getlocation(&attribute, &location, &length) == 0 && length == 1) {
        Dwarf_Addr address = location->atom == DW_OP_addr ? location->number : 0;
        if ((location->atom == DW_OP_addrx || location->atom == DW_OP_GNU_addr_index) &&
            dwarf_getlocation_attr(&attribute, location, &indexed) == 0)
            dwarf_formaddr(&indexed, &address);
        if (address) {
            struct position *position = g_new(struct position, 1);
            *position = declaration_of(walk->info, die);
            g_hash_table_insert(walk->info->variables, GSIZE_TO_POINTER(address), position);
        }
    }
    return tag == DW_TAG_namespace || tag == DW_TAG_module || tag == DW_TAG_subprogram ||
           tag == DW_TAG_lexical_block;
}

struct position debug_info_variable(struct debug_info *info, uint64_t address)
{
    if (!info->variables) {
        info->variables = g_hash_table_new_full(NULL, NULL, NULL, g_free);
        for (guint i = 0; i < info->units->len; i++)
            walk_children(&(struct walk){.info = info, .visit = visit_variable},
                          entries_of(info->units->pdata[i]), 0);
    }
    const struct position *position = g_hash_table_lookup(info->variables, GSIZE_TO_POINTER(address));
    return position ? *position : (struct position){0};
}
