/* Reads the start of a module: which entry point to compile, what it needs, and its modes.
 *
 * A capability of another stage passes, since the chosen entry point may not use it.
 * What is missing is then refused where it is used.
 */
#include "spirv/reader.h"

/* Newer than the oldest SPIRV-Headers that we build with. */
enum {
    CAPABILITY_QUAD_CONTROL = 5087,
    CAPABILITY_FLOAT_CONTROLS_2 = 6029,
    MODE_QUAD_DERIVATIVES = 5088,
    MODE_MAXIMALLY_RECONVERGES = 6023,
    MODE_FAST_MATH_DEFAULT = 6028,
    FAST_MATH_CONTRACT_AND_REASSOCIATE = 0x30000,
};

static bool is_supported(uint32_t capability)
{
    switch (capability) {
    case SpvCapabilityAddresses ... SpvCapabilityFloat16Buffer:
    case SpvCapabilityImageBasic ... SpvCapabilityLiteralSampler:
    case SpvCapabilityGenericPointer:
    case SpvCapabilitySubgroupDispatch ... SpvCapabilityPipeStorage: return false;
    case SpvCapabilityFragmentShadingRateKHR:
    case SpvCapabilitySubgroupBallotKHR:
    case SpvCapabilityDrawParameters ... SpvCapabilityVariablePointers:
    case SpvCapabilitySampleMaskPostDepthCoverage ... SpvCapabilityStoragePushConstant8:
    case SpvCapabilityDenormPreserve ... SpvCapabilityRoundingModeRTZ:
    case SpvCapabilityFloat16ImageAMD:
    case SpvCapabilityStencilExportEXT:
    case SpvCapabilityImageReadWriteLodAMD:
    case SpvCapabilityShaderViewportIndexLayerEXT:
    case SpvCapabilityFragmentBarycentricKHR:
    case SpvCapabilityShaderNonUniform ... SpvCapabilityStorageTexelBufferArrayNonUniformIndexing:
    case SpvCapabilityVulkanMemoryModel ... SpvCapabilityPhysicalStorageBufferAddresses:
    case SpvCapabilityDemoteToHelperInvocation:
    case SpvCapabilityAtomicFloat32MinMaxEXT:
    case SpvCapabilityAtomicFloat64MinMaxEXT:
    case SpvCapabilityExpectAssumeKHR:
    case SpvCapabilityDotProductInputAll ... SpvCapabilityDotProduct:
    case SpvCapabilityBitInstructions:
    case SpvCapabilityGroupNonUniformRotateKHR:
    case SpvCapabilityAtomicFloat32AddEXT:
    case SpvCapabilityAtomicFloat64AddEXT:
    case CAPABILITY_QUAD_CONTROL:
    case CAPABILITY_FLOAT_CONTROLS_2: return true;
    default: return capability <= SpvCapabilityUniformDecoration;
    }
}

static void read_capability(Reader *r)
{
    uint32_t capability = spirv_word(r, 1);
    if (!is_supported(capability))
        UNSUPPORTED(r, "capability %s is not supported", spirv_name(r, "Capability", capability));
    r->non_uniform_indices |=
        capability == SpvCapabilityShaderNonUniform ||
        (capability >= SpvCapabilityUniformBufferArrayNonUniformIndexing &&
         capability <= SpvCapabilityStorageTexelBufferArrayNonUniformIndexing);
}

static void read_import(Reader *r)
{
    const char *name = spirv_string(r, 2);
    bool ignored = !strncmp(name, "NonSemantic.", strlen("NonSemantic.")) ||
                   !strcmp(name, "DebugInfo") || !strcmp(name, "OpenCL.DebugInfo.100");
    spirv_define(r, 1,
                 !strcmp(name, "GLSL.std.450") ? ID_GLSL_SET
                 : ignored                     ? ID_IGNORED_SET
                                               : ID_UNKNOWN_SET);
}

static void read_memory_model(Reader *r)
{
    uint32_t addressing = spirv_word(r, 1);
    uint32_t model = spirv_word(r, 2);
    if (addressing != SpvAddressingModelLogical &&
        addressing != SpvAddressingModelPhysicalStorageBuffer64)
        UNSUPPORTED(r, "addressing model %s is not supported",
                    spirv_name(r, "AddressingModel", addressing));
    if (model == SpvMemoryModelOpenCL || model > SpvMemoryModelVulkan)
        UNSUPPORTED(r, "memory model %s is not supported", spirv_name(r, "MemoryModel", model));
    r->minds_helpers = addressing != SpvAddressingModelLogical;
    r->vulkan_memory_model = model == SpvMemoryModelVulkan;
}

