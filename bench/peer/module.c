/* Finds in a module what Vulkan wants to be told about it. Lathe's own reader has no part in this.
 */
#include "peer.h"

#include <spirv/unified1/spirv.h>
#include <stdlib.h>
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

static Binding describe_binding(const Module *module, Instruction variable)
{
    Binding found = {.set = decoration(module, variable[2], SpvDecorationDescriptorSet),
                     .binding = decoration(module, variable[2], SpvDecorationBinding),
                     .count = 1};
    Instruction type = definition(module, definition(module, variable[1])[3]);
    while (opcode(type) == SpvOpTypeArray || opcode(type) == SpvOpTypeRuntimeArray) {
        found.count *= array_length(module, type);
        type = definition(module, type[2]);
    }
    if (opcode(type) != SpvOpTypeStruct || found.set >= MAX_SETS || found.binding == ABSENT)
        fail("%%%u is not a buffer with a usable set and binding", variable[2]);
    bool storage = variable[3] == SpvStorageClassStorageBuffer ||
                   decoration(module, type[1], SpvDecorationBufferBlock) != ABSENT;
    found.type = storage ? VK_DESCRIPTOR_TYPE_STORAGE_BUFFER : VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER;
    return found;
}

/* Several variables may share a binding. */
static void add_binding(Module *module, Binding added)
{
    for (Binding *old = module->bindings; old < module->bindings + module->binding_count; old++)
        if (old->set == added.set && old->binding == added.binding) {
            old->count = old->count > added.count ? old->count : added.count;
            return;
        }
    if (module->binding_count == MAX_BINDINGS)
        fail("more than %d bindings", MAX_BINDINGS);
    module->bindings[module->binding_count++] = added;
    if (module->set_count <= added.set)
        module->set_count = added.set + 1;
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
        if (op == SpvOpEntryPoint && each[1] == SpvExecutionModelGLCompute && !module->entry)
            module->entry = (const char *)&each[3];
    }
    module->code = each;
}

Module *module_load(const char *path)
{
    Module *module = allocate(1, sizeof *module);
    module->words = read_file(path, &module->size);
    if (module->size < HEADER_WORDS * sizeof(uint32_t) || module->words[0] != SpvMagicNumber)
        fail("%s is not a SPIR-V module", path);
    index_declarations(module);
    if (!module->entry)
        fail("%s has no compute entry point", path);
    EACH_DECLARATION(each, module)
    {
        if (opcode(each) != SpvOpVariable)
            continue;
        module->has_push_constants |= each[3] == SpvStorageClassPushConstant;
        if (each[3] == SpvStorageClassUniformConstant || each[3] == SpvStorageClassUniform ||
            each[3] == SpvStorageClassStorageBuffer)
            add_binding(module, describe_binding(module, each));
    }
    return module;
}

static Instruction constant_type(const Module *module, uint32_t id)
{
    EACH_DECLARATION(each, module)
    {
        if (opcode(each) == SpvOpDecorate && each[2] == SpvDecorationSpecId && each[3] == id)
            return definition(module, definition(module, each[1])[1]);
    }
    fail("the module has no specialization constant %u", id);
}

size_t module_parse_constant(const Module *module, uint32_t id, const char *text, uint64_t *bits)
{
    Instruction type = constant_type(module, id);
    size_t size = opcode(type) == SpvOpTypeBool ? sizeof(VkBool32) : type[2] / 8;
    bool raw = strncmp(text, "0x", 2) == 0;
    char *end;
    if (raw || opcode(type) != SpvOpTypeFloat)
        *bits = strtoull(text, &end, raw ? 16 : 10);
    else if (size == sizeof(float))
        memcpy(bits, &(float){strtof(text, &end)}, size);
    else if (size == sizeof(double))
        memcpy(bits, &(double){strtod(text, &end)}, size);
    else
        fail("give the 16-bit constant %u as bits (0x...)", id);
    if (end == text || *end)
        fail("bad value for specialization constant %u", id);
    return size;
}
