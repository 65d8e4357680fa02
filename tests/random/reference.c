/* Runs all invocations of a workgroup in step, under a mask. Each has its own copy of every value,
 * so divergence needs no analysis. */
#include "run.h"

#include "base/float.h"
#include "spirv/spirv.h"

enum { MAX_STEPS = 100000 };

IrShader *reference_read(Context *context, WordList module, uint32_t subgroup_size)
{
    IrTarget *target = NEW_ARRAY(context, IrTarget, 1);
    *target = (IrTarget){.subgroup_size = subgroup_size,
                         .max_shared_bytes = 1 << 16,
                         .max_private_bytes = 1 << 16,
                         .max_invocations = MAX_INVOCATIONS};
    IrShader *shader = NEW_ARRAY(context, IrShader, 1);
    *shader = (IrShader){context, target, .switches = NEW_ZEROED(context, Switches, 1)};
    memset(shader->switches->off, true, sizeof shader->switches->off);
    spirv_read(shader, module.items, module.count * sizeof(uint32_t), &(lathe_options){0}, NULL);
    return shader;
}

/* ---- Values ---- */

static Lanes where_true(const Run *run, IrRef condition)
{
    Lanes lanes = 0;
    FOR_EACH_LANE (lane, run->active)
        lanes |= (Lanes)known_at(run, condition, lane) << lane;
    return lanes;
}

static void compute(Run *run, const IrInstr *instr, Value *result)
{
    unsigned from = ir_definition(run->shader, &run->shader->code, instr->src[0])->bits;
    for (unsigned i = 0; i < instr->components; i++, result += run->lanes_in_all) {
        Source x = source(run, instr->src[0], i), y = source(run, instr->src[1], i);
        Source z = source(run, instr->src[2], i);
        FOR_EACH_LANE (lane, run->active) {
            const Value sources[] = {in_lane(x, lane), in_lane(y, lane), in_lane(z, lane)};
            result[lane] = evaluate_value(&run->mode, instr->op, instr->bits, from, sources);
        }
    }
}

static uint64_t input(const Run *run, const IrInstr *instr, unsigned lane)
{
    const uint32_t *size = run->shader->workgroup_size;
    uint64_t place = value_at(run, instr->src[0], 0, lane).bits;
    unsigned row = lane / PICTURE_WIDTH;
    switch (instr->op) {
    case IR_LOCAL_ID_X: return lane % size[0];
    case IR_LOCAL_ID_Y: return lane / size[0] % size[1];
    case IR_LOCAL_ID_Z: return lane / size[0] / size[1];
    case IR_GROUP_ID_X: return run->group;
    case IR_GROUP_ID_Y ... IR_GROUP_ID_Z: return 0;
    case IR_GROUP_COUNT_X: return run->world->groups;
    case IR_GROUP_COUNT_Y ... IR_GROUP_COUNT_Z: return 1;
    case IR_LANE_ID: return lane % run->shader->target->subgroup_size;
    case IR_SUBGROUP_ID: return lane / run->shader->target->subgroup_size;
    case IR_VERTEX_INDEX: return lane;
    case IR_ATTRIBUTE: return run->world->attributes[lane][place / 4][place % 4];
    case IR_FRAG_COORD:
        return float_from_double((place ? row : lane % PICTURE_WIDTH) + 0.5, 32,
                                 ROUND_NEAREST_EVEN);
    default:
        context_fail(run->context, LATHE_UNSUPPORTED, "the reference lacks %s",
                     ir_ops[instr->op].name);
    }
}

/* ---- Subgroups ---- */

static Value reduce_lanes(const Run *run, const IrInstr *instr, unsigned first, unsigned end)
{
    IrFloatMode mode = {.flush_denormals = run->mode.flush_denormals};
    Value sources[3] = {{ir_identity(instr->reduction.op, instr->bits), 0}};
    for (unsigned lane = first; lane < end; lane++)
        if (run->active >> lane & 1) {
            sources[1] = value_at(run, instr->src[0], 0, lane);
            sources[0] =
                evaluate_value(&mode, instr->reduction.op, instr->bits, instr->bits, sources);
        }
    return sources[0];
}

