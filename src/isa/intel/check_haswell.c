/* The rules that Haswell adds: Align16, operands of two registers, and the accumulator. */
#include "isa/intel/checker.h"

static bool is_accumulator(const IntelOperand *operand)
{
    return intel_is_arf(operand, INTEL_ACCUMULATOR);
}

static const char *check_align16(const IntelInstr *instr)
{
    RULE(size_of(&instr->dst) == 4, "Align16 computes in dwords");
    RULE(instr->dst.offset % 16 == 0 || instr->size == 1,
         "in Align16, a destination starts at a multiple of 16 bytes");
    for (const IntelOperand *source = instr->src; source < instr->src + intel_source_count(instr);
         source++) {
        if (source->file == INTEL_IMMEDIATE) {
            RULE(source->type != INTEL_V && source->type != INTEL_UV,
                 "Align16 has no vectors of integers");
            continue;
        }
        RULE(size_of(source) == 4, "Align16 computes in dwords");
        RULE(!source->vertical || source->vertical == 4, "in Align16, a vertical stride is 0 or 4");
        RULE(source->offset % 16 == 0 || !source->vertical,
             "in Align16, a vector starts at a multiple of 16 bytes");
        RULE(source->swizzle == INTEL_XYZW ||
                 !(is_accumulator(source) || instr->opcode == INTEL_MAC),
             "the accumulator takes no swizzle");
    }
    return NULL;
}

/* How many channels lie in the first `unit` bytes of the operand's first register. */
static unsigned count_below(const IntelInstr *instr, const IntelOperand *operand, unsigned unit)
{
    unsigned count = 0;
    for (unsigned channel = 0; channel < instr->size; channel++)
        count +=
            (operand->offset & (INTEL_REGISTER_SIZE - 1)) + intel_element(operand, channel) < unit;
    return count;
}

/* An instruction with an operand of two registers runs as two halves. */
static const char *check_halves(const IntelInstr *instr, const IntelOperand *source)
{
    const IntelOperand *dst = &instr->dst;
    unsigned size = instr->size, half = size / 2;
    unsigned written = count_below(instr, dst, INTEL_REGISTER_SIZE),
             read = count_below(instr, source, INTEL_REGISTER_SIZE);
    RULE(source->file != INTEL_IMMEDIATE || source->type < INTEL_UV ||
             dst->horizontal * size_of(dst) == size_of(source),
         "a vector immediate needs a destination as wide as its elements");
    RULE(size_of(dst) != 2 || dst->offset % intel_execution_size(instr) == 0,
         "a narrow destination must be aligned as the arithmetic");
    RULE(written == size || written == half, "a destination must lie evenly in its two registers");
    if (source->file == INTEL_IMMEDIATE || source->vertical == INTEL_ROW_ADDRESSES)
        return NULL;
    RULE(intel_element(source, source->width - 1) < INTEL_REGISTER_SIZE,
         "a row of a region is longer than a register");
    if (written == size) {
        unsigned low = count_below(instr, dst, 16);
        RULE(read == size || low == 0 || low == half || low == size,
             "from two registers, a destination must lie evenly in the halves of its own, or in "
             "one");
    } else if (read == size) {
        bool widens = size_of(source) == 2 && source->horizontal == 1 &&
                      source->vertical == source->width && size_of(dst) == 4 &&
                      dst->horizontal == 1 && source == instr->src;
        RULE(widens || !(source->vertical || source->horizontal),
             "a destination of two registers needs a source of two, a scalar, or packed words");
    } else {
        RULE(read == half && intel_element(source, half) == INTEL_REGISTER_SIZE &&
                 intel_element(source, half - 1) + source->offset < INTEL_REGISTER_SIZE,
             "the two halves of a source must lie alike in their registers");
    }
    return NULL;
}

static const char *check_accumulator(const IntelInstr *instr)
{
    bool reads = is_accumulator(instr->src),
         writes = is_accumulator(&instr->dst) || instr->writes_accumulator;
    RULE(!reads || !intel_has_trait(instr, INTEL_LOGIC) || !is_modified(instr->src),
         "logic does not modify the accumulator");
    RULE(!reads || !intel_has_trait(instr, INTEL_DOT), "the opcode cannot read the accumulator");
    RULE(!(reads || writes) || is_float(&instr->dst) ||
             instr->size * size_of(&instr->dst) <= INTEL_REGISTER_SIZE,
         "integers have one accumulator");
    switch (instr->opcode) {
    case INTEL_MACH:
    case INTEL_ADDC:
    case INTEL_SUBB:
        RULE(instr->writes_accumulator && !is_accumulator(&instr->dst),
             "the opcode needs AccWrEn, and another destination");
        RULE(!reads || instr->opcode != INTEL_MACH, "the opcode cannot read the accumulator");
        break;
    case INTEL_MUL:
    case INTEL_MAC:
    case INTEL_LINE:
    case INTEL_PLN: RULE(!reads, "the opcode cannot read the accumulator"); break;
    case INTEL_CMP:
    case INTEL_CMPN:
    case INTEL_LZD:
    case INTEL_SHL: RULE(!writes, "the opcode cannot write the accumulator"); break;
    case INTEL_MOV:
        RULE(!reads || !is_accumulator(&instr->dst),
             "a move cannot both read and write the accumulator");
        break;
    case INTEL_MATH:
    case INTEL_RNDU ... INTEL_RNDZ:
    case INTEL_FBH ... INTEL_BFI2:
    case INTEL_F32TO16:
    case INTEL_F16TO32: RULE(!reads && !writes, "the opcode has no accumulator"); break;
    default: break;
    }
    return NULL;
}

