/* Three walks, each of which relies on the one before: structure, types, dominance. */
#include "ir/validate.h"

#include "ir/dominance.h"
#include "ir/image.h"
#include "ir/syntax.h"
#include "ir/text.h"

#define REQUIRE(condition, fault) \
    do {                          \
        if (!(condition))         \
            return fault;         \
    } while (0)

typedef struct {
    IrId start, middle;
    uint32_t exits;
    bool first_arm_ends; /* it runs into the `else` */
} Construct;

typedef struct {
    const IrShader *shader;
    const IrInstr *instrs;
    uint32_t count;
    Construct *open; /* room for IR_MAX_NESTING */
    uint32_t open_count;
    uint32_t *depth; /* of an open construct: its place in `open`, plus one */
    bool reachable;
    uint32_t ways_in; /* of the place whose phis these are; 0 where none may stand */
    const IrSubtree *dominance;
    uint64_t ports; /* the outputs so far */
    IrId place;
} Validator;

typedef const char *Check(Validator *v, IrId id, const IrInstr *instr);

/* ---- Structure ---- */

static const char *check_else(Validator *v, IrId id, const IrInstr *instr)
{
    Construct *construct = &v->open[v->open_count - 1];
    const IrInstr *opening = &v->instrs[construct->start];
    REQUIRE(opening->op == IR_IF && !construct->middle, "`else` has no `if`");
    REQUIRE(instr->end == opening->end, "`else` names the wrong end");
    construct->middle = id;
    construct->first_arm_ends = v->reachable;
    v->reachable = true;
    return NULL;
}

static const char *check_end(Validator *v, IrId id, const IrInstr *instr)
{
    Construct construct = v->open[--v->open_count];
    const IrInstr *opening = &v->instrs[construct.start];
    REQUIRE(instr->start == construct.start && opening->end == id,
            "`end` and its start do not name each other");
    REQUIRE(opening->middle == construct.middle, "its start names the wrong `else` or first exit");
    REQUIRE(instr->edge == construct.exits, "`end` miscounts its exits");
    REQUIRE(opening->op != IR_LOOP || v->reachable, "a loop that never repeats must be a block");
    v->depth[construct.start] = 0;
    v->ways_in = construct.exits + (v->reachable && opening->op != IR_LOOP) +
                 (opening->op == IR_IF && (construct.first_arm_ends || !construct.middle));
    v->reachable = v->ways_in > 0;
    return NULL;
}

static const char *check_exit(Validator *v, IrId id, const IrInstr *instr)
{
    REQUIRE(instr->start < id && v->depth[instr->start] && v->instrs[instr->start].op != IR_IF,
            "`exit` must leave an enclosing block or loop");
    Construct *target = &v->open[v->depth[instr->start] - 1];
    REQUIRE(instr->edge == target->exits++, "`exit` has the wrong edge number");
    if (!target->middle)
        target->middle = id;
    v->reachable = false;
    return NULL;
}

static const char *check_output(Validator *v, const IrInstr *instr)
{
    unsigned port = instr->port;
    bool is_fragment = port >= IR_PORT_SECOND_COLOUR ||
                       (port < LATHE_MAX_COLOURS && v->shader->stage == LATHE_STAGE_FRAGMENT);
    REQUIRE(port < IR_PORT_COUNT &&
                v->shader->stage == (is_fragment ? LATHE_STAGE_FRAGMENT : LATHE_STAGE_VERTEX),
            "the stage has no such output");
    REQUIRE(!v->open_count, "an output must stand outside all constructs");
    REQUIRE(!(v->ports >> port & 1), "its port already has an output");
    v->ports |= 1ULL << port;
    return NULL;
}

