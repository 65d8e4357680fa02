/* Small services for the whole program. */
#include "cli/support.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

void exit_with_usage_error(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fputs("lathe: error: ", stderr);
    vfprintf(stderr, format, arguments);
    fputs("\nTry 'lathe --help'.\n", stderr);
    va_end(arguments);
    exit(EXIT_USAGE);
}

int flush_output(int status)
{
    if (fflush(stdout) == 0 && !ferror(stdout))
        return status;
    perror("lathe: error: cannot write to standard output");
    return EXIT_FAILURE;
}

void *allocated(void *memory)
{
    if (!memory) {
        fputs("lathe: error: out of memory\n", stderr);
        _exit(EXIT_FAILURE);
    }
    return memory;
}

char *format_string(const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return allocated(length < 0 ? NULL : text);
}

char *printable(char *text)
{
    for (char *c = text; c && *c; c++)
        if (iscntrl((unsigned char)*c))
            *c = *c == '\t' || *c == '\n' ? ' ' : '?';
    return text;
}

int64_t now_in_nanoseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

bool is_standard_stream(const char *path)
{
    return strcmp(path, "-") == 0;
}

const char *path_extension(const char *path)
{
    const char *name = basename(path), *dot = strrchr(name, '.');
    return dot && dot != name ? dot : name + strlen(name);
}

char *path_beside(const char *path, const char *name)
{
    return format_string("%.*s%s", *name == '/' ? 0 : (int)(basename(path) - path), path, name);
}

bool take_character(const char **text, char wanted)
{
    bool found = **text == wanted;
    *text += found;
    return found;
}

bool take_prefix(const char **text, const char *prefix)
{
    bool found = strncmp(*text, prefix, strlen(prefix)) == 0;
    *text += found ? strlen(prefix) : 0;
    return found;
}

bool take_number(const char **text, uint32_t largest, uint32_t *number)
{
    char *end;
    unsigned long long value = strtoull(*text, &end, 10);
    if (!isdigit((unsigned char)**text) || value > largest)
        return false;
    *number = (uint32_t)value;
    *text = end;
    return true;
}

static bool write_and_close(FILE *file, const void *bytes, size_t size)
{
    if (!file)
        return false;
    bool complete = fwrite(bytes, 1, size, file) == size;
    return fclose(file) == 0 && complete;
}

/* A plain rename over a file makes ext4 start writing to the disk, which takes longer than all the
 * rest of a compile. */
static bool move_into_place(const char *from, const char *to)
{
    if (renameat2(AT_FDCWD, from, AT_FDCWD, to, RENAME_EXCHANGE) == 0)
        return unlink(from) == 0;
    return rename(from, to) == 0; /* there was none, or its file system has no exchange */
}

bool replace_file(const char *path, const void *bytes, size_t size)
{
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return write_and_close(fopen(path, "wb"), bytes, size); /* a device or a pipe must stay */

    bool is_link = lstat(path, &status) == 0 && S_ISLNK(status.st_mode); /* and so must a link */
    char *resolved = is_link ? realpath(path, NULL) : NULL;
    const char *target = resolved ? resolved : path;
    char *temporary = format_string("%s.%d.tmp", target, gettid());
    bool replaced =
        write_and_close(fopen(temporary, "wbx"), bytes, size) && move_into_place(temporary, target);
    int cause = errno;
    if (!replaced)
        unlink(temporary);
    free(temporary);
    free(resolved);
    errno = cause;
    return replaced;
}
