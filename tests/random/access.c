/* The reference's memory, which watches for races. */
#include "run.h"

enum { MANY = UINT8_MAX }; /* as an owner */

static Region *region_of(Run *run, const IrInstr *instr, unsigned lane)
{
    uint64_t object = known_at(run, instr->src[1], lane);
    const IrBinding *binding = run->shader->bindings.items;
    switch (instr->access.space) {
    case IR_SPACE_BUFFER:
        while (object - binding->slot >= binding->count)
            binding++;
        return &run->buffers[binding->binding == BINDING_ARRAY ? object - binding->slot
                                                               : binding->binding];
    case IR_SPACE_GLOBAL: return &run->buffers[BUFFER_FAR];
    case IR_SPACE_SHARED: return &run->shared;
    case IR_SPACE_PRIVATE: return &run->privates[object * run->lanes_in_all + lane];
    case IR_SPACE_PUSH: return &run->push;
    default: return &run->constant;
    }
}

static void touch(const Run *run, Touch *byte, unsigned lane, IrOp how)
{
    unsigned owner = 1 + run->group * run->lanes_in_all + lane;
    if (!byte->owner || byte->owner == owner) {
        *byte = (Touch){owner, !byte->owner || byte->how == how ? how : IR_STORE};
    } else {
        require(run, byte->how == how && how != IR_STORE, "two invocations race");
        byte->owner = MANY;
    }
}

static Value updated(const Run *run, const IrInstr *instr, Value old, unsigned component,
                     unsigned lane)
{
    Value sources[3] = {old, value_at(run, instr->src[2], component, lane)};
    if (instr->op == IR_COMPARE_SWAP) {
        require(run, !old.unknown, "a swap depends on an unknown value");
        return old.bits == known_at(run, instr->src[3], lane) ? sources[1] : old;
    }
    if (instr->op == IR_STORE || instr->access.atomic == IR_MOV)
        return sources[1];
    return evaluate_value(&run->mode, instr->access.atomic, instr->bits, instr->bits, sources);
}

void run_access(Run *run, const IrInstr *instr, unsigned lane, Value *result)
{
    Region *region = region_of(run, instr, lane);
    Memory *memory = &region->memory;
    uint64_t at = known_at(run, instr->src[0], lane) + instr->access.offset;
    at = instr->access.space == IR_SPACE_GLOBAL ? at - FAR_ADDRESS : (uint32_t)at;
    unsigned size = instr->bits / 8;
    IrOp how = instr->op == IR_LOAD                                       ? IR_LOAD
               : instr->op == IR_ATOMIC && instr->access.atomic != IR_MOV ? instr->access.atomic
                                                                          : IR_STORE;
    bool is_inside = at < memory->size && at + size * instr->components <= memory->size;
    bool is_checked =
        instr->access.space == IR_SPACE_BUFFER && region != &run->buffers[BUFFER_BLOCK];
    require(run, (is_inside || (is_checked && at >= memory->size)) && at % instr->access.align == 0,
            "an address is wild");
    run->world->overruns |= !is_inside;
    for (unsigned i = 0; i < instr->components; i++, at += size) {
        Value *old = &result[i * run->lanes_in_all + lane];
        *old = (Value){0};
        if (!is_inside)
            continue;
        memcpy(&old->bits, memory->bytes + at, size);
        memcpy(&old->unknown, memory->unknown + at, size);
        if (run->helpers >> lane & 1 && instr->access.space != IR_SPACE_PRIVATE)
            continue;
        for (unsigned byte = 0; region->touches && byte < size; byte++)
            touch(run, &region->touches[at + byte], lane, how);
        if (instr->op != IR_LOAD) {
            Value value = updated(run, instr, *old, i, lane);
            memcpy(memory->bytes + at, &value.bits, size);
            memcpy(memory->unknown + at, &value.unknown, size);
        }
    }
}

/* A killed fragment leaves its pixel clear. */
void run_output(Run *run, const IrInstr *instr, unsigned lane)
{
    Memory *outputs = &run->world->outputs;
    for (unsigned i = 0; instr->port < OUTPUT_LOCATIONS && i < 4; i++) {
        Value value = run->helpers >> lane & 1 ? (Value){0} : value_at(run, instr->src[i], 0, lane);
        uint32_t at = ((instr->port * PIXELS + lane) * 4 + i) * 4;
        memcpy(outputs->bytes + at, &value.bits, 4);
        memcpy(outputs->unknown + at, &value.unknown, 4);
    }
}
