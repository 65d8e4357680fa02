/* The rules that one instruction must keep, beyond fitting its fields. */
#include "isa/intel/checker.h"
#include "isa/intel/outputs.h"
#include "isa/intel/sampler.h"

static const char *check_place(const IntelInstr *instr, const IntelOperand *operand)
{
    RULE(operand->file != INTEL_ARF || intel_arf_name(operand->number),
         "there is no such architecture register");
    RULE(operand->file != INTEL_INDIRECT || instr->opcode != INTEL_MATH,
         "math has no indirect operands");
    if (operand->file == INTEL_INDIRECT || intel_is_arf(operand, INTEL_NULL))
        return NULL;
    RULE(!operand->offset ||
             !(intel_is_arf(operand, INTEL_CHANNEL_ENABLE) || intel_is_arf(operand, INTEL_IP)),
         "the register has one element");
    RULE(operand->offset % size_of(operand) == 0, "an operand is not aligned to its type");
    unsigned reach = intel_element(operand, instr->size - 1);
    if (instr->align16)
        reach = operand == &instr->dst || operand->vertical ? 4 * (instr->size - 1) : 0;
    unsigned last = (operand->offset + reach) / INTEL_REGISTER_SIZE;
    RULE(last < 2, "an operand spans more than two registers");
    RULE(operand->file != INTEL_GRF || operand->number + last < INTEL_REGISTER_COUNT,
         "an operand reaches beyond r127");
    return NULL;
}

static const char *check_region(const IntelInstr *instr, const IntelOperand *source)
{
    unsigned width = source->width;
    RULE(width <= instr->size, "a region is wider than the instruction");
    if (source->vertical == INTEL_ROW_ADDRESSES) {
        RULE(source->file == INTEL_INDIRECT && source == instr->src,
             "only an indirect first source may have an address for each row");
        RULE(source->number + instr->size / width <= 16,
             "a source needs more addresses than a0 has");
        return NULL;
    }
    RULE(width < instr->size || !source->horizontal ||
             source->vertical == width * source->horizontal,
         "the vertical stride of a single row must be its width times its horizontal stride");
    RULE(width > 1 || !source->horizontal, "a region of width 1 needs a horizontal stride of 0");
    RULE(instr->size > 1 || !source->vertical, "one channel needs a vertical stride of 0");
    RULE(source->vertical || source->horizontal || width == 1,
         "a scalar region needs a width of 1");
    for (unsigned first = 0; width && first < instr->size && source->file == INTEL_GRF;
         first += width)
        RULE((source->offset + intel_element(source, first)) / INTEL_REGISTER_SIZE ==
                 (source->offset + intel_element(source, first + width - 1)) / INTEL_REGISTER_SIZE,
             "a row of a region crosses into the next register");
    return NULL;
}

static const char *check_immediate(const IntelInstr *instr, const IntelOperand *source)
{
    const IntelOperand *dst = &instr->dst;
    RULE(!is_modified(source), "an immediate takes no modifier");
    RULE(intel_format(instr) != INTEL_FORMAT_TERNARY || size_of(source) == 2,
         "with three sources, an immediate has 16 bits");
    RULE(source->type < INTEL_UV || instr->align16 ||
             (dst->offset % 16 == 0 && dst->horizontal * size_of(dst) >= size_of(source)),
         "a vector immediate needs a destination at a multiple of 16 bytes, as wide as its "
         "elements");
    return NULL;
}

static const char *check_source(const IntelInstr *instr, const IntelOperand *source)
{
    RULE(!intel_has_trait(instr, INTEL_FLOATS_ONLY) || is_float(source), "the opcode takes floats");
    RULE(!intel_has_trait(instr, INTEL_INTEGERS_ONLY) || !is_float(source),
         "the opcode takes integers");
    RULE(is_float(source) == is_float(instr->src), "the sources mix integers and floats");
    if (source->file == INTEL_IMMEDIATE)
        return check_immediate(instr, source);
    RULE(!intel_is_arf(source, INTEL_NULL), "a source is null");
    RULE(!intel_has_trait(instr, INTEL_UNMODIFIED) || !is_modified(source),
         "the opcode takes no source modifier");
    RULE(!intel_inverts(instr) || !source->absolute, "logic takes no (abs)");
    RULE(source == instr->src || size_of(source) > 1 || instr->opcode == INTEL_MAD ||
             instr->generation == INTEL_HASWELL,
         "only the first source may be bytes");
    RULES(check_place(instr, source));
    if (instr->align16)
        return NULL;
    if (intel_format(instr) != INTEL_FORMAT_TERNARY)
        return check_region(instr, source);
    RULE(!source->width || source->vertical >= source->horizontal,
         "the vertical stride is below the horizontal one");
    return NULL;
}