static Value across_lanes(const Run *run, const IrInstr *instr, unsigned lane)
{
    unsigned size = run->shader->target->subgroup_size, first = lane - lane % size;
    uint64_t active = (uint64_t)(run->active >> first) & low_mask(size);
    Source x = source(run, instr->src[0], 0);
    Value result = {0}, unknown = {0, low_mask(instr->bits)};
    switch (instr->op) {
    case IR_BALLOT:
        for (; active; active &= active - 1) {
            Value vote = in_lane(x, first + lowest_bit(active));
            result.bits |= vote.bits << lowest_bit(active);
            result.unknown |= vote.unknown << lowest_bit(active);
        }
        return result;
    case IR_COUNT_BELOW:
        result.bits = count_bits(in_lane(x, lane).bits & low_mask(lane - first));
        return in_lane(x, lane).unknown ? unknown : result;
    case IR_READ_FIRST: return in_lane(x, first + lowest_bit(active));
    case IR_SHUFFLE:
        result = value_at(run, instr->src[1], 0, lane);
        return result.unknown || result.bits >= size || !(active >> result.bits & 1)
                   ? unknown
                   : in_lane(x, first + result.bits);
    case IR_REDUCE:
        first = lane - lane % instr->reduction.cluster;
        return reduce_lanes(run, instr, first, first + instr->reduction.cluster);
    default: return reduce_lanes(run, instr, first, lane + (instr->op == IR_SCAN_INCLUSIVE));
    }
}

/* All of a quad must be here. */
static Value derivative(const Run *run, const IrInstr *instr, unsigned lane)
{
    unsigned step = instr->op == IR_DDX_FINE ? 1 : PICTURE_WIDTH;
    unsigned first = lane - lane / step % 2 * step;
    require(run, run->active == run->all, "some miss a derivative");
    Value sources[3] = {value_at(run, instr->src[0], 0, first + step),
                        value_at(run, instr->src[0], 0, first)};
    sources[1].bits ^= 1U << 31;
    return evaluate_value(&(IrFloatMode){0}, IR_FADD, 32, 32, sources);
}

/* ---- Control ---- */

/* The phis read all their sources before any is written. */
static void take_edge(Run *run, IrPhiEdge edge, Lanes lanes)
{
    const IrCode *code = &run->shader->code;
    IrId end = ir_after_phis(code, edge.marker);
    for (int writes = 0; lanes && writes < 2; writes++) {
        Value *incoming = run->incoming;
        for (IrId id = edge.marker + 1; id < end; id++) {
            const IrInstr *phi = &run->instrs[id];
            for (unsigned i = 0; phi->op == IR_PHI && i < phi->components; i++) {
                Source from = source(run, ir_sources(code, phi)[edge.index], i);
                FOR_EACH_LANE (lane, lanes)
                    if (writes)
                        run->values[id][i * run->lanes_in_all + lane] = *incoming++;
                    else
                        *incoming++ = in_lane(from, lane);
            }
        }
    }
}

/* Returns the instruction after which to go on. */
static IrId control(Run *run, IrId id)
{
    const IrInstr *instr = &run->instrs[id];
    IrPhiEdge edges[2];
    for (unsigned i = ir_edges_at(&run->shader->code, id, edges); i--;)
        take_edge(run, edges[i], edges[i].from == id ? run->active : run->waiting[edges[i].from]);
    switch (instr->op) {
    case IR_IF:
        run->waiting[id] = run->active & ~where_true(run, instr->src[0]);
        run->active ^= run->waiting[id];
        break;
    case IR_ELSE: {
        IrId start = run->instrs[instr->end].start;
        run->waiting[instr->end] = run->active;
        run->active = run->waiting[start];
        run->waiting[start] = 0;
        break;
    }
    case IR_EXIT:
        run->waiting[run->instrs[instr->start].end] |= run->active;
        run->active = 0;
        break;
    case IR_END:
        if (run->instrs[instr->start].op == IR_LOOP && run->active)
            return instr->start;
        run->active |= run->waiting[id] | run->waiting[instr->start];
        run->waiting[id] = run->waiting[instr->start] = 0;
        break;
    default: break;
    }
    return id;
}

