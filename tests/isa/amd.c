/* The AMD tables against llvm-mc: seeded instructions of every opcode, in every form that the
 * checker accepts, must decode to themselves and print as text that assembles to the same words. */
#include <elf.h>
#include <stdlib.h>

#include "base/bits.h"
#include "isa/amd/graphics.h"
#include "sim/tools.h"

enum { SAMPLES = 40, MAX_TRIES = 400000 };

typedef struct {
    const char *processor;
    unsigned wave_size;
} Target;

static Target target;
static AmdIsa isa;
static Context context;

static const AmdProcessor *choose(Target chosen)
{
    const AmdProcessor *processor = amd_processors;
    while (strcmp(processor->identity.name, chosen.processor) != 0)
        processor++;
    target = chosen;
    isa = amd_isa(processor, chosen.wave_size);
    return processor;
}

static uint32_t below(uint32_t limit)
{
    return random_word() % limit;
}

static uint32_t seldom(uint32_t limit)
{
    return below(4) ? 0 : below(limit);
}

static AmdOperand random_operand(void)
{
    static const AmdOperand special[] = {AMD_VCC,        AMD_VCC,  AMD_VCC + 1, AMD_EXEC,
                                         AMD_M0,         AMD_SCC,  AMD_LITERAL, AMD_LITERAL,
                                         AMD_NO_OPERAND, AMD_NULL, AMD_TTMP + 8};
    switch (below(8)) {
    case 0: return below(AMD_SGPR_COUNT);
    case 1: return below(AMD_SGPR_COUNT) & ~3U;
    case 2: return below(2) ? AMD_INLINE_ZERO + below(81) : AMD_INLINE_HALF + below(9);
    case 3:
    case 4: return special[below(COUNT_OF(special))];
    default: return AMD_VGPR + below(AMD_VGPR_COUNT);
    }
}

static void randomise_sdwa(const AmdOpcodeInfo *info, AmdInstr *instr)
{
    instr->form = AMD_FORM_SDWA;
    if (info->format != AMD_FORMAT_VOPC)
        instr->fields.alu.parts.dst = below(32);
    for (unsigned i = 0; i < 2 && info->src[i]; i++)
        instr->fields.alu.parts.src[i] = below(16);
}

static void randomise_alu(const AmdOpcodeInfo *info, AmdInstr *instr)
{
    AmdAluFields *alu = &instr->fields.alu;
    instr->form = amd_format(isa, instr->opcode) < AMD_FORMAT_VOP3 && below(2) ? AMD_FORM_E64 : 0;
    if (info->flags & AMD_HAS_CARRY)
        instr->carry = below(2) ? AMD_VCC : below(AMD_INLINE_ZERO);
    if (info->format == AMD_FORMAT_VOPC && below(2))
        instr->dst = info->flags & AMD_WRITES_EXEC ? AMD_EXEC : AMD_VCC;
    if (info->src[2] == AMD_TYPE_MASK && below(2))
        instr->src[2] = AMD_VCC;
    *alu = (AmdAluFields){.neg = seldom(8), .abs = seldom(8), .opsel = seldom(16)};
    alu->clamp = seldom(2);
    alu->omod = seldom(4);
    for (unsigned i = 0; info->format == AMD_FORMAT_VOP3P && i < 3; i++)
        if (info->flags & AMD_MIXED || amd_type_is_packed(info->src[i]))
            alu->opsel_hi |= below(2) << i;
    if (below(2))
        return;
    if (amd_limits[isa.generation].has_sdwa && below(2)) {
        randomise_sdwa(info, instr);
        return;
    }
    alu->fetch_inactive = below(2);
    instr->form |= below(2) ? AMD_FORM_DPP8 : AMD_FORM_DPP16;
    alu->lanes = below(instr->form & AMD_FORM_DPP8 ? 1 << 24 : 1 << 9);
    if (instr->form & AMD_FORM_DPP16) {
        alu->bound_ctrl = below(2);
        alu->row_mask = below(16);
        alu->bank_mask = below(16);
    }
}

