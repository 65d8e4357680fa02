/* Legalisation. Afterward:
 *
 *   - of 64-bit integer operations only joins and splits are left, and with `has_wide_integers`
 *     adds, subtracts, shifts, compares and offsets from global addresses;
 *   - nothing is left that a field of IrTarget says the target lacks, such as doubles;
 *   - of 8- and 16-bit ones only those that do not care what lies above their bits;
 *   - integer division is of 32 bits, and each conversion is one step to or from 32 bits;
 *   - reductions and inclusive scans are of 32-bit integers (not products) and of 16- and 32-bit
 *     floats, and there is no exclusive scan;
 *   - memory is accessed as aligned words, or as one aligned byte or half, in one buffer at a time;
 *   - an image operation names one image at a time; with descriptors, a whole layer, and a cube
 *     only by faces; with surfaces, no more than one message can take.
 */
#include "opt/legalise/legalise.h"

#include "ir/divergence.h"
#include "ir/image.h"
#include "ir/rewrite.h"
#include "opt/opt.h"

static Lowering *integer_lowering(const IrTarget *target, const IrInstr *instr, unsigned from)
{
    Lowering *in_words = from == 64 && !target->has_wide_integers ? lower_in_words : NULL;
    switch (instr->op) {
    case IR_UDIV ... IR_IREM:
        return from < 32                            ? lower_narrow_integer
               : from == 32 && target->has_division ? NULL
                                                    : lower_division;
    case IR_IADD:
    case IR_ISUB: return in_words;
    case IR_JOIN:
    case IR_HIGH_HALF: return NULL;
    case IR_IMED3:
    case IR_UMED3: return target->has_median ? NULL : lower_median;
    case IR_FUNNEL:
        return target->has_funnel || (target->has_rotate && instr->src[0] == instr->src[1])
                   ? NULL
                   : lower_funnel;
    case IR_SELECT: return instr->bits == 64 ? lower_wide_integer : NULL;
    case IR_IMUL:
    case IR_AND ... IR_NOT: return from == 64 ? lower_wide_integer : NULL;
    case IR_SHL ... IR_ISHR:
    case IR_IEQ ... IR_UGE: return from < 32 ? lower_narrow_integer : in_words;
    case IR_ZEXT:
    case IR_SEXT: return instr->bits == 64 ? lower_wide_integer : NULL;
    case IR_TRUNC: return from == 64 && instr->bits < 32 ? lower_wide_integer : NULL;
    default: return from == 64 ? lower_wide_integer : from < 32 ? lower_narrow_integer : NULL;
    }
}

static Lowering *float_lowering(const IrTarget *target, IrOp op, unsigned from)
{
    if (from == 64 && !target->has_doubles)
        return (op >= IR_FADD && op <= IR_FFMA) || op >= IR_FLDEXP ? lower_double_arithmetic
                                                                   : lower_double_bits;
    switch (op) {
    case IR_FMED3: return target->has_median ? NULL : lower_median;
    case IR_FLDEXP ... IR_FREXP_EXPONENT:
        if (from == 64)
            return target->has_exponents ? NULL : lower_double_arithmetic;
        if (target->has_exponents && (from == 32 || op == IR_FREXP_FRACTION))
            return NULL;
        return from == 16 ? lower_narrow_exponent : lower_exponent;
    default: return NULL;
    }
}

static Lowering *conversion_lowering(const IrTarget *target, const IrInstr *instr, unsigned from)
{
    bool is_wide = instr->bits == 64 || (from == 64 && ir_op_is(instr->op, IR_IS_FLOAT));
    return is_wide && !target->has_doubles            ? lower_wide_conversion
           : conversion_is_legal(target, instr, from) ? NULL
                                                      : lower_conversion;
}

static Lowering *access_lowering(const IrTarget *target, const IrInstr *instr)
{
    if (!access_is_legal(target, instr))
        return instr->op <= IR_STORE ? lower_small_access : lower_float_atomic;
    bool adds_wide = instr->access.space == IR_SPACE_GLOBAL && instr->access.offset;
    return adds_wide && !target->has_wide_integers ? lower_global_offset : NULL;
}

