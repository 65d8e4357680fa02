/* Reads expressions such as `iadd:nowrap(zext.32(x.8@0x0f), 3)`. */
#include "check.h"

#include <stdlib.h>

static const char NAME_LETTERS[] = "abcdefghijklmnopqrstuvwxyz0123456789_";

static bool is_word(const char *text, const char *word)
{
    return strspn(text, NAME_LETTERS) == strlen(word) && !strncmp(text, word, strlen(word));
}

static IrOp find_op(const char *text)
{
    for (IrOp op = 0; op < IR_OP_COUNT; op++)
        if (is_word(text, ir_ops[op].name))
            return op;
    return IR_NOP;
}

static uint64_t read_integer(const char **text)
{
    char *end;
    uint64_t value = strtoull(*text, &end, 0);
    *text = end;
    return value;
}

static const char *parse_number(const char *text, Term *term)
{
    char *end;
    term->op = IR_CONSTANT;
    term->real = strtod(text, &end);
    term->integer = read_integer(&text);
    term->is_real = end > text;
    return term->is_real ? end : text;
}

static const char *parse_attribute(const char *text, Term *term)
{
    const char *end = text + strspn(text, NAME_LETTERS);
    uint64_t value = *end == '=' ? (end++, read_integer(&end)) : 0;
    if (is_word(text, "exact"))
        term->flags |= IR_EXACT;
    else if (is_word(text, "nowrap"))
        term->flags |= IR_NO_WRAP;
    else if (is_word(text, "shared"))
        term->flags &= ~IR_ONE_USE;
    else if (is_word(text, "global"))
        term->access.space = IR_SPACE_GLOBAL;
    else if (is_word(text, "offset"))
        term->access.offset = value;
    else if (is_word(text, "align"))
        term->access.align = value;
    else if (is_word(text, "cluster"))
        term->reduction.cluster = value;
    else if (!(term->reduction.op = find_op(text)))
        return NULL;
    return end;
}

unsigned source_count(const Term *term)
{
    return term->op == IR_PHI ? 0 : term->op == IR_LOAD ? 1 : ir_ops[term->op].source_count;
}

static const char *parse_term(const char *text, Expression *expression)
{
    if (expression->count == MAX_TERMS)
        return NULL;
    Term *term = &expression->terms[expression->count++];
    *term = (Term){.flags = IR_ONE_USE, .reduction.cluster = LANES, .access.align = 1};
    text += strspn(text, " ");
    if (strchr("-+0123456789", *text))
        return *text ? parse_number(text, term) : NULL;
    size_t length = strspn(text, NAME_LETTERS);
    const char *variable = length == 1 ? strchr(VARIABLE_NAMES, *text) : NULL;
    term->op = variable ? IR_PHI : find_op(text);
    term->variable = variable ? variable - VARIABLE_NAMES : 0;
    if (!term->op)
        return NULL;
    text += length;
    if (*text == '.')
        term->bits = (text++, read_integer(&text));
    if (*text == '@')
        expression->possible[term->variable] = (text++, read_integer(&text));
    while (text && *text == ':')
        text = parse_attribute(text + 1, term);
    for (unsigned i = 0; text && i < source_count(term); i++) {
        term->sources[i] = expression->count;
        text = *text == (i ? ',' : '(') ? parse_term(text + 1, expression) : NULL;
    }
    return !text || !source_count(term) ? text : *text == ')' ? text + 1 : NULL;
}

const char *parse_expression(const char *text, Expression *expression)
{
    expression->count = 0;
    memset(expression->possible, 0xff, sizeof expression->possible);
    memset(expression->max, 0xff, sizeof expression->max);
    return parse_term(text, expression);
}
