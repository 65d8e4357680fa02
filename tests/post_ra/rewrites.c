/* Takes each case through the optimiser, looks at the result, and runs the code from before and
 * after on the simulator. */
#include <stdio.h>
#include <stdlib.h>

#include "amd/operands.h"
#include "cases.h"
#include "sim/harness.h"

enum { MOST = 128, LANES = 64, TRIALS = 24 };

/* The first lane's small numbers also go to the scalar registers. */
static const char frame[] = ".macro inserted\ns_nop 7\n.endm\n"
                            "s_load_dwordx4 s[4:7], s[0:1], 0\n"
                            "v_lshlrev_b32 v0, 4, v0\n"
                            "global_load_dwordx4 v[1:4], v0, s[4:5]\n"
                            "s_load_dwordx2 s[8:9], s[4:5], 0\n"
                            "s_load_dwordx2 s[10:11], s[4:5], 16\n"
                            "v_mov_b32 v10, 0\nv_mov_b32 v11, 0\ns_mov_b32 s20, 0\n"
                            "s_branch start\nstart:\n%s\ns_branch end\nend:\n"
                            "s_mov_b%u %s, -1\n"
                            "v_mov_b32 v12, s20\n"
                            "global_store_dwordx3 v0, v[10:12], s[6:7]\n"
                            "s_endpgm\n";

/* Branches name positions, and each position may have a label. */
typedef struct {
    const AmdProcessor *processor;
    AmdIsa isa;
    AmdInstr instrs[MOST];
    bool starts_block[MOST];
    unsigned count;
} Code;

static File assemble_case(const Case *c, const Code *code)
{
    char *lines = strdup(c->before);
    for (char *at = lines; (at = strchr(at, ';'));)
        *at = '\n';
    write_file(NAME ".s", frame, lines, code->isa.wave_size, c->wave64 ? "exec" : "exec_lo");
    free(lines);
    run_tool("'" LLVM_MC "' -triple=amdgcn -mcpu=%s -mattr=+wavefrontsize%u -filetype=obj " NAME
             ".s -o " NAME ".o && '" LLVM_OBJCOPY "' -O binary -j .text " NAME ".o " NAME ".bin",
             code->processor->identity.name, code->isa.wave_size);
    return read_file(NAME ".bin");
}

static void decode(Code *code, const uint32_t *words, size_t size)
{
    unsigned position_of[4 * MOST] = {0};
    bool inserted = false;
    AmdDecoded decoded;
    for (unsigned at = 0; at < size; at += decoded.words) {
        assert_true(amd_decode(code->isa, words + at, size - at, &decoded));
        AmdInstr instr = decoded.instrs[0];
        position_of[at] = code->count;
        instr.is_inserted = inserted;
        inserted = instr.opcode == AMD_S_NOP;
        instr.form &= ~AMD_FORM_E64;
        if (amd_is_branch(&instr)) {
            instr.literal = at + 1 + (int16_t)instr.fields.immediate;
            instr.fields.all = 0;
        }
        if (!inserted)
            code->instrs[code->count++] = instr;
    }
    for (unsigned i = 0; i < code->count; i++) {
        AmdInstr *instr = &code->instrs[i];
        if (!amd_is_branch(instr))
            continue;
        instr->literal = position_of[instr->literal];
        code->starts_block[instr->literal] = code->starts_block[i + 1] = true;
    }
}

static unsigned occurrences(const AmdOperand *list, unsigned count, AmdOperand reg)
{
    unsigned found = 0;
    for (unsigned i = 0; i < count; i++)
        found += list[i] == reg;
    return found;
}

/* The uses of the value in a register, from a position on. */
static unsigned count_uses(const Code *code, unsigned at, AmdOperand reg, bool seen[MOST])
{
    unsigned uses = 0;
    for (; at < code->count && !seen[at]; at++) {
        const AmdInstr *instr = &code->instrs[at];
        AmdOperand reads[AMD_MOST_READS], writes[AMD_MOST_WRITES];
        unsigned read_count = amd_find_reads(code->isa, instr, reads),
                 write_count = amd_find_writes(code->isa, instr, writes);
        seen[at] = true;
        uses += instr->is_inserted ? 0 : occurrences(reads, read_count, reg);
        if (amd_is_branch(instr))
            uses += count_uses(code, instr->literal, reg, seen);
        if (occurrences(writes, write_count, reg) || instr->opcode == AMD_S_BRANCH)
            break;
    }
    return uses;
}

static void count_readers(Code *code)
{
    for (unsigned i = 0; i < code->count; i++) {
        AmdInstr *instr = &code->instrs[i];
        unsigned size = amd_dst_registers(code->isa, instr);
        if (!size || instr->dst == AMD_EXEC || instr->is_inserted)
            continue;
        unsigned uses = count_uses(code, i + 1, instr->dst, (bool[MOST]){0});
        bool whole = uses == count_uses(code, i + 1, instr->dst + size - 1, (bool[MOST]){0});
        instr->readers = whole ? uses : 0;
        instr->is_unread = whole && !uses;
    }
}

