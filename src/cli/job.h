/* The work on one input. A failure jumps out of the job, and what the job holds is released. */
#ifndef CLI_JOB_H
#define CLI_JOB_H

#include <jansson.h>
#include <setjmp.h>
#include <stdio.h>

#include "cli/options.h"

typedef struct {
    char *data;
    size_t size;
} Bytes;

typedef struct Holding Holding;

typedef struct SourceFile {
    const char *path;
    Bytes text;
    struct SourceFile *next;
} SourceFile;

/* What source_load made of the job's file. */
typedef struct {
    Language language;
    SourceFile *files; /* the file itself, then those that it includes */
    Bytes module;
} Input;

typedef struct {
    const Options *options;
    const char *path;
    unsigned line; /* the place of a failure, if not zero */
    lathe_compiler *compiler;
    json_t *statistics;
    Input input;

    Bytes printed;     /* for standard output */
    char *message;     /* for standard error; NULL unless the job has failed */
    const char *cause; /* the message without the file's name */
    Holding *holdings;
    jmp_buf escape;
} Job;

PRINTF_LIKE(2) _Noreturn void job_fail(Job *job, const char *format, ...);

/* For a message that names its own files and lines. An empty one has been printed already. */
_Noreturn void job_fail_verbatim(Job *job, const char *message);

/* Calls `release` on `resource` when the job ends. Returns `resource`. */
void *job_hold(Job *job, void *resource, void (*release)(void *));
void job_release(Job *job);

/* Zeroed, and freed when the job ends. */
void *job_allocate(Job *job, size_t count, size_t size);

/* Returns `memory`, or a larger copy if `size` is above its `capacity`. */
void *job_grow(Job *job, void *memory, size_t *capacity, size_t size);

/* The path "-" is a standard stream. What is read has a NUL after it; a failed try gives no data,
 * and sets errno. */
Bytes job_try_read(Job *job, const char *path);
Bytes job_read(Job *job, const char *path);
void job_write(Job *job, const char *path, const void *bytes, size_t size);

Bytes without_byte_order_mark(Bytes text);

#endif
