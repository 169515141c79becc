#include "analysis/model/calls/library_functions.h"

#include "analysis/base/slots.h"

#include <string.h>

#define TEXT_CHUNK_BYTES 1024

/* What glibc puts around the name of one version of a function. */
#define DECORATED_NAME                                                        \
    "^_*(?:GI_+)?(?:libc_|ieee754_|new_)?(.*?)(?:_finite|_compat|_nocancel)?" \
    "(?:_(?:fma|sse|ssse|avx|evex|erms|generic|simd|sve|a64fx|c$).*)?$"

/* The vector function ABI's prefix, which the name of the function follows. */
#define VECTOR_NAME "^_ZGV[a-z][MN][0-9x]+[^_]*_([^_@]+)"

/* The first match decides. Those that are `linked_in` may also lie in the program's own file. */
static const struct known_name {
    enum library_work work;
    bool is_linked_in;
    const char *pattern;
} known_names[] = {
    {LIBRARY_MATH, true, "^__((mul|div)[sdxt]c3|powi[sdxt]f2)$"},
    {LIBRARY_MATH, false,
     "^(_gfortran_pow_.*|(c?a?(sin|cos|tan)h?|sincos|atan2|c?exp|exp2|exp10|expm1|c?log|log2|log10|"
     "log1p|c?pow|"
     "c?sqrt|cbrt|hypot|cabs|erfc?|[lt]gamma|fmod|fmin|fmax|floor|ceil|trunc|l*round|l*rint|nearbyint)[fl]?)"
     "$"},
    {LIBRARY_RELEASE, false,
     "^(c?free|int_free.*|munmap.*|systrim.*|heap_trim|operator delete.*|[a-z]+_free_sized)$"},
    {LIBRARY_ALLOCATE, false,
     "^((int_|mid_|sys)?(malloc|calloc|realloc|memalign)(_.*)?|posix_memalign|aligned_alloc|valloc|unlink_"
     "chunk.*|"
     "tcache_.*|mmap(64)?|mremap|s?brk|operator new.*)$"},
    {LIBRARY_COPY, false, "^(w?mem(cpy|pcpy|move|set)(_chk)?|bzero)$"},
};

static const struct {
    enum library_work work;
    const char *pattern;
} known_modules[] = {
    {LIBRARY_MATH, "^lib(m[.-]|mvec|imf|svml)"},
    {LIBRARY_ALLOCATE, "^lib(je|tc|mi|tbb)malloc"},
};

struct library_functions {
    GRegex *decorated, *vector, *names[G_N_ELEMENTS(known_names)], *modules[G_N_ELEMENTS(known_modules)];
    struct io_names *io;
    GHashTable *by_function;
    GStringChunk *texts;
};

static void *create_functions(struct report *report G_GNUC_UNUSED)
{
    struct library_functions *all = g_new(struct library_functions, 1);
    all->decorated = g_regex_new(DECORATED_NAME, G_REGEX_RAW, 0, NULL);
    all->vector = g_regex_new(VECTOR_NAME, G_REGEX_RAW, 0, NULL);
    all->io = io_names_create();
    for (size_t i = 0; i < G_N_ELEMENTS(known_names); i++)
        all->names[i] = g_regex_new(known_names[i].pattern, G_REGEX_RAW, 0, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(known_modules); i++)
        all->modules[i] = g_regex_new(known_modules[i].pattern, G_REGEX_RAW, 0, NULL);
    all->by_function = slots_create();
    all->texts = g_string_chunk_new(TEXT_CHUNK_BYTES);
    return all;
}

static void destroy_functions(void *data)
{
    struct library_functions *all = data;
    g_regex_unref(all->decorated);
    g_regex_unref(all->vector);
    io_names_destroy(all->io);
    for (size_t i = 0; i < G_N_ELEMENTS(known_names); i++)
        g_regex_unref(all->names[i]);
    for (size_t i = 0; i < G_N_ELEMENTS(known_modules); i++)
        g_regex_unref(all->modules[i]);
    g_hash_table_destroy(all->by_function);
    g_string_chunk_free(all->texts);
    g_free(all);
}

