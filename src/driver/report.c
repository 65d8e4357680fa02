/* Fills in the kernel's description and the statistics. */
#include "driver/job.h"

void job_report_passes(Job *job)
{
    lathe_counter *counters = NEW_ARRAY(job->context, lathe_counter, SWITCH_COUNT);
    lathe_counter *next = counters;
    lathe_counter *pass = counters;
    const uint32_t *fired = job->switches.fired;
    for (Switch i = 0; i < SWITCH_COUNT; i++) {
        bool is_rule = switch_is_rule(i);
        if (is_rule && !fired[i])
            continue;
        if (is_rule)
            pass->count += fired[i];
        else
            pass = next;
        *next++ = (lathe_counter){switch_names[i], fired[i]};
    }
    job->result->statistics.passes = counters;
    job->result->statistics.pass_count = (size_t)(next - counters);
}

void job_report_amd(Job *job, const AmdProgram *program)
{
    const IrShader *shader = &job->shader;
    lathe_binding *bindings = NEW_ARRAY(job->context, lathe_binding, shader->bindings.count);
    for (uint32_t i = 0; i < shader->bindings.count; i++) {
        const IrBinding *binding = &shader->bindings.items[i];
        uint32_t stride = ir_slots_of(shader, binding->kind) * IR_SLOT_BYTES;
        bool is_combined = binding->kind == LATHE_BINDING_COMBINED_IMAGE;
        bindings[i] = (lathe_binding){binding->set,
                                      binding->binding,
                                      binding->count,
                                      binding->slot * IR_SLOT_BYTES,
                                      binding->kind,
                                      stride,
                                      is_combined ? stride - IR_SLOT_BYTES : 0};
    }
    lathe_kernel *kernel = &job->result->kernel;
    *kernel = (lathe_kernel){.name = shader->name,
                             .bindings = bindings,
                             .binding_count = shader->bindings.count,
                             .push_offset = program->arguments.push,
                             .push_size = shader->push_bytes,
                             .argument_size = program->arguments.explicit_size};
    memcpy(kernel->workgroup_size, shader->workgroup_size, sizeof kernel->workgroup_size);

    job->result->state = program->graphics.stage.state;

    const MirGraph *graphs = program->mir.graphs;
    job->result->statistics = (lathe_statistics){
        .instructions = program->instruction_count,
        .code_bytes = 4 * program->words.count,
        .subgroup_size = program->isa.wave_size,
        .vector_registers = program->vgprs,
        .scalar_registers = program->sgprs,
        .spills = graphs[MIR_VECTOR].spills,
        .scalar_spills = graphs[MIR_SCALAR].spills,
        .scratch_bytes = program->scratch_bytes,
        .shared_bytes = shader->shared_bytes,
        .occupancy = amd_occupancy(program, program->vgprs),
    };
}

void job_report_intel(Job *job, const IntelProgram *program)
{
    bool is_vec4 = program->generation == INTEL_HASWELL;
    job->result->kernel = intel_describe_arguments(&job->shader, &program->arguments);
    job->result->state = program->state;
    job->result->statistics = (lathe_statistics){
        .instructions = program->instruction_count,
        .code_bytes = program->code.count,
        .subgroup_size = is_vec4 ? 1 : program->width,
        .vector_registers = program->vector_registers,
        .scalar_registers = program->scalar_registers,
        .spills = program->mir.graphs[MIR_VECTOR].spills,
        .scratch_bytes = program->scratch_bytes / (is_vec4 ? INTEL_DUAL_LANES : program->width),
        .shared_bytes = job->shader.shared_bytes,
    };
}
