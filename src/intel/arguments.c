#include "intel/arguments.h"

_Static_assert((int)IR_MAX_SLOTS <= (int)INTEL_MAX_SURFACES, "each slot has its own surface");

static IntelResourceKind kind_of_slot(const IrBinding *binding, uint32_t slot)
{
    bool is_second = binding->kind == LATHE_BINDING_COMBINED_IMAGE && (slot - binding->slot) % 2;
    return !binding->count                                       ? INTEL_RESOURCE_TABLE
           : binding->kind == LATHE_BINDING_BUFFER               ? INTEL_RESOURCE_BUFFER
           : binding->kind == LATHE_BINDING_SAMPLER || is_second ? INTEL_RESOURCE_SAMPLER
                                                                 : INTEL_RESOURCE_SURFACE;
}

static uint32_t size_of(IntelResourceKind kind)
{
    return kind == INTEL_RESOURCE_SURFACE   ? INTEL_SURFACE_STATE_SIZE
           : kind == INTEL_RESOURCE_SAMPLER ? INTEL_SAMPLER_STATE_SIZE
                                            : sizeof(lathe_buffer_argument);
}

IntelArguments intel_lay_out_arguments(const IrShader *shader)
{
    IntelArguments arguments = {NEW_ZEROED(shader->context, IntelResource, shader->slot_count),
                                .push = 0};
    for (uint32_t i = 0; i < shader->bindings.count; i++) {
        const IrBinding *binding = &shader->bindings.items[i];
        uint32_t slots = max_u32(binding->count * ir_slots_of(shader, binding->kind), 1);
        for (uint32_t slot = binding->slot; slot < binding->slot + slots; slot++) {
            IntelResourceKind kind = kind_of_slot(binding, slot);
            uint32_t index = kind == INTEL_RESOURCE_SAMPLER ? arguments.sampler_count++ : slot;
            arguments.resources[slot] = (IntelResource){arguments.push, kind, index};
            arguments.push += size_of(kind);
        }
    }
    arguments.size = arguments.push + round_up(shader->push_bytes, 16);
    return arguments;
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
    lathe_kernel kernel = {.name = shader->name,
                           .bindings = bindings,
                           .binding_count = shader->bindings.count,
                           .push_offset = arguments->push,
                           .push_size = shader->push_bytes,
                           .argument_size = arguments->size};
    memcpy(kernel.workgroup_size, shader->workgroup_size, sizeof kernel.workgroup_size);
    return kernel;
}
