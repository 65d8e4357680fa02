/* Runs jobs, and gives them memory, files and a way to fail. */
#include "cli/job.h"

#include <errno.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "cli/progress.h"
#include "cli/statistics.h"

enum { FIRST_READ_BYTES = 64 << 10, MAX_FILE_BYTES = 1 << 30 };

struct Holding {
    Holding *next;
    void *resource;
    void (*release)(void *);
};

/* ---- Inside a job ---- */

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

/* ---- Running jobs ---- */

typedef struct {
    const Options *options;
    void (*work)(Job *);
    atomic_size_t started;

    pthread_mutex_t lock; /* guards the rest */
    Job **finished;
    size_t done, reported, failures;
    Progress progress;
    FILE *statistics;
} Queue;

static void attempt(Job *job, void (*work)(Job *))
{
    if (setjmp(job->escape) == 0)
        work(job);
}

static Job *do_job(const Queue *queue, size_t index, lathe_compiler *compiler)
{
    Job *job = allocated(calloc(1, sizeof *job));
    job->options = queue->options;
    job->path = queue->options->inputs[index];
    job->compiler = compiler;
    if (queue->statistics)
        job->statistics = statistics_create(job->path, queue->options->compile.target);
    attempt(job, queue->work);
    job_release(job);
    return job;
}

static void report_and_free(Queue *queue, Job *job)
{
    if (job->printed.data || job->message || queue->statistics == stdout)
        progress_hide(&queue->progress);
    if (job->printed.data)
        fwrite(job->printed.data, 1, job->printed.size, stdout);
    if (job->message) {
        fflush(stdout);
        fprintf(stderr, "%s%s", job->message, *job->message ? "\n" : "");
        queue->failures++;
    }
    if (queue->statistics)
        statistics_finish(job->statistics, job->cause, queue->statistics);
    free(job->printed.data);
    free(job->message);
    free(job);
}

static void *serve(void *shared)
{
    Queue *queue = shared;
    size_t count = queue->options->input_count;
    lathe_compiler *compiler = allocated(lathe_compiler_create());
    for (size_t index; (index = queue->started++) < count;) {
        Job *job = do_job(queue, index, compiler);
        pthread_mutex_lock(&queue->lock);
        queue->finished[index] = job;
        while (queue->reported < count && queue->finished[queue->reported])
            report_and_free(queue, queue->finished[queue->reported++]);
        progress_update(&queue->progress, ++queue->done, queue->failures);
        pthread_mutex_unlock(&queue->lock);
    }
    lathe_compiler_destroy(compiler);
    return NULL;
}

static void serve_on_threads(Queue *queue)
{
    const Options *options = queue->options;
    pthread_t *helpers = allocated(calloc(options->threads, sizeof *helpers));
    size_t started = 0;
    while (started + 1 < options->threads && started + 1 < options->input_count &&
           pthread_create(&helpers[started], NULL, serve, queue) == 0)
        started++;
    serve(queue);
    while (started)
        pthread_join(helpers[--started], NULL);
    free(helpers);
}

static _Noreturn void exit_for_statistics(const char *path)
{
    fprintf(stderr, "%s: error: cannot write the statistics: %m\n", path);
    exit(EXIT_FAILURE);
}

size_t jobs_run(const Options *options, void (*work)(Job *))
{
    Queue queue = {.options = options, .work = work, .lock = PTHREAD_MUTEX_INITIALIZER};
    const char *path = options->statistics;
    if (path && !(queue.statistics = is_standard_stream(path) ? stdout : fopen(path, "w")))
        exit_for_statistics(path);
    json_object_seed(0); /* jansson asks for this before threads start */

    queue.finished = allocated(calloc(options->input_count, sizeof(Job *)));
    queue.progress = progress_begin(options->input_count);
    serve_on_threads(&queue);
    progress_hide(&queue.progress);
    free(queue.finished);

    if (path && queue.statistics != stdout && (ferror(queue.statistics) | fclose(queue.statistics)))
        exit_for_statistics(path);
    return queue.failures;
}

bool job_run_alone(const Options *options, void (*work)(Job *))
{
    Queue queue = {.options = options, .work = work};
    report_and_free(&queue, do_job(&queue, 0, NULL));
    return !queue.failures;
}