static const char *check_destination(const IntelInstr *instr)
{
    const IntelOperand *dst = &instr->dst, *source = instr->src;
    unsigned size = size_of(dst), channel = intel_execution_size(instr);
    RULE(dst->horizontal || instr->align16, "the destination has a stride of 0");
    RULE(instr->size * max_u32(size, channel) <= 2 * INTEL_REGISTER_SIZE,
         "the channels fill more than two registers");
    RULE(intel_format(instr) != INTEL_FORMAT_TERNARY || instr->align16 || dst->offset % 8 == 0,
         "with three sources, the destination starts at a multiple of 8 bytes");
    RULES(check_place(instr, dst));
    bool narrows_floats = dst->type == INTEL_HF && is_float(source);
    if ((instr->size == 1 && !narrows_floats) || instr->align16 ||
        (intel_is_arf(dst, INTEL_NULL) && instr->generation == INTEL_GEN12LP))
        return NULL;
    if (size == 1 && instr->opcode == INTEL_MOV && size_of(source) == 1 && !is_modified(source) &&
        !instr->saturate)
        return NULL;
    if (narrows_floats) {
        RULE(channel == 2 || dst->horizontal > 1 || (instr->size <= 8 && dst->offset % 16 == 0),
             "floats narrow to packed halves for 8 channels at most, at a multiple of 16 bytes");
        return NULL;
    }
    if ((dst->type == INTEL_HF) != (source->type == INTEL_HF) && is_float(dst) != is_float(source))
        channel = 4;
    RULE(size >= channel || dst->horizontal * size == channel,
         "a narrow destination must be strided as wide as the arithmetic");
    RULE(size >= channel || dst->file != INTEL_GRF || dst->offset % channel <= size,
         "a narrow destination must be aligned as the arithmetic");
    return NULL;
}

static const char *check_math(const IntelInstr *instr)
{
    bool divides = instr->function >= INTEL_DIVIDE;
    RULE(divides || instr->function < INTEL_FLOAT_DIVIDE || instr->generation == INTEL_HASWELL,
         "there is no such function");
    RULE(divides || (is_float(instr->src) && is_float(&instr->dst)), "the function takes floats");
    for (unsigned i = 0; i < 2 && divides; i++)
        RULE(instr->src[i].type == instr->dst.type && size_of(&instr->dst) == 4 &&
                 !is_float(&instr->dst) && !is_modified(&instr->src[i]),
             "division takes unmodified dwords of one type");
    RULE(!divides || instr->size <= 8, "division has 8 channels at most");
    return NULL;
}

static const char *check_opcode(const IntelInstr *instr)
{
    switch (instr->opcode) {
    case INTEL_CMP:
    case INTEL_CMPN: RULE(instr->condition, "a comparison needs a condition"); break;
    case INTEL_CSEL:
        RULE(instr->condition && !instr->predicate, "csel needs a condition and no predicate");
        break;
    case INTEL_SEL:
        RULE(!instr->condition != !instr->predicate, "sel needs either a condition or a predicate");
        break;
    case INTEL_MUL:
        RULE(is_float(instr->src) || size_of(&instr->src[1]) < 4 ||
                 instr->generation == INTEL_HASWELL,
             "the second factor of an integer product has 16 bits at most");
        RULE(is_float(instr->src) == is_float(&instr->dst), "a product does not convert");
        break;
    case INTEL_MATH: return check_math(instr);
    default: break;
    }
    return NULL;
}

static const char *check_alu(const IntelInstr *instr)
{
    RULE(!instr->condition || intel_condition_name(instr->condition), "there is no such condition");
    RULE(!instr->condition || !intel_has_trait(instr, INTEL_FLAGLESS),
         "the opcode takes no condition");
    RULE(!instr->saturate || !intel_has_trait(instr, INTEL_UNSATURATED),
         "the opcode does not saturate");
    for (unsigned i = 0; i < intel_source_count(instr); i++)
        RULES(check_source(instr, &instr->src[i]));
    RULES(check_destination(instr));
    return check_opcode(instr);
}

const char *intel_check_payloads(const IntelInstr *instr, IntelLengths lengths)
{
    const IntelOperand *dst = &instr->dst, *first = &instr->src[0], *second = &instr->src[1];
    RULE(lengths.first, "a message is empty");
    RULE(!lengths.second || second->file == INTEL_GRF,
         "the second payload is null, but has a length");
    RULE(first->number + lengths.first <= INTEL_REGISTER_COUNT &&
             second->number + lengths.second <= INTEL_REGISTER_COUNT &&
             dst->number + lengths.response <= INTEL_REGISTER_COUNT,
         "a payload or a response reaches beyond r127");
    RULE(!lengths.second || first->number + lengths.first <= second->number ||
             second->number + lengths.second <= first->number,
         "the two payloads overlap");
    RULE(!instr->ends_thread || !lengths.response, "the message that ends a thread has a response");
    return NULL;
}

