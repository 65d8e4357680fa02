/* The inputs of a fragment shader, which stay where the payload has them. */
#include "intel/select/stage.h"

/* Bytes of the thread's header: the samples of the quads, two words about the primitive, and x and
 * y of each quad. */
enum {
    SAMPLES = INTEL_REGISTER_SIZE,
    FACING = SAMPLES + 4,
    LAYER = FACING + 2,
    QUADS = SAMPLES + 8
};
enum { FLOAT_HALF = 0x3f000000, FLOAT_SIXTEENTH = 0x3d800000 };

/* An element for each lane, among the pixels' own data. */
static Operand pixel_data(const Selector *s, uint32_t byte, IntelType type, unsigned stride)
{
    Operand data = row_at(byte, type, stride);
    data.immediate = s->stage->payload.half_size * INTEL_REGISTER_SIZE;
    return data;
}

static Operand pixel_dwords(const Selector *s, unsigned number)
{
    return pixel_data(s, number * INTEL_REGISTER_SIZE, INTEL_F, 1);
}

/* ---- The start ---- */

/* Sixteen lanes get their two weights in turns of eight. The middle registers change places. */
static void sort_barycentrics(Selector *s, unsigned first)
{
    xe_begin(s, MIR_HAS_EFFECT | MIR_IS_FENCE);
    Operand spare = row_at(xe_staging(s, 1), INTEL_F, 1);
    for (unsigned half = 0; half < s->width / 16; half++, first += s->stage->payload.half_size) {
        Operand ring[] = {spare, register_at(first + 1, INTEL_F), register_at(first + 2, INTEL_F)};
        for (unsigned i = 0; i < 3; i++)
            xe_add_unmasked(s, 8, INTEL_MOV, ring[i], ring[(i + 1) % 3], no_operand());
    }
}

/* Each quad gets four words of x, and then four of y. */
static void find_pixels(Selector *s, unsigned axes)
{
    Operand *coordinates = s->stage->coordinates;
    xe_begin(s, 0);
    for (unsigned axis = 0; axis < 2; axis++)
        if (axes >> axis & 1)
            coordinates[axis] = xe_define(s, MIR_VECTOR, 1, 0, INTEL_F);
    uint32_t words = xe_staging(s, s->width / 8);
    for (unsigned half = 0; half < divide_up(s->width, 16); half++)
        xe_add_unmasked(
            s, 2 * s->piece, INTEL_ADD, row_at(words + half * 2 * INTEL_REGISTER_SIZE, INTEL_UW, 1),
            with_region(element_at(QUADS + half * INTEL_REGISTER_SIZE, INTEL_UW), 1, 4, 0),
            immediate(INTEL_V, 0x11001010));
    for (unsigned axis = 0; axis < 2; axis++)
        if (axes >> axis & 1)
            xe_add(s, INTEL_MOV, coordinates[axis],
                   with_region(element_at(words + 8 * axis, INTEL_UW), 8, 4, 1), no_operand(),
                   no_operand());
}

void xe_begin_fragment(Selector *s)
{
    IntelProgram *program = s->program;
    IntelPixelPayload *payload = &s->stage->payload;
    if (survey_of(s)->varyings_at_vertices)
        context_fail(program->context, LATHE_UNSUPPORTED,
                     "PerVertexKHR inputs are not supported on Intel");
    xe_describe_fragment(program, payload);
    program->payload_registers = program->lasting_registers = payload->end;
    s->push_start = payload->pushed * INTEL_REGISTER_SIZE;
    for (unsigned kind = 0; kind < INTEL_BARYCENTRIC_KINDS && s->width > 8; kind++)
        if (payload->barycentrics[kind])
            sort_barycentrics(s, payload->barycentrics[kind]);
    xe_prepare_quads(s);
    if (survey_of(s)->frag_coords & 3)
        find_pixels(s, survey_of(s)->frag_coords);
}

/* ---- Varyings ---- */

