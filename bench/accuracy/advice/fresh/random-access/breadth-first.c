/* A breadth-first search of a long, narrow mesh whose vertices are numbered arbitrarily.
 * The fix numbers them along the mesh. */
#include "case.h"

#include <string.h>

enum {
    ACROSS = 20,
    VERTICES = 300000
};
struct graph {
    int root, neighbours[VERTICES][4];
} arbitrary, renumbered;
int number[VERTICES], depth[VERTICES], queue[VERTICES];

static void connect(struct graph *graph)
{
    const int steps[4] = {-ACROSS, -1, 1, ACROSS};
    graph->root = number[0];
    for (int v = 0; v < VERTICES; v++)
        for (int k = 0; k < 4; k++) {
            int other = v + steps[k];
            graph->neighbours[number[v]][k] = number[other < 0 || other >= VERTICES ? v : other];
        }
}

void prepare(void)
{
    shuffle(number, VERTICES);
    connect(&arbitrary);
    for (int v = 0; v < VERTICES; v++)
        number[v] = v;
    connect(&renumbered);
}

static void search(const struct graph *graph)
{
    memset(depth, 0, sizeof depth);
    queue[0] = graph->root;
    depth[graph->root] = 1;
    for (int head = 0, tail = 1; head < tail; head++) {
        int v = queue[head];
        for (int k = 0; k < 4; k++) {
            int other = graph->neighbours[v][k];
            if (!depth[other]) {
                depth[other] = depth[v] + 1;
                queue[tail++] = other;
            }
        }
    }
    keep(depth[queue[VERTICES - 1]]);
}

void flawed(void)
{
    search(&arbitrary);
}

void fixed(void)
{
    search(&renumbered);
}
