/* Builds single instructions. Callers pass any source in any place; here it is moved, where need
 * be, to a register file or a kind of constant that the encoding takes. */
#include "amd/select/selector.h"

MirInstr *begin_instr(Selector *s, AmdOpcode opcode)
{
    unsigned flags = amd_opcodes[opcode].flags;
    if (flags & AMD_WRITES_SCC)
        s->scc = 0;
    AmdFormat format = amd_opcodes[opcode].format;
    unsigned load = format < AMD_FORMAT_SMEM || !amd_opcodes[opcode].dst ? 0
                    : format <= AMD_FORMAT_DS                            ? MIR_IS_NEAR_LOAD
                                                                         : MIR_IS_FAR_LOAD;
    return mir_add_instr(s->mir, opcode,
                         load | (flags & AMD_READS_SCC ? MIR_READS_FLAG : 0) |
                             (flags & AMD_WRITES_SCC ? MIR_WRITES_FLAG : 0) |
                             (flags & AMD_WRITES_EXEC ? MIR_HAS_EFFECT | MIR_IS_FENCE : 0));
}

void add_raw_def(Selector *s, MirInstr *instr, AmdOperand reg)
{
    mir_add_operand(s->mir, instr, raw_unit(reg))->size = 1;
    instr->def_count++;
}

void add_raw_use(Selector *s, MirInstr *instr, AmdOperand reg)
{
    mir_add_operand(s->mir, instr, raw_unit(reg))->size = 1;
}

/* ---- Copies ---- */

Unit copy_to(Selector *s, MirFile file, Unit unit)
{
    AmdOpcode opcode = file == MIR_VECTOR        ? AMD_V_MOV_B32
                       : unit.kind == MIR_VECTOR ? AMD_V_READFIRSTLANE_B32
                                                 : AMD_S_MOV_B32;
    MirInstr *instr = begin_instr(s, opcode);
    MirTemp temp = mir_add_def(s->mir, instr, file, 1)->value;
    if (is_constant(unit)) {
        s->mir->temps.items[temp].is_constant = true;
        s->mir->temps.items[temp].constant = unit.value;
        unit.reg = amd_inline_constant(unit.value, AMD_TYPE_B32);
    }
    mir_add_use(s->mir, instr, &unit, 1);
    return temp_unit(file, temp);
}

Unit add_in_file(Selector *s, MirFile file, Unit unit, uint32_t addend)
{
    if (is_constant(unit)) {
        unit.value += addend;
        addend = 0;
    }
    if (unit.kind == file && !addend)
        return unit;
    if (unit.kind == MIR_RAW && !is_constant(unit))
        return copy_to(s, file, unit);

    /* The product's highest bits, as the low ones of a round float are all zero. */
    uint64_t hash = (uint32_t)((unit.value + addend) * 0x9e3779b1U);
    Recent *recent = &s->recent[hash * RECENT_COUNT >> 32];
    if (is_recent(s, recent->instr) && recent->result.kind == file &&
        recent->input_kind == unit.kind && recent->input == unit.value &&
        recent->addend == addend) {
        recent->instr = s->mir->instrs.count;
        return recent->result;
    }
    Unit result = !addend ? copy_to(s, file, unit)
                          : alu2(s, file == MIR_VECTOR ? AMD_V_ADD_NC_U32 : AMD_S_ADD_I32,
                                 constant(addend), from_unit(unit))
                                .lo;
    *recent = (Recent){result, unit.value, addend, s->mir->instrs.count, unit.kind};
    return result;
}

Unit in_file(Selector *s, MirFile file, Unit unit)
{
    return unit.kind == file ? unit : add_in_file(s, file, unit, 0);
}

/* A member of a tuple gets a copy of its own, which can be made in the right register. */
void gather(Selector *s, MirFile file, Unit *units, unsigned count)
{
    for (unsigned i = 0; i < count; i++)
        if (units[i].kind != file)
            units[i] = count == 1 ? in_file(s, file, units[i]) : copy_to(s, file, units[i]);
}

/* ---- Sources ---- */

/* The scalar values that one instruction reads: a vector one has few ports for them. */
typedef struct {
    Unit taken[3][2];
    unsigned count, limit;
    bool takes_literal, has_literal;
    uint32_t literal;
} ScalarPorts;

