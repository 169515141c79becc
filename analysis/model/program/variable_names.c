#include "analysis/model/program/variable_names.h"

#include "analysis/model/calls/allocation_sites.h"

#include <string.h>

/* Accesses agree on a name from this share on. */
#define AGREEING_SHARE 0.75
/* A group goes by its main array. In a pool, that must have this share. */
#define LEADING_SHARE 0.4
/* The fields in use are known if those of this share of the accesses are. */
#define KNOWN_FIELDS_SHARE 0.95

struct name_store {
    GStringChunk *texts;
    GPtrArray *lists;
    GHashTable *fields;  /* code to a GPtrArray of its struct access_fields_row */
    GHashTable *callers; /* struct allocation_names_row to the number of objects that it names */
    GHashTable *objects; /* id to its name, once that has been looked for */
};

/* The last row with a name on the way through the wrappers. It is still passed on if their caller gave none.
 */
static const struct allocation_names_row *naming_call(const struct run *run, uint64_t path)
{
    const struct allocation_names_row *named = NULL;
    for (const struct paths_row *call; path && (call = FIND_ROW(run, paths, .path = path));
         path = call->parent) {
        const struct codes_row *code = FIND_ROW(run, codes, .code = call->code);
        if (!code || code->in_system)
            continue;
        const struct allocation_names_row *row = FIND_ROW(run, allocation_names, .code = call->code);
        named = row && row->name ? row : named;
        if (!row || !row->is_passed_on)
            break;
    }
    return named;
}

static void *build_store(struct report *report)
{
    struct name_store *store = g_new(struct name_store, 1);
    *store = (struct name_store){g_string_chunk_new(1024), g_ptr_array_new_with_free_func(g_free),
                                 g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref),
                                 g_hash_table_new(NULL, NULL), g_hash_table_new(NULL, NULL)};
    FOR_EACH_ROW (report->run, access_fields, field) {
        GPtrArray *fields = g_hash_table_lookup(store->fields, GSIZE_TO_POINTER(field->code));
        if (!fields)
            g_hash_table_insert(store->fields, GSIZE_TO_POINTER(field->code), fields = g_ptr_array_new());
        g_ptr_array_add(fields, (void *)field);
    }
    FOR_EACH_ROW (report->run, objects, object) {
        void *named = (void *)naming_call(report->run, object->path);
        g_hash_table_insert(
            store->callers, named,
            GSIZE_TO_POINTER(GPOINTER_TO_SIZE(g_hash_table_lookup(store->callers, named)) + 1));
    }
    return store;
}

static void destroy_store(void *data)
{
    struct name_store *store = data;
    g_string_chunk_free(store->texts);
    g_ptr_array_unref(store->lists);
    g_hash_table_destroy(store->fields);
    g_hash_table_destroy(store->callers);
    g_hash_table_destroy(store->objects);
    g_free(store);
}

static struct name_store *store_of(struct report *report)
{
    static const struct model_kind kind = {build_store, destroy_store};
    return report_model(report, &kind);
}

static const char *known_text(const struct report *report, uint64_t id)
{
    const char *text = run_text(report->run, id);
    return *text ? text : NULL;
}

const char *variable_of_code(struct report *report, uint64_t code)
{
    const struct access_names_row *row = FIND_ROW(report->run, access_names, .code = code);
    return row ? known_text(report, row->name) : NULL;
}

const char *variable_access_text(struct report *report, uint64_t code)
{
    const struct access_names_row *row = FIND_ROW(report->run, access_names, .code = code);
    return row ? known_text(report, row->text) : NULL;
}

const char *variable_loop_index(struct report *report, uint64_t loop)
{
    const struct loop_indices_row *row = FIND_ROW(report->run, loop_indices, .loop = loop);
    return row ? known_text(report, row->name) : NULL;
}

static const char *written_name(const struct report *report, const struct allocation_names_row *row)
{
    return known_text(report, row->text ? row->text : row->name);
}

struct name_vote {
    const char *name;
    double accesses;
};

/* Adds the accesses of a group's instructions to the votes for their names, NULL among them. */
static void add_votes(struct report *report, GArray *votes, const struct access_group *group)
{
    FOR_EACH_ELEMENT (group->members, const struct group_member, member) {
        const char *name = variable_of_code(report, member->place.code);
        guint i = 0;
        while (i < votes->len && g_array_index(votes, struct name_vote, i).name != name)
            i++;
        if (i == votes->len)
            g_array_append_vals(votes, &(struct name_vote){name, 0}, 1);
        g_array_index(votes, struct name_vote, i).accesses += member->accesses;
    }
}