static Code read_case(const Case *c)
{
    Code code = {.processor = amd_processors};
    while (strcmp(code.processor->identity.name, c->target ? c->target : "gfx1100") != 0)
        code.processor++;
    code.isa = amd_isa(code.processor, c->wave64 ? 64 : 32);
    File file = assemble_case(c, &code);
    decode(&code, (const uint32_t *)file.bytes, file.size / 4);
    free(file.bytes);
    count_readers(&code);
    return code;
}

/* Returns the object, and lists the instructions in `text`. */
static File finish(Context *context, const Code *code, Switches *switches, Text *text)
{
    IrShader shader = {.context = context,
                       .switches = switches,
                       .stage = LATHE_STAGE_COMPUTE,
                       .name = "main",
                       .workgroup_size = {code->isa.wave_size, 1, 1}};
    AmdProgram program = {.context = context,
                          .shader = &shader,
                          .processor = code->processor,
                          .isa = code->isa,
                          .validate = true,
                          .has_dpp_moves = true,
                          .arguments = {.explicit_size = 16, .size = 16},
                          .vgprs = 16,
                          .sgprs = 24,
                          .label_count = code->count};
    for (unsigned i = 0; i < code->count; i++) {
        if (code->starts_block[i])
            *LIST_ADD(context, program.instrs) =
                (AmdInstr){.opcode = AMD_PSEUDO_LABEL, .literal = i};
        *LIST_ADD(context, program.instrs) = code->instrs[i];
    }
    amd_optimise_post_ra(&program);
    /* In the pipeline, the tidying of branches takes out what was dropped. */
    uint32_t kept = 0;
    for (uint32_t i = 0; i < program.instrs.count; i++)
        if (program.instrs.items[i].opcode != AMD_PSEUDO_NOTHING)
            program.instrs.items[kept++] = program.instrs.items[i];
    program.instrs.count = kept;

    amd_shorten(&program);
    amd_list_accesses(&program);
    amd_fill_stalls(&program);
    for (const AmdInstr *instr = program.instrs.items; instr <= &LIST_LAST(program.instrs); instr++)
        if (instr->opcode < AMD_OPCODE_COUNT) {
            amd_print(context, code->isa, instr, text);
            text_append(context, text, "; ");
        }
    amd_insert_waits(&program);
    amd_avoid_hazards(&program);
    amd_assemble(&program);
    File object;
    object.bytes = (uint8_t *)amd_build_object(&program, &object.size);
    return object;
}

static void assert_same_results(File before, File after)
{
    static const uint32_t nan = 0x7fc07e00;
    for (unsigned trial = 0; trial < TRIALS; trial++) {
        /* The lanes agree more in some trials, so that a compare can fail in all of them. */
        for (unsigned i = 0; i < 4 * LANES; i++)
            input[i] = i % 4 >= 2 ? (random_word() % 8 ? random_word() & ~0x40004000U : nan)
                       : i >= 8 && trial % 2 ? input[i % 4]
                                             : random_word() % 4;
        uint32_t expected[4 * LANES];
        assert_success(simulate(before, (lathe_dispatch){.max_steps = 10000}));
        memcpy(expected, output, sizeof expected);
        assert_success(simulate(after, (lathe_dispatch){.max_steps = 10000}));
        assert_memory_equal(expected, output, sizeof expected);
    }
}

static void check_case(void **state)
{
    static Context context;
    const Case *c = *state;
    Code code = read_case(c);
    if (setjmp(context.escape))
        fail_msg("%s", context.message);
    Switches plain = {0};
    memset(plain.off, true, sizeof plain.off);
    Switches optimising = {.off[SWITCH_REORDER] = true,
                           .off[SWITCH_DUAL_ISSUE] = c->rule != SWITCH_FMA_LITERAL};
    Text text = {0};
    assert_same_results(finish(&context, &code, &plain, &(Text){0}),
                        finish(&context, &code, &optimising, &text));
    if (c->after)
        assert_contains(text.items, c->after);
    assert_int_equal(optimising.fired[c->rule] > 0, c->after != NULL);
    context_release(&context);
}

int main(void)
{
    struct CMUnitTest *tests = calloc(case_count, sizeof *tests);
    for (unsigned i = 0; i < case_count; i++)
        tests[i] = (struct CMUnitTest){
            .name = cases[i].name, .test_func = check_case, .initial_state = (void *)&cases[i]};
    int failed = _cmocka_run_group_tests("rewrites", tests, case_count, NULL, NULL);
    free(tests);
    return failed;
}
