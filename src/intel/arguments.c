#include "intel/arguments.h"

#include "base/text.h"
#include "ir/image.h"
#include "isa/intel/sampler.h"

_Static_assert((int)IR_MAX_SLOTS <= (int)INTEL_MAX_SURFACES, "each slot has its own surface");

static IntelResourceKind kind_of_slot(const IrBinding *binding, uint32_t slot)
{
    bool is_second = binding->kind == LATHE_BINDING_COMBINED_IMAGE && (slot - binding->slot) % 2;
    return binding->kind == LATHE_BINDING_BUFFER                 ? INTEL_RESOURCE_BUFFER
           : binding->kind == LATHE_BINDING_SAMPLER || is_second ? INTEL_RESOURCE_SAMPLER
                                                                 : INTEL_RESOURCE_SURFACE;
}

static uint32_t size_of(IntelResourceKind kind)
{
    return kind == INTEL_RESOURCE_SURFACE   ? INTEL_SURFACE_STATE_SIZE
           : kind == INTEL_RESOURCE_SAMPLER ? INTEL_SAMPLER_STATE_SIZE
                                            : sizeof(lathe_buffer_argument);
}

static bool indexes_samplers(const IrShader *shader)
{
    const IrCode *code = &shader->code;
    for (IrId id = 1; id < code->instrs.count; id++) {
        const IrInstr *instr = &code->instrs.items[id];
        if (ir_op_is(instr->op, IR_IS_IMAGE) && ir_has_operand(instr, IR_OPERAND_SAMPLER) &&
            !ir_is_constant(ir_image_operands(code, instr).at[IR_OPERAND_SAMPLER]))
            return true;
    }
    return false;
}

/* A message reaches only the first samplers without a header, so they are packed, unless the code
 * computes their numbers: those are then the slots'. */
static void number_samplers(const IrShader *shader, IntelArguments *arguments)
{
    bool packs = shader->slot_count > INTEL_SAMPLERS_IN_REACH && !indexes_samplers(shader);
    for (uint32_t slot = 0; slot < shader->slot_count; slot++) {
        IntelResource *resource = &arguments->resources[slot];
        if (resource->kind == INTEL_RESOURCE_SAMPLER) {
            resource->index = packs ? arguments->sampler_count : slot;
            arguments->sampler_count = resource->index + 1U;
        }
    }
}

static void place_binding(const IrShader *shader, const IrBinding *binding,
                          IntelArguments *arguments)
{
    uint32_t slots = max_u32(binding->count * ir_slots_of(shader, binding->kind), 1);
    for (uint32_t slot = binding->slot; slot < binding->slot + slots; slot++) {
        IntelResourceKind kind =
            binding->count ? kind_of_slot(binding, slot) : INTEL_RESOURCE_TABLE;
        arguments->resources[slot] =
            (IntelResource){arguments->size, kind, binding->count ? slot : 0};
        arguments->size += size_of(kind);
    }
}

static bool is_read_by_code(const IrBinding *binding)
{
    return !binding->count || binding->is_addressed;
}

IntelArguments intel_lay_out_arguments(const IrShader *shader)
{
    IntelArguments arguments = {NEW_ZEROED(shader->context, IntelResource, shader->slot_count),
                                .pushed = round_up(shader->push_bytes, 4)};
    const IrBinding *bindings = shader->bindings.items;
    for (uint32_t i = 0; i < shader->bindings.count; i++)
        if (!is_read_by_code(&bindings[i]))
            place_binding(shader, &bindings[i], &arguments);
    arguments.push = arguments.size;
    arguments.size += round_up(shader->push_bytes, 16);
    for (uint32_t i = 0; i < shader->bindings.count; i++) {
        if (is_read_by_code(&bindings[i])) {
            place_binding(shader, &bindings[i], &arguments);
            arguments.pushed = arguments.size - arguments.push;
            arguments.has_tables |= !bindings[i].count;
        }
    }
    number_samplers(shader, &arguments);
    return arguments;
}

/* The runtime reads no escapes, and finds the code by the same name. */
const char *intel_kernel_name(const IrShader *shader)
{
    Text name = {0};
    text_add(shader->context, &name, "", 0);
    for (const char *at = shader->name; *at; at++) {
        uint8_t byte = (uint8_t)*at;
        if (byte < ' ' || byte > '~' || byte == '\'' || byte == '\\' || byte == '%')
            text_append(shader->context, &name, "%%%02X", byte);
        else
            text_add(shader->context, &name, at, 1);
    }
    return name.items;
}

static lathe_binding describe_binding(const IrShader *shader, const IrBinding *binding,
                                      const IntelResource *first)
{
    bool is_combined = binding->kind == LATHE_BINDING_COMBINED_IMAGE;
    uint32_t stride = binding->count
                          ? size_of(first->kind) + is_combined * INTEL_SAMPLER_STATE_SIZE
                          : ir_slots_of(shader, binding->kind) * INTEL_SURFACE_STATE_SIZE;
    return (lathe_binding){binding->set,
                           binding->binding,
                           binding->count,
                           first->offset,
                           binding->kind,
                           stride,
                           is_combined * INTEL_SURFACE_STATE_SIZE};
}

lathe_kernel intel_describe_arguments(const IrShader *shader, const IntelArguments *arguments)
{
    lathe_binding *bindings = NEW_ARRAY(shader->context, lathe_binding, shader->bindings.count);
    for (uint32_t i = 0; i < shader->bindings.count; i++) {
        const IrBinding *binding = &shader->bindings.items[i];
        bindings[i] = describe_binding(shader, binding, &arguments->resources[binding->slot]);
    }
    lathe_kernel kernel = {.name = intel_kernel_name(shader),
                           .bindings = bindings,
                           .binding_count = shader->bindings.count,
                           .push_offset = arguments->push,
                           .push_size = shader->push_bytes,
                           .argument_size = arguments->size};
    memcpy(kernel.workgroup_size, shader->workgroup_size, sizeof kernel.workgroup_size);
    return kernel;
}
