/* The allocator's moves: between registers, and to and from spill slots in scratch memory. */
#include "intel/lower.h"

#include "intel/align16.h"

typedef struct {
    IntelProgram *program;
    IntelGuard guard;
} Mover;

/* The operands of these templates are the registers that they are issued with. */
static Operand nth(unsigned index)
{
    return (Operand){INTEL_VECTOR_TEMP, INTEL_UD, .number = index + 1};
}

/* Only Align16 has the predicates that Haswell's guards use. */
static IntelInstr in_align16(const IntelInstr *instr)
{
    IntelInstr whole = vec4_instr(instr->opcode, masked(instr->dst, INTEL_ALL_CHANNELS),
                                  instr->src[0], instr->src[1]);
    for (unsigned i = 0; i < 2; i++)
        if (is_given(whole.src[i]) && !is_immediate(whole.src[i]))
            whole.src[i] = as_vector(whole.src[i]);
    whole.function = instr->function;
    whole.descriptor = instr->descriptor;
    return whole;
}

static void issue(const Mover *m, IntelTemplate template, unsigned first, unsigned second)
{
    if (m->program->generation == INTEL_HASWELL)
        template.instr = in_align16(&template.instr);
    set_guard(&template.instr, m->guard);
    intel_issue(m->program, &template, (MirOperand[]){{.reg = first}, {.reg = second}});
}

static void compute(const Mover *m, IntelOpcode opcode, unsigned to, unsigned from, Operand a,
                    Operand b)
{
    issue(m,
          (IntelTemplate){{.opcode = opcode, .dst = nth(0), .src = {a, b}},
                          min_u32(m->program->width, 16)},
          to, from);
}

/* Haswell's sends have one payload, so header and data meet in staging. */
static void join_payloads(const Mover *m, IntelInstr *send, unsigned reg)
{
    unsigned staging = m->program->payload_registers;
    IntelInstr header =
        vec4_instr(INTEL_MOV, masked(vec4_register(staging, INTEL_UD), INTEL_ALL_CHANNELS),
                   vec4_register(0, INTEL_UD), no_operand());
    header.no_mask = true;
    intel_issue(m->program, &(IntelTemplate){header, 0}, NULL);
    compute(m, INTEL_MOV, staging + 1, reg, nth(1), no_operand());
    send->src[0] = vec4_register(staging, INTEL_UD);
    send->src[1] = no_operand();
}

/* Slots count from 1. Only the dwords of enabled channels move. */
static void transfer(const Mover *m, IntelMessageKind kind, unsigned reg, uint32_t slot)
{
    const IntelProgram *program = m->program;
    unsigned size = min_u32(program->width, 16);
    for (unsigned first = 0; first < program->width; first += size) {
        uint32_t byte = program->spill_start + 4 * ((slot - 1) * program->width + first);
        IntelTemplate send = {{.generation = program->generation,
                               .opcode = INTEL_SEND,
                               .size = size,
                               .first_channel = first,
                               .src = {element_at(0, INTEL_UD)}},
                              0};
        *(kind == INTEL_SCRATCH_READ ? &send.instr.dst : &send.instr.src[1]) = nth(0);
        intel_set_message(&send.instr, &(IntelMessage){kind, 1, INTEL_REGISTER_SIZE, size / 8,
                                                       .offset = byte / INTEL_REGISTER_SIZE});
        if (program->generation == INTEL_HASWELL && kind == INTEL_SCRATCH_WRITE)
            join_payloads(m, &send.instr, reg);
        issue(m, send, reg, 0);
    }
}

static const MirTempInfo *stored_at(const Mover *m, MirPlace place)
{
    return &m->program->mir.temps.items[place - MIR_MAX_REGISTERS];
}

static void load(const Mover *m, unsigned reg, MirPlace from)
{
    if (from < MIR_MAX_REGISTERS)
        compute(m, INTEL_MOV, reg, from, nth(1), no_operand());
    else if (stored_at(m, from)->is_constant)
        compute(m, INTEL_MOV, reg, 0, dword(stored_at(m, from)->constant), no_operand());
    else if (stored_at(m, from)->slot)
        transfer(m, INTEL_SCRATCH_READ, reg, stored_at(m, from)->slot);
}

void intel_lower_move(IntelProgram *program, const MirMove *move, IntelGuard guard)
{
    const Mover m = {program, guard};
    if (move->swaps) {
        for (unsigned i = 0; i < 3; i++)
            compute(&m, INTEL_XOR, i % 2 ? move->from : move->to, i % 2 ? move->to : move->from,
                    nth(0), nth(1));
    } else if (move->to < MIR_MAX_REGISTERS) {
        load(&m, move->to, move->from);
    } else if (move->from < MIR_MAX_REGISTERS) {
        transfer(&m, INTEL_SCRATCH_WRITE, move->from, stored_at(&m, move->to)->slot);
    } else {
        unsigned borrowed = INTEL_REGISTER_COUNT / intel_unit(program) - 1;
        uint32_t refuge = program->mir.graphs[MIR_VECTOR].slots + 1;
        transfer(&m, INTEL_SCRATCH_WRITE, borrowed, refuge);
        load(&m, borrowed, move->from);
        transfer(&m, INTEL_SCRATCH_WRITE, borrowed, stored_at(&m, move->to)->slot);
        transfer(&m, INTEL_SCRATCH_READ, borrowed, refuge);
    }
}
