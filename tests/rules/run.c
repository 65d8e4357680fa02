/* Runs a trial's instructions on one subgroup at a time, each lane with other inputs. */
#include "check.h"

#include <inttypes.h>
#include <math.h>

#include "base/float.h"
#include "ir/evaluate.h"

typedef struct {
    uint64_t lanes[LANES];
    uint32_t undefined; /* the lanes in which any value would be right */
} Value;

typedef struct {
    Trial *trial;
    Value *values; /* by id, and then the constants */
    uint32_t active;
    uint32_t excused;   /* lanes in which the expression as written proves nothing */
    uint32_t dishonest; /* lanes in which a bound or a promise does not hold */
    bool has_floats, may_round_less;
} Run;

typedef struct {
    uint64_t possible, max;
} Bounds;

static Bounds bounds_of(unsigned bits, IrKnown known)
{
    return bits < 64 ? (Bounds){known.possible, known.max} : (Bounds){UINT64_MAX, UINT64_MAX};
}

/* ---- Inputs ---- */

uint64_t random_bits(void)
{
    static uint64_t state = 1;
    uint64_t mixed = state += 0x9e3779b97f4a7c15;
    mixed = (mixed ^ mixed >> 32) * 0xd6e8feb86659fd93;
    mixed = (mixed ^ mixed >> 32) * 0xd6e8feb86659fd93;
    return mixed ^ mixed >> 32;
}

uint64_t random_value(unsigned bits, bool is_float)
{
    static const double reals[] = {0, 0, 0.25, 0.5, 1, 1, 1.5, 2, 3, 4, 9, 16, 100, INFINITY, NAN};
    uint64_t dice = random_bits();
    uint64_t value = random_bits();
    if (is_float && bits >= 16 && dice % 4) {
        double real = reals[value % COUNT_OF(reals)];
        return float_from_double(dice & 4 ? real : -real, bits, ROUND_NEAREST_EVEN);
    }
    uint64_t power = 1ULL << (dice >> 8) % bits;
    switch (dice >> 2 & 7) {
    case 0: value %= 4; break;
    case 1: value %= 70; break;
    case 2: value = (0x80ULL << 8 * (value % (bits / 8 + 1) % 8)) - (dice >> 16 & 1); break;
    case 3:
    case 4: value = power + value % 3 - 1; break;
    case 5: value &= power - 1; break;
    default: break;
    }
    return (dice >> 32 & 3 ? value : -value) & low_mask(bits);
}

static Value *value_of(const Run *run, IrRef ref)
{
    const IrBuilder *b = &run->trial->b;
    return &run->values[ir_is_constant(ref) ? b->code.instrs.count + ir_id(ref & ~IR_REF_POOLED)
                                            : ir_id(ref)];
}

unsigned trial_input_bits(const Trial *trial)
{
    unsigned bits = 0;
    for (unsigned i = 0; i < VARIABLES; i++)
        bits += ir_bits(&trial->b, trial->variables[i]);
    return bits;
}

/* Some inputs lie next to the expression's constants, or at a variable's bound. */
static uint64_t random_input(const Run *run, const IrInstr *variable)
{
    const IrInstrList *constants = &run->trial->shader.constants;
    uint64_t dice = random_bits();
    if (dice % 4 == 0 && constants->count)
        return constants->items[(dice >> 8) % constants->count].constant + (dice >> 32) % 3 - 1;
    if (dice % 8 == 1)
        return variable->known.max - (dice >> 8) % 8;
    return random_value(variable->bits, run->has_floats);
}

static void set_inputs(Run *run, bool exhaustive, uint64_t subgroup)
{
    unsigned place = 0;
    for (unsigned i = 0; i < VARIABLES; i++) {
        IrRef ref = run->trial->variables[i];
        if (!ref)
            continue;
        const IrInstr *variable = ir_def(&run->trial->b, ref);
        Bounds bounds = bounds_of(variable->bits, variable->known);
        uint64_t *lanes = value_of(run, ref)->lanes;
        for (unsigned lane = 0; lane < LANES; lane++) {
            uint64_t value =
                exhaustive ? (subgroup * LANES + lane) >> place : random_input(run, variable);
            value &= bounds.possible;
            while (value > bounds.max)
                value &= ~(1ULL << highest_bit(value));
            lanes[lane] = value;
        }
        place += variable->bits;
    }
}

