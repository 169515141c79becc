/* Arithmetic wraps around, as the processor's does. */
#include "symbols/variables/symbolic.h"

#include "profile/tables/ids.h"

#include <string.h>

struct symbolic_pool {
    GHashTable *values;
    GHashTable *unknowns; /* by origin */
    GHashTable *loads;    /* by exact address */
    unsigned unknown_count;
};

static size_t used_bytes(const struct symbolic *value)
{
    return offsetof(struct symbolic, terms) + value->count * sizeof(struct term);
}

static guint hash_value(const void *data)
{
    const struct symbolic *value = data;
    uint64_t hash = id_mix((uint64_t)value->constant, value->step);
    for (size_t i = 0; i < value->count; i++)
        hash = id_mix(hash + value->terms[i].unknown->number, (uint64_t)value->terms[i].factor);
    return (guint)hash;
}

static gboolean are_equal(const void *a, const void *b)
{
    return memcmp(a, b, used_bytes(a)) == 0;
}

struct symbolic_pool *symbolic_pool_create(void)
{
    struct symbolic_pool *pool = g_new(struct symbolic_pool, 1);
    *pool = (struct symbolic_pool){g_hash_table_new_full(hash_value, are_equal, g_free, NULL),
                                   g_hash_table_new_full(NULL, NULL, NULL, g_free),
                                   g_hash_table_new_full(NULL, NULL, NULL, g_free), 0};
    return pool;
}

void symbolic_pool_destroy(struct symbolic_pool *pool)
{
    g_hash_table_destroy(pool->values);
    g_hash_table_destroy(pool->unknowns);
    g_hash_table_destroy(pool->loads);
    g_free(pool);
}

static const struct symbolic *intern(struct symbolic_pool *pool, const struct symbolic *value)
{
    struct symbolic *known = g_hash_table_lookup(pool->values, value);
    if (!known) {
        known = g_new(struct symbolic, 1);
        *known = *value;
        g_hash_table_add(pool->values, known);
    }
    return known;
}

const struct symbolic *symbolic_number(struct symbolic_pool *pool, int64_t constant, uint64_t step)
{
    return intern(pool, &(struct symbolic){.constant = constant, .step = step});
}

static struct unknown *need_unknown(struct symbolic_pool *pool, GHashTable *table, enum unknown_kind kind,
                                    const void *key)
{
    struct unknown *unknown = g_hash_table_lookup(table, key);
    if (!unknown) {
        unknown = g_new(struct unknown, 1);
        *unknown = (struct unknown){.kind = kind, .number = pool->unknown_count++};
        unknown->alone = intern(pool, &(struct symbolic){.count = 1, .terms = {{unknown, 1}}});
        g_hash_table_insert(table, (void *)key, unknown);
    }
    return unknown;
}

const struct symbolic *symbolic_unknown(struct symbolic_pool *pool, enum unknown_kind kind, uint64_t origin)
{
    return need_unknown(pool, pool->unknowns, kind, GSIZE_TO_POINTER(id_mix(origin, kind)))->alone;
}

const struct symbolic *symbolic_load(struct symbolic_pool *pool, const struct symbolic *address,
                                     uint64_t origin)
{
    struct unknown *unknown = address->step ? need_unknown(pool, pool->unknowns, UNKNOWN_LOADED,
                                                           GSIZE_TO_POINTER(id_mix(origin, UNKNOWN_LOADED)))
                                            : need_unknown(pool, pool->loads, UNKNOWN_LOADED, address);
    unknown->loaded_from = address;
    return unknown->alone;
}

uint64_t greatest_common_divisor(uint64_t a, uint64_t b)
{
    return b ? greatest_common_divisor(b, a % b) : a;
}

static uint64_t magnitude(uint64_t number)
{
    return MIN(number, -number);
}

static void widen_step(struct symbolic *value, uint64_t by)
{
    value->step = greatest_common_divisor(value->step, magnitude(by));
}

