#include "wrappers/kokkos/tool_offer.h"

#include "libcollect/base/interpose.h"
#include "libcollect/base/kernel.h"
#include "libcollect/lifecycle/lifecycle.h"
#include "libcollect/state/modules.h"
#include "libcollect/state/rows.h"
#include "wrappers/kokkos/earlier_callbacks.h"
#include "wrappers/kokkos/kokkos_symbols.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* From 3.7 on, Kokkos asks for the old variable and then for the new one. It warns if the old one is set. */
#define NEW_VARIABLE "KOKKOS_TOOLS_LIBS"
#define OLD_VARIABLE "KOKKOS_PROFILE_LIBRARY"
#define OWN_NAME "libspot.so"

/* Texts that tell what a build of Kokkos does. Compilers may keep a callback's name in pieces of 16 bytes. */
#define CALLBACK_PREFIX "kokkosp_"
#define LOADS_TOOLS "kokkosp_begin_pa"
#define TOOL_MAY_REFUSE_FENCES "kokkosp_request_"
#define OLD_VARIABLE_MUST_AGREE "a match between --kokkos-tools-library"
#define LOADING_IS_PRINTED "KokkosP: Library Loaded"

/* Kokkos reads the variables into two strings on its stack, no further up than this, which hold that text. */
#define READER_FRAMES_BYTES 4096
#define UNSET_OPTION "kokkos_tools_impl_unset_option"

/* A file can reach a function through its linkage table and through its table of addresses. */
#define MAX_SLOTS 2

/* The one copy of Kokkos that spot serves. */
static struct {
    struct dynamic file;
    const struct module *module;
    bool has_callbacks; /* of spot's, got in either way */
    bool has_looked_up;
    struct {
        void **slot, *before;
    } lookups[MAX_SLOTS];
} kokkos;

static bool is_import_of(const struct reference *reference, const char *name)
{
    return reference->symbol->st_shndx == SHN_UNDEF && reference->name[0] == name[0] &&
           strcmp(reference->name, name) == 0;
}

static void restore_lookups(void)
{
    for (size_t i = 0; i < MAX_SLOTS && kokkos.lookups[i].slot; i++) {
        dynamic_rebind(&kokkos.file, kokkos.lookups[i].slot, kokkos.lookups[i].before);
        kokkos.lookups[i].slot = NULL;
    }
}

static void finish_loading(void)
{
    restore_lookups();
    earlier_callbacks_recover();
}

/* Without a tool of the user's, Kokkos would have kept the callbacks that the program had set. */
__attribute__((noinline)) static void *give_callback(void *library, const char *name)
{
    bool is_own = interpose_is_own(((const struct link_map *)library)->l_ld);
    if (!kokkos.has_looked_up) {
        kokkos.has_callbacks = kokkos.has_looked_up = true;
        tool_events_start(kokkos.module, finish_loading);
        if (is_own)
            earlier_callbacks_save(kokkos.module);
    }
    return tool_events_chain(name, is_own ? NULL : dlsym(library, name));
}

/* The last call is a jump, so that dlsym() sees the true caller. */
static void *look_up(void *library, const char *name)
{
    if (library != RTLD_DEFAULT && library != RTLD_NEXT &&
        strncmp(name, CALLBACK_PREFIX, strlen(CALLBACK_PREFIX)) == 0)
        return give_callback(library, name);
    return dlsym(library, name);
}

static bool redirect_lookups(const struct module *module)
{
    if (kokkos.module != module) {
        if (kokkos.module && kokkos.module->loaded)
            restore_lookups();
        memset(&kokkos, 0, sizeof kokkos);
        kokkos.module = module;
        kokkos.file = dynamic_read(module->bias, module->headers, module->header_count);
    }
    if (kokkos.lookups[0].slot)
        return true;
    struct reference reference;
    size_t count = 0;
    for (size_t position = 0;
         count < MAX_SLOTS && dynamic_next_reference(&kokkos.file, &position, &reference);)
        if (is_import_of(&reference, "dlsym") && (reference.is_call || *reference.slot == (void *)dlsym)) {
            kokkos.lookups[count].slot = reference.slot;
            kokkos.lookups[count++].before = *reference.slot;
            dynamic_rebind(&kokkos.file, reference.slot, (void *)look_up);
        }
    return count > 0;
}

struct constants {
    const char *start;
    size_t bytes;
};

/* Those among which this text of the module's lies. */
static struct constants constants_around(const struct module *module, const char *text)
{
    const ElfW(Phdr) *segment =
        dynamic_segment(module->bias, module->headers, module->header_count, (uintptr_t)text);
    if (!segment || (segment->p_flags & PF_W))
        return (struct constants){"", 0};
    return (struct constants){(const char *)(module->bias + segment->p_vaddr), segment->p_filesz};
}

static bool mention(struct constants constants, const char *text)
{
    return memmem(constants.start, constants.bytes, text, strlen(text)) != NULL;
}

/* The program itself may mention it beside an older Kokkos. */
static bool reads_new_variable(struct constants constants)
{
    return mention(constants, NEW_VARIABLE) && !mention(constants, OLD_VARIABLE_MUST_AGREE);
}

