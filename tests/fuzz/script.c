/* Parses a script, and makes its writes. Every file that it names holds the same few bytes. */
#include "fuzz.h"

#include "cli/script/script.h"

#include "cli/queue.h"

enum { FILE_BYTES = 64, LARGEST_BUFFER = 1 << 16 };

static const uint8_t *script_data;
static size_t script_size;

/* The linker sends the parser's reads here. */
Bytes read_any_file(Job *job, const char *path) __asm__("__wrap_job_read");

Bytes read_any_file(Job *job, const char *path)
{
    (void)path;
    return (Bytes){job_allocate(job, FILE_BYTES + 1, 1), FILE_BYTES};
}

void exit_with_help(void)
{
    abort();
}

static void parse(Job *job)
{
    Bytes text = {memcpy(job_allocate(job, script_size + 1, 1), script_data, script_size),
                  script_size};
    const Script *script = script_parse(job, without_byte_order_mark(text));
    for (const Step *step = script->steps; step; step = step->next) {
        size_t size = step->buffer ? step->buffer->bytes.size : MAX_PUSH_BYTES;
        if (step->kind == STEP_WRITE && size <= LARGEST_BUFFER)
            step_write(step, job_allocate(job, size, 1));
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    script_data = data;
    script_size = size;
    char *name = "script";
    queue_run_jobs(&(Options){.inputs = &name, .input_count = 1, .threads = 1}, parse);
    return 0;
}
