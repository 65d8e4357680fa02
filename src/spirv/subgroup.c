/* Builds every subgroup operation from ballots, shuffles and reductions.
 *
 * The operands start at `index`: after the scope, which the older KHR forms lack.
 */
#include "spirv/reader.h"

#include "spirv/expand.h"

/* Newer than the oldest SPIRV-Headers that we build with. */
enum { OP_QUAD_ALL = 5110, OP_QUAD_ANY = 5111 };

/* ---- Masks ---- */

static unsigned subgroup_size(const IrBuilder *b)
{
    return b->shader->target->subgroup_size;
}

static IrRef mask_constant(IrBuilder *b, uint64_t lanes)
{
    return ir_constant(b, max_u32(32, subgroup_size(b)), lanes);
}

static IrRef lane_id(IrBuilder *b)
{
    return ir_op(b, IR_LANE_ID, 32, 0, 0, 0);
}

IrRef spirv_lane_mask(IrBuilder *b, SpvBuiltIn built_in)
{
    bool is_above = built_in == SpvBuiltInSubgroupGeMask || built_in == SpvBuiltInSubgroupGtMask;
    bool splits_above =
        built_in == SpvBuiltInSubgroupLeMask || built_in == SpvBuiltInSubgroupGtMask;
    IrRef bit = ir_op2(b, IR_SHL, mask_constant(b, splits_above ? 2 : 1), lane_id(b));
    if (built_in == SpvBuiltInSubgroupEqMask)
        return bit;
    IrRef below = ir_op_constant(b, IR_IADD, bit, UINT64_MAX);
    return is_above ? ir_op_constant(b, IR_XOR, below, low_mask(subgroup_size(b))) : below;
}

IrRef spirv_mask_word(IrBuilder *b, IrRef mask, unsigned word)
{
    IrRef words[4] = {ir_word(b, 0), ir_word(b, 0), ir_word(b, 0), ir_word(b, 0)};
    spirv_regroup(b, &mask, 1, words, 32);
    return words[word];
}

static IrRef read_mask(Reader *r, unsigned index)
{
    IrBuilder *b = &r->builder;
    const IrRef *words = spirv_numbers(r, index, TYPE_INT, 32, 4).scalars;
    if (subgroup_size(b) > 32)
        return ir_op2(b, IR_JOIN, words[0], words[1]);
    return ir_op_constant(b, IR_AND, words[0], low_mask(subgroup_size(b)));
}

static IrRef bit_of(IrBuilder *b, IrRef mask, IrRef lane)
{
    return ir_op_constant(b, IR_AND, ir_resize(b, ir_op2(b, IR_USHR, mask, lane), 32, false), 1);
}

static IrRef cluster_start(IrBuilder *b, unsigned cluster)
{
    return ir_op_constant(b, IR_AND, lane_id(b), -(uint64_t)cluster);
}

/* ---- Operands ---- */

static IrRef read_lane(Reader *r, unsigned index)
{
    return ir_resize(&r->builder, spirv_scalar(r, index, TYPE_INT, 0), 32, false);
}

static unsigned read_cluster(Reader *r, unsigned index)
{
    uint64_t size = spirv_constant(r, index);
    if (!is_power_of_two(size))
        spirv_wrong_id(r, index, "a power of two");
    return size < subgroup_size(&r->builder) ? size : subgroup_size(&r->builder);
}

static SpvGroupOperation read_operation(Reader *r, unsigned index, SpvGroupOperation last)
{
    if (spirv_word(r, index) > last)
        UNSUPPORTED(r, "group operation %u is not supported", spirv_word(r, index));
    return spirv_word(r, index);
}

static Value read_any_numbers(Reader *r, unsigned index)
{
    Value value = spirv_value(r, index);
    if (value.type->kind > TYPE_FLOAT)
        spirv_wrong_id(r, index, "a scalar or a vector");
    return value;
}

/* ---- Moving values between lanes ---- */