static Lowering *scalar_lowering(const IrTarget *target, const IrInstr *instr, unsigned from)
{
    switch (instr->op) {
    case IR_UDOT:
    case IR_SDOT: return target->has_dot ? NULL : lower_dot;
    case IR_SUDOT: return target->has_mixed_dot ? NULL : lower_dot;
    case IR_SELECT ... IR_UMED3:
    case IR_AND ... IR_UGE:
    case IR_ZEXT ... IR_JOIN: return integer_lowering(target, instr, from);
    case IR_FEQ ... IR_FDIV: return float_lowering(target, instr->op, from);
    case IR_U2F ... IR_F2F_RTZ: return conversion_lowering(target, instr, from);
    default: return NULL;
    }
}

/* Only the vectoriser makes vector arithmetic, and only what the target has. */
static Lowering *find_lowering(const IrShader *shader, const IrCode *code, const IrInstr *instr)
{
    if (ir_op_is(instr->op, IR_IS_ALU) && instr->components == 1)
        return scalar_lowering(shader->target, instr,
                               ir_definition(shader, code, instr->src[0])->bits);
    switch (instr->op) {
    case IR_REDUCE ... IR_SCAN_EXCLUSIVE: return reduction_is_legal(instr) ? NULL : lower_reduction;
    case IR_LOAD ... IR_COMPARE_SWAP: return access_lowering(shader->target, instr);
    default: return NULL;
    }
}

/* NULL for a legal instruction. Every target has arithmetic on 32-bit floats. */
static inline Lowering *lowering_of(const IrShader *shader, const IrCode *code,
                                    const IrInstr *instr)
{
    bool is_arithmetic = instr->op >= IR_FNEG && instr->op <= IR_FMAX && instr->bits == 32;
    return is_arithmetic || instr->op > IR_COMPARE_SWAP ? NULL : find_lowering(shader, code, instr);
}

static IrRef lower(IrBuilder *b, const IrInstr *instr)
{
    Lowering *lowering = lowering_of(b->shader, &b->code, instr);
    if (!lowering)
        return 0;
    /* A lowering counts on each of its roundings. */
    uint8_t flags = b->flags;
    b->flags = IR_EXACT | (instr->flags & IR_ONE_USE);
    IrRef result = lowering(b, instr);
    b->flags = flags;
    return result;
}

/* The source that names a buffer or an image, if that is not a constant; otherwise -1. */
static int varying_slot(const IrCode *code, const IrInstr *instr)
{
    if (ir_op_is(instr->op, IR_IS_IMAGE)) {
        const IrInstr *slots = &code->instrs.items[ir_id(instr->src[0])];
        bool constants = slots->op == IR_VEC && ir_is_constant(slots->src[0] & slots->src[1]);
        return constants || ir_is_constant(instr->src[0]) ? -1 : 0;
    }
    int source = ir_buffer_source(instr);
    return source >= 0 && !ir_is_constant(instr->src[source]) ? source : -1;
}

static bool is_per_primitive(const IrCode *code, IrRef ref, unsigned depth)
{
    const IrInstr *instr = &code->instrs.items[ir_id(ref)];
    if (ir_is_uniform(code, ref) || instr->op == IR_FRONT_FACING || instr->op == IR_FLAT ||
        instr->op == IR_LAYER)
        return true;
    bool same = depth && (ir_op_is(instr->op, IR_IS_ALU) || instr->op == IR_VEC) &&
                !(instr->flags & IR_ESCAPES);
    for (uint32_t i = 0; same && i < instr->source_count; i++)
        same = is_per_primitive(code, instr->src[i], depth - 1);
    return same;
}

static bool slots_vary(const IrRewrite *rewrite, IrRef slots)
{
    enum { DEPTH = 6 };
    const IrShader *shader = rewrite->b.shader;
    return shader->target->shades_one_primitive && shader->stage == LATHE_STAGE_FRAGMENT
               ? !is_per_primitive(&rewrite->old, slots, DEPTH)
               : !ir_is_uniform(&rewrite->old, slots);
}

typedef struct {
    IrRewrite r;
    bool *is_split; /* by id; NULL if no sample stands in a construct */
    unsigned quad_copies;
} Legaliser;