static void consider_entry_point(Reader *r)
{
    const char *name = spirv_string(r, 3);
    const char *wanted = r->options->entry;
    if (wanted && strcmp(name, wanted) != 0)
        return;
    if (r->entry_at && !wanted)
        INVALID(r, "the module has several entry points, such as '%.80s' and '%.80s': name one",
                r->shader->name, name);
    /* Entry points of different stages may share a name. */
    if (r->entry_at && spirv_word(r, 1) != SpvExecutionModelGLCompute)
        return;
    r->entry_at = r->current.at;
    r->entry_point = spirv_word(r, 2);
    r->shader->name = name;
}

static void check_stage(Reader *r)
{
    r->current.words = NULL;
    if (!r->entry_at && r->options->entry)
        INVALID(r, "the module has no entry point '%.80s'", r->options->entry);
    if (!r->entry_at)
        INVALID(r, "the module has no entry point");
    spirv_seek(r, r->entry_at);
    uint32_t model = spirv_word(r, 1);
    r->shader->stage = model == SpvExecutionModelVertex     ? LATHE_STAGE_VERTEX
                       : model == SpvExecutionModelFragment ? LATHE_STAGE_FRAGMENT
                                                            : LATHE_STAGE_COMPUTE;
    if (r->shader->stage == LATHE_STAGE_VERTEX && r->shader->target->for_vertices)
        r->shader->target = r->shader->target->for_vertices;
    r->shader->stage_known =
        r->shader->stage != LATHE_STAGE_COMPUTE || model == SpvExecutionModelGLCompute;
    if (!r->shader->stage_known)
        UNSUPPORTED(r, "the %s stage is not supported", spirv_name(r, "ExecutionModel", model));
    if (r->shader->target->has_only_vertex_stage && r->shader->stage != LATHE_STAGE_VERTEX)
        UNSUPPORTED(r, "%s does not support the %s stage, only the Vertex stage",
                    r->options->target, spirv_name(r, "ExecutionModel", model));
}

void spirv_wrong_stage(Reader *r, const char *what)
{
    static const char stages[][9] = {"compute", "vertex", "fragment"};
    INVALID(r, "%s has no place in a %s shader", what, stages[r->shader->stage]);
}

void spirv_read_interface(Reader *r)
{
    if (r->shader->stage == LATHE_STAGE_COMPUTE)
        return;
    spirv_seek(r, r->entry_at);
    for (unsigned index = 4 + strlen(r->shader->name) / 4; index < r->current.length; index++) {
        const Id *id = spirv_id(r, index);
        if (id->kind != ID_VARIABLE)
            spirv_wrong_id(r, index, "a global variable");
        id->root->listed = true;
    }
}

bool spirv_fast_math_is_exact(uint32_t mode)
{
    return !(mode & SpvFPFastMathModeFastMask) && ~mode & FAST_MATH_CONTRACT_AND_REASSOCIATE;
}

static unsigned float_size(Reader *r, uint32_t bits)
{
    if (bits != 16 && bits != 32 && bits != 64)
        INVALID(r, "no float has %u bits", bits);
    return bits;
}

static void set_workgroup_size(Reader *r, bool by_id)
{
    for (unsigned axis = 0; axis < 3; axis++) {
        uint64_t size = by_id ? spirv_constant(r, 3 + axis) : spirv_word(r, 3 + axis);
        r->shader->workgroup_size[axis] = size < UINT32_MAX ? size : UINT32_MAX;
    }
    r->workgroup_size_at = r->current.at;
}

static bool read_fragment_mode(IrInterface *interface, uint32_t mode)
{
    switch (mode) {
    case SpvExecutionModeEarlyFragmentTests: interface->early_tests = true; break;
    case SpvExecutionModePostDepthCoverage: interface->post_depth_coverage = true; break;
    case SpvExecutionModeDepthGreater: interface->depth_layout = IR_DEPTH_GREATER; break;
    case SpvExecutionModeDepthLess: interface->depth_layout = IR_DEPTH_LESS; break;
    case SpvExecutionModeOriginUpperLeft:
    case SpvExecutionModeDepthReplacing:
    case SpvExecutionModeDepthUnchanged:
    case SpvExecutionModeStencilRefReplacingEXT:
    case MODE_QUAD_DERIVATIVES: break;
    default: return false;
    }
    return true;
}

