/* Lays inputs and outputs out as ports, one for each scalar, and writes the outputs at the end.
 *
 * Until then an output is builder variables, so it can be read back and indexed like any other.
 */
#include "spirv/reader.h"

#include "spirv/expand.h"

enum { MAX_DISTANCES = 8, TRIANGLE_VERTICES = 3 };

void spirv_qualify(Qualifiers *qualifiers, const Decoration *decoration)
{
    switch (decoration->kind) {
    case SpvDecorationLocation:
        qualifiers->flags |= PORT_HAS_LOCATION;
        qualifiers->location = min_u32(decoration->operand, LATHE_MAX_LOCATIONS);
        break;
    case SpvDecorationBuiltIn:
        qualifiers->flags |= PORT_IS_BUILT_IN;
        qualifiers->built_in = decoration->operand;
        break;
    case SpvDecorationComponent: qualifiers->component = min_u32(decoration->operand, 4); break;
    case SpvDecorationIndex:
        qualifiers->flags |= decoration->operand ? PORT_IS_SECOND_COLOUR : 0;
        break;
    case SpvDecorationFlat: qualifiers->flags |= PORT_IS_FLAT; break;
    case SpvDecorationPerVertexKHR: qualifiers->flags |= PORT_IS_PER_VERTEX; break;
    case SpvDecorationInvariant: qualifiers->flags |= PORT_IS_INVARIANT; break;
    case SpvDecorationNoPerspective: qualifiers->interpolation |= IR_NO_PERSPECTIVE; break;
    case SpvDecorationCentroid: qualifiers->interpolation |= IR_AT_CENTROID; break;
    case SpvDecorationSample: qualifiers->interpolation |= IR_AT_SAMPLE; break;
    default: break;
    }
}

/* ---- Layout ---- */

typedef struct {
    Qualifiers next; /* a built-in counts its scalars in `component` */
    uint8_t vertex;
    bool is_output;
} Cursor;

static unsigned built_in_length(SpvBuiltIn built_in)
{
    switch (built_in) {
    case SpvBuiltInClipDistance:
    case SpvBuiltInCullDistance: return MAX_DISTANCES;
    case SpvBuiltInPosition:
    case SpvBuiltInFragCoord:
    case SpvBuiltInSampleMask:
    case SpvBuiltInSubgroupEqMask ... SpvBuiltInSubgroupLtMask: return 4;
    case SpvBuiltInNumWorkgroups ... SpvBuiltInGlobalInvocationId:
    case SpvBuiltInBaryCoordKHR:
    case SpvBuiltInBaryCoordNoPerspKHR: return 3;
    case SpvBuiltInPointCoord:
    case SpvBuiltInSamplePosition: return 2;
    default: return 1;
    }
}

static void check_built_in(Reader *r, const Qualifiers *at, const Type *type)
{
    SpvBuiltIn built_in = at->built_in;
    bool is_boolean = built_in == SpvBuiltInFrontFacing || built_in == SpvBuiltInHelperInvocation ||
                      built_in == SpvBuiltInFullyCoveredEXT;
    bool may_be_wide = type->kind == TYPE_INT && r->shader->stage == LATHE_STAGE_COMPUTE;
    bool is_mask = built_in >= SpvBuiltInSubgroupEqMask && built_in <= SpvBuiltInSubgroupLtMask;
    if (at->component + type->length > built_in_length(built_in) ||
        is_boolean != (type->kind == TYPE_BOOL) || (type->bits == 64 && (!may_be_wide || is_mask)))
        INVALID(r, "built-in %s has the wrong type", spirv_name(r, "BuiltIn", built_in));
    if (built_in == SpvBuiltInSampleId || built_in == SpvBuiltInSamplePosition)
        r->shader->interface.per_sample |= r->shader->stage == LATHE_STAGE_FRAGMENT;
}

static void check_location(Reader *r, const Cursor *cursor, const Type *type, unsigned words)
{
    const Qualifiers *at = &cursor->next;
    bool is_colour = cursor->is_output && r->shader->stage == LATHE_STAGE_FRAGMENT;
    unsigned limit = !is_colour                          ? LATHE_MAX_LOCATIONS
                     : at->flags & PORT_IS_SECOND_COLOUR ? 1
                                                         : LATHE_MAX_COLOURS;
    if (r->shader->stage == LATHE_STAGE_COMPUTE)
        INVALID(r, "an input of a compute shader is not a built-in");
    if (!(at->flags & PORT_HAS_LOCATION))
        INVALID(r, "an input or an output has no Location");
    if (type->kind == TYPE_BOOL || (is_colour && type->bits == 64))
        INVALID(r, "an input or an output has a type that it cannot have");
    if (at->component && (at->component + words > 4 || (type->bits == 64 && at->component % 2)))
        INVALID(r, "an input or an output does not fit at component %u", at->component);
    if (at->location + divide_up(words, 4) > limit)
        OVER_LIMIT(r, "an input or an output goes past location %u", limit - 1);
}

