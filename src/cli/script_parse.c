/* Reads a test script, cutting its text into lines and words in place. */
#include "cli/script.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_BUFFER_BYTES = 1 << 30 };

static const char blanks[] = " \t";
static const double default_tolerance = 0.01;

typedef enum {
    SECTION_NONE,
    SECTION_COMMENT,
    SECTION_REQUIRE,
    SECTION_SHADER,
    SECTION_TEST
} Section;

typedef struct {
    Job *job;
    Device *device;
    Script script;
    Step **last_link;
    Tolerance tolerance;
    Section section;
    char *rest;         /* of the text; NULL at its end */
    unsigned next_line; /* the number of its first line */
    char *words;        /* the rest of the current line */
} Parser;

/* ---- Lines and words ---- */

static char *take_line(Parser *parser)
{
    char *line = strsep(&parser->rest, "\n");
    size_t length = strlen(line);
    while (length && strchr(blanks, line[length - 1]))
        line[--length] = '\0';
    parser->next_line++;
    return line;
}

/* Joins the lines that end in a backslash, and drops a comment. */
static void start_command(Parser *parser, char *line)
{
    for (char *end = strchr(line, '\0'); end > line && end[-1] == '\\' && parser->rest;) {
        char *next = take_line(parser);
        memset(end - 1, ' ', next - (end - 1));
        end = strchr(next, '\0');
    }
    *strchrnul(line, '#') = '\0';
    parser->words = line;
}

static bool at_line_end(Parser *parser)
{
    parser->words += strspn(parser->words, blanks);
    return !*parser->words;
}

static char *take_word(Parser *parser, const char *wanted)
{
    if (at_line_end(parser))
        job_fail(parser->job, "expected %s at the end of the line", wanted);
    return strtok_r(NULL, blanks, &parser->words);
}

static bool take_keyword(Parser *parser, const char *keyword)
{
    size_t length = strlen(keyword);
    bool found = !at_line_end(parser) && strcspn(parser->words, blanks) == length &&
                 strncmp(parser->words, keyword, length) == 0;
    parser->words += found ? length : 0;
    return found;
}

static _Noreturn void fail_at_word(Parser *parser, const char *wanted, const char *word)
{
    job_fail(parser->job, "expected %s, found '%.60s'", wanted, word);
}

static uint32_t take_size(Parser *parser, const char *wanted)
{
    const char *word = take_word(parser, wanted), *end = word;
    uint32_t size;
    if (!take_number(&end, UINT32_MAX, &size) || *end)
        fail_at_word(parser, wanted, word);
    return size;
}

/* ---- The [test] section ---- */

/* [SET:]BINDING[.ELEMENT] */
static Buffer *take_buffer(Parser *parser)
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
    return device_buffer(parser->device, slot);
}

static ValueType take_type(Parser *parser, Layout layout)
{
    const char *word = take_word(parser, "a type");
    ValueType type;
    if (!value_type_parse(word, layout, &type))
        fail_at_word(parser, "a type", word);
    return type;
}

static void take_numbers(Parser *parser, Step *step)
{
    step->numbers = job_allocate(parser->job, strlen(parser->words) / 2 + 1, sizeof(uint64_t));
    do {
        const char *word = take_word(parser, "a number");
        if (!number_parse(word, step->type, &step->numbers[step->number_count++]))
            fail_at_word(parser, "a number that fits the type", word);
    } while (!at_line_end(parser) || step->number_count % (step->type.rows * step->type.columns));
}

static Step *add_step(Parser *parser, StepKind kind)
{
    Step *step = job_allocate(parser->job, 1, sizeof *step);
    step->kind = kind;
    step->line = parser->job->line;
    *parser->last_link = step;
    parser->last_link = &step->next;
    return step;
}

size_t step_end(const Step *step)
{
    return step->offset + value_number_offset(step->type, step->number_count - 1) +
           step->type.bytes;
}

static void grow_buffer(Parser *parser, Buffer *buffer, size_t size)
{
    if (size > MAX_BUFFER_BYTES)
        job_fail(parser->job, "a buffer holds at most %d bytes", MAX_BUFFER_BYTES);
    if (size > buffer->bytes.size)
        buffer->bytes.size = size;
}

static void parse_write(Parser *parser, Buffer *buffer, Layout layout)
{
    Step *step = add_step(parser, STEP_WRITE);
    step->buffer = buffer;
    step->type = take_type(parser, layout);
    step->offset = take_size(parser, "an offset");
    take_numbers(parser, step);
    if (buffer)
        grow_buffer(parser, buffer, step_end(step));
    else if (step_end(step) > MAX_PUSH_BYTES)
        job_fail(parser->job, "push constants end at %d bytes", MAX_PUSH_BYTES);
}

static void parse_buffer(Parser *parser, Layout layout)
{
    Buffer *buffer = take_buffer(parser);
    if (take_keyword(parser, "subdata"))
        parse_write(parser, buffer, layout);
    else
        grow_buffer(parser, buffer, take_size(parser, "a size or 'subdata'"));
}

static _Noreturn void refuse_drawing(Parser *parser)
{
    job_fail(parser->job, "the script draws, and only compute shaders are supported");
}

static void parse_probe(Parser *parser)
{
    if (!take_keyword(parser, "ssbo"))
        refuse_drawing(parser);
    Step *step = add_step(parser, STEP_PROBE);
    step->type = take_type(parser, LAYOUT_STD430);
    step->buffer = take_buffer(parser);
    step->offset = take_size(parser, "an offset");
    step->operator_text = take_word(parser, "a comparison");
    step->relation = relation_parse(step->operator_text);
    if (!step->relation)
        fail_at_word(parser, "a comparison", step->operator_text);
    step->tolerance = parser->tolerance;
    take_numbers(parser, step);
}

