#include "keeper/energy/ledger.h"

#include "profile/tables/ids.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define REMEMBERED_INTERVALS 128

/* A keeper holds the lock for microseconds. One that was stopped with it must not hold up the others. */
#define FLOCK_TRIES 1000
#define FLOCK_RETRY_US 250

struct pages {
    uint64_t read_in_interval;
    uint64_t readings[MAX_SENSORS];
    struct {
        uint64_t interval, cpu_ns;
    } posts[REMEMBERED_INTERVALS];
};

struct energy_ledger {
    const struct sensors *sensors;
    char *name; /* NULL once sealed */
    int file;
    struct pages *pages;
    struct pages private_pages;
};

static char *name_for(const char *launch_id, const struct sensors *sensors)
{
    g_autoptr(GString) traits = g_string_new(g_get_host_name());
    g_string_append_printf(traits, " %s %s", launch_id, sysfs_root());
    for (unsigned i = 0; i < sensors->count; i++)
        g_string_append_printf(traits, " %s", sensors->all[i].domain);
    return g_strdup_printf("/spot-energy-%u-%" G_GINT64_MODIFIER "x", geteuid(),
                           text_id(traits->str, traits->len));
}

static void share(struct energy_ledger *ledger, const char *launch_id)
{
    g_autofree char *name = name_for(launch_id, ledger->sensors);
    int file = shm_open(name, O_RDWR | O_CREAT, 0600);
    if (file < 0)
        return;
    struct stat status;
    void *pages = MAP_FAILED;
    if (fstat(file, &status) == 0 && status.st_uid == geteuid() &&
        posix_fallocate(file, 0, sizeof(struct pages)) == 0)
        pages = mmap(NULL, sizeof(struct pages), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (pages == MAP_FAILED) {
        close(file);
        return;
    }
    ledger->name = g_steal_pointer(&name);
    ledger->file = file;
    ledger->pages = pages;
}

struct energy_ledger *ledger_join(const char *launch_id, const struct sensors *sensors)
{
    struct energy_ledger *ledger = g_new0(struct energy_ledger, 1);
    ledger->sensors = sensors;
    ledger->file = -1;
    ledger->pages = &ledger->private_pages;
    if (launch_id)
        share(ledger, launch_id);
    return ledger;
}

void ledger_seal(struct energy_ledger *ledger)
{
    if (ledger->name)
        shm_unlink(ledger->name);
    g_clear_pointer(&ledger->name, g_free);
}

static void stop_sharing(struct energy_ledger *ledger)
{
    ledger_seal(ledger);
    if (ledger->file >= 0) {
        munmap(ledger->pages, sizeof *ledger->pages);
        close(ledger->file);
    }
    ledger->file = -1;
    ledger->pages = &ledger->private_pages;
}

void ledger_leave(struct energy_ledger *ledger)
{
    stop_sharing(ledger);
    g_free(ledger);
}

static bool lock(const struct energy_ledger *ledger)
{
    for (int i = 0; i < FLOCK_TRIES; i++) {
        if (ledger->file < 0 || flock(ledger->file, LOCK_EX | LOCK_NB) == 0)
            return true;
        g_usleep(FLOCK_RETRY_US);
    }
    return false;
}

static void unlock(const struct energy_ledger *ledger)
{
    if (ledger->file >= 0)
        flock(ledger->file, LOCK_UN);
}

void ledger_read(struct energy_ledger *ledger, uint64_t interval, bool fresh, uint64_t readings[MAX_SENSORS])
{
    const struct sensors *sensors = ledger->sensors;
    if (!lock(ledger))
        stop_sharing(ledger);
    for (unsigned i = 0; i < sensors->count; i++) {
        const struct sensor *sensor = &sensors->all[i];
        readings[i] = NO_READING;
        if (sensor->problem)
            continue;
        /* PAPI counts from each process's own start, so its readings cannot be shared. */
        if (!fresh && sensor->path && ledger->pages->read_in_interval >= interval)
            readings[i] = ledger->pages->readings[i];
        else if (!sensors_read(sensor, &readings[i]))
            readings[i] = NO_READING;
    }
    memcpy(ledger->pages->readings, readings, sensors->count * sizeof *readings);
    ledger->pages->read_in_interval = MAX(ledger->pages->read_in_interval, interval);
    unlock(ledger);
}

static uint64_t oldest_remembered(uint64_t first, uint64_t end)
{
    return end - first > REMEMBERED_INTERVALS ? end - REMEMBERED_INTERVALS : first;
}

void ledger_post(struct energy_ledger *ledger, uint64_t first, uint64_t end, uint64_t cpu_ns)
{
    if (!lock(ledger))
        return;
    for (uint64_t interval = oldest_remembered(first, end); interval < end; interval++) {
        __auto_type post = &ledger->pages->posts[interval % REMEMBERED_INTERVALS];
        post->cpu_ns = (post->interval == interval ? post->cpu_ns : 0) + cpu_ns / (end - first);
        post->interval = interval;
    }
    unlock(ledger);
}

uint64_t ledger_cpu_ns(struct energy_ledger *ledger, uint64_t first, uint64_t end)
{
    uint64_t cpu_ns = 0;
    for (uint64_t interval = oldest_remembered(first, end); interval < end; interval++)
        if (ledger->pages->posts[interval % REMEMBERED_INTERVALS].interval == interval)
            cpu_ns += ledger->pages->posts[interval % REMEMBERED_INTERVALS].cpu_ns;
    return cpu_ns;
}
