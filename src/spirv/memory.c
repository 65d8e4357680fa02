/* Loads and stores: one IR access per scalar or vector in memory, selects among registers. */
#include "spirv/reader.h"

#include "ir/known.h"
#include "spirv/expand.h"

/* ---- Registers and inputs ---- */

static IrRef read_register(Reader *r, const Pointer *pointer, uint32_t place)
{
    IrBuilder *b = &r->builder;
    if (pointer->space == SPACE_REGISTERS)
        return ir_read(b, pointer->object + place);
    return spirv_input(r, &r->ports.items[pointer->object + place], pointer->site);
}

/* Steps of two dynamic indices can land between the elements, on a scalar of another size. */
static bool same_size(const IrBuilder *b, IrRef x, IrRef y)
{
    return ir_bits(b, x) == ir_bits(b, y);
}

static void load_registers(Reader *r, const Pointer *pointer, IrRef *scalars)
{
    IrBuilder *b = &r->builder;
    uint32_t count = type_scalars(pointer->type);
    for (uint32_t i = 0; i < count; i++)
        scalars[i] = read_register(r, pointer, pointer->offset + i);
    for (uint32_t address = 1; address <= pointer->last_address; address++) {
        spirv_spend(r, count + 1);
        IrRef here = ir_op_constant(b, IR_IEQ, pointer->address, address);
        for (uint32_t i = 0; i < count; i++) {
            IrRef value = read_register(r, pointer, pointer->offset + address * pointer->step + i);
            if (same_size(b, value, scalars[i]))
                scalars[i] = ir_select(b, here, value, scalars[i]);
        }
    }
}

static void store_registers(Reader *r, const Pointer *pointer, const IrRef *scalars)
{
    IrBuilder *b = &r->builder;
    uint32_t count = type_scalars(pointer->type);
    IrVariable first = pointer->object + pointer->offset;
    spirv_spend(r, (uint64_t)(count + 1) * (pointer->last_address + 1));
    if (!pointer->last_address) {
        for (uint32_t i = 0; i < count; i++)
            ir_write(b, first + i, scalars[i]);
        return;
    }
    for (uint32_t address = 0; address <= pointer->last_address; address++) {
        IrRef here = ir_op_constant(b, IR_IEQ, pointer->address, address);
        for (uint32_t i = 0; i < count; i++) {
            IrVariable variable = first + address * pointer->step + i;
            IrRef old = ir_read(b, variable);
            if (same_size(b, old, scalars[i]))
                ir_write(b, variable, ir_select(b, here, scalars[i], old));
        }
    }
}

/* ---- Memory ---- */

static unsigned alignment(Reader *r, const Pointer *pointer)
{
    uint32_t stated = pointer->align | (pointer->offset + pointer->skew);
    uint32_t known = ir_known(&r->builder, pointer->address).possible | pointer->offset;
    unsigned align = 1 << max_u32(lowest_bit(stated), lowest_bit(known | 16));
    /* Vulkan aligns every scalar to its size. Push constants are registers, and have no choice. */
    unsigned size = type_memory_bits(pointer->type) / 8;
    if (pointer->space == IR_SPACE_PUSH && align < min_u32(size, 4))
        INVALID(r, "a push constant of %u bytes is not aligned to its size", size);
    return max_u32(align, size);
}

unsigned spirv_trusted_access(const Reader *r, unsigned declared, bool writes)
{
    unsigned ordering = declared & (IR_ACCESS_COHERENT | IR_ACCESS_VOLATILE);
    if (writes || ordering)
        return ordering;
    bool is_promised = declared & IR_ACCESS_READ_ONLY && !(declared & ACCESS_ALIASED);
    return is_promised || !r->writes_memory ? IR_ACCESS_READ_ONLY : 0;
}

IrAccess spirv_access(Reader *r, const Pointer *pointer, bool writes)
{
    unsigned flags = pointer->access;
    /* NonWritable speaks of one pointer, and others may reach the same memory. */
    if (pointer->space == IR_SPACE_GLOBAL && !(flags & ACCESS_RESTRICT))
        flags |= ACCESS_ALIASED;
    if (pointer->space == IR_SPACE_BUFFER || pointer->space == IR_SPACE_GLOBAL)
        flags = spirv_trusted_access(r, flags, writes);
    else if (pointer->space == IR_SPACE_SHARED)
        flags &= IR_ACCESS_VOLATILE;
    else
        flags &= writes ? 0 : IR_ACCESS_READ_ONLY;
    return (IrAccess){.offset = pointer->offset,
                      .space = pointer->space,
                      .align = alignment(r, pointer),
                      .flags = flags};
}