static Operand weight(const Selector *s, IrRef interpolation, unsigned vertex)
{
    unsigned kind = xe_barycentric_kind(constant_value(s, interpolation));
    return pixel_dwords(s, s->stage->payload.barycentrics[kind] +
                               (vertex - 1) * intel_unit(s->program));
}

static Operand read_varying(Selector *s, const IrInstr *instr)
{
    enum { VIEWPORT_SHIFT = 27, VIEWPORTS = 16 };
    uint64_t place = constant_value(s, instr->src[0]);
    if (place / 4 == LATHE_VARYING_VIEWPORT)
        return xe_alu2(
            s, INTEL_AND, INTEL_UD,
            xe_alu2(s, INTEL_SHR, INTEL_UD, element_at(FACING, INTEL_UD), dword(VIEWPORT_SHIFT)),
            dword(VIEWPORTS - 1));
    uint32_t plane = xe_find_plane(&s->stage->payload, place);
    Operand value = element_at(plane + 12, INTEL_F);
    for (unsigned vertex = 2; vertex && instr->op == IR_INTERPOLATE; vertex--)
        value = xe_alu3(s, INTEL_MAD, INTEL_F, value, element_at(plane + 4 * (vertex - 1), INTEL_F),
                        weight(s, instr->src[1], vertex));
    return value;
}

/* ---- Built-in values ---- */

static Operand frag_coord(Selector *s, unsigned component)
{
    const IntelPixelPayload *payload = &s->stage->payload;
    if (component == 2)
        return pixel_dwords(s, payload->depth);
    if (component == 3)
        return xe_math(s, INTEL_INV, pixel_dwords(s, payload->w), no_operand());
    Operand corner = s->stage->coordinates[component];
    if (!payload->offsets)
        return xe_alu2(s, INTEL_ADD, INTEL_F, corner, immediate(INTEL_F, FLOAT_HALF));
    Operand sixteenths =
        xe_alu1(s, INTEL_MOV, INTEL_F,
                pixel_data(s, payload->offsets * INTEL_REGISTER_SIZE + component, INTEL_UB, 2));
    return xe_alu3(s, INTEL_MAD, INTEL_F, corner, sixteenths, immediate(INTEL_F, FLOAT_SIXTEENTH));
}

/* Each quad has four bits. SIMD32 has only one sample, so its first word serves all its quads. */
static Operand sample_id(Selector *s)
{
    Operand shift = xe_alu2(s, INTEL_AND, INTEL_UD, xe_lane_ids(), dword(12));
    Operand shifted = xe_alu2(s, INTEL_SHR, INTEL_UD, element_at(SAMPLES, INTEL_UD), shift);
    return xe_alu2(s, INTEL_AND, INTEL_UD, shifted, dword(15));
}

static Operand read_built_in(Selector *s, const IrInstr *instr)
{
    enum { LAYERS = 2048 };
    switch (instr->op) {
    case IR_FRAG_COORD: return frag_coord(s, constant_value(s, instr->src[0]));
    case IR_SAMPLE_ID: return sample_id(s);
    case IR_SAMPLE_MASK: return pixel_dwords(s, s->stage->payload.coverage);
    case IR_LAYER:
        return xe_alu2(s, INTEL_AND, INTEL_UD, element_at(LAYER, INTEL_UW), dword(LAYERS - 1));
    case IR_BARYCENTRIC:
        return weight(s, instr->src[1], constant_value(s, instr->src[0]) == 2 ? 2 : 1);
    default: return dword(0); /* the shading rate: the commands never ask for coarse pixels */
    }
}

void xe_select_fragment_input(Selector *s, const IrInstr *instr)
{
    if (instr->op == IR_FRONT_FACING) {
        Operand is_back = xe_alu2(s, INTEL_ASR, INTEL_D, element_at(FACING, INTEL_W), dword(15));
        xe_set_view(s, negated(retyped(is_back, INTEL_UD)));
    } else {
        xe_set(s, instr->op >= IR_FLAT ? read_varying(s, instr) : read_built_in(s, instr));
    }
}
