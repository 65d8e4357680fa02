/* AMD's instructions for a listing. */
#include "isa/amd/isa.h"

enum { MOST_WORDS = 8 };

static void list_instr(Context *context, const void *user, const uint8_t *bytes, size_t left,
                       ListedInstr *listed)
{
    AmdIsa isa = *(const AmdIsa *)user;
    uint32_t words[MOST_WORDS];
    size_t count = left < sizeof words ? left / sizeof *words : MOST_WORDS;
    memcpy(words, bytes, count * sizeof *words);
    AmdDecoded decoded;
    listed->size = sizeof *words;
    if (!count || !amd_decode(isa, words, count, &decoded))
        return;
    const AmdInstr *instr = decoded.instrs;
    amd_print_decoded(context, isa, &decoded, &listed->text);
    listed->size *= decoded.words;
    listed->stops = instr->opcode == AMD_S_BRANCH || instr->opcode == AMD_S_ENDPGM ||
                    instr->opcode == AMD_S_SETPC_B64;
    if (amd_opcodes[instr->opcode].flags & AMD_BRANCH)
        listed->distances[listed->distance_count++] = 4 * (1 + (int64_t)instr->fields.immediate);
}

Dialect amd_dialect(const AmdIsa *isa)
{
    return (Dialect){list_instr, isa, ".L"};
}

void amd_disassemble(Context *context, AmdIsa isa, const uint32_t *words, size_t count, Text *text)
{
    Listing listing = {0};
    listing_add(context, &listing, amd_dialect(&isa), NULL, words, count * sizeof *words);
    listing_print(context, &listing, text);
}
