/* A whole program as assembly text, with a label at each branch target. */
#include "isa/amd/isa.h"

typedef struct {
    bool starts_instruction, is_target;
    uint32_t label;
} Place;

/* Words that decode to nothing count as one-word instructions with no parts. */
static AmdDecoded decode_at(AmdIsa isa, const uint32_t *words, size_t count, size_t at)
{
    AmdDecoded decoded;
    return amd_decode(isa, words + at, count - at, &decoded) ? decoded : (AmdDecoded){.words = 1};
}

/* NULL if this is no branch, or one that leaves the program. */
static Place *branch_target(const AmdDecoded *decoded, Place *places, size_t count, size_t at)
{
    const AmdInstr *instr = decoded->instrs;
    if (!decoded->count || !(amd_opcodes[instr->opcode].flags & AMD_BRANCH))
        return NULL;
    size_t target = at + 1 + (size_t)instr->fields.immediate;
    return target < count ? &places[target] : NULL;
}

static Place *find_labels(Context *context, AmdIsa isa, const uint32_t *words, size_t count)
{
    Place *places = NEW_ZEROED(context, Place, count);
    for (size_t at = 0; at < count;) {
        AmdDecoded decoded = decode_at(isa, words, count, at);
        Place *target = branch_target(&decoded, places, count, at);
        if (target)
            target->is_target = true;
        places[at].starts_instruction = true;
        at += decoded.words;
    }
    uint32_t labels = 0;
    for (size_t at = 0; at < count; at++)
        if (places[at].starts_instruction && places[at].is_target)
            places[at].label = ++labels;
    return places;
}

void amd_disassemble(Context *context, AmdIsa isa, const uint32_t *words, size_t count, Text *text)
{
    Place *places = find_labels(context, isa, words, count);
    for (size_t at = 0; at < count;) {
        AmdDecoded decoded = decode_at(isa, words, count, at);
        const Place *target = branch_target(&decoded, places, count, at);
        if (places[at].label)
            text_append(context, text, ".L%u:\n", places[at].label);
        text_append(context, text, "    ");
        if (decoded.count)
            amd_print_decoded(context, isa, &decoded, text);
        else
            text_append(context, text, ".long 0x%08x", words[at]);
        if (target && target->label) {
            while (LIST_LAST(*text) != ' ') /* the label replaces the distance */
                text->count--;
            text_append(context, text, ".L%u", target->label);
        }
        text_append(context, text, "\n");
        at += decoded.words;
    }
}
