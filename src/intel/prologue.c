/* What a thread does first: sets its float modes, and fills the prepared registers. */
#include "intel/lower.h"

/* In r0.2, r0.3 and r0.5. */
enum { BARRIER_ID = 0x7f000000, SCRATCH_SIZE = 0xf, SCRATCH_BASE = ~0x3ff };

static void add(IntelProgram *program, unsigned size, IntelOpcode opcode, Operand dst, Operand a,
                Operand b)
{
    intel_issue(
        program,
        &(IntelTemplate){
            {.opcode = opcode, .size = size, .no_mask = true, .dst = dst, .src = {a, b}}, 0},
        NULL);
}

static void prepare_lane_ids(IntelProgram *program, uint32_t start)
{
    Operand ids = row_at(start, INTEL_UW, 1);
    add(program, 8, INTEL_MOV, ids, (Operand){INTEL_IMMEDIATE, INTEL_UV, .immediate = 0x76543210},
        no_operand());
    for (unsigned done = 8; done < program->width; done *= 2)
        add(program, done, INTEL_ADD, row_at(start + 2 * done, INTEL_UW, 1), ids,
            immediate(INTEL_UW, done));
}

/* `masks` has the bits of each dword of r0 that the header keeps. */
static void prepare_header(IntelProgram *program, uint32_t start, const uint32_t masks[8])
{
    add(program, 8, INTEL_MOV, row_at(start, INTEL_UD, 1), dword(0), no_operand());
    for (unsigned i = 0; i < 8; i++)
        if (masks[i])
            add(program, 1, INTEL_AND, element_at(start + 4 * i, INTEL_UD),
                element_at(4 * i, INTEL_UD), dword(masks[i]));
}

static bool prepare_packed(IntelProgram *program, uint32_t start, const uint32_t *constants,
                           IntelPacking packing)
{
    uint32_t bytes = 0;
    for (unsigned i = 0; i < 4; i++) {
        int byte = intel_pack_constant(constants[i], packing);
        if (byte < 0)
            return false;
        bytes |= (uint32_t)byte << 8 * i;
    }
    add(program, 4, INTEL_MOV, row_at(start, packing == POOL_SHORT_FLOATS ? INTEL_F : INTEL_D, 1),
        (Operand){INTEL_IMMEDIATE, INTEL_VF, .immediate = bytes}, no_operand());
    return true;
}

static void prepare_constants(IntelProgram *program, uint32_t start, unsigned first)
{
    const uint32_t *constants = program->pool + first;
    if (prepare_packed(program, start, constants, POOL_SHORT_FLOATS) ||
        prepare_packed(program, start, constants, POOL_SMALL_INTEGERS))
        return;
    for (unsigned i = 0; i < 4; i++)
        if (program->used_constants >> (first + i) & 1)
            add(program, 1, INTEL_MOV, element_at(start + 4 * i, INTEL_UD), dword(constants[i]),
                no_operand());
}

void xe_add_prologue(IntelProgram *program)
{
    const uint16_t *starts = program->prepared;
    Operand control = architecture_register(INTEL_CONTROL, 0, INTEL_UD);
    if (program->control_bits)
        add(program, 1, INTEL_OR, control, control, dword(program->control_bits));
    if (starts[INTEL_LANE_IDS])
        prepare_lane_ids(program, starts[INTEL_LANE_IDS]);
    if (starts[INTEL_BARRIER_HEADER])
        prepare_header(program, starts[INTEL_BARRIER_HEADER], (uint32_t[8]){[2] = BARRIER_ID});
    if (starts[INTEL_SCRATCH_HEADER])
        prepare_header(program, starts[INTEL_SCRATCH_HEADER],
                       (uint32_t[8]){[3] = SCRATCH_SIZE, [5] = SCRATCH_BASE});
    for (unsigned first = 0; first < program->pool_count; first += 4)
        if (starts[INTEL_CONSTANTS + first / 4])
            prepare_constants(program, starts[INTEL_CONSTANTS + first / 4], first);
}
