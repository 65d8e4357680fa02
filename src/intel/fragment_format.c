#include "intel/fragment_format.h"

/* Two attributes that come from no slot. */
enum { PRIMITIVE_ID = INTEL_SLOT_COUNT, POINT_COORD };
enum { PLANE_BYTES = 16, ATTRIBUTE_REGISTERS = 2 };
enum { MOST_PUSHED = 32, MOST_PUSHED_AND_PLANES = 64 };

unsigned xe_barycentric_kind(uint64_t interpolation)
{
    return interpolation % IR_NO_PERSPECTIVE +
           (interpolation & IR_NO_PERSPECTIVE ? INTEL_LINEAR_BARYCENTRICS : 0);
}

static unsigned word_of(unsigned varying, unsigned component)
{
    return varying >= LATHE_VARYING_PRIMITIVE_ID
               ? 4 * (PRIMITIVE_ID + varying - LATHE_VARYING_PRIMITIVE_ID) + component
               : intel_output_word(varying, component);
}

uint32_t xe_find_plane(const IntelPixelPayload *payload, unsigned place)
{
    unsigned word = word_of(place / 4, place % 4);
    return payload->planes * INTEL_REGISTER_SIZE +
           (4 * payload->attributes[word / 4] + word % 4) * PLANE_BYTES;
}

/* ---- Attributes ---- */

static _Noreturn void fail_on_varyings(const IntelProgram *program)
{
    context_fail(program->context, LATHE_LIMIT_EXCEEDED,
                 "the shader's varyings span more than %d locations, built-in ones included",
                 INTEL_MAX_ATTRIBUTES);
}

/* Only the first attributes can name their slots. With more, each has its slot's own number. */
static uint64_t number_attributes(IntelProgram *program, uint64_t slots, uint8_t *attributes)
{
    uint64_t stored = slots & low_mask(INTEL_SLOT_COUNT), taken = 0;
    unsigned first = stored ? lowest_bit(stored) / 2 * 2 : 0;
    unsigned span = stored ? highest_bit(stored) + 1 - first : 1;
    bool swizzles = count_bits(stored) <= INTEL_SWIZZLED_ATTRIBUTES;
    for (; slots; slots &= slots - 1) {
        unsigned slot = lowest_bit(slots);
        attributes[slot] = swizzles || slot >= INTEL_SLOT_COUNT ? lowest_bit(~taken) : slot - first;
        taken |= 1ULL << attributes[slot];
        if (slot < INTEL_SLOT_COUNT && attributes[slot] < INTEL_SWIZZLED_ATTRIBUTES)
            intel_set_row(program, INTEL_SWIZZLE_SOURCE, attributes[slot], slot - first);
    }
    if (span > INTEL_MAX_ATTRIBUTES || taken >> INTEL_MAX_ATTRIBUTES)
        fail_on_varyings(program);
    intel_set(program, INTEL_SBE_SWIZZLES, stored != 0);
    intel_set(program, INTEL_SBE_FORCES_READ, 3);
    intel_set(program, INTEL_SBE_READ_OFFSET, first / 2);
    intel_set(program, INTEL_SBE_READ_LENGTH, divide_up(span, 2));
    return taken;
}

/* Returns how many there are. The viewport index is none: it comes in the thread's header. */
static unsigned describe_attributes(IntelProgram *program, uint8_t *attributes)
{
    enum { ALL_COMPONENTS = 3 };
    const lathe_state *state = &program->state;
    uint64_t slots = 0, flat_slots = 0;
    for (uint64_t left = state->varyings & ~(1ULL << LATHE_VARYING_VIEWPORT); left;
         left &= left - 1) {
        uint64_t slot = 1ULL << word_of(lowest_bit(left), 0) / 4;
        slots |= slot;
        flat_slots |= state->flat_varyings >> lowest_bit(left) & 1 ? slot : 0;
    }
    uint64_t taken = number_attributes(program, slots, attributes);
    unsigned count = taken ? highest_bit(taken) + 1 : 0;
    for (; flat_slots; flat_slots &= flat_slots - 1)
        intel_set(program, INTEL_SBE_FLAT, 1U << attributes[lowest_bit(flat_slots)]);
    for (unsigned i = 0; i < count; i++)
        intel_set_row(program, INTEL_SBE_ACTIVE_COMPONENTS, i, ALL_COMPONENTS);
    if (slots >> PRIMITIVE_ID & 1) {
        intel_set(program, INTEL_SBE_PRIMITIVE_ID_ATTRIBUTE, attributes[PRIMITIVE_ID]);
        intel_set(program, INTEL_SBE_PRIMITIVE_ID_COMPONENTS, 15);
    }
    if (slots >> POINT_COORD & 1)
        intel_set(program, INTEL_SBE_POINT_COORDINATES, 1U << attributes[POINT_COORD]);
    intel_set(program, INTEL_SBE_ATTRIBUTES, count);
    intel_set(program, INTEL_PS_HAS_ATTRIBUTES, count != 0);
    return count;
}

/* ---- What differs by pixel ---- */

