/* Follows links in no order through more memory than a core's own caches hold. */
#include "case.h"

#define LINKS (1 << 19)

static struct link {
    struct link *next;
} LINE_ALIGNED links[LINKS], *at = links;

void prepare(void)
{
    static int order[LINKS];
    shuffle(order, LINKS);
    for (int i = 0; i < LINKS; i++)
        links[order[i]].next = &links[order[(i + 1) % LINKS]];
}

void flawed(void)
{
    for (int i = 0; i < LINKS; i++)
        at = at->next;
    keep(at == links);
}