static IrInstr leaf_access(Reader *r, const Pointer *pointer, IrOp op)
{
    return (IrInstr){.op = op,
                     .bits = type_memory_bits(pointer->type),
                     .components = pointer->type->length,
                     .source_count = ir_ops[op].source_count,
                     .src = {pointer->address, pointer->object},
                     .access = spirv_access(r, pointer, op == IR_STORE)};
}

static uint32_t place_table(Reader *r, Table *table)
{
    IrShader *shader = r->shader;
    if (table->offset == UNSIZED) {
        uint32_t size = round_up(table->size, 16);
        LIST_RESERVE(r->context, shader->constant_data, size);
        table->offset = shader->constant_data.count;
        memset(shader->constant_data.items + table->offset, 0, size);
        memcpy(shader->constant_data.items + table->offset, table->bytes, table->size);
        shader->constant_data.count += size;
    }
    return table->offset;
}

static IrRef read_table(Reader *r, const Pointer *pointer, unsigned component)
{
    unsigned size = type_memory_bits(pointer->type) / 8;
    const uint8_t *bytes = pointer->table->bytes + pointer->offset + component * size;
    uint64_t value = 0;
    while (size--)
        value = value << 8 | bytes[size];
    return ir_constant(&r->builder, pointer->type->bits, value);
}

static void load_leaf(Reader *r, const Pointer *pointer, IrRef *scalars)
{
    IrBuilder *b = &r->builder;
    const Type *type = pointer->type;
    if (pointer->table && pointer->address == r->zero) {
        for (unsigned i = 0; i < type->length; i++)
            scalars[i] = read_table(r, pointer, i);
        return;
    }
    IrInstr load = leaf_access(r, pointer, IR_LOAD);
    if (pointer->table)
        load.access.offset += place_table(r, pointer->table);
    IrRef loaded = ir_emit_draft(b, &load);
    for (unsigned i = 0; i < type->length; i++) {
        scalars[i] = ir_component(b, loaded, i);
        if (type->bits == 1)
            scalars[i] = ir_op2(b, IR_INE, scalars[i], r->zero);
    }
}

static void store_leaf(Reader *r, const Pointer *pointer, const IrRef *scalars)
{
    IrBuilder *b = &r->builder;
    const Type *type = pointer->type;
    IrRef words[4] = {0};
    for (unsigned i = 0; i < type->length; i++)
        words[i] = type->bits == 1 ? bool_to_integer(b, scalars[i], 32) : scalars[i];
    IrInstr store = leaf_access(r, pointer, IR_STORE);
    store.src[2] = ir_vec(b, words, type->length);
    ir_emit(b, &store);
}

/* A column of a row-major matrix is not contiguous. */
static bool is_leaf(const Pointer *pointer)
{
    return pointer->type->bits && (!pointer->row_major || pointer->type->length == 1);
}

static Pointer part_of(Reader *r, const Pointer *whole, uint32_t index)
{
    Pointer part = *whole;
    spirv_spend(r, 1);
    spirv_step_into(r, &part, index);
    return part;
}

/* Its rows are what is contiguous. */
static void load_row_major(Reader *r, const Pointer *matrix, IrRef *scalars)
{
    Pointer column = part_of(r, matrix, 0);
    uint32_t rows = column.type->length;
    for (uint32_t row = 0; row < rows; row++) {
        Pointer first = part_of(r, &column, row);
        IrInstr load = leaf_access(r, &first, IR_LOAD);
        load.components = matrix->type->length;
        IrRef loaded = ir_emit_draft(&r->builder, &load);
        for (unsigned i = 0; i < matrix->type->length; i++)
            scalars[i * rows + row] = ir_component(&r->builder, loaded, i);
    }
}

