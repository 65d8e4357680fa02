/* AMD's instructions for a listing. */
#include "isa/amd/layout.h"

enum { MOST_WORDS = 8 };

static bool announces_word(uint32_t source)
{
    return source == AMD_LITERAL || source == SOURCE_DPP8 || source == SOURCE_DPP8_FETCH_INACTIVE ||
           source == SOURCE_SDWA || source == SOURCE_DPP16;
}

/* Of an instruction that the tables lack, so that its later words do not pass for instructions. */
static unsigned length_by_format(AmdIsa isa, const uint32_t *words)
{
    uint64_t bits = words[0] | (uint64_t)words[1] << 32;
    bool has_long_memory = isa.generation >= AMD_GFX12;
    switch (amd_find_format(isa, words[0])) {
    case AMD_FORMAT_SOP1: return 1 + (get(SOP_SRC0, bits) == AMD_LITERAL);
    case AMD_FORMAT_SOP2:
    case AMD_FORMAT_SOPC:
        return 1 + (get(SOP_SRC0, bits) == AMD_LITERAL || get(SOP_SRC1, bits) == AMD_LITERAL);
    case AMD_FORMAT_VOP1 ... AMD_FORMAT_VOPC: return 1 + announces_word(get(VOP_SRC0, bits));
    case AMD_FORMAT_VOP3:
    case AMD_FORMAT_VOP3P:
        return 2 + (announces_word(get(VOP3_SRC0, bits)) || get(VOP3_SRC1, bits) == AMD_LITERAL ||
                    get(VOP3_SRC2, bits) == AMD_LITERAL);
    case AMD_FORMAT_MUBUF ... AMD_FORMAT_GLOBAL:
    case AMD_FORMAT_VSAMPLE: return 2 + has_long_memory;
    case AMD_FORMAT_MIMG: /* with words for addresses that stand apart */
        return 2 + (isa.generation == AMD_GFX10_3 ? get(BITS(2, 1), bits)
                    : isa.generation == AMD_GFX11 ? get(BIT(0), bits)
                                                  : has_long_memory);
    case AMD_FORMAT_SMEM:
    case AMD_FORMAT_DS:
    case AMD_FORMAT_EXP:
    case AMD_FORMAT_VINTERP:
    case AMD_FORMAT_MTBUF: return 2;
    default: return 1;
    }
}

static void list_instr(Context *context, const void *user, const uint8_t *bytes, size_t left,
                       ListedInstr *listed)
{
    AmdIsa isa = *(const AmdIsa *)user;
    uint32_t words[MOST_WORDS] = {0};
    size_t count = left < sizeof words ? left / sizeof *words : MOST_WORDS;
    memcpy(words, bytes, count * sizeof *words);
    AmdDecoded decoded;
    if (!count || !amd_decode(isa, words, count, &decoded)) {
        listed->size = length_by_format(isa, words) * sizeof *words;
        return;
    }
    const AmdInstr *instr = decoded.instrs;
    amd_print_decoded(context, isa, &decoded, &listed->text);
    listed->size = decoded.words * sizeof *words;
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
