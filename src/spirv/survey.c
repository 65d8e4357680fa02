/* Looks over each function that the entry point may call, once, before any is read.
 *
 * It finds the blocks and their edges, which variables each block writes, and how each variable is
 * used. An invalid module may mislead it about variables; the IR then still is well formed.
 */
#include "spirv/reader.h"

#include <spirv/unified1/GLSL.std.450.h>

/* The most scalars of an array that is indexed with selects rather than put in memory. */
enum { TINY_ARRAY = 4 };

typedef struct {
    Function *function;
    Block *block; /* NULL between blocks */
    unsigned depth;
} Survey;

/* ---- Variables ---- */

static bool is_local(const Variable *variable)
{
    return variable && (variable->storage == SpvStorageClassFunction ||
                        variable->storage == SpvStorageClassPrivate ||
                        variable->storage == SpvStorageClassOutput);
}

/* `constant` is the id of a constant that replaces the whole variable, or 0. */
static void note_write(Reader *r, Function *function, Variable *root, uint32_t constant)
{
    if (!is_local(root)) {
        r->writes_memory |= !root || root->storage != SpvStorageClassWorkgroup;
        return;
    }
    root->written = true;
    root->varies |= !constant || (root->constant && root->constant != constant);
    root->constant = constant;
    *LIST_ADD(r->context, function->writes) = root;
}

static void note_store(Reader *r, Function *function)
{
    const Id *target = spirv_id(r, 1);
    bool is_whole = target->root && target->root->id == target;
    bool is_constant = is_whole && spirv_id(r, 2)->flags & ID_IS_CONSTANT;
    note_write(r, function, target->root, is_constant ? spirv_word(r, 2) : 0);
}

static bool indexes_an_array(Reader *r, const Type *type)
{
    for (unsigned index = 4; index < r->current.length && type && !type->bits; index++) {
        bool is_constant = spirv_id(r, index)->flags & ID_IS_CONSTANT;
        if (!is_constant && type->kind == TYPE_ARRAY && type->length > 1 &&
            type_scalars(type) > TINY_ARRAY)
            return true;
        uint64_t member = type->members ? spirv_constant(r, index) : 0;
        type = member < type->length ? type_part(type, member) : NULL;
    }
    return false;
}

static void note_load(Reader *r, unsigned index)
{
    Variable *root = spirv_id(r, index)->root;
    if (root)
        root->loaded = true;
}

static void note_extended(Reader *r, Function *function)
{
    if (spirv_id(r, 3)->kind != ID_GLSL_SET)
        return;
    uint32_t opcode = spirv_word(r, 4);
    if (opcode == GLSLstd450Modf || opcode == GLSLstd450Frexp)
        note_write(r, function, spirv_id(r, 6)->root, 0);
    if (opcode != GLSLstd450InterpolateAtSample && opcode != GLSLstd450InterpolateAtOffset)
        return;
    Variable *input = spirv_id(r, 5)->root;
    if (input)
        input->displaced = true;
}

static void note_derived_pointer(Reader *r)
{
    const Id *base = spirv_id(r, 3);
    Variable *root = base->root;
    if (!root)
        return;
    Id *id = spirv_define(r, 2, ID_NONE);
    if (is_local(root) && !root->indexed)
        root->indexed = indexes_an_array(r, base->type->element);
    id->root = root;
    id->type = spirv_type(r, 1);
}

static void note_parameter(Reader *r, Function *function)
{
    const Type *type = spirv_type(r, 1);
    Variable *variable = NULL;
    if (type->kind == TYPE_POINTER) {
        variable = NEW_ARRAY(r->context, Variable, 1);
        *variable = (Variable){.id = spirv_define(r, 2, ID_NONE), .storage = type->storage};
        variable->id->root = variable;
        variable->id->type = type;
    }
    *LIST_ADD(r->context, function->parameters) = variable;
}

static void note_call(Reader *r, const Survey *survey)
{
    Function *caller = survey->function;
    const Function *callee = spirv_survey(r, 3, survey->depth + 1);
    if (r->current.length != 4 + callee->parameters.count)
        INVALID(r, "the function takes %u arguments", callee->parameters.count);
    caller->call_depth = max_u32(caller->call_depth, callee->call_depth + 1);
    for (uint32_t i = 0; i < callee->parameters.count; i++) {
        const Variable *parameter = callee->parameters.items[i];
        Variable *root = spirv_id(r, 4 + i)->root;
        if (!parameter || !root)
            continue;
        root->loaded |= parameter->loaded;
        root->displaced |= parameter->displaced;
        if (!is_local(parameter))
            continue;
        root->indexed |= parameter->indexed;
        if (parameter->written)
            note_write(r, caller, root, 0);
    }
    spirv_spend(r, callee->private_writes.count);
    for (uint32_t i = 0; i < callee->private_writes.count; i++)
        *LIST_ADD(r->context, caller->writes) = callee->private_writes.items[i];
}

