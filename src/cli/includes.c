#include "cli/includes.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_INCLUDE_DEPTH = 64 };

const SourceFile *include_read(Job *job, const char *path)
{
    SourceFile **link = &job->input.files;
    while (*link && strcmp((*link)->path, path) != 0)
        link = &(*link)->next;
    Bytes text = *link ? (Bytes){0} : job_try_read(job, path);
    if (text.data) {
        *link = job_allocate(job, 1, sizeof **link);
        **link = (SourceFile){path, without_byte_order_mark(text), NULL};
    }
    return *link;
}

/* As in C: "name" is first sought beside the including file, and <name> first in the folders. */
static const SourceFile *search(Job *job, const char *name, bool is_quoted, const char *includer)
{
    const Words *folders = &job->options->include_folders;
    size_t beside = is_quoted ? 0 : folders->count;
    for (size_t i = 0; i <= folders->count; i++) {
        char *path = i == beside || *name == '/'
                         ? path_beside(includer, name)
                         : format_string("%s/%s", folders->items[i - is_quoted], name);
        const SourceFile *file = include_read(job, job_hold(job, path, free));
        if (file || (errno != ENOENT && errno != ENOTDIR && errno != EISDIR))
            return file;
    }
    return NULL;
}

/* To shaderc, a result without a name is an error's text. */
shaderc_include_result *include_open(void *job, const char *name, int type, const char *includer,
                                     size_t depth)
{
    const SourceFile *file =
        depth <= MAX_INCLUDE_DEPTH
            ? search(job, name, type == shaderc_include_type_relative, includer)
            : NULL;
    const char *cause = depth > MAX_INCLUDE_DEPTH ? "nested too deeply" : strerror(errno);
    shaderc_include_result *result = job_allocate(job, 1, sizeof *result);
    *result = file ? (shaderc_include_result){file->path, strlen(file->path), file->text.data,
                                              file->text.size, NULL}
                   : (shaderc_include_result){"", 0, cause, strlen(cause), NULL};
    return result;
}

/* The job holds it all. */
void include_close(void *job, shaderc_include_result *result)
{
    (void)job;
    (void)result;
}
