#include "symbols/binary/line_header.h"

#include "symbols/binary/elf_file.h"

#include <dwarf.h>
#include <glib.h>
#include <string.h>

/* `next` becomes NULL at anything that does not fit or is not understood. */
struct header_cursor {
    const uint8_t *next, *end;
    size_t offset_bytes;
};

static const uint8_t *take(struct header_cursor *reader, uint64_t bytes)
{
    const uint8_t *taken =
        reader->next && bytes <= (uint64_t)(reader->end - reader->next) ? reader->next : NULL;
    reader->next = taken ? taken + bytes : NULL;
    return taken;
}

static uint64_t take_fixed(struct header_cursor *reader, size_t bytes)
{
    uint64_t value = 0;
    const uint8_t *taken = take(reader, bytes);
    if (taken)
        memcpy(&value, taken, bytes);
    return GUINT64_FROM_LE(value);
}

static uint64_t take_leb128(struct header_cursor *reader)
{
    uint64_t value = 0, byte = 0x80;
    for (unsigned shift = 0; byte & 0x80 && shift < 64; shift += 7)
        value |= ((byte = take_fixed(reader, 1)) & 0x7f) << shift;
    return value;
}

static void skip_value(struct header_cursor *reader, uint64_t form)
{
    switch (form) {
    case DW_FORM_string:
        while (take_fixed(reader, 1))
            ;
        break;
    case DW_FORM_udata:
        take_leb128(reader);
        break;
    case DW_FORM_strp:
    case DW_FORM_line_strp:
        take(reader, reader->offset_bytes);
        break;
    case DW_FORM_data16:
        take(reader, MD5_BYTES);
        break;
    default:
        reader->next = NULL;
    }
}

/* Passes over a list of folders or files, and returns the checksum of the entry that is wanted. */
static const uint8_t *take_entries(struct header_cursor *reader, uint64_t wanted)
{
    struct {
        uint64_t content, form;
    } fields[UINT8_MAX];
    size_t count = take_fixed(reader, 1);
    for (size_t i = 0; i < count; i++) {
        fields[i].content = take_leb128(reader);
        fields[i].form = take_leb128(reader);
    }
    uint64_t entries = take_leb128(reader);
    for (uint64_t entry = 0; count && reader->next && entry < entries; entry++)
        for (size_t i = 0; i < count; i++) {
            if (entry == wanted && fields[i].content == DW_LNCT_MD5 && fields[i].form == DW_FORM_data16)
                return take(reader, MD5_BYTES);
            skip_value(reader, fields[i].form);
        }
    return NULL;
}

const uint8_t *line_header_md5(Dwarf_Die *unit, size_t file)
{
    GElf_Shdr header;
    Dwarf_Attribute attribute;
    Dwarf_Word offset;
    Elf *elf = dwarf_getelf(dwarf_cu_getdwarf(unit->cu));
    Elf_Data *data = elf_getdata(elf_file_section(elf, ".debug_line", &header), NULL);
    if (!data || !data->d_buf || dwarf_formudata(dwarf_attr(unit, DW_AT_stmt_list, &attribute), &offset) != 0)
        return NULL;
    struct header_cursor reader = {data->d_buf, (const uint8_t *)data->d_buf + data->d_size,
                                   sizeof(uint32_t)};
    take(&reader, offset);
    if (take_fixed(&reader, sizeof(uint32_t)) == UINT32_MAX)
        take(&reader, reader.offset_bytes = sizeof(uint64_t));
    if (take_fixed(&reader, sizeof(uint16_t)) != 5)
        return NULL;
    /* Two sizes, the header's length, five parameters of the line program, and the lengths of its opcodes. */
    take(&reader, 2 + reader.offset_bytes + 5);
    take(&reader, take_fixed(&reader, 1) - 1);
    take_entries(&reader, UINT64_MAX);
    const uint8_t *md5 = take_entries(&reader, file), none[MD5_BYTES] = {0};
    return md5 && memcmp(md5, none, MD5_BYTES) != 0 ? md5 : NULL;
}
