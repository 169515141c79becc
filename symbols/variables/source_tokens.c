#include "symbols/variables/source_tokens.h"

#include <string.h>

/* On each side of a token. */
#define MAX_STATEMENT_TOKENS 2000
#define FIXED_FORM_MARK_COLUMN 6

struct scanner {
    GArray *tokens;
    GArray *open; /* the brackets that have no partner yet */
    bool is_fortran, is_fixed_form;
    bool in_comment, goes_on;
};

static bool is_word_letter(char letter)
{
    return g_ascii_isalnum(letter) || letter == '_' || letter == '$' || letter & 0x80;
}

static size_t token_length(const struct scanner *scanner, const char *text)
{
    static const char pairs[] = "->::==<=>=!=+=-=*=/=%=|=&=^=++--&&||=>";
    size_t length = 1;
    if (is_word_letter(*text)) {
        while (is_word_letter(text[length]) ||
               (g_ascii_isdigit(*text) && strchr(".'", text[length]) && text[length] && !scanner->is_fortran))
            length++;
        return length;
    }
    if (*text == '"' || *text == '\'') {
        while (text[length] && text[length] != *text)
            length += text[length] == '\\' && text[length + 1] && !scanner->is_fortran ? 2 : 1;
        return length + (text[length] != 0);
    }
    for (const char *pair = pairs; *pair; pair += 2)
        if (strncmp(text, pair, 2) == 0)
            return 2;
    return 1;
}

static void add_token(struct scanner *scanner, struct source_token token)
{
    int number = (int)scanner->tokens->len;
    token.partner = NO_TOKEN;
    token.is_word = is_word_letter(*token.text) && !g_ascii_isdigit(*token.text);
    if (strchr("([{", *token.text)) {
        g_array_append_val(scanner->open, number);
    } else if (strchr(")]}", *token.text) && scanner->open->len) {
        int opener = g_array_index(scanner->open, int, scanner->open->len - 1);
        struct source_token *other = &g_array_index(scanner->tokens, struct source_token, opener);
        g_array_set_size(scanner->open, scanner->open->len - 1);
        /* Both branches of an #if are read, so brackets need not match. */
        if (*token.text == (*other->text == '(' ? ')' : *other->text == '[' ? ']' : '}')) {
            other->partner = number;
            token.partner = opener;
        }
    }
    g_array_append_val(scanner->tokens, token);
}

static void scan(struct scanner *scanner, const char *line, const char *at, unsigned number)
{
    while (*at) {
        if (scanner->in_comment) {
            const char *end = strstr(at, "*/");
            scanner->in_comment = !end;
            at = end ? end + 2 : at + strlen(at);
        } else if (scanner->is_fortran ? *at == '!' : g_str_has_prefix(at, "//")) {
            return;
        } else if (!scanner->is_fortran && g_str_has_prefix(at, "/*")) {
            scanner->in_comment = true;
            at += 2;
        } else if (g_ascii_isspace(*at) || (scanner->is_fortran && *at == '&')) {
            scanner->goes_on |= *at++ == '&';
        } else {
            size_t length = token_length(scanner, at);
            add_token(scanner,
                      (struct source_token){.text = at, (unsigned)length, number, (unsigned)(at - line) + 1});
            scanner->goes_on = false;
            at += length;
        }
    }
}

static void scan_fortran(struct scanner *scanner, const char *line, unsigned number)
{
    const char *start = line + strspn(line, " \t");
    bool is_marked =
        scanner->is_fixed_form && strspn(line, " ") == FIXED_FORM_MARK_COLUMN - 1 && *start && *start != '0';
    if (!is_marked && (strchr("!#", *start) || (scanner->is_fixed_form && strchr("cC*", *line))))
        return;
    if (!is_marked && !scanner->goes_on && scanner->tokens->len) {
        const struct source_token *last =
            &g_array_index(scanner->tokens, struct source_token, scanner->tokens->len - 1);
        add_token(scanner, (struct source_token){.text = ";", 1, last->line, UINT_MAX});
    }
    scan(scanner, line, start + is_marked, number);
}

