#include "profile/profile.h"

#include "profile/run_store.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

G_DEFINE_QUARK(spot_profile_error, profile_error)

void profile_out_of_memory(void)
{
    fprintf(stderr, "%s: out of memory\n", g_get_prgname() ? g_get_prgname() : "spot");
    exit(1);
}

bool profile_refuse(GError **error, enum profile_error code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(error, g_error_new_valist(PROFILE_ERROR, code, format, arguments));
    va_end(arguments);
    return false;
}

bool profile_damaged(GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return profile_refuse(error, PROFILE_ERROR_DAMAGED, "file is damaged: %s", cause);
}

bool profile_too_large(GError **error, const char *table, uint64_t rows)
{
    return profile_refuse(error, PROFILE_ERROR_TOO_LARGE, "table %s is too large to read (%" PRIu64 " rows)",
                          table, rows);
}

struct profile *profile_create(void)
{
    struct profile *profile = g_new0(struct profile, 1);
    profile->runs = g_ptr_array_new_with_free_func((GDestroyNotify)run_destroy);
    return profile;
}

void profile_destroy(struct profile *profile)
{
    if (profile)
        g_ptr_array_free(profile->runs, TRUE);
    g_free(profile);
}

struct run *profile_run(struct profile *profile, const char *id, const char *launch)
{
    struct run *wanted = run_create(id, launch);
    for (guint i = profile->runs->len; i-- > 0;) {
        struct run *run = profile->runs->pdata[i];
        if (!strcmp(run->id, wanted->id) && !strcmp(run->launch, wanted->launch)) {
            run_destroy(wanted);
            return run;
        }
    }
    g_ptr_array_add(profile->runs, wanted);
    return wanted;
}

static int compare_runs(const void *left, const void *right)
{
    const struct run *a = left, *b = right;
    uint64_t a_ns = run_start_ns(a), b_ns = run_start_ns(b);
    if (a_ns != b_ns)
        return a_ns < b_ns ? -1 : 1;
    int by_id = strcmp(a->id, b->id);
    return by_id ? by_id : strcmp(a->launch, b->launch);
}

void profile_sort(struct profile *profile)
{
    sort_items(profile->runs, compare_runs);
    FOR_EACH_IN (profile->runs, struct run, run)
        for (enum table_id table = 0; table < TABLE_COUNT; table++)
            run_sort_rows(run, table);
}