static const char *check_opcode(const IntelInstr *instr)
{
    const IntelOperand *dst = &instr->dst, *first = &instr->src[0], *second = &instr->src[1];
    RULE(!intel_has_trait(instr, INTEL_DOT) || instr->size >= 4,
         "a dot product needs four channels");
    RULE(!intel_has_trait(instr, INTEL_LOGIC) || instr->condition < INTEL_OVERFLOW,
         "logic neither overflows nor is unordered");
    RULE(intel_source_count(instr) < 2 || second->file != INTEL_ARF,
         "only the first source may be an architecture register");
    switch (instr->opcode) {
    case INTEL_CMP:
    case INTEL_CMPN:
        RULE(dst->file != INTEL_ARF || intel_is_arf(dst, INTEL_NULL),
             "a comparison writes a general register or null");
        RULE(!intel_is_arf(dst, INTEL_NULL) || instr->switches_thread,
             "a comparison into null needs Switch");
        break;
    case INTEL_MUL:
        RULE(size_of(first) >= size_of(second) || size_of(second) < 4,
             "the narrower factor comes second");
        RULE(is_float(first) || size_of(first) < 4 || !(instr->condition || instr->saturate),
             "a product of dwords takes no condition and does not saturate");
        break;
    case INTEL_MATH:
        RULE(dst->file == INTEL_GRF && first->file == INTEL_GRF &&
                 (intel_source_count(instr) == 1 || second->file == INTEL_GRF),
             "math takes general registers");
        break;
    case INTEL_F32TO16:
        RULE(!is_float(dst) && (instr->align16 || size_of(dst) == 2),
             "a half is written as a word");
        break;
    case INTEL_F16TO32:
        RULE(is_float(dst) && (instr->align16 || size_of(first) == 2),
             "a half is read as a word, into a float");
        break;
    case INTEL_WAIT:
        RULE(instr->size == 1 && !instr->predicate, "a wait has one channel and no predicate");
        break;
    case INTEL_MAD: RULE(is_float(first) && is_float(dst), "mad takes floats"); break;
    case INTEL_MAC:
        RULE(is_float(first) || max_u32(size_of(first), size_of(second)) < 4,
             "mac takes no dwords");
        break;
    case INTEL_SEL: RULE(is_float(first) == is_float(dst), "sel does not convert"); break;
    case INTEL_BFI2: RULE(dst->type == first->type, "bfi2 does not convert"); break;
    default: break;
    }
    return NULL;
}

const char *intel_check_haswell(const IntelInstr *instr)
{
    bool controls_dependency = instr->no_dependency_clear || instr->no_dependency_check;
    RULE(!instr->atomic || !instr->switches_thread, "Atomic and Switch exclude each other");
    RULE(!instr->align16 || instr->predicate <= INTEL_ALL_4, "there is no such predicate");
    RULE(!controls_dependency ||
             (intel_is_alu(instr) && instr->opcode != INTEL_MATH && !instr->predicate),
         "dependency control is for plain arithmetic without a predicate");
    RULE(instr->size < 32 || !instr->condition, "32 channels take no condition");
    if (intel_is_branch(instr) || intel_format(instr) == INTEL_FORMAT_BARE)
        return NULL;
    RULE(!instr->align16 || instr->dst.write_mask, "the write mask is empty");
    if (!intel_is_alu(instr)) {
        RULE(!instr->saturate && !instr->writes_accumulator,
             "a send neither saturates nor writes the accumulator");
        RULE(instr->indirect_descriptor || instr->function != INTEL_URB ||
                 bit_field(instr->descriptor, 19, 1),
             "a message to the URB needs a header");
        return NULL;
    }
    if (instr->align16)
        RULES(check_align16(instr));
    for (unsigned i = 0; i < intel_source_count(instr) && !instr->align16; i++)
        RULES(check_halves(instr, &instr->src[i]));
    RULES(check_accumulator(instr));
    return check_opcode(instr);
}
