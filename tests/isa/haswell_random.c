/* Random Haswell instructions: native ones from their meanings,
 * and compact ones from their bits. */
#include "haswell_random.h"

#include "sim/tools.h"

static unsigned below(unsigned limit)
{
    return random_word() % limit;
}

static bool rarely(void)
{
    return below(8) == 0;
}

static IntelOperand random_place(const IntelInstr *instr, IntelType type)
{
    IntelOperand operand = {INTEL_GRF, rarely() ? below(INTEL_UV) : type,
                            below(INTEL_REGISTER_COUNT), .horizontal = 1 << below(2)};
    unsigned unit = instr->align16 && intel_format(instr) != INTEL_FORMAT_TERNARY
                        ? 16
                        : intel_types[operand.type].size;
    operand.offset = (int16_t)(below(2) * (below(INTEL_REGISTER_SIZE) & -unit));
    /* Mesa's validator takes the low bits of an address's offset for a place in a register. */
    if (rarely()) {
        operand.file = INTEL_INDIRECT;
        operand.number = below(8);
        operand.offset = (int16_t)((below(1024) & (instr->align16 ? -16 : -32)) - 512);
    } else if (rarely()) {
        operand = (IntelOperand){INTEL_ARF, operand.type, below(4) * 16, .horizontal = 1};
    }
    return operand;
}

static IntelOperand random_source(const IntelInstr *instr, IntelType type)
{
    if (rarely())
        return (IntelOperand){INTEL_IMMEDIATE, below(2) ? type : below(INTEL_TYPE_COUNT),
                              .immediate = below(0x10000) * 0x10001};
    IntelOperand source = random_place(instr, type);
    source.negate = rarely();
    source.absolute = rarely();
    source.swizzle = instr->align16 ? below(256) : 0;
    source.width = instr->align16 ? 4 : min_u32(1 << below(5), instr->size);
    source.horizontal = instr->align16 || source.width == 1 ? instr->align16 : source.horizontal;
    source.vertical = below(4) ? source.width * max_u32(source.horizontal, 1) : 0;
    return source;
}

static void randomise_operands(IntelInstr *instr)
{
    static const IntelType types[] = {INTEL_F, INTEL_F, INTEL_D, INTEL_UD, INTEL_W, INTEL_UW};
    IntelType type = types[below(COUNT_OF(types))];
    instr->dst = random_place(instr, type);
    instr->dst.write_mask = instr->align16 ? below(16) : 0;
    for (unsigned i = 0; i < intel_source_count(instr); i++)
        instr->src[i] = random_source(instr, type);
    if (instr->opcode == INTEL_WAIT)
        instr->dst.file = instr->src[0].file = INTEL_ARF,
        instr->dst.number = instr->src[0].number = INTEL_NOTIFICATION;
    if (intel_is_alu(instr)) {
        instr->saturate = rarely();
        instr->writes_accumulator = rarely();
        instr->condition = instr->opcode == INTEL_MATH || below(2) ? 0 : below(10);
        return;
    }
    instr->ends_thread = rarely();
    instr->indirect_descriptor = rarely();
    if (!instr->indirect_descriptor)
        instr->descriptor = (random_word() >> 3) & (instr->function == INTEL_URB ? ~7U : ~0U);
}

static IntelInstr random_native(IntelOpcode opcode)
{
    IntelInstr instr = {INTEL_HASWELL, opcode, .size = 1, .breakpoint = rarely()};
    if (opcode == INTEL_NOP)
        return instr;
    instr.function = intel_has_trait(&instr, INTEL_UNORDERED) ? below(16) : 0;
    instr.align16 = below(2);
    instr.size = below(2) ? 8 : 1 << below(6);
    instr.first_channel = below(2) * 4 * below(8);
    instr.flag = below(4);
    instr.predicate = below(2) ? 0 : below(INTEL_PREDICATE_COUNT);
    instr.invert = instr.predicate && below(2);
    instr.no_mask = rarely();
    instr.atomic = rarely();
    instr.switches_thread = rarely();
    instr.no_dependency_clear = rarely();
    instr.no_dependency_check = rarely();
    for (unsigned i = 0; i < intel_source_count(&instr); i++)
        instr.src[i] = (IntelOperand){INTEL_IMMEDIATE, .immediate = (below(2000) - 1000) * 8};
    if (!intel_is_branch(&instr))
        randomise_operands(&instr);
    return instr;
}

static bool random_compact(IntelOpcode opcode, IntelInstr *instr)
{
    uint32_t words[] = {(random_word() & 0xcfffff00) | intel_opcodes[opcode].codes[INTEL_HASWELL] |
                            1 << 29,
                        random_word()};
    return intel_decode_for(INTEL_HASWELL, (const uint8_t *)words, sizeof words, instr) &&
           intel_format(instr) < INTEL_FORMAT_SEND && intel_is_alu(instr);
}

IntelInstr haswell_random_instruction(void)
{
    IntelOpcode opcode;
    do
        opcode = 1 + below(INTEL_OPCODE_COUNT - 1);
    while (intel_opcodes[opcode].codes[INTEL_HASWELL] == INTEL_ABSENT);
    for (bool tries_compact = below(2) && opcode != INTEL_WAIT;;) {
        uint8_t bytes[INTEL_NATIVE_SIZE];
        IntelInstr instr;
        if (!tries_compact || !random_compact(opcode, &instr))
            instr = random_native(opcode);
        if (intel_encode(&instr, bytes) && !intel_check(&instr))
            return instr;
    }
}
