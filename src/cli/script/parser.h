/* What the parts of the script parser share. The text is cut into lines and words in place. */
#ifndef CLI_SCRIPT_PARSER_H
#define CLI_SCRIPT_PARSER_H

#include "cli/script/script.h"

typedef enum {
    SECTION_NONE,
    SECTION_COMMENT,
    SECTION_REQUIRE,
    SECTION_SHADER,
    SECTION_BINARY,
    SECTION_VERTICES,
    SECTION_INDICES,
    SECTION_TEST
} Section;

typedef struct {
    Job *job;
    Script *script;
    Section section;
    ScriptShader *shader; /* that the section adds to */
    char *rest;           /* of the text; NULL at its end */
    unsigned next_line;   /* the number of its first line */
    char *words;          /* the rest of the current line */

    struct {
        ValueType type; /* of each number; `rows` counts those that a row gives */
        uint64_t alpha; /* if not 0, a fourth number that the format needs */
    } columns[LATHE_MAX_LOCATIONS];
    size_t vertex_capacity, index_capacity; /* in bytes */

    /* What later steps take over. */
    Step **last_link;
    Tolerance tolerance;
    Draw draw;
    double clear_colour[4], clear_depth;
} Parser;

/* ---- words.c ---- */

char *take_line(Parser *parser);

/* Joins the lines that end in a backslash, and drops a comment. */
void start_command(Parser *parser, char *line);

bool at_line_end(Parser *parser);
bool take_keyword(Parser *parser, const char *keyword);
_Noreturn void fail_at_word(Parser *parser, const char *wanted, const char *word);

/* `wanted` is for the message of a failure. */
char *take_word(Parser *parser, const char *wanted);
uint32_t take_size(Parser *parser, const char *wanted);
uint32_t take_count(Parser *parser, const char *wanted, uint32_t largest); /* from 1 */
double take_real(Parser *parser, const char *wanted);
uint64_t take_typed(Parser *parser, ValueType type);
ValueType take_type(Parser *parser, Layout layout);

/* The rest of the line, as a whole number of values of the step's type. */
void take_numbers(Parser *parser, Step *step);

/* [SET:]BINDING[.ELEMENT] */
Resource *take_resource(Parser *parser);

/* Relative to the script's folder. */
const char *take_path(Parser *parser);

/* ---- state.c ---- */

/* These return false, and take nothing, unless the next word names a field. */
bool take_pipeline_field(Parser *parser);
bool take_image_field(Parser *parser, lathe_image_view *view);
void parse_sampler(Parser *parser);
uint32_t take_topology(Parser *parser);

/* ---- The rest, each in the file of its subject ---- */

Step *add_step(Parser *parser, StepKind kind);
void parse_command(Parser *parser);
void parse_entry_point(Parser *parser, lathe_stage stage);

void take_image_format(Parser *parser, Image *image);
void parse_image(Parser *parser);
Image *take_attachment(Parser *parser);

void parse_vertex_line(Parser *parser);
void parse_indices(Parser *parser);

/* Returns false, and takes nothing, if the command is not about drawing. */
bool parse_drawing_command(Parser *parser);
void parse_pixel_probe(Parser *parser, bool relative);

/* Gives the attachments their common shape, once [require] is over. */
void finish_framebuffer(Parser *parser);

#endif
