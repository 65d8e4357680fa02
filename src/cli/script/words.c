/* Lines, words and numbers of a script. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "cli/script/parser.h"

static const char blanks[] = " \t";

char *take_line(Parser *parser)
{
    char *line = strsep(&parser->rest, "\n");
    size_t length = strlen(line);
    while (length && strchr(blanks, line[length - 1]))
        line[--length] = '\0';
    parser->next_line++;
    return line;
}

void start_command(Parser *parser, char *line)
{
    for (char *end = strchr(line, '\0'); end > line && end[-1] == '\\' && parser->rest;) {
        char *next = take_line(parser);
        memset(end - 1, ' ', next - (end - 1));
        end = strchr(next, '\0');
    }
    *strchrnul(line, '#') = '\0';
    parser->words = line;
}

bool at_line_end(Parser *parser)
{
    parser->words += strspn(parser->words, blanks);
    return !*parser->words;
}

char *take_word(Parser *parser, const char *wanted)
{
    if (at_line_end(parser))
        job_fail(parser->job, "expected %s at the end of the line", wanted);
    return strtok_r(NULL, blanks, &parser->words);
}

bool take_keyword(Parser *parser, const char *keyword)
{
    size_t length = strlen(keyword);
    bool found = !at_line_end(parser) && strcspn(parser->words, blanks) == length &&
                 strncmp(parser->words, keyword, length) == 0;
    parser->words += found ? length : 0;
    return found;
}

_Noreturn void fail_at_word(Parser *parser, const char *wanted, const char *word)
{
    job_fail(parser->job, "expected %s, found '%.60s'", wanted, word);
}

uint32_t take_size(Parser *parser, const char *wanted)
{
    const char *word = take_word(parser, wanted), *end = word;
    uint32_t size;
    if (!take_number(&end, UINT32_MAX, &size) || *end)
        fail_at_word(parser, wanted, word);
    return size;
}

uint32_t take_count(Parser *parser, const char *wanted, uint32_t largest)
{
    uint32_t count = take_size(parser, wanted);
    if (count < 1 || count > largest)
        job_fail(parser->job, "expected %s from 1 to %u, found %u", wanted, largest, count);
    return count;
}

double take_real(Parser *parser, const char *wanted)
{
    char *word = take_word(parser, wanted), *end;
    double real = strtod(word, &end);
    if (*end || isnan(real))
        fail_at_word(parser, wanted, word);
    return real;
}

uint64_t take_typed(Parser *parser, ValueType type)
{
    const char *word = take_word(parser, "a number");
    uint64_t bits;
    if (!number_parse(word, type, &bits))
        fail_at_word(parser, "a number that fits the type", word);
    return bits;
}

ValueType take_type(Parser *parser, Layout layout)
{
    const char *word = take_word(parser, "a type");
    ValueType type;
    if (!value_type_parse(word, layout, &type))
        fail_at_word(parser, "a type", word);
    return type;
}

void take_numbers(Parser *parser, Step *step)
{
    step->numbers = job_allocate(parser->job, strlen(parser->words) / 2 + 1, sizeof(uint64_t));
    do
        step->numbers[step->number_count++] = take_typed(parser, step->type);
    while (!at_line_end(parser) || step->number_count % (step->type.rows * step->type.columns));
}

Resource *take_resource(Parser *parser)
{
    const char *word = take_word(parser, "a binding"), *end = word;
    Slot slot = {0};
    bool valid = take_number(&end, BY_ADDRESS - 1, &slot.binding);
    if (valid && take_character(&end, ':')) {
        slot.set = slot.binding;
        valid = take_number(&end, UINT32_MAX, &slot.binding);
    }
    if (!valid || !slot_take_element(&end, &slot) || *end)
        fail_at_word(parser, "a binding", word);
    if (slot.element == EVERY_ELEMENT)
        slot.element = 0;
    return resources_at(parser->job, &parser->script->resources, slot);
}

const char *take_path(Parser *parser)
{
    bool quoted = !at_line_end(parser) && *parser->words == '"';
    parser->words += quoted;
    const char *name = quoted ? strsep(&parser->words, "\"") : take_word(parser, "a file");
    if (!parser->words)
        job_fail(parser->job, "the file's name lacks its closing quote");
    return job_hold(parser->job, path_beside(parser->job->path, name), free);
}
