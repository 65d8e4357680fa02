#include "cli/annotate.h"

#include <stdlib.h>
#include <string.h>

enum { TEXT_WIDTH = 64, MOST_BARS = 16 };

static void put_summary(FILE *out, const lathe_result *result)
{
    const lathe_statistics *statistics = &result->statistics;
    const lathe_listing *listing = result->listing;
    fprintf(out, "// %s: %u instructions, %u vector and %u scalar registers, %u spills\n",
            listing->target, statistics->instructions, statistics->vector_registers,
            statistics->scalar_registers, statistics->spills);
    const lathe_limit *least = listing->limits;
    for (size_t i = 1; i < listing->limit_count; i++)
        least = listing->limits[i].waves < least->waves ? &listing->limits[i] : least;
    fprintf(out, "// Occupancy %u, limited by %s\n", least->waves, least->resource);
    fputs("// After each instruction: its offset, live vector and scalar registers, and a bar for "
          "each loop\n",
          out);
}

static void put_source(FILE *out, const Sources *sources, SourceLine place)
{
    const SourceText *text = &sources->texts[place.text];
    const char *line = place.line <= text->line_count ? text->lines[place.line - 1] : "";
    line += strspn(line, " \t");
    char *comment = printable(format_string("%s:%u: %s", basename(text->name), place.line, line));
    fprintf(out, "// %s\n", comment);
    free(comment);
}

static void put_instruction(FILE *out, const lathe_instruction *instr, bool is_compiled)
{
    fprintf(out, "    %-*s // %04x", TEXT_WIDTH, instr->text, instr->offset);
    if (is_compiled)
        fprintf(out, "  v%-3u s%-*u", instr->live_vectors, instr->loop_depth ? 3 : 0,
                instr->live_scalars);
    for (uint32_t i = 0; i < instr->loop_depth && i < MOST_BARS; i++)
        fputs(i ? "|" : " |", out);
    fputc('\n', out);
}

Bytes annotate(Job *job, const lathe_result *result, bool is_compiled)
{
    const lathe_listing *listing = result->listing;
    Sources sources = is_compiled ? sources_gather(job, listing) : (Sources){0};
    Bytes text;
    FILE *out = allocated(open_memstream(&text.data, &text.size));
    if (is_compiled)
        put_summary(out, result);
    SourceLine shown = {0};
    for (size_t i = 0; i < listing->instruction_count; i++) {
        const lathe_instruction *instr = &listing->instructions[i];
        SourceLine place = sources_locate(&sources, instr->place);
        if (instr->symbol)
            fprintf(out, "%s%s:\n", i ? "\n" : "", instr->symbol);
        if (instr->label)
            fprintf(out, "%s:\n", instr->label);
        if (is_compiled && place.line && (place.line != shown.line || place.text != shown.text))
            put_source(out, &sources, shown = place);
        put_instruction(out, instr, is_compiled);
    }
    job_hold(job, fclose(out) == 0 ? text.data : NULL, free);
    return text;
}
