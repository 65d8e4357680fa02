/* Computes the built-in inputs. Each stage's function gives 0 for one that is not its own. */
#include "spirv/reader.h"

#include "spirv/expand.h"

static IrRef system_value(IrBuilder *b, IrOp op)
{
    return ir_op(b, op, 32, 0, 0, 0);
}

/* ---- Compute ---- */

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

IrRef spirv_local_index(Reader *r)
{
    IrRef index = local_id(r, 2);
    for (unsigned axis = 2; axis--;)
        index =
            multiply_add(&r->builder, index, r->shader->workgroup_size[axis], local_id(r, axis));
    return index;
}

static IrRef of_compute(Reader *r, SpvBuiltIn built_in, unsigned component)
{
    IrBuilder *b = &r->builder;
    uint32_t subgroups = divide_up(ir_invocations(r->shader), r->shader->target->subgroup_size);
    switch (built_in) {
    case SpvBuiltInNumWorkgroups ... SpvBuiltInGlobalInvocationId:
        return along_axis(r, built_in, component);
    case SpvBuiltInLocalInvocationIndex: return spirv_local_index(r);
    case SpvBuiltInNumSubgroups: return ir_word(b, subgroups);
    case SpvBuiltInSubgroupId: return subgroups > 1 ? system_value(b, IR_SUBGROUP_ID) : r->zero;
    default: return 0;
    }
}

/* ---- Graphics ---- */

static IrRef of_vertex(IrBuilder *b, SpvBuiltIn built_in)
{
    switch (built_in) {
    case SpvBuiltInVertexIndex: return system_value(b, IR_VERTEX_INDEX);
    case SpvBuiltInInstanceIndex: return system_value(b, IR_INSTANCE_INDEX);
    case SpvBuiltInBaseVertex: return system_value(b, IR_BASE_VERTEX);
    case SpvBuiltInBaseInstance: return system_value(b, IR_BASE_INSTANCE);
    case SpvBuiltInDrawIndex: return system_value(b, IR_DRAW_INDEX);
    case SpvBuiltInViewIndex: return system_value(b, IR_VIEW_INDEX);
    default: return 0;
    }
}

static IrRef sample_mask(Reader *r)
{
    IrBuilder *b = &r->builder;
    IrRef covered = system_value(b, IR_SAMPLE_MASK);
    if (!r->shader->interface.per_sample)
        return covered;
    IrRef sample = system_value(b, IR_SAMPLE_ID);
    return ir_op2(b, IR_AND, covered, ir_op2(b, IR_SHL, ir_word(b, 1), sample));
}

static IrRef with_mode(IrBuilder *b, IrOp op, unsigned what, unsigned interpolation)
{
    IrRef source = ir_word(b, what);
    return ir_op2(b, op, source, ir_word(b, interpolation));
}

static IrRef barycentric(IrBuilder *b, unsigned vertex, unsigned interpolation)
{
    if (vertex)
        return with_mode(b, IR_BARYCENTRIC, vertex, interpolation);
    IrRef i = barycentric(b, 1, interpolation);
    IrRef rest = float_subtract(b, ir_float(b, 32, 1), i);
    return float_subtract(b, rest, barycentric(b, 2, interpolation));
}

static IrRef of_fragment(Reader *r, SpvBuiltIn built_in, unsigned component, unsigned mode)
{
    IrBuilder *b = &r->builder;
    switch (built_in) {
    case SpvBuiltInFragCoord: return ir_op1(b, IR_FRAG_COORD, ir_word(b, component));
    case SpvBuiltInSamplePosition:
        return ir_op1(b, IR_FFRACT, ir_op1(b, IR_FRAG_COORD, ir_word(b, component)));
    case SpvBuiltInFrontFacing: return ir_op1(b, IR_FRONT_FACING, 0);
    case SpvBuiltInHelperInvocation: return ir_op1(b, IR_IS_HELPER, 0);
    case SpvBuiltInSampleId: return system_value(b, IR_SAMPLE_ID);
    case SpvBuiltInSampleMask: return component ? r->zero : sample_mask(r);
    case SpvBuiltInLayer: return system_value(b, IR_LAYER);
    case SpvBuiltInViewIndex: return system_value(b, IR_VIEW_INDEX);
    case SpvBuiltInShadingRateKHR: return system_value(b, IR_SHADING_RATE);
    case SpvBuiltInPrimitiveId:
        return ir_op1(b, IR_FLAT, ir_word(b, 4 * LATHE_VARYING_PRIMITIVE_ID));
    case SpvBuiltInViewportIndex: return ir_op1(b, IR_FLAT, ir_word(b, 4 * LATHE_VARYING_VIEWPORT));
    case SpvBuiltInPointCoord:
        return with_mode(b, IR_INTERPOLATE, 4 * LATHE_VARYING_POINT_COORD + component, mode);
    case SpvBuiltInClipDistance:
        return with_mode(b, IR_INTERPOLATE, 4 * LATHE_VARYING_CLIP_DISTANCES + component, mode);
    case SpvBuiltInCullDistance:
        return with_mode(b, IR_INTERPOLATE, 4 * LATHE_VARYING_CULL_DISTANCES + component, mode);
    case SpvBuiltInBaryCoordKHR: return barycentric(b, component, mode);
    case SpvBuiltInBaryCoordNoPerspKHR: return barycentric(b, component, mode | IR_NO_PERSPECTIVE);
    default: return 0;
    }
}

/* ---- Every stage ---- */

static bool tells_of_subgroups(SpvBuiltIn built_in)
{
    return (built_in >= SpvBuiltInSubgroupSize &&
            built_in <= SpvBuiltInSubgroupLocalInvocationId) ||
           (built_in >= SpvBuiltInSubgroupEqMask && built_in <= SpvBuiltInSubgroupLtMask);
}

IrRef spirv_built_in(Reader *r, SpvBuiltIn built_in, unsigned component, unsigned interpolation)
{
    IrBuilder *b = &r->builder;
    lathe_stage stage = r->shader->stage;
    r->shader->sees_subgroups |= tells_of_subgroups(built_in);
    IrRef value = stage == LATHE_STAGE_COMPUTE ? of_compute(r, built_in, component)
                  : stage == LATHE_STAGE_VERTEX
                      ? of_vertex(b, built_in)
                      : of_fragment(r, built_in, component, interpolation);
    if (value)
        return value;
    switch (built_in) {
    case SpvBuiltInSubgroupSize: return ir_word(b, r->shader->target->subgroup_size);
    case SpvBuiltInSubgroupLocalInvocationId: return system_value(b, IR_LANE_ID);
    case SpvBuiltInSubgroupEqMask ... SpvBuiltInSubgroupLtMask:
        return spirv_mask_word(b, spirv_lane_mask(b, built_in), component);
    case SpvBuiltInDeviceIndex: return r->zero;
    default:
        UNSUPPORTED(r, "built-in %s is not supported as an input of this stage",
                    spirv_name(r, "BuiltIn", built_in));
    }
}
