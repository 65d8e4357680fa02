/* Loads, stores and atomics that no pushed register serves as it stands.
 *
 * A buffer takes SIMD4x2 messages, with the address in x. Private arrays, and values of under 32
 * bits, take scattered ones, in which each of the eight channels has its own address.
 */
#include "intel/vec4/selector.h"

static unsigned traits_of(const IrInstr *instr)
{
    if (instr->op != IR_LOAD)
        return MIR_HAS_EFFECT | MIR_READS_GLOBAL | MIR_WRITES_GLOBAL;
    if (instr->access.flags & IR_ACCESS_VOLATILE)
        return MIR_HAS_EFFECT | MIR_IS_FENCE;
    return MIR_IS_FAR_LOAD | (instr->access.flags & IR_ACCESS_READ_ONLY ? 0 : MIR_READS_GLOBAL);
}

static IntelInstr describe(IntelMessage message)
{
    IntelInstr send = {.generation = INTEL_HASWELL};
    intel_set_message(&send, &message);
    return send;
}

static IntelMessage scattered(const IrInstr *instr)
{
    return (IntelMessage){instr->op == IR_LOAD ? INTEL_BYTE_READ : INTEL_BYTE_WRITE, 8,
                          instr->bits / 8, 1, .surface = 0};
}

/* The address plus a constant, in every channel of `s->shape`. */
static Operand address_of(Vec4Selector *s, const IrInstr *instr, uint32_t addend)
{
    Operand address = vec4_scalar(s, instr->src[0], INTEL_UD);
    addend += instr->access.offset;
    if (is_immediate(address))
        return dword(address.immediate + addend);
    return addend ? vec4_step(s, INTEL_ADD, INTEL_UD, address, dword(addend)) : address;
}

/* An operand's channels of `s->shape`, each in its place in a temporary. */
static MirTemp in_place(Vec4Selector *s, Operand operand)
{
    unsigned read = s->shape.mask == 1 ? 3 : UINT8_MAX;
    if (!is_temporary(operand) || (operand.swizzle ^ INTEL_XYZW) & read)
        operand = vec4_step(s, INTEL_MOV, INTEL_UD, operand, no_operand());
    return operand.immediate;
}

/* ---- Buffers ---- */

/* Constant data is the surface after those of the slots. */
static void name_constant_data(Vec4Selector *s, Vec4Message *message)
{
    if (s->shader->slot_count == INTEL_MAX_SURFACES)
        vec4_refuse(s, "a constant table beside 240 descriptors");
    message->descriptor |= s->shader->slot_count;
    message->surface = 0;
    s->program->has_constant_surface = true;
}

static void access_buffer(Vec4Selector *s, const IrInstr *instr)
{
    bool is_small = instr->bits < 32;
    IntelMessage shape = {.lanes = INTEL_DUAL_LANES, .size = 4, .count = 4};
    Vec4Message message = {.traits = traits_of(instr), .surface = instr->src[1]};
    message.length = instr->op == IR_LOAD ? 1 : 2;
    /* All four channels of a scattered message do the same. */
    s->shape = is_small ? (Shape){INTEL_ALL_CHANNELS, 0} : plain_shape(1);
    message.payload[0] = in_place(s, address_of(s, instr, 0));
    if (is_small) {
        shape = scattered(instr);
        if (instr->op == IR_STORE)
            message.payload[1] = in_place(s, vec4_scalar(s, instr->src[2], INTEL_UD));
    } else if (instr->op <= IR_STORE) {
        shape.kind = instr->op == IR_LOAD ? INTEL_DUAL_READ : INTEL_DUAL_WRITE;
        shape.components = low_mask(instr->components);
        if (instr->op == IR_STORE)
            message.payload[1] = vec4_gather_value(s, instr->src[2], instr->components);
    } else {
        bool compares = instr->op == IR_COMPARE_SWAP;
        Lane operands[4] = {vec4_lane(s, instr->src[2 + compares], 0),
                            compares ? vec4_lane(s, instr->src[2], 0) : (Lane){0}};
        message.payload[1] = vec4_gather(s, operands);
        shape.kind = INTEL_DUAL_ATOMIC;
        shape.count = 1;
        shape.atomic = compares ? INTEL_ATOMIC_COMPARE_EXCHANGE
                                : intel_atomic_operation(instr->access.atomic, 0);
        shape.responds = s->uses[s->id] > 1;
    }
    IntelInstr send = describe(shape);
    message.unit = send.function;
    message.descriptor = send.descriptor;
    if (instr->access.space == IR_SPACE_CONSTANT)
        name_constant_data(s, &message);
    vec4_set_temporary(s, s->id, vec4_send(s, &message));
}

