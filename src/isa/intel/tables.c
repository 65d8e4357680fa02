/* The opcodes, the types and the names of things. */
#include "isa/intel/isa.h"

const IntelOpcodeInfo intel_opcodes[INTEL_OPCODE_COUNT] = {
#define OPCODE(enumerator, name, gen12lp, haswell, format, traits) \
    {name, {gen12lp, haswell}, INTEL_FORMAT_##format, traits},
#include "isa/intel/opcodes.def"
};

const IntelTypeInfo intel_types[INTEL_TYPE_COUNT] = {
    {"ub", 1, false, false}, {"uw", 2, false, false}, {"ud", 4, false, false},
    {"b", 1, true, false},   {"w", 2, true, false},   {"d", 4, true, false},
    {"hf", 2, true, true},   {"f", 4, true, true},    {"uv", 2, false, false},
    {"v", 2, true, false},   {"vf", 4, true, true},
};

/* Arrays of characters, because pointers would be relocated whenever a program starts. */
typedef char Names[16][6];

static const char *look_up(const Names names, unsigned index)
{
    return index < 16 && names[index][0] ? names[index] : NULL;
}

const char *intel_function_name(const IntelInstr *instr)
{
    static const Names math = {"",    "inv", "log",  "exp", "sqt",  "rsqt", "sin",
                               "cos", "",    "fdiv", "pow", "idiv", "iqot", "irem"};
    static const Names sync = {"nop", "", "allrd", "allwr", [INTEL_SYNC_BARRIER] = "bar", "host"};
    static const Names units = {"null", "",    "smpl", "gtwy", "dc2",  "rc", "urb",
                                "ts",   "vme", "dcro", "dc0",  "pixi", "dc1"};
    return look_up(instr->opcode == INTEL_MATH   ? math
                   : instr->opcode == INTEL_SYNC ? sync
                                                 : units,
                   instr->function);
}

const char *intel_condition_name(unsigned condition)
{
    static const Names names = {"", "eq", "ne", "gt", "ge", "lt", "le", "", "ov", "un"};
    return look_up(names, condition);
}

const char *intel_arf_name(unsigned number)
{
    static const Names names = {"null", "a",  "acc", "f",  "ce",  "",  "",
                                "sr",   "cr", "n",   "ip", "tdr", "tm"};
    static const uint8_t counts[16] = {1, 1, 8, 2, 1, 0, 0, 2, 1, 1, 1, 1, 1};
    return number % 16 < counts[number / 16 % 16] ? look_up(names, number / 16) : NULL;
}

unsigned intel_source_count(const IntelInstr *instr)
{
    static const uint8_t counts[] = {
        [INTEL_FORMAT_UNARY] = 1, [INTEL_FORMAT_BINARY] = 2, [INTEL_FORMAT_TERNARY] = 3,
        [INTEL_FORMAT_SYNC] = 1,  [INTEL_FORMAT_SEND] = 2,   [INTEL_FORMAT_JUMP] = 1,
        [INTEL_FORMAT_FORK] = 2};
    if (instr->opcode == INTEL_MATH && instr->function < INTEL_FLOAT_DIVIDE)
        return 1;
    if (instr->generation == INTEL_HASWELL &&
        (intel_format(instr) == INTEL_FORMAT_SEND || instr->opcode == INTEL_ELSE))
        return 1;
    return counts[intel_format(instr)];
}

unsigned intel_execution_size(const IntelInstr *instr)
{
    unsigned size = 2;
    for (unsigned i = 0; i < intel_source_count(instr); i++)
        size = max_u32(size, intel_types[instr->src[i].type].size);
    return size;
}
