/* Finds what a mistyped name was meant to be. */
#ifndef CLI_SUGGEST_H
#define CLI_SUGGEST_H

/* Starts as all zeros but for `typed`. */
typedef struct {
    const char *typed;
    const char *best;
    unsigned distance;
    char text[128];
} Suggestion;

void suggestion_offer(Suggestion *suggestion, const char *name);

/* "; did you mean 'NAME'?", or "" if no name came close. */
const char *suggestion_text(Suggestion *suggestion);

#endif
