/* Finds the descriptor in a slot: among the arguments, or in a table that one of them names. */
#include "amd/select/inputs.h"

#include "ir/known.h"

/* Channels x, y, z, w as they are; a format of 32-bit floats, since no format would disable the
 * buffer; and on RDNA, bounds checked on the raw offset. */
Unit raw_buffer_word(Selector *s)
{
    enum { CHANNELS = 4 | 5 << 3 | 6 << 6 | 7 << 9, RDNA_RAW = 22 << 12 | 3 << 28 };
    static const uint32_t words[AMD_GENERATION_COUNT] = {
        [AMD_GFX9] = 7 << 12 | 4 << 15,
        [AMD_GFX10_3] = RDNA_RAW | 1 << 24, /* the resource level */
        [AMD_GFX11] = RDNA_RAW,
        [AMD_GFX12] = RDNA_RAW,
    };
    return copy_to(s, MIR_SCALAR, constant_unit(CHANNELS | words[s->program->isa.generation]));
}

/* Any slot: one of the arguments, or one of a table that an argument names. Past the table's end,
 * the bounds-checked load gives zeros: an empty buffer or image. */
static void load_any_slots(Selector *s, Source slot, Unit *words, unsigned count)
{
    Source table = scalar_op(s, AMD_S_LSHR_B32, slot, IR_TABLE_SHIFT);
    Source offset = scalar_op(s, AMD_S_AND_B32, slot, low_mask(IR_TABLE_SHIFT));
    Source argument = scalar_op(s, AMD_S_SUB_I32, table, 1);
    argument = scalar_op(s, AMD_S_MIN_U32, argument, s->shader->slot_count - 1);

    Unit holder[BUFFER_WORDS];
    scalar_load(s, s->arguments, 2, scalar_op(s, AMD_S_LSHL_B32, argument, 4).lo, 0, holder,
                BUFFER_WORDS);
    Unit block[] = {s->arguments[0], s->arguments[1], constant_unit(s->program->arguments.push)};
    scalar_op(s, AMD_S_CMP_EQ_U32, table, 0);
    for (unsigned i = 0; i <= SIZE_WORD; i++)
        holder[i] = alu2(s, AMD_S_CSELECT_B32, from_unit(block[i]), from_unit(holder[i])).lo;
    scalar_load(s, holder, BUFFER_WORDS, scalar_op(s, AMD_S_LSHL_B32, offset, 4).lo, 0, words,
                count);
}

static bool has_tables(const IrShader *shader)
{
    for (uint32_t i = 0; i < shader->bindings.count; i++)
        if (!shader->bindings.items[i].count)
            return true;
    return false;
}

typedef struct {
    uint64_t least, most;
} Range;

/* A slot is usually a constant plus a bounded index, which may have come from one lane. */
static Range range_of(const Selector *s, IrRef ref, unsigned depth)
{
    const IrInstr *def = definition(s, ref);
    if (ir_is_constant(ref))
        return (Range){def->constant, def->constant};
    Range range = {0, ir_known_of(def).max};
    if (def->op == IR_VEC)
        return range_of(s, def->src[ref & 3], depth);
    if (depth && (def->op == IR_READ_FIRST || def->op == IR_SHUFFLE))
        return range_of(s, def->src[0], depth - 1);
    if (depth && def->op == IR_IADD) {
        Range x = range_of(s, def->src[0], depth - 1);
        Range y = range_of(s, def->src[1], depth - 1);
        return x.most + y.most <= UINT32_MAX ? (Range){x.least + y.least, x.most + y.most} : range;
    }
    return def->op == IR_OR && ir_is_constant(def->src[1])
               ? (Range){constant_value(s, def->src[1]), range.most}
               : range;
}

static void get_buffer(Selector *s, uint32_t slot, Unit descriptor[BUFFER_WORDS])
{
    get_arguments(s, slot * IR_SLOT_BYTES, descriptor, BUFFER_WORDS);
    if (!is_preloaded(s, slot * IR_SLOT_BYTES, BUFFER_WORDS))
        descriptor[BUFFER_WORDS - 1] = raw_buffer_word(s);
}

static void load_table_slots(Selector *s, uint32_t table, Source slot, Unit *words, unsigned count)
{
    enum { NEAR_SLOTS = 1 << 14 }; /* whose offsets fit the instruction */
    Unit holder[BUFFER_WORDS];
    get_arguments(s, table * IR_SLOT_BYTES, holder, BUFFER_WORDS);
    uint32_t mask = low_mask(IR_TABLE_SHIFT);
    if (is_constant(slot.lo) && (slot.lo.value & mask) < NEAR_SLOTS) {
        scalar_load(s, holder, BUFFER_WORDS, constant_unit(0),
                    (slot.lo.value & mask) * IR_SLOT_BYTES, words, count);
        return;
    }
    Source offset = is_constant(slot.lo)
                        ? constant((uint64_t)(slot.lo.value & mask) * IR_SLOT_BYTES)
                        : scalar_op(s, AMD_S_LSHL_B32, scalar_op(s, AMD_S_AND_B32, slot, mask), 4);
    scalar_load(s, holder, BUFFER_WORDS, offset.lo, 0, words, count);
}

void load_slots(Selector *s, IrRef ref, Unit *words, unsigned count)
{
    enum { DEPTH = 4 };
    Source slot = get(s, ref);
    Range range = range_of(s, ref, DEPTH);
    uint64_t table = range.most >> IR_TABLE_SHIFT;
    /* Of the widest load, the last slot is spare. */
    uint32_t slots = count / BUFFER_WORDS - (count == WIDEST_LOAD);
    uint32_t last = max_u32(s->shader->slot_count, slots) - slots;
    if (table && table == range.least >> IR_TABLE_SHIFT && table <= s->shader->slot_count) {
        load_table_slots(s, table - 1, slot, words, count);
    } else if (table && has_tables(s->shader)) {
        load_any_slots(s, slot, words, count);
    } else if (is_constant(slot.lo)) {
        uint32_t offset = min_u32(slot.lo.value, last) * IR_SLOT_BYTES;
        scalar_load(s, s->arguments, 2, constant_unit(0), offset, words, count);
        s->program->arguments.size = max_u32(s->program->arguments.size, offset + 4 * count);
    } else {
        /* A path that no lane takes may run with any index. */
        slot = scalar_op(s, AMD_S_MIN_U32, slot, last);
        scalar_load(s, s->arguments, 2, scalar_op(s, AMD_S_LSHL_B32, slot, 4).lo, 0, words, count);
    }
}

void get_descriptor(Selector *s, IrRef slot, Unit descriptor[BUFFER_WORDS])
{
    if (ir_is_constant(slot) && !is_table(s, constant_value(s, slot))) {
        get_buffer(s, constant_value(s, slot), descriptor);
        return;
    }
    load_slots(s, slot, descriptor, BUFFER_WORDS);
    descriptor[BUFFER_WORDS - 1] = raw_buffer_word(s);
}
