/* Operations across the channels of a thread.
 *
 * The channels that are off may keep other values in the same register, so nothing writes a vector
 * temporary without the mask. Work across channels is done in staging registers.
 */
#include "intel/select/selector.h"

Operand xe_lane_ids(void)
{
    return with_region(prepared(INTEL_LANE_IDS, 0, INTEL_UW), 8, 8, 1);
}

static Operand channel_of(Operand vector, unsigned channel)
{
    if (vector.file == INTEL_VECTOR_TEMP)
        vector.offset = (int16_t)(vector.offset + 4 * channel);
    else
        vector.offset = (int16_t)(vector.offset + intel_element(&vector, channel));
    return with_region(vector, 0, 1, 0);
}

/* ---- Indirect reads ---- */

/* Adds to the open bundle. The channels that are off get a safe address too. */
static void read_indirect(Selector *s, Operand result, uint32_t start, Operand index,
                          unsigned shift, uint32_t mask, IntelType type)
{
    enum { LONGEST_OFFSET = 511 };
    bool each = is_per_channel(index);
    Operand address = architecture_register(INTEL_ADDRESS, 0, INTEL_UW);
    address = each ? with_region(address, 8, 8, 1) : address;
    bool is_near = start <= LONGEST_OFFSET && start % INTEL_REGISTER_SIZE == 0;
    Operand element = {INTEL_INDIRECT, type, .vertical = each ? INTEL_ROW_ADDRESSES : 0, .width = 1,
                       .offset = (int16_t)(is_near ? start : 0)};
    unsigned size = each ? s->piece : 1;
    for (unsigned first = 0; first < (each ? s->width : 1); first += size) {
        xe_add_unmasked(s, size, INTEL_AND, address, retyped(index, INTEL_UW),
                        immediate(INTEL_UW, mask))
            ->first_channel = first;
        if (shift)
            xe_add_unmasked(s, size, INTEL_SHL, address, address, immediate(INTEL_UW, shift));
        if (!is_near)
            xe_add_unmasked(s, size, INTEL_ADD, address, address, immediate(INTEL_UW, start));
        IntelTemplate *read = xe_add(s, INTEL_MOV, result, element, no_operand(), no_operand());
        if (each)
            xe_once(read, size, first);
    }
}

Operand xe_read_indirect(Selector *s, uint32_t start, Operand offset, uint32_t most, IntelType type)
{
    uint32_t mask = (uint32_t)low_mask(highest_bit(most | 1) + 1) & -type_size(type);
    xe_begin(s, 0);
    Operand result =
        xe_define(s, xe_file_for(s, offset, no_operand(), no_operand()), 1, 0, INTEL_UD);
    read_indirect(s, result, start, offset, 0, mask, type);
    return result;
}

static uint32_t stage_channels(Selector *s)
{
    return xe_staging(s, s->width / 8);
}

static Operand shuffle(Selector *s, Operand value, Operand index, MirFile file)
{
    if (!is_per_channel(value))
        return value;
    if (is_immediate(index))
        return xe_copy(s, file, channel_of(value, index.immediate % s->width));
    xe_begin(s, 0);
    Operand result = xe_define(s, file, 1, 0, INTEL_UD);
    uint32_t start = stage_channels(s);
    xe_add(s, INTEL_MOV, row_at(start, INTEL_UD, 1), value, no_operand(), no_operand());
    read_indirect(s, result, start, index, 2, s->width - 1, INTEL_UD);
    return result;
}

/* ---- Masks ---- */

static Operand ballot(Selector *s, Operand value)
{
    value = retyped(xe_in_register(s, value), INTEL_D);
    unsigned flag = xe_take_flag(s);
    Operand bits = flag_register(flag, s->width == 32 ? INTEL_UD : INTEL_UW);
    xe_begin(s, MIR_WRITES_FLAG);
    Operand result = xe_define(s, MIR_SCALAR, 1, 0, INTEL_UD);
    xe_add_unmasked(s, 1, INTEL_MOV, bits, immediate(bits.type, 0), no_operand());
    IntelInstr *test =
        &xe_add(s, INTEL_MOV, discarded(INTEL_D), value, no_operand(), no_operand())->instr;
    test->condition = INTEL_NE;
    test->flag = flag;
    xe_add_unmasked(s, 1, INTEL_MOV, result, bits, no_operand());
    return result;
}

/* Outside fragment shaders, a thread's first channels are the ones that start. */
static Operand first_channel(Selector *s)
{
    bool is_packed = s->shader->stage != LATHE_STAGE_FRAGMENT;
    if (is_packed && !s->flow.open.count)
        return dword(0);
    Operand active = is_packed ? architecture_register(INTEL_CHANNEL_ENABLE, 0, INTEL_UD)
                               : ballot(s, dword(UINT32_MAX));
    xe_begin(s, 0);
    Operand first = xe_define(s, MIR_SCALAR, 1, 0, INTEL_UD);
    xe_add_unmasked(s, 1, INTEL_FBL, first, active, no_operand());
    return first;
}

Operand xe_uniform(Selector *s, Operand operand)
{
    return is_per_channel(operand) ? shuffle(s, operand, first_channel(s), MIR_SCALAR) : operand;
}

static Operand count_below(Selector *s, Operand mask)
{
    Operand above = xe_alu2(s, INTEL_SHL, INTEL_UD, dword(UINT32_MAX), xe_lane_ids());
    return xe_alu1(s, INTEL_CBIT, INTEL_UD, xe_alu2(s, INTEL_AND, INTEL_UD, negated(above), mask));
}

