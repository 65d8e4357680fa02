/* Turns the slots that may lie in a table into handles, while the IR can still share and hoist the
 * arithmetic. A table's bounds are read as push constants. */
#include "intel/arguments.h"

#include "ir/image.h"
#include "ir/known.h"
#include "ir/rewrite.h"
#include "isa/intel/message.h"

enum { IN_TABLE = (1 << IR_TABLE_SHIFT) - 1, DEPTH = 6 };

typedef struct {
    IrRewrite r;
    IntelArguments arguments;
} Resolver;

typedef struct {
    uint64_t least, most;
} Range;

/* The IR knows only upper bounds, and none of what another lane holds. */
static Range range_of(const IrBuilder *b, IrRef ref, unsigned depth)
{
    const IrInstr *def = ir_def(b, ref);
    uint64_t most = ir_known(b, ref).max;
    if (ir_is_constant(ref))
        return (Range){most, most};
    if (depth && (def->op == IR_READ_FIRST || def->op == IR_SHUFFLE))
        return range_of(b, def->src[0], depth - 1);
    if (depth && (def->op == IR_IADD || def->op == IR_OR) && def->components == 1) {
        Range x = range_of(b, def->src[0], depth - 1), y = range_of(b, def->src[1], depth - 1);
        if (x.most + y.most <= UINT32_MAX)
            return (Range){x.least > y.least ? x.least : y.least, x.most + y.most};
    }
    return (Range){0, most};
}

static IrRef find_in_table(Resolver *resolver, uint32_t table, IrRef slot)
{
    IrBuilder *b = &resolver->r.b;
    const IntelArguments *arguments = &resolver->arguments;
    IrInstr load = {IR_LOAD,
                    32,
                    2,
                    .source_count = 2,
                    .src = {ir_word(b, 0), ir_word(b, 0)},
                    .access = {arguments->resources[table].offset - arguments->push, IR_SPACE_PUSH,
                               16, .flags = IR_ACCESS_READ_ONLY}};
    IrRef bounds = ir_emit(b, &load);
    IrRef index = ir_op2(b, IR_UMIN, ir_op_constant(b, IR_ISUB, slot, ir_table_slot(table)),
                         ir_component(b, bounds, 1));
    return ir_op2(b, IR_IADD, ir_component(b, bounds, 0),
                  ir_op_constant(b, IR_SHL, index, INTEL_BINDLESS_SHIFT));
}

static IrRef resolve(Resolver *resolver, IrRef slot)
{
    IrBuilder *b = &resolver->r.b;
    Range range = range_of(b, slot, DEPTH);
    IrRef handle = slot;
    for (uint32_t table = 0; table < b->shader->slot_count; table++) {
        uint32_t start = ir_table_slot(table);
        if (resolver->arguments.resources[table].kind != INTEL_RESOURCE_TABLE ||
            range.most < start || range.least > start + IN_TABLE)
            continue;
        IrRef found = find_in_table(resolver, table, slot);
        handle = range.least >= start
                     ? found
                     : ir_select(b, ir_op_constant(b, IR_UGE, slot, start), found, handle);
    }
    return handle;
}

static IrRef visit(IrRewrite *r, IrId id)
{
    Resolver *resolver = (Resolver *)r;
    const IrInstr *old = ir_old(r, id);
    int source = ir_buffer_source(old);
    if (source < 0 && !ir_op_is(old->op, IR_IS_IMAGE))
        return ir_rewrite_copy(r, id);
    IrInstr instr = ir_rewrite_instr(r, id);
    if (source >= 0) {
        instr.src[source] = resolve(resolver, instr.src[source]);
        return ir_emit(&r->b, &instr);
    }
    IrImageOperands operands = ir_image_operands(&r->b.code, &instr);
    for (unsigned i = IR_OPERAND_IMAGE; i <= IR_OPERAND_SAMPLER && operands.at[i]; i++)
        operands.at[i] = resolve(resolver, operands.at[i]);
    return ir_emit_image(&r->b, instr.op, instr.image, &operands);
}

void intel_resolve_tables(IrShader *shader)
{
    bool has_table = false;
    for (uint32_t i = 0; i < shader->bindings.count; i++)
        has_table |= !shader->bindings.items[i].count;
    if (!has_table)
        return;
    Resolver resolver = {.arguments = intel_lay_out_arguments(shader)};
    ir_rewrite_begin(&resolver.r, shader);
    resolver.r.visit = visit;
    ir_rewrite_run(&resolver.r);
}
