/* Chooses the command, and holds the services that all of them use. */
#include "peer.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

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

void usage(void)
{
    fputs("usage: peer aco TARGET WAVE REPEAT FILE.spv    print ACO's time and statistics as JSON\n"
          "       peer binary TARGET WAVE FILE.spv OUT    write RADV's pipeline cache to OUT\n"
          "       peer run FILE.spv OPTION...             one dispatch on lavapipe\n"
          "'peer run' takes --spec and the dispatch options of 'lathe run'.\n",
          stderr);
    exit(2);
}

void check(const char *function, VkResult result)
{
    if (result != VK_SUCCESS)
        fail("%s returned %d", function, result);
}

void *allocate(size_t count, size_t size)
{
    void *memory = calloc(count ? count : 1, size);
    if (!memory)
        fail("out of memory");
    return memory;
}

void *read_file(const char *path, size_t *size)
{
    struct stat status;
    FILE *file = fopen(path, "rb");
    if (!file || stat(path, &status) != 0)
        fail("%s: %m", path);
    *size = status.st_size;
    void *data = allocate(*size, 1);
    if (fread(data, 1, *size, file) != *size)
        fail("%s: %m", path);
    fclose(file);
    return data;
}

uint32_t take_number(const char **text, char separator)
{
    char *end;
    unsigned long long value = strtoull(*text, &end, 10);
    if (end == *text || *end != separator || value > UINT32_MAX)
        usage();
    *text = end + 1;
    return (uint32_t)value;
}

int main(int count, char **arguments)
{
    if (count > 1 && strcmp(arguments[1], "aco") == 0)
        measure_command(count - 2, arguments + 2);
    else if (count > 1 && strcmp(arguments[1], "binary") == 0)
        binary_command(count - 2, arguments + 2);
    else if (count > 1 && strcmp(arguments[1], "run") == 0)
        dispatch_command(count - 2, arguments + 2);
    else
        usage();
    return EXIT_SUCCESS;
}