static void randomise_memory(const AmdOpcodeInfo *info, AmdInstr *instr)
{
    AmdMemoryFields *memory = &instr->fields.memory;
    memory->offset = (int32_t)sign_extend(random_word(), 1 + below(25));
    if (info->format == AMD_FORMAT_DS)
        return;
    memory->glc = below(2);
    memory->slc = below(2);
    memory->dlc = below(2);
    /* The decoder gives one of the ways to ask for the same policy. */
    if (isa.generation == AMD_GFX12) {
        static const uint8_t scopes[] = {AMD_SCOPE_IMPLIED, AMD_SCOPE_ENGINE, AMD_SCOPE_SYSTEM};
        memory->scope = memory->glc && !(info->flags & AMD_ATOMIC) ? 0 : scopes[below(3)];
        memory->last_use = !memory->slc && below(2);
    } else if (isa.generation == AMD_GFX10_3 && info->flags & AMD_LOAD) {
        memory->dlc &= !memory->glc;
        memory->scope = !memory->glc && !memory->dlc && below(2) ? AMD_SCOPE_ENGINE : 0;
    }
    /* Where null and `off` are the same bits, take the one that the decoder gives. */
    unsigned scalar = info->format == AMD_FORMAT_SMEM    ? 1
                      : info->format == AMD_FORMAT_MUBUF ? 3
                                                         : 2;
    if (instr->src[scalar] == AMD_NULL || instr->src[scalar] == AMD_NO_OPERAND)
        instr->src[scalar] = scalar == 2 ? AMD_NO_OPERAND : AMD_NULL;
    if (info->format == AMD_FORMAT_MUBUF) {
        memory->format = amd_is_typed(instr->opcode) ? below(128) : 0;
        if (instr->src[3] == (isa.generation == AMD_GFX9 ? AMD_NULL : AMD_INLINE_ZERO))
            instr->src[3] = isa.generation == AMD_GFX9 ? AMD_INLINE_ZERO : AMD_NULL;
        memory->offen = instr->src[0] != AMD_NO_OPERAND && below(2);
        memory->idxen = instr->src[0] != AMD_NO_OPERAND && below(2);
        instr->dst = info->flags & AMD_ATOMIC ? instr->src[1] : instr->dst;
    }
    if (info->flags & AMD_ATOMIC && !memory->glc)
        instr->dst = AMD_NO_OPERAND;
}

static void randomise_image(const AmdOpcodeInfo *info, AmdInstr *instr)
{
    AmdMemoryFields *memory = &instr->fields.memory;
    randomise_memory(info, instr);
    memory->offset = 0;
    memory->dmask = below(16);
    memory->dim = isa.generation == AMD_GFX9 ? below(2) * AMD_DIM_1D_ARRAY : below(8);
    memory->unorm = below(2);
    memory->d16 = seldom(2);
    memory->separate = below(2);
    memory->separate = amd_image_encoded_separate(isa, instr);
    for (unsigned i = 0; i < memory->separate; i++)
        memory->addresses[i] = below(AMD_VGPR_COUNT);
    instr->src[2] = 4 * below(AMD_SGPR_COUNT / 4);
    if (info->flags & AMD_ATOMIC && memory->glc)
        instr->dst = instr->src[1];
}

static void randomise_export(AmdInstr *instr)
{
    instr->fields.exp = (AmdExportFields){below(64), below(2), below(2), below(2)};
    for (unsigned i = 0; i < 4; i++)
        instr->src[i] = instr->fields.exp.compressed && i % 2 ? instr->src[i - 1]
                        : below(3)                            ? AMD_VGPR + below(AMD_VGPR_COUNT)
                                                              : AMD_NO_OPERAND;
}

static void randomise_interpolation(const AmdOpcodeInfo *info, AmdInstr *instr)
{
    AmdInterpolationFields *fields = &instr->fields.interpolation;
    if (info->format == AMD_FORMAT_VINTERP) {
        fields->wait_exp = below(9);
        return;
    }
    fields->attribute = below(64);
    fields->channel = below(4);
    fields->parameter = instr->opcode == AMD_V_INTERP_MOV_F32 ? below(4) : 0;
    fields->wait_vdst = info->format == AMD_FORMAT_LDSDIR ? below(17) : 0;
    fields->wait_vsrc = isa.generation == AMD_GFX12 && below(2);
}

static uint32_t random_literal(const AmdInstr *instr)
{
    static const uint32_t could_be_inline[] = {0, 64, 0x3c00, 0x3f800000, 0x3ff00000, UINT32_MAX};
    const AmdOpcodeInfo *info = &amd_opcodes[instr->opcode];
    uint32_t literal = below(4) ? random_word() : could_be_inline[below(6)];
    for (unsigned i = 0; i < 3; i++)
        if (instr->src[i] == AMD_LITERAL &&
            (amd_type_is_16_bit(info->src[i]) || info->flags & AMD_MIXED))
            literal &= 0xffff;
    return literal;
}

