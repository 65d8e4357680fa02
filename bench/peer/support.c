/* The services that all commands use. */
#include "peer.h"

#include <stdarg.h>
#include <stdlib.h>

void fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fputs("peer: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    exit(EXIT_FAILURE);
}

void check(const char *function, VkResult result)
{
    if (result != VK_SUCCESS)
        fail("%s returned %d", function, result);
}

void *allocate(size_t count, size_t size)
{
    return allocated(calloc(count ? count : 1, size));
}
