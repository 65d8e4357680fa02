/* Encodes the instructions, each after its prefix, and resolves the branches. */
#include "amd/amd.h"

#include <stdlib.h>

enum { LONGEST_WORDS = 24 }; /* of an instruction with its prefix */

typedef struct {
    uint32_t word, origin; /* where the distance goes, and where it counts from */
    uint32_t label, index;
} Fixup;

typedef struct {
    AmdProgram *program;
    uint32_t *labels; /* by number: the word */
    LIST(Fixup) fixups;
    const int8_t
        *far_directions; /* by instruction, 0 if near; NULL until some branch proves too long */
} Assembler;

static _Noreturn void report(const AmdProgram *program, const AmdInstr *instr,
                             const char *complaint)
{
    context_fail(program->context, LATHE_INTERNAL_ERROR, "internal error: %s at byte %u: %s",
                 amd_opcode_names[instr->opcode], 4 * program->words.count, complaint);
}

static inline void put(AmdProgram *program, const AmdInstr *instr)
{
    AmdIsa isa = program->isa;
    bool dual = instr->is_first_of_pair;
    const char *complaint = !program->validate ? NULL
                            : dual             ? amd_check_dual(isa, instr, instr + 1)
                                               : amd_check(isa, instr);
    if (complaint)
        report(program, instr, complaint);
    uint32_t *words = program->words.items + program->words.count;
    program->words.count +=
        dual ? amd_encode_dual(instr, instr + 1, words) : amd_encode(isa, instr, words);
    program->instruction_count++;
}

static void put_immediate(AmdProgram *program, AmdOpcode opcode, int32_t immediate)
{
    put(program, &(AmdInstr){.opcode = opcode, .fields.immediate = immediate});
}

static void put_wait(AmdProgram *program, AmdOpcode opcode, unsigned count)
{
    if (count != AMD_NO_WAIT)
        put_immediate(program, opcode, (int32_t)count);
}

static void put_waits(AmdProgram *program, const uint8_t *counts)
{
    unsigned vector = counts[AMD_COUNT_VECTOR];
    unsigned lds = counts[AMD_COUNT_LDS];
    if (program->isa.generation < AMD_GFX12) {
        AmdWaitCounts shared = {vector, min_u32(lds, counts[AMD_COUNT_SCALAR]),
                                counts[AMD_COUNT_EXPORTS]};
        if (shared.vm != AMD_NO_WAIT || shared.lgkm != AMD_NO_WAIT || shared.exp != AMD_NO_WAIT)
            put_immediate(program, AMD_S_WAITCNT, amd_pack_waitcnt(program->isa, shared));
    } else if (vector != AMD_NO_WAIT && lds != AMD_NO_WAIT) {
        put_immediate(program, AMD_S_WAIT_LOADCNT_DSCNT,
                      (int32_t)(vector << AMD_WAIT_PAIR_SHIFT | lds));
    } else {
        put_wait(program, AMD_S_WAIT_LOADCNT, vector);
        put_wait(program, AMD_S_WAIT_DSCNT, lds);
    }
    if (program->isa.generation >= AMD_GFX12) {
        put_wait(program, AMD_S_WAIT_KMCNT, counts[AMD_COUNT_SCALAR]);
        put_wait(program, AMD_S_WAIT_SAMPLECNT, counts[AMD_COUNT_SAMPLES]);
        put_wait(program, AMD_S_WAIT_EXPCNT, counts[AMD_COUNT_EXPORTS]);
    }
    put_wait(program, AMD_S_WAITCNT_VSCNT, counts[AMD_COUNT_STORES]);
}

static void put_prefix(AmdProgram *program, const AmdPrefix *prefix, const AmdInstr *instr)
{
    if (prefix->waits)
        put_waits(program, prefix->counts);
    if (prefix->nops)
        put_immediate(program, AMD_S_NOP, prefix->nops - 1);
    if (prefix->dependencies)
        put_immediate(program, AMD_S_WAITCNT_DEPCTR, 0xffff & ~prefix->dependencies);
    if (prefix->idles_vector_unit)
        put(program,
            &(AmdInstr){.opcode = AMD_V_MOV_B32, .dst = instr->src[0], .src = {instr->src[0]}});
    if (prefix->delay)
        put_immediate(program, AMD_S_DELAY_ALU, prefix->delay);
    if (prefix->clause)
        put_immediate(program, AMD_S_CLAUSE, prefix->clause - 1);
}

/* A jump by address. Scc is dead wherever there is a branch, and so are the spare registers. Only
 * 48 bits of the address count. The vector unit may have read those registers, so each write lands
 * first. */