static const char *check_send(const IntelInstr *instr)
{
    const IntelOperand *second = &instr->src[1];
    RULE(instr->src[0].file == INTEL_GRF && (second->file == INTEL_GRF || !second->number) &&
             (instr->dst.file == INTEL_GRF || intel_is_arf(&instr->dst, INTEL_NULL)),
         "a message uses an architecture register");
    if (instr->generation == INTEL_HASWELL && !instr->align16)
        RULES(check_region(instr, instr->src));
    RULE(!instr->ends_thread ||
             (instr->src[0].number >= INTEL_FIRST_END_REGISTER &&
              (second->file != INTEL_GRF || second->number >= INTEL_FIRST_END_REGISTER)),
         "the payload that ends a thread must lie in r112 to r127");
    if (instr->indirect_descriptor || instr->indirect_extended)
        return NULL;
    IntelLengths lengths = intel_lengths(instr->descriptor, instr->extended);
    const char *broken = intel_check_payloads(instr, lengths);
    if (broken || instr->generation != INTEL_GEN12LP)
        return broken;
    if (instr->function != INTEL_SAMPLER)
        return intel_check_output(instr);
    return intel_read_sampler_descriptor(instr->descriptor, lengths.first + lengths.second,
                                         &(IntelSamplerMessage){0});
}

static const char *check_branch(const IntelInstr *instr)
{
    const IntelOperand *target = instr->src,
                       *link = instr->opcode == INTEL_CALL ? &instr->dst : target;
    bool may_be_indirect =
        instr->opcode == INTEL_JMPI || instr->opcode == INTEL_CALL || instr->opcode == INTEL_RET;
    RULE(target->file == INTEL_IMMEDIATE ||
             (may_be_indirect && target->file == INTEL_GRF &&
              target->number < INTEL_REGISTER_COUNT && target->offset % 4 == 0),
         "the branch cannot take its target from there");
    RULE(target->immediate % INTEL_COMPACT_SIZE == 0 &&
             instr->src[1].immediate % INTEL_COMPACT_SIZE == 0,
         "a branch's distance is not a multiple of 8 bytes");
    if (instr->opcode == INTEL_CALL || instr->opcode == INTEL_RET)
        RULE(link->file == INTEL_GRF && link->number < INTEL_REGISTER_COUNT &&
                 link->offset % 8 == 0,
             "a return address needs an aligned pair of dwords");
    RULE(!instr->predicate || (instr->opcode != INTEL_ELSE && instr->opcode != INTEL_ENDIF),
         "else and endif take no predicate");
    RULE(!instr->branch_control || instr->opcode == INTEL_IF || instr->opcode == INTEL_ELSE ||
             instr->opcode == INTEL_GOTO,
         "only if, else and goto have a branch control");
    return NULL;
}

static const char *check_common(const IntelInstr *instr)
{
    bool is_unordered = intel_has_trait(instr, INTEL_UNORDERED);
    RULE(instr->opcode != INTEL_ILLEGAL, "the instruction is illegal");
    RULE(instr->first_channel % instr->size == 0,
         "the first channel is not a multiple of the size");
    RULE(instr->predicate < INTEL_PREDICATE_COUNT, "there is no such predicate");
    RULE(!(instr->predicate || instr->condition) ||
             instr->flag % 2 * 16 + instr->first_channel + instr->size <= 32,
         "the channels reach beyond the flag register");
    RULE(!(is_unordered || instr->opcode == INTEL_SYNC) || intel_function_name(instr),
         "there is no such function");
    if (intel_is_alu(instr))
        return check_alu(instr);
    if (intel_is_branch(instr))
        return check_branch(instr);
    return intel_format(instr) == INTEL_FORMAT_SEND ? check_send(instr) : NULL;
}

const char *intel_check(const IntelInstr *instr)
{
    bool is_unordered = intel_has_trait(instr, INTEL_UNORDERED);
    RULES(check_common(instr));
    if (instr->generation == INTEL_HASWELL)
        return intel_check_haswell(instr);
    RULE(is_unordered || instr->token_use != INTEL_SET_TOKEN, "only send and math set a token");
    RULE(!is_unordered || instr->ends_thread || instr->token_use == INTEL_SET_TOKEN,
         "send and math must set a token");
    return NULL;
}