struct source_tokens *source_tokens_read(const GPtrArray *lines, const char *path, enum language language)
{
    g_autoptr(GArray) open = g_array_new(FALSE, FALSE, sizeof(int));
    struct scanner scanner = {
        .tokens = g_array_new(FALSE, FALSE, sizeof(struct source_token)),
        .open = open,
        .is_fortran = language == LANGUAGE_FORTRAN,
        .is_fixed_form = g_regex_match_simple("\\.f(or|tn|77)?$", path, G_REGEX_CASELESS | G_REGEX_RAW, 0)};
    bool in_directive = false;
    for (unsigned number = 1; number <= lines->len; number++) {
        const char *line = lines->pdata[number - 1];
        if (scanner.is_fortran)
            scan_fortran(&scanner, line, number);
        else if (in_directive || (!scanner.in_comment && line[strspn(line, " \t")] == '#'))
            in_directive = g_str_has_suffix(line, "\\");
        else
            scan(&scanner, line, line, number);
    }
    struct source_tokens *tokens = g_new(struct source_tokens, 1);
    *tokens = (struct source_tokens){.language = language, .lines = lines, .count = (int)scanner.tokens->len};
    tokens->all = (struct source_token *)g_array_free(scanner.tokens, FALSE);
    return tokens;
}

void source_tokens_destroy(struct source_tokens *tokens)
{
    g_free(tokens->all);
    g_free(tokens);
}

bool token_is_among(const struct source_tokens *tokens, int at, const char *choices)
{
    if (at < 0 || at >= tokens->count)
        return false;
    const struct source_token *token = &tokens->all[at];
    for (size_t length; *choices; choices += length + 1) {
        length = strcspn(choices, " ");
        if (length == token->length &&
            (tokens->language == LANGUAGE_FORTRAN ? g_ascii_strncasecmp(choices, token->text, length)
                                                  : strncmp(choices, token->text, length)) == 0)
            return true;
    }
    return false;
}

bool token_is_word(const struct source_tokens *tokens, int at)
{
    return at >= 0 && at < tokens->count && tokens->all[at].is_word;
}

bool token_assigns(const struct source_tokens *tokens, int at)
{
    return token_is_among(tokens, at,
                          tokens->language == LANGUAGE_FORTRAN ? "= " : "= += -= *= /= %= |= &= ^= ++ -- ");
}

int token_at(const struct source_tokens *tokens, unsigned line, unsigned column)
{
    int low = 0, high = tokens->count;
    while (low < high) {
        int middle = (low + high) / 2;
        const struct source_token *token = &tokens->all[middle];
        if (token->line < line || (token->line == line && token->column <= column))
            low = middle + 1;
        else
            high = middle;
    }
    if (low && tokens->all[low - 1].line == line)
        return low - 1;
    return low < tokens->count && tokens->all[low].line == line ? low : NO_TOKEN;
}

int token_exactly_at(const struct source_tokens *tokens, unsigned line, unsigned column)
{
    int at = token_at(tokens, line, column);
    return at != NO_TOKEN && column - tokens->all[at].column < tokens->all[at].length ? at : NO_TOKEN;
}

char *tokens_text(const struct source_tokens *tokens, int first, int last)
{
    GString *text = g_string_new(NULL);
    for (const struct source_token *token = &tokens->all[first]; token <= &tokens->all[last]; token++) {
        if (text->len && token->text != token[-1].text + token[-1].length)
            g_string_append_c(text, ' ');
        g_string_append_len(text, token->text, token->length);
    }
    return g_string_free(text, FALSE);
}

void tokens_find_statement(const struct source_tokens *tokens, int at, int *first, int *last)
{
    for (*first = at;
         *first > MAX(at - MAX_STATEMENT_TOKENS, 0) && !token_is_among(tokens, *first - 1, "; { } ");)
        --*first;
    for (*last = at; *last < MIN(at + MAX_STATEMENT_TOKENS, tokens->count - 1) &&
                     !token_is_among(tokens, *last, "; { } ");)
        ++*last;
}