/* Attributes and colours have formats, which follow from their declarations. */
static void note_format(Reader *r, const Cursor *cursor, const Port *port)
{
    IrInterface *interface = &r->shader->interface;
    const Qualifiers *at = &port->qualifiers;
    if (cursor->is_output != (r->shader->stage == LATHE_STAGE_FRAGMENT))
        return;
    interface->numbers[at->location] = port->bits == 64           ? IR_NUMBER_UINT
                                       : port->kind == TYPE_FLOAT ? IR_NUMBER_FLOAT
                                       : port->is_signed          ? IR_NUMBER_SINT
                                                                  : IR_NUMBER_UINT;
    uint8_t *components = &interface->attribute_components[at->location];
    if (!cursor->is_output)
        *components = max_u32(*components, at->component + divide_up(port->bits, 32));
}

static void add_leaf(Reader *r, Cursor *cursor, const Type *type)
{
    Qualifiers *at = &cursor->next;
    bool is_built_in = at->flags & PORT_IS_BUILT_IN;
    unsigned step = type->bits == 64 && !is_built_in ? 2 : 1;
    if (is_built_in)
        check_built_in(r, at, type);
    else
        check_location(r, cursor, type, step * type->length);
    if (at->interpolation & IR_AT_SAMPLE) {
        at->interpolation &= ~IR_AT_CENTROID;
        r->shader->interface.per_sample |=
            !cursor->is_output && r->shader->stage == LATHE_STAGE_FRAGMENT;
    }
    /* Other shaders must get the same bits, whatever else they compute. */
    if (cursor->is_output && at->flags & PORT_IS_INVARIANT)
        r->float_flags = IR_EXACT;
    Port port = {*at, type->kind, type->bits, type->is_signed, cursor->vertex, r->current.at, {0}};
    for (unsigned i = 0; i < type->length; i++, port.qualifiers.component += step) {
        if (!is_built_in) {
            port.qualifiers.location += port.qualifiers.component / 4;
            port.qualifiers.component %= 4;
            note_format(r, cursor, &port);
        }
        *LIST_ADD(r->context, r->ports) = port;
    }
    if (is_built_in)
        at->component = port.qualifiers.component;
    else
        at->location = port.qualifiers.location + 1;
}

static void add_ports(Reader *r, Cursor *cursor, const Type *type);

/* A member without a Location follows the one before it. */
static void add_member(Reader *r, Cursor *cursor, const Member *member)
{
    Qualifiers outer = cursor->next;
    Qualifiers *at = &cursor->next;
    *at = member->qualifiers;
    if (!(at->flags & PORT_HAS_LOCATION))
        at->location = outer.location;
    at->flags |= outer.flags & ~PORT_IS_BUILT_IN;
    at->interpolation |= outer.interpolation;
    add_ports(r, cursor, member->type);
    outer.location = at->location;
    outer.flags |= at->flags & PORT_HAS_LOCATION;
    *at = outer;
}

/* The vertices share their locations. */
static void add_vertices(Reader *r, Cursor *cursor, const Type *array)
{
    if (array->length > TRIANGLE_VERTICES)
        INVALID(r, "a per-vertex input has more than %d elements", TRIANGLE_VERTICES);
    Qualifiers start = cursor->next;
    for (unsigned vertex = 0; vertex < array->length; vertex++) {
        cursor->next = start;
        cursor->vertex = vertex;
        add_ports(r, cursor, array->element);
    }
    cursor->vertex = TRIANGLE_VERTICES;
}

static void add_ports(Reader *r, Cursor *cursor, const Type *type)
{
    spirv_spend(r, 1 + type->length);
    if (type->kind <= TYPE_FLOAT || (type->kind == TYPE_POINTER && type->bits == 64)) {
        add_leaf(r, cursor, type);
    } else if (type->kind < TYPE_MATRIX || type_scalars(type) == UNSIZED) {
        INVALID(r, "an input or an output has a type that it cannot have");
    } else if (type->kind == TYPE_STRUCT) {
        for (uint32_t i = 0; i < type->length; i++)
            add_member(r, cursor, &type->members[i]);
    } else if (cursor->next.flags & PORT_IS_PER_VERTEX && cursor->vertex == TRIANGLE_VERTICES) {
        add_vertices(r, cursor, type);
    } else {
        for (uint32_t i = 0; i < type->length; i++)
            add_ports(r, cursor, type->element);
    }
}

