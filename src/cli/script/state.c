/* Fields of pipelines, samplers and images, under Vulkan's names. */
#include <string.h>

#include "cli/script/parser.h"

/* A value may be written with or without the prefix, in either case. */
typedef struct {
    const char *what, *prefix;
    const char *names[20];
} Enumeration;

// clang-format off
static const Enumeration
    booleans = {"true or false", "VK_", {"FALSE", "TRUE"}},
    topologies = {"a topology", "VK_PRIMITIVE_TOPOLOGY_",
        {"POINT_LIST", "LINE_LIST", "LINE_STRIP", "TRIANGLE_LIST", "TRIANGLE_STRIP", "TRIANGLE_FAN"}},
    gl_topologies = {"a topology", "GL_",
        {"POINTS", "LINES", "LINE_STRIP", "TRIANGLES", "TRIANGLE_STRIP", "TRIANGLE_FAN"}},
    cull_modes = {"a cull mode", "VK_CULL_MODE_", {"NONE", "FRONT", "BACK", "FRONT_AND_BACK"}},
    windings = {"a winding", "VK_FRONT_FACE_", {"COUNTER_CLOCKWISE", "CLOCKWISE"}},
    comparisons = {"a comparison", "VK_COMPARE_OP_",
        {"NEVER", "LESS", "EQUAL", "LESS_OR_EQUAL", "GREATER", "NOT_EQUAL", "GREATER_OR_EQUAL",
         "ALWAYS"}},
    blend_factors = {"a blend factor", "VK_BLEND_FACTOR_",
        {"ZERO", "ONE", "SRC_COLOR", "ONE_MINUS_SRC_COLOR", "DST_COLOR", "ONE_MINUS_DST_COLOR",
         "SRC_ALPHA", "ONE_MINUS_SRC_ALPHA", "DST_ALPHA", "ONE_MINUS_DST_ALPHA", "CONSTANT_COLOR",
         "ONE_MINUS_CONSTANT_COLOR", "CONSTANT_ALPHA", "ONE_MINUS_CONSTANT_ALPHA",
         "SRC_ALPHA_SATURATE", "SRC1_COLOR", "ONE_MINUS_SRC1_COLOR", "SRC1_ALPHA",
         "ONE_MINUS_SRC1_ALPHA"}},
    blend_ops = {"a blend operation", "VK_BLEND_OP_",
        {"ADD", "SUBTRACT", "REVERSE_SUBTRACT", "MIN", "MAX"}},
    components = {"colour components", "VK_COLOR_COMPONENT_",
        {"0", "R", "G", [4] = "B", [8] = "A"}},
    filters = {"a filter", "VK_FILTER_", {"NEAREST", "LINEAR"}},
    mipmap_modes = {"a mipmap mode", "VK_SAMPLER_MIPMAP_MODE_", {"NEAREST", "LINEAR"}},
    address_modes = {"an address mode", "VK_SAMPLER_ADDRESS_MODE_",
        {"REPEAT", "MIRRORED_REPEAT", "CLAMP_TO_EDGE", "CLAMP_TO_BORDER", "MIRROR_CLAMP_TO_EDGE"}},
    borders = {"a border colour", "VK_BORDER_COLOR_",
        {"FLOAT_TRANSPARENT_BLACK", "INT_TRANSPARENT_BLACK", "FLOAT_OPAQUE_BLACK",
         "INT_OPAQUE_BLACK", "FLOAT_OPAQUE_WHITE", "INT_OPAQUE_WHITE"}},
    image_types = {"an image type", "VK_IMAGE_VIEW_TYPE_",
        {"1D", "2D", "3D", "CUBE", "1D_ARRAY", "2D_ARRAY", "CUBE_ARRAY"}},
    swizzles = {"a swizzle", "VK_COMPONENT_SWIZZLE_",
        {"IDENTITY", "ZERO", "ONE", "R", "G", "B", "A"}};
// clang-format on

