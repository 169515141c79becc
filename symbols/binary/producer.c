#include "symbols/binary/producer.h"

#include <dwarf.h>
#include <stdlib.h>
#include <string.h>

/* From this version on, clang describes all calls of every function that it optimises, in DWARF 4 and 5. */
#define FIRST_CLANG_WITH_CALLS 11
#define FIRST_DWARF_WITH_CALLS 4

/* clang puts a backslash before a blank inside an argument. */
static char **split_words(const char *text)
{
    char *copy = g_strdup(text);
    for (char *at = copy; *at; at++)
        if (*at == '\\' && at[1])
            *++at = '\\';
    char **words = g_strsplit(copy, " ", -1);
    g_free(copy);
    return words;
}

static bool is_plain(const char *text, size_t length)
{
    for (size_t i = 0; i < length; i++)
        if (!g_ascii_isalnum(text[i]) && !strchr("-+_.,=", text[i]))
            return false;
    return true;
}

/* How much of an argument is kept. Any value that is not known to be a keyword could be private. */
static size_t kept_length(const char *word)
{
    static const char *const kinds[] = {"-O", "-f", "-m", "-std=", "--coverage"};
    static const char *const with_keywords[] = {
        "-march=",     "-mcpu=",      "-mtune=",        "-mprefer-vector-width=", "-std=",
        "-fcheck=",    "-fsanitize=", "-fno-sanitize=", "-fvect-cost-model=",     "-ffp-contract=",
        "-ffp-model=", "-fveclib=",   "-mfpmath="};
    size_t length = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        if (g_str_has_prefix(word, kinds[i]))
            length = strcspn(word, "=");
    for (size_t i = 0; i < G_N_ELEMENTS(with_keywords); i++)
        if (g_str_has_prefix(word, with_keywords[i]))
            length = strlen(word);
    return is_plain(word, length) ? length : 0;
}

static void append_word(GString *text, const char *word, size_t length)
{
    if (length)
        g_string_append_len(g_string_append(text, text->len ? " " : ""), word, (gssize)length);
}

struct producer producer_parse(const char *text)
{
    g_auto(GStrv) words = split_words(text);
    GString *compiler = g_string_new(NULL), *flags = g_string_new(NULL);
    bool is_named = false, has_debug_flag = false;
    for (char **word = words; *word; word++) {
        is_named |= **word == '-' || strchr(*word, '/');
        if (is_named)
            append_word(flags, *word, kept_length(*word));
        else
            append_word(compiler, *word, strlen(*word));
        is_named |= g_ascii_isdigit(**word);
        has_debug_flag |= g_str_has_prefix(*word, "-g");
    }
    /* The flags of GCC's link step are not those that its functions were compiled with. */
    bool has_flags = has_debug_flag && !g_str_has_prefix(text, "GNU GIMPLE");
    g_string_truncate(flags, has_flags ? flags->len : 0);
    return (struct producer){.compiler = g_string_free(compiler, FALSE),
                             .flags = g_string_free(flags, FALSE),
                             .has_flags = has_flags};
}

/* GCC sets these attributes without optimising too. */
static void read_signs_of_clang(struct producer *producer, Dwarf_Die *function)
{
    const char *version = strstr(producer->compiler, "clang version ");
    Dwarf_Half dwarf_version = 0;
    if (!version || dwarf_cu_info(function->cu, &dwarf_version, NULL, NULL, NULL, NULL, NULL, NULL) != 0)
        return;
    producer->is_optimized =
        dwarf_hasattr(function, DW_AT_call_all_calls) || dwarf_hasattr(function, DW_AT_GNU_all_call_sites);
    /* -gline-tables-only leaves out the frame base, and more. */
    producer->is_unoptimized = !producer->is_optimized && dwarf_version >= FIRST_DWARF_WITH_CALLS &&
                               strtol(strrchr(version, ' '), NULL, 10) >= FIRST_CLANG_WITH_CALLS &&
                               dwarf_hasattr(function, DW_AT_frame_base) &&
                               !dwarf_hasattr_integrate(function, DW_AT_artificial);
}

struct producer producer_of_function(const struct debug_scope *function)
{
    /* After link-time optimisation, the name is in the unit that the function came from. */
    Dwarf_Die die = function->die, unit;
    Dwarf_Attribute name, attribute;
    Dwarf_CU *origin = dwarf_attr_integrate(&die, DW_AT_name, &name) ? name.cu : die.cu;
    const char *text = dwarf_cu_die(origin, &unit, NULL, NULL, NULL, NULL, NULL, NULL)
                           ? dwarf_formstring(dwarf_attr(&unit, DW_AT_producer, &attribute))
                           : NULL;
    /* dwz moves what several units share into one that has no producer. */
    if (!text && dwarf_diecu(&die, &unit, NULL, NULL))
        text = dwarf_formstring(dwarf_attr(&unit, DW_AT_producer, &attribute));
    if (!text)
        return (struct producer){0};
    struct producer producer = producer_parse(text);
    read_signs_of_clang(&producer, &die);
    return producer;
}

void producer_clear(struct producer *producer)
{
    g_free(producer->compiler);
    g_free(producer->flags);
}