static const char *check_structure(Validator *v, IrId id, const IrInstr *instr)
{
    IrOp op = instr->op;
    if (op != IR_PHI && op != IR_MOV)
        v->ways_in = 0;
    if (op == IR_ELSE || op == IR_END) {
        REQUIRE(v->open_count, "nothing is open here");
        REQUIRE(v->reachable == !(instr->flags & IR_UNREACHED), "its `unreached` flag is wrong");
        return op == IR_ELSE ? check_else(v, id, instr) : check_end(v, id, instr);
    }
    REQUIRE(v->reachable || op == IR_NOP, "control cannot come here");
    if (op == IR_OUTPUT)
        return check_output(v, instr);
    REQUIRE(!v->ports || !ir_op_is(op, IR_IS_EFFECT), "only outputs may follow an output");
    if (op == IR_PHI) {
        REQUIRE(v->ways_in > 1, "a phi must follow a `loop`, or an `end` with several ways in");
        REQUIRE(instr->source_count == v->ways_in, "a phi needs one source for each way in");
    } else if (op == IR_EXIT) {
        return check_exit(v, id, instr);
    } else if (ir_op_is(op, IR_IS_CONTROL)) {
        REQUIRE(v->open_count < IR_MAX_NESTING, "control flow is nested too deeply");
        REQUIRE(instr->end > id && instr->end < v->count, "it has no `end`");
        v->open[v->open_count++] = (Construct){.start = id};
        v->depth[id] = v->open_count;
        v->ways_in = op == IR_LOOP ? 2 : 0;
    }
    return NULL;
}

/* ---- Types ---- */

static bool is_size(unsigned bits)
{
    return bits == 1 || (bits >= 8 && bits <= 64 && is_power_of_two(bits));
}

static const char *check_shape(const Validator *v, const IrInstr *instr)
{
    IrOp op = instr->op;
    if (ir_op_is(op, IR_IS_IMAGE)) {
        REQUIRE(instr->source_count == ir_image_source_count(&instr->image),
                "it has the wrong number of sources");
        return ir_find_image_fault(v->shader, instr);
    }
    REQUIRE(op != IR_CONSTANT && op != IR_UNDEF, "constants belong in the pool");
    if (op != IR_PHI)
        REQUIRE(instr->source_count == (op == IR_VEC ? instr->components : ir_ops[op].source_count),
                "it has the wrong number of sources");
    if (!ir_has_result(op) && op != IR_STORE)
        return instr->bits || instr->components ? "it takes no size" : NULL;
    REQUIRE(is_size(instr->bits), "its size must be 1, 8, 16, 32 or 64 bits");
    REQUIRE(!ir_fixed_bits(op) || instr->bits == ir_fixed_bits(op),
            "its result has the wrong size");
    bool is_vector = ir_op_is(op, IR_IS_ALU) || op == IR_PHI || op == IR_VEC || op == IR_STORE;
    unsigned most = op == IR_LOAD ? IR_MAX_COMPONENTS : is_vector ? 4 : 1;
    REQUIRE(instr->components >= 1 && instr->components <= most,
            "it cannot have that number of components");
    REQUIRE(instr->components <= 4 || (instr->bits == 32 && instr->access.align >= 4),
            "more than four components must be aligned words");
    return NULL;
}

static const char *check_reference(const Validator *v, IrRef ref, unsigned lanes)
{
    if (ir_is_constant(ref)) {
        REQUIRE((ref & ~IR_REF_POOLED) >> IR_REF_ID_SHIFT < v->shader->constants.count &&
                    !(ref & IR_REF_SWIZZLE),
                "a source is not in the pool");
        return NULL;
    }
    REQUIRE(ir_id(ref) < v->count && ir_has_result(v->instrs[ir_id(ref)].op),
            "a source is not a value");
    for (unsigned lane = 0; lane < lanes; lane++)
        REQUIRE(ir_swizzle(ref, lane) < v->instrs[ir_id(ref)].components,
                "a source lacks a component that is read");
    REQUIRE(lanes > 1 || (ref & IR_REF_SWIZZLE) < 16, "a scalar source has a vector's swizzle");
    return NULL;
}

static bool is_reduction_op(unsigned op)
{
    switch (op) {
    case IR_IADD:
    case IR_IMUL:
    case IR_FADD:
    case IR_FMUL:
    case IR_FMIN:
    case IR_FMAX: return true;
    default: return (op >= IR_IMIN && op <= IR_UMAX) || (op >= IR_AND && op <= IR_XOR);
    }
}

