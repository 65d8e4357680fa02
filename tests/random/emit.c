/* Writes a program's functions as SPIR-V. */
#include <spirv/unified1/GLSL.std.450.h>

#include "base/float.h"
#include "module.h"

enum { MAX_OPERANDS = 16 };

/* Labels; 0 where the reducer has taken the construct away. */
typedef struct {
    uint32_t loop_end, loop_step, switch_end;
} Targets;

typedef struct {
    Module *m;
    WordList code;
    bool is_open; /* the last block has no terminator yet */
    uint32_t lane;
} Function;

/* A node's id holds within one lane of one statement. */
static uint32_t stamp;

#define CODE(f, opcode, ...) ADD((f)->m, &(f)->code, opcode, __VA_ARGS__)

/* ---- Expressions ---- */

static uint32_t value_of(Function *f, Node *node);

static uint32_t value_in_lane(Function *f, Node *node, uint32_t lane)
{
    uint32_t outer = f->lane;
    f->lane = lane;
    stamp++;
    uint32_t id = value_of(f, node);
    f->lane = outer;
    stamp++;
    return id;
}

/* `words` starts with two places, for the type and the result. */
static uint32_t add_value(Function *f, SpvOp opcode, uint32_t type, uint32_t *words, size_t count)
{
    words[0] = type;
    words[1] = new_id(f->m);
    add_instruction(f->m, &f->code, opcode, words, count);
    return words[1];
}

static uint32_t element_pointer(Function *f, Node *node)
{
    Module *m = f->m;
    Space space = node->op;
    Node *index = node->children.items[0];
    uint32_t number = (uint32_t)index->values[f->lane];
    if (space == SPACE_ATTRIBUTE || space == SPACE_BUILT_IN)
        return port_variable(m, space, node->type, number);
    uint32_t type = pointer_type(m, storage_of(space), type_id(m, node->type));
    uint32_t words[6], count = 2;
    if (space == SPACE_FAR) {
        require(m, SpvCapabilityPhysicalStorageBufferAddresses);
        words[count++] = value_of(f, index);
        return add_value(f, SpvOpConvertUToPtr, type, words, count);
    }
    if (space == SPACE_OUTPUT) {
        words[count++] = port_variable(m, space, (Type){U32, 4}, number / 4);
        words[count++] = constant_id(m, scalar_type(U32), number % 4);
        return add_value(f, SpvOpAccessChain, type, words, count);
    }
    words[count++] = array_variable(m, space, node->type);
    if (space == SPACE_CHOSEN)
        words[count++] = value_of(f, index);
    if (space < SPACE_SHARED)
        words[count++] = constant_id(m, scalar_type(U32), 0);
    words[count++] = value_of(f, LIST_LAST(node->children));
    uint32_t id = add_value(f, SpvOpAccessChain, type, words, count);
    if (space == SPACE_CHOSEN) {
        require(m, SpvCapabilityShaderNonUniform);
        require(m, SpvCapabilityStorageBufferArrayNonUniformIndexing);
        ADD(m, &m->decorations, SpvOpDecorate, id, SpvDecorationNonUniform);
    }
    return id;
}

static void require_for(Module *m, const Node *node)
{
    if (node->op >= SpvOpGroupNonUniformElect && node->op <= SpvOpGroupNonUniformQuadSwap)
        for (SpvCapability i = SpvCapabilityGroupNonUniform; i <= SpvCapabilityGroupNonUniformQuad;
             i++)
            require(m, i);
    if (node->op >= SpvOpAtomicLoad && node->op <= SpvOpAtomicXor && node->type.scalar == U64)
        require(m, SpvCapabilityInt64Atomics);
    if (node->op == SpvOpDPdxFine || node->op == SpvOpDPdyFine)
        require(m, SpvCapabilityDerivativeControl);
    if (node->op == SpvOpDemoteToHelperInvocation)
        require(m, SpvCapabilityDemoteToHelperInvocation);
    if (node->op >= SpvOpSDot && node->op <= SpvOpSUDot) {
        require(m, SpvCapabilityDotProduct);
        require(m, SpvCapabilityDotProductInput4x8BitPacked);
    }
}

static size_t add_alignment(const Node *access, uint32_t *words)
{
    const Node *pointer = access->children.items[0];
    words[0] = SpvMemoryAccessAlignedMask;
    words[1] = type_bytes(pointer->type);
    return pointer->kind == NODE_ELEMENT && pointer->op == SPACE_FAR ? 2 : 0;
}

