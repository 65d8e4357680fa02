/* Decodes, checks and prints machine code. The first word chooses the instruction set. */
#include "fuzz.h"

#include "isa/amd/isa.h"
#include "isa/intel/isa.h"

static Context context;

static void decode_amd(AmdIsa isa, const uint32_t *words, size_t count)
{
    Text text = {0};
    amd_disassemble(&context, isa, words, count, &text);
    for (size_t at = 0; at < count; at++) {
        AmdDecoded decoded;
        if (!amd_decode(isa, words + at, count - at, &decoded))
            continue;
        require(decoded.words && decoded.words <= count - at, "a length beyond the code");
        if (decoded.count == 2)
            amd_check_dual(isa, decoded.instrs, decoded.instrs + 1);
        else
            amd_check(isa, decoded.instrs);
    }
}

static void decode_intel(IntelGeneration generation, const uint8_t *bytes, size_t size)
{
    Text text = {0};
    for (size_t at = 0; at < size; at += INTEL_COMPACT_SIZE) {
        IntelInstr instr;
        unsigned length = intel_decode_for(generation, bytes + at, size - at, &instr);
        if (!length)
            continue;
        intel_check(&instr);
        intel_print(&context, &text, &instr);
        uint8_t again[INTEL_NATIVE_SIZE];
        instr.compact = false;
        require(instr.opcode == INTEL_ILLEGAL ||
                    (intel_encode(&instr, again) &&
                     intel_decode_for(generation, again, sizeof again, &instr)),
                "an instruction that does not survive its encoding");
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size <= sizeof(uint32_t))
        return 0;
    size -= sizeof(uint32_t);
    void *code = memcpy(malloc(size), data + sizeof(uint32_t), size);
    context_reset(&context);
    if (setjmp(context.escape))
        require(false, context.message);

    const AmdProcessor *processor = amd_processors;
    for (unsigned skipped = 0; skipped < data[0] && processor->identity.name; skipped++)
        processor++;
    if (processor->identity.name) {
        bool is_narrow = data[1] & 1 && amd_limits[processor->generation].has_wave32;
        decode_amd(amd_isa(processor, is_narrow ? 32 : 64), code, size / sizeof(uint32_t));
    } else {
        decode_intel(data[1] & 1 ? INTEL_HASWELL : INTEL_GEN12LP, code, size);
    }
    free(code);
    return 0;
}