/* The move waits for the answer. */
static void select_fence(Vec4Selector *s)
{
    IntelInstr fence = describe((IntelMessage){INTEL_FENCE, 1, 1, 1, .responds = true});
    vec4_begin(s, MIR_HAS_EFFECT | MIR_IS_FENCE);
    Operand answer = vec4_register(vec4_staging(s, 1), INTEL_UD);
    vec4_add_send(s, fence.function, fence.descriptor, masked(answer, INTEL_ALL_CHANNELS),
                  vec4_register(0, INTEL_UD));
    vec4_add(s, INTEL_MOV, masked(answer, 1), answer, no_operand());
}

/* ---- Private arrays ---- */

/* 0, 4, 8 and 12. */
static Operand component_offsets(Vec4Selector *s)
{
    Lane lanes[4] = {constant_lane(0), constant_lane(4), constant_lane(8), constant_lane(12)};
    return vec4_join(s, lanes, INTEL_UD);
}

/* The second vertex's arrays follow the first's. */
void vec4_begin_private(Vec4Selector *s)
{
    IntelProgram *program = s->program;
    s->private_offsets = intel_place_private_arrays(program, INTEL_DUAL_LANES);
    if (!program->private_bytes)
        return;
    Operand offsets = component_offsets(s);
    vec4_begin(s, 0);
    Operand dst = vec4_define(s, 0, INTEL_ALL_CHANNELS, INTEL_UD);
    s->private_lanes = vec4_temporary(dst.immediate, INTEL_UD);
    vec4_add(s, INTEL_ADD, dst, offsets, dword(program->private_start));
    Operand upper = with_region(temporary(MIR_VECTOR, dst.immediate, INTEL_UD), 4, 4, 1);
    upper.offset = INTEL_REGISTER_SIZE / 2;
    vec4_add_unmasked(s, 4, INTEL_ADD, upper, upper,
                      dword(program->private_bytes / INTEL_DUAL_LANES));
}

/* Channels beyond the last component repeat it. */
static void access_private(Vec4Selector *s, const IrInstr *instr)
{
    Shape shape = {INTEL_ALL_CHANNELS, 0};
    for (unsigned channel = 0; channel < 4; channel++)
        shape.components |= min_u32(channel, instr->components - 1U) << 2 * channel;
    s->shape = shape;
    Operand address = address_of(s, instr, s->private_offsets[constant_of(s, instr->src[1])]);
    Operand data = instr->op == IR_STORE ? vec4_source(s, instr->src[2], INTEL_UD) : no_operand();
    Operand lanes = s->private_lanes;
    lanes.swizzle = shape.components;
    IntelMessage message = scattered(instr);
    message.surface = INTEL_STATELESS;
    message.has_header = true;
    IntelInstr send = describe(message);

    vec4_begin(s, traits_of(instr));
    Operand response = instr->op == IR_LOAD ? vec4_define(s, 0, INTEL_ALL_CHANNELS, INTEL_UD)
                                            : nowhere(INTEL_UD, INTEL_ALL_CHANNELS);
    unsigned first = vec4_staging(s, 3);
    vec4_add_header(s, register_at(first, INTEL_UD));
    vec4_add(s, INTEL_ADD, masked(vec4_register(first + 1, INTEL_UD), INTEL_ALL_CHANNELS), lanes,
             address);
    if (instr->op == IR_STORE)
        vec4_add(s, INTEL_MOV, masked(vec4_register(first + 2, INTEL_UD), INTEL_ALL_CHANNELS), data,
                 no_operand());
    vec4_add_send(s, send.function, send.descriptor, response, vec4_register(first, INTEL_UD));
    vec4_set_temporary(s, s->id, response.immediate);
}

