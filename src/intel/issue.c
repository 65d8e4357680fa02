/* Turns templates into real instructions: one for each piece, with registers and legal regions. */
#include "intel/lower.h"

/* The byte at which an operand's channel lies. */
static inline uint32_t locate(const IntelProgram *program, const IntelOperand *operand,
                              const MirOperand *operands, unsigned channel, bool moves_on)
{
    uint32_t start;
    switch (operand->file) {
    case INTEL_VECTOR_TEMP: {
        uint32_t byte = (is_per_channel(*operand) ? 4 * channel : 0) + operand->offset;
        uint32_t number = operands[operand->number - 1].reg * intel_unit(program) -
                          (byte < 64 ? program->bank : 0);
        return number * INTEL_REGISTER_SIZE + byte % 64;
    }
    case INTEL_SCALAR_TEMP:
        return program->first_scalar * INTEL_REGISTER_SIZE + 4 * operands[operand->number - 1].reg +
               operand->offset;
    case INTEL_PREPARED: start = program->prepared[operand->number] + operand->offset; break;
    default: start = operand->number * INTEL_REGISTER_SIZE + operand->offset;
    }
    if (!channel || !moves_on)
        return start;
    if (channel >= 16 && operand->immediate)
        return start + operand->immediate + intel_element(operand, channel - 16);
    return start + intel_element(operand, channel);
}

typedef enum { AS_SOURCE, AS_ONE_OF_THREE, AS_STRIDE, AS_DESTINATION, AS_PAYLOAD } Role;

/* No row is wider than the instruction, or leaves its register. */
static inline void fit_region(IntelOperand *operand, unsigned size, Role role)
{
    unsigned stride = operand->horizontal;
    if (role >= AS_STRIDE) {
        unsigned least = operand->type == INTEL_HF ? 2 : 1; /* packed halves must be aligned */
        operand->vertical = operand->width = 0;
        operand->horizontal = role == AS_PAYLOAD ? 0 : role == AS_STRIDE || stride ? stride : least;
    } else if (size == 1 || (!stride && operand->width >= size)) {
        *operand = with_region(*operand, 0, 1, 0);
    } else if (stride && operand->vertical == operand->width * stride) {
        unsigned row = role == AS_ONE_OF_THREE ? 8 : INTEL_REGISTER_SIZE / type_size(operand->type);
        unsigned width = min_u32(min_u32(size, 8), row / stride);
        *operand = with_region(*operand, width * stride, width, stride);
    }
}

static void resolve(const IntelProgram *program, IntelOperand *operand, const MirOperand *operands,
                    const IntelInstr *instr, bool moves_on, Role role)
{
    if (operand->file == INTEL_RELOCATION || operand->file == INTEL_INDIRECT)
        return;
    if (operand->file != INTEL_ARF) {
        uint32_t byte = locate(program, operand, operands, instr->first_channel, moves_on);
        if (is_temporary(*operand) && !operand->width) {
            unsigned stride = operand->file == INTEL_VECTOR_TEMP ? 4 / type_size(operand->type) : 0;
            *operand = with_region(*operand, 8 * stride, stride ? 8 : 1, stride);
        }
        operand->file = INTEL_GRF;
        operand->number = byte / INTEL_REGISTER_SIZE;
        operand->offset = (int16_t)(byte % INTEL_REGISTER_SIZE);
        operand->immediate = 0;
    }
    fit_region(operand, instr->size, role);
}

/* Most operands are absent, immediate, one element of the payload, or a whole vector of dwords. */
static inline void resolve_all(const IntelProgram *program, IntelInstr *instr,
                               const MirOperand *operands, bool moves_on, const uint8_t roles[4])
{
    unsigned unit = intel_unit(program);
    unsigned step = instr->first_channel / 8 % 2 - (instr->first_channel < 16 ? program->bank : 0);
#pragma GCC unroll 4
    for (unsigned i = 0; i < 4; i++) {
        IntelOperand *operand = &instr->operands[i];
        Role role = roles[i];
        if (operand->file == INTEL_VECTOR_TEMP && type_size(operand->type) == 4 &&
            !operand->width && !operand->offset && instr->size >= 8 && role != AS_PAYLOAD) {
            operand->number = operands[operand->number - 1].reg * unit + step;
            operand->file = INTEL_GRF;
            operand->vertical = operand->width = role < AS_STRIDE ? 8 : 0;
            operand->horizontal = 1;
            operand->immediate = 0;
        } else if (operand->file == INTEL_GRF && !is_per_channel(*operand) && role <= AS_STRIDE &&
                   operand->offset < INTEL_REGISTER_SIZE) {
            operand->width = role != AS_STRIDE;
        } else if (!is_immediate(*operand) && is_given(*operand)) {
            resolve(program, operand, operands, instr, moves_on, role);
        }
    }
}

