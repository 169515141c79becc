#include "symbols/binary/symbol_table.h"

#include "symbols/binary/elf_file.h"
#include "symbols/binary/span.h"

#include <dwarf.h>
#include <string.h>

struct symbol_table {
    Elf *elf;
    GArray *functions, *variables; /* struct symbol; sorted, without overlap */
    GArray *by_name;               /* the functions of the full symbol table, aliases too */
    GHashTable *imports;           /* slot to struct symbol */
};

static GArray *symbol_array(void)
{
    return g_array_new(FALSE, FALSE, sizeof(struct symbol));
}

static void read_symbol_table(struct symbol_table *symbols, Elf *elf, const char *section_name)
{
    GElf_Shdr header;
    Elf_Data *data = elf_getdata(elf_file_section(elf, section_name, &header), NULL);
    unsigned unit = 1;
    GElf_Sym entry;
    for (int i = 0; data && gelf_getsym(data, i, &entry); i++) {
        int type = GELF_ST_TYPE(entry.st_info);
        unit += type == STT_FILE;
        struct symbol symbol = {.start = entry.st_value,
                                .end = entry.st_value + entry.st_size,
                                .name = elf_strptr(elf, header.sh_link, entry.st_name),
                                .unit = GELF_ST_BIND(entry.st_info) == STB_LOCAL ? unit : 0};
        if (entry.st_shndx == SHN_UNDEF || entry.st_shndx == SHN_ABS || !symbol.name || !*symbol.name)
            continue;
        if (type == STT_FUNC || type == STT_GNU_IFUNC)
            g_array_append_val(symbols->functions, symbol);
        else if (type == STT_OBJECT && entry.st_size)
            g_array_append_val(symbols->variables, symbol);
    }
}

static void add_linkage_stubs(struct symbol_table *symbols)
{
    static const char *const names[] = {".plt", ".plt.sec", ".plt.got"};
    GElf_Shdr header;
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        if (elf_file_section(symbols->elf, names[i], &header))
            g_array_append_vals(symbols->functions,
                                &(struct symbol){.start = header.sh_addr,
                                                 .end = header.sh_addr + header.sh_size,
                                                 .name = names[i]},
                                1);
}

static bool has_usual_encoding(const Dwarf_CIE *common)
{
    return strchr(common->augmentation, 'R') && common->augmentation_data_size &&
           common->augmentation_data[common->augmentation_data_size - 1] ==
               (DW_EH_PE_pcrel | DW_EH_PE_sdata4);
}

/* Every function that can be unwound has its bounds in .eh_frame. */
static void read_frame_bounds(struct symbol_table *symbols)
{
    GElf_Shdr header;
    Elf_Data *data = elf_getdata(elf_file_section(symbols->elf, ".eh_frame", &header), NULL);
    const unsigned char *identity = (const unsigned char *)elf_getident(symbols->elf, NULL);
    Dwarf_CFI_Entry entry, common;
    for (Dwarf_Off offset = 0, next, unused;
         data && dwarf_next_cfi(identity, data, true, offset, &next, &entry) == 0; offset = next) {
        int32_t range[2];
        if (dwarf_cfi_cie_p(&entry) || entry.fde.end - entry.fde.start < (ptrdiff_t)sizeof range ||
            dwarf_next_cfi(identity, data, true, entry.fde.CIE_pointer, &unused, &common) != 0 ||
            !dwarf_cfi_cie_p(&common) || !has_usual_encoding(&common.cie))
            continue;
        memcpy(range, entry.fde.start, sizeof range);
        uint64_t start = header.sh_addr + (entry.fde.start - (const uint8_t *)data->d_buf) + range[0];
        g_array_append_vals(symbols->functions,
                            &(struct symbol){.start = start, .end = start + (uint32_t)range[1]}, 1);
    }
}

/* Of aliases, the plainest comes first: malloc before __libc_malloc, MPI_Send before PMPI_Send. */
static int by_address_then_plainness(const void *left, const void *right)
{
    const struct symbol *a = left, *b = right;
    if (a->start != b->start)
        return span_compare(a, b);
    if (!a->name || !b->name)
        return !a->name - !b->name;
    int order = (int)strspn(a->name, "_") - (int)strspn(b->name, "_");
    if (!order)
        order = (int)strcspn(a->name, "@") - (int)strcspn(b->name, "@");
    return order ? order : strcmp(a->name, b->name);
}

/* Leaves one symbol for each address. One without a size takes an alias's, or reaches to the next. */
static void remove_overlaps(GArray *array)
{
    g_array_sort(array, by_address_then_plainness);
    struct symbol *all = (struct symbol *)array->data, *last = NULL;
    guint kept = 0;
    for (guint i = 0; i < array->len; i++) {
        if (last && all[i].start == last->start) {
            if (last->end == last->start)
                last->end = all[i].end;
        } else if (!last || all[i].start >= last->end) {
            if (last && last->end == last->start)
                last->end = all[i].start;
            all[kept] = all[i];
            last = &all[kept++];
        }
    }
    g_array_set_size(array, kept);
}

