/* Text that grows in the arena. One starts as all zeros; after any append it ends in a NUL. */
#ifndef BASE_TEXT_H
#define BASE_TEXT_H

#include "base/list.h"

typedef LIST(char) Text;

__attribute__((format(printf, 3, 4))) void text_append(Context *context, Text *text,
                                                       const char *format, ...);

/* Any bytes, which need no formatting. */
static inline void text_add(Context *context, Text *text, const void *bytes, size_t size)
{
    LIST_RESERVE(context, *text, size + 1);
    memcpy(text->items + text->count, bytes, size);
    text->count += (uint32_t)size;
    text->items[text->count] = 0;
}

#endif
