/* Follows a list of nodes from malloc, linked in no order. */
#include "case.h"

#include <stdlib.h>

#define N 60000

struct node {
    double value[4];
    struct node *next;
} * head, *nodes[N];
int order[N];
double values[N];

void prepare(void)
{
    shuffle(order, N);
    for (int i = 0; i < N; i++)
        nodes[i] = calloc(1, sizeof *head);
    for (int i = 0; i < N; i++) {
        nodes[order[i]]->next = head;
        head = nodes[order[i]];
    }
}

void flawed(void)
{
    double sum = 0;
    for (int pass = 0; pass < 8; pass++)
        for (const struct node *node = head; node; node = node->next)
            sum += node->value[0];
    keep(sum);
}

void fixed(void)
{
    double sum = 0;
    for (int pass = 0; pass < 8; pass++)
        for (int i = 0; i < N; i++)
            sum += values[i];
    keep(sum);
}