static AmdInstr random_instruction(AmdOpcode opcode)
{
    const AmdOpcodeInfo *info = &amd_opcodes[opcode];
    AmdInstr instr = {.opcode = opcode, .carry = AMD_NO_OPERAND};
    instr.dst = info->dst ? random_operand() : AMD_NO_OPERAND;
    for (unsigned i = 0; i < 4; i++)
        instr.src[i] = info->src[i] ? random_operand() : AMD_NO_OPERAND;
    if (amd_is_valu(info))
        randomise_alu(info, &instr);
    else if (info->flags & AMD_BRANCH) /* a far label ahead would take the blame for later faults */
        instr.fields.immediate = below(2) ? (int32_t)below(64) : -(int32_t)below(1 << 15);
    else if (info->flags & AMD_IMMEDIATE)
        instr.fields.immediate = (int32_t)below(below(4) ? 1 << 16 : 16);
    else if (info->format == AMD_FORMAT_MIMG)
        randomise_image(info, &instr);
    else if (info->format == AMD_FORMAT_EXP)
        randomise_export(&instr);
    else if (info->format > AMD_FORMAT_EXP)
        randomise_interpolation(info, &instr);
    else if (!amd_is_salu(info) && info->src[0])
        randomise_memory(info, &instr);
    if (amd_has_literal(&instr))
        instr.literal = random_literal(&instr);
    return instr;
}

static AmdInstr legal_instruction(AmdOpcode opcode, bool dual)
{
    for (unsigned try = 0; try < MAX_TRIES; try++) {
        AmdInstr instr = random_instruction(opcode);
        if (dual) {
            instr.form = 0;
            instr.fields.all = 0;
        }
        if (!amd_check(isa, &instr))
            return instr;
    }
    fail_msg("no legal %s", amd_opcode_names[opcode]);
    abort();
}

static void assert_same(const AmdInstr *a, const AmdInstr *b)
{
    if (a->opcode == b->opcode && a->form == b->form && a->dst == b->dst && a->carry == b->carry &&
        !memcmp(a->src, b->src, sizeof a->src) && a->literal == b->literal &&
        a->fields.all == b->fields.all)
        return;
    Text text = {0};
    amd_print(&context, isa, a, &text);
    text_append(&context, &text, " decodes as ");
    amd_print(&context, isa, b, &text);
    fail_msg("%s", text.items);
}

static void add(const AmdInstr *instrs, unsigned count, WordList *code)
{
    LIST_RESERVE(&context, *code, 4);
    uint32_t *words = code->items + code->count;
    unsigned size = count == 2 ? amd_encode_dual(&instrs[0], &instrs[1], words)
                               : amd_encode(isa, instrs, words);
    AmdDecoded decoded;
    assert_false(amd_decode(isa, words, size - 1, &decoded));
    assert_true(amd_decode(isa, words, size, &decoded));
    assert_int_equal(decoded.count, count);
    assert_int_equal(decoded.words, size);
    for (unsigned i = 0; i < count; i++)
        assert_same(&instrs[i], &decoded.instrs[i]);
    code->count += size;
}

static void assert_llvm_agrees(WordList code)
{
    Text text = {0};
    amd_disassemble(&context, isa, code.items, code.count, &text);
    write_file("code.s", "%s", text.items);
    run_tool("'" LLVM_MC "' -triple=amdgcn-amd-amdhsa -mcpu=%s -mattr=+wavefrontsize%u%s "
             "-filetype=obj code.s -o code.o",
             target.processor, target.wave_size,
             isa.generation == AMD_GFX12 ? ",+real-true16" : "");
    File object = read_file("code.o");
    const uint32_t *theirs = (const uint32_t *)object.bytes + 16; /* .text follows the header */
    assert_true(object.size > 64 + 4 * code.count);
    for (uint32_t at = 0; at < code.count;) {
        AmdDecoded decoded = {.words = 1};
        bool known = amd_decode(isa, code.items + at, code.count - at, &decoded);
        unsigned size = known ? decoded.words : 1;
        if (memcmp(theirs + at, code.items + at, sizeof *theirs * size) != 0) {
            text.count = 0;
            amd_disassemble(&context, isa, code.items + at, size, &text);
            amd_disassemble(&context, isa, theirs + at, size, &text);
            fail_msg("llvm-mc makes the second of the first:\n%s", text.items);
        }
        at += size;
    }
    free(object.bytes);
}