/* ---- Instructions ---- */

bool gives_float(IrOp op)
{
    return (op >= IR_FNEG && op <= IR_FDIV && op != IR_FREXP_EXPONENT) ||
           (op >= IR_U2F && op <= IR_F2F_RTZ && op != IR_F2U && op != IR_F2I);
}

static bool wraps(const IrOperation *o)
{
    unsigned __int128 x = o->src[0];
    uint64_t y = o->src[1];
    return (o->op == IR_IADD ? x + y : o->op == IR_IMUL ? x * y : x << y % o->bits) >> o->bits;
}

static bool is_sum(double sum, double x, double y)
{
    return !isfinite(x) || !isfinite(y) || (sum - x == y && sum - y == x);
}

/* For the operations that a rule may fuse or reorder. */
static bool was_rounded(const IrOperation *o, uint64_t result)
{
    double x = float_to_double(o->src[0], o->bits);
    double y = ir_ops[o->op].source_count > 1 ? float_to_double(o->src[1], o->bits) : 1;
    double r = float_to_double(result, o->bits);
    if (o->op == IR_FADD)
        return !is_sum(r, x, y);
    if (!isfinite(x) || !isfinite(y) || x == 0 || y == 0)
        return false;
    int exponent;
    bool tiny = fabs(r) < 0x1p-900 || fabs(x) < 0x1p-900; /* the residue would underflow */
    switch (o->op) {
    case IR_FMUL: return tiny || fma(x, y, -r) != 0;
    case IR_FFMA:
        return fabs(x * y) < 0x1p-900 || fma(x, y, -(x * y)) != 0 ||
               !is_sum(r, x * y, float_to_double(o->src[2], o->bits));
    case IR_FSQRT: return tiny || fma(r, r, -x) != 0;
    case IR_FRSQ: return frexp(r, &exponent) != 0.5 || r * r * x != 1;
    default: return false;
    }
}

static void run_alu(Run *run, IrId id, unsigned lane, IrOperation *operation)
{
    const Trial *trial = run->trial;
    const IrInstr *instr = &trial->b.code.instrs.items[id];
    Value *result = &run->values[id];
    uint32_t bit = 1U << lane;
    bool as_written = id < trial->first_after;
    if (!ir_evaluate(&trial->shader.float_mode, operation, &result->lanes[lane]))
        run->excused |= bit;
    if (instr->op >= IR_UDIV && instr->op <= IR_IREM && !operation->src[1])
        result->undefined |= bit;
    if (instr->flags & IR_NO_WRAP && wraps(operation))
        *(as_written ? &run->excused : &run->dishonest) |= bit;
    if (!gives_float(instr->op))
        return;
    bool reordered = trial->setting.switches.fired[SWITCH_ACCUMULATE];
    bool fused = as_written && run->may_round_less && instr->op != IR_FADD;
    if ((reordered || fused) && was_rounded(operation, result->lanes[lane]))
        run->excused |= bit;
    /* What follows could magnify the free sign of a zero. */
    if (as_written && ir_ref(id) != trial->before &&
        !(result->lanes[lane] & low_mask(instr->bits - 1)) &&
        !trial->shader.float_mode.preserve_signed_zero)
        run->excused |= bit;
}

static uint64_t reduce(const Run *run, const IrInstr *instr, const Value *source, unsigned lane)
{
    unsigned cluster = instr->reduction.cluster;
    unsigned first = instr->op == IR_REDUCE ? lane / cluster * cluster : 0;
    unsigned end =
        instr->op == IR_REDUCE ? first + cluster : lane + (instr->op == IR_SCAN_INCLUSIVE);
    IrOperation step = {instr->reduction.op, instr->bits, instr->bits, .src = {0}};
    step.src[0] = ir_identity(step.op, step.bits);
    for (unsigned other = first; other < end; other++) {
        step.src[1] = source->lanes[other];
        if (run->active >> other & 1)
            ir_evaluate(&run->trial->shader.float_mode, &step, &step.src[0]);
    }
    return step.src[0];
}