/* ---- Pushed data ---- */

static int32_t pushed_byte(const Vec4Selector *s, const IrInstr *load)
{
    if (load->access.space == IR_SPACE_BUFFER)
        return intel_find_pushed(s->program, load);
    if (load->access.space != IR_SPACE_PUSH || !ir_is_constant(load->src[0]))
        return INTEL_NOT_PUSHED;
    uint64_t byte = (uint32_t)(constant_of(s, load->src[0]) + load->access.offset);
    return byte + load->components * load->bits / 8 <= s->program->arguments.pushed
               ? (int32_t)byte
               : INTEL_NOT_PUSHED;
}

int32_t vec4_find_pushed(const Vec4Selector *s, const IrInstr *load)
{
    int32_t byte = pushed_byte(s, load);
    return byte == INTEL_NOT_PUSHED ? byte : VEC4_PUSH_START + byte;
}

static void read_pushed_part(Vec4Selector *s, uint32_t byte)
{
    Operand word = uniform_at(byte & ~15U, INTEL_UD);
    word.swizzle = replicated(byte / 4 % 4);
    s->shape = plain_shape(1);
    vec4_set_temporary(s, s->id,
                       vec4_step(s, INTEL_SHR, INTEL_UD, word, dword(byte % 4 * 8)).immediate);
}

/* Through the address register, which has a word for each channel. */
static void read_indexed_push(Vec4Selector *s, const IrInstr *load)
{
    uint32_t size = load->bits / 8U;
    uint32_t last = max_u32(s->program->arguments.pushed, size * load->components) - size;
    s->shape = (Shape){INTEL_ALL_CHANNELS, 0};
    Operand bytes = address_of(s, load, 0);
    if (load->components > 1)
        bytes = vec4_step(s, INTEL_ADD, INTEL_UD, bytes, component_offsets(s));
    bytes = vec4_step(s, INTEL_SEL, INTEL_UD, bytes, dword(last & -size));
    last_added(s)->condition = INTEL_LT;

    vec4_begin(s, 0);
    MirTemp result = vec4_define(s, 0, INTEL_ALL_CHANNELS, INTEL_UD).immediate;
    Operand element = {INTEL_INDIRECT,
                       size == 4   ? INTEL_UD
                       : size == 2 ? INTEL_UW
                                   : INTEL_UB,
                       .vertical = INTEL_ROW_ADDRESSES, .width = 1};
    vec4_add_unmasked(s, 8, INTEL_ADD, architecture_register(INTEL_ADDRESS, 0, INTEL_UW),
                      with_region(temporary(MIR_VECTOR, bytes.immediate, INTEL_UW), 16, 8, 2),
                      immediate(INTEL_UW, VEC4_PUSH_START))
        ->no_mask = false;
    vec4_add_unmasked(s, 8, INTEL_MOV, temporary(MIR_VECTOR, result, INTEL_UD), element,
                      no_operand())
        ->no_mask = false;
    vec4_set_temporary(s, s->id, result);
}

void vec4_select_memory(Vec4Selector *s, const IrInstr *instr)
{
    if (instr->op == IR_BARRIER) {
        if (instr->barrier.global)
            select_fence(s);
        return;
    }
    int32_t pushed = instr->op == IR_LOAD ? vec4_find_pushed(s, instr) : INTEL_NOT_PUSHED;
    if (pushed != INTEL_NOT_PUSHED)
        read_pushed_part(s, (uint32_t)pushed);
    else if (instr->access.space == IR_SPACE_PUSH)
        read_indexed_push(s, instr);
    else if (instr->access.space == IR_SPACE_PRIVATE)
        access_private(s, instr);
    else
        access_buffer(s, instr);
}