/* With no `lane`, from the first active one. */
static IrRef fetch(IrBuilder *b, IrRef x, IrRef lane)
{
    if (ir_bits(b, x) == 1)
        return ir_op_constant(b, IR_INE, fetch(b, bool_to_integer(b, x, 32), lane), 0);
    return ir_op2(b, lane ? IR_SHUFFLE : IR_READ_FIRST, x, lane);
}

static IrRef rotated_lane(Reader *r, unsigned index)
{
    IrBuilder *b = &r->builder;
    unsigned cluster =
        index + 1 < r->current.length ? read_cluster(r, index + 1) : subgroup_size(b);
    IrRef moved = ir_op2(b, IR_IADD, read_lane(r, index), lane_id(b));
    moved = ir_op_constant(b, IR_AND, moved, cluster - 1);
    return ir_op2(b, IR_OR, moved, cluster_start(b, cluster));
}

static IrRef source_lane(Reader *r, unsigned index)
{
    IrBuilder *b = &r->builder;
    SpvOp opcode = spirv_opcode(r);
    if (opcode == SpvOpGroupNonUniformBroadcastFirst || opcode == SpvOpSubgroupFirstInvocationKHR)
        return 0;
    IrRef given = read_lane(r, index);
    switch (opcode) {
    case SpvOpGroupNonUniformShuffle: return given;
    case SpvOpGroupNonUniformShuffleXor: return ir_op2(b, IR_XOR, lane_id(b), given);
    case SpvOpGroupNonUniformShuffleUp: return ir_op2(b, IR_ISUB, lane_id(b), given);
    case SpvOpGroupNonUniformShuffleDown: return ir_op2(b, IR_IADD, lane_id(b), given);
    case SpvOpGroupNonUniformQuadBroadcast: return ir_op2(b, IR_OR, cluster_start(b, 4), given);
    case SpvOpGroupNonUniformQuadSwap:
        return ir_op2(b, IR_XOR, lane_id(b), ir_op_constant(b, IR_IADD, given, 1));
    case SpvOpGroupNonUniformRotateKHR: return rotated_lane(r, index);
    /* A broadcast promises that all lanes name the same one. */
    default: return ir_is_constant(given) ? given : fetch(b, given, 0);
    }
}

static void read_shuffle(Reader *r, unsigned index)
{
    const Type *type = spirv_type(r, 1);
    Value x = read_any_numbers(r, index);
    spirv_check_type(r, index, x.type, type);
    IrRef lane = source_lane(r, index + 1);
    IrRef *result = spirv_result(r, type);
    for (unsigned i = 0; i < type->length; i++)
        result[i] = fetch(&r->builder, x.scalars[i], lane);
}

/* ---- Votes and reductions ---- */

/* Combines a condition over the active ones of `lanes`, or with no `lanes` over all. */
static IrRef vote(IrBuilder *b, IrOp op, IrRef condition, IrRef lanes)
{
    IrRef mask = ir_op1(b, IR_BALLOT, op == IR_AND ? ir_op1(b, IR_NOT, condition) : condition);
    if (lanes)
        mask = ir_op2(b, IR_AND, mask, lanes);
    if (op == IR_XOR)
        mask = ir_op_constant(b, IR_AND, ir_op1(b, IR_BIT_COUNT, mask), 1);
    return ir_op_constant(b, op == IR_AND ? IR_IEQ : IR_INE, mask, 0);
}

static IrRef lanes_combined(IrBuilder *b, SpvGroupOperation operation, unsigned cluster)
{
    if (operation == SpvGroupOperationInclusiveScan)
        return spirv_lane_mask(b, SpvBuiltInSubgroupLeMask);
    if (operation == SpvGroupOperationExclusiveScan)
        return spirv_lane_mask(b, SpvBuiltInSubgroupLtMask);
    if (cluster == subgroup_size(b))
        return 0;
    return ir_op2(b, IR_SHL, mask_constant(b, low_mask(cluster)), cluster_start(b, cluster));
}

