#include "symbols/outliner.h"

#include "symbols/arch/mention.h"
#include "symbols/binary/symbol_name.h"

/* How many functions away from an outlined one its parent is looked for. */
#define OUTLINER_DISTANCE 64
#define MAX_OUTLINE_DEPTH 8

static const struct symbol *nearest_user(const struct binary *binary, const struct symbol *used)
{
    for (ptrdiff_t distance = 1; distance <= OUTLINER_DISTANCE; distance++)
        for (ptrdiff_t offset = -distance; offset <= distance; offset += 2 * distance) {
            const struct symbol *other = symbol_table_neighbour(binary->symbols, used, offset);
            if (other && mention_is_in(binary->file.elf, other, used->start))
                return other->owner ? other->owner : other;
        }
    return NULL;
}

const struct symbol *outliner_find(const struct binary *binary, const struct symbol *outlined)
{
    for (int depth = 0; outlined && depth < MAX_OUTLINE_DEPTH; depth++) {
        const char *suffix = symbol_name_outlined_suffix(outlined->name);
        if (!suffix)
            return outlined;
        const struct symbol *parent =
            symbol_table_by_stem(binary->symbols, outlined, suffix - outlined->name);
        outlined = parent ? parent : nearest_user(binary, outlined);
    }
    return NULL;
}