/* A pair counts apart from the register that it starts with. */
static bool take_port(ScalarPorts *ports, const Source *source, unsigned size)
{
    Unit high = size > 1 ? source->hi : (Unit){.value = UINT32_MAX};
    for (unsigned i = 0; i < ports->count; i++)
        if (same_unit(ports->taken[i][0], source->lo) && same_unit(ports->taken[i][1], high))
            return true;
    if (ports->count == ports->limit)
        return false;
    ports->taken[ports->count][0] = source->lo;
    ports->taken[ports->count++][1] = high;
    return true;
}

/* The literal that gives a constant of this type, if one does. */
static bool literal_for(uint64_t value, AmdType type, uint32_t *literal)
{
    *literal = (uint32_t)(type == AMD_TYPE_F64 ? value >> 32 : value);
    /* Manuals and assemblers disagree on how a 64-bit integer's literal is extended. */
    return type == AMD_TYPE_F64
               ? !(uint32_t)value
               : (type != AMD_TYPE_B64 && type != AMD_TYPE_I64) || value >> 31 == 0;
}

static bool encode_constant(Source *source, AmdType type, unsigned size, ScalarPorts *ports)
{
    uint64_t value = source->lo.value | (size > 1 ? (uint64_t)source->hi.value << 32 : 0);
    AmdOperand operand = amd_inline_constant(value, type);
    uint32_t literal = 0;
    if (operand == AMD_LITERAL) {
        bool modified = type == AMD_TYPE_F64 && (source->neg || source->abs);
        if (!ports->takes_literal || modified || !literal_for(value, type, &literal) ||
            (ports->has_literal && ports->literal != literal) ||
            !take_port(ports, &(Source){.lo = constant_unit(literal)}, 1))
            return false;
        ports->has_literal = true;
        ports->literal = literal;
    }
    source->lo = (Unit){.value = literal, .reg = operand, .kind = MIR_RAW};
    return true;
}

static void move_source(Selector *s, Source *source, unsigned size, MirFile file)
{
    Unit units[2] = {source->lo, source->hi};
    gather(s, file, units, size);
    source->lo = units[0];
    source->hi = units[1];
}

static bool is_all_constant(const Source *source, unsigned size)
{
    return is_constant(source->lo) && (size == 1 || is_constant(source->hi));
}

static bool is_physical(Unit unit)
{
    return unit.kind == MIR_RAW && !is_constant(unit);
}

static void make_scalar(Selector *s, Source *source, AmdType type, unsigned size,
                        ScalarPorts *ports)
{
    if (is_all_constant(source, size) && type != AMD_TYPE_MASK &&
        encode_constant(source, type, size, ports))
        return;
    if (!is_physical(source->lo))
        move_source(s, source, size, MIR_SCALAR);
    take_port(ports, source, size);
}

static void make_vector_source(Selector *s, Source *source, AmdType type, unsigned size,
                               ScalarPorts *ports)
{
    if (is_all_constant(source, size)) {
        if (encode_constant(source, type, size, ports))
            return;
        if (ports->count < ports->limit)
            move_source(s, source, size, MIR_SCALAR);
    } else if (size > 1 && !in_vgprs(*source) && !is_physical(source->lo)) {
        move_source(s, source, size, MIR_SCALAR);
    }
    bool scalar = !in_vgprs(*source) && !is_constant(source->lo);
    if (!scalar || !take_port(ports, source, size))
        move_source(s, source, size, MIR_VECTOR);
}

static unsigned port_limit(const Selector *s, const AmdOpcodeInfo *info, AmdOpcode opcode)
{
    if (amd_is_salu(info))
        return 3;
    bool shifts_64 =
        opcode == AMD_V_LSHLREV_B64 || opcode == AMD_V_LSHRREV_B64 || opcode == AMD_V_ASHRREV_I64;
    return (shifts_64 ? 1 : amd_limits_of(s->program)->constant_bus) -
           (info->flags & AMD_READS_VCC ? 1 : 0);
}

/* On gfx9 only the short encodings do, so it must be sure to get one. */
static bool takes_literal(const Selector *s, AmdOpcode opcode, const AluOptions *options,
                          const Source *sources, unsigned count)
{
    const AmdOpcodeInfo *info = &amd_opcodes[opcode];
    if (amd_is_salu(info) || amd_limits_of(s->program)->has_vop3_literal)
        return !(info->flags & AMD_MIXED) && !options->form;
    bool plain = !options->form && !options->fields.clamp &&
                 !(info->flags & (AMD_HAS_CARRY | AMD_SCALAR_DST));
    for (unsigned i = 0; i < count; i++)
        plain &= !sources[i].neg && !sources[i].abs;
    AmdFormat format = amd_format(s->program->isa, opcode);
    return plain &&
           (format == AMD_FORMAT_VOP1 ||
            (format == AMD_FORMAT_VOP2 && count == 2 &&
             (in_vgprs(sources[1]) || (in_vgprs(sources[0]) && amd_can_swap_sources(opcode)))));
}

