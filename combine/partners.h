/* The processes that share the inputs of one merge. Whoever starts them says how they talk. */
#pragma once

#include <glib.h>

struct reduction {
    void (*absorb)(const GString *message, void *data); /* takes the result of another process */
    GString *(*pack)(void *data);                       /* gives this one's, to be freed */
    void *data;
};

/* All of them make the same calls. One that is alone needs no functions. */
struct partners {
    unsigned rank, size;

    /* Passes results towards rank 0: each process absorbs some of the later ones', in the order of ranks,
     * and then packs its own, except at rank 0. */
    void (*reduce)(const struct partners *partners, struct reduction reduction);

    /* Replaces everyone's `bytes` by those of all processes, one after another. */
    void (*share)(const struct partners *partners, GString *bytes);
};

static inline void partners_reduce(const struct partners *partners, struct reduction reduction)
{
    if (partners->size > 1)
        partners->reduce(partners, reduction);
}

static inline void partners_share(const struct partners *partners, GString *bytes)
{
    if (partners->size > 1)
        partners->share(partners, bytes);
}