static void every_opcode_agrees_with_llvm(void **state)
{
    choose(*(const Target *)*state);
    WordList code = {0};
    for (AmdOpcode opcode = 0; opcode < AMD_OPCODE_COUNT; opcode++) {
        for (unsigned i = 0; i < SAMPLES && amd_has_opcode(isa, opcode); i++) {
            AmdInstr instr = legal_instruction(opcode, false);
            add(&instr, 1, &code);
        }
    }
    assert_llvm_agrees(code);
}

static bool is_dual(AmdOpcode opcode)
{
    return amd_dual_code(opcode) != AMD_DUAL_NONE && amd_has_opcode(isa, opcode);
}

static void every_pair_agrees_with_llvm(void **state)
{
    choose(*(const Target *)*state);
    WordList code = {0};
    for (AmdOpcode x = 0; x < AMD_OPCODE_COUNT; x++) {
        if (!is_dual(x) || amd_dual_code(x) >= AMD_DUAL_Y_ONLY)
            continue;
        for (AmdOpcode y = 0; y < AMD_OPCODE_COUNT; y++) {
            for (unsigned found = 0; is_dual(y) && found < 4;) {
                AmdInstr pair[] = {legal_instruction(x, true), legal_instruction(y, true)};
                if (amd_has_literal(&pair[0]) && amd_has_literal(&pair[1]))
                    pair[1].literal = pair[0].literal;
                if (!amd_check_dual(isa, &pair[0], &pair[1])) {
                    add(pair, 2, &code);
                    found++;
                }
            }
        }
    }
    assert_llvm_agrees(code);
}

static void disassembly_has_labels_and_keeps_unknown_words(void **state)
{
    (void)state;
    choose((Target){"gfx1100", 32});
    const uint32_t words[] = {0xbfa50002, 0xffffffff, 0xbfa0fffd, 0xbf890007, 0xbfa00009};
    Text text = {0};
    amd_disassemble(&context, isa, words, COUNT_OF(words), &text);
    assert_string_equal(text.items, ".L1:\n    s_cbranch_execz .L2\n    .long 0xffffffff\n"
                                    "    s_branch .L1\n.L2:\n    s_waitcnt vmcnt(0) lgkmcnt(0)\n"
                                    "    s_branch 9\n");
}

static void inline_constants_depend_on_the_type(void **state)
{
    (void)state;
    assert_int_equal(amd_inline_constant(0xfff0, AMD_TYPE_B16), AMD_INLINE_ZERO + 80);
    assert_int_equal(amd_inline_constant(0xfff0, AMD_TYPE_PK_B16), AMD_LITERAL);
    assert_int_equal(amd_inline_constant(65, AMD_TYPE_B32), AMD_LITERAL);
    assert_int_equal(amd_inline_constant(UINT32_MAX, AMD_TYPE_B64), AMD_LITERAL);
    assert_int_equal(amd_inline_constant(0x3c00, AMD_TYPE_F16), AMD_INLINE_HALF + 2);
    assert_int_equal(amd_inline_constant(0x3c00, AMD_TYPE_B16), AMD_LITERAL);
    assert_int_equal(amd_inline_constant(0x3c003c00, AMD_TYPE_PK_F16), AMD_LITERAL);
    assert_int_equal(amd_inline_constant(0xc0800000, AMD_TYPE_B32), AMD_INLINE_HALF + 7);
    assert_int_equal(amd_inline_constant(0x3f800000, AMD_TYPE_F64), AMD_LITERAL);
    assert_int_equal(amd_inline_constant(0x3fe0000000000000, AMD_TYPE_F64), AMD_INLINE_HALF);
}

