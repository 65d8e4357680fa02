/* lds_param_load writes its register without waiting for earlier instructions to have read or
 * written it. Its own fields, or a wait before it, must hold it back. */
#include "amd/hazards/hazards.h"

#include "isa/amd/graphics.h"

typedef struct {
    uint32_t now; /* in vector instructions */
    uint32_t used_at[AMD_REGISTER_NUMBERS];
    uint32_t last_join, last_transcendental;
    bool after_memory; /* no vector instruction has come since an access */
} Hazards;

static void note_uses(Hazards *h, const AmdAccess *access)
{
    const AmdOperand *end = amd_writes_of(access) + access->write_count;
    for (const AmdOperand *reg = access->reads; reg < end; reg++)
        h->used_at[*reg] = h->now;
}

static bool is_recent(const Hazards *h, uint32_t time)
{
    return time && h->now - time < AMD_NO_WAIT_VDST;
}

static void hold_back(Hazards *h, const AmdProgram *program, AmdInstr *load, AmdPrefix *prefix)
{
    AmdInterpolationFields *fields = &load->fields.interpolation;
    uint32_t used = max_u32(h->used_at[load->dst], h->last_join);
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
    uint32_t end = program->instrs.count;
    while (end && program->instrs.items[end - 1].opcode != AMD_LDS_PARAM_LOAD)
        end--;
    for (uint32_t i = 0; i < end; i++) {
        AmdInstr *instr = &program->instrs.items[i];
        const AmdAccess *access = &program->accesses[i];
        if (access->unit >= AMD_UNIT_VALU) {
            h.now += !i || !instr[-1].is_first_of_pair;
            note_uses(&h, access);
            h.last_transcendental = access->unit == AMD_UNIT_TRANS ? h.now : h.last_transcendental;
            h.after_memory = false;
        } else if (instr->opcode == AMD_PSEUDO_LABEL) {
            h.last_join = h.last_transcendental = ++h.now;
            h.after_memory = true;
        } else if (instr->opcode == AMD_LDS_PARAM_LOAD) {
            hold_back(&h, program, instr, amd_prefix_of(program, i));
        } else if (access->unit == AMD_UNIT_MEMORY) {
            const AmdOpcodeInfo *info = &amd_opcodes[instr->opcode];
            h.after_memory |= amd_is_vmem(info) || info->format == AMD_FORMAT_DS;
        }
    }
}
