/* Intel's instructions for a listing. */
#include "isa/intel/disassemble.h"

enum { COMPACT_BYTE = 3, COMPACT_BIT = 1 << 5 };

static void list_instr(Context *context, const void *generation, const uint8_t *bytes, size_t left,
                       ListedInstr *listed)
{
    IntelInstr instr;
    listed->size = intel_decode_for(*(const IntelGeneration *)generation, bytes, left, &instr);
    if (!listed->size) {
        bool is_compact = left > COMPACT_BYTE && bytes[COMPACT_BYTE] & COMPACT_BIT;
        listed->size = is_compact ? INTEL_COMPACT_SIZE : INTEL_NATIVE_SIZE;
        return;
    }
    intel_print(context, &listed->text, &instr);
    bool leaves = instr.opcode == INTEL_JMPI || instr.opcode == INTEL_RET;
    listed->stops = (instr.ends_thread || leaves) && !instr.predicate;
    listed->only_gathers = instr.opcode == INTEL_ENDIF || instr.opcode == INTEL_JOIN;
    if (!intel_is_branch(&instr) || instr.src[0].file != INTEL_IMMEDIATE)
        return;
    for (unsigned i = 0; i < intel_source_count(&instr); i++)
        listed->distances[listed->distance_count++] = (int32_t)instr.src[i].immediate;
    listed->followed = instr.opcode == INTEL_GOTO; /* its lanes go to the second place */
}

Dialect intel_dialect(IntelGeneration generation)
{
    static const IntelGeneration generations[] = {INTEL_GEN12LP, INTEL_HASWELL};
    return (Dialect){list_instr, &generations[generation], "L"};
}
