#include "cli/suggest.h"

#include <ctype.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

enum { LONGEST = 64 };

/* Case and spaces are no mistakes. */
static size_t simplify(const char *name, char simple[LONGEST])
{
    size_t length = 0;
    for (; *name && length < LONGEST; name++)
        if (*name != ' ')
            simple[length++] = (char)tolower((unsigned char)*name);
    return length;
}

static unsigned least(unsigned a, unsigned b)
{
    return a < b ? a : b;
}

/* Each letter that is added, dropped, changed, or swapped with its neighbour counts one. */
static unsigned edit_distance(const char *typed, const char *name)
{
    char a[LONGEST], b[LONGEST];
    size_t rows = simplify(typed, a), columns = simplify(name, b);
    unsigned d[LONGEST + 1][LONGEST + 1];
    for (size_t i = 0; i <= rows; i++)
        for (size_t k = 0; k <= columns; k++) {
            d[i][k] = i + k;
            if (i && k)
                d[i][k] = least(least(d[i - 1][k], d[i][k - 1]) + 1,
                                d[i - 1][k - 1] + (a[i - 1] != b[k - 1]));
            if (i > 1 && k > 1 && a[i - 1] == b[k - 2] && a[i - 2] == b[k - 1])
                d[i][k] = least(d[i][k], d[i - 2][k - 2] + 1);
        }
    return d[rows][columns];
}

void suggestion_offer(Suggestion *suggestion, const char *name)
{
    /* People leave out the first words of a product, and the pass of a rule. */
    for (const char *tail = name; tail; tail = strpbrk(tail, " .")) {
        tail += tail != name;
        unsigned distance = edit_distance(suggestion->typed, tail);
        bool is_close = 3 * distance <= strlen(tail) && strcmp(name, suggestion->typed) != 0;
        if (is_close && (!suggestion->best || distance < suggestion->distance)) {
            suggestion->best = name;
            suggestion->distance = distance;
        }
        tail += *tail != '\0';
    }
}

const char *suggestion_text(Suggestion *suggestion)
{
    if (suggestion->best)
        snprintf(suggestion->text, sizeof suggestion->text, "; did you mean '%.80s'?",
                 suggestion->best);
    return suggestion->text;
}