static void read_vote(Reader *r, IrOp op, unsigned index, unsigned cluster)
{
    IrRef lanes = lanes_combined(&r->builder, SpvGroupOperationReduce, cluster);
    spirv_set_bool(r, vote(&r->builder, op, spirv_scalar(r, index, TYPE_BOOL, 1), lanes));
}

static void read_all_equal(Reader *r, unsigned index)
{
    IrBuilder *b = &r->builder;
    Value x = read_any_numbers(r, index);
    static const uint8_t differs[] = {
        [TYPE_BOOL] = IR_XOR, [TYPE_INT] = IR_INE, [TYPE_FLOAT] = IR_FNEU};
    IrRef any = ir_constant(b, 1, 0);
    for (unsigned i = 0; i < x.type->length; i++)
        any = ir_op2(b, IR_OR, any,
                     ir_op2(b, differs[x.type->kind], x.scalars[i], fetch(b, x.scalars[i], 0)));
    spirv_set_bool(r, ir_op1(b, IR_NOT, vote(b, IR_OR, any, 0)));
}

static void read_reduction(Reader *r, unsigned index)
{
    /* In the order of the opcodes, from IAdd to LogicalXor. */
    static const uint8_t ops[] = {IR_IADD, IR_FADD, IR_IMUL, IR_FMUL, IR_IMIN, IR_UMIN,
                                  IR_FMIN, IR_IMAX, IR_UMAX, IR_FMAX, IR_AND,  IR_OR,
                                  IR_XOR,  IR_AND,  IR_OR,   IR_XOR};
    static const uint8_t forms[] = {IR_REDUCE, IR_SCAN_INCLUSIVE, IR_SCAN_EXCLUSIVE, IR_REDUCE};
    IrBuilder *b = &r->builder;
    IrOp op = ops[spirv_opcode(r) - SpvOpGroupNonUniformIAdd];
    TypeKind kind = spirv_opcode(r) >= SpvOpGroupNonUniformLogicalAnd ? TYPE_BOOL
                    : ir_op_is(op, IR_IS_FLOAT)                       ? TYPE_FLOAT
                                                                      : TYPE_INT;
    const Type *type = spirv_result_type(r, kind, 0, 0);
    SpvGroupOperation operation = read_operation(r, index, SpvGroupOperationClusteredReduce);
    const IrRef *x = spirv_value_of(r, index + 1, type);
    unsigned cluster = operation == SpvGroupOperationClusteredReduce ? read_cluster(r, index + 2)
                                                                     : subgroup_size(b);
    IrRef *result = spirv_result(r, type);
    for (unsigned i = 0; i < type->length; i++) {
        if (cluster == 1 && operation != SpvGroupOperationExclusiveScan)
            result[i] = x[i];
        else if (kind == TYPE_BOOL)
            result[i] = vote(b, op, x[i], lanes_combined(b, operation, cluster));
        else
            result[i] = ir_emit(b, &(IrInstr){.op = forms[operation],
                                              .bits = type->bits,
                                              .components = 1,
                                              .source_count = 1,
                                              .src = {x[i]},
                                              .reduction = {op, cluster}});
    }
}

/* ---- Ballots ---- */

static void read_ballot(Reader *r, unsigned index)
{
    IrRef mask = ir_op1(&r->builder, IR_BALLOT, spirv_scalar(r, index, TYPE_BOOL, 1));
    IrRef *words = spirv_result(r, spirv_result_type(r, TYPE_INT, 32, 4));
    for (unsigned i = 0; i < 4; i++)
        words[i] = spirv_mask_word(&r->builder, mask, i);
}

