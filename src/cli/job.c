/* Gives a job memory, files and a way to fail. */
#include "cli/job.h"

#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

enum { FIRST_READ_BYTES = 64 << 10, MAX_FILE_BYTES = 1 << 30 };

struct Holding {
    Holding *next;
    void *resource;
    void (*release)(void *);
};

void job_fail(Job *job, const char *format, ...)
{
    char *cause;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&cause, format, arguments);
    va_end(arguments);
    job_hold(job, length < 0 ? NULL : cause, free);
    job->message = job->line ? format_string("%s:%u: error: %s", job->path, job->line, cause)
                             : format_string("%s: error: %s", job->path, cause);
    job->cause = job->message + strlen(job->message) - length;
    longjmp(job->escape, 1);
}

void job_fail_verbatim(Job *job, const char *message)
{
    job->cause = job->message = allocated(strdup(message));
    longjmp(job->escape, 1);
}

void *job_hold(Job *job, void *resource, void (*release)(void *))
{
    Holding *holding = allocated(malloc(sizeof *holding));
    *holding = (Holding){job->holdings, allocated(resource), release};
    job->holdings = holding;
    return resource;
}

void job_release(Job *job)
{
    while (job->holdings) {
        Holding *holding = job->holdings;
        job->holdings = holding->next;
        holding->release(holding->resource);
        free(holding);
    }
}

void *job_allocate(Job *job, size_t count, size_t size)
{
    return job_hold(job, calloc(count ? count : 1, size), free);
}

void *job_grow(Job *job, void *memory, size_t *capacity, size_t size)
{
    if (size <= *capacity)
        return memory;
    void *larger = job_allocate(job, 2, size);
    if (memory)
        memcpy(larger, memory, *capacity);
    *capacity = 2 * size;
    return larger;
}

/* Returns an errno value. The size is not asked for, since a pipe has none. */
static int read_stream(FILE *file, Bytes *bytes)
{
    for (size_t capacity = FIRST_READ_BYTES; capacity <= MAX_FILE_BYTES; capacity *= 2) {
        bytes->data = allocated(realloc(bytes->data, capacity + 1));
        bytes->size += fread(bytes->data + bytes->size, 1, capacity - bytes->size, file);
        bytes->data[bytes->size] = '\0';
        if (bytes->size < capacity)
            return ferror(file) ? errno : 0;
    }
    return EFBIG;
}

Bytes job_try_read(Job *job, const char *path)
{
    Bytes bytes = {0};
    FILE *file = is_standard_stream(path) ? stdin : fopen(path, "rb");
    if (!file)
        return bytes;
    int error = read_stream(file, &bytes);
    if (file != stdin)
        fclose(file);
    job_hold(job, bytes.data, free);
    errno = error;
    return error ? (Bytes){0} : bytes;
}

Bytes job_read(Job *job, const char *path)
{
    Bytes bytes = job_try_read(job, path);
    if (!bytes.data)
        job_fail(job, "cannot read %s: %m", path == job->path ? "the file" : path);
    return bytes;
}

void job_write(Job *job, const char *path, const void *bytes, size_t size)
{
    if (is_standard_stream(path)) {
        Bytes *printed = &job->printed;
        printed->data = allocated(realloc(printed->data, printed->size + size + 1));
        memcpy(printed->data + printed->size, bytes, size);
        printed->size += size;
    } else if (!replace_file(path, bytes, size)) {
        job_fail(job, "cannot write %s: %m", path);
    }
}

Bytes without_byte_order_mark(Bytes text)
{
    size_t mark = strncmp(text.data, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    return (Bytes){text.data + mark, text.size - mark};
}
