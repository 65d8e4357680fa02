/* Computes the built-in inputs of a compute shader. */
#include "spirv/reader.h"

static IrRef system_value(IrBuilder *b, IrOp op)
{
    return ir_op(b, op, 32, 0, 0, 0);
}

static IrRef local_id(Reader *r, unsigned axis)
{
    bool varies = r->shader->workgroup_size[axis] > 1;
    return varies ? system_value(&r->builder, IR_LOCAL_ID_X + axis) : r->zero;
}

/* Vulkan's limits keep every id within a word. */
static IrRef multiply_add(IrBuilder *b, IrRef x, uint32_t factor, IrRef addend)
{
    b->flags = IR_NO_WRAP;
    IrRef sum = ir_op2(b, IR_IADD, ir_op_constant(b, IR_IMUL, x, factor), addend);
    b->flags = 0;
    return sum;
}

static IrRef along_axis(Reader *r, SpvBuiltIn built_in, unsigned axis)
{
    IrBuilder *b = &r->builder;
    if (axis > 2)
        INVALID(r, "built-in %s has three components", spirv_name(r, "BuiltIn", built_in));
    uint32_t size = r->shader->workgroup_size[axis];
    switch (built_in) {
    case SpvBuiltInNumWorkgroups: return system_value(b, IR_GROUP_COUNT_X + axis);
    case SpvBuiltInWorkgroupSize: return ir_word(b, size);
    case SpvBuiltInWorkgroupId: return system_value(b, IR_GROUP_ID_X + axis);
    case SpvBuiltInLocalInvocationId: return local_id(r, axis);
    default: {
        IrRef group = system_value(b, IR_GROUP_ID_X + axis);
        return multiply_add(b, group, size, local_id(r, axis));
    }
    }
}

static IrRef local_index(Reader *r)
{
    IrRef index = local_id(r, 2);
    for (unsigned axis = 2; axis--;)
        index =
            multiply_add(&r->builder, index, r->shader->workgroup_size[axis], local_id(r, axis));
    return index;
}

IrRef spirv_built_in(Reader *r, SpvBuiltIn built_in, unsigned component)
{
    IrBuilder *b = &r->builder;
    uint32_t subgroup_size = r->shader->target->subgroup_size;
    uint32_t subgroups = divide_up(ir_invocations(r->shader), subgroup_size);
    switch (built_in) {
    case SpvBuiltInNumWorkgroups ... SpvBuiltInGlobalInvocationId:
        return along_axis(r, built_in, component);
    case SpvBuiltInLocalInvocationIndex: return local_index(r);
    case SpvBuiltInSubgroupSize: return ir_word(b, subgroup_size);
    case SpvBuiltInNumSubgroups: return ir_word(b, subgroups);
    case SpvBuiltInSubgroupId: return subgroups > 1 ? system_value(b, IR_SUBGROUP_ID) : r->zero;
    case SpvBuiltInSubgroupLocalInvocationId: return system_value(b, IR_LANE_ID);
    case SpvBuiltInSubgroupEqMask ... SpvBuiltInSubgroupLtMask:
        return spirv_mask_word(b, spirv_lane_mask(b, built_in), component);
    case SpvBuiltInDeviceIndex: return r->zero;
    default: UNSUPPORTED(r, "built-in %s is not supported", spirv_name(r, "BuiltIn", built_in));
    }
}
