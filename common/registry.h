/* Lists that the linker gathers, so that adding a member takes one new file and no edit elsewhere.
 * The member's object file must be linked directly, not from an archive. Order is link order. */
#pragma once

/* Declares list `list` of pointers to `type`, which may stay empty. */
#define DECLARE_REGISTRY(list, type)                                                       \
    extern const type *const __start_##list[] __attribute__((weak, visibility("hidden"))); \
    extern const type *const __stop_##list[] __attribute__((weak, visibility("hidden")))

#define REGISTER(list, object) \
    static const __typeof__(object) *const object##_entry __attribute__((used, section(#list))) = &(object)

/* `entry` points at each member's pointer in turn. */
#define FOR_EACH_REGISTERED(list, entry) \
    for (__typeof__(&__start_##list[0]) entry = __start_##list; (entry) != __stop_##list; (entry)++)