static const char *check_access(const Validator *v, const IrInstr *instr)
{
    const IrAccess *access = &instr->access;
    REQUIRE(access->space <= IR_SPACE_CONSTANT, "it names no space");
    REQUIRE(is_power_of_two(access->align) && access->align <= IR_MAX_ALIGN,
            "its alignment must be a power of two up to 16");
    REQUIRE(instr->op == IR_LOAD ||
                (access->space < IR_SPACE_PUSH && !(access->flags & IR_ACCESS_READ_ONLY)),
            "it writes read-only memory");
    REQUIRE(instr->op != IR_ATOMIC || is_reduction_op(access->atomic) || access->atomic == IR_MOV ||
                access->atomic == IR_ISUB,
            "no atomic has that operation");
    REQUIRE(access->space == IR_SPACE_BUFFER || ir_is_constant(instr->src[1]),
            "its object must be a constant");
    REQUIRE(access->space != IR_SPACE_PRIVATE ||
                ir_pooled(v->shader, instr->src[1])->constant < v->shader->private_sizes.count,
            "there is no such private object");
    return NULL;
}

static bool takes_booleans(IrOp op)
{
    return op == IR_PHI || op == IR_VEC || op == IR_MOV || op == IR_SELECT || op == IR_IF ||
           op == IR_BALLOT || op == IR_DEMOTE || (op >= IR_AND && op <= IR_NOT);
}

/* What opcodes.def says in words. `from` is the size of the first source. */
static const char *check_sizes(const IrInstr *instr, unsigned from)
{
    IrOp op = instr->op;
    REQUIRE(takes_booleans(op) || (from != 1 && (instr->bits != 1 || ir_fixed_bits(op) == 1)),
            "it is not for booleans");
    REQUIRE(!ir_op_is(op, IR_IS_FLOAT) || from >= 16, "no float has that size");
    switch (op) {
    case IR_ZEXT:
    case IR_SEXT: return instr->bits > from ? NULL : "it must widen";
    case IR_TRUNC: return instr->bits < from ? NULL : "it must narrow";
    case IR_HIGH_HALF: return 2 * instr->bits == from ? NULL : "it must halve";
    case IR_U2F:
    case IR_I2F:
    case IR_F2F:
    case IR_F2F_RTE:
    case IR_F2F_RTZ:
        REQUIRE(instr->bits >= 16, "no float has that size");
        REQUIRE(op != IR_F2F || instr->bits != from, "it must change the size");
        return op <= IR_F2F || instr->bits < from ? NULL : "it must narrow";
    case IR_FMED3:
    case IR_FEXP2:
    case IR_FLOG2:
    case IR_FSIN:
    case IR_FCOS: return from < 64 ? NULL : "it has no 64-bit form";
    case IR_BALLOT: return instr->bits >= 32 ? NULL : "a mask has 32 or 64 bits";
    default: return NULL;
    }
}

static const char *check_input(const Validator *v, const IrInstr *instr)
{
    IrOp op = instr->op;
    lathe_stage stage = v->shader->stage;
    REQUIRE(op == IR_VIEW_INDEX
                ? stage != LATHE_STAGE_COMPUTE
                : stage == (op <= IR_ATTRIBUTE ? LATHE_STAGE_VERTEX : LATHE_STAGE_FRAGMENT),
            "it belongs to another stage");
    uint64_t values[2] = {0};
    for (uint32_t i = 0; op <= IR_INTERPOLATE && i < instr->source_count; i++) {
        REQUIRE(ir_is_constant(instr->src[i]), "its sources must be constants");
        values[i] = ir_pooled(v->shader, instr->src[i])->constant;
    }
    unsigned places = op == IR_ATTRIBUTE ? LATHE_MAX_LOCATIONS
                      : op < IR_FLAT     ? 1
                                         : LATHE_VARYING_COUNT;
    REQUIRE(values[0] / 4 < places && (values[1] & ~(uint64_t)IR_NO_PERSPECTIVE) < 3,
            "there is no such input");
    return NULL;
}

