#include "symbols/variables/data_path.h"

#include <glib.h>
#include <string.h>

bool data_path_append(struct data_path *path, const char *name)
{
    if (path->count == MAX_PATH_PARTS)
        return false;
    g_autofree char *lower = path->language == LANGUAGE_FORTRAN ? g_ascii_strdown(name, -1) : NULL;
    path->parts[path->count++] = (struct path_part){.name = g_intern_string(lower ? lower : name)};
    return true;
}

unsigned data_path_holder(const struct data_path *path)
{
    unsigned count = path->count;
    while (count > 1 && !path->parts[count - 1].subscripts && !path->parts[count - 1].is_followed)
        count--;
    return count;
}

static bool is_member_behind(const char *member, const char *accessor)
{
    size_t length = strlen(accessor);
    const char *rest = g_str_has_prefix(member, "m_") ? member + 2 : member + (*member == '_');
    return strncmp(rest, accessor, length) == 0 && (!rest[length] || strcmp(rest + length, "_") == 0);
}

unsigned data_path_shared(const struct data_path *a, const struct data_path *b)
{
    unsigned count = 0;
    for (; count < MIN(a->count, b->count); count++) {
        const char *one = a->parts[count].name, *other = b->parts[count].name;
        if (one != other &&
            (a->language != LANGUAGE_CXX || !(is_member_behind(one, other) || is_member_behind(other, one))))
            break;
    }
    return count;
}

const char *data_path_spell(const struct data_path *path, unsigned count)
{
    g_autoptr(GString) text = g_string_new(count ? path->parts[0].name : "*this");
    for (unsigned i = 1; i < count; i++) {
        const struct path_part *before = &path->parts[i - 1];
        if (path->language == LANGUAGE_FORTRAN)
            g_string_append(text, before->subscripts ? "(:)%" : "%");
        else
            g_string_append_printf(text, "%s%s", before->subscripts ? "[]" : "",
                                   before->is_followed ? "->" : ".");
        g_string_append(text, path->parts[i].name);
    }
    return g_intern_string(text->str);
}