static void the_checker_names_each_fault(void **state)
{
    (void)state;
    choose((Target){"gfx1100", 32});
    enum { V = AMD_VGPR };
    static const struct {
        AmdInstr instr;
        const char *complaint;
    } cases[] = {
        {{AMD_V_FMA_F32, .dst = V, .src = {0, 1, AMD_LITERAL}}, "too many scalar"},
        {{AMD_V_LSHLREV_B64, .dst = V, .src = {0, 2}}, "too many scalar"},
        {{AMD_V_ADD_F32, .dst = V, .src = {V, 0}}, "cannot be a scalar"},
        {{AMD_V_ADD_F32, .dst = V, .src = {V, V}, .fields.alu.neg = 1}, "need VOP3"},
        {{AMD_V_ADD_F16, .dst = V + 128, .src = {V, V}}, "above v127"},
        {{AMD_V_CMP_LT_F32, .dst = 0, .src = {V, V}}, "other than vcc"},
        {{AMD_V_ADD_F64, .dst = V + 255, .src = {V, V}}, "no such vector"},
        {{AMD_V_MUL_LO_U32, AMD_FORM_DPP8, .dst = V, .src = {V, V}}, "no DPP"},
        {{AMD_S_MOV_B64, .dst = 1, .src = {2}}, "misaligned"},
        {{AMD_S_MOV_B32, .dst = 1, .src = {V}}, "cannot be a vector"},
        {{AMD_S_BRANCH, .fields.immediate = 1 << 15}, "too far"},
        {{AMD_GLOBAL_LOAD_B32, .dst = V, .src = {V}, .fields.memory.offset = 4096}, "offset"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_contains(amd_check(isa, &cases[i].instr), cases[i].complaint);
    AmdInstr x = {AMD_V_MOV_B32, .dst = V, .src = {V + 1}}, y = x;
    assert_contains(amd_check_dual(isa, &x, &y), "one even and one odd");
    y.dst++;
    assert_contains(amd_check_dual(isa, &x, &y), "bank");
}

/* llvm-mc has to give a row's ELF flags, and accept exactly the features' opcodes. */
static void every_processor_agrees_with_llvm(void **state)
{
    (void)state;
    for (const AmdProcessor *row = amd_processors; row->identity.name; row++) {
        choose((Target){row->identity.name, 64});
        write_file("features.s", ".text\n");
        run_tool("'" LLVM_MC
                 "' -triple=amdgcn-amd-amdhsa -mcpu=%s %s -filetype=obj features.s -o code.o",
                 target.processor, row->elf_features ? "-mattr=-xnack" : "");
        File object = read_file("code.o");
        assert_int_equal(((const Elf64_Ehdr *)object.bytes)->e_flags,
                         row->elf_machine | row->elf_features);
        free(object.bytes);
        static const struct {
            AmdOpcode opcode;
            const char *text;
        } probes[] = {
            {AMD_V_DOT4_U32_U8, "v_dot4_u32_u8 v0, v0, v0, v0"},
            {AMD_V_FMAC_F32, "v_fmac_f32 v0, v0, v0"},
            {AMD_V_FMA_MIX_F32, "v_fma_mix_f32 v0, v0, v0, v0"},
            {AMD_V_MAD_MIX_F32, "v_mad_mix_f32 v0, v0, v0, v0"},
            {AMD_S_ADD_F32, "s_add_f32 s0, s0, s0"},
        };
        for (size_t i = 0; i < COUNT_OF(probes); i++)
            run_tool("echo '%s' | '" LLVM_MC
                     "' -triple=amdgcn -mcpu=%s >/dev/null 2>&1; [ $? = %d ]",
                     probes[i].text, target.processor, !amd_has_opcode(isa, probes[i].opcode));
    }
}

#define ON(test, processor, wave_size)                                          \
    {                                                                           \
#test " on " processor ", wave" #wave_size, test, NULL, NULL, &(Target) \
        {                                                                       \
            processor, wave_size                                                \
        }                                                                       \
    }

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON(every_opcode_agrees_with_llvm, "gfx900", 64),
        ON(every_opcode_agrees_with_llvm, "gfx906", 64),
        ON(every_opcode_agrees_with_llvm, "gfx1030", 32),
        ON(every_opcode_agrees_with_llvm, "gfx1030", 64),
        ON(every_opcode_agrees_with_llvm, "gfx1100", 32),
        ON(every_opcode_agrees_with_llvm, "gfx1150", 64),
        ON(every_opcode_agrees_with_llvm, "gfx1200", 32),
        ON(every_opcode_agrees_with_llvm, "gfx1200", 64),
        ON(every_pair_agrees_with_llvm, "gfx1100", 32),
        ON(every_pair_agrees_with_llvm, "gfx1200", 32),
        cmocka_unit_test(every_processor_agrees_with_llvm),
        cmocka_unit_test(disassembly_has_labels_and_keeps_unknown_words),
        cmocka_unit_test(inline_constants_depend_on_the_type),
        cmocka_unit_test(the_checker_names_each_fault),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    context_release(&context);
    return failures;
}