static const char *check_types(Validator *v, IrId id, const IrInstr *instr)
{
    (void)id;
    const char *fault = check_shape(v, instr);
    REQUIRE(!fault, fault);
    const IrRef *sources = ir_sources(&v->shader->code, instr);
    unsigned first = 0;
    for (uint32_t i = 0; i < instr->source_count; i++) {
        fault = check_reference(v, sources[i], ir_source_components(instr, i));
        REQUIRE(!fault, fault);
        unsigned bits = ir_definition(v->shader, &v->shader->code, sources[i])->bits;
        first = i ? first : bits;
        unsigned wanted = ir_source_bits(instr, i);
        REQUIRE(is_size(bits) && bits == (wanted ? wanted : first), "a source has the wrong size");
    }
    for (uint32_t i = instr->source_count; i < COUNT_OF(instr->src); i++)
        REQUIRE(!instr->src[i], "a source that it does not use is set");
    fault = check_sizes(instr, first);
    REQUIRE(!fault, fault);
    if (ir_has_reduction(instr->op)) {
        REQUIRE(is_reduction_op(instr->reduction.op), "no reduction has that operation");
        REQUIRE(!ir_op_is(instr->reduction.op, IR_IS_FLOAT) || first >= 16,
                "no float has that size");
        REQUIRE(instr->op != IR_REDUCE || is_power_of_two(instr->reduction.cluster),
                "its cluster must be a power of two");
    }
    if (instr->op >= IR_VIEW_INDEX && instr->op < IR_OUTPUT)
        return check_input(v, instr);
    return ir_op_is(instr->op, IR_IS_MEMORY) ? check_access(v, instr) : NULL;
}

/* ---- Dominance ---- */

static const char *check_edge(Validator *v, IrPhiEdge edge)
{
    const IrCode *code = &v->shader->code;
    for (IrId id = edge.marker + 1, end = ir_after_phis(code, edge.marker); id < end; id++) {
        const IrInstr *phi = &v->instrs[id];
        if (phi->op == IR_PHI &&
            !ir_dominates(v->dominance, ir_id(ir_sources(code, phi)[edge.index]), edge.from - 1)) {
            v->place = id;
            return "a source is not defined on every path to its edge";
        }
    }
    return NULL;
}

static const char *check_dominance(Validator *v, IrId id, const IrInstr *instr)
{
    IrPhiEdge edges[2];
    for (unsigned i = ir_edges_at(&v->shader->code, id, edges); i--;) {
        const char *fault = check_edge(v, edges[i]);
        REQUIRE(!fault, fault);
    }
    for (uint32_t i = 0; instr->op != IR_PHI && i < instr->source_count; i++)
        REQUIRE(ir_dominates(v->dominance, ir_id(instr->src[i]), id - 1),
                "a source is not defined on every path to it");
    return NULL;
}

static const char *walk(Validator *v, Check *check)
{
    for (IrId id = 1; id < v->count; id++) {
        v->place = id;
        const char *fault = check(v, id, &v->instrs[id]);
        REQUIRE(!fault, fault);
    }
    return NULL;
}

const char *ir_find_fault(const IrShader *shader, IrId *place)
{
    Validator v = {.shader = shader,
                   .instrs = shader->code.instrs.items,
                   .count = shader->code.instrs.count,
                   .open = NEW_ARRAY(shader->context, Construct, IR_MAX_NESTING),
                   .depth = NEW_ZEROED(shader->context, uint32_t, shader->code.instrs.count),
                   .reachable = true};
    const char *fault = walk(&v, check_structure);
    if (!fault && v.open_count) {
        v.place = v.open[v.open_count - 1].start;
        fault = "it has no `end`";
    }
    if (!fault)
        fault = walk(&v, check_types);
    if (!fault) {
        v.dominance = ir_find_dominance(shader);
        fault = walk(&v, check_dominance);
    }
    *place = v.place;
    return fault;
}

void ir_validate(const IrShader *shader, lathe_status status, const char *when)
{
    IrId place;
    const char *fault = ir_find_fault(shader, &place);
    if (!fault)
        return;
    Text quote = {0};
    ir_print_instr(shader, place, &quote);
    context_fail(shader->context, status, "%s: %s: instruction %u, `%s`", when, fault, place,
                 quote.items);
}
