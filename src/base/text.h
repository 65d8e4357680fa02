/* Text that grows in the arena. One starts as all zeros; after any append it ends in a NUL. */
#ifndef BASE_TEXT_H
#define BASE_TEXT_H

#include "base/list.h"

typedef LIST(char) Text;

__attribute__((format(printf, 3, 4))) void text_append(Context *context, Text *text,
                                                       const char *format, ...);

#endif
