#include "intel/graphics.h"

#include "intel/zebin.h"

IntelGraphics *intel_begin_graphics(IntelProgram *program)
{
    IntelGraphics *graphics = program->graphics = NEW_ZEROED(program->context, IntelGraphics, 1);
    graphics->record = (IntelStageRecord){
        .version = INTEL_STAGE_VERSION,
        .generation =
            program->generation == INTEL_HASWELL ? INTEL_STAGE_HASWELL : INTEL_STAGE_GEN12LP,
        .attributes = program->arguments.size,
    };
    ir_survey_stage(program->shader, program->options, &program->arguments.size, &graphics->stage);
    program->state = graphics->stage.state;
    LIST_RESERVE(program->context, graphics->commands, 64);
    return graphics;
}

void intel_begin_command(IntelProgram *program, IntelCommand command, unsigned dwords)
{
    IntelGraphics *graphics = program->graphics;
    if (!dwords && program->generation == INTEL_HASWELL)
        dwords = intel_haswell_dwords(command);
    graphics->command_starts[command] = graphics->commands.count + 1;
    intel_add_command(program->context, &graphics->commands, command, dwords);
}

void intel_set_row(IntelProgram *program, IntelField field, unsigned row, uint32_t value)
{
    IntelGraphics *graphics = program->graphics;
    IntelCommand command = intel_command_of(field);
    if (!graphics->command_starts[command])
        intel_begin_command(program, command, 0);
    intel_set_field(graphics->commands.items + graphics->command_starts[command] - 1, field, row,
                    value);
}

const void *intel_build_stage_object(IntelProgram *program, size_t *size)
{
    IntelGraphics *graphics = program->graphics;
    /* The field counts doublings from the least size. */
    unsigned least = program->generation == INTEL_HASWELL ? 2048 : 1024;
    if (program->scratch_bytes) {
        unsigned doublings = highest_bit(2 * divide_up(program->scratch_bytes, least) - 1);
        graphics->record.scratch_bytes = least << doublings;
        intel_set(program, graphics->scratch_field, doublings);
    }
    ElfWriter elf;
    elf_writer_begin(&elf, program->context, 0);
    elf_writer_add(&elf, INTEL_STAGE_SECTION,
                   elf_section_of(SHT_PROGBITS, 0, sizeof graphics->record, 8), &graphics->record);
    elf_writer_add(&elf, INTEL_COMMANDS_SECTION,
                   elf_section_of(SHT_PROGBITS, 0, graphics->commands.count * sizeof(uint32_t), 4),
                   graphics->commands.items);
    intel_finish_object(&elf, program, intel_kernel_name(program->shader),
                        program->arguments.resources, program->shader->slot_count);
    *size = elf.size;
    return elf.bytes;
}
