/* Loads and stores. */
#include "amd/select/memory.h"

enum { SCALAR_OFFSET_LIMIT = 1 << 20 };
enum { PAIR_OFFSET_LIMIT = 256, MAX_WORDS = 2 * IR_MAX_COMPONENTS };

// clang-format off
#define ON_EACH_PATH(name, lds) \
    {AMD_BUFFER_##name, AMD_GLOBAL_##name, AMD_SCRATCH_##name, AMD_DS_##lds}
#define TRANSFER(load, store) \
    {ON_EACH_PATH(LOAD_##load, LOAD_##load), ON_EACH_PATH(STORE_##store, STORE_##store)}
// clang-format on

/* By bytes, whether it stores, and path. */
static const uint16_t transfers[17][2][4] = {
    [1] = TRANSFER(U8, B8),   [2] = TRANSFER(U16, B16),  [4] = TRANSFER(B32, B32),
    [8] = TRANSFER(B64, B64), [12] = TRANSFER(B96, B96), [16] = TRANSFER(B128, B128),
};

static void take_results(const MirOperand *def, Unit *words)
{
    for (unsigned i = 0; i < def->size; i++)
        words[i] = temp_unit(def->kind, def[i].value);
}

uint32_t offset_limit(const Selector *s, Path path)
{
    return (uint32_t)amd_offset_range(s->program->isa, transfers[4][false][path]).highest + 1;
}

/* The scalar cache sees no stores, and reads whole words. */
bool suits_scalar_unit(const IrInstr *instr)
{
    return instr->op == IR_LOAD && instr->access.flags == IR_ACCESS_READ_ONLY &&
           !(instr->flags & IR_DIVERGENT) && instr->access.align >= 4 &&
           (instr->bits >= 32 || instr->access.space != IR_SPACE_BUFFER);
}

static unsigned access_traits(const IrInstr *instr, Path path)
{
    unsigned reads = path == VIA_LDS ? MIR_READS_SHARED : MIR_READS_GLOBAL;
    unsigned writes = path == VIA_LDS ? MIR_WRITES_SHARED : MIR_WRITES_GLOBAL;
    if (instr->op != IR_LOAD || instr->access.flags & IR_ACCESS_VOLATILE)
        return MIR_HAS_EFFECT | writes;
    return instr->access.flags & IR_ACCESS_READ_ONLY ? 0 : reads;
}

void emit_transfer(Selector *s, const IrInstr *access, Place *place, Transfer transfer)
{
    Unit address[2] = {place->address.lo, place->address.hi};
    unsigned address_size = place->path == VIA_GLOBAL && !place->base_size ? 2 : 1;
    bool optional = place->path == VIA_BUFFER ||
                    (place->path == VIA_SCRATCH && s->program->isa.generation > AMD_GFX9);
    if (optional && is_constant(address[0]) && !address[0].value)
        address[0] = raw_unit(AMD_NO_OPERAND);
    else
        gather(s, MIR_VECTOR, address, address_size);
    gather(s, MIR_SCALAR, place->base, place->base_size);
    gather(s, MIR_VECTOR, transfer.data, transfer.data_size + transfer.second_data_size);
    transfer.fields.offen = place->path == VIA_BUFFER && address[0].kind != MIR_RAW;

    /* A buffer atomic returns in the first of its data registers. */
    bool tied = place->path == VIA_BUFFER && transfer.data_size && transfer.result_size;
    MirInstr *instr = begin_instr(s, transfer.opcode);
    instr->traits |= access_traits(access, place->path);
    instr->fields = (AmdFields){.memory = transfer.fields}.all;
    if (transfer.result_size) {
        MirOperand *def = mir_add_def(s->mir, instr, MIR_VECTOR, transfer.result_size);
        def->flags = tied ? MIR_TIED : 0;
        take_results(def, transfer.results);
    }
    mir_add_use(s->mir, instr, address, address_size);
    add_data(s, instr, transfer.data, transfer.data_size, tied);
    if (transfer.second_data_size)
        mir_add_use(s->mir, instr, transfer.data + transfer.data_size, transfer.second_data_size);
    if (place->base_size)
        mir_add_use(s->mir, instr, place->base, place->base_size);
    if (place->path == VIA_BUFFER)
        add_raw_use(s, instr, AMD_INLINE_ZERO);
    if (transfer.data_size && place->path != VIA_SCRATCH)
        keep_from_helpers(s, instr);
}

/* LDS wants an access aligned to its size, but can take two halves from separate offsets. */
static unsigned lds_bytes(unsigned wanted, unsigned align, bool *paired)
{
    unsigned whole = wanted >= 12 && align >= 16 ? wanted : min_u32(wanted, min_u32(align, 8));
    *paired = whole >= 4 && 2 * whole <= wanted;
    return *paired ? 2 * whole : whole;
}

/* Moves as many of `wanted` bytes as one instruction can, and returns how many. */
static unsigned transfer_part(Selector *s, const IrInstr *instr, Place place, unsigned align,
                              unsigned wanted, Unit *words)
{
    static const uint16_t pairs[2][2] = {{AMD_DS_LOAD_2ADDR_B32, AMD_DS_STORE_2ADDR_B32},
                                         {AMD_DS_LOAD_2ADDR_B64, AMD_DS_STORE_2ADDR_B64}};
    bool stores = instr->op == IR_STORE;
    bool paired = false;
    unsigned bytes = min_u32(wanted, 16);
    uint32_t limit = offset_limit(s, place.path);
    if (place.path == VIA_LDS) {
        bytes = lds_bytes(bytes, align, &paired);
        limit = paired ? PAIR_OFFSET_LIMIT / 2 * (bytes / 2) : limit;
    }
    if (paired && place.offset % (bytes / 2))
        limit = 1;
    if (!paired || place.offset >= 2 * limit - bytes || limit == 1)
        fit_offset(s, instr, &place, MIR_VECTOR, limit);

    unsigned size = divide_up(bytes, 4);
    Transfer transfer = {.opcode = transfers[bytes][stores][place.path],
                         .fields.offset = (int32_t)place.offset};
    if (paired) {
        uint32_t first = place.offset / (bytes / 2);
        transfer.opcode = pairs[bytes == 16][stores];
        transfer.fields.offset = (int32_t)(first | (first + 1) << 8);
    }
    if (stores) {
        transfer.data = words;
        transfer.second_data_size = paired ? size / 2 : 0;
        transfer.data_size = size - transfer.second_data_size;
    } else {
        transfer.results = words;
        transfer.result_size = size;
    }
    transfer.fields.glc =
        place.path <= VIA_GLOBAL && instr->access.flags & (IR_ACCESS_COHERENT | IR_ACCESS_VOLATILE);
    emit_transfer(s, instr, &place, transfer);
    if (place.path == VIA_LDS && bytes == 4 && !(instr->access.flags & IR_ACCESS_VOLATILE) &&
        !s->shader->switches->off[SWITCH_LDS_PAIRS])
        pair_lds_word(s);
    return bytes;
}

static void transfer_all(Selector *s, const IrInstr *instr, Place place, Unit *words)
{
    unsigned bytes = instr->bits / 8U * instr->components;
    for (unsigned done = 0; done < bytes;) {
        unsigned align = 1U << lowest_bit(instr->access.align | done);
        unsigned moved = transfer_part(s, instr, place, align, bytes - done, words + done / 4);
        place.offset += moved;
        done += moved;
    }
}

void make_load_signed(MirInstr *load)
{
    static const uint16_t signed_loads[2][4] = {ON_EACH_PATH(LOAD_I8, LOAD_I8),
                                                ON_EACH_PATH(LOAD_I16, LOAD_I16)};
    unsigned bytes = amd_opcodes[load->opcode].bytes;
    for (Path path = VIA_BUFFER; path <= VIA_LDS; path++)
        if (load->opcode == transfers[bytes][false][path])
            load->opcode = signed_loads[bytes - 1][path];
}

static void load_push_constant(Selector *s, const IrInstr *instr, uint32_t offset, Unit *words)
{
    const AmdArguments *arguments = &s->program->arguments;
    unsigned count = unit_count(s, instr->bits, instr->components);
    if (offset < arguments->push || (uint64_t)offset / 4 + count > arguments->explicit_size / 4) {
        for (unsigned i = 0; i < count; i++)
            words[i] = constant_unit(0);
        return;
    }
    get_arguments(s, offset & ~3U, words, count);
    if (offset % 4)
        words[0] = alu2(s, AMD_S_LSHR_B32, from_unit(words[0]), constant(offset % 4 * 8)).lo;
}

static void select_load(Selector *s, const IrInstr *instr, Place place)
{
    Unit words[MAX_WORDS];
    if (instr->access.space == IR_SPACE_PUSH && is_constant(place.address.lo)) {
        load_push_constant(s, instr, place.offset, words);
    } else if (place.base_size && suits_scalar_unit(instr)) {
        fit_offset(s, instr, &place, MIR_SCALAR, SCALAR_OFFSET_LIMIT / 2);
        scalar_load(s, place.base, place.base_size, place.address.lo, place.offset, words,
                    unit_count(s, instr->bits, instr->components));
    } else {
        transfer_all(s, instr, place, words);
        s->values[s->id].is_zero_extended = instr->bits < 32;
        s->values[s->id].instr = instr->bits < 32 ? s->mir->instrs.count : 0;
    }
    set_units(s, s->id, words);
}

void select_memory(Selector *s, const IrInstr *instr)
{
    Place place = find_place(s, instr);
    if (instr->op == IR_LOAD) {
        select_load(s, instr, place);
    } else if (instr->op == IR_STORE) {
        Unit words[8];
        get_vector(s, instr->src[2], instr->components, words);
        transfer_all(s, instr, place, words);
    } else {
        select_atomic(s, instr, place);
    }
}
