/* Splits IR text into words and punctuation, line by line. A `;` starts a comment. */
#ifndef IR_SCAN_H
#define IR_SCAN_H

#include "base/context.h"

typedef struct {
    const char *start;
    size_t length; /* 0 at the end of a line */
} Token;

typedef struct {
    Context *context;
    const char *line_start, *end;
    uint32_t line;
    Token token; /* the next, not yet taken */
} Scanner;

/* Both stop at the first token of a line that has one. They return false at the end of the text. */
bool scan_begin(Scanner *s, Context *context, const char *text, size_t size);
bool scan_next_line(Scanner *s);

/* Says what was expected, where, and what stands there. */
_Noreturn void scan_expected(const Scanner *s, const char *what);

Token scan_take(Scanner *s);
bool scan_is(const Scanner *s, const char *word);
bool scan_accept(Scanner *s, const char *word);
void scan_require(Scanner *s, const char *word);
/* Takes a word of a list that ends in NULL, and returns its index. Otherwise -1. */
int scan_accept_any(Scanner *s, const char *const *words);
/* The same, but any other word is an error, which says `what` was expected. */
unsigned scan_require_any(Scanner *s, const char *const *words, const char *what);

/* Digits alone; false if there are none, or anything else, or on overflow. */
bool scan_digits(Token token, unsigned base, uint64_t *value);
/* Decimal, or hexadecimal after 0x. */
bool scan_unsigned(Token token, uint64_t *value);
uint32_t scan_number(Scanner *s, uint32_t least, uint32_t most);

/* Cuts the token before the first `separator`, and returns what follows that, if it is there. */
bool scan_split(Token *token, char separator, Token *rest);

#endif
