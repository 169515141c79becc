#include "analysis/model/cache/residence.h"

/* Small allocations have the rest of the footprint, but that is mostly code and libraries' idle buffers. */
#define UNNAMED_SHARE 0.25
/* A region of unknown size with this share of all lines reached is taken to hold the data. */
#define BUSY_REGION_SHARE 0.25
#define USUAL_STACK_BYTES 16384

/* Times are searched for between 2 to the power of this and its reciprocal. */
#define LOG2_TIME_RANGE 40
#define TIME_BISECTIONS 40

/* An object as one thread sees it. Time is in units of the whole run. */
struct region {
    double lines;
    double rate;         /* lines that it reaches in a unit of time, before it returns to any */
    double random_share; /* of those, the ones that come in no order */
};

struct residence {
    GHashTable *regions;       /* struct data_object -> struct region */
    double stays[CACHE_SIZES]; /* how long each size keeps a line that is not used */
    double data_bytes;
};

static double lines_reached(const struct access_group *group)
{
    const struct measured_curves *measured = group->curves->measured;
    return measured ? measured->fetches[CACHE_SIZES - 1] + measured->unknown[CACHE_SIZES - 1] : 0;
}

static struct region *describe_region(const struct data_object *object)
{
    struct region *region = g_new0(struct region, 1);
    FOR_EACH_IN (object->groups, struct access_group, group) {
        region->rate += lines_reached(group);
        if (group_is_irregular(group))
            region->random_share += lines_reached(group);
    }
    region->random_share = or_else(share_of(region->random_share, region->rate), 0);
    return region;
}

/* A sweep returns to a line after all others; random accesses return at any time. */
static double lines_touched(const struct region *region, double time)
{
    double turns = region->rate * time / region->lines;
    return region->lines *
           (region->random_share * -expm1(-turns) + (1 - region->random_share) * MIN(turns, 1));
}

/* The time in which the program touches this many lines; very long if it has fewer. */
static double time_to_touch(const GList *regions, double lines)
{
    double low = -LOG2_TIME_RANGE, high = LOG2_TIME_RANGE;
    for (int step = 0; step < TIME_BISECTIONS; step++) {
        double middle = (low + high) / 2, touched = 0;
        for (const GList *each = regions; each; each = each->next)
            touched += lines_touched(each->data, exp2(middle));
        *(touched < lines ? &low : &high) = middle;
    }
    return exp2(high);
}

struct residence *residence_create(const struct memory *memory, double footprint_bytes, double threads)
{
    struct residence *residence = g_new0(struct residence, 1);
    residence->regions = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    double named_bytes = 0, rate = 0;
    FOR_EACH_IN (memory->objects, struct data_object, object) {
        struct region *region = describe_region(object);
        rate += region->rate;
        named_bytes += object->kind == OBJECT_MODULE_DATA ? 0 : or_else(object->live_bytes, 0);
        g_hash_table_insert(residence->regions, object, region);
    }
    FOR_EACH_IN (memory->objects, struct data_object, object) {
        struct region *region = g_hash_table_lookup(residence->regions, object);
        double bytes = MIN(object->live_bytes, footprint_bytes);
        if (object->kind == OBJECT_STACK && at_most_or_unknown(region->rate, BUSY_REGION_SHARE * rate))
            bytes = USUAL_STACK_BYTES * threads;
        else if (isnan(object->live_bytes))
            bytes = MAX(footprint_bytes - named_bytes, UNNAMED_SHARE * footprint_bytes) *
                    MIN(1, or_else(share_of(region->rate, BUSY_REGION_SHARE * rate), 0));
        region->lines = MAX(bytes * object->copies / threads / LINE_BYTES, 1);
        residence->data_bytes += MIN(bytes, region->rate * LINE_BYTES);
    }
    residence->data_bytes = MIN(residence->data_bytes, footprint_bytes);
    g_autoptr(GList) regions = g_hash_table_get_values(residence->regions);
    for (unsigned size = 0; size < CACHE_SIZES; size++)
        residence->stays[size] = time_to_touch(regions, (double)cache_size_bytes(size) / LINE_BYTES);
    return residence;
}

void residence_destroy(struct residence *residence)
{
    g_hash_table_unref(residence->regions);
    g_free(residence);
}

double residence_lost_share(const struct residence *residence, const struct data_object *object,
                            unsigned size)
{
    const struct region *region = g_hash_table_lookup(residence->regions, object);
    double turns = region->rate * residence->stays[size] / region->lines;
    return region->random_share * exp(-turns) + (1 - region->random_share) * (turns < 1);
}

double residence_object_bytes(const struct residence *residence, const struct data_object *object)
{
    const struct region *region = g_hash_table_lookup(residence->regions, object);
    return region->lines * LINE_BYTES;
}

double residence_data_bytes(const struct residence *residence)
{
    return residence->data_bytes;
}
