/* The sections [vertex data] and [indices]. A row holds the numbers that are stored, so 255 for a
 * normalised byte of 1.0, and one number for a packed format. */
#include <ctype.h>
#include <string.h>

#include "cli/script/parser.h"

enum { COLUMN_ALIGNMENT = 4, MAX_FORMAT_NAME = 48 };

/* Of a name such as R16G16_SNORM. Returns false if it is not of that form. */
static bool stored_type(const char *name, ValueType *type)
{
    *type = (ValueType){NUMBER_UNSIGNED, sizeof(uint32_t), 1, 1, 0};
    if (strstr(name, "_PACK32"))
        return true;
    uint32_t bits = 0;
    for (type->rows = 0; isupper((unsigned char)*name); type->rows++) {
        name++;
        if (!take_number(&name, 64, &bits))
            return false;
    }
    type->bytes = bits / 8;
    if (strcmp(name, "_SFLOAT") == 0)
        type->kind = NUMBER_FLOAT;
    else if (take_prefix(&name, "_S") && strcmp(name, "RGB") != 0)
        type->kind = NUMBER_SIGNED;
    return type->rows >= 1 && type->rows <= 4 && bits >= 8 && (bits & (bits - 1)) == 0;
}

static void spell_format(char *name, ValueType type, const char *channels, const char *suffix)
{
    for (uint32_t i = 0; i < type.rows; i++)
        name += sprintf(name, "%c%u", channels[i], 8 * type.bytes);
    sprintf(name, "%.10s", suffix);
}

/* Piglit's form, such as "ushort/vec2": the stored type, and the type in the shader. */
static bool spell_gl_format(char *name, const char *stored, const char *glsl)
{
    static const char *const stored_types[] = {"byte", "ubyte", "short", "ushort", "int",
                                               "uint", "half",  "float", "double"};
    static const uint8_t sizes[] = {1, 1, 2, 2, 4, 4, 2, 4, 8};
    enum { FIRST_FLOAT = 6 };
    ValueType type;
    for (size_t i = 0; i < COUNT(stored_types); i++)
        if (strcmp(stored, stored_types[i]) == 0 && value_type_parse(glsl, LAYOUT_STD430, &type)) {
            type.bytes = sizes[i];
            spell_format(name, type, "RGBA",
                         i >= FIRST_FLOAT ? "_SFLOAT"
                         : i % 2          ? "_UINT"
                                          : "_SINT");
            return true;
        }
    return false;
}

/* GPUs fetch no three channels of less than 32 bits, so these get a fourth. Returns its bits. */
static uint64_t add_alpha(char *name, ValueType type)
{
    char suffix[MAX_FORMAT_NAME];
    snprintf(suffix, sizeof suffix, "%s", strchrnul(name, '_'));
    type.rows++;
    spell_format(name, type, *name == 'B' ? "BGRA" : "RGBA", suffix);
    uint32_t format = lathe_format_named(name);
    lathe_texel opaque = {.f[3] = 1};
    if (lathe_format_is_integer(format))
        opaque.u[3] = 1;
    uint64_t bits = 0;
    lathe_format_pack(format, &opaque, &bits);
    return bits >> 3 * 8 * type.bytes;
}

static void add_column(Parser *parser, lathe_attribute column, ValueType type, uint64_t alpha)
{
    Vertices *vertices = &parser->script->vertices;
    bool is_free = column.location < LATHE_MAX_LOCATIONS;
    for (uint32_t i = 0; i < vertices->column_count; i++)
        is_free &= vertices->columns[i].location != column.location;
    if (!is_free)
        job_fail(parser->job, "location %u is taken or out of range", column.location);
    column.offset = vertices->stride;
    parser->columns[vertices->column_count].type = type;
    parser->columns[vertices->column_count].alpha = alpha;
    vertices->columns[vertices->column_count++] = column;
    vertices->stride += (type.rows + (alpha != 0)) * type.bytes + COLUMN_ALIGNMENT - 1;
    vertices->stride -= vertices->stride % COLUMN_ALIGNMENT;
}