/* ---- Reductions and scans ---- */

typedef struct {
    uint32_t start; /* of a dword for each channel */
    IntelOpcode opcode;
    IntelCondition condition;
    IntelType type;
} Reducer;

/* Halves are summed as floats. */
static Reducer reducer_of(Selector *s, IrOp op)
{
    bool is_float = ir_op_is(op, IR_IS_FLOAT);
    Reducer r = {stage_channels(s), INTEL_SEL, INTEL_NO_CONDITION,
                 is_float                         ? INTEL_F
                 : op == IR_IMIN || op == IR_IMAX ? INTEL_D
                                                  : INTEL_UD};
    switch (op) {
    case IR_IADD:
    case IR_FADD: r.opcode = INTEL_ADD; break;
    case IR_FMUL: r.opcode = INTEL_MUL; break;
    case IR_AND ... IR_XOR: r.opcode = INTEL_AND + (op - IR_AND); break;
    default: r.condition = op == IR_IMIN || op == IR_UMIN || op == IR_FMIN ? INTEL_LT : INTEL_GE;
    }
    return r;
}

static Operand every(const Reducer *r, unsigned first, unsigned stride)
{
    uint32_t byte = r->start + 4 * first;
    return stride ? row_at(byte, r->type, stride) : element_at(byte, r->type);
}

static void combine(Selector *s, const Reducer *r, unsigned size, Operand dst, Operand a, Operand b)
{
    xe_add_unmasked(s, size, r->opcode, dst, a, b)->condition = r->condition;
}

/* Neighbours pair up until each cluster is one element. Only the last step may write `whole`. */
static void reduce(Selector *s, const Reducer *r, unsigned cluster, Operand whole)
{
    for (unsigned count = s->width / 2; count * cluster >= s->width; count /= 2)
        for (unsigned first = 0; first < count; first += 8)
            combine(s, r, min_u32(count, 8),
                    count == 1 && is_given(whole) ? whole : every(r, first, 1),
                    every(r, 2 * first, 2), every(r, 2 * first + 1, 2));
}

/* The upper half of each group takes in the last of its lower half, for ever larger groups. */
static void scan(Selector *s, const Reducer *r)
{
    for (unsigned half = 1; half < s->width; half *= 2) {
        bool by_columns = half < 4;
        unsigned stride = by_columns ? 2 * half : 1;
        unsigned span = by_columns ? s->piece : 2 * half;
        for (unsigned first = 0; first < s->width; first += span) {
            for (unsigned i = 0; i < (by_columns ? half : 1); i++) {
                Operand upper = every(r, first + half + i, stride);
                combine(s, r, by_columns ? span / stride : half, upper, upper,
                        every(r, first + half - 1, by_columns ? stride : 0));
            }
        }
    }
}

static Operand select_reduction(Selector *s, const IrInstr *instr)
{
    IrOp op = instr->reduction.op;
    unsigned cluster = instr->op == IR_REDUCE ? min_u32(instr->reduction.cluster, s->width) : 0;
    bool is_float = ir_op_is(op, IR_IS_FLOAT);
    MirFile file = cluster == s->width ? MIR_SCALAR : MIR_VECTOR;
    xe_begin(s, 0);
    Reducer r = reducer_of(s, op);
    Operand value =
        is_float ? xe_get_float(s, instr->src[0]) : xe_get_integer(s, instr->src[0], r.type);
    Operand result = xe_define(s, file, 1, 0, is_float ? xe_float_type(s, instr->bits) : r.type);
    bool is_full = s->shader->stage == LATHE_STAGE_COMPUTE && !s->flow.open.count &&
                   ir_invocations(s->shader) % s->width == 0;
    if (!is_full)
        xe_add(s, INTEL_MOV, every(&r, 0, 1), immediate(r.type, (uint32_t)ir_identity(op, 32)),
               no_operand(), no_operand())
            ->instr.no_mask = true;
    xe_add(s, INTEL_MOV, every(&r, 0, 1), value, no_operand(), no_operand());

    bool ends_in_result = file == MIR_SCALAR && result.type == r.type;
    if (cluster)
        reduce(s, &r, cluster, ends_in_result ? result : no_operand());
    else
        scan(s, &r);
    Operand totals = file == MIR_SCALAR ? every(&r, 0, 0)
                     : cluster          ? with_region(every(&r, 0, 0), 1, cluster, 0)
                                        : every(&r, 0, 1);
    if (!ends_in_result)
        xe_add(s, INTEL_MOV, result, totals, no_operand(), no_operand());
    return result;
}

void xe_select_subgroup(Selector *s, const IrInstr *instr)
{
    Operand words[2];
    unsigned count = xe_get_words(s, instr->src[0], 1, words);
    if (instr->op == IR_READ_FIRST || instr->op == IR_SHUFFLE) {
        Operand index = instr->op == IR_SHUFFLE ? xe_get(s, instr->src[1]) : first_channel(s);
        for (unsigned i = 0; i < count; i++)
            words[i] =
                shuffle(s, words[i], index, xe_file_for(s, index, no_operand(), no_operand()));
    } else {
        words[0] = instr->op == IR_BALLOT        ? ballot(s, words[0])
                   : instr->op == IR_COUNT_BELOW ? count_below(s, words[0])
                                                 : select_reduction(s, instr);
    }
    xe_set_words(s, s->id, words);
}