/* A load gives a number that stands for the place that it reaches. */
static uint64_t run_other(Run *run, const IrInstr *instr, unsigned lane, const IrOperation *o)
{
    const IrShader *shader = &run->trial->shader;
    const Value *source = value_of(run, instr->src[0]);
    uint64_t result = 0;
    switch (instr->op) {
    case IR_LOAD:
        result = (o->src[0] + instr->access.offset) & low_mask(o->source_bits);
        run->dishonest |= (uint32_t)(result % instr->access.align != 0) << lane;
        return (uint32_t)(result ^ (result >> 32) * 0x9e3779b9);
    case IR_BALLOT:
        for (unsigned other = 0; other < LANES; other++)
            result |= source->lanes[other] << other;
        return result & run->active;
    case IR_COUNT_BELOW: return count_bits(o->src[0] & low_mask(lane));
    case IR_READ_FIRST: return source->lanes[lowest_bit(run->active)];
    case IR_SHUFFLE: return source->lanes[o->src[1] % LANES];
    case IR_LANE_ID: return lane;
    case IR_SUBGROUP_ID: return lane % divide_up(ir_invocations(shader), LANES);
    case IR_LOCAL_ID_X:
    case IR_LOCAL_ID_Y:
    case IR_LOCAL_ID_Z: return 7 * lane % shader->workgroup_size[instr->op - IR_LOCAL_ID_X];
    default: return reduce(run, instr, source, lane);
    }
}

/* Whether run_alu would have nothing to add to the value. */
static bool is_plain(const IrInstr *instr)
{
    return ir_op_is(instr->op, IR_IS_ALU) && !gives_float(instr->op) &&
           !(instr->flags & IR_NO_WRAP) && !(instr->op >= IR_UDIV && instr->op <= IR_IREM);
}

static void compute_lanes(Run *run, IrId id, const uint64_t *x, const uint64_t *y,
                          const uint64_t *z)
{
    const IrInstr *instr = &run->trial->b.code.instrs.items[id];
    const IrFloatMode *mode = &run->trial->shader.float_mode;
    uint64_t *results = run->values[id].lanes;
    IrOperation operation = {instr->op, instr->bits, ir_bits(&run->trial->b, instr->src[0]),
                             .src = {0}};
    bool plain = is_plain(instr);
    for (unsigned lane = 0; lane < LANES; lane++) {
        operation.src[0] = x[lane];
        operation.src[1] = y[lane];
        operation.src[2] = z[lane];
        if (!plain && ir_op_is(instr->op, IR_IS_ALU))
            run_alu(run, id, lane, &operation);
        else if (!plain)
            results[lane] = run_other(run, instr, lane, &operation);
        else if (!ir_evaluate(mode, &operation, &results[lane]))
            run->excused |= 1U << lane;
    }
}

static void run_instr(Run *run, IrId id)
{
    const IrInstr *instr = &run->trial->b.code.instrs.items[id];
    const Value *x = value_of(run, instr->src[0]);
    const Value *y = value_of(run, instr->src[1]);
    const Value *z = value_of(run, instr->src[2]);
    Value *result = &run->values[id];
    result->undefined = instr->op == IR_SELECT ? x->undefined
                        : ir_op_is(instr->op, IR_IS_CONVERGENT) && x->undefined
                            ? UINT32_MAX
                            : x->undefined | y->undefined | z->undefined;
    compute_lanes(run, id, x->lanes, y->lanes, z->lanes);
    for (unsigned lane = 0; instr->op == IR_SELECT && lane < LANES; lane++)
        result->undefined |= (x->lanes[lane] ? y : z)->undefined & 1U << lane;
    for (unsigned lane = 0; instr->op == IR_SHUFFLE && lane < LANES; lane++)
        result->undefined |= (~run->active >> y->lanes[lane] % LANES & 1) << lane;
    Bounds bounds = bounds_of(instr->bits, ir_known_of(instr));
    for (unsigned lane = 0; lane < LANES; lane++)
        if (result->lanes[lane] > bounds.max || result->lanes[lane] & ~bounds.possible)
            run->dishonest |= 1U << lane;
}

/* ---- Verdicts ---- */

static bool agree(const Run *run, uint64_t before, uint64_t after)
{
    const Trial *trial = run->trial;
    unsigned bits = ir_bits(&trial->b, trial->before);
    if (before == after || !run->has_floats || bits < 16)
        return before == after;
    double x = float_to_double(before, bits);
    double y = float_to_double(after, bits);
    return (isnan(x) && isnan(y)) || (x == y && !trial->shader.float_mode.preserve_signed_zero);
}