typedef enum {
    FIELD_NUMBERS,
    FIELD_REALS,
    FIELD_BOOLEAN,
    FIELD_NAMES,
    FIELD_NAME,
    FIELD_FLAGS
} FieldKind;

/* It covers `count` members in a row. FIELD_NAME gives one value to them all. */
typedef struct {
    const char *name;
    size_t offset;
    FieldKind kind;
    uint32_t count;
    const Enumeration *values;
} Field;

#define DRAW(member) offsetof(Draw, member)
static const Field pipeline_fields[] = {
    {"cullMode", DRAW(state.cull_mode), FIELD_FLAGS, 1, &cull_modes},
    {"frontFace", DRAW(state.front_face), FIELD_NAME, 1, &windings},
    {"viewport", DRAW(state.viewport), FIELD_REALS, 6, NULL},
    {"firstInstance", DRAW(state.first_instance), FIELD_NUMBERS, 1, NULL},
    {"vertexOffset", DRAW(state.first_vertex), FIELD_NUMBERS, 1, NULL},
    {"depthTestEnable", DRAW(tests_depth), FIELD_BOOLEAN, 1, &booleans},
    {"depthWriteEnable", DRAW(state.depth.writes), FIELD_BOOLEAN, 1, &booleans},
    {"depthCompareOp", DRAW(state.depth.compare_op), FIELD_NAME, 1, &comparisons},
    {"blendEnable", DRAW(state.colors[0].blends), FIELD_BOOLEAN, 1, &booleans},
    {"srcColorBlendFactor", DRAW(state.colors[0].color.source), FIELD_NAME, 1, &blend_factors},
    {"dstColorBlendFactor", DRAW(state.colors[0].color.destination), FIELD_NAME, 1, &blend_factors},
    {"colorBlendOp", DRAW(state.colors[0].color.op), FIELD_NAME, 1, &blend_ops},
    {"srcAlphaBlendFactor", DRAW(state.colors[0].alpha.source), FIELD_NAME, 1, &blend_factors},
    {"dstAlphaBlendFactor", DRAW(state.colors[0].alpha.destination), FIELD_NAME, 1, &blend_factors},
    {"alphaBlendOp", DRAW(state.colors[0].alpha.op), FIELD_NAME, 1, &blend_ops},
    {"blendConstants", DRAW(state.blend_constants), FIELD_REALS, 4, NULL},
    {"colorWriteMask", DRAW(write_mask), FIELD_FLAGS, 1, &components},
    {0},
};

#define SAMPLER(member) offsetof(lathe_sampler, member)
static const Field sampler_fields[] = {
    {"filter", SAMPLER(mag_filter), FIELD_NAME, 3, &filters},
    {"magFilter", SAMPLER(mag_filter), FIELD_NAME, 1, &filters},
    {"minFilter", SAMPLER(min_filter), FIELD_NAME, 1, &filters},
    {"mipmapMode", SAMPLER(mipmap_mode), FIELD_NAME, 1, &mipmap_modes},
    {"addressMode", SAMPLER(address_modes), FIELD_NAME, 3, &address_modes},
    {"addressModeU", SAMPLER(address_modes[0]), FIELD_NAME, 1, &address_modes},
    {"addressModeV", SAMPLER(address_modes[1]), FIELD_NAME, 1, &address_modes},
    {"addressModeW", SAMPLER(address_modes[2]), FIELD_NAME, 1, &address_modes},
    {"mipLodBias", SAMPLER(lod_bias), FIELD_REALS, 1, NULL},
    {"minLod", SAMPLER(min_lod), FIELD_REALS, 1, NULL},
    {"maxLod", SAMPLER(max_lod), FIELD_REALS, 1, NULL},
    {"compareOp", SAMPLER(compare_op), FIELD_NAME, 1, &comparisons},
    {"borderColor", SAMPLER(border_color), FIELD_NAME, 1, &borders},
    {"unnormalizedCoordinates", SAMPLER(unnormalized_coordinates), FIELD_BOOLEAN, 1, &booleans},
    {0},
};

