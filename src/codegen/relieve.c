/* Lowers the pressure of a block that would spill. Arithmetic waits until its first use, if that
 * keeps no more values alive than it makes: eight fields of a word are then cut out one by one.
 *
 * The source's order is otherwise kept, as it tends to hide latency.
 */
#include "codegen/schedule.h"

enum { LONGEST_CHAIN = 16 };
enum { FREE_TRAITS = MIR_USES_SCALARS | MIR_USES_VECTORS | MIR_USES_TUPLES };

typedef struct {
    uint32_t position; /* of its instruction plus one, while that waits */
    uint8_t kept;      /* the values that stay alive for it */
    uint8_t chain;     /* the longest run of waiting instructions that ends in it */
} Waiting;

typedef struct {
    Mir *mir;
    const MirInstr *instrs; /* the old order */
    MirInstr *out;
    Waiting *waiting; /* by temporary */
} Reliever;

static void release(Reliever *r, MirTemp temp);

static void issue(Reliever *r, uint32_t position)
{
    const MirInstr *instr = &r->instrs[position];
    const MirOperand *operands = mir_operands(r->mir, instr);
    for (unsigned i = instr->def_count; i < instr->operand_count; i++)
        if (operands[i].kind == MIR_VECTOR)
            release(r, operands[i].value);
    *r->out++ = *instr;
}

static void release(Reliever *r, MirTemp temp)
{
    uint32_t position = r->waiting[temp].position;
    r->waiting[temp].position = 0;
    if (position)
        issue(r, position - 1);
}

static void release_all(Reliever *r, uint32_t first, uint32_t end)
{
    for (const MirInstr *instr = r->instrs + first; instr < r->instrs + end; instr++)
        if (instr->def_count && mir_operands(r->mir, instr)->kind == MIR_VECTOR)
            release(r, mir_operands(r->mir, instr)->value);
}

static bool holds_back(Reliever *r, uint32_t position)
{
    const MirInstr *instr = &r->instrs[position];
    const MirOperand *def = mir_operands(r->mir, instr);
    if (instr->traits & ~FREE_TRAITS || instr->def_count != 1 || def->kind != MIR_VECTOR ||
        def->flags & MIR_FIXED)
        return false;
    const MirSpan *spans = r->mir->spans;
    Waiting result = {.position = position + 1};
    for (const MirOperand *use = def + 1; use < def + instr->operand_count; use++) {
        if (use->kind != MIR_VECTOR)
            continue;
        const Waiting *source = &r->waiting[use->value];
        if (spans[use->value].dies < spans[def->value].dies)
            result.kept += source->position ? source->kept : 1;
        result.chain = max_u32(result.chain, source->position ? source->chain + 1 : 0);
    }
    if (result.kept > 1 || result.chain == LONGEST_CHAIN)
        return false;
    r->waiting[def->value] = result;
    return true;
}

static void relieve_block(Reliever *r, const MirBlock *block)
{
    r->out = r->mir->instrs.items + block->first;
    uint32_t after_fence = block->first;
    for (uint32_t i = block->first; i < block->end; i++) {
        if (r->instrs[i].traits & MIR_IS_FENCE || i + 1 == block->end) {
            release_all(r, after_fence, i);
            after_fence = i + 1;
        } else if (holds_back(r, i)) {
            continue;
        }
        issue(r, i);
    }
}

void mir_relieve_pressure(Mir *mir, uint32_t room)
{
    MirGraph *graph = &mir->graphs[MIR_VECTOR];
    if (graph->pressure <= room || mir->switches->off[SWITCH_WAIT_FOR_USE])
        return;
    size_t bytes = mir->instrs.count * sizeof(MirInstr);
    Reliever r = {.mir = mir,
                  .instrs = memcpy(arena_allocate(mir->context, bytes), mir->instrs.items, bytes),
                  .waiting = NEW_ZEROED(mir->context, Waiting, mir->temps.count)};
    uint32_t highest = 0;
    for (uint32_t index = 0; index < mir->blocks.count; index++) {
        const MirBlock *block = &mir->blocks.items[index];
        uint32_t before = block->nodes[MIR_VECTOR].pressure;
        if (before > room) {
            relieve_block(&r, block);
            mir_update_liveness(mir, index);
            if (block->nodes[MIR_VECTOR].pressure < before) {
                mir->switches->fired[SWITCH_WAIT_FOR_USE]++;
            } else {
                memcpy(mir->instrs.items + block->first, r.instrs + block->first,
                       (block->end - block->first) * sizeof(MirInstr));
                mir_update_liveness(mir, index);
            }
        }
        highest = max_u32(highest, block->nodes[MIR_VECTOR].pressure);
    }
    graph->pressure = highest;
}
