/* Finds in a module what Vulkan wants to be told about it, without Lathe's own reader. */
#include "peer.h"

#include <spirv/unified1/spirv.h>
#include <string.h>

enum { HEADER_WORDS = 5, ID_BOUND_WORD = 3, UNSIZED_ARRAY_LENGTH = 16 };

#define ABSENT UINT32_MAX
#define EACH_DECLARATION(each, module)                                               \
    for (Instruction each = (module)->words + HEADER_WORDS; (each) < (module)->code; \
         (each) += word_count(each))

static SpvOp opcode(Instruction instruction)
{
    return instruction[0] & SpvOpCodeMask;
}

static uint32_t word_count(Instruction instruction)
{
    return instruction[0] >> SpvWordCountShift;
}

static Instruction definition(const Module *module, uint32_t id)
{
    if (id >= module->words[ID_BOUND_WORD] || !module->definitions[id])
        fail("no declaration of %%%u", id);
    return module->definitions[id];
}

/* Returns the last word of the decoration, or ABSENT. */
static uint32_t decoration(const Module *module, uint32_t id, SpvDecoration kind)
{
    EACH_DECLARATION(each, module)
    {
        if (opcode(each) == SpvOpDecorate && each[1] == id && each[2] == kind)
            return each[word_count(each) - 1];
    }
    return ABSENT;
}

static uint32_t array_length(const Module *module, Instruction array)
{
    if (opcode(array) == SpvOpTypeRuntimeArray)
        return UNSIZED_ARRAY_LENGTH;
    Instruction length = definition(module, array[3]);
    return opcode(length) == SpvOpSpecConstantOp ? UNSIZED_ARRAY_LENGTH : length[3];
}

static bool is_array(Instruction type)
{
    return opcode(type) == SpvOpTypeArray || opcode(type) == SpvOpTypeRuntimeArray;
}

static Instruction variable_type(const Module *module, Instruction variable)
{
    return definition(module, definition(module, variable[1])[3]);
}

/* ---- Bindings ---- */

static VkDescriptorType image_type(const Module *module, Instruction type)
{
    bool combined = opcode(type) == SpvOpTypeSampledImage;
    Instruction image = combined ? definition(module, type[2]) : type;
    bool storage = image[7] == 2;
    if (image[3] == SpvDimSubpassData)
        return VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT;
    if (image[3] == SpvDimBuffer)
        return storage ? VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER
                       : VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER;
    if (combined)
        return VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
    return storage ? VK_DESCRIPTOR_TYPE_STORAGE_IMAGE : VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE;
}

static Binding describe_binding(const Module *module, Instruction variable)
{
    Binding found = {.set = decoration(module, variable[2], SpvDecorationDescriptorSet),
                     .binding = decoration(module, variable[2], SpvDecorationBinding),
                     .count = 1};
    Instruction type = variable_type(module, variable);
    for (; is_array(type); type = definition(module, type[2]))
        found.count *= array_length(module, type);
    if (found.set >= MAX_SETS || found.binding == ABSENT)
        fail("%%%u has no usable set and binding", variable[2]);
    if (opcode(type) == SpvOpTypeSampler)
        found.type = VK_DESCRIPTOR_TYPE_SAMPLER;
    else if (opcode(type) != SpvOpTypeStruct)
        found.type = image_type(module, type);
    else if (variable[3] == SpvStorageClassStorageBuffer ||
             decoration(module, type[1], SpvDecorationBufferBlock) != ABSENT)
        found.type = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
    else
        found.type = VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER;
    return found;
}

/* Several variables may share a binding. An image and a sampler that do are combined. */
static void add_binding(Bindings *bindings, Binding added)
{
    for (Binding *old = bindings->items; old < bindings->items + bindings->count; old++)
        if (old->set == added.set && old->binding == added.binding) {
            old->count = old->count > added.count ? old->count : added.count;
            if (old->type != added.type && added.type <= VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE)
                old->type = VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
            return;
        }
    if (bindings->count == MAX_BINDINGS)
        fail("more than %d bindings", MAX_BINDINGS);
    bindings->items[bindings->count++] = added;
    if (bindings->set_count <= added.set)
        bindings->set_count = added.set + 1;
}

void module_add_bindings(const Module *module, Bindings *bindings)
{
    EACH_DECLARATION(each, module)
    {
        if (opcode(each) != SpvOpVariable)
            continue;
        bindings->has_push_constants |= each[3] == SpvStorageClassPushConstant;
        if (each[3] == SpvStorageClassUniformConstant || each[3] == SpvStorageClassUniform ||
            each[3] == SpvStorageClassStorageBuffer)
            add_binding(bindings, describe_binding(module, each));
    }
}

/* ---- Inputs and outputs ---- */

/* Returns the location after those of the type. Vulkan orders its formats by the number of
 * components, and then as unsigned, signed and float. */
