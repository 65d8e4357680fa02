#include "cli/queue.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "cli/progress.h"
#include "cli/statistics.h"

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

/* In a batch, each thread would otherwise take a page fault for every 4 KiB
 * of its largest compile. */
static void *allocate_in_huge_pages(void *user, size_t size)
{
    enum { HUGE_PAGE = 2 << 20 };
    (void)user;
    if (size < HUGE_PAGE / 2)
        return malloc(size);
    size += -size % HUGE_PAGE;
    void *memory = aligned_alloc(HUGE_PAGE, size);
    if (memory)
        madvise(memory, size, MADV_HUGEPAGE);
    return memory;
}

static void release(void *user, void *memory, size_t size)
{
    (void)user;
    (void)size;
    free(memory);
}

static void *serve(void *shared)
{
    Queue *queue = shared;
    size_t count = queue->options->input_count;
    lathe_allocator allocator = {count > 1 ? allocate_in_huge_pages : NULL, release, NULL};
    lathe_compiler *compiler = allocated(lathe_compiler_create_with(&allocator));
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

size_t queue_run_jobs(const Options *options, void (*work)(Job *))
{
    Queue queue = {.options = options, .work = work, .lock = PTHREAD_MUTEX_INITIALIZER};
    const char *path = options->statistics;
    if (path && !(queue.statistics = is_standard_stream(path) ? stdout : fopen(path, "w")))
        exit_for_statistics(path);
    if (options->threads > 1)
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

bool queue_run_alone(const Options *options, void (*work)(Job *))
{
    Queue queue = {.options = options, .work = work};
    report_and_free(&queue, do_job(&queue, 0, NULL));
    return !queue.failures;
}
