#include "libcollect/unwind/eh_frame.h"

#include <dwarf.h>

/* An entry of .eh_frame_hdr's sorted table. Linkers write no other form. */
#define INDEX_ENCODING (DW_EH_PE_datarel | DW_EH_PE_sdata4)
struct index_entry {
    int32_t start, description;
};

static uint64_t read_encoded_number(struct cursor *cursor, uint8_t format)
{
    switch (format) {
    case DW_EH_PE_absptr:
    case DW_EH_PE_udata8:
    case DW_EH_PE_sdata8:
        return cursor_unsigned(cursor, 8);
    case DW_EH_PE_udata2:
        return cursor_unsigned(cursor, 2);
    case DW_EH_PE_udata4:
        return cursor_unsigned(cursor, 4);
    case DW_EH_PE_sdata2:
        return cursor_signed(cursor, 2);
    case DW_EH_PE_sdata4:
        return cursor_signed(cursor, 4);
    case DW_EH_PE_uleb128:
        return cursor_uleb(cursor);
    case DW_EH_PE_sleb128:
        return cursor_sleb(cursor);
    default:
        cursor->failed = true;
        return 0;
    }
}

uintptr_t eh_frame_pointer(struct cursor *cursor, uint8_t encoding)
{
    uintptr_t base = (encoding & 0x70) == DW_EH_PE_pcrel ? (uintptr_t)cursor->at : 0;
    return base + read_encoded_number(cursor, encoding & 0x0f);
}

static uintptr_t index_address(const struct module *module)
{
    for (int i = 0; i < module->header_count; i++)
        if (module->headers[i].p_type == PT_GNU_EH_FRAME)
            return module->bias + module->headers[i].p_vaddr;
    return 0;
}

static struct index_entry index_entry_at(const uint8_t *table, uint64_t position)
{
    struct index_entry entry;
    memcpy(&entry, table + position * sizeof entry, sizeof entry);
    return entry;
}

/* The address of the last FDE that starts at or before `pc`, or 0. */
static uintptr_t search_index(const struct module *module, uintptr_t pc)
{
    uintptr_t base = index_address(module);
    struct cursor index = cursor_in_module(module, base, PF_R);
    uint8_t version = cursor_unsigned(&index, 1);
    uint8_t section_encoding = cursor_unsigned(&index, 1);
    uint8_t count_encoding = cursor_unsigned(&index, 1);
    uint8_t table_encoding = cursor_unsigned(&index, 1);
    eh_frame_pointer(&index, section_encoding);
    uint64_t count = eh_frame_pointer(&index, count_encoding);
    if (!base || index.failed || version != 1 || table_encoding != INDEX_ENCODING ||
        count > (index.end - index.at) / sizeof(struct index_entry))
        return 0;

    uint64_t low = 0, high = count;
    while (low < high) {
        uint64_t middle = low + (high - low) / 2;
        if (base + index_entry_at(index.at, middle).start <= pc)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? base + index_entry_at(index.at, low - 1).description : 0;
}

/* The body of the CIE or FDE at `address`. */
static struct cursor open_record(const struct module *module, uintptr_t address)
{
    struct cursor rest = cursor_in_module(module, address, PF_R);
    uint64_t bytes = cursor_unsigned(&rest, 4);
    if (bytes == UINT32_MAX)
        bytes = cursor_unsigned(&rest, 8);
    return cursor_take(&rest, bytes);
}

static bool read_augmentation(struct cursor letters, struct cursor data,
                              struct frame_description *description)
{
    for (uint64_t letter; (letter = cursor_unsigned(&letters, 1));) {
        if (letter == 'R')
            description->pointer_encoding = cursor_unsigned(&data, 1);
        else if (letter == 'S')
            description->is_signal_frame = true;
        else if (letter == 'L')
            cursor_unsigned(&data, 1);
        else if (letter == 'P')
            eh_frame_pointer(&data, cursor_unsigned(&data, 1));
    }
    return !data.failed;
}

static bool read_common(struct cursor record, struct frame_description *description)
{
    uint64_t id = cursor_unsigned(&record, 4);
    uint64_t version = cursor_unsigned(&record, 1);
    if (id != 0 || (version != 1 && version != 3))
        return false;
    struct cursor letters = record;
    while (cursor_unsigned(&record, 1))
        continue;
    description->code_factor = cursor_uleb(&record);
    description->data_factor = cursor_sleb(&record);
    description->return_column = version == 1 ? cursor_unsigned(&record, 1) : cursor_uleb(&record);

    uint64_t first_letter = cursor_unsigned(&letters, 1);
    description->has_augmentation_data = first_letter != 0;
    if (first_letter &&
        (first_letter != 'z' || !read_augmentation(letters, cursor_block(&record), description)))
        return false;
    description->common = record;
    return !record.failed;
}

bool eh_frame_find(const struct module *module, uintptr_t pc, struct frame_description *description)
{
    uintptr_t address = search_index(module, pc);
    if (!address)
        return false;
    *description = (struct frame_description){0};
    struct cursor record = open_record(module, address);
    uintptr_t link = (uintptr_t)record.at;
    uint64_t distance = cursor_unsigned(&record, 4);
    if (!distance || !read_common(open_record(module, link - distance), description))
        return false;

    description->start = eh_frame_pointer(&record, description->pointer_encoding);
    description->code_bytes = read_encoded_number(&record, description->pointer_encoding & 0x0f);
    if (description->has_augmentation_data)
        cursor_block(&record);
    description->instructions = record;
    return !record.failed && pc - description->start < description->code_bytes;
}