/* Whether one name is the other, or a member of it. */
static bool lies_within(const char *inner, const char *outer)
{
    return inner && g_str_has_prefix(inner, outer) && strchr(".-[%(", inner[strlen(outer)]);
}

/* It stands for many variables. */
static bool is_pool(const struct data_object *object)
{
    return object->kind != OBJECT_GLOBAL && !object->site.code;
}

/* In a pool, the accesses without a name may be to anything. */
static const char *agreed_name(const GArray *votes, const struct data_object *object, double share)
{

    const char *agreed = NULL;
    double most = 0;
    FOR_EACH_ELEMENT (votes, const struct name_vote, vote) {
        double all = 0, own = 0;
        FOR_EACH_ELEMENT (votes, const struct name_vote, other) {
            all += other->name || is_pool(object) ? other->accesses : 0;
            own += vote->name && lies_within(other->name, vote->name) ? other->accesses : 0;
        }
        if (own > most && own >= share * all) {
            agreed = vote->name;
            most = own;
        }
    }
    return agreed;
}

static uint64_t path_of(const struct run *run, const struct data_object *object)
{
    const struct objects_row *row = object->id ? FIND_ROW(run, objects, .object = object->id) : NULL;
    return row ? row->path : 0;
}

/* A wrapper's own name for the memory, such as "ptr", is the same for all its callers. */
static bool has_other_caller(struct report *report, const struct allocation_names_row *named)
{
    return GPOINTER_TO_SIZE(g_hash_table_lookup(store_of(report)->callers, named)) > 1;
}

static const char *find_object_name(struct report *report, const struct data_object *object)
{
    const struct run *run = report->run;
    const struct objects_row *row = FIND_ROW(run, objects, .object = object->id);
    if (row && row->label)
        return known_text(report, row->label);
    if (object->kind == OBJECT_GLOBAL) {
        const struct globals_row *global = row ? FIND_ROW(run, globals, .code = row->address) : NULL;
        const char *symbol = global && global->bytes ? run_text(run, global->name) : NULL;
        if (symbol && !strchr(symbol, '.'))
            return known_text(report, global->name);
        /* gcc numbers a function's static variables, and its own tables, which have no line. */
        if (symbol && global->line && g_regex_match_simple("^\\w+\\.[0-9]+$", symbol, G_REGEX_RAW, 0)) {
            g_autofree char *name = g_strndup(symbol, strcspn(symbol, "."));
            return g_string_chunk_insert_const(store_of(report)->texts, name);
        }
    }
    const struct allocation_names_row *named = naming_call(run, path_of(run, object));
    if (named && !named->is_passed_on)
        return written_name(report, named);
    g_autoptr(GArray) votes = g_array_new(FALSE, FALSE, sizeof(struct name_vote));
    FOR_EACH_IN (object->groups, const struct access_group, group)
        add_votes(report, votes, group);
    const char *agreed = object->kind == OBJECT_STACK ? NULL : agreed_name(votes, object, AGREEING_SHARE);
    return agreed || !named || has_other_caller(report, named) ? agreed : written_name(report, named);
}

const char *variable_of_object(struct report *report, const struct data_object *object)
{
    GHashTable *known = store_of(report)->objects;
    void *name;
    if (!g_hash_table_lookup_extended(known, GSIZE_TO_POINTER(object->id), NULL, &name))
        g_hash_table_insert(known, GSIZE_TO_POINTER(object->id),
                            name = (void *)find_object_name(report, object));
    return name;
}

/* NULL unless the group is on small allocations that all come from one line. */
static const struct allocation_site *small_site(struct report *report, const struct access_group *group)
{
    if (group->object->id)
        return NULL;
    g_autoptr(GArray) codes = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    FOR_EACH_ELEMENT (group->members, const struct group_member, member)
        g_array_append_val(codes, member->place.code);
    return allocation_site_touched_by(report, (const uint64_t *)codes->data, codes->len);
}

const char *variable_of_group(struct report *report, const struct access_group *group)
{
    const struct objects_row *row = FIND_ROW(report->run, objects, .object = group->object->id);
    if (row && row->label)
        return known_text(report, row->label);
    g_autoptr(GArray) votes = g_array_new(FALSE, FALSE, sizeof(struct name_vote));
    add_votes(report, votes, group);
    const char *name = agreed_name(votes, group->object, is_pool(group->object) ? LEADING_SHARE : 0);
    if (name || !is_pool(group->object))
        return name ? name : variable_of_object(report, group->object);
    const struct allocation_site *site = small_site(report, group);
    return site ? site->variable : NULL;
}