/* One amount or four, either all absolute or all in percent. */
static void parse_tolerance(Parser *parser)
{
    Tolerance *tolerance = &parser->tolerance;
    for (size_t i = 0; i < COUNT(tolerance->amounts); i++) {
        if (i == 1 && at_line_end(parser)) {
            double *amounts = tolerance->amounts;
            amounts[1] = amounts[2] = amounts[3] = amounts[0];
            return;
        }
        char *word = take_word(parser, "a tolerance"), *end;
        tolerance->amounts[i] = strtod(word, &end);
        if (i == 0)
            tolerance->in_percent = *end == '%';
        if (end == word || strcmp(end, tolerance->in_percent ? "%" : "") != 0 ||
            !(tolerance->amounts[i] >= 0))
            fail_at_word(parser, "a tolerance", word);
    }
}

static void parse_compute(Parser *parser)
{
    if (take_keyword(parser, "entrypoint")) {
        if (parser->script.entry)
            job_fail(parser->job, "a script may choose only one entry point");
        parser->script.entry = take_word(parser, "a name");
        return;
    }
    Step *step = add_step(parser, STEP_DISPATCH);
    for (size_t axis = 0; axis < COUNT(step->groups); axis++)
        step->groups[axis] = take_size(parser, "a number of workgroups");
}

static void parse_command(Parser *parser)
{
    if (take_keyword(parser, "ssbo"))
        parse_buffer(parser, LAYOUT_STD430);
    else if (take_keyword(parser, "ubo"))
        parse_buffer(parser, LAYOUT_STD140);
    else if (take_keyword(parser, "push") || take_keyword(parser, "uniform"))
        parse_write(parser, NULL, LAYOUT_STD430);
    else if (take_keyword(parser, "compute"))
        parse_compute(parser);
    else if (take_keyword(parser, "probe"))
        parse_probe(parser);
    else if (take_keyword(parser, "tolerance"))
        parse_tolerance(parser);
    else if (take_keyword(parser, "draw") || take_keyword(parser, "clear"))
        refuse_drawing(parser);
    else
        fail_at_word(parser, "a command", take_word(parser, "a command"));
    if (!at_line_end(parser))
        fail_at_word(parser, "the end of the line", parser->words);
}

/* ---- The other sections ---- */

/* Features need no check: the compiler refuses a shader that uses one that it lacks. */
static void parse_requirement(Parser *parser)
{
    if (!take_keyword(parser, "vulkan"))
        return;
    const char *word = take_word(parser, "a version"), *end = word;
    if (!take_character(&end, '1') || !take_character(&end, '.') ||
        !take_number(&end, NEWEST_VULKAN_MINOR, &parser->script.vulkan_minor))
        fail_at_word(parser, "a Vulkan version from 1.0 to 1.3", word);
}

static void start_shader(Parser *parser, Language language)
{
    Bytes *shader = &parser->script.shader;
    if (shader->data)
        job_fail(parser->job, "the script has a second compute shader");
    shader->size = parser->job->line;
    size_t rest = parser->rest ? strlen(parser->rest) : 0;
    shader->data =
        memset(job_allocate(parser->job, shader->size + rest + 2, 1), '\n', shader->size);
    parser->script.language = language;
    parser->section = SECTION_SHADER;
}

static void start_section(Parser *parser, const char *header)
{
    if (strcmp(header, "[comment]") == 0)
        parser->section = SECTION_COMMENT;
    else if (strcmp(header, "[require]") == 0)
        parser->section = SECTION_REQUIRE;
    else if (strcmp(header, "[test]") == 0)
        parser->section = SECTION_TEST;
    else if (strcmp(header, "[compute shader]") == 0)
        start_shader(parser, LANGUAGE_GLSL_COMPUTE);
    else if (strcmp(header, "[compute shader spirv]") == 0)
        start_shader(parser, LANGUAGE_SPIRV_ASSEMBLY);
    else if (strstr(header, "[vertex ") || strstr(header, "[fragment "))
        refuse_drawing(parser);
    else
        fail_at_word(parser, "a known section", header);
}

static void parse_line(Parser *parser)
{
    parser->job->line = parser->next_line;
    char *line = take_line(parser);
    if (line[0] == '[' && line[1] != '[') { /* two open a GLSL attribute */
        start_section(parser, line);
    } else if (parser->section == SECTION_SHADER) {
        Bytes *shader = &parser->script.shader;
        shader->size += sprintf(shader->data + shader->size, "%s\n", line);
    } else if (parser->section != SECTION_COMMENT) {
        start_command(parser, line);
        if (at_line_end(parser))
            return;
        if (parser->section == SECTION_REQUIRE)
            parse_requirement(parser);
        else if (parser->section == SECTION_TEST)
            parse_command(parser);
        else
            fail_at_word(parser, "a section", parser->words);
    }
}

Script script_parse(Device *device, Bytes text)
{
    Job *job = device->job;
    if (strlen(text.data) != text.size)
        job_fail(job, "the script is not UTF-8 text: it has a NUL byte");
    for (char *at = text.data; (at = strchr(at, '\r')); at++)
        *at = at[1] == '\n' ? ' ' : '\n';
    Parser parser = {.job = job, .device = device, .rest = text.data, .next_line = 1};
    parser.last_link = &parser.script.steps;
    for (size_t i = 0; i < COUNT(parser.tolerance.amounts); i++)
        parser.tolerance.amounts[i] = default_tolerance;
    while (parser.rest)
        parse_line(&parser);
    job->line = 0;
    if (!parser.script.shader.data)
        job_fail(job, "the script has no [compute shader] section");
    return parser.script;
}
