/* Floating-point operations, counted as Intel's FP_ARITH events do: arithmetic, roots, minima and maxima, but
 * no conversions, comparisons or moves. */
#include "libcollect/arch/x86_64/instructions/instruction.h"
#include "profile/tables/schema.h"

#include <string.h>

/* By the start of the name, without its "v" or x87's "f". */
static const struct flop_stem {
    const char *stem;
    uint8_t flops;
    uint16_t traits;
} operations[] = {
    {"add", 1, 0},
    {"sub", 1, 0},
    {"mul", 1, 0},
    {"min", 1, 0},
    {"max", 1, 0},
    {"hadd", 1, 0},
    {"hsub", 1, 0},
    {"rcp", 1, 0},
    {"rsqrt", 1, 0},
    {"div", 1, TRAIT_DIVIDE},
    {"sqrt", 1, TRAIT_DIVIDE},
    {"dp", 2, 0},
    {"fmadd", 2, TRAIT_FMA},
    {"fmsub", 2, TRAIT_FMA},
    {"fnmadd", 2, TRAIT_FMA},
    {"fnmsub", 2, TRAIT_FMA},
};

static const struct flop_stem *operation_named(const char *name)
{
    for (size_t i = 0; i < sizeof operations / sizeof *operations; i++)
        if (name[0] == operations[i].stem[0] &&
            strncmp(name, operations[i].stem, strlen(operations[i].stem)) == 0)
            return &operations[i];
    return NULL;
}

static void set(struct x86_instruction *instruction, const struct flop_stem *operation,
                enum precision precision, unsigned lanes)
{
    if (!operation)
        return;
    instruction->flops = operation->flops * lanes;
    instruction->traits |= operation->traits;
    instruction->precision = precision;
    instruction->lanes = lanes;
}

void instruction_find_flops(struct x86_instruction *instruction, const struct decoded *decoded)
{
    const char *name = decoded->name;
    if (decoded->z.meta.category == ZYDIS_CATEGORY_X87_ALU) {
        set(instruction, operation_named(name + (name[1] == 'i' ? 2 : 1)), PRECISION_EXTENDED, 1);
        return;
    }
    /* The name ends in p or s, for packed or scalar, and h, s or d. */
    static const char widths[] = "hsd";
    size_t length = strlen(name);
    const char *width = length > 3 ? strchr(widths, name[length - 1]) : NULL;
    if (!width || (name[length - 2] != 'p' && name[length - 2] != 's'))
        return;
    unsigned step = width - widths;
    unsigned lanes = name[length - 2] == 's' ? 1 : decoded->operands[0].size / (16U << step);
    set(instruction, operation_named(name + (name[0] == 'v')), PRECISION_HALF + step, lanes);
}