static const char *label_at(struct report *report, const char *variable, const char *file, uint64_t line)
{
    g_autofree char *label = g_strdup_printf("%s (%s:%u)", variable, without_folders(file), (unsigned)line);
    return g_string_chunk_insert_const(store_of(report)->texts, label);
}

static const char *label_of(struct report *report, const struct data_object *object, const char *variable)
{
    const struct objects_row *row = FIND_ROW(report->run, objects, .object = object->id);
    if (row && row->label)
        return object->name;
    if (!variable || lies_within(variable, object->name) || lies_within(object->name, variable))
        return variable ? variable : object->name;
    const char *scope_end = object->kind == OBJECT_GLOBAL ? g_strrstr(object->name, "::") : NULL;
    if (scope_end && strcmp(scope_end + strlen("::"), variable) == 0)
        return object->name;
    const struct allocation_names_row *named = naming_call(report->run, path_of(report->run, object));
    /* The object's own name tells the callers of one line apart. */
    if (named && !named->is_passed_on &&
        !(named->code == object->site.code && has_other_caller(report, named)))
        return label_at(report, variable, run_text(report->run, named->file), named->line);
    const char *at = strstr(object->name, " at ");
    g_autofree char *label = g_strdup_printf("%s (%s)", variable, at ? at + strlen(" at ") : object->name);
    return g_string_chunk_insert_const(store_of(report)->texts, label);
}

const char *variable_object_label(struct report *report, const struct data_object *object)
{
    return label_of(report, object, variable_of_object(report, object));
}

const char *variable_group_label(struct report *report, const struct access_group *group)
{
    const char *variable = variable_of_group(report, group);
    const struct allocation_site *site = variable ? small_site(report, group) : NULL;
    return site && site->line ? label_at(report, variable, site->file, site->line)
                              : label_of(report, group->object, variable);
}

static int compare_offsets(const void *left, const void *right)
{
    const struct access_fields_row *a = left, *b = right;
    return (a->offset > b->offset) - (a->offset < b->offset);
}

static const struct access_names_row *first_with_record(const struct run *run,
                                                        const struct access_group *group)
{
    FOR_EACH_ELEMENT (group->members, const struct group_member, member) {
        const struct access_names_row *row = FIND_ROW(run, access_names, .code = member->place.code);
        if (row && row->record && row->record_bytes)
            return row;
    }
    return NULL;
}

/* Adds the fields that the groups use of that record. Returns the share of their accesses that are to those.
 */
static double collect_fields(struct report *report, const GPtrArray *groups,
                             const struct access_names_row *walked, GPtrArray *used)
{
    double all = 0, known = 0;
    FOR_EACH_IN (groups, const struct access_group, group)
        FOR_EACH_ELEMENT (group->members, const struct group_member, member) {
            const struct access_names_row *row =
                FIND_ROW(report->run, access_names, .code = member->place.code);
            const GPtrArray *fields =
                g_hash_table_lookup(store_of(report)->fields, GSIZE_TO_POINTER(member->place.code));
            all += member->accesses;
            if (!row || !fields || row->record != walked->record || row->record_bytes != walked->record_bytes)
                continue;
            known += member->accesses;
            FOR_EACH_IN (fields, struct access_fields_row, field)
                g_ptr_array_add(used, field);
        }
    return all > 0 ? known / all : 0;
}

bool variable_fields(struct report *report, const GPtrArray *groups, struct used_fields *fields)
{
    const struct access_names_row *walked =
        groups->len ? first_with_record(report->run, groups->pdata[0]) : NULL;
    g_autoptr(GPtrArray) used = g_ptr_array_new();
    if (!walked || collect_fields(report, groups, walked, used) < KNOWN_FIELDS_SHARE)
        return false;
    sort_items(used, compare_offsets);
    const char **names = g_new0(const char *, used->len + 1);
    g_ptr_array_add(store_of(report)->lists, names);
    *fields =
        (struct used_fields){run_text(report->run, walked->record), names, (double)walked->record_bytes, 0};
    const struct access_fields_row *last = NULL;
    FOR_EACH_IN (used, const struct access_fields_row, field) {
        if (last && last->offset == field->offset)
            continue;
        *names++ = run_text(report->run, field->name);
        fields->used_bytes += (double)field->bytes;
        last = field;
    }
    return fields->used_bytes <= fields->record_bytes;
}