static void execute(Run *run, const IrInstr *instr, Value *result)
{
    IrOp op = instr->op;
    if (ir_op_is(op, IR_IS_ALU)) {
        compute(run, instr, result);
    } else if (op == IR_BARRIER) {
        require(run, !instr->barrier.waits || run->active == run->all, "some miss a barrier");
        if (instr->barrier.waits)
            memset(run->shared.touches, 0, run->shared.memory.size * sizeof(Touch));
    } else if (op == IR_DEMOTE) {
        run->helpers |= where_true(run, instr->src[0]);
    } else if (op != IR_PHI && op != IR_NOP) {
        FOR_EACH_LANE (lane, run->active)
            if (ir_op_is(op, IR_IS_MEMORY))
                run_access(run, instr, lane, result);
            else if (op == IR_OUTPUT)
                run_output(run, instr, lane);
            else if (op == IR_VEC)
                for (unsigned i = 0; i < instr->components; i++)
                    result[i * run->lanes_in_all + lane] = value_at(run, instr->src[i], 0, lane);
            else if (op == IR_DDX_FINE || op == IR_DDY_FINE)
                result[lane] = derivative(run, instr, lane);
            else if (op >= IR_BALLOT && op <= IR_SCAN_EXCLUSIVE)
                result[lane] = across_lanes(run, instr, lane);
            else
                result[lane] = (Value){op == IR_IS_HELPER ? (uint64_t)(run->helpers >> lane & 1)
                                                          : input(run, instr, lane),
                                       0};
    }
}

/* ---- Workgroups ---- */

static Region unwritten_region(Context *context, uint32_t size)
{
    Region region = {memory_create(context, size), NEW_ZEROED(context, Touch, size)};
    memset(region.memory.unknown, 0xff, size);
    return region;
}

static Region constant_region(Context *context, const void *bytes, uint32_t size)
{
    Region region = {memory_create(context, size), NULL};
    if (size)
        memcpy(region.memory.bytes, bytes, size);
    return region;
}

static void run_workgroup(Run *run)
{
    const IrShader *shader = run->shader;
    run->shared = unwritten_region(run->context, shader->shared_bytes);
    run->privates =
        NEW_ARRAY(run->context, Region, shader->private_sizes.count * run->lanes_in_all);
    for (uint32_t i = 0; i < shader->private_sizes.count * run->lanes_in_all; i++)
        run->privates[i] =
            unwritten_region(run->context, shader->private_sizes.items[i / run->lanes_in_all]);
    run->active = run->all;
    for (IrId id = 1, steps = 0; id < shader->code.instrs.count; id++, steps++) {
        require(run, steps < MAX_STEPS, "it runs too long");
        if (ir_op_is(run->instrs[id].op, IR_IS_CONTROL))
            id = control(run, id);
        else if (run->active)
            execute(run, &run->instrs[id], run->values[id]);
    }
}

static void make_room_for_values(Run *run)
{
    const IrShader *shader = run->shader;
    uint32_t count = shader->code.instrs.count, in_phis = 0;
    run->values = NEW_ARRAY(run->context, Value *, count);
    for (IrId id = 0; id < count; id++) {
        uint32_t size = run->instrs[id].components * run->lanes_in_all;
        run->values[id] = NEW_ARRAY(run->context, Value, size);
        in_phis += run->instrs[id].op == IR_PHI ? size : 0;
    }
    run->incoming = NEW_ARRAY(run->context, Value, in_phis);
    run->waiting = NEW_ZEROED(run->context, Lanes, count);
    run->constants = NEW_ARRAY(run->context, Value, shader->constants.count);
    for (uint32_t i = 0; i < shader->constants.count; i++) {
        const IrInstr *constant = &shader->constants.items[i];
        run->constants[i] =
            (Value){constant->constant, constant->op == IR_UNDEF ? low_mask(constant->bits) : 0};
    }
}

void reference_run(const IrShader *shader, World *world)
{
    Context *context = shader->context;
    Run run = {context,
               shader,
               shader->code.instrs.items,
               world,
               shader->float_mode,
               world->invocations,
               .all = ~(Lanes)0 >> (MAX_INVOCATIONS - world->invocations)};
    run.mode.flush_denormals = (16 | 32 | 64) & ~world->denormals;
    make_room_for_values(&run);
    for (unsigned i = 0; i < BUFFER_COUNT; i++)
        run.buffers[i] =
            (Region){world->buffers[i],
                     i < FIRST_WRITTEN ? NULL : NEW_ZEROED(context, Touch, world->buffers[i].size)};
    memcpy(&world->push[FAR_ADDRESS_WORD], &(uint64_t){FAR_ADDRESS}, sizeof(uint64_t));
    run.push = constant_region(context, world->push, sizeof world->push);
    run.constant =
        constant_region(context, shader->constant_data.items, shader->constant_data.count);
    for (; run.group < world->groups; run.group++)
        run_workgroup(&run);
}
