/* The two registers that traced code keeps for itself. The program's values live in zone.spills, and come
 * back only for the instructions that name them. BORROWED_CURSOR holds the buffer's cursor exactly while it
 * counts as spilled; otherwise the buffer does. */
#include "libcollect/arch/x86_64/translator/builder.h"

static struct address home_of(const struct block_builder *builder, enum gpr gpr)
{
    return slot(&builder->zone->spills[gpr]);
}

void borrow_take(struct block_builder *builder, unsigned gprs, unsigned changed)
{
    gprs &= builder->zone->borrowed;
    for (enum gpr gpr = RAX; gpr < GPR_COUNT; gpr++) {
        if (!(gprs >> gpr & 1))
            continue;
        if (changed >> gpr & 1)
            emit_store(builder->code, home_of(builder, gpr), gpr);
        if (gpr == BORROWED_CURSOR)
            emit_load(builder->code, gpr, slot(&builder->zone->translator.buffer.cursor));
        builder->state.spilled |= 1U << gpr;
        builder_mark(builder);
    }
}

void borrow_give_back(struct block_builder *builder, unsigned gprs)
{
    gprs &= builder->zone->borrowed;
    if ((gprs >> BORROWED_CURSOR & 1) && !builder->has_saved_cursor) {
        emit_store(builder->code, slot(&builder->zone->translator.buffer.cursor), BORROWED_CURSOR);
        builder->has_saved_cursor = true;
    }
    for (enum gpr gpr = RAX; gpr < GPR_COUNT; gpr++)
        if (gprs >> gpr & 1)
            builder_restore(builder, gpr);
}

static bool is_borrowed(enum gpr gpr)
{
    return gpr == BORROWED_CURSOR || gpr == BORROWED_SCRATCH;
}

unsigned borrow_rename(struct block_builder *builder, struct address *address, bool may_use_scratch)
{
    unsigned stand_ins = 0;
    enum gpr spare = RAX;
    for (uint8_t **part = (uint8_t *[]){&address->base, &address->index, NULL}; *part; part++) {
        if (!is_borrowed(**part))
            continue;
        enum gpr stand_in = BORROWED_SCRATCH;
        if (!may_use_scratch) {
            while (spare == address->base || spare == address->index)
                spare++;
            builder_spill(builder, stand_in = spare);
            stand_ins |= 1U << stand_in;
        }
        emit_load(builder->code, stand_in, home_of(builder, **part));
        **part = stand_in;
        may_use_scratch = false;
    }
    return stand_ins;
}

void borrow_end_rename(struct block_builder *builder, unsigned stand_ins)
{
    for (enum gpr gpr = RAX; gpr < GPR_COUNT; gpr++)
        if (stand_ins >> gpr & 1)
            builder_restore(builder, gpr);
}