static uint32_t place(const Module *module, Instruction type, uint32_t location, VkFormat *formats)
{
    if (opcode(type) == SpvOpTypeStruct) {
        for (uint32_t i = 2; i < word_count(type); i++)
            location = place(module, definition(module, type[i]), location, formats);
    } else if (is_array(type) || opcode(type) == SpvOpTypeMatrix) {
        for (uint32_t left = is_array(type) ? array_length(module, type) : type[3]; left; left--)
            location = place(module, definition(module, type[2]), location, formats);
    } else {
        bool is_vector = opcode(type) == SpvOpTypeVector;
        Instruction scalar = is_vector ? definition(module, type[2]) : type;
        if (location >= LATHE_MAX_LOCATIONS || scalar[2] == 64)
            fail("location %u is out of range, or has 64-bit components", location);
        formats[location++] = VK_FORMAT_R32_UINT + 3 * (is_vector ? type[3] - 1 : 0) +
                              (opcode(scalar) == SpvOpTypeFloat ? 2 : scalar[3]);
    }
    return location;
}

void module_interface(const Module *module, bool outputs, VkFormat formats[LATHE_MAX_LOCATIONS])
{
    memset(formats, 0, LATHE_MAX_LOCATIONS * sizeof *formats);
    EACH_DECLARATION(each, module)
    {
        if (opcode(each) != SpvOpVariable ||
            each[3] != (outputs ? SpvStorageClassOutput : SpvStorageClassInput))
            continue;
        uint32_t location = decoration(module, each[2], SpvDecorationLocation);
        if (location != ABSENT)
            place(module, variable_type(module, each), location, formats);
    }
}

/* ---- The module, and its constants ---- */

static VkShaderStageFlagBits stage_of(SpvExecutionModel model)
{
    switch (model) {
    case SpvExecutionModelVertex: return VK_SHADER_STAGE_VERTEX_BIT;
    case SpvExecutionModelFragment: return VK_SHADER_STAGE_FRAGMENT_BIT;
    case SpvExecutionModelGLCompute: return VK_SHADER_STAGE_COMPUTE_BIT;
    default: fail("the execution model %d is not supported", model);
    }
}

static void index_declarations(Module *module)
{
    uint32_t bound = module->words[ID_BOUND_WORD];
    Instruction each = module->words + HEADER_WORDS, end = module->words + module->size / 4;
    module->definitions = allocate(bound, sizeof *module->definitions);
    for (; each < end && opcode(each) != SpvOpFunction; each += word_count(each)) {
        if (word_count(each) == 0 || word_count(each) > end - each)
            fail("malformed SPIR-V at word %td", each - module->words);
        SpvOp op = opcode(each);
        bool is_type = op >= SpvOpTypeVoid && op <= SpvOpTypeFunction;
        bool is_value =
            (op >= SpvOpConstantTrue && op <= SpvOpSpecConstantOp) || op == SpvOpVariable;
        uint32_t result = is_type ? 1 : is_value ? 2 : ABSENT;
        if (result < word_count(each) && each[result] < bound)
            module->definitions[each[result]] = each;
        if (op == SpvOpEntryPoint && !module->entry) {
            module->stage = stage_of(each[1]);
            module->entry = (const char *)&each[3];
        }
    }
    module->code = each;
}

Module *module_parse(Bytes spirv)
{
    Module *module = allocate(1, sizeof *module);
    module->words = memcpy(allocate(spirv.size, 1), spirv.data, spirv.size);
    module->size = spirv.size;
    if (module->size < HEADER_WORDS * sizeof(uint32_t) || module->words[0] != SpvMagicNumber)
        fail("the input is not a SPIR-V module");
    index_declarations(module);
    if (!module->entry)
        fail("the module has no entry point");
    return module;
}

static Instruction constant_type(const Module *module, uint32_t id)
{
    EACH_DECLARATION(each, module)
    {
        if (opcode(each) == SpvOpDecorate && each[2] == SpvDecorationSpecId && each[3] == id)
            return definition(module, definition(module, each[1])[1]);
    }
    return NULL;
}

size_t module_constant(const Module *module, lathe_specialization constant, uint64_t *bits)
{
    Instruction type = constant_type(module, constant.id);
    if (!type)
        return 0;
    size_t size = opcode(type) == SpvOpTypeBool ? sizeof(VkBool32) : type[2] / 8;
    double real = constant.kind == LATHE_SPEC_REAL ? constant.real : (double)constant.integer;
    if (constant.kind == LATHE_SPEC_BITS || opcode(type) != SpvOpTypeFloat)
        *bits = constant.bits;
    else if (size == sizeof(float))
        memcpy(bits, &(float){(float)real}, size);
    else if (size == sizeof(double))
        memcpy(bits, &real, size);
    else
        fail("give the 16-bit constant %u as bits (0x...)", constant.id);
    return size;
}
