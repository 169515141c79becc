#include "symbols/variables/finder_parts.h"

struct name_finder {
    GHashTable *tokens; /* by a file's lines */
    struct traced_function *function;
};

struct name_finder *name_finder_create(void)
{
    struct name_finder *finder = g_new0(struct name_finder, 1);
    finder->tokens = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)source_tokens_destroy);
    return finder;
}

void name_finder_destroy(struct name_finder *finder)
{
    g_clear_pointer(&finder->function, traced_function_destroy);
    g_hash_table_destroy(finder->tokens);
    g_free(finder);
}

struct traced_function *finder_function(struct name_finder *finder, struct binary *binary, uint64_t address)
{
    const struct symbol *symbol = symbol_table_function(binary->symbols, address);
    if (!symbol)
        return NULL;
    symbol = symbol->owner ? symbol->owner : symbol;
    if (!finder->function || finder->function->symbol != symbol) {
        g_clear_pointer(&finder->function, traced_function_destroy);
        finder->function = traced_function_create(binary, symbol);
    }
    return finder->function;
}

const struct source_tokens *finder_tokens(struct name_finder *finder, struct binary *binary, uint64_t address,
                                          struct source_place place)
{
    static const struct source_tokens none;
    const char *file = place.position.file;
    const struct source_file *source = place.scope && file && !source_path_is_system(file)
                                           ? source_files_find(binary->sources, address, file)
                                           : NULL;
    if (!source || !source->lines->len)
        return &none;
    struct source_tokens *tokens = g_hash_table_lookup(finder->tokens, source->lines);
    if (!tokens)
        g_hash_table_insert(finder->tokens, (void *)source->lines,
                            tokens = source_tokens_read(source->lines, file, place.scope->language));
    return tokens;
}

const char *intern_and_free(char *text)
{
    const char *interned = g_intern_string(text);
    g_free(text);
    return interned;
}

struct source_place place_of_next_user(struct source_place place)
{
    return place_for_user(place_caller(place));
}