/* The text in the file itself does not count: a pointer to that may be left over from the program's start. */
static bool is_unset_option(const struct module *module, const char *text)
{
    return !dynamic_segment(module->bias, module->headers, module->header_count, (uintptr_t)text) &&
           kernel_can_read((uintptr_t)text) &&
           kernel_can_read((uintptr_t)text + sizeof UNSET_OPTION - sizeof(uint64_t)) &&
           memcmp(text, UNSET_OPTION, sizeof UNSET_OPTION) == 0;
}

static bool has_unset_options(const struct module *module, const char *const *frame)
{
    const char *first = NULL;
    for (size_t i = 0; i < READER_FRAMES_BYTES / sizeof *frame && kernel_can_read((uintptr_t)&frame[i]);
         i++) {
        if (frame[i] == first || !is_unset_option(module, frame[i]))
            continue;
        if (first)
            return true;
        first = frame[i];
    }
    return false;
}

static bool decline(struct thread *thread, const char *reason)
{
    rows_note(thread, "kokkos", reason);
    return false;
}

static void set_callbacks(struct thread *thread, const struct kokkos_symbols *symbols)
{
    if (symbols->get_callbacks && symbols->set_callbacks) {
        struct kokkos_callbacks callbacks = symbols->get_callbacks();
        kokkos.has_callbacks = true;
        tool_events_start(kokkos.module, finish_loading);
        tool_events_chain_all(&callbacks);
        symbols->set_callbacks(callbacks);
        tool_events_watch();
    } else if (!getenv(OLD_VARIABLE)) {
        decline(thread, "Unless a tool is named, a Kokkos before 3.7 gives no labels from a stripped file.");
    }
}

/* Kokkos gives up if the two variables disagree. */
static bool names_no_tool(void)
{
    const char *named = getenv(NEW_VARIABLE);
    return !getenv(OLD_VARIABLE) && (!named || !*named);
}

static bool offers_itself(struct thread *thread, const char *variable, uintptr_t caller, const void *frame)
{
    const struct module *module = modules_find(caller);
    if (!module || (module == kokkos.module && kokkos.has_callbacks))
        return false;
    bool is_new = strcmp(variable, NEW_VARIABLE) == 0;
    struct constants constants = constants_around(module, variable);
    if (!mention(constants, LOADS_TOOLS) || is_new != reads_new_variable(constants))
        return false;
    /* Where Kokkos is linked statically, the program's own calls come from the same file. */
    struct kokkos_symbols symbols = kokkos_symbols_read(module, caller);
    if (!symbols.is_in_kokkos && (symbols.has_reader || (is_new && mention(constants, UNSET_OPTION) &&
                                                         !has_unset_options(module, frame))))
        return false;
    if (kokkos.has_callbacks && kokkos.module->loaded)
        return decline(thread,
                       "The program holds more than one copy of Kokkos. Only the first gave its labels.");
    if (!is_new && !mention(constants, TOOL_MAY_REFUSE_FENCES))
        return decline(thread,
                       "Kokkos's labels are missing: before version 3.4, a tool adds fences to the program.");
    if (!redirect_lookups(module))
        return false;
    if (!is_new)
        set_callbacks(thread, &symbols);
    if (!is_new || !names_no_tool())
        return false;
    return !mention(constants, LOADING_IS_PRINTED) ||
           decline(thread, "Kokkos's labels are missing: this build would print a line on loading a tool.");
}

__attribute__((noinline)) static bool consider(const char *variable, uintptr_t caller)
{
    lifecycle_start();
    struct thread *thread = thread_self();
    if (!thread)
        return false;
    int saved_errno = errno;
    thread_hold(thread);
    bool offers = offers_itself(thread, variable, caller, __builtin_frame_address(0));
    thread_release(thread);
    errno = saved_errno;
    return offers;
}

static char *read_variable(const char *name)
{
    static char own_name[] = OWN_NAME;
    bool names_tool = name[0] == 'K' && (strcmp(name, NEW_VARIABLE) == 0 || strcmp(name, OLD_VARIABLE) == 0);
    return names_tool && consider(name, (uintptr_t)__builtin_return_address(0) - 1) ? own_name : getenv(name);
}

/* Reading every file's constants would be slow, but few files call all three functions. */
void tool_offer_prepare(const struct dynamic *file)
{
    if (kokkos.module && file->headers == kokkos.file.headers)
        memset(&kokkos, 0, sizeof kokkos);
    void **slots[MAX_SLOTS];
    size_t count = 0;
    bool opens = false, looks_up = false;
    struct reference reference;
    for (size_t position = 0; dynamic_next_reference(file, &position, &reference);) {
        opens |= is_import_of(&reference, "dlopen");
        looks_up |= is_import_of(&reference, "dlsym");
        if (count < MAX_SLOTS && is_import_of(&reference, "getenv"))
            slots[count++] = reference.slot;
    }
    if (!opens || !looks_up || !count || interpose_is_own(slots[0]) || interpose_is_replaced("getenv"))
        return;
    while (count-- > 0)
        dynamic_rebind(file, slots[count], (void *)read_variable);
}
