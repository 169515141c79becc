/* Finds a function's call-frame description in a loaded module. Bad data makes it fail, never fault. */
#pragma once

#include "libcollect/state/modules.h"
#include "libcollect/unwind/cursor.h"

/* An FDE together with its CIE. */
struct frame_description {
    uintptr_t start; /* of the code that it covers */
    uint64_t code_bytes;
    struct cursor common, instructions; /* the CIE's and the FDE's */
    uint64_t code_factor;
    int64_t data_factor;
    uint64_t return_column;
    uint8_t pointer_encoding;
    bool has_augmentation_data;
    bool is_signal_frame;
};

bool eh_frame_find(const struct module *module, uintptr_t pc, struct frame_description *description);

/* Reads an address in one of the DW_EH_PE encodings. */
uintptr_t eh_frame_pointer(struct cursor *cursor, uint8_t encoding);
