/* Chooses what the hardware puts into a graphics thread's registers before it starts: up to four
 * ranges of memory. Those that the arguments and the draw's values leave go to the parts of uniform
 * buffers that are read at constant offsets. */
#include "intel/graphics.h"

#include "ir/uses.h"

/* A set of a buffer's registers, of which only so many are candidates. */
typedef uint64_t Registers;
enum { REACH = 64 };

typedef struct {
    IntelProgram *program;
    IntelGraphics *graphics;
    unsigned count; /* of ranges */
    uint32_t budget;
} Planner;

/* None unless the slot and the address are constants. */
static Registers registers_of(const IrShader *shader, const IrInstr *load, uint32_t *slot,
                              uint32_t *byte)
{
    if (!ir_is_constant(load->src[0]) || !ir_is_constant(load->src[1]))
        return 0;
    *slot = (uint32_t)ir_pooled(shader, load->src[1])->constant;
    *byte = (uint32_t)ir_pooled(shader, load->src[0])->constant + load->access.offset;
    uint32_t size = load->components * load->bits / 8;
    if (*slot >= shader->slot_count || *byte > REACH * INTEL_REGISTER_SIZE - size ||
        *byte % min_u32(load->bits / 8, 4))
        return 0;
    return low_mask(divide_up(*byte + size, INTEL_REGISTER_SIZE)) &
           ~low_mask(*byte / INTEL_REGISTER_SIZE);
}

static Registers *find_wanted(IrShader *shader)
{
    const uint32_t *uses = ir_count_uses(shader);
    Registers *wanted = NEW_ZEROED(shader->context, Registers, shader->slot_count);
    for (IrId id = 1; id < shader->code.instrs.count; id++) {
        const IrInstr *instr = &shader->code.instrs.items[id];
        uint32_t slot, byte;
        if (instr->op != IR_LOAD || instr->access.space != IR_SPACE_BUFFER || !uses[id])
            continue;
        Registers read = registers_of(shader, instr, &slot, &byte);
        if (read)
            wanted[slot] |= read;
    }
    for (uint32_t i = 0; i < shader->bindings.count; i++) {
        const IrBinding *binding = &shader->bindings.items[i];
        if (!binding->is_uniform || !binding->count)
            memset(wanted + binding->slot, 0, max_u32(binding->count, 1) * sizeof *wanted);
    }
    return wanted;
}

static void add_range(Planner *p, IntelPushRange range, uint32_t registers)
{
    p->graphics->record.ranges[p->count] = range;
    p->graphics->push_lengths[p->count++] = registers;
    p->graphics->pushed_registers += registers;
}

/* From the lowest of the registers to the highest, or as far as the budget goes. */
static void add_buffer(Planner *p, uint32_t slot, Registers registers)
{
    unsigned first = lowest_bit(registers);
    p->graphics->push_slots[p->count] = slot;
    add_range(
        p,
        (IntelPushRange){INTEL_PUSH_BUFFER, p->program->arguments.resources[slot].offset,
                         first * INTEL_REGISTER_SIZE},
        min_u32(highest_bit(registers) + 1 - first, p->budget - p->graphics->pushed_registers));
}

static bool fit_whole(const Planner *p, const Registers *wanted)
{
    unsigned count = p->count, registers = p->graphics->pushed_registers;
    for (uint32_t slot = 0; slot < p->program->shader->slot_count; slot++) {
        if (wanted[slot]) {
            count++;
            registers += highest_bit(wanted[slot]) + 1 - lowest_bit(wanted[slot]);
        }
    }
    return count <= INTEL_PUSH_RANGES && registers <= p->budget;
}

/* Each buffer is one range if there is room for that. Otherwise the longest runs win. */
static void add_buffers(Planner *p, Registers *wanted)
{
    bool are_whole = fit_whole(p, wanted);
    while (p->count < INTEL_PUSH_RANGES && p->graphics->pushed_registers < p->budget) {
        Registers best = 0;
        uint32_t best_slot = 0;
        for (uint32_t slot = 0; slot < p->program->shader->slot_count; slot++) {
            for (Registers left = wanted[slot], run; left; left &= ~run) {
                run = are_whole ? left : left & ~(left + (left & -left));
                if (count_bits(run) > count_bits(best)) {
                    best = run;
                    best_slot = slot;
                }
            }
        }
        if (!best)
            return;
        wanted[best_slot] &= ~best;
        add_buffer(p, best_slot, best);
    }
}

/* The hardware needs a flush between a command without the last range and one with the first. */
static void move_to_last_ranges(IntelGraphics *graphics, unsigned count)
{
    for (unsigned i = count, to = INTEL_PUSH_RANGES; i < to && i--;) {
        to--;
        graphics->record.ranges[to] = graphics->record.ranges[i];
        graphics->push_slots[to] = graphics->push_slots[i];
        graphics->push_lengths[to] = graphics->push_lengths[i];
        graphics->record.ranges[i] = (IntelPushRange){0};
        graphics->push_lengths[i] = 0;
    }
}

void intel_plan_pushes(IntelProgram *program, uint32_t budget, bool has_draw_values,
                       IntelField lengths)
{
    IntelGraphics *graphics = program->graphics;
    Planner p = {program, graphics, .budget = min_u32(budget, INTEL_MAX_PUSHED_REGISTERS)};
    uint32_t arguments = divide_up(program->arguments.pushed, INTEL_REGISTER_SIZE);
    if (arguments + has_draw_values > INTEL_MAX_PUSHED_REGISTERS)
        context_fail(program->context, LATHE_LIMIT_EXCEEDED,
                     "the push constants and the tables of descriptors take more than %d bytes",
                     (INTEL_MAX_PUSHED_REGISTERS - has_draw_values) * INTEL_REGISTER_SIZE);
    if (arguments)
        add_range(&p, (IntelPushRange){INTEL_PUSH_ARGUMENTS, 0, program->arguments.push},
                  arguments);
    graphics->draw_values = arguments * INTEL_REGISTER_SIZE;
    if (has_draw_values)
        add_range(&p, (IntelPushRange){.source = INTEL_PUSH_DRAW}, 1);
    if (program->shader->slot_count)
        add_buffers(&p, find_wanted(program->shader));
    move_to_last_ranges(graphics, p.count);
    for (unsigned i = INTEL_PUSH_RANGES - p.count; i < INTEL_PUSH_RANGES; i++)
        intel_set_row(program, lengths, i, graphics->push_lengths[i]);
}

int32_t intel_find_pushed(const IntelProgram *program, const IrInstr *load)
{
    const IntelGraphics *graphics = program->graphics;
    uint32_t slot, byte, start = 0;
    bool may_be_pushed = graphics && load->access.space == IR_SPACE_BUFFER;
    Registers read = may_be_pushed ? registers_of(program->shader, load, &slot, &byte) : 0;
    for (unsigned i = 0; read && i < INTEL_PUSH_RANGES; start += graphics->push_lengths[i++]) {
        IntelPushRange range = graphics->record.ranges[i];
        Registers held = low_mask(graphics->push_lengths[i]) << range.start / INTEL_REGISTER_SIZE;
        if (range.source == INTEL_PUSH_BUFFER && graphics->push_slots[i] == slot && !(read & ~held))
            return (int32_t)(start * INTEL_REGISTER_SIZE + byte - range.start);
    }
    return INTEL_NOT_PUSHED;
}