static void read_mode(Reader *r)
{
    IrFloatMode *floats = &r->shader->float_mode;
    uint32_t mode = spirv_word(r, 2);
    switch (mode) {
    case SpvExecutionModeLocalSize: set_workgroup_size(r, false); break;
    case SpvExecutionModeDenormPreserve:
        floats->preserve_denormals |= float_size(r, spirv_word(r, 3));
        break;
    case SpvExecutionModeDenormFlushToZero:
        floats->flush_denormals |= float_size(r, spirv_word(r, 3));
        break;
    case SpvExecutionModeSignedZeroInfNanPreserve:
        floats->preserve_signed_zero |= float_size(r, spirv_word(r, 3));
        break;
    case SpvExecutionModeRoundingModeRTZ:
        floats->round_toward_zero |= float_size(r, spirv_word(r, 3));
        break;
    case SpvExecutionModeLocalSizeId:
    case MODE_FAST_MATH_DEFAULT: *LIST_ADD(r->context, r->id_modes) = r->current.at; break;
    case SpvExecutionModeRoundingModeRTE:
    case SpvExecutionModeSubgroupUniformControlFlowKHR:
    case MODE_MAXIMALLY_RECONVERGES: break;
    default:
        if (r->shader->stage != LATHE_STAGE_FRAGMENT ||
            !read_fragment_mode(&r->shader->interface, mode))
            UNSUPPORTED(r, "execution mode %s is not supported",
                        spirv_name(r, "ExecutionMode", mode));
    }
}

uint32_t spirv_read_preamble(Reader *r, uint32_t start)
{
    uint32_t end = start;
    for (bool more = true; more;) {
        uint32_t next = spirv_seek(r, end);
        switch (spirv_opcode(r)) {
        case SpvOpExtInstImport: read_import(r); break;
        case SpvOpEntryPoint: consider_entry_point(r); break;
        case SpvOpCapability:
        case SpvOpExtension:
        case SpvOpMemoryModel:
        case SpvOpExecutionMode:
        case SpvOpExecutionModeId: break;
        default: more = false; continue;
        }
        end = next;
    }
    /* The stage comes first: it is the most useful reason for a refusal. */
    check_stage(r);
    for (uint32_t at = start; at < end;) {
        at = spirv_seek(r, at);
        SpvOp opcode = spirv_opcode(r);
        if (opcode == SpvOpCapability)
            read_capability(r);
        if (opcode == SpvOpMemoryModel)
            read_memory_model(r);
        if ((opcode == SpvOpExecutionMode || opcode == SpvOpExecutionModeId) &&
            spirv_word(r, 1) == r->entry_point)
            read_mode(r);
    }
    return end;
}

static void read_fast_math_default(Reader *r)
{
    uint32_t mode = spirv_constant(r, 4);
    if (spirv_fast_math_is_exact(mode))
        r->float_flags = IR_EXACT;
    if (!(mode & SpvFPFastMathModeNSZMask))
        r->shader->float_mode.preserve_signed_zero |= float_size(r, spirv_type(r, 3)->bits);
}

static void check_workgroup_size(Reader *r)
{
    const uint32_t *size = r->shader->workgroup_size;
    uint32_t limit = r->shader->target->max_invocations;
    spirv_seek(r, r->workgroup_size_at ? r->workgroup_size_at : r->entry_at);
    if (!size[0] || !size[1] || !size[2])
        INVALID(r, "the workgroup size is missing or 0");
    if (size[0] > limit || size[1] > limit || (uint64_t)size[0] * size[1] * size[2] > limit)
        OVER_LIMIT(r, "the workgroup has %u x %u x %u invocations, and the limit is %u", size[0],
                   size[1], size[2], limit);
}

void spirv_read_id_modes(Reader *r, uint32_t built_in)
{
    for (uint32_t i = 0; i < r->id_modes.count; i++) {
        spirv_seek(r, r->id_modes.items[i]);
        if (spirv_word(r, 2) == SpvExecutionModeLocalSizeId)
            set_workgroup_size(r, true);
        else
            read_fast_math_default(r);
    }
    if (r->shader->stage != LATHE_STAGE_COMPUTE) {
        uint32_t *size = r->shader->workgroup_size;
        size[0] = r->shader->target->subgroup_size;
        size[1] = size[2] = 1;
    } else if (built_in) {
        spirv_seek(r, built_in);
        set_workgroup_size(r, true);
    }
    check_workgroup_size(r);
}
