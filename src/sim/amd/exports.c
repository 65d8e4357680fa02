/* Exports and the message that makes room for them, with the rules on their order. */
#include "sim/amd/stage.h"

enum { POSITIONS = 4 };

static Stage *stage_of(const Wave *wave)
{
    if (!wave->machine->stage)
        wave_fail(wave, "only a vertex or a fragment shader has this instruction");
    return wave->machine->stage;
}

void run_allocation(Wave *wave)
{
    const Stage *stage = stage_of(wave);
    const Batch *batch = stage->draw->batch;
    Exports *exports = &stage->exports[wave->index];
    if (!stage->is_vertex || !stage->draw->needs_allocation || wave->index ||
        exports->has_allocated)
        wave_fail(wave, "only a vertex shader's first wave asks for room, once, and only without "
                        "PRIMGEN_PASSTHRU_NO_MSG");
    if (wave->sgprs[AMD_M0] != (batch->vertex_count | batch->primitive_count << 12))
        wave_fail(wave, "m0 is 0x%x, but the subgroup has %u vertices and %u primitives",
                  wave->sgprs[AMD_M0], batch->vertex_count, batch->primitive_count);
    exports->has_allocated = true;
}

/* On gfx11, pixels may be shaded as soon as a wave's positions and primitives are done. */
static void check_ring_stores(const Wave *wave)
{
    const Stage *stage = wave->machine->stage;
    const Exports *exports = &stage->exports[wave->index];
    bool has_primitives = wave->index * wave->size < stage->draw->batch->primitive_count;
    if (wave->machine->isa.generation == AMD_GFX11 &&
        exports->done & target_bits(AMD_EXPORT_POSITION, POSITIONS) &&
        (!has_primitives || exports->done >> AMD_EXPORT_PRIMITIVE & 1) &&
        exports->ring_ticket > wave->waits.finished[QUEUE_STORE])
        wave_fail(wave,
                  "hazard: the last export does not wait for the stores to the attribute ring");
}

void note_ring_store(Wave *wave)
{
    wave->machine->stage->exports[wave->index].ring_ticket = wave->waits.issued[QUEUE_STORE];
    check_ring_stores(wave);
}

void check_helpers(const Wave *wave)
{
    const Stage *stage = wave->machine->stage;
    if (stage && !stage->is_vertex && wave->step->info->flags & (AMD_STORE | AMD_ATOMIC) &&
        exec_mask(wave) & ~stage->draw->covered)
        wave_fail(wave, "helper lane %u writes to memory",
                  lowest_bit(exec_mask(wave) & ~stage->draw->covered));
}

/* The targets that one `done` closes. */
static uint64_t group_of(const Stage *stage, unsigned target)
{
    if (!stage->is_vertex)
        return UINT64_MAX;
    return target == AMD_EXPORT_PRIMITIVE  ? target_bits(target, 1)
           : target < AMD_EXPORT_PARAMETER ? target_bits(AMD_EXPORT_POSITION, POSITIONS)
                                           : 0;
}

static void check_export(const Wave *wave, const Stage *stage, bool has_channels)
{
    const Exports *exports = &stage->exports[wave->index];
    AmdExportFields fields = wave->step->decoded.instrs[0].fields.exp;
    bool is_empty = !has_channels && !stage->is_vertex && fields.target <= AMD_EXPORT_NULL;
    if (!(stage->targets >> fields.target & 1) && !is_empty)
        wave_fail(wave, "the shader's registers provide for no export to this target");
    if (exports->done & group_of(stage, fields.target))
        wave_fail(wave, "an export follows the one with done");
    if (stage->is_vertex && stage->draw->needs_allocation && !wave->index &&
        !exports->has_allocated)
        wave_fail(wave, "an export comes before MSG_GS_ALLOC_REQ");
    bool is_colour = fields.target < AMD_EXPORT_MRTZ;
    bool is_packed =
        is_colour && is_packed_export(stage->draw->colour_formats >> 4 * fields.target & 15);
    if (has_channels &&
        fields.compressed != (is_packed && wave->machine->isa.generation < AMD_GFX11))
        wave_fail(wave, "compr is for the export formats of 16 bits, and they need it");
}

void run_export(Wave *wave)
{
    Stage *stage = stage_of(wave);
    const AmdInstr *instr = wave->step->decoded.instrs;
    AmdExportFields fields = instr->fields.exp;
    Exports *exports = &stage->exports[wave->index];
    Export *target = &exports->targets[fields.target];
    uint64_t exec = exec_mask(wave), bit = target_bits(fields.target, 1);
    check_export(wave, stage,
                 (instr->src[0] & instr->src[1] & instr->src[2] & instr->src[3]) != AMD_NO_OPERAND);
    if (!(exports->used & bit)) {
        sim_poison(target->values, sizeof target->values / sizeof(uint32_t));
        target->lanes = 0;
    }
    /* Half of a pixel's dual-source colours are in the other lane of its pair. */
    const uint64_t even = 0x5555555555555555;
    uint64_t lanes = exec;
    if (bit & target_bits(AMD_EXPORT_DUAL_SOURCE, 2))
        lanes |= (exec & even) << 1 | (exec >> 1 & even);
    for (unsigned i = 0; i < 4; i++)
        if (instr->src[i] != AMD_NO_OPERAND)
            copy_lanes(wave, target->values[i >> fields.compressed], vgpr(wave, instr->src[i]),
                       lanes);
    target->lanes |= exec;
    exports->used |= bit;
    exports->done |= fields.done ? bit : 0;
    if (wave->machine->isa.generation < AMD_GFX11 ? fields.valid_mask : fields.done) {
        exports->has_valid_mask = true;
        exports->valid_mask = exec;
    }
    if (stage->is_vertex)
        check_ring_stores(wave);
}