static int compare_names(const void *left, const void *right)
{
    return strcmp(((const struct symbol *)left)->name, ((const struct symbol *)right)->name);
}

static struct symbol *named(const struct symbol_table *symbols, const struct symbol *part, size_t length)
{
    g_autofree char *name = g_strndup(part->name, length);
    const struct symbol *all = (const struct symbol *)symbols->by_name->data,
                        *end = all + symbols->by_name->len;
    const struct symbol *best =
        bsearch(&(struct symbol){.name = name}, all, end - all, sizeof *all, compare_names);
    if (!best)
        return NULL;
    while (best > all && !strcmp(best[-1].name, name))
        best--;
    for (const struct symbol *other = best; other < end && !strcmp(other->name, name); other++)
        if (other->unit == part->unit || (!other->unit && best->unit != part->unit))
            best = other;
    return span_find(symbols->functions, best->start);
}

static void link_cold_parts(struct symbol_table *symbols)
{
    for (guint i = 0; i < symbols->functions->len; i++) {
        struct symbol *part = &g_array_index(symbols->functions, struct symbol, i);
        const char *suffix = part->name ? strstr(part->name, ".cold") : NULL;
        struct symbol *owner = suffix ? named(symbols, part, suffix - part->name) : NULL;
        if (owner && owner != part && !owner->owner && !part->cold) {
            part->owner = owner;
            part->cold = owner->cold;
            owner->cold = part;
        }
    }
}

static void read_imports(struct symbol_table *symbols, const char *section_name)
{
    GElf_Shdr header, table;
    Elf_Data *data = elf_getdata(elf_file_section(symbols->elf, section_name, &header), NULL);
    Elf_Data *entries = elf_getdata(elf_file_section(symbols->elf, ".dynsym", &table), NULL);
    GElf_Rela relocation;
    GElf_Sym entry;
    for (int i = 0; data && entries && gelf_getrela(data, i, &relocation); i++) {
        if (!gelf_getsym(entries, (int)GELF_R_SYM(relocation.r_info), &entry) ||
            GELF_ST_TYPE(entry.st_info) != STT_FUNC)
            continue;
        struct symbol *import = g_new0(struct symbol, 1);
        import->start = entry.st_shndx == SHN_UNDEF ? 0 : entry.st_value;
        import->name = elf_strptr(symbols->elf, table.sh_link, entry.st_name);
        g_hash_table_insert(symbols->imports, GSIZE_TO_POINTER(relocation.r_offset), import);
    }
}

struct symbol_table *symbol_table_read(Elf *elf, Elf *debug)
{
    struct symbol_table *symbols = g_new(struct symbol_table, 1);
    *symbols = (struct symbol_table){elf, symbol_array(), symbol_array(), symbol_array(),
                                     g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    read_symbol_table(symbols, elf, ".symtab");
    read_symbol_table(symbols, debug, ".symtab");
    g_array_append_vals(symbols->by_name, symbols->functions->data, symbols->functions->len);
    g_array_sort(symbols->by_name, compare_names);
    read_symbol_table(symbols, elf, ".dynsym");
    add_linkage_stubs(symbols);
    read_frame_bounds(symbols);
    remove_overlaps(symbols->functions);
    remove_overlaps(symbols->variables);
    if (symbols->by_name->len)
        link_cold_parts(symbols);
    read_imports(symbols, ".rela.plt");
    read_imports(symbols, ".rela.dyn");
    return symbols;
}

void symbol_table_destroy(struct symbol_table *symbols)
{
    g_array_unref(symbols->functions);
    g_array_unref(symbols->variables);
    g_array_unref(symbols->by_name);
    g_hash_table_destroy(symbols->imports);
    g_free(symbols);
}

void symbol_table_name_function(struct symbol_table *symbols, uint64_t address, const char *name)
{
    struct symbol *function = span_find(symbols->functions, address);
    if (function && function->start == address && !function->name)
        function->name = name;
}

const struct symbol *symbol_table_function(const struct symbol_table *symbols, uint64_t address)
{
    return span_find(symbols->functions, address);
}

const struct symbol *symbol_table_variable(const struct symbol_table *symbols, uint64_t address)
{
    return span_find(symbols->variables, address);
}

const struct symbol *symbol_table_import(const struct symbol_table *symbols, uint64_t slot)
{
    return g_hash_table_lookup(symbols->imports, GSIZE_TO_POINTER(slot));
}

const struct symbol *symbol_table_neighbour(const struct symbol_table *symbols, const struct symbol *function,
                                            ptrdiff_t distance)
{
    ptrdiff_t at = function - (const struct symbol *)symbols->functions->data + distance;
    return at >= 0 && at < (ptrdiff_t)symbols->functions->len ? function + distance : NULL;
}

const struct symbol *symbol_table_by_stem(const struct symbol_table *symbols, const struct symbol *part,
                                          size_t length)
{
    return symbols->by_name->len ? named(symbols, part, length) : NULL;
}
