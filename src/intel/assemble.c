/* Encodes the instructions, each as short as it can be. A branch is never compact, so its distances
 * can be filled in once the labels have their places. */
#include "intel/intel.h"

enum { HASWELL_REACH = 256 << 10 };

typedef struct {
    uint32_t index, place;
} Branch;

static unsigned encode(const IntelProgram *program, const IntelInstr *instr, uint32_t place,
                       bool may_compact)
{
    uint8_t *bytes = program->code.items + place;
    unsigned length =
        may_compact && !program->validate ? INTEL_NATIVE_SIZE : intel_encode(instr, bytes);
    /* Only that one checks that each field fits. */
    if (may_compact && length)
        length = intel_encode_shortest(instr, bytes);
    const char *broken = !length             ? "it has no encoding"
                         : program->validate ? intel_check(instr)
                                             : NULL;
    if (!broken)
        return length;
    Text text = {0};
    intel_print(program->context, &text, instr);
    context_fail(program->context, LATHE_INTERNAL_ERROR, "internal error at '%s': %s", text.items,
                 broken);
}

/* Label 0 is the next instruction. */
static void resolve(const IntelProgram *program, Branch branch, const uint32_t *labels)
{
    IntelInstr *instr = &program->instrs.items[branch.index];
    for (unsigned i = 0; i < (intel_format(instr) == INTEL_FORMAT_FORK ? 2 : 1); i++) {
        uint32_t *target = &instr->src[i].immediate;
        *target = *target ? labels[*target] - branch.place : INTEL_NATIVE_SIZE;
        if (program->generation == INTEL_HASWELL && *target + HASWELL_REACH >= 2 * HASWELL_REACH)
            context_fail(program->context, LATHE_LIMIT_EXCEEDED,
                         "a branch passes more than the %d KiB of code that it can on hsw",
                         HASWELL_REACH >> 10);
    }
    encode(program, instr, branch.place, false);
}

void intel_assemble(IntelProgram *program)
{
    enum { IMMEDIATE_OFFSET = 12 };
    Context *context = program->context;
    uint32_t *labels = NEW_ARRAY(context, uint32_t, program->label_count + 1);
    LIST(Branch) branches = {0};
    LIST_RESERVE(context, program->code, (size_t)INTEL_NATIVE_SIZE * program->instrs.count);
    uint32_t place = 0;
    for (uint32_t index = 0; index < program->instrs.count; index++) {
        IntelInstr *instr = &program->instrs.items[index];
        if (instr->opcode == INTEL_PSEUDO_LABEL) {
            labels[instr->src->immediate] = place;
            continue;
        }
        program->instruction_count +=
            instr->opcode != INTEL_NOP &&
            (instr->opcode != INTEL_SYNC || instr->function != INTEL_SYNC_NOP);
        if (intel_is_branch(instr)) {
            *LIST_ADD(context, branches) = (Branch){index, place};
            place += INTEL_NATIVE_SIZE;
        } else if (instr->src->file == INTEL_RELOCATION) {
            *LIST_ADD(context, program->relocations) =
                (IntelRelocation){place + IMMEDIATE_OFFSET, instr->src->number};
            instr->src[0] = (IntelOperand){INTEL_IMMEDIATE, .type = INTEL_UD};
            place += encode(program, instr, place, false);
        } else {
            place += encode(program, instr, place, true);
        }
    }
    program->code.count = place;
    for (uint32_t i = 0; i < branches.count; i++)
        resolve(program, branches.items[i], labels);
}