static uint32_t operation(Function *f, Node *node)
{
    Module *m = f->m;
    uint32_t op = node->op, words[MAX_OPERANDS];
    Node **operands = node->children.items;
    if (op >= SpvOpUConvert && op <= SpvOpFConvert && operands[0]->type.scalar == node->type.scalar)
        return value_of(f, operands[0]);
    size_t count = 2;
    if (op & EXTENDED) {
        words[count++] = m->glsl ? m->glsl : (m->glsl = new_id(m));
        words[count++] = op - EXTENDED;
    }
    for (uint32_t i = 0; i < node->children.count; i++)
        words[count++] = value_of(f, operands[i]);
    require_for(m, node);
    if (op == SpvOpControlBarrier || op == SpvOpMemoryBarrier ||
        op == SpvOpDemoteToHelperInvocation) {
        add_instruction(m, &f->code, op, words + 2, count - 2);
        return 0;
    }
    count += op == SpvOpLoad ? add_alignment(node, words + count) : 0;
    uint32_t id =
        add_value(f, op & EXTENDED ? SpvOpExtInst : op, type_id(m, node->type), words, count);
    bool rounds = op == SpvOpFAdd || op == SpvOpFSub || op == SpvOpFMul || op == SpvOpFDiv ||
                  op == EXTENDED + GLSLstd450Fma;
    if (rounds && !node->is_loose)
        ADD(m, &m->decorations, SpvOpDecorate, id, SpvDecorationNoContraction);
    return id;
}

static uint32_t gather_lanes(Function *f, Node *node)
{
    uint32_t words[2 + MAX_LANES];
    for (uint32_t lane = 0; lane < node->type.shape; lane++)
        words[2 + lane] = value_in_lane(f, node->children.items[0], lane);
    return add_value(f, SpvOpCompositeConstruct, type_id(f->m, node->type), words,
                     2U + node->type.shape);
}

static uint32_t value_of(Function *f, Node *node)
{
    uint64_t value = node->values[f->lane];
    if (node->stamp == stamp)
        return node->id;
    switch (node->kind) {
    case NODE_LITERAL: return (uint32_t)value;
    case NODE_CONSTANT: node->id = constant_id(f->m, node->type, value); break;
    case NODE_VARIABLE: node->id = private_variable(f->m, node->type, (uint32_t)value); break;
    case NODE_ELEMENT: node->id = element_pointer(f, node); break;
    case NODE_LANES: node->id = gather_lanes(f, node); break;
    default: node->id = operation(f, node); break;
    }
    node->stamp = stamp;
    return node->id;
}

/* All lanes read before any writes. */
static void store(Function *f, Node *node)
{
    uint32_t values[MAX_LANES];
    for (uint32_t lane = 0; lane < node->lanes; lane++)
        values[lane] = value_in_lane(f, node->children.items[1], lane);
    for (uint32_t lane = 0; lane < node->lanes; lane++) {
        uint32_t words[4] = {value_in_lane(f, node->children.items[0], lane), values[lane]};
        add_instruction(f->m, &f->code, SpvOpStore, words, 2 + add_alignment(node, words + 2));
    }
}

/* ---- Statements ---- */

static void statement(Function *f, Node *node, Targets targets);
static uint32_t function(Module *m, Node *body, bool is_entry);

static void jump(Function *f, uint32_t label)
{
    if (f->is_open && label) {
        CODE(f, SpvOpBranch, label);
        f->is_open = false;
    }
}

static void start_block(Function *f, uint32_t label)
{
    CODE(f, SpvOpLabel, label);
    f->is_open = true;
}

static void run_into(Function *f, uint32_t label)
{
    jump(f, label);
    start_block(f, label);
}

static void end_block(Function *f, SpvOp opcode)
{
    if (f->is_open)
        add_instruction(f->m, &f->code, opcode, NULL, 0);
    f->is_open = false;
}

static void branch(Function *f, Node *node, Targets targets)
{
    uint32_t condition = value_in_lane(f, node->children.items[0], 0);
    uint32_t arms[] = {new_id(f->m), 0};
    arms[1] = new_id(f->m);
    uint32_t end = new_id(f->m);
    CODE(f, SpvOpSelectionMerge, end, node->op);
    CODE(f, SpvOpBranchConditional, condition, arms[0], arms[1]);
    for (unsigned i = 0; i < 2; i++) {
        start_block(f, arms[i]);
        statement(f, node->children.items[1 + i], targets);
        jump(f, end);
    }
    start_block(f, end);
}