void spirv_load(Reader *r, const Pointer *pointer, IrRef *scalars)
{
    if (pointer->layout == LAYOUT_SCALARS) {
        load_registers(r, pointer, scalars);
    } else if (pointer->space == SPACE_TEXEL) {
        INVALID(r, "only atomics may use a pointer to a texel");
    } else if (pointer->space == SPACE_HANDLES && !pointer->slots) {
        spirv_load_handle(r, pointer, scalars);
    } else if (is_leaf(pointer)) {
        load_leaf(r, pointer, scalars);
    } else if (pointer->row_major && pointer->type->kind == TYPE_MATRIX) {
        load_row_major(r, pointer, scalars);
    } else {
        for (uint32_t i = 0; i < pointer->type->length; i++) {
            Pointer part = part_of(r, pointer, i);
            spirv_load(r, &part, scalars + type_part_offset(pointer->type, i, LAYOUT_SCALARS));
        }
    }
}

void spirv_store(Reader *r, const Pointer *pointer, const IrRef *scalars)
{
    if (pointer->space == SPACE_REGISTERS) {
        store_registers(r, pointer, scalars);
    } else if (pointer->space >= IR_SPACE_PUSH) {
        INVALID(r, "a store goes to read-only memory");
    } else if (is_leaf(pointer)) {
        store_leaf(r, pointer, scalars);
    } else {
        for (uint32_t i = 0; i < pointer->type->length; i++) {
            Pointer part = part_of(r, pointer, i);
            spirv_store(r, &part, scalars + type_part_offset(pointer->type, i, LAYOUT_SCALARS));
        }
    }
}

/* ---- Instructions ---- */

enum {
    SCOPED_ACCESS = SpvMemoryAccessMakePointerAvailableMask | SpvMemoryAccessMakePointerVisibleMask,
};

/* The pointer as the memory operands at `index`, if there are any, qualify it. */
static const Pointer *qualify(Reader *r, const Pointer *pointer, unsigned index, Pointer *copy)
{
    if (index >= r->current.length)
        return pointer;
    *copy = *pointer;
    uint32_t mask = spirv_word(r, index);
    if (mask & SpvMemoryAccessVolatileMask)
        copy->access |= IR_ACCESS_VOLATILE | IR_ACCESS_COHERENT;
    if (mask & SCOPED_ACCESS)
        copy->access |= IR_ACCESS_COHERENT;
    if (mask & SpvMemoryAccessAlignedMask && pointer->space == IR_SPACE_GLOBAL) {
        copy->align = 1 << lowest_bit(spirv_word(r, index + 1) | 16);
        copy->skew = -pointer->offset;
    }
    return copy;
}

void spirv_read_load(Reader *r)
{
    Pointer copy;
    const Type *type = spirv_type(r, 1);
    const Pointer *pointer = qualify(r, spirv_pointer(r, 3), 4, &copy);
    spirv_check_type(r, 3, pointer->type, type);
    const Id *source = spirv_id(r, 3);
    bool is_restrict = type->kind == TYPE_POINTER && source->kind == ID_POINTER && source->root &&
                       source->root->restricts;
    spirv_load(r, pointer, spirv_result(r, type));
    if (is_restrict)
        spirv_id(r, 2)->flags |= ID_IS_RESTRICT;
}

void spirv_read_store(Reader *r)
{
    Pointer copy;
    const Pointer *pointer = qualify(r, spirv_pointer(r, 1), 3, &copy);
    /* A table already holds the one constant that is ever stored to it. */
    if (!pointer->table)
        spirv_store(r, pointer, spirv_value_of(r, 2, pointer->type));
}

void spirv_read_copy_memory(Reader *r)
{
    /* A second set of memory operands, if there is one, is the source's. */
    uint32_t mask = r->current.length > 3 ? spirv_word(r, 3) : 0;
    unsigned second = 4 + count_bits(mask & (SpvMemoryAccessAlignedMask | SCOPED_ACCESS));
    Pointer copies[2];
    const Pointer *target = qualify(r, spirv_pointer(r, 1), 3, &copies[0]);
    const Pointer *source =
        qualify(r, spirv_pointer(r, 2), second < r->current.length ? second : 3, &copies[1]);
    spirv_check_type(r, 2, source->type, target->type);
    IrRef *scalars = spirv_new_scalars(r, source->type);
    spirv_load(r, source, scalars);
    spirv_store(r, target, scalars);
}