static IrRef visit(IrRewrite *rewrite, IrId id)
{
    Legaliser *l = (Legaliser *)rewrite;
    const IrInstr *old = ir_old(rewrite, id);
    if (ir_op_is(old->op, IR_IS_ALU))
        return ir_rewrite_copy(rewrite, id);
    int slot = varying_slot(&rewrite->old, old);
    bool varies = slot >= 0 && rewrite->b.shader->target->subgroup_size > 1 &&
                  slots_vary(rewrite, old->src[slot]);
    if (ir_op_is(old->op, IR_IS_IMAGE)) {
        IrInstr instr = ir_rewrite_instr(rewrite, id);
        return lower_image(&rewrite->b, &instr, varies,
                           l->is_split && l->is_split[id] ? &l->quad_copies : NULL);
    }
    return varies ? access_each_buffer(&rewrite->b, ir_rewrite_instr(rewrite, id), (unsigned)slot)
                  : ir_rewrite_copy(rewrite, id);
}

static bool coordinates_could_precede(const IrCode *code, const IrInstr *sample, IrId place)
{
    IrImageOperands operands = ir_image_operands(code, sample);
    for (unsigned i = IR_OPERAND_X; i <= IR_OPERAND_Z; i++)
        if (!ir_could_precede(code, operands.at[i], place))
            return false;
    return true;
}

/* All the lanes of a quad belong to one primitive. */
static bool splits_quads(const IrCode *code, const IrInstr *construct)
{
    enum { DEPTH = 3 };
    return construct->flags & IR_DIVERGENT &&
           (construct->op != IR_IF || !is_per_primitive(code, construct->src[0], DEPTH));
}

/* In divergent flow a quad may be split. A sample there gets its derivatives from before the
 * outermost construct, if its coordinates can be known that early. Returns NULL if none does. */
static bool *find_split_samples(const IrShader *shader)
{
    const IrCode *code = &shader->code;
    bool *found = NULL;
    IrId outermost = 0;
    IrId divergent_until = 0;
    for (IrId id = 1; id < code->instrs.count; id++) {
        const IrInstr *instr = &code->instrs.items[id];
        if (ir_opens_construct(instr)) {
            outermost = id > code->instrs.items[outermost].end ? id : outermost;
            divergent_until = max_u32(divergent_until, splits_quads(code, instr) ? instr->end : 0);
        } else if (id < divergent_until && instr->op == IR_SAMPLE && ir_takes_derivatives(instr) &&
                   coordinates_could_precede(code, instr, outermost)) {
            found = found ? found : NEW_ZEROED(shader->context, bool, code->instrs.count);
            found[id] = true;
        }
    }
    return found;
}

void opt_legalise(IrShader *shader)
{
    bool any_illegal = false;
    bool any_image = false;
    bool any_varying = false;
    bool any_nested_sample = false;
    IrId nested_until = 0;
    for (IrId id = 1; id < shader->code.instrs.count; id++) {
        const IrInstr *instr = &shader->code.instrs.items[id];
        any_illegal |= lowering_of(shader, &shader->code, instr) != NULL;
        if (ir_op_is(instr->op, IR_IS_ALU))
            continue;
        any_varying |= varying_slot(&shader->code, instr) >= 0;
        if (ir_opens_construct(instr)) {
            nested_until = max_u32(nested_until, instr->end);
        } else if (ir_op_is(instr->op, IR_IS_IMAGE)) {
            any_image |= !image_is_legal(shader->target, instr);
            any_nested_sample |= id < nested_until && ir_takes_derivatives(instr);
        }
    }
    shader->phase = IR_PHASE_LEGAL;
    if (any_varying || any_nested_sample)
        ir_analyse_divergence(shader);
    Legaliser l = {.is_split = any_nested_sample ? find_split_samples(shader) : NULL};
    bool visits = any_varying || any_image || l.is_split;
    if (!any_illegal && !visits)
        return;
    ir_rewrite_begin(&l.r, shader);
    l.r.b.lower = lower;
    if (visits)
        l.r.visit = visit;
    ir_rewrite_run(&l.r);
}
