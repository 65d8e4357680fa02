/* Sequences that the hardware gets wrong unless software keeps them apart. They are checked along
 * the path that the wave takes. docs/amd-hardware.md describes each. */
#include "isa/amd/graphics.h"
#include "sim/amd/wave.h"

enum {
    /* The most vector ALU instructions between two others that still leave a hazard. */
    TRANS_USE_REACH = 5,
    FORWARDING_WRITES_REACH = 2,
    FORWARDING_READ_REACH = 4,
    SGPR_READ_REACH = 9, /* in scalar ALU instructions; one more for a vector reader */
};

/* A vector register that `writer` writes and `reader` reads, or NULL. */
static const Use *find_dependence(const Step *writer, const Step *reader)
{
    if (!sets_meet(&writer->touched, &reader->touched))
        return NULL;
    FOR_EACH_USE (write, writer)
        if (write->written && amd_is_vgpr(write->reg))
            FOR_EACH_USE (read, reader)
                if (!read->written && read->reg == write->reg && read->halves & write->halves)
                    return read;
    return NULL;
}

void hazards_check_once(const Wave *wave)
{
    AmdOpcode opcode = wave->step->decoded.instrs[0].opcode;
    if ((opcode != AMD_V_MAD_U64_U32 && opcode != AMD_V_MAD_I64_I32) ||
        !has_hazard(wave->machine, AMD_HAZARD_MAD64_OVERLAP))
        return;
    /* The low word of the result may replace the high word of the addend, as clang has it do. */
    const AmdInstr *instr = wave->step->decoded.instrs;
    for (unsigned i = 0; i < 3; i++)
        if (instr->src[i] == instr->dst || instr->src[i] == instr->dst + 1)
            wave_fail_on_register(wave, instr->src[i],
                                  "is a hazard: a 64-bit multiply-add must not overwrite a source");
}

static void check_trans_use(const Wave *wave)
{
    const Hazards *hazards = &wave->hazards;
    for (unsigned i = 0; i < COUNT_OF(hazards->transcendentals); i++) {
        PastStep past = hazards->transcendentals[i];
        if (past.time <= hazards->drained || hazards->now - past.time > TRANS_USE_REACH)
            return;
        const Use *use = find_dependence(past.step, wave->step);
        if (use)
            wave_fail_on_register(wave, use->reg,
                                  "is a hazard: a transcendental result is read too soon, with no "
                                  "s_waitcnt_depctr va_vdst(0)");
    }
}

static void check_partial_forwarding(const Wave *wave)
{
    const Hazards *hazards = &wave->hazards;
    OperandSet seen = {0};
    unsigned later = HAZARD_WINDOW; /* the age of the nearest later write of a source */
    for (unsigned age = 0; age < HAZARD_WINDOW && hazards->now - age > hazards->drained; age++) {
        const Use *use =
            find_dependence(hazards->recent[(hazards->now - age) % HAZARD_WINDOW], wave->step);
        if (!use || bit_set_has(seen.words, use->reg))
            continue;
        if (later <= FORWARDING_READ_REACH && age - later - 1 <= FORWARDING_WRITES_REACH &&
            hazards->exec_changes >> (later + 1) & low_mask(age - later))
            wave_fail_on_register(wave, use->reg,
                                  "is a hazard: it and another source were just written on either "
                                  "side of a change of exec, with no s_waitcnt_depctr va_vdst(0)");
        bit_set_add(seen.words, use->reg);
        later = age;
    }
}

static void note_lane_masks(Wave *wave)
{
    const Step *step = wave->step;
    const AmdInstr *instr = step->decoded.instrs;
    OperandSet *masks = &wave->hazards.lane_masks;
    bool reads_scalar = amd_has_literal(instr);
    FOR_EACH_USE (use, step)
        reads_scalar |= !use->written && use->reg < AMD_EXEC;
    if (reads_scalar)
        *masks = (OperandSet){0};
    AmdOperand mask = step->info->src[2] == AMD_TYPE_MASK ? instr->src[2]
                      : step->info->flags & AMD_READS_VCC ? AMD_VCC
                                                          : AMD_NO_OPERAND;
    if (mask <= AMD_VCC) {
        bit_set_add(masks->words, mask);
        bit_set_add(masks->words, mask + 1U);
    }
}

static void track_mask_writes(Wave *wave)
{
    Hazards *hazards = &wave->hazards;
    const Step *step = wave->step;
    FOR_EACH_USE (use, step)
        if (!use->written && bit_set_has(hazards->overwritten_masks.words, use->reg))
            wave_fail_on_register(wave, use->reg,
                                  "is a hazard: it was a lane mask, then was overwritten, and is "
                                  "read with no s_waitcnt_depctr sa_sdst(0)");
    if (amd_is_valu(step->info)) {
        note_lane_masks(wave);
        return;
    }
    FOR_EACH_USE (use, step)
        if (use->written && bit_set_has(hazards->lane_masks.words, use->reg))
            bit_set_add(hazards->overwritten_masks.words, use->reg);
}