static void list_private_writes(Reader *r, Function *function)
{
    r->mark++;
    for (uint32_t i = 0; i < function->writes.count; i++) {
        Variable *variable = function->writes.items[i];
        if (variable->id->kind == ID_VARIABLE && variable->mark != r->mark)
            *LIST_ADD(r->context, function->private_writes) = variable;
        variable->mark = r->mark;
    }
}

/* ---- Blocks ---- */

static Block *named_block(Reader *r, Function *function, unsigned index)
{
    Id *id = spirv_id(r, index);
    if (id->kind == ID_NONE) {
        id = spirv_define(r, index, ID_BLOCK);
        id->block = NEW_ARRAY(r->context, Block, 1);
        *id->block = (Block){.function = function, .label = spirv_word(r, index)};
    }
    if (id->kind != ID_BLOCK || id->block->function != function)
        spirv_wrong_id(r, index, "a block of this function");
    return id->block;
}

static void begin_block(Reader *r, Survey *survey)
{
    Function *function = survey->function;
    Block *block = survey->block = named_block(r, function, 1);
    if (block->start)
        INVALID(r, "id %u is defined twice", block->label);
    block->start = block->after_phis = r->current.at + r->current.length;
    block->first_write = function->writes.count;
    if (!function->block_count++)
        function->entry = block;
}

static void note_merge(Reader *r, Block *block)
{
    bool is_loop = spirv_opcode(r) == SpvOpLoopMerge;
    if (block->merge)
        INVALID(r, "a block has two merge instructions");
    if (is_loop && block == block->function->entry)
        INVALID(r, "a function starts with a loop header");
    r->minds_helpers |= is_loop;
    block->body_end = r->current.at;
    block->merge = named_block(r, block->function, 1);
    block->continue_target = is_loop ? named_block(r, block->function, 2) : NULL;
    /* Unroll and Flatten are the same bit, and so are their opposites. */
    uint32_t control = spirv_word(r, 2 + is_loop);
    block->hints = control & SpvLoopControlDontUnrollMask ? IR_HINT_KEEP
                   : control & SpvLoopControlUnrollMask   ? IR_HINT_EXPAND
                                                          : 0;
}

/* The successors are named every `step` words from `first`; with a `first` of 0 it returns. */
static void end_block(Reader *r, Survey *survey, unsigned first, unsigned step, unsigned count)
{
    Block *block = survey->block;
    Function *function = survey->function;
    block->terminator = r->current.at;
    block->body_end = block->merge ? block->body_end : block->terminator;
    block->end_write = function->writes.count;
    block->successors = NEW_ARRAY(r->context, Block *, count);
    block->successor_count = count;
    for (unsigned i = 0; i < count; i++) {
        block->successors[i] = first ? named_block(r, function, first + i * step) : &function->end;
        block->successors[i]->predecessor_count++;
    }
    survey->block = NULL;
}

static void end_with_switch(Reader *r, Survey *survey)
{
    const Id *selector = spirv_id(r, 1);
    bool is_wide = selector->flags & ID_IS_CONSTANT ? selector->type->bits == 64
                                                    : selector->flags & ID_IS_WIDE;
    unsigned step = is_wide ? 3 : 2;
    if (r->current.length < 3 || (r->current.length - 3) % step)
        INVALID(r, "the cases do not match the selector's size");
    end_block(r, survey, 2, step, 1 + (r->current.length - 3) / step);
}

