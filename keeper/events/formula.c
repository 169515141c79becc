#include "keeper/events/formula.h"

#include <glib.h>
#include <string.h>

#define MAX_OPERANDS 32

/* Either a plain number or a weighted sum: a constant added to a count would not add up. */
struct operand {
    bool is_number;
    double number;
    double weights[MAX_TERMS];
};

static void scale(struct operand *operand, double factor)
{
    operand->number *= factor;
    for (unsigned i = 0; i < MAX_TERMS; i++)
        operand->weights[i] *= factor;
}

static bool apply(struct operand *left, struct operand right, char sign)
{
    if (sign == '*' && left->is_number) {
        scale(&right, left->number);
        *left = right;
        return true;
    }
    if (sign == '*' || sign == '/') {
        if (!right.is_number || right.number == 0)
            return false;
        scale(left, sign == '*' ? right.number : 1 / right.number);
        return true;
    }
    scale(&right, sign == '-' ? -1 : 1);
    left->number += right.number;
    for (unsigned i = 0; i < MAX_TERMS; i++)
        left->weights[i] += right.weights[i];
    return left->is_number == right.is_number;
}

static bool parse_operand(const char *token, unsigned terms, struct operand *operand)
{
    guint64 value;
    *operand = (struct operand){.is_number = *token != 'N'};
    if (!g_ascii_string_to_unsigned(token + !operand->is_number, 10, 0,
                                    operand->is_number ? G_MAXUINT32 : terms - 1, &value, NULL))
        return false;
    if (operand->is_number)
        operand->number = (double)value;
    else
        operand->weights[value] = 1;
    return true;
}

static bool evaluate(const char *postfix, unsigned terms, double weights[MAX_TERMS])
{
    struct operand stack[MAX_OPERANDS];
    unsigned depth = 0;
    g_auto(GStrv) tokens = g_strsplit(postfix, "|", -1);
    for (char **token = tokens; *token; token++) {
        if (!*g_strstrip(*token))
            continue;
        if (strchr("+-*/", **token)) {
            if (depth < 2 || !apply(&stack[depth - 2], stack[depth - 1], **token))
                return false;
            depth--;
        } else if (depth == MAX_OPERANDS || !parse_operand(*token, terms, &stack[depth++])) {
            return false;
        }
    }
    if (depth != 1 || stack[0].is_number)
        return false;
    memcpy(weights, stack[0].weights, sizeof stack[0].weights);
    return true;
}

bool formula_weights(const char *derived, const char *postfix, unsigned terms, double weights[MAX_TERMS])
{
    if (terms == 0 || terms > MAX_TERMS)
        return false;
    if (!strcmp(derived, "DERIVED_POSTFIX") || !strcmp(derived, "DERIVED_INFIX"))
        return evaluate(postfix, terms, weights);
    bool adds = !strcmp(derived, "DERIVED_ADD"), subtracts = !strcmp(derived, "DERIVED_SUB");
    weights[0] = 1;
    for (unsigned i = 1; i < MAX_TERMS; i++)
        weights[i] = i < terms ? adds - subtracts : 0;
    return adds || subtracts || !strcmp(derived, "NOT_DERIVED") || !strcmp(derived, "DERIVED_CMPD");
}
