/* Buffer accesses that take an index or convert a format. Each is in range or out as a whole. */
#include "sim/amd/descriptors.h"
#include "sim/amd/stage.h"

static bool is_in_range(const Wave *wave, const StructuredBuffer *buffer, uint32_t index,
                        uint64_t offset, unsigned size)
{
    bool counts_size = wave->machine->isa.generation >= AMD_GFX11;
    switch (buffer->check) {
    case CHECK_INDEX_AND_OFFSET:
        return index < buffer->records && offset + (counts_size ? size : 1) <= buffer->stride;
    case CHECK_INDEX: return index < buffer->records;
    case CHECK_NOTHING: return buffer->records;
    default: return offset + read_scalar_source(wave, 3) + size <= buffer->records;
    }
}

/* NULL out of range. */
static uint8_t *locate(const Wave *wave, const StructuredBuffer *buffer, size_t lane, unsigned size)
{
    const AmdInstr *instr = wave->step->decoded.instrs;
    AmdMemoryFields memory = instr->fields.memory;
    uint32_t index = memory.idxen ? vgpr(wave, instr->src[0])[lane] : 0;
    uint32_t offset = (uint32_t)memory.offset +
                      (memory.offen ? vgpr(wave, instr->src[0] + memory.idxen)[lane] : 0);
    if (!is_in_range(wave, buffer, index, offset, size))
        return NULL;
    if (buffer->element_bytes && offset % buffer->element_bytes + size > buffer->element_bytes)
        wave_fail(wave, "the access spans two elements of a swizzled buffer");
    return wave_memory(
        wave, buffer->base + read_scalar_source(wave, 3) + amd_buffer_offset(buffer, index, offset),
        size);
}

/* A select of a channel that the format lacks repeats the others. */
static Texel load_formatted(const StructuredBuffer *buffer, const uint8_t *bytes)
{
    Texel texel = bytes ? texel_read(buffer->format, bytes) : (Texel){0};
    for (unsigned i = texel_shapes[buffer->format.packing].channels, from = 0; i < 4; i++)
        texel.u[i] = texel.u[from++];
    return texel_swizzle(buffer->format, buffer->swizzle, texel);
}

static void run_lane(const Wave *wave, const StructuredBuffer *buffer, size_t lane)
{
    const AmdOpcodeInfo *info = wave->step->info;
    const AmdInstr *instr = wave->step->decoded.instrs;
    bool is_formatted = info->flags & AMD_FORMATTED;
    unsigned count = info->bytes / sizeof(uint32_t);
    uint8_t *bytes =
        locate(wave, buffer, lane,
               is_formatted ? texel_shapes[buffer->format.packing].bytes : info->bytes);
    Texel texel = {0};
    if (info->flags & AMD_ATOMIC) {
        run_lane_atomic(wave, info, lane, bytes,
                        info->src[1] != info->dst ? instr->src[1] + count : AMD_NO_OPERAND);
    } else if (info->flags & AMD_LOAD) {
        if (is_formatted)
            texel = load_formatted(buffer, bytes);
        else if (bytes)
            memcpy(&texel, bytes, info->bytes);
        for (unsigned i = 0; i < count; i++)
            vgpr(wave, instr->dst + i)[lane] = texel.u[i];
    } else if (bytes) {
        for (unsigned i = 0; i < count; i++)
            texel.u[i] = vgpr(wave, instr->src[1] + i)[lane];
        if (is_formatted) {
            texel = texel_unswizzle(buffer->swizzle, texel);
            texel_write(buffer->format, &texel, bytes);
        } else {
            memcpy(bytes, &texel, info->bytes);
        }
    }
}

void run_structured(Wave *wave)
{
    const AmdInstr *instr = wave->step->decoded.instrs;
    AmdGeneration generation = wave->machine->isa.generation;
    StructuredBuffer buffer;
    if (!exec_mask(wave))
        return;
    check_helpers(wave);
    check_descriptor(wave, instr->src[2],
                     amd_read_buffer(generation, &wave->sgprs[instr->src[2]], &buffer));
    if (wave->step->info->bytes < sizeof(uint32_t))
        wave_fail(wave, "the simulator does not model indexed accesses to less than a word");
    if (amd_is_typed(instr->opcode)) {
        buffer.format = amd_texel_format(generation, instr->fields.memory.format);
        if (!buffer.format.packing)
            wave_fail(wave, "the simulator does not model this format");
        texel_own_swizzle(buffer.format, buffer.swizzle);
    }
    if (buffer.element_bytes && wave->machine->stage)
        note_ring_store(wave);
    FOR_EACH_LANE (lane, exec_mask(wave))
        run_lane(wave, &buffer, lane);
}
