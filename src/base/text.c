#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>

void text_append(Context *context, Text *text, const char *format, ...)
{
    for (size_t wanted = 64;;) {
        LIST_RESERVE(context, *text, wanted);
        size_t room = text->capacity - text->count;
        va_list arguments;
        va_start(arguments, format);
        size_t length = (size_t)vsnprintf(text->items + text->count, room, format, arguments);
        va_end(arguments);
        if (length < room) {
            text->count += (uint32_t)length;
            return;
        }
        wanted = length + 1;
    }
}