static void put_far_branch(Assembler *a, const AmdInstr *branch, uint32_t index)
{
    enum { PC = AMD_SPARE_MASK, JUMP_WORDS = 5 };
    AmdProgram *program = a->program;
    bool waits = program->processor->hazards & (AMD_HAZARD_SGPR_READ | AMD_HAZARD_MASK_WRITE);
    AmdPrefix landed = {.dependencies = waits ? AMD_DEPCTR_SA_SDST : 0};
    const AmdInstr jump[] = {
        {.opcode = AMD_S_ADD_U32, .dst = PC, .src = {PC, AMD_LITERAL}},
        {.opcode = AMD_S_ADDC_U32,
         .dst = PC + 1,
         .src = {PC + 1, a->far_directions[index] < 0 ? AMD_INLINE_ONES : AMD_INLINE_ZERO}},
        {.opcode = AMD_S_SETPC_B64, .src = {PC}},
    };
    if (branch->opcode != AMD_S_BRANCH)
        put_immediate(program, amd_opposite_branch(branch->opcode),
                      JUMP_WORDS + (waits ? (int)COUNT_OF(jump) : 0));
    put(program, &(AmdInstr){.opcode = AMD_S_GETPC_B64, .dst = PC});
    uint32_t origin = program->words.count;
    *LIST_ADD(program->context, a->fixups) =
        (Fixup){origin + waits + 1, origin, branch->literal, index};
    for (const AmdInstr *instr = jump; instr < jump + COUNT_OF(jump); instr++) {
        put_prefix(program, &landed, instr);
        put(program, instr);
    }
}

static void aim_at_constant_data(const AmdProgram *program, AmdInstr *get_pc)
{
    AmdInstr *subtract = get_pc;
    while (subtract->opcode != AMD_S_SUB_U32 || subtract->dst != get_pc->dst)
        subtract++;
    subtract->literal = amd_constant_data_distance(program) + 4 * program->words.count;
}

static bool is_far(const Assembler *a, uint32_t index)
{
    return a->far_directions && a->far_directions[index];
}

static void put_all(Assembler *a)
{
    AmdProgram *program = a->program;
    program->words.count = program->instruction_count = a->fixups.count = 0;
    uint32_t *starts = program->starts;
    for (uint32_t i = 0; i < program->instrs.count; i++) {
        AmdInstr *instr = &program->instrs.items[i];
        if (starts)
            starts[i] = program->words.count;
        LIST_RESERVE(program->context, program->words, LONGEST_WORDS);
        if (!amd_is_empty(&program->prefixes[i]))
            put_prefix(program, &program->prefixes[i], instr);
        if (instr->opcode >= AMD_OPCODE_COUNT) {
            if (instr->opcode == AMD_PSEUDO_LABEL)
                a->labels[instr->literal] = program->words.count;
        } else if (!(amd_opcodes[instr->opcode].flags & AMD_BRANCH)) {
            put(program, instr);
            i += instr->is_first_of_pair;
            if (instr->opcode == AMD_S_GETPC_B64)
                aim_at_constant_data(program, instr);
        } else if (is_far(a, i)) {
            put_far_branch(a, instr, i);
        } else {
            *LIST_ADD(program->context, a->fixups) =
                (Fixup){program->words.count, program->words.count + 1, instr->literal, i};
            put(program, instr);
        }
    }
}

static int32_t distance_of(const Assembler *a, const Fixup *fixup)
{
    return (int32_t)(a->labels[fixup->label] - fixup->origin);
}

/* A far branch is up to nine times the size of a near one, so a second try needs no third if all
 * that could be pushed out of range count as far. */
static bool choose_far_branches(Assembler *a)
{
    bool fits = true;
    for (uint32_t i = 0; i < a->fixups.count; i++)
        fits &= abs(distance_of(a, &a->fixups.items[i])) < INT16_MAX;
    if (fits)
        return false;
    int8_t *directions = NEW_ZEROED(a->program->context, int8_t, a->program->instrs.count);
    for (uint32_t i = 0; i < a->fixups.count; i++) {
        int32_t distance = distance_of(a, &a->fixups.items[i]);
        if (abs(distance) >= INT16_MAX / 9)
            directions[a->fixups.items[i].index] = (int8_t)(distance < 0 ? -1 : 1);
    }
    a->far_directions = directions;
    return true;
}

static void resolve(const Assembler *a, const Fixup *fixup)
{
    int32_t distance = distance_of(a, fixup);
    a->program->words.items[fixup->word] |=
        is_far(a, fixup->index) ? (uint32_t)(4 * distance) : (uint16_t)distance;
}

void amd_assemble(AmdProgram *program)
{
    Assembler a = {.program = program,
                   .labels = NEW_ARRAY(program->context, uint32_t, program->label_count)};
    LIST_RESERVE(program->context, program->words, 2 * (size_t)program->instrs.count + 64);
    if (program->shader->has_origins)
        program->starts = NEW_ARRAY(program->context, uint32_t, program->instrs.count);
    put_all(&a);
    if (choose_far_branches(&a))
        put_all(&a);
    for (uint32_t i = 0; i < a.fixups.count; i++)
        resolve(&a, &a.fixups.items[i]);
}
