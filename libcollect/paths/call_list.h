/* The calls on one stack, innermost first, in bounded space however deep it is. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define CALL_LIST_CAPACITY 512

/* The code id that stands for calls that are not known. */
#define UNKNOWN_CALLS_CODE 0

struct call_list {
    unsigned count;
    uint64_t seen[16]; /* a Bloom filter, so that a stack without recursion is never searched */
    uint64_t codes[CALL_LIST_CAPACITY];
    bool is_repeat[CALL_LIST_CAPACITY];
};

void call_list_clear(struct call_list *list);

/* Adds the next call outwards. A turn of a recursion that has nothing new in it is dropped, so every call
 * instruction stays on the list and neighbours were neighbours on the stack. A list that is full keeps its
 * inner and outer ends, with UNKNOWN_CALLS_CODE between them. */
void call_list_add(struct call_list *list, uint64_t code);
