#include "libcollect/trigger/function_name.h"

#include <ctype.h>
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#define MAX_SYMBOL_BYTES 4096

static bool is_identifier(char letter)
{
    return isalnum((unsigned char)letter) || letter == '_';
}

/* Copies the symbol without the suffix of a clone (solve.constprop.0). False for a piece that was split off
 * the middle of a function: it is not entered by a call, or not by every one. */
static bool copy_stem(const char *symbol, char stem[MAX_SYMBOL_BYTES])
{
    size_t length = strcspn(symbol, ".@");
    const char *suffix = symbol + length;
    if (length >= MAX_SYMBOL_BYTES || strstr(suffix, ".cold") || strstr(suffix, "._omp_") ||
        strstr(suffix, ".resolver"))
        return false;
    *(char *)mempcpy(stem, symbol, length) = '\0';
    return true;
}

static bool equals_ignoring_case(const char *name, size_t name_length, const char *text, const char *end)
{
    return (size_t)(end - text) == name_length && strncasecmp(name, text, name_length) == 0;
}

/* solve_, gfortran's __grid_MOD_solve, and Intel's grid_mp_solve_. */
static bool matches_fortran(const char *name, const char *symbol)
{
    const char *end = symbol + strlen(symbol), *module = symbol, *separator = strstr(symbol, "_MOD_");
    const char *procedure = symbol;
    if (separator && strncmp(symbol, "__", 2) == 0 && separator > symbol + 2) {
        module += 2;
        procedure = separator + strlen("_MOD_");
    } else if (end > symbol && *--end == '_') {
        separator = strstr(symbol, "_mp_");
        procedure = separator ? separator + strlen("_mp_") : symbol;
    } else {
        return false;
    }
    const char *scope_end = strstr(name, "::");
    if (scope_end && !(separator && equals_ignoring_case(name, scope_end - name, module, separator)))
        return false;
    name = scope_end ? scope_end + 2 : name;
    return equals_ignoring_case(name, strlen(name), procedure, end);
}

/* Past the bracket that closes the one at `text`. */
static const char *skip_brackets(const char *text)
{
    int depth = 0;
    do
        depth += (*text == '<' || *text == '[') - (*text == '>' || *text == ']');
    while (*++text && depth > 0);
    return text;
}

/* Whether `text` starts with `name`, but for template arguments and ABI tags, and the function's name ends
 * there. */
static bool matches_from(const char *name, const char *text)
{
    bool has_parameters = strchr(name, '(');
    while (*name || *text == '<' || *text == '[') {
        if (*name == *text)
            name++, text++;
        else if (*text == '<' || *text == '[')
            text = skip_brackets(text);
        else
            return false;
    }
    /* A lambda or a local class carries the name of the function around it. */
    return (has_parameters || *text == '(') && !strstr(has_parameters ? text - 1 : text, ")::");
}

static bool matches_demangled(const char *name, const char *text)
{
    static const char anonymous[] = "(anonymous namespace)";
    for (const char *at = text; *at;) {
        if ((at == text || at[-1] == ':' || at[-1] == ' ') && matches_from(name, at))
            return true;
        if (strncmp(at, anonymous, strlen(anonymous)) == 0)
            at += strlen(anonymous);
        else if (*at == '(')
            break;
        else
            at = *at == '<' ? skip_brackets(at) : at + 1;
    }
    return false;
}

/* Demangling every symbol would take long, and a mangled name spells out the function's own identifier. */
static bool mentions_identifier(const char *name, const char *symbol)
{
    const char *end = name + strcspn(name, "(<"), *start = end;
    while (start > name && is_identifier(start[-1]))
        start--;
    return strncmp(start, "operator", strlen("operator")) == 0 ||
           memmem(symbol, strlen(symbol), start, end - start);
}

typedef char *demangler(const char *symbol, char *buffer, size_t *bytes, int *status);

/* A small C++ program may have been linked without its library. It is then opened, privately. */
static demangler *find_demangler(void)
{
    static demangler *found;
    static bool has_looked;
    if (has_looked)
        return found;
    has_looked = true;
    found = dlsym(RTLD_DEFAULT, "__cxa_demangle");
    void *library = found ? NULL : dlopen("libstdc++.so.6", RTLD_LAZY | RTLD_LOCAL);
    if (library)
        found = dlsym(library, "__cxa_demangle");
    dlerror();
    return found;
}

static bool matches_cxx(const char *name, const char *symbol)
{
    if (strncmp(symbol, "_Z", 2) != 0 || !mentions_identifier(name, symbol) || !find_demangler())
        return false;
    char *text = find_demangler()(symbol, NULL, NULL, NULL);
    bool matches = text && matches_demangled(name, text);
    free(text);
    return matches;
}

bool function_name_matches(const char *name, const char *symbol)
{
    char stem[MAX_SYMBOL_BYTES];
    return copy_stem(symbol, stem) && (strcmp(name, symbol) == 0 || strcmp(name, stem) == 0 ||
                                       matches_fortran(name, stem) || matches_cxx(name, stem));
}