/* Without a version or parameters. Only the C library's names are decorated. */
static const char *plain_name(struct library_functions *all, const struct named_place *place)
{
    g_autofree char *name = g_strndup(place->function, strcspn(place->function, "@("));
    g_autoptr(GMatchInfo) match = NULL;
    bool is_decorated = place_is_in_libc(place) || g_str_has_prefix(place->module, "libm.");
    if (is_decorated && g_regex_match(all->decorated, name, 0, &match)) {
        g_autofree char *plain = g_match_info_fetch(match, 1);
        return g_string_chunk_insert(all->texts, plain);
    }
    return g_string_chunk_insert(all->texts, name);
}

static struct library_function classify(struct library_functions *all, const struct named_place *place)
{
    if (g_str_has_prefix(place->function, ".plt"))
        return (struct library_function){.work = LIBRARY_OTHER};
    bool is_own = place->module_kind == MODULE_PROGRAM && *place->module;
    if (is_own && !g_str_has_prefix(place->function, "__"))
        return (struct library_function){.work = LIBRARY_NONE};
    g_autoptr(GMatchInfo) match = NULL;
    if (g_regex_match(all->vector, place->function, 0, &match)) {
        g_autofree char *scalar = g_match_info_fetch(match, 1);
        return (struct library_function){
            .work = LIBRARY_MATH, .name = g_string_chunk_insert(all->texts, scalar), .is_vector = true};
    }
    const char *name = strstr(place->function, "+0x") || !*place->module ? NULL : plain_name(all, place);
    for (size_t i = 0; name && i < G_N_ELEMENTS(known_names); i++)
        if ((!is_own || known_names[i].is_linked_in) && g_regex_match(all->names[i], name, 0, NULL))
            return (struct library_function){.work = known_names[i].work, .name = name};
    if (is_own)
        return (struct library_function){.work = LIBRARY_NONE};
    for (size_t i = 0; i < G_N_ELEMENTS(known_modules); i++)
        if (g_regex_match(all->modules[i], place->module, 0, NULL))
            return (struct library_function){.work = known_modules[i].work, .name = name};
    return (struct library_function){.work = LIBRARY_OTHER, .name = name};
}

const struct library_function *library_function_at(struct report *report, uint64_t code)
{
    static const struct model_kind kind = {create_functions, destroy_functions};
    struct library_functions *all = report_model_of_whole(report, &kind);
    const struct codes_row *row = FIND_ROW(report->run, codes, .code = code);
    uint64_t function = row ? row->function : code;
    struct library_function *known = FIND_SLOT(all->by_function, function);
    if (!known) {
        struct named_place place = place_of_code(report->run, code);
        known = SLOT(all->by_function, struct library_function, function);
        *known = classify(all, &place);
        const char *name = known->work == LIBRARY_NONE ? plain_name(all, &place) : known->name;
        known->io = io_names_find(all->io, &place, name);
        known->name = known->io ? name : known->name;
    }
    return known;
}

/* Maps each call instruction to the library function that count windows saw it reach, or to NULL if they saw
 * several. A wrapper of spot's and the function behind it are one. */
static void *find_targets(struct report *report)
{
    GHashTable *targets = slots_create();
    FOR_EACH_ROW (report->run, calls, call) {
        const struct library_function *called = library_function_at(report, call->target);
        if (!called->name)
            continue;
        const struct library_function **known = FIND_SLOT(targets, call->site);
        if (!known)
            *SLOT(targets, const struct library_function *, call->site) = called;
        else if (*known && g_strcmp0((*known)->name, called->name) != 0)
            *known = NULL;
    }
    return targets;
}

const struct library_function *library_function_called_at(struct report *report, uint64_t last_byte)
{
    static const struct model_kind kind = {find_targets, (GDestroyNotify)g_hash_table_unref};
    GHashTable *targets = report_model_of_whole(report, &kind);
    for (uint64_t back = 0; back < LONGEST_CALL_BYTES; back++) {
        const struct library_function **target = FIND_SLOT(targets, last_byte - back);
        if (target)
            return *target;
    }
    return NULL;
}