#define VIEW(member) offsetof(lathe_image_view, member)
static const Field image_fields[] = {
    {"type", VIEW(image.type), FIELD_NAME, 1, &image_types},
    {"components", VIEW(components), FIELD_NAMES, 4, &swizzles},
    {"baseMipLevel", VIEW(first_level), FIELD_NUMBERS, 1, NULL},
    {"levelCount", VIEW(level_count), FIELD_NUMBERS, 1, NULL},
    {"baseArrayLayer", VIEW(first_layer), FIELD_NUMBERS, 1, NULL},
    {"layerCount", VIEW(layer_count), FIELD_NUMBERS, 1, NULL},
    {0},
};

/* Also takes the value's number, and its name with "_BIT" after it. */
static bool find_value(const Enumeration *values, const char *word, uint32_t *value)
{
    take_prefix(&word, values->prefix);
    for (*value = 0; *value < COUNT(values->names); ++*value) {
        const char *name = values->names[*value], *digits = word;
        uint32_t number;
        if (name && strncasecmp(word, name, strlen(name)) == 0 &&
            (!word[strlen(name)] || strcasecmp(word + strlen(name), "_BIT") == 0))
            return true;
        if (name && take_number(&digits, UINT32_MAX, &number) && !*digits && number == *value)
            return true;
    }
    return false;
}

static uint32_t value_of(Parser *parser, const Enumeration *values, const char *word)
{
    uint32_t value;
    if (!find_value(values, word, &value))
        fail_at_word(parser, values->what, word);
    return value;
}

static uint32_t take_value(Parser *parser, const Enumeration *values)
{
    return value_of(parser, values, take_word(parser, values->what));
}

static uint32_t take_flags(Parser *parser, const Enumeration *values)
{
    for (char *bar = parser->words; (bar = strchr(bar, '|'));)
        *bar = ' ';
    uint32_t flags = take_value(parser, values);
    while (!at_line_end(parser))
        flags |= take_value(parser, values);
    return flags;
}

static bool take_field(Parser *parser, const Field *field, void *structure)
{
    while (field->name && !take_keyword(parser, field->name))
        field++;
    if (!field->name)
        return false;
    void *member = (char *)structure + field->offset;
    uint32_t *numbers = member;
    for (uint32_t i = 0; i < field->count; i++)
        switch (field->kind) {
        case FIELD_NUMBERS: numbers[i] = take_size(parser, "a number"); break;
        case FIELD_REALS: ((float *)member)[i] = (float)take_real(parser, "a number"); break;
        case FIELD_BOOLEAN: *(bool *)member = take_value(parser, field->values); break;
        case FIELD_NAMES: numbers[i] = take_value(parser, field->values); break;
        case FIELD_NAME: numbers[i] = i ? numbers[0] : take_value(parser, field->values); break;
        case FIELD_FLAGS: numbers[i] = take_flags(parser, field->values); break;
        }
    return true;
}

bool take_pipeline_field(Parser *parser)
{
    return take_field(parser, pipeline_fields, &parser->draw);
}

bool take_image_field(Parser *parser, lathe_image_view *view)
{
    return take_field(parser, image_fields, view);
}

void parse_sampler(Parser *parser)
{
    Resource *resource = take_resource(parser);
    if (resource->sampler)
        job_fail(parser->job, "the binding already has a sampler");
    lathe_sampler *sampler = job_allocate(parser->job, 1, sizeof *sampler);
    *sampler = resource_sampler(resource);
    resource->sampler = sampler;
    while (!at_line_end(parser))
        if (!take_field(parser, sampler_fields, sampler))
            fail_at_word(parser, "a field of a sampler", take_word(parser, "a field"));
}

uint32_t take_topology(Parser *parser)
{
    const char *word = take_word(parser, topologies.what);
    uint32_t topology;
    return find_value(&gl_topologies, word, &topology) ? topology
                                                       : value_of(parser, &topologies, word);
}
