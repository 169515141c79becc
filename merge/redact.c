#include "merge/redact.h"

#include "profile/io_families.h"
#include "symbols/hot_source.h"
#include "symbols/naming.h"

#include <inttypes.h>
#include <string.h>

#define REDACTED_NOTE \
    "This profile is redacted: it holds no command line, label, host name, folder or source text."

/* Stand-ins are numbered as they are met. A hash of the text would confirm a guess. */
struct redaction {
    GHashTable *hosts, *folders, *others; /* each text to its number */
    uint64_t seed;                        /* differs between profiles, and comes only from what stays */
    struct run *run;
    enum table_id table;
};

/* Returns what stands for `text`, which is not empty, in `row`. */
typedef char *rewriter(struct redaction *redaction, const char *text, const void *row);

static unsigned number_of(GHashTable *numbers, const char *text)
{
    if (!g_hash_table_contains(numbers, text))
        g_hash_table_insert(numbers, g_strdup(text), GUINT_TO_POINTER(g_hash_table_size(numbers) + 1));
    return GPOINTER_TO_UINT(g_hash_table_lookup(numbers, text));
}

static char *keep(G_GNUC_UNUSED struct redaction *redaction, const char *text, G_GNUC_UNUSED const void *row)
{
    return g_strdup(text);
}

/* With the seed, two commands from two profiles are not taken for repeats of one. */
static char *hide(struct redaction *redaction, const char *text, G_GNUC_UNUSED const void *row)
{
    return g_strdup_printf("redacted-%06" PRIx64 "-%u", redaction->seed >> 40,
                           number_of(redaction->others, text));
}

static char *hide_host(struct redaction *redaction, const char *text, G_GNUC_UNUSED const void *row)
{
    return g_strdup_printf("host%u", number_of(redaction->hosts, text));
}

static char *hide_folder(struct redaction *redaction, const char *path, G_GNUC_UNUSED const void *row)
{
    const char *slash = strrchr(path, '/');
    if (!slash)
        return g_strdup(path);
    g_autofree char *folder = g_strndup(path, slash - path);
    return g_strdup_printf("folder%u%s", number_of(redaction->folders, folder), slash);
}

static gboolean hide_matched_folder(const GMatchInfo *match, GString *result, void *redaction)
{
    g_autofree char *folder = g_match_info_fetch(match, 0);
    g_autofree char *stand_in = hide_folder(redaction, folder, NULL);
    g_string_append(result, stand_in);
    return FALSE;
}

/* clang names a lambda "(lambda at FILE:LINE:COLUMN)", and Go a function by its package's path. */
static char *hide_folders_in_name(struct redaction *redaction, const char *name,
                                  G_GNUC_UNUSED const void *row)
{
    static GRegex *folder;
    if (!folder)
        folder = g_regex_new("(?<= at )((?!:\\d+:\\d+\\)).)*/(?=[^/]*?:\\d+:\\d+\\))|"
                             "[^\\s<>(),:&*]+(?<!operator)/",
                             G_REGEX_DOTALL, 0, NULL);
    if (!strchr(name, '/'))
        return g_strdup(name);
    char *hidden = g_regex_replace_eval(folder, name, -1, 0, 0, hide_matched_folder, redaction, NULL);
    return hidden ? hidden : hide(redaction, name, NULL);
}

/* A label is the user's own text, unless it is the default. */
static char *hide_label(struct redaction *redaction, const char *label, const void *row)
{
    g_autofree char *program =
        g_path_get_basename(run_text(redaction->run, ((const struct ranks_row *)row)->program));
    return strcmp(label, program) == 0 ? g_strdup(label) : hide(redaction, label, row);
}

/* The keeper stores no more than this, but hwloc's own names and remarks could hold anything. */
static char *keep_hardware(G_GNUC_UNUSED struct redaction *redaction, const char *xml,
                           G_GNUC_UNUSED const void *row)
{
    g_autoptr(GRegex) remark =
        g_regex_new("<info (?!name=\"CPUModel\")[^>]*>|(?<!<info) name=\"[^\"]*\"", 0, 0, NULL);
    return g_regex_replace_literal(remark, xml, -1, 0, "", 0, NULL);
}