uint32_t spirv_add_ports(Reader *r, const Variable *variable)
{
    Cursor cursor = {.vertex = TRIANGLE_VERTICES,
                     .is_output = variable->storage == SpvStorageClassOutput};
    if (cursor.is_output && r->shader->stage == LATHE_STAGE_COMPUTE)
        spirv_wrong_stage(r, "an output");
    for (uint32_t at = variable->id->decorations; at; at = r->decorations.items[at - 1].next)
        spirv_qualify(&cursor.next, &r->decorations.items[at - 1]);
    const Type *type = variable->id->type->element;
    if (type_scalars(type) > MAX_VALUE_SCALARS)
        spirv_refuse_value(r, type);
    /* A block of per-vertex members is indexed by the vertex first. */
    const Type *block = type_innermost(type);
    if (block != type && block->members && block->length)
        cursor.next.flags |= block->members[0].qualifiers.flags & PORT_IS_PER_VERTEX;
    uint32_t first = r->ports.count;
    add_ports(r, &cursor, type);
    return first;
}

/* ---- Outputs ---- */

typedef struct {
    uint64_t ports; /* those that are written; the words of the others are not set */
    IrRef words[IR_PORT_COUNT][4];
} Outputs;

static IrPort built_in_port(Reader *r, SpvBuiltIn built_in)
{
    bool is_vertex = r->shader->stage == LATHE_STAGE_VERTEX;
    unsigned port = 0;
    switch (built_in) {
    case SpvBuiltInPosition: port = IR_PORT_POSITION; break;
    case SpvBuiltInPointSize: port = IR_PORT_POINT_SIZE; break;
    case SpvBuiltInLayer: port = IR_PORT_LAYER; break;
    case SpvBuiltInViewportIndex: port = LATHE_VARYING_VIEWPORT; break;
    case SpvBuiltInClipDistance: port = LATHE_VARYING_CLIP_DISTANCES; break;
    case SpvBuiltInCullDistance: port = LATHE_VARYING_CULL_DISTANCES; break;
    case SpvBuiltInFragDepth: port = IR_PORT_DEPTH; break;
    case SpvBuiltInFragStencilRefEXT: port = IR_PORT_STENCIL; break;
    case SpvBuiltInSampleMask: port = IR_PORT_SAMPLE_MASK; break;
    default: break;
    }
    if (!port || is_vertex != (port < IR_PORT_SECOND_COLOUR))
        UNSUPPORTED(r, "built-in %s is not supported as an output of this stage",
                    spirv_name(r, "BuiltIn", built_in));
    return port;
}

static void set_word(Reader *r, Outputs *outputs, unsigned place, IrRef word)
{
    IrRef *words = outputs->words[place / 4];
    if (!(outputs->ports >> place / 4 & 1))
        words[0] = words[1] = words[2] = words[3] = ir_pool_undef(r->shader, 32);
    outputs->ports |= 1ULL << place / 4;
    words[place % 4] = word;
}

static void set_output(Reader *r, Outputs *outputs, const Port *port, IrRef value)
{
    IrBuilder *b = &r->builder;
    const Qualifiers *at = &port->qualifiers;
    unsigned place = 4 * at->location + at->component;
    if (at->flags & PORT_IS_BUILT_IN) {
        IrInterface *interface = &r->shader->interface;
        spirv_seek(r, port->at);
        place = 4 * built_in_port(r, at->built_in) + at->component;
        if (at->built_in == SpvBuiltInClipDistance)
            interface->clip_distances = max_u32(interface->clip_distances, at->component + 1);
        if (at->built_in == SpvBuiltInCullDistance)
            interface->cull_distances = max_u32(interface->cull_distances, at->component + 1);
        if (at->built_in == SpvBuiltInSampleMask && at->component)
            return;
    } else if (at->flags & PORT_IS_SECOND_COLOUR && r->shader->stage == LATHE_STAGE_FRAGMENT) {
        place = 4 * IR_PORT_SECOND_COLOUR + at->component;
    }
    if (port->bits == 64) {
        set_word(r, outputs, place, ir_convert(b, IR_TRUNC, 32, value));
        set_word(r, outputs, place + 1, ir_op1(b, IR_HIGH_HALF, value));
    } else {
        set_word(r, outputs, place, number_resize(b, value, 32, port->kind, port->is_signed));
    }
}

void spirv_write_outputs(Reader *r)
{
    IrBuilder *b = &r->builder;
    Outputs outputs;
    outputs.ports = 0;
    for (uint32_t i = 0; i < r->output_count && b->reachable; i++) {
        IrRef value = ir_read(b, i);
        if (ir_def(b, value)->op != IR_UNDEF)
            set_output(r, &outputs, &r->ports.items[i], value);
    }
    if (r->shader->interface.clip_distances + r->shader->interface.cull_distances > MAX_DISTANCES)
        OVER_LIMIT(r, "the shader writes more than %d clip and cull distances", MAX_DISTANCES);
    for (uint64_t left = outputs.ports; left; left &= left - 1) {
        IrInstr output = {.op = IR_OUTPUT, .source_count = 4, .port = lowest_bit(left)};
        memcpy(output.src, outputs.words[output.port], sizeof output.src);
        ir_emit(b, &output);
    }
}
