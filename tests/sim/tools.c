#include "tools.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

File read_file(const char *path)
{
    FILE *stream = fopen(path, "rb");
    assert_non_null(stream);
    assert_int_equal(fseek(stream, 0, SEEK_END), 0);
    File file = {.size = (size_t)ftell(stream)};
    file.bytes = malloc(file.size);
    rewind(stream);
    assert_int_equal(fread(file.bytes, 1, file.size, stream), file.size);
    assert_int_equal(fclose(stream), 0);
    return file;
}

void write_file(const char *path, const char *format, ...)
{
    FILE *stream = fopen(path, "w");
    assert_non_null(stream);
    va_list arguments;
    va_start(arguments, format);
    assert_true(vfprintf(stream, format, arguments) >= 0);
    va_end(arguments);
    assert_int_equal(fclose(stream), 0);
}

void run_tool(const char *format, ...)
{
    char command[4096];
    va_list arguments;
    va_start(arguments, format);
    assert_in_range(vsnprintf(command, sizeof command, format, arguments), 1, sizeof command - 1);
    va_end(arguments);
    if (system(command) != 0)
        fail_msg("this failed: %s", command);
}

uint32_t random_word(void)
{
    static uint64_t state = 1;
    state = state * 6364136223846793005 + 1442695040888963407;
    return (uint32_t)(state >> 32);
}

void assert_contains(const char *text, const char *part)
{
    if (!text || !strstr(text, part))
        fail_msg("expected \"%s\" in \"%s\"", part, text ? text : "(nothing)");
}