const struct symbolic *symbolic_add(struct symbolic_pool *pool, const struct symbolic *a, int64_t factor,
                                    const struct symbolic *b)
{
    struct symbolic sum = {.constant =
                               (int64_t)((uint64_t)a->constant + (uint64_t)factor * (uint64_t)b->constant),
                           .step = a->step};
    widen_step(&sum, (uint64_t)factor * b->step);
    struct term terms[2 * MAX_TERMS];
    size_t count = 0;
    for (size_t i = 0, j = 0; i < a->count || j < b->count;) {
        bool from_a =
            i < a->count && (j == b->count || a->terms[i].unknown->number <= b->terms[j].unknown->number);
        struct term term = from_a ? a->terms[i++] : (struct term){b->terms[j].unknown, 0};
        if (j < b->count && b->terms[j].unknown == term.unknown)
            term.factor =
                (int64_t)((uint64_t)term.factor + (uint64_t)factor * (uint64_t)b->terms[j++].factor);
        if (term.factor)
            terms[count++] = term;
    }
    /* Indices give way first. If pointers would have to, nothing is known. */
    for (size_t i = 0, excess = count > MAX_TERMS ? count - MAX_TERMS : 0; i < count; i++) {
        if (excess &&
            (magnitude((uint64_t)terms[i].factor) != 1 || terms[i].unknown->kind == UNKNOWN_NUMBER)) {
            widen_step(&sum, (uint64_t)terms[i].factor);
            excess--;
        } else if (sum.count < MAX_TERMS) {
            sum.terms[sum.count++] = terms[i];
        } else {
            return symbolic_number(pool, 0, 1);
        }
    }
    return intern(pool, &sum);
}

const struct symbolic *symbolic_offset(struct symbolic_pool *pool, const struct symbolic *value,
                                       int64_t bytes)
{
    return bytes ? symbolic_add(pool, value, 1, &(struct symbolic){.constant = bytes}) : value;
}

int64_t symbolic_factor(const struct symbolic *value, const struct unknown *unknown)
{
    for (size_t i = 0; i < value->count; i++)
        if (value->terms[i].unknown == unknown)
            return value->terms[i].factor;
    return 0;
}

/* Widens the step of `joined` by the terms that `other` lacks. Returns whether one of them may be a base. */
static bool drop_own_terms(struct symbolic *joined, const struct symbolic *value,
                           const struct symbolic *other)
{
    bool drops_base = false;
    for (const struct term *term = value->terms; term < value->terms + value->count; term++)
        if (symbolic_factor(other, term->unknown) != term->factor) {
            widen_step(joined, (uint64_t)term->factor);
            drops_base |= term_may_be_base(term);
        }
    return drops_base;
}

static bool is_null(const struct symbolic *value)
{
    return !value->count && !value->constant && !value->step;
}

const struct symbolic *symbolic_join(struct symbolic_pool *pool, const struct symbolic *a,
                                     const struct symbolic *b, uint64_t origin)
{
    /* Nothing is accessed through a null pointer. */
    if (!b || a == b || (a && is_null(b) && symbolic_has_base(a)))
        return a;
    if (!a || (is_null(a) && symbolic_has_base(b)))
        return b;
    struct symbolic joined = {.constant = a->constant, .step = greatest_common_divisor(a->step, b->step)};
    widen_step(&joined, (uint64_t)a->constant - (uint64_t)b->constant);
    for (const struct term *term = a->terms; term < a->terms + a->count; term++)
        if (symbolic_factor(b, term->unknown) == term->factor)
            joined.terms[joined.count++] = *term;
    int lost_bases = drop_own_terms(&joined, a, b) + drop_own_terms(&joined, b, a);
    if (lost_bases < (symbolic_has_base(&joined) ? 2 : 1))
        return intern(pool, &joined);
    const struct symbolic *choice = symbolic_unknown(pool, UNKNOWN_POINTER, origin);
    joined.constant = 0;
    joined.step = 0;
    return symbolic_add(pool, &joined, !symbolic_factor(&joined, choice->terms[0].unknown), choice);
}

uint64_t symbolic_period(const struct symbolic *value)
{
    struct symbolic all = {.step = value->step};
    for (size_t i = 0; i < value->count; i++)
        widen_step(&all, (uint64_t)value->terms[i].factor);
    return all.step;
}

bool symbolic_has_base(const struct symbolic *value)
{
    for (size_t i = 0; i < value->count; i++)
        if (term_may_be_base(&value->terms[i]))
            return true;
    return false;
}

bool symbolic_is_in_frame(const struct symbolic *value)
{
    for (size_t i = 0; i < value->count; i++)
        if (value->terms[i].factor == 1 && value->terms[i].unknown->kind == UNKNOWN_FRAME)
            return true;
    return false;
}
