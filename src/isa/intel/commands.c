#include "isa/intel/commands.h"

uint32_t *intel_add_command(Context *context, WordList *batch, IntelCommand command,
                            unsigned dwords)
{
    static const uint8_t lengths[INTEL_COMMAND_KINDS] = {
#define COMMAND(name, opcode, dwords) [opcode] = (dwords),
#include "isa/intel/commands.def"
    };
    dwords = dwords ? dwords : lengths[command];
    LIST_RESERVE(context, *batch, dwords);
    uint32_t *words = memset(batch->items + batch->count, 0, dwords * sizeof *words);
    batch->count += dwords;
    words[0] = INTEL_3D_STATE << 24 | command << 16 | (dwords - 2);
    return words;
}