static const char *judge(const Run *run)
{
    Trial *trial = run->trial;
    const Value *before = value_of(run, trial->before);
    const Value *after = value_of(run, trial->after);
    if (!run->dishonest && !memcmp(before->lanes, after->lanes, sizeof before->lanes))
        return NULL;
    uint32_t judged = run->active & ~run->excused & ~before->undefined;
    for (unsigned lane = 0; lane < LANES; lane++) {
        bool dishonest = run->dishonest >> lane & 1;
        if (!(judged >> lane & 1) ||
            (!dishonest && agree(run, before->lanes[lane], after->lanes[lane])))
            continue;
        Text text = {0};
        text_append(&trial->context, &text, "0x%" PRIx64 " became 0x%" PRIx64 "%s, with",
                    before->lanes[lane], after->lanes[lane],
                    dishonest ? " and a bound or promise is false" : "");
        for (unsigned i = 0; i < VARIABLES; i++)
            if (trial->variables[i])
                text_append(&trial->context, &text, " %c=0x%" PRIx64, VARIABLE_NAMES[i],
                            value_of(run, trial->variables[i])->lanes[lane]);
        return text.items;
    }
    return NULL;
}

static bool needs_lowering(const IrBuilder *b, IrRef ref)
{
    const IrInstr *def = ir_def(b, ref);
    for (unsigned i = 0; i < def->source_count; i++)
        if (needs_lowering(b, def->src[i]))
            return true;
    if (!ir_op_is(def->op, IR_IS_ALU) || ir_op_is(def->op, IR_IS_FLOAT) || gives_float(def->op) ||
        def->op == IR_JOIN || def->op == IR_HIGH_HALF)
        return false;
    unsigned from = ir_bits(b, def->src[def->op == IR_SELECT]);
    if (def->op >= IR_ZEXT && def->op <= IR_TRUNC)
        return def->bits == 64 || (from == 64 && def->bits != 32);
    return ir_op_is(def->op, IR_IS_COSTLY) || (from != 32 && from != 1);
}

const char *trial_run(Trial *trial, unsigned subgroups)
{
    const IrInstrList *instrs = &trial->b.code.instrs;
    const IrInstrList *constants = &trial->shader.constants;
    if (trial->shader.phase == IR_PHASE_LEGAL && !needs_lowering(&trial->b, trial->before) &&
        needs_lowering(&trial->b, trial->after))
        return "it needs legalising again";

    const uint32_t *fired = trial->setting.switches.fired;
    Run run = {.trial = trial,
               .values = NEW_ZEROED(&trial->context, Value, instrs->count + constants->count),
               .may_round_less = fired[SWITCH_CONTRACT] || fired[SWITCH_MERGE_FLOAT_FACTORS] ||
                                 fired[SWITCH_RECIPROCAL_ROOT]};
    bool crosses_lanes = false;
    for (IrId id = 1; id < trial->first_after; id++) {
        run.has_floats |= ir_op_is(instrs->items[id].op, IR_IS_FLOAT);
        crosses_lanes |= ir_op_is(instrs->items[id].op, IR_IS_CONVERGENT);
    }
    for (uint32_t i = 0; i < constants->count; i++) {
        Value *value = &run.values[instrs->count + i];
        value->undefined = constants->items[i].op == IR_UNDEF ? UINT32_MAX : 0;
        for (unsigned lane = 0; lane < LANES; lane++)
            value->lanes[lane] = constants->items[i].constant;
    }

    const char *complaint = NULL;
    uint32_t count = subgroups ? subgroups : divide_up(1U << trial_input_bits(trial), LANES);
    for (uint32_t subgroup = 0; subgroup < count && !complaint; subgroup++) {
        run.excused = run.dishonest = 0;
        run.active = crosses_lanes ? (uint32_t)random_bits() | 1U << subgroup % LANES : UINT32_MAX;
        set_inputs(&run, !subgroups, subgroup);
        for (IrId id = 1; id < instrs->count; id++)
            if (instrs->items[id].op != IR_PHI)
                run_instr(&run, id);
        complaint = crosses_lanes && run.excused ? NULL : judge(&run);
    }
    return complaint;
}