static void make_legal(Selector *s, AmdOpcode opcode, const AluOptions *options, Source *sources,
                       unsigned count)
{
    const AmdOpcodeInfo *info = &amd_opcodes[opcode];
    ScalarPorts ports;
    ports.count = 0;
    ports.has_literal = false;
    ports.takes_literal = takes_literal(s, opcode, options, sources, count);
    ports.limit = port_limit(s, info, opcode);
    /* Backward, so that a mask, which has no choice, gets its port. */
    for (unsigned i = count; i--;) {
        AmdType type = info->src[i];
        unsigned size = amd_type_registers(s->program->isa, type);
        if (size == 1)
            sources[i].hi = constant_unit(0);
        if (amd_is_salu(info) || type == AMD_TYPE_MASK || (i && info->flags & AMD_SCALAR_SRCS))
            make_scalar(s, &sources[i], type, size, &ports);
        else if (size == 1 && sources[i].lo.kind == MIR_VECTOR)
            continue;
        else if (options->form & AMD_FORM_DPP || (!i && info->flags & AMD_VECTOR_SRC))
            move_source(s, &sources[i], size, MIR_VECTOR);
        else
            make_vector_source(s, &sources[i], type, size, &ports);
    }
}

/* A high half is an operand modifier where the opcode has one. Otherwise SDWA reaches it, as it
 * does any other part, or else it has to be shifted down. */
static void reach_parts(Selector *s, AmdOpcode opcode, Source *sources, unsigned count,
                        AluOptions *options)
{
    const AmdOpcodeInfo *info = &amd_opcodes[opcode];
    unsigned halves =
        info->format == AMD_FORMAT_VOP3P ? ~0U : amd_high_halves(s->program->isa, opcode);
    bool reached = true;
    for (unsigned i = 0; i < count; i++)
        reached &= !sources[i].part && (!sources[i].high_half || halves >> i & 1);
    if (reached)
        return;
    bool has_sdwa = amd_has_sdwa_form(s->program->isa, opcode);
    options->form = has_sdwa ? AMD_FORM_SDWA : 0;
    options->fields.parts.dst = has_sdwa && info->dst != AMD_TYPE_MASK ? AMD_PART_WHOLE : 0;
    for (unsigned i = 0; i < count; i++) {
        Source *source = &sources[i];
        if (has_sdwa)
            options->fields.parts.src[i] = source->part        ? source->part - 1
                                           : source->high_half ? AMD_PART_WORD1
                                                               : AMD_PART_WHOLE;
        else if (source->high_half)
            source->lo = shift_down(s, source->lo);
        source->high_half = false;
    }
}

/* ---- ALU instructions ---- */

Unit shift_down(Selector *s, Unit unit)
{
    return unit.kind == MIR_VECTOR ? alu2(s, AMD_V_LSHRREV_B32, constant(16), from_unit(unit)).lo
                                   : alu2(s, AMD_S_LSHR_B32, from_unit(unit), constant(16)).lo;
}

static inline MirOperand *add_source(Selector *s, MirInstr *instr, const Source *source,
                                     unsigned size)
{
    if (size == 1 || source->lo.kind == MIR_RAW)
        return mir_add_use(s->mir, instr, &source->lo, 1);
    return mir_add_use(s->mir, instr, (Unit[]){source->lo, source->hi}, size);
}

static inline Source add_result(Selector *s, MirInstr *instr, MirFile file, unsigned size)
{
    MirTemp first = mir_add_def(s->mir, instr, file, size)->value;
    return (Source){.lo = temp_unit(file, first),
                    .hi = size > 1 ? temp_unit(file, first + 1) : constant_unit(0)};
}

