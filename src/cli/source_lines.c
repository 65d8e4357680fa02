#include "cli/source_lines.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "cli/source.h"

/* ---- SPIR-V assembly ---- */

/* Goes just past the start of the next opcode, counting lines. False if there is none. */
static bool find_opcode(const char **text, uint32_t *line)
{
    bool in_string = false, in_comment = false, starts_word = true;
    for (const char *c = *text; *c; c++) {
        if (!in_string && !in_comment && starts_word && c[0] == 'O' && c[1] == 'p') {
            *text = c + 1;
            return true;
        }
        if (in_string && *c == '\\' && c[1])
            c++;
        else if (!in_comment && *c == '"')
            in_string = !in_string;
        in_comment = *c != '\n' && (in_comment || (!in_string && *c == ';'));
        starts_word = isspace((unsigned char)*c) || *c == '=';
        *line += *c == '\n';
    }
    return false;
}

/* The text has an opcode for each instruction, in order. */
const uint32_t *sources_map_assembly(Job *job, Bytes module, const char *assembly)
{
    size_t count = module.size / 4;
    uint32_t *lines = job_allocate(job, count, sizeof *lines), line = 1;
    const uint8_t *bytes = (const uint8_t *)module.data;
    for (size_t at = SPIRV_HEADER_WORDS, length = 1; at < count && length; at += length) {
        const uint8_t *word = bytes + 4 * at;
        length = bytes[0] == 0x03 ? word[3] << 8 | word[2] : word[0] << 8 | word[1];
        lines[at] = find_opcode(&assembly, &line) ? line : 0;
    }
    return lines;
}

/* ---- Texts ---- */

static SourceText split_lines(Job *job, const char *name, const char *text)
{
    SourceText split = {.name = job_hold(job, strdup(name), free)};
    char *rest = job_hold(job, strdup(text), free);
    size_t count = 1;
    for (const char *c = text; *c; c++)
        count += *c == '\n';
    split.lines = job_allocate(job, count, sizeof *split.lines);
    while (rest && *rest) {
        char *line = split.lines[split.line_count++] = strsep(&rest, "\n");
        line[strcspn(line, "\r")] = '\0';
    }
    return split;
}

/* For SPIR-V 1.0, glslang puts its own options before the text. */
static const char *without_preamble(const char *text)
{
    static const char last_line[] = "\n#line 1\n";
    const char *rest = text, *end = strstr(text, last_line);
    return take_prefix(&rest, "// OpModuleProcessed") && end ? end + strlen(last_line) : text;
}

static const char *text_of(const Job *job, const lathe_source *source)
{
    for (const SourceFile *file = job->input.files; file; file = file->next)
        if (strcmp(file->path, source->name) == 0 && job->input.language != LANGUAGE_SPIRV &&
            job->input.language != LANGUAGE_SPIRV_ASSEMBLY)
            return file->text.data;
    return source->text ? without_preamble(source->text) : "";
}

static bool has_lines(const lathe_listing *listing)
{
    for (size_t i = 0; i < listing->instruction_count; i++)
        if (listing->instructions[i].place.line)
            return true;
    return false;
}

Sources sources_gather(Job *job, const lathe_listing *listing)
{
    Sources sources = {.texts = job_allocate(job, listing->source_count + 1, sizeof(SourceText))};
    bool has_text = false;
    for (const lathe_source *source = listing->sources; sources.count < listing->source_count;
         source++) {
        sources.texts[sources.count] = split_lines(job, source->name, text_of(job, source));
        has_text |= sources.texts[sources.count++].line_count;
    }
    const char *assembly = has_text && has_lines(listing) ? NULL : source_as_assembly(job);
    if (assembly) {
        sources.texts[0] = split_lines(job, job->path, assembly);
        sources.count = 1;
        sources.lines_by_word = sources_map_assembly(job, job->input.module, assembly);
    }
    return sources;
}

SourceLine sources_locate(const Sources *sources, lathe_place place)
{
    if (sources->lines_by_word)
        return (SourceLine){0, sources->lines_by_word[place.word]};
    for (uint32_t i = 0; place.line && i < sources->count; i++)
        if (strcmp(sources->texts[i].name, place.file) == 0)
            return (SourceLine){i, place.line};
    return (SourceLine){0};
}