/* Takes the next registers, if the field's value asks for the data. */
static uint8_t ask_for(IntelProgram *program, IntelField field, uint32_t value, unsigned registers,
                       unsigned *next)
{
    if (!value)
        return 0;
    intel_set(program, field, value);
    return (uint8_t)((*next += registers) - registers);
}

static void describe_pixels(IntelProgram *program, IntelPixelPayload *payload)
{
    const IrStage *stage = &program->graphics->stage;
    unsigned halves = divide_up(program->width, 16), unit = intel_unit(program), next = 1 + halves;
    unsigned site = stage->state.per_sample ? INTEL_SITE_SAMPLE : 0;
    for (unsigned left = stage->interpolations; left; left &= left - 1) {
        unsigned kind = xe_barycentric_kind(lowest_bit(left));
        payload->barycentrics[kind] =
            ask_for(program, INTEL_WM_BARYCENTRICS, 1U << kind, 2 * unit, &next);
        if (kind >= INTEL_LINEAR_BARYCENTRICS)
            intel_set(program, INTEL_CLIP_HAS_LINEAR_WEIGHTS, 1);
    }
    payload->depth =
        ask_for(program, INTEL_PS_READS_DEPTH, stage->frag_coords >> 2 & 1, unit, &next);
    payload->w = ask_for(program, INTEL_PS_READS_W, stage->frag_coords >> 3, unit, &next);
    payload->offsets =
        ask_for(program, INTEL_PS_OFFSET_SITE, stage->frag_coords & 3 ? site : 0, 1, &next);
    unsigned coverage = program->shader->interface.post_depth_coverage ? INTEL_COVERAGE_AFTER_DEPTH
                                                                       : INTEL_COVERAGE_NORMAL;
    payload->coverage = ask_for(program, INTEL_PS_COVERAGE,
                                ir_stage_has(stage, IR_SAMPLE_MASK) ? coverage : 0, unit, &next);
    payload->half_size = next - 1 - halves;
    payload->pushed = 1 + halves * (1U + payload->half_size);
    intel_set(program, INTEL_WM_POSITION_SITE, site);
}

/* ---- The stage as a whole ---- */

static void describe_effects(IntelProgram *program)
{
    static const uint8_t depth_modes[] = {
        [IR_DEPTH_ANY] = 1, [IR_DEPTH_GREATER] = 2, [IR_DEPTH_LESS] = 3};
    const IrStage *stage = &program->graphics->stage;
    const lathe_state *state = &stage->state;
    IntelStageRecord *record = &program->graphics->record;
    record->first_target = program->shader->slot_count;
    record->colours = state->dual_source ? 1 : stage->ports & low_mask(LATHE_MAX_COLOURS);
    if (record->first_target + highest_bit(record->colours | 1) >= INTEL_MAX_SURFACES)
        context_fail(program->context, LATHE_LIMIT_EXCEEDED,
                     "the shader has more than %d resources and colours", INTEL_MAX_SURFACES);
    intel_set(program, INTEL_WM_EARLY_TESTS,
              state->early_tests     ? INTEL_TESTS_BEFORE_SHADER
              : stage->writes_memory ? INTEL_TESTS_NEVER_SKIP_SHADER
                                     : 0);
    intel_set(program, INTEL_PS_IS_ON, 1);
    intel_set(program, INTEL_PS_WRITES_MEMORY, stage->writes_memory);
    intel_set(program, INTEL_PS_IS_PER_SAMPLE, state->per_sample);
    intel_set(program, INTEL_PS_KILLS, state->discards);
    intel_set(program, INTEL_PS_WRITES_MASK, state->writes_sample_mask);
    intel_set(program, INTEL_PS_WRITES_STENCIL, state->writes_stencil);
    if (state->writes_depth)
        intel_set(program, INTEL_PS_WRITES_DEPTH,
                  depth_modes[program->shader->interface.depth_layout]);
}

void xe_describe_fragment(IntelProgram *program, IntelPixelPayload *payload)
{
    IntelGraphics *graphics = program->graphics;
    unsigned planes = ATTRIBUTE_REGISTERS * describe_attributes(program, payload->attributes);
    describe_pixels(program, payload);
    describe_effects(program);
    /* The same at every width, so that a driver can run several widths side by side. */
    intel_plan_pushes(program, min_u32(MOST_PUSHED, MOST_PUSHED_AND_PLANES - planes),
                      ir_stage_has(&graphics->stage, IR_VIEW_INDEX), INTEL_PS_PUSH_LENGTH);
    payload->planes = payload->pushed + graphics->pushed_registers;
    payload->end = payload->planes + planes;
    graphics->scratch_field = INTEL_PS_SCRATCH_SIZE;
    intel_set(program, INTEL_PS_RUNS_HELPERS, 1);
    intel_set(program, INTEL_PS_WIDTHS, program->width / 8);
    intel_set(program, INTEL_PS_PUSHES, graphics->pushed_registers != 0);
    intel_set(program, INTEL_PS_FIRST_REGISTER, payload->pushed);
}
