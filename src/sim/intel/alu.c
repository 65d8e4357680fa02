#include "sim/intel/alu.h"

/* The commonest instruction of all needs no arithmetic. */
static bool is_plain_move(const IntelInstr *instr)
{
    const IntelOperand *source = instr->src, *dst = &instr->dst;
    bool converts = source->type != dst->type &&
                    (intel_types[source->type].is_float || intel_types[dst->type].is_float);
    return instr->opcode == INTEL_MOV && !converts && !source->negate && !source->absolute &&
           !instr->saturate && !instr->condition && !instr->writes_accumulator;
}

static void write_others(Thread *thread, IntelOperand dst, uint32_t channels, const Values values)
{
    FOR_EACH_CHANNEL (i, channels)
        thread_write(thread, &dst, i, values[i]);
}

void thread_compute(Thread *thread, uint32_t channels)
{
    const IntelInstr *instr = &thread->step->instr;
    Outcomes outcomes;
    outcomes.flags = 0;
    if (is_plain_move(instr))
        thread_read_source(thread, 0, channels, outcomes.values);
    else if (intel_types[instr->src[0].type].is_float || instr->opcode == INTEL_F16TO32)
        thread_compute_floats(thread, channels, &outcomes);
    else
        thread_compute_integers(thread, channels, &outcomes);
    thread_write_destination(thread, channels, outcomes.values);
    if (instr->opcode == INTEL_MATH && instr->function == INTEL_DIVIDE) {
        IntelOperand remainders = instr->dst;
        remainders.offset += INTEL_REGISTER_SIZE;
        write_others(thread, remainders, channels, outcomes.others);
    } else if (instr->writes_accumulator) {
        write_others(thread, thread_accumulator(thread), channels, outcomes.others);
    }
    if (instr->condition && instr->opcode != INTEL_SEL && instr->opcode != INTEL_CSEL)
        thread_set_flags(thread, channels, outcomes.flags);
}
