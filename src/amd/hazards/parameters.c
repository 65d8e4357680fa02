/* lds_param_load writes its register without waiting for earlier instructions to have read or
 * written it. Its own fields, or a wait before it, must hold it back. */
#include "amd/hazards/hazards.h"

#include "isa/amd/graphics.h"

typedef struct {
    uint32_t now; /* in vector instructions */
    uint32_t used_at[AMD_VGPR_COUNT];
    uint32_t last_join, last_transcendental;
    bool after_memory; /* no vector instruction has come since an access */
} Hazards;

static void note_uses(Hazards *h, const AmdOperand *registers, unsigned count)
{
    for (unsigned i = 0; i < count; i++)
        if (amd_is_vgpr(registers[i]))
            h->used_at[registers[i] - AMD_VGPR] = h->now;
}

static bool is_recent(const Hazards *h, uint32_t time)
{
    return time && h->now - time < AMD_NO_WAIT_VDST;
}

static void hold_back(Hazards *h, const AmdProgram *program, AmdInstr *load, AmdPrefix *prefix)
{
    AmdInterpolationFields *fields = &load->fields.interpolation;
    uint32_t used = max_u32(h->used_at[load->dst - AMD_VGPR], h->last_join);
    /* Transcendentals finish out of order, so that no count is safe. */
    if (is_recent(h, used))
        fields->wait_vdst = is_recent(h, h->last_transcendental) ? 0 : h->now - used;
    if (h->after_memory && program->isa.generation >= AMD_GFX12)
        fields->wait_vsrc = 0;
    else if (h->after_memory)
        prefix->dependencies |= AMD_DEPCTR_VM_VSRC;
    h->after_memory = false;
}

void amd_avoid_parameter_hazards(AmdProgram *program)
{
    Hazards h = {0};
    for (uint32_t i = 0; i < program->instrs.count; i++) {
        AmdInstr *instr = &program->instrs.items[i];
        if (instr->opcode == AMD_PSEUDO_LABEL) {
            h.last_join = h.last_transcendental = ++h.now;
            h.after_memory = true;
        }
        if (instr->opcode >= AMD_OPCODE_COUNT)
            continue;
        const AmdOpcodeInfo *info = &amd_opcodes[instr->opcode];
        if (instr->opcode == AMD_LDS_PARAM_LOAD) {
            hold_back(&h, program, instr, amd_prefix_of(program, i));
        } else if (amd_runs_on_valu(info)) {
            const AmdAccess *access = amd_access_of(program, instr);
            h.now += !i || !instr[-1].is_first_of_pair;
            note_uses(&h, access->reads, access->read_count);
            note_uses(&h, access->writes, access->write_count);
            h.last_transcendental =
                info->flags & AMD_TRANSCENDENTAL ? h.now : h.last_transcendental;
            h.after_memory = false;
        } else {
            h.after_memory |= amd_is_vmem(info) || info->format == AMD_FORMAT_DS;
        }
    }
}