static bool names_host(const struct redaction *redaction, const char *sentence)
{
    g_auto(GStrv) words = g_strsplit_set(sentence, " ,;:()'\"", -1);
    for (char **word = words; *word; word++) {
        if (g_str_has_suffix(*word, "."))
            (*word)[strlen(*word) - 1] = '\0';
        if (g_hash_table_contains(redaction->hosts, *word))
            return true;
    }
    return false;
}

/* Where a path with blanks begins and ends in a sentence cannot be told, so all of it goes. */
static char *screen_sentence(struct redaction *redaction, const char *sentence, G_GNUC_UNUSED const void *row)
{
    return g_strdup(strchr(sentence, '/') || names_host(redaction, sentence) ? "the details are redacted"
                                                                             : sentence);
}

/* It starts with what the user typed in SPOT_EVENTS. */
static char *screen_event_problem(struct redaction *redaction, const char *sentence, const void *row)
{
    const char *rest = g_strrstr(sentence, " is not counted: ");
    g_autofree char *general = g_strconcat(rest ? "An event" : "", rest ? rest : sentence, NULL);
    return screen_sentence(redaction, general, row);
}

static char *screen_note(struct redaction *redaction, const char *message, const void *row)
{
    const char *topic = run_text(redaction->run, ((const struct notes_row *)row)->topic);
    if (strcmp(topic, NAMING_TOPIC) == 0)
        return g_strdup(
            "Some code has no names, lines or loops: its binary was missing or had been rebuilt.");
    if (strcmp(topic, HOT_SOURCE_TOPIC) == 0)
        return g_strdup("A source file may not have matched the program, or its line numbers.");
    g_autofree char *screened = screen_sentence(redaction, message, row);
    return strcmp(screened, message) == 0
               ? g_strdup(message)
               : g_strdup_printf("The run left a remark on %s, but %s.", topic, screened);
}

static rewriter *const rewriters[] = {[REDACT_DEFAULT] = hide,
                                      [REDACT_KEEP] = keep,
                                      [REDACT_HOST] = hide_host,
                                      [REDACT_PATH] = hide_folder,
                                      [REDACT_NAME] = hide_folders_in_name,
                                      [REDACT_SENTENCE] = screen_sentence,
                                      [REDACT_TOPOLOGY] = keep_hardware,
                                      [REDACT_LABEL] = hide_label,
                                      [REDACT_NOTE] = screen_note,
                                      [REDACT_EVENT_PROBLEM] = screen_event_problem};

static bool redact_row(uint64_t *row, void *data)
{
    struct redaction *redaction = data;
    const struct table_schema *schema = &table_schemas[redaction->table];
    uint64_t *cell = row;
    for (const struct column_schema *column = schema->columns; column->name; cell += column++->length) {
        if (column->policy.redaction == REDACT_DROP) {
            *cell = 0;
        } else if (column->type == TYPE_TEXT) {
            const char *text = run_text(redaction->run, *cell);
            g_autofree char *stand_in =
                *text ? rewriters[column->policy.redaction](redaction, text, row) : NULL;
            *cell = run_add_text(redaction->run, stand_in);
        }
    }
    return !schema->policy.is_private;
}

static uint64_t mix_ranks(uint64_t hash, const struct run *run)
{
    FOR_EACH_ROW (run, ranks, rank)
        hash = id_mix(id_mix(id_mix(hash, rank->rank), rank->start_ns), rank->written_ns);
    return hash;
}

/* The launcher's id names the job, or is a hash of the host's name. */
static void redact_run(struct redaction *redaction, struct run *run, guint number)
{
    redaction->run = run;
    io_families_join(run);
    for (redaction->table = 0; redaction->table < TABLE_COUNT; redaction->table++)
        run_filter_rows(run, redaction->table, redact_row, redaction);
    run_add_note(run, REDACTED_TOPIC, REDACTED_NOTE);
    g_free(run->id);
    run->id = g_strdup_printf("%012" PRIx64, id_mix(redaction->seed, number) >> 16);
    g_free(run->launch);
    run->launch = g_strdup("redacted");
}

void profile_redact(struct profile *profile)
{
    g_autoptr(GHashTable) hosts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) folders = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) others = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    struct redaction redaction = {.hosts = hosts, .folders = folders, .others = others};
    profile_sort(profile);
    FOR_EACH_IN (profile->runs, const struct run, run)
        redaction.seed = mix_ranks(redaction.seed, run);
    for (guint i = 0; i < profile->runs->len; i++)
        redact_run(&redaction, profile->runs->pdata[i], i);
}