static void loop(Function *f, Node *node)
{
    uint32_t head = new_id(f->m), first = new_id(f->m), step = new_id(f->m), end = new_id(f->m);
    Node *test = node->children.items[0];
    run_into(f, head);
    CODE(f, SpvOpLoopMerge, end, step, node->op);
    run_into(f, first);
    if (!node->is_loose) {
        uint32_t condition = value_in_lane(f, test, 0), body = new_id(f->m);
        CODE(f, SpvOpBranchConditional, condition, body, end);
        start_block(f, body);
    }
    statement(f, node->children.items[1], (Targets){end, step, 0});
    run_into(f, step);
    statement(f, node->children.items[2], (Targets){0});
    if (node->is_loose) {
        uint32_t condition = value_in_lane(f, test, 0);
        CODE(f, SpvOpBranchConditional, condition, head, end);
    } else {
        jump(f, head);
    }
    start_block(f, end);
}

static void choice(Function *f, Node *node, Targets targets)
{
    enum { LABELS = 5 };
    uint32_t words[MAX_OPERANDS] = {value_in_lane(f, node->children.items[0], 0)}, count = 2;
    uint32_t arms = node->children.count - 1, first = f->m->bound + 1;
    f->m->bound += arms + 1;
    targets.switch_end = words[1] = first + arms;
    for (uint32_t i = 0; i < arms; i++) {
        uint32_t label = (node->values[0] % LABELS + 2 * i) % LABELS;
        if (label == LABELS - 1) {
            words[1] = first + i;
            label = UINT32_MAX;
        }
        words[count++] = label;
        words[count++] = first + i;
    }
    CODE(f, SpvOpSelectionMerge, targets.switch_end, 0);
    add_instruction(f->m, &f->code, SpvOpSwitch, words, count);
    f->is_open = false;
    for (uint32_t i = 0; i < arms; i++) {
        run_into(f, first + i);
        statement(f, node->children.items[1 + i], targets);
    }
    run_into(f, targets.switch_end);
}

static void statement(Function *f, Node *node, Targets targets)
{
    switch (node->kind) {
    case NODE_BLOCK:
        for (uint32_t i = 0; f->is_open && i < node->children.count; i++)
            statement(f, node->children.items[i], targets);
        break;
    case NODE_IF: branch(f, node, targets); break;
    case NODE_LOOP: loop(f, node); break;
    case NODE_SWITCH: choice(f, node, targets); break;
    case NODE_CALL: {
        uint32_t words[3] = {0, 0, function(f->m, node->children.items[0], false)};
        add_value(f, SpvOpFunctionCall, type_id(f->m, node->type), words, COUNT_OF(words));
        break;
    }
    case NODE_BREAK: jump(f, targets.loop_end); break;
    case NODE_LEAVE: jump(f, targets.switch_end); break;
    case NODE_CONTINUE: jump(f, targets.loop_step); break;
    case NODE_RETURN: end_block(f, SpvOpReturn); break;
    case NODE_KILL: end_block(f, SpvOpKill); break;
    default:
        if (node->kind == NODE_OPERATION && node->op == SpvOpStore)
            store(f, node);
        else
            value_in_lane(f, node, 0);
    }
}

static void place_vertex(Function *f)
{
    Module *m = f->m;
    Type vector = {F32, 4};
    uint32_t words[3] = {0, 0, port_variable(m, SPACE_ATTRIBUTE, vector, ATTRIBUTE_POSITION)};
    uint32_t place = add_value(f, SpvOpLoad, type_id(m, vector), words, COUNT_OF(words));
    uint32_t position = port_variable(m, SPACE_BUILT_IN, vector, SpvBuiltInPosition);
    uint32_t size = port_variable(m, SPACE_BUILT_IN, scalar_type(F32), SpvBuiltInPointSize);
    uint32_t one = constant_id(m, scalar_type(F32), float_from_double(1, 32, ROUND_NEAREST_EVEN));
    CODE(f, SpvOpStore, position, place);
    CODE(f, SpvOpStore, size, one);
}

static uint32_t function(Module *m, Node *body, bool is_entry)
{
    Function f = {.m = m};
    uint32_t type = function_type(m), id = new_id(m);
    CODE(&f, SpvOpFunction, type_id(m, scalar_type(VOID)), id, 0, type);
    start_block(&f, new_id(m));
    if (is_entry && m->program->stage == LATHE_STAGE_VERTEX)
        place_vertex(&f);
    statement(&f, body, (Targets){0});
    end_block(&f, SpvOpReturn);
    add_instruction(m, &f.code, SpvOpFunctionEnd, NULL, 0);
    for (uint32_t i = 0; i < f.code.count; i++)
        *LIST_ADD(m->context, m->functions) = f.code.items[i];
    return id;
}

WordList emit(Context *context, const Program *program)
{
    Module m = {.context = context, .program = program};
    return module_finish(&m, function(&m, program->body, true));
}
