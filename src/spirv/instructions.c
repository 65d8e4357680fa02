/* Hands each instruction of a block to the code that reads it. */
#include "spirv/reader.h"

/* Newer than the oldest SPIRV-Headers that we build with. */
enum { OP_EXT_INST_WITH_FORWARD_REFS = 4433 };

bool spirv_is_remark(Reader *r)
{
    switch ((unsigned)spirv_opcode(r)) {
    case SpvOpNop:
    case SpvOpSourceContinued ... SpvOpLine:
    case SpvOpNoLine:
    case SpvOpModuleProcessed:
    case SpvOpAssumeTrueKHR: return true;
    case SpvOpExtInst:
    case OP_EXT_INST_WITH_FORWARD_REFS: return spirv_id(r, 3)->kind == ID_IGNORED_SET;
    default: return false;
    }
}

static void read_extended(Reader *r)
{
    const Id *set = spirv_id(r, 3);
    if (set->kind == ID_GLSL_SET) {
        spirv_read_glsl(r);
    } else if (set->kind == ID_UNKNOWN_SET) {
        Instruction user = r->current;
        spirv_seek(r, set->at);
        const char *name = spirv_string(r, 2);
        r->current = user;
        UNSUPPORTED(r, "the instruction set '%.80s' is not supported", name);
    } else if (set->kind != ID_IGNORED_SET) {
        spirv_wrong_id(r, 3, "an instruction set");
    }
}

void spirv_demote(Reader *r, IrRef condition)
{
    spirv_require_fragment(r);
    ir_emit(&r->builder, &(IrInstr){.op = IR_DEMOTE, .source_count = 1, .src = {condition}});
}

static void read_demote(Reader *r)
{
    if (r->hoisted_demote != r->current.at)
        spirv_demote(r, ir_constant(&r->builder, 1, 1));
    r->hoisted_demote = 0;
}

static void read_is_helper(Reader *r)
{
    spirv_require_fragment(r);
    spirv_set_bool(r, ir_op1(&r->builder, IR_IS_HELPER, 0));
}

void spirv_read_instruction(Reader *r)
{
    switch (spirv_opcode(r)) {
    case SpvOpLoad: spirv_read_load(r); break;
    case SpvOpStore: spirv_read_store(r); break;
    case SpvOpCopyMemory: spirv_read_copy_memory(r); break;
    case SpvOpAccessChain:
    case SpvOpInBoundsAccessChain:
    case SpvOpPtrAccessChain:
    case SpvOpInBoundsPtrAccessChain: spirv_read_access_chain(r); break;
    case SpvOpArrayLength: spirv_read_array_length(r); break;
    case SpvOpPtrEqual ... SpvOpPtrDiff: spirv_read_pointer_comparison(r); break;
    case SpvOpVariable: spirv_place_variable(r, spirv_id(r, 2)->root); break;
    case SpvOpUndef: spirv_read_undef(r); break;
    case SpvOpFunctionCall: spirv_inline(r, spirv_id(r, 3)->function, false); break;
    case SpvOpExtInst: read_extended(r); break;
    case SpvOpControlBarrier:
    case SpvOpMemoryBarrier: spirv_read_barrier(r); break;
    case SpvOpAtomicLoad ... SpvOpAtomicXor:
    case SpvOpAtomicFMinEXT:
    case SpvOpAtomicFMaxEXT:
    case SpvOpAtomicFAddEXT: spirv_read_atomic(r); break;
    case SpvOpDemoteToHelperInvocation: read_demote(r); break;
    case SpvOpIsHelperInvocationEXT: read_is_helper(r); break;
    case SpvOpIAddCarry ... SpvOpSMulExtended: spirv_read_extended_arithmetic(r); break;
    case SpvOpSDot ... SpvOpSUDotAccSat: spirv_read_integer_dot(r); break;
    default:
        if (!spirv_read_arithmetic(r) && !spirv_read_composite(r) && !spirv_is_remark(r) &&
            !spirv_read_algebra(r) && !spirv_read_image(r) && !spirv_read_subgroup(r))
            spirv_refuse_instruction(r);
    }
}
