/* Numbers as text, where printf is not safe. */
#pragma once

#define DECIMAL_BYTES 21

/* Writes the number and a NUL, and returns the place of the NUL. */
static inline char *decimal_write(char *text, unsigned long number)
{
    char *end = text + 1;
    for (unsigned long rest = number; rest >= 10; rest /= 10)
        end++;
    *end = 0;
    for (char *digit = end; digit > text; number /= 10)
        *--digit = (char)('0' + number % 10);
    return end;
}