static void forget_vector_writes(Hazards *hazards, bool plain, bool vcc)
{
    uint64_t *words = hazards->written_by_vectors.words, vcc_bits = (uint64_t)3 << AMD_VCC % 64;
    words[0] = plain ? 0 : words[0];
    words[1] &= (plain ? 0 : ~vcc_bits) | (vcc ? 0 : vcc_bits);
}

static void check_sgpr_read(Wave *wave, unsigned reg, bool by_vector)
{
    Hazards *hazards = &wave->hazards;
    uint64_t write = hazards->scalar_writes[reg];
    bool is_vcc = reg / 2 == AMD_VCC / 2;
    const char *cure = NULL;
    if (write > hazards->scalar_drained &&
        hazards->scalar_count - write <= SGPR_READ_REACH + (unsigned)by_vector)
        cure = "sa_sdst";
    else if (by_vector && bit_set_has(hazards->written_by_vectors.words, reg))
        cure = is_vcc ? "va_vcc" : "va_sdst";
    if (cure)
        wave_fail_on_register(wave, reg,
                              "is a hazard: a vector instruction read its pair, and it is now "
                              "read after a write, with no s_wait_alu %s(0)",
                              cure);
    if (by_vector)
        hazards->pairs_read |= (uint64_t)1 << reg / 2;
    else
        forget_vector_writes(hazards, !is_vcc, is_vcc);
}

static void track_sgpr_reads(Wave *wave)
{
    Hazards *hazards = &wave->hazards;
    const Step *step = wave->step;
    bool by_vector = amd_is_valu(step->info);
    if (step->info->format == AMD_FORMAT_SOPP)
        return;
    FOR_EACH_USE (use, step)
        if (!use->written && use->reg < AMD_NULL)
            check_sgpr_read(wave, use->reg, by_vector);
    hazards->scalar_count += !by_vector;
    FOR_EACH_USE (use, step) {
        if (!use->written || use->reg >= AMD_NULL || !(hazards->pairs_read >> use->reg / 2 & 1))
            continue;
        if (by_vector)
            bit_set_add(hazards->written_by_vectors.words, use->reg);
        else
            hazards->scalar_writes[use->reg] = hazards->scalar_count;
    }
}

/* What s_waitcnt_depctr does with this immediate. */
static void drain(Hazards *hazards, uint32_t immediate)
{
    if (!(immediate & AMD_DEPCTR_VM_VSRC))
        hazards->reading_queues = 0;
    if (!(immediate & AMD_DEPCTR_VA_VDST))
        hazards->drained = hazards->now;
    if (!(immediate & AMD_DEPCTR_SA_SDST)) {
        hazards->lane_masks = hazards->overwritten_masks = (OperandSet){0};
        hazards->scalar_drained = hazards->scalar_count;
    }
    forget_vector_writes(hazards, !(immediate & AMD_DEPCTR_VA_SDST),
                         !(immediate & AMD_DEPCTR_VA_VCC));
}

static void advance_vector(Wave *wave)
{
    Hazards *hazards = &wave->hazards;
    const Machine *machine = wave->machine;
    const Step *step = wave->step;
    AmdOpcode opcode = step->decoded.instrs[0].opcode;
    if (hazards->after_cmpx && has_hazard(machine, AMD_HAZARD_CMPX_PERMLANE) &&
        (opcode == AMD_V_PERMLANE16_B32 || opcode == AMD_V_PERMLANEX16_B32 ||
         opcode == AMD_V_PERMLANE64_B32))
        wave_fail(wave, "hazard: v_permlane follows v_cmpx with no vector instruction between");
    if (has_hazard(machine, AMD_HAZARD_TRANS_USE))
        check_trans_use(wave);
    if (wave->size == 64 && hazards->exec_changes & low_mask(HAZARD_WINDOW) &&
        has_hazard(machine, AMD_HAZARD_PARTIAL_FORWARDING))
        check_partial_forwarding(wave);

    hazards->after_cmpx = step->info->flags & AMD_WRITES_EXEC;
    hazards->recent[++hazards->now % HAZARD_WINDOW] = step;
    hazards->exec_changes <<= 1;
    hazards->reading_queues = 0;
    if (step->info->flags & AMD_TRANSCENDENTAL) {
        hazards->transcendentals[1] = hazards->transcendentals[0];
        hazards->transcendentals[0] = (PastStep){step, hazards->now};
    }
}