static Source add_defs(Selector *s, MirInstr *instr, const AluOptions *options)
{
    const AmdOpcodeInfo *info = &amd_opcodes[instr->opcode];
    Source result = constant(0);
    if (options->to_exec) {
        add_raw_def(s, instr, AMD_EXEC);
        instr->traits |= MIR_HAS_EFFECT | MIR_IS_FENCE;
    } else if (info->dst) {
        bool scalar = amd_is_salu(info) || info->flags & AMD_SCALAR_DST;
        result = add_result(s, instr, scalar ? MIR_SCALAR : MIR_VECTOR,
                            amd_type_registers(s->program->isa, info->dst));
    }
    if (options->carry || (info->flags & AMD_HAS_CARRY && !amd_limits_of(s->program)->has_null)) {
        Source carry = add_result(s, instr, MIR_SCALAR, s->mask_size);
        s->mir->temps.items[carry.lo.value].hint = AMD_VCC + 1;
        if (options->carry)
            *options->carry = carry;
    } else if (info->flags & AMD_HAS_CARRY) {
        add_raw_def(s, instr, AMD_NULL);
    }
    if (instr->opcode == AMD_V_MAD_U64_U32 &&
        s->program->processor->hazards & AMD_HAZARD_MAD64_OVERLAP)
        mir_operands(s->mir, instr)->flags |= MIR_EARLY;
    return result;
}

static void add_implied(Selector *s, MirInstr *instr, const Source *implied)
{
    if (amd_opcodes[instr->opcode].flags & AMD_READS_VCC) {
        MirOperand *mask = add_source(s, instr, implied, s->mask_size);
        mask->flags |= MIR_FIXED;
        mask->reg = AMD_VCC;
    } else {
        add_source(s, instr, implied, 1)->flags |= MIR_TIED;
        mir_operands(s->mir, instr)->flags |= MIR_TIED;
    }
}

static Source emit_any(Selector *s, AmdOpcode opcode, Source *sources, const AluOptions *options)
{
    const AmdOpcodeInfo *info = &amd_opcodes[opcode];
    unsigned count = (info->src[0] != 0) + (info->src[1] != 0) + (info->src[2] != 0);
    AluOptions with_parts;
    bool has_parts = false;
    for (unsigned i = 0; i < count; i++)
        has_parts |= sources[i].high_half || sources[i].part;
    if (has_parts) {
        with_parts = *options;
        options = &with_parts;
        reach_parts(s, opcode, sources, count, &with_parts);
    }
    make_legal(s, opcode, options, sources, count);

    MirInstr *instr = begin_instr(s, opcode);
    Source result = add_defs(s, instr, options);
    AmdFields fields = {.alu = options->fields};
    for (unsigned i = 0; i < count; i++) {
        add_source(s, instr, &sources[i], amd_type_registers(s->program->isa, info->src[i]));
        fields.alu.neg |= sources[i].neg << i;
        fields.alu.abs |= sources[i].abs << i;
        fields.alu.opsel |= sources[i].high_half << i;
    }
    if (options->implied)
        add_implied(s, instr, options->implied);
    instr->form = options->form;
    instr->fields = fields.all;
    return result;
}

/* Most instructions are plain, with few enough scalar sources to be legal as they stand. Returns 0
 * for any other. */
static inline MirTemp emit_plain(Selector *s, AmdOpcode opcode, const Source *sources)
{
    const AmdOpcodeInfo *info = &amd_opcodes[opcode];
    if (!info->plain_sources || info->flags & (AMD_MIXED | AMD_ACCUMULATES))
        return 0;
    Unit units[3];
    unsigned count = 0;
    unsigned negated = 0;
    unsigned absolute = 0;
    int ports = s->scalar_ports;
    bool takes_literal = s->takes_literals;
    for (; count < info->plain_sources; count++) {
        const Source *source = &sources[count];
        Unit *unit = &units[count];
        if (source->high_half || source->part)
            return 0;
        *unit = source->lo;
        negated |= source->neg << count;
        absolute |= source->abs << count;
        if (unit->kind == MIR_VECTOR)
            continue;
        if (is_constant(*unit)) {
            unit->reg = amd_inline_constant(unit->value, info->src[count]);
            if (unit->reg != AMD_LITERAL) {
                unit->value = 0;
                continue;
            }
            if (!takes_literal)
                return 0;
            takes_literal = false;
        }
        if (--ports < 0)
            return 0;
    }
    MirInstr instr = {.opcode = opcode};
    if (negated | absolute) {
        AmdFields fields = {.all = 0};
        fields.alu.neg = negated;
        fields.alu.abs = absolute;
        instr.fields = fields.all;
    }
    return mir_add_simple(s->mir, instr, MIR_VECTOR, units, count);
}

Source alu_with(Selector *s, AmdOpcode opcode, Source *sources, const AluOptions *options)
{
    MirTemp plain = options ? 0 : emit_plain(s, opcode, sources);
    static const AluOptions none;
    return plain ? from_unit(temp_unit(MIR_VECTOR, plain))
                 : emit_any(s, opcode, sources, options ? options : &none);
}