static bool is_dword(IntelType type)
{
    return type == INTEL_UD || type == INTEL_D;
}

/* Only some mixes of types have a compact form, and these changes alter no result. */
static inline void prefer_compact_types(IntelInstr *instr)
{
    IntelOperand *first = &instr->src[0];
    IntelOperand *second = &instr->src[1];
    if (!is_dword(instr->dst.type) || !is_dword(first->type))
        return;
    if (instr->opcode == INTEL_MOV && !instr->condition && !instr->saturate &&
        !is_modified(*first) && instr->dst.file == INTEL_GRF &&
        (first->file == INTEL_GRF || (is_immediate(*first) && !(first->immediate << 12))))
        instr->dst.type = first->type = INTEL_F;
    else if (instr->opcode == INTEL_SHL || instr->opcode == INTEL_ASR)
        second->type = is_dword(second->type) ? first->type : second->type;
    else if (instr->opcode == INTEL_CMP && first->type == INTEL_D && is_immediate(*second) &&
             second->type == INTEL_D && second->immediate + 0x8000 <= UINT16_MAX)
        *second = retyped(*second, INTEL_W);
}

/* Haswell's have their regions already, and each is one instruction. */
static void issue_whole(IntelProgram *program, const IntelInstr *template,
                        const MirOperand *operands)
{
    IntelInstr *instr = LIST_ADD(program->context, program->instrs);
    *instr = *template;
    for (IntelOperand *operand = instr->operands; operand < instr->operands + 4; operand++) {
        if (operand->file == INTEL_VECTOR_TEMP) {
            operand->file = INTEL_GRF;
            operand->number = operands[operand->number - 1].reg;
            operand->immediate = 0;
        }
    }
}

static void issue_pieces(IntelProgram *program, const IntelTemplate *template,
                         const MirOperand *operands)
{
    static const uint8_t roles[][4] = {
        [INTEL_FORMAT_UNARY] = {AS_DESTINATION},
        [INTEL_FORMAT_BINARY] = {AS_DESTINATION},
        [INTEL_FORMAT_TERNARY] = {AS_DESTINATION, AS_ONE_OF_THREE, AS_ONE_OF_THREE, AS_STRIDE},
        [INTEL_FORMAT_SEND] = {AS_PAYLOAD, AS_PAYLOAD, AS_PAYLOAD}};
    IntelFormat format =
        template->instr.opcode < INTEL_OPCODE_COUNT ? intel_format(&template->instr) : 0;
    unsigned piece = template->piece, first = 0;
    do {
        IntelInstr *instr = LIST_ADD(program->context, program->instrs);
        *instr = template->instr;
        if (piece) {
            instr->size = piece;
            instr->first_channel = first;
        }
        resolve_all(program, instr, operands, piece, roles[format]);
        prefer_compact_types(instr);
        first += piece;
    } while (piece && first < program->width);
}

inline void intel_issue(IntelProgram *program, const IntelTemplate *template,
                        const MirOperand *operands)
{
    if (program->generation == INTEL_HASWELL)
        issue_whole(program, &template->instr, operands);
    else
        issue_pieces(program, template, operands);
}

/* Allocation may have moved the boundary between the two payloads. */
static IntelTemplate split_as_allocated(const IntelProgram *program, IntelTemplate template,
                                        const MirOperand *operands)
{
    IntelInstr *send = &template.instr;
    const MirOperand *first = &operands[send->src[0].number - 1];
    send->src[1].number = send->src[0].number + first->size;
    intel_split_payload(send, first->size * intel_unit(program));
    return template;
}

void intel_issue_bundle(IntelProgram *program, const MirInstr *bundle)
{
    const MirOperand *operands = mir_operands(&program->mir, bundle);
    const IntelTemplate *template = intel_templates(program, bundle);
    for (uint32_t i = intel_template_count(bundle); i--; template ++) {
        if (bundle->traits & MIR_SPLITS_ANYWHERE &&
            (template->instr.opcode == INTEL_SEND || template->instr.opcode == INTEL_SENDC)) {
            IntelTemplate split = split_as_allocated(program, *template, operands);
            intel_issue(program, &split, operands);
        } else {
            intel_issue(program, template, operands);
        }
    }
}