static void advance_scalar(Wave *wave)
{
    Hazards *hazards = &wave->hazards;
    const AmdInstr *instr = wave->step->decoded.instrs;
    int32_t immediate = instr->fields.immediate;
    if (instr->opcode == AMD_S_WAITCNT_DEPCTR) {
        drain(hazards, (uint32_t)immediate);
    } else if (instr->opcode == AMD_S_SENDMSG) {
        if (immediate == AMD_MESSAGE_DEALLOC_VGPRS && !hazards->after_nop &&
            has_hazard(wave->machine, AMD_HAZARD_DEALLOC_NOP))
            wave_fail(wave, "hazard: the message that frees the registers needs an s_nop first");
    } else if (instr->dst == AMD_EXEC || instr->dst == AMD_EXEC + 1 ||
               wave->step->info->flags & AMD_WRITES_EXEC) {
        hazards->exec_changes |= 1;
    }
}

/* It waits for the kinds of register that it may read. */
static void advance_memory(Wave *wave)
{
    Hazards *hazards = &wave->hazards;
    const Step *step = wave->step;
    uint32_t kept = amd_is_vmem(step->info)                 ? 0
                    : step->info->format == AMD_FORMAT_SMEM ? AMD_DEPCTR_VA_VDST
                                                            : ~(uint32_t)AMD_DEPCTR_VA_VDST;
    drain(hazards, step->unit == UNIT_EXPORT ? kept & ~(uint32_t)AMD_DEPCTR_VM_VSRC
                                             : kept | AMD_DEPCTR_VM_VSRC);
    if (!wave->machine->stage || step->unit == UNIT_EXPORT)
        return;
    FOR_EACH_LANE (queue, waits_queues(wave)) {
        uint64_t *words = hazards->read_by_queue[queue].words;
        bool is_stale = !(hazards->reading_queues >> queue & 1) ||
                        wave->waits.issued[queue] == wave->waits.finished[queue];
        for (unsigned i = 0; i < COUNT_OF(step->touched.words); i++)
            words[i] = step->touched.words[i] | (is_stale ? 0 : words[i]);
        hazards->reading_queues |= 1U << queue;
    }
}

/* A transcendental runs beside the other instructions, and so spoils the count. */
static void advance_parameter_load(Wave *wave)
{
    Hazards *hazards = &wave->hazards;
    const AmdInstr *instr = wave->step->decoded.instrs;
    AmdInterpolationFields fields = instr->fields.interpolation;
    if (!fields.wait_vdst)
        hazards->drained = hazards->now;
    if (!fields.wait_vsrc && wave->machine->isa.generation == AMD_GFX12)
        hazards->reading_queues = 0;
    bool has_transcendental = false;
    for (unsigned age = 0; age < AMD_NO_WAIT_VDST && hazards->now - age > hazards->drained; age++) {
        const Step *past = hazards->recent[(hazards->now - age) % HAZARD_WINDOW];
        has_transcendental |= (past->info->flags & AMD_TRANSCENDENTAL) != 0;
        if (bit_set_has(past->touched.words, instr->dst) &&
            (has_transcendental || fields.wait_vdst > age))
            wave_fail_on_register(
                wave, instr->dst,
                "is a hazard: a vector instruction may still use it, unless wait_vdst is %u",
                has_transcendental ? 0 : age);
    }
    FOR_EACH_LANE (queue, hazards->reading_queues)
        if (wave->waits.issued[queue] > wave->waits.finished[queue] &&
            bit_set_has(hazards->read_by_queue[queue].words, instr->dst))
            wave_fail_on_register(
                wave, instr->dst,
                "is a hazard: a memory instruction may still read it, with no wait for vm_vsrc");
}

void hazards_advance(Wave *wave)
{
    const AmdOpcodeInfo *info = wave->step->info;
    if (has_hazard(wave->machine, AMD_HAZARD_WAIT_STATES | AMD_HAZARD_ATOMIC_DENORM_MODE)) {
        wait_states_advance(wave);
        return;
    }
    if (info->format < AMD_FORMAT_SMEM && has_hazard(wave->machine, AMD_HAZARD_SGPR_READ))
        track_sgpr_reads(wave);
    if (amd_runs_on_valu(info))
        advance_vector(wave);
    else if (amd_is_salu(info))
        advance_scalar(wave);
    else if (info->format == AMD_FORMAT_LDSDIR)
        advance_parameter_load(wave);
    else
        advance_memory(wave);
    if (wave->size == 64 && info->format < AMD_FORMAT_SMEM &&
        has_hazard(wave->machine, AMD_HAZARD_MASK_WRITE))
        track_mask_writes(wave);
    wave->hazards.after_nop = wave->step->decoded.instrs[0].opcode == AMD_S_NOP;
}
