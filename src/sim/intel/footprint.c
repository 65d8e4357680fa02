#include "sim/intel/footprint.h"

int intel_locate(const IntelInstr *instr, const IntelOperand *operand, unsigned channel,
                 const uint16_t *addresses)
{
    int start = operand->number * INTEL_REGISTER_SIZE;
    if (operand->file == INTEL_INDIRECT) {
        bool by_row = operand->vertical == INTEL_ROW_ADDRESSES;
        start = addresses[operand->number + (by_row ? channel / operand->width : 0)];
    }
    if (instr->align16 && operand->width)
        channel = intel_swizzle(operand, channel);
    return start + operand->offset + (int)intel_element(operand, channel);
}

static void add_registers(Footprint *footprint, unsigned first, unsigned count)
{
    footprint->whole |= (RegisterBits)low_mask(count) << first % INTEL_REGISTER_COUNT;
    footprint->touched |= footprint->whole;
}

static void add_element(Footprint *footprint, unsigned start, unsigned size)
{
    unsigned number = start / INTEL_REGISTER_SIZE % INTEL_REGISTER_COUNT, part = 0;
    while (part < footprint->count && footprint->numbers[part] != number)
        part++;
    if (part == MAX_PARTS) {
        add_registers(footprint, number, 1);
        return;
    }
    footprint->count += part == footprint->count;
    footprint->numbers[part] = number;
    footprint->bytes[part] |= (uint32_t)(low_mask(size) << start % INTEL_REGISTER_SIZE);
    footprint->touched |= (RegisterBits)1 << number;
}

static void add_operand(Footprint *footprint, const IntelInstr *instr, const IntelOperand *operand,
                        Circumstances known)
{
    for (unsigned i = 0; i < instr->size; i++) {
        if (operand->file == INTEL_GRF)
            add_element(footprint, intel_locate(instr, operand, i, NULL),
                        intel_types[operand->type].size);
        else if (operand->file == INTEL_INDIRECT && known.addresses && known.channels >> i & 1)
            add_registers(footprint,
                          intel_locate(instr, operand, i, known.addresses) / INTEL_REGISTER_SIZE,
                          1);
    }
}

Access describe_access(const IntelInstr *instr, uint32_t place, Circumstances known)
{
    const IntelOperand *dst = &instr->dst, *src = instr->src;
    Access access = {instr, .place = place};
    Footprint *reads = &access.reads, *writes = &access.writes;
    if (intel_is_alu(instr)) {
        for (unsigned i = 0; i < intel_source_count(instr); i++)
            add_operand(reads, instr, &src[i], known);
        add_operand(writes, instr, dst, known);
        if (instr->opcode == INTEL_MATH && instr->function == INTEL_DIVIDE &&
            dst->file == INTEL_GRF)
            add_registers(writes, dst->number + 1, 1);
    } else if (intel_format(instr) == INTEL_FORMAT_SEND) {
        add_registers(reads, src[0].number, known.lengths.first);
        add_registers(reads, src[1].number, known.lengths.second);
        add_registers(writes, dst->number, dst->file == INTEL_GRF ? known.lengths.response : 0);
    } else if (intel_is_branch(instr)) {
        if (src->file == INTEL_GRF)
            add_element(reads, src->number * INTEL_REGISTER_SIZE + src->offset,
                        instr->opcode == INTEL_RET ? 8 : 4);
        if (instr->opcode == INTEL_CALL)
            add_element(writes, dst->number * INTEL_REGISTER_SIZE + dst->offset, 8);
    }
    return access;
}

static uint32_t bytes_of(const Footprint *footprint, unsigned number)
{
    for (unsigned i = 0; i < footprint->count && !(footprint->whole >> number & 1); i++)
        if (footprint->numbers[i] == number)
            return footprint->bytes[i];
    return UINT32_MAX;
}

int find_overlap(const Footprint *a, const Footprint *b)
{
    for (RegisterBits both = a->touched & b->touched; both; both &= both - 1)
        if (bytes_of(a, first_register(both)) & bytes_of(b, first_register(both)))
            return (int)first_register(both);
    return -1;
}
