#include "opt/trips.h"

#include "ir/evaluate.h"
#include "ir/known.h"

enum { MAX_COUNTERS = 6, MAX_DEPTH = 5, MAX_UNDECIDED = 32, OPEN_RANGE = 1 << 16 };

/* As unsigned numbers, both ends included. */
typedef struct {
    uint64_t low, high;
} Range;

typedef struct {
    const IrShader *shader;
    IrRewrite *rewrite;
    IrId loop, after_phis;
    /* The loop's phis that the test depends on. The first round finds them all. */
    IrId counters[MAX_COUNTERS];
    Range values[MAX_COUNTERS];
    unsigned count;
} Simulation;

static bool is_exact(Range range)
{
    return range.low == range.high;
}

static Range range_of(const IrInstr *def)
{
    if (def->op == IR_CONSTANT || def->op == IR_UNDEF)
        return (Range){def->constant, def->constant};
    return (Range){0, def->bits > 32 ? UINT64_MAX : ir_known_of(def).max};
}

static Range wrapped(uint64_t low, uint64_t width, unsigned bits)
{
    low &= low_mask(bits);
    return width <= low_mask(bits) - low ? (Range){low, low + width} : (Range){0, low_mask(bits)};
}

static Range is_less(Range x, Range y, unsigned bits, bool is_signed)
{
    if (is_signed) {
        uint64_t sign = low_mask(bits - 1) + 1;
        x = wrapped(x.low + sign, x.high - x.low, bits);
        y = wrapped(y.low + sign, y.high - y.low, bits);
    }
    return (Range){x.high < y.low, x.low < y.high};
}

static Range inverted(Range truth)
{
    return (Range){!truth.high, !truth.low};
}

static Range combine_ranges(const IrInstr *instr, const Range *sources, unsigned source_bits)
{
    Range x = sources[0];
    Range y = sources[1];
    Range any = range_of(instr);
    uint64_t width;
    switch (instr->op) {
    case IR_MOV: return x;
    case IR_IADD:
        return __builtin_add_overflow(x.high - x.low, y.high - y.low, &width)
                   ? any
                   : wrapped(x.low + y.low, width, instr->bits);
    case IR_USHR:
        y.low &= instr->bits - 1U;
        return is_exact(sources[1]) ? (Range){x.low >> y.low, x.high >> y.low} : any;
    case IR_ULT:
    case IR_ILT: return is_less(x, y, source_bits, instr->op == IR_ILT);
    case IR_UGE:
    case IR_IGE: return inverted(is_less(x, y, source_bits, instr->op == IR_IGE));
    case IR_NOT: return instr->bits == 1 ? inverted(x) : any;
    case IR_AND: return instr->bits == 1 ? (Range){x.low & y.low, x.high & y.high} : any;
    case IR_OR: return instr->bits == 1 ? (Range){x.low | y.low, x.high | y.high} : any;
    case IR_SELECT: return is_exact(x) ? sources[x.low ? 1 : 2] : any;
    default: return any;
    }
}

static Range evaluate(Simulation *s, IrRef ref, unsigned depth);

static Range read_counter(Simulation *s, IrId id, const IrInstr *phi)
{
    for (unsigned i = 0; i < s->count; i++)
        if (s->counters[i] == id)
            return s->values[i];
    if (s->count == MAX_COUNTERS)
        return range_of(phi);
    s->counters[s->count] = id;
    s->values[s->count] = evaluate(s, phi->src[0], 0);
    return s->values[s->count++];
}

static Range evaluate(Simulation *s, IrRef ref, unsigned depth)
{
    IrId id = ir_id(ref);
    if (id < s->loop && s->rewrite)
        return range_of(ir_def(&s->rewrite->b, ir_rewrite_source(s->rewrite, ref, 1)));
    const IrInstr *instr = ir_definition(s->shader, &s->shader->code, ref);
    if (id < s->loop || instr->components > 1)
        return range_of(instr);
    if (instr->op == IR_PHI && id < s->after_phis)
        return read_counter(s, id, instr);
    if (!depth || !ir_op_is(instr->op, IR_IS_ALU))
        return range_of(instr);

    IrOperation operation = {instr->op, instr->bits,
                             ir_definition(s->shader, &s->shader->code, instr->src[0])->bits,
                             .in_radians = s->shader->target->angles_in_radians};
    Range sources[3] = {0};
    bool exact = true;
    for (uint32_t i = 0; i < instr->source_count; i++) {
        sources[i] = evaluate(s, instr->src[i], depth - 1);
        operation.src[i] = sources[i].low;
        exact &= is_exact(sources[i]);
    }
    uint64_t value;
    if (exact && ir_evaluate(&s->shader->float_mode, &operation, &value))
        return (Range){value, value};
    return combine_ranges(instr, sources, operation.source_bits);
}

/* Returns whether any counter changed. */
static bool repeat(Simulation *s)
{
    Range next[MAX_COUNTERS];
    for (unsigned i = 0; i < s->count; i++)
        next[i] = evaluate(s, s->shader->code.instrs.items[s->counters[i]].src[1], MAX_DEPTH);
    bool changed = memcmp(s->values, next, s->count * sizeof *next) != 0;
    memcpy(s->values, next, s->count * sizeof *next);
    return changed;
}

/* The usual loop, which counts toward a bound that could be nearly anything. */
static bool has_open_bound(Simulation *s, IrRef condition)
{
    const IrInstr *instrs = s->shader->code.instrs.items;
    const IrInstr *compare = &instrs[ir_id(condition)];
    for (unsigned i = 0; i < 2 && compare->op >= IR_IEQ && compare->op <= IR_UGE; i++) {
        IrId source = ir_id(compare->src[i]);
        if (source > s->loop && instrs[source].op != IR_LOAD)
            continue;
        Range bound = evaluate(s, compare->src[i], 0);
        if (bound.high - bound.low >= OPEN_RANGE)
            return true;
    }
    return false;
}

static Trips run_test(Simulation *s, IrLoopTest test, uint32_t limit)
{
    IrRef condition = s->shader->code.instrs.items[test.branch].src[0];
    Trips trips = {.test = test};
    s->count = 0;
    if (has_open_bound(s, condition))
        return (Trips){0};
    for (; trips.most <= limit && trips.most - trips.certain <= MAX_UNDECIDED; trips.most++) {
        Range truth = evaluate(s, condition, MAX_DEPTH);
        if (is_exact(truth) && truth.low == test.leaves_when)
            return trips;
        trips.certain += is_exact(truth) && trips.certain == trips.most;
        if (!repeat(s))
            break;
    }
    return (Trips){0};
}

Trips opt_count_trips(const IrShader *shader, IrRewrite *rewrite, IrId loop, uint32_t limit)
{
    Simulation s = {shader, rewrite, loop, ir_after_phis(&shader->code, loop), .count = 0};
    IrLoopTests tests = ir_find_loop_tests(&shader->code, loop);
    Trips fewest = {0};
    for (unsigned i = 0; i < tests.count; i++) {
        Trips trips = run_test(&s, tests.items[i], limit);
        if (trips.test.branch && (!fewest.test.branch || trips.most < fewest.most)) {
            fewest = trips;
            limit = trips.most;
        }
    }
    return fewest;
}