static void read_bit_count(Reader *r, unsigned index)
{
    IrBuilder *b = &r->builder;
    SpvGroupOperation operation = read_operation(r, index, SpvGroupOperationExclusiveScan);
    IrRef mask = read_mask(r, index + 1);
    IrRef count =
        ir_op1(b, operation == SpvGroupOperationReduce ? IR_BIT_COUNT : IR_COUNT_BELOW, mask);
    if (operation == SpvGroupOperationInclusiveScan)
        count = ir_op2(b, IR_IADD, count, bit_of(b, mask, lane_id(b)));
    spirv_set_unsigned(r, count);
}

static void read_ballot_bit(Reader *r, unsigned index, IrRef lane)
{
    IrBuilder *b = &r->builder;
    spirv_set_bool(r, ir_op_constant(b, IR_INE, bit_of(b, read_mask(r, index), lane), 0));
}

static void read_elect(Reader *r)
{
    IrBuilder *b = &r->builder;
    spirv_set_bool(r, ir_op_constant(b, IR_IEQ, ir_op1(b, IR_COUNT_BELOW, active_lanes(b)), 0));
}

static bool has_scope(SpvOp opcode)
{
    return (opcode >= SpvOpGroupNonUniformElect && opcode <= SpvOpGroupNonUniformQuadSwap) ||
           opcode == SpvOpGroupNonUniformRotateKHR;
}

bool spirv_read_subgroup(Reader *r)
{
    IrBuilder *b = &r->builder;
    SpvOp opcode = spirv_opcode(r);
    if (has_scope(opcode) && spirv_constant(r, 3) != SpvScopeSubgroup)
        spirv_wrong_id(r, 3, "the Subgroup scope");
    unsigned index = 3 + has_scope(opcode);
    switch ((unsigned)opcode) {
    case SpvOpGroupNonUniformElect: read_elect(r); break;
    case SpvOpSubgroupAllKHR:
    case SpvOpGroupNonUniformAll: read_vote(r, IR_AND, index, subgroup_size(b)); break;
    case SpvOpSubgroupAnyKHR:
    case SpvOpGroupNonUniformAny: read_vote(r, IR_OR, index, subgroup_size(b)); break;
    case OP_QUAD_ALL: read_vote(r, IR_AND, index, 4); break;
    case OP_QUAD_ANY: read_vote(r, IR_OR, index, 4); break;
    case SpvOpSubgroupAllEqualKHR:
    case SpvOpGroupNonUniformAllEqual: read_all_equal(r, index); break;
    case SpvOpSubgroupBallotKHR:
    case SpvOpGroupNonUniformBallot: read_ballot(r, index); break;
    case SpvOpGroupNonUniformInverseBallot: read_ballot_bit(r, index, lane_id(b)); break;
    case SpvOpGroupNonUniformBallotBitExtract:
        read_ballot_bit(r, index, read_lane(r, index + 1));
        break;
    case SpvOpGroupNonUniformBallotBitCount: read_bit_count(r, index); break;
    case SpvOpGroupNonUniformBallotFindLSB:
        spirv_set_unsigned(r, ir_op1(b, IR_FIND_LSB, read_mask(r, index)));
        break;
    case SpvOpGroupNonUniformBallotFindMSB:
        spirv_set_unsigned(r, ir_op1(b, IR_FIND_MSB, read_mask(r, index)));
        break;
    case SpvOpSubgroupFirstInvocationKHR:
    case SpvOpSubgroupReadInvocationKHR:
    case SpvOpGroupNonUniformBroadcast:
    case SpvOpGroupNonUniformBroadcastFirst:
    case SpvOpGroupNonUniformShuffle ... SpvOpGroupNonUniformShuffleDown:
    case SpvOpGroupNonUniformQuadBroadcast:
    case SpvOpGroupNonUniformQuadSwap:
    case SpvOpGroupNonUniformRotateKHR: read_shuffle(r, index); break;
    case SpvOpGroupNonUniformIAdd ... SpvOpGroupNonUniformLogicalXor:
        read_reduction(r, index);
        break;
    default: return false;
    }
    r->shader->sees_subgroups = true;
    return true;
}
