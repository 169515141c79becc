/* Finds or makes the translation that the thread needs next, and links it to where the thread came from. */
#include "libcollect/arch/x86_64/translator/builder.h"
#include "libcollect/fingerprint/windows/callbacks.h"
#include "libcollect/signals/signals.h"
#include "libcollect/trigger/tripwire.h"

#include <sys/syscall.h>

void zone_count_call(struct zone *zone, uintptr_t key)
{
    if (key != zone->pc)
        callbacks_add_call(&zone->translator, zone_call_site(zone, key), zone->pc);
}

static void start_afresh(struct zone *zone)
{
    zone->translator.was_full |= !zone_has_room(zone);
    callbacks_retire_blocks(&zone->translator);
    zone_clear(zone);
}

static uint8_t *find_or_translate(struct zone *zone, struct exit exit, bool is_lookup)
{
    struct blocks *blocks = &zone->translator.blocks;
    const struct code_block *block = blocks_find(blocks, zone->pc);
    if (!block && !translate_is_possible(zone->pc))
        return NULL;
    if (is_lookup)
        branches_add_entry(zone, zone->key);
    if (!block && translate_chain(zone, zone->pc, exit.is_backward)) {
        block = blocks_find(blocks, zone->pc);
    } else if (is_lookup) {
        /* No new translation follows the entry, for it to fall through to. */
        struct block_builder entry = {
            .zone = zone, .code = &zone->code, .block = &blocks->list[blocks->count - 1]};
        builder_link(&entry, emit_jump(&zone->code, NULL), zone->pc);
    }
    if (block && exit.distance_at)
        emit_aim(zone->code_start + exit.distance_at, zone_translation(zone, block));
    return block ? zone_translation(zone, block) : NULL;
}

static bool is_usable(const struct zone *zone)
{
    return zone_has_room(zone) && zone->generation == modules_generation;
}

static uint8_t *next_code(struct zone *zone, struct exit exit, bool is_lookup)
{
    for (;; exit = (struct exit){0}, is_lookup = false) {
        if (is_usable(zone)) {
            uint8_t *next = find_or_translate(zone, exit, is_lookup);
            if (!zone->code.failed && (next ? zone->generation == modules_generation : is_usable(zone)))
                return next;
        }
        bool is_broken = zone->code.failed;
        start_afresh(zone);
        if (is_broken)
            return NULL;
    }
}

/* Runs the system call at zone.pc, so that a new handler is seen and the thread can stay in its window. */
static void set_action(struct zone *zone)
{
    uint64_t *gprs = zone->spills;
    struct x86_instruction call;
    instruction_decode(&call, zone->pc, ZYDIS_MAX_INSTRUCTION_LENGTH);
    gprs[RAX] = signals_pass_action((int)gprs[RDI], (const struct kernel_action *)gprs[RSI],
                                    (void *)gprs[RDX], gprs[R10]);
    gprs[RCX] = zone->pc += call.length;
}

void zone_dispatch(struct zone *zone)
{
    struct translator *translator = &zone->translator;
    struct exit exit = zone->exit >= FIRST_EXIT ? zone->exits[zone->exit] : (struct exit){.target = zone->pc};
    bool is_lookup = zone->exit == EXIT_LOOKUP;
    zone->exit = EXIT_RESUME;
    zone->pc = exit.target;

    if (exit.goes_native && zone->spills[RAX] == SYS_rt_sigaction) {
        set_action(zone);
        exit = (struct exit){.target = zone->pc};
    }
    callbacks_begin_dispatch(translator);
    if (is_lookup)
        zone_count_call(zone, zone->key);
    /* A tick may have brought the thread in just as it was about to enter by itself. */
    if (zone->pc == (uintptr_t)translator->enter) {
        zone->pc = (uintptr_t)zone_plain_return;
        is_lookup = false;
    }
    if (zone_watches(zone->pc)) {
        if (modules_watch_loader())
            translation.forget_code();
        exit.distance_at = 0;
        is_lookup = false;
    }
    uint8_t *next = translator->open && !exit.goes_native ? next_code(zone, exit, is_lookup) : NULL;
    if (!next && translator->open && !tripwire_holds(zone->pc))
        callbacks_note_gap(translator);
    zone->next = (uintptr_t)(next ? next : zone->native_exit);
    callbacks_end_dispatch(translator);
}