/* 64-bit numbers are fetched as words, two numbers to a location. */
static void add_wide_column(Parser *parser, lathe_attribute column, ValueType type)
{
    for (uint32_t left = type.rows; left; left -= type.rows, column.location++) {
        type.rows = left > 1 ? 2 : 1;
        column.format = lathe_format_named(left > 1 ? "R32G32B32A32_UINT" : "R32G32_UINT");
        add_column(parser, column, type, 0);
    }
}

/* LOCATION/FORMAT or LOCATION/STORED/GLSL, and then perhaps /instance. */
static void parse_column(Parser *parser)
{
    static const char wanted[] = "a column such as 0/R32G32_SFLOAT";
    const char *word = take_word(parser, wanted), *text = word;
    lathe_attribute column = {0};
    if (!take_number(&text, LATHE_MAX_LOCATIONS - 1, &column.location) ||
        !take_character(&text, '/'))
        fail_at_word(parser, wanted, word);

    char given[MAX_FORMAT_NAME], name[MAX_FORMAT_NAME];
    snprintf(given, sizeof given, "%s", text);
    char *last = strrchr(given, '/');
    column.per_instance = last && strcmp(last, "/instance") == 0;
    if (column.per_instance)
        *last = '\0';
    char *glsl = given;
    strcpy(name, strsep(&glsl, "/"));
    ValueType type;
    if ((glsl && !spell_gl_format(name, given, glsl)) || !stored_type(name, &type))
        fail_at_word(parser, wanted, word);
    uint64_t alpha = type.rows == 3 && type.bytes < sizeof(uint32_t) ? add_alpha(name, type) : 0;
    if (type.bytes == sizeof(uint64_t)) {
        add_wide_column(parser, column, type);
        return;
    }
    column.format = lathe_format_named(name);
    if (!column.format)
        fail_at_word(parser, "a format that the simulator knows", word);
    add_column(parser, column, type, alpha);
}

static uint64_t take_stored(Parser *parser, ValueType type)
{
    if (type.kind != NUMBER_FLOAT || type.bytes != sizeof(uint16_t))
        return take_typed(parser, type);
    if (!at_line_end(parser) && strncmp(parser->words, "0x", 2) == 0)
        return take_typed(parser, type);
    uint64_t half = 0;
    lathe_texel texel = {.f[0] = (float)take_real(parser, "a number")};
    lathe_format_pack(lathe_format_named("R16_SFLOAT"), &texel, &half);
    return half;
}

static char *add_row(Parser *parser)
{
    Vertices *vertices = &parser->script->vertices;
    Bytes *bytes = &vertices->buffer.bytes;
    if (bytes->size + vertices->stride > MAX_RESOURCE_BYTES)
        job_fail(parser->job, "the vertex data holds at most %d bytes", MAX_RESOURCE_BYTES);
    bytes->data = job_grow(parser->job, bytes->data, &parser->vertex_capacity,
                           bytes->size + vertices->stride);
    bytes->size += vertices->stride;
    return bytes->data + bytes->size - vertices->stride;
}

void parse_vertex_line(Parser *parser)
{
    const Vertices *vertices = &parser->script->vertices;
    if (!vertices->column_count) {
        while (!at_line_end(parser))
            parse_column(parser);
        return;
    }
    char *row = add_row(parser);
    for (uint32_t i = 0; i < vertices->column_count; i++) {
        ValueType type = parser->columns[i].type;
        char *into = row + vertices->columns[i].offset;
        for (uint32_t k = 0; k < type.rows; k++, into += type.bytes)
            memcpy(into, &(uint64_t){take_stored(parser, type)}, type.bytes);
        if (parser->columns[i].alpha)
            memcpy(into, &parser->columns[i].alpha, type.bytes);
    }
}

void parse_indices(Parser *parser)
{
    Script *script = parser->script;
    while (!at_line_end(parser)) {
        script->indices = job_grow(parser->job, script->indices, &parser->index_capacity,
                                   (script->index_count + 1) * sizeof(uint32_t));
        script->indices[script->index_count++] = take_size(parser, "an index");
    }
}
