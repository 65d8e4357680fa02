/* Between instructions and bytes, through a generation's encoding and its compaction. */
#include "isa/intel/codec.h"

#define POWERS(first)                                                                 \
    CODE(1, first), CODE(2, (first) + 1), CODE(4, (first) + 2), CODE(8, (first) + 3), \
        CODE(16, (first) + 4)

const Codes intel_width_codes = {POWERS(0)};
const Codes intel_size_codes = {POWERS(0), CODE(32, 5)};
const Codes intel_stride_codes = {CODE(0, 0), POWERS(1), CODE(32, 6),
                                  CODE(INTEL_ROW_ADDRESSES, 15)};
const Codes intel_channel_codes = {CODE(0, 0),  CODE(4, 1),  CODE(8, 2),  CODE(12, 3),
                                   CODE(16, 4), CODE(20, 5), CODE(24, 6), CODE(28, 7)};

static IntelBits encode(const IntelInstr *instr)
{
    return instr->generation == INTEL_HASWELL ? intel_encode_haswell(instr)
                                              : intel_encode_gen12lp(instr);
}

unsigned intel_encode(const IntelInstr *instr, uint8_t bytes[INTEL_NATIVE_SIZE])
{
    IntelBits bits = encode(instr);
    if (bits && instr->compact)
        bits = intel_compact(instr->generation, bits, intel_format(instr));
    memcpy(bytes, &bits, intel_length(instr));
    return bits ? intel_length(instr) : 0;
}

unsigned intel_encode_shortest(const IntelInstr *instr, uint8_t bytes[INTEL_NATIVE_SIZE])
{
    return instr->generation == INTEL_HASWELL ? intel_encode_shortest_haswell(instr, bytes)
                                              : intel_encode_shortest_gen12lp(instr, bytes);
}

static IntelOpcode find_opcode(IntelGeneration generation, unsigned code)
{
    for (IntelOpcode opcode = 0; opcode < INTEL_OPCODE_COUNT; opcode++)
        if (intel_opcodes[opcode].codes[generation] == code)
            return opcode;
    return INTEL_ILLEGAL;
}

unsigned intel_decode_for(IntelGeneration generation, const uint8_t *bytes, size_t size,
                          IntelInstr *instr)
{
    IntelBits bits = 0;
    memcpy(&bits, bytes, size < INTEL_NATIVE_SIZE ? size : INTEL_NATIVE_SIZE);
    *instr = (IntelInstr){.generation = generation,
                          .opcode = find_opcode(generation, intel_bits(bits, 6, 0)),
                          .compact = intel_bits(bits, INTEL_COMPACT_BIT, INTEL_COMPACT_BIT)};
    IntelBits native =
        instr->compact ? intel_expand(generation, (uint64_t)bits, intel_format(instr)) : bits;
    Codec codec = {.decoding = true, .words = {(uint64_t)native, (uint64_t)(native >> 64)}};
    (generation == INTEL_HASWELL ? intel_decode_haswell : intel_decode_gen12lp)(&codec, instr);

    /* Going back finds unknown opcodes and reserved bits. */
    if (codec.failed || (encode(instr) ^ native) & ~codec.ignored || intel_length(instr) > size)
        return 0;
    if (instr->compact && intel_compact(generation, native, intel_format(instr)) != (uint64_t)bits)
        return 0;
    return intel_length(instr);
}

unsigned intel_decode(const uint8_t *bytes, size_t size, IntelInstr *instr)
{
    return intel_decode_for(INTEL_GEN12LP, bytes, size, instr);
}
