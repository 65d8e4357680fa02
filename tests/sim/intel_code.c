#include "intel_code.h"

#include "sim/intel/scoreboard.h"

static const char *locate(Context *context, uint32_t place, const char *cause)
{
    Text text = {0};
    text_append(context, &text, "byte %u: %s", place, cause);
    return text.items;
}

const char *verify_intel_code(Context *context, const uint8_t *bytes, size_t size)
{
    LIST(IntelInstr) code = {0};
    uint32_t place = 0;
    for (; place < size && bytes[place]; place += intel_length(&LIST_LAST(code))) {
        IntelInstr *instr = LIST_ADD(context, code);
        const char *broken = intel_decode(bytes + place, size - place, instr) ? intel_check(instr)
                                                                              : "unknown encoding";
        if (broken)
            return locate(context, place, broken);
    }
    char cause[CAUSE_SIZE];
    return scoreboard_check_paths(context, code.items, code.count, &place, cause)
               ? NULL
               : locate(context, place, cause);
}
