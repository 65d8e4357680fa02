#include "ir/scan.h"

#include <stdio.h>

enum { LONGEST_QUOTE = 40 };

static bool is_blank(char c)
{
    return c == ' ' || c == '\t';
}

static bool at_line_end(const Scanner *s, const char *at)
{
    return at == s->end || *at == '\n' || *at == '\r';
}

static bool is_punctuation(char c)
{
    return c && strchr(",=()[]:", c);
}

/* A `+` is punctuation, except in a float's exponent. */
static bool continues_word(const char *start, const char *at)
{
    if (*at == '+')
        return (at[-1] == 'e' || at[-1] == 'E') && *start != '%' && !memchr(start, 'x', at - start);
    return !is_blank(*at) && !is_punctuation(*at) && *at != ';';
}

static void find_token(Scanner *s, const char *start)
{
    while (start < s->end && is_blank(*start))
        start++;
    const char *at = start;
    if (!at_line_end(s, at) && *at != ';') {
        at++;
        if (*start == '"') {
            while (!at_line_end(s, at) && *at++ != '"')
                continue;
        } else if (!is_punctuation(*start) && *start != '+') {
            while (!at_line_end(s, at) && continues_word(start, at))
                at++;
        }
    }
    s->token = (Token){start, at - start};
}

bool scan_begin(Scanner *s, Context *context, const char *text, size_t size)
{
    *s = (Scanner){.context = context, .line_start = text, .end = text + size, .line = 1};
    if (size >= 3 && !memcmp(text, "\xef\xbb\xbf", 3))
        s->line_start += 3;
    find_token(s, s->line_start);
    return s->token.length || scan_next_line(s);
}

bool scan_next_line(Scanner *s)
{
    if (s->token.length)
        scan_expected(s, "the end of the line");
    while (!s->token.length) {
        const char *at = s->token.start;
        while (!at_line_end(s, at))
            at++;
        if (at == s->end)
            return false;
        s->line++;
        s->line_start = at + 1 + (at + 1 < s->end && !memcmp(at, "\r\n", 2));
        find_token(s, s->line_start);
    }
    return true;
}

void scan_expected(const Scanner *s, const char *what)
{
    char quote[LONGEST_QUOTE + 1] = {0};
    for (size_t i = 0; i < s->token.length && i < LONGEST_QUOTE; i++)
        quote[i] = s->token.start[i] >= ' ' && s->token.start[i] <= '~' ? s->token.start[i] : '?';
    context_fail(s->context, LATHE_INVALID_INPUT, "line %u, column %td: expected %s%s%s%s", s->line,
                 s->token.start - s->line_start + 1, what, *quote ? ", not `" : "", quote,
                 *quote ? "`" : "");
}

Token scan_take(Scanner *s)
{
    Token taken = s->token;
    find_token(s, taken.start + taken.length);
    return taken;
}

bool scan_is(const Scanner *s, const char *word)
{
    return s->token.length && *word == *s->token.start && strlen(word) == s->token.length &&
           !memcmp(word, s->token.start, s->token.length);
}

bool scan_accept(Scanner *s, const char *word)
{
    bool found = scan_is(s, word);
    if (found)
        scan_take(s);
    return found;
}

void scan_require(Scanner *s, const char *word)
{
    if (scan_accept(s, word))
        return;
    char quoted[LONGEST_QUOTE];
    (void)snprintf(quoted, sizeof quoted, "`%s`", word);
    scan_expected(s, quoted);
}

int scan_accept_any(Scanner *s, const char *const *words)
{
    for (int i = 0; words[i]; i++)
        if (scan_accept(s, words[i]))
            return i;
    return -1;
}

unsigned scan_require_any(Scanner *s, const char *const *words, const char *what)
{
    int index = scan_accept_any(s, words);
    if (index < 0)
        scan_expected(s, what);
    return index;
}

bool scan_digits(Token token, unsigned base, uint64_t *value)
{
    *value = 0;
    for (size_t i = 0; i < token.length; i++) {
        char c = token.start[i];
        char lower = (char)(c | 0x20);
        unsigned digit = c >= '0' && c <= '9' ? c - '0' : lower >= 'a' ? lower - 'a' + 10 : 99;
        if (digit >= base || __builtin_mul_overflow(*value, base, value) ||
            __builtin_add_overflow(*value, digit, value))
            return false;
    }
    return token.length > 0;
}

bool scan_unsigned(Token token, uint64_t *value)
{
    if (token.length > 2 && !memcmp(token.start, "0x", 2))
        return scan_digits((Token){token.start + 2, token.length - 2}, 16, value);
    return scan_digits(token, 10, value);
}

uint32_t scan_number(Scanner *s, uint32_t least, uint32_t most)
{
    uint64_t value;
    if (!scan_unsigned(s->token, &value) || value < least || value > most) {
        char range[64];
        (void)snprintf(range, sizeof range, "a number from %u to %u", least, most);
        scan_expected(s, range);
    }
    scan_take(s);
    return (uint32_t)value;
}

bool scan_split(Token *token, char separator, Token *rest)
{
    const char *found = memchr(token->start, separator, token->length);
    if (!found)
        return false;
    *rest = (Token){found + 1, token->start + token->length - found - 1};
    token->length = found - token->start;
    return true;
}