static void survey_in_block(Reader *r, Survey *survey)
{
    Function *function = survey->function;
    Block *block = survey->block;
    switch ((unsigned)spirv_opcode(r)) {
    case SpvOpPhi: block->after_phis = r->current.at + r->current.length; break;
    case SpvOpVariable:
        if (block != function->entry || spirv_word(r, 3) != SpvStorageClassFunction)
            INVALID(r, "only a function's first block declares variables, all of class Function");
        spirv_declare_variable(r, !survey->depth);
        break;
    case SpvOpAccessChain:
    case SpvOpInBoundsAccessChain:
    case SpvOpCopyObject: note_derived_pointer(r); break;
    case SpvOpStore: note_store(r, function); break;
    case SpvOpLoad:
    case SpvOpImageTexelPointer: note_load(r, 3); break;
    case SpvOpImageWrite: r->writes_memory = true; break;
    case SpvOpCopyMemory:
        note_load(r, 2);
        /* fallthrough */
    case SpvOpAtomicStore: note_write(r, function, spirv_id(r, 1)->root, 0); break;
    case SpvOpAtomicExchange ... SpvOpAtomicXor:
    case SpvOpAtomicFMinEXT:
    case SpvOpAtomicFMaxEXT:
    case SpvOpAtomicFAddEXT: note_write(r, function, spirv_id(r, 3)->root, 0); break;
    case SpvOpExtInst: note_extended(r, function); break;
    case SpvOpImageSampleImplicitLod:
    case SpvOpImageSampleDrefImplicitLod:
    case SpvOpImageSampleProjImplicitLod:
    case SpvOpImageSampleProjDrefImplicitLod:
    case SpvOpImageSparseSampleImplicitLod:
    case SpvOpImageSparseSampleDrefImplicitLod:
    case SpvOpImageQueryLod:
    case SpvOpDPdx ... SpvOpFwidthCoarse: r->takes_derivatives = true; break;
    case SpvOpGroupNonUniformElect ... SpvOpGroupNonUniformLogicalXor:
    case SpvOpSubgroupBallotKHR ... SpvOpSubgroupReadInvocationKHR: r->minds_helpers = true; break;
    case SpvOpFunctionCall: note_call(r, survey); break;
    case SpvOpLoopMerge:
    case SpvOpSelectionMerge: note_merge(r, block); break;
    case SpvOpBranch: end_block(r, survey, 1, 1, 1); break;
    case SpvOpBranchConditional: end_block(r, survey, 2, 1, 2); break;
    case SpvOpSwitch: end_with_switch(r, survey); break;
    case SpvOpKill:
    case SpvOpTerminateInvocation:
        spirv_require_fragment(r);
        r->kills = block->kills = true;
        /* fallthrough */
    case SpvOpReturn:
    case SpvOpReturnValue:
    case SpvOpUnreachable: end_block(r, survey, 0, 0, 1); break;
    case SpvOpLabel:
    case SpvOpFunction:
    case SpvOpFunctionEnd: INVALID(r, "block %u has no terminator", block->label);
    default: break;
    }
}

/* The size of a switch's literals is that of its selector, which may be any result. */
static void note_wide_result(Reader *r)
{
    if (r->current.length < 3)
        return;
    uint32_t type = r->current.words[1];
    if (type && (type == r->wide_types[0] || type == r->wide_types[1]))
        spirv_writable_id(r, 2)->flags |= ID_IS_WIDE;
}

static void survey_function(Reader *r, Function *function, unsigned depth)
{
    Survey survey = {.function = function, .depth = depth};
    bool has_wide_types = r->wide_types[0] || r->wide_types[1];
    for (uint32_t at = spirv_seek(r, function->start);;) {
        if (at == r->word_count)
            INVALID(r, "the module is truncated: a function has no end");
        at = spirv_seek(r, at);
        if (has_wide_types)
            note_wide_result(r);
        if (survey.block)
            survey_in_block(r, &survey);
        else if (spirv_opcode(r) == SpvOpLabel)
            begin_block(r, &survey);
        else if (spirv_opcode(r) == SpvOpFunctionParameter && !function->entry)
            note_parameter(r, function);
        else if (spirv_opcode(r) == SpvOpFunctionEnd)
            break;
        else if (!spirv_is_remark(r))
            INVALID(r, "an instruction stands outside a block");
    }
    if (!function->entry)
        INVALID(r, "a function has no body");
    list_private_writes(r, function);
}

Function *spirv_survey(Reader *r, unsigned index, unsigned depth)
{
    const Id *id = spirv_id(r, index);
    if (id->kind != ID_FUNCTION)
        spirv_wrong_id(r, index, "a function");
    Function *function = id->function;
    if (function->surveying)
        INVALID(r, "recursion: function %u is called from within itself", spirv_word(r, index));
    if (depth + function->call_depth > MAX_CALL_DEPTH)
        OVER_LIMIT(r, "calls are nested more than %d deep", MAX_CALL_DEPTH);
    if (!function->entry) {
        Instruction call = r->current;
        function->surveying = true;
        survey_function(r, function, depth);
        function->surveying = false;
        r->current = call;
    }
    return function;
}
