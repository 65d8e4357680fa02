/* Machine IR: a target's instructions, in SSA form, before and after register allocation.
 *
 * A temporary fills one register. A wider value is a tuple: operands that must stand in
 * consecutive, aligned registers at that one instruction. So there is nothing to split or join, the
 * parts of a vector die one by one, and any register can be moved out of the way.
 *
 * Each register file has its own control-flow graph over the same blocks. Scalar registers belong
 * to the wave, and are live along the edges that the wave takes. Vector registers belong to lanes,
 * and are live along the edges that lanes take: each lane sees an ordinary program. Blocks stand in
 * program order, so only the edge that repeats a loop goes backward.
 */
#ifndef CODEGEN_MIR_H
#define CODEGEN_MIR_H

#include "base/bits.h"
#include "base/list.h"
#include "base/switches.h"

/* 0 is an undefined value, which any register holds. */
typedef uint32_t MirTemp;

typedef enum { MIR_SCALAR, MIR_VECTOR, MIR_FILE_COUNT } MirFile;
enum { MIR_RAW = MIR_FILE_COUNT }; /* not allocated: `reg` and `value` are the target's business */

enum { MIR_MAX_REGISTERS = 256, MIR_IN_MEMORY = 0xffff, MIR_MAX_OPERANDS = 40 };

enum {
    MIR_LAST_USE = 1 << 0, /* from liveness; on a definition, it has no use at all */
    MIR_TIED = 1 << 1,  /* on a definition and on each member of the use whose registers it takes */
    MIR_FIXED = 1 << 2, /* a tuple that must start at its `reg` */
    MIR_EARLY = 1 << 3, /* a definition that overlaps no use */
    MIR_LIKES_LAST = 1 << 4, /* a definition that is best put where the last use dies */
    MIR_HIGH = 1 << 5, /* on each member of at most two uses: in the file's `high` registers */
};

typedef struct {
    uint32_t value; /* a MirTemp */
    uint16_t reg;
    uint8_t kind : 2, flags : 6; /* a MirFile or MIR_RAW */
    uint8_t size;                /* of the tuple that starts here; 0 for its other members */
} MirOperand;

/* What orders an instruction, beyond its temporaries. The flag is the one condition bit that scalar
 * instructions pass to their neighbours; it is never live across blocks. */
enum {
    MIR_USES_SCALARS = 1 << MIR_SCALAR,
    MIR_USES_VECTORS = 1 << MIR_VECTOR,
    MIR_READS_FLAG = 1 << 2,
    MIR_WRITES_FLAG = 1 << 3,
    MIR_HAS_EFFECT = 1 << 4,
    MIR_IS_FENCE = 1 << 5, /* nothing moves across it */
    MIR_READS_SHARED = 1 << 6,
    MIR_WRITES_SHARED = 1 << 7,
    MIR_READS_GLOBAL = 1 << 8, /* private memory counts as global */
    MIR_WRITES_GLOBAL = 1 << 9,
    MIR_USES_TUPLES = 1 << 10,
    MIR_IS_NEAR_LOAD = 1 << 11, /* tens of cycles */
    MIR_IS_FAR_LOAD = 1 << 12,  /* hundreds */
    MIR_USES_APART = 1 << 14,   /* no two of its vector uses share a register */
    /* Its last two uses are one list. Allocation may move the boundary, which their sizes show. */
    MIR_SPLITS_ANYWHERE = 1 << 15,
    MIR_ORDERS_MEMORY = MIR_WRITES_SHARED | MIR_WRITES_GLOBAL,
};

typedef struct {
    uint16_t opcode, traits;
    uint8_t form;                     /* with `fields`, the target's */
    uint8_t def_count, operand_count; /* definitions come first */
    uint32_t first_operand;
    uint16_t pressure[MIR_FILE_COUNT]; /* from liveness */
    uint64_t fields;
} MirInstr;

typedef struct {
    uint32_t uses;
    uint32_t constant; /* if `is_constant`: made again, never spilled */
    uint32_t slot;     /* after allocation: its spill slot plus one, or 0 */
    uint16_t hint;     /* a register that it would like, plus one */
    bool is_constant;
    bool is_banished; /* from liveness: in memory between blocks, whatever the live sets say */
} MirTempInfo;

/* From the instruction that defines a value to the last at which it lives, in program order. */
typedef struct {
    uint32_t born, dies;
} MirSpan;

/* A register, or MIR_MAX_REGISTERS plus a temporary for that one's spill slot. */
typedef uint32_t MirPlace;

typedef struct {
    MirPlace to, from;
    uint32_t before; /* the instruction, unless the move is on an edge */
    bool swaps;
} MirMove;

/* Edge 0 of each graph is "none". */
typedef struct {
    uint32_t from, to;
    uint32_t next_in;      /* of the same target; before that exists, of those that wait for it */
    uint32_t first_source; /* one for each of the target's phis */
    uint32_t first_move, end_move;
    bool moves_are_harmless; /* they overwrite nothing that the block's other edge needs */
} MirEdge;

typedef struct {
    MirTemp temp;
    uint16_t reg;
} MirPhi;

/* A block's part in one graph. */
typedef struct {
    uint32_t first_in;
    uint32_t out[2];
    uint32_t first_phi, phi_count;
    uint32_t first_live, live_count; /* from liveness: live on entry, phis aside */
    uint32_t pressure;
} MirNode;

typedef struct {
    uint32_t first, end;           /* instructions */
    uint32_t loop;                 /* the header of the innermost loop that holds it, or 0 */
    uint32_t outer_loop, loop_end; /* of a header: the loop around it, and the block after it */
    uint16_t branch;               /* with two wave edges: the opcode that takes the first */
    bool branch_reads_flag;
    bool splits_lanes; /* its last instruction turns off the lanes that take the first lane edge */
    MirNode nodes[MIR_FILE_COUNT];
} MirBlock;

typedef struct {
    LIST(MirEdge) edges;
    LIST(MirPhi) phis;
    WordList sources, live;
    bool has_banished;
    LIST(MirMove) moves, edge_moves;
    uint32_t defined; /* how many temporaries its instructions define, dead ones included */
    uint32_t pressure;
    uint32_t registers, slots, spills; /* after allocation */
} MirGraph;

/* What a listing needs, to say where each instruction comes from. */
typedef struct {
    /* By operand, since an instruction keeps its first one wherever it moves: the IR's origin. */
    WordList origins;
    uint32_t current;
} MirTrail;

typedef struct {
    Context *context;
    Switches *switches;
    LIST(MirInstr) instrs;
    LIST(MirOperand) operands;
    LIST(MirTempInfo) temps;
    LIST(MirBlock) blocks;
    MirGraph graphs[MIR_FILE_COUNT];
    MirSpan *spans;        /* by temporary, from liveness */
    MirTemp *live_members; /* these two are liveness's own */
    bool *is_live;
    MirTrail trail; /* empty unless the shader `has_origins` */
} Mir;

static inline MirOperand *mir_operands(const Mir *mir, const MirInstr *instr)
{
    return mir->operands.items + instr->first_operand;
}

static inline const MirNode *mir_node(const Mir *mir, MirFile file, uint32_t block)
{
    return &mir->blocks.items[block].nodes[file];
}

static inline bool mir_is_loop_header(const Mir *mir, uint32_t block)
{
    return block && mir->blocks.items[block].loop == block;
}

static inline bool mir_spans_meet(MirSpan a, MirSpan b)
{
    return a.born < b.dies && b.born < a.dies;
}

static inline MirSpan mir_spans_hull(MirSpan a, MirSpan b)
{
    return (MirSpan){min_u32(a.born, b.born), max_u32(a.dies, b.dies)};
}

/* ---- Building ---- */

/* Opens the first block. */
void mir_begin(Mir *mir, Context *context, Switches *switches, uint32_t expected);
void mir_finish(Mir *mir);

/* Says where the instructions that are added from now on come from. */
void mir_set_origin(Mir *mir, uint32_t origin);

/* Returns the first of `count` consecutive temporaries. */
static inline MirTemp mir_new_temps(Mir *mir, uint32_t count)
{
    LIST_RESERVE(mir->context, mir->temps, count);
    MirTemp first = mir->temps.count;
    mir->temps.count += count;
    MirTempInfo *added = mir->temps.items + first;
    for (uint32_t i = 0; i < count; i++)
        added[i] = (MirTempInfo){0};
    return first;
}

/* Starts an instruction, which takes the operands that are added next. */
static inline MirInstr *mir_add_instr(Mir *mir, unsigned opcode, unsigned traits)
{
    LIST_RESERVE(mir->context, mir->operands, MIR_MAX_OPERANDS);
    MirInstr *instr = LIST_ADD(mir->context, mir->instrs);
    *instr = (MirInstr){.opcode = opcode, .traits = traits, .first_operand = mir->operands.count};
    return instr;
}

static inline MirOperand *mir_add_operand(Mir *mir, MirInstr *instr, MirOperand operand)
{
    instr->operand_count++;
    instr->traits |= (1U << operand.kind) & (MIR_USES_SCALARS | MIR_USES_VECTORS);
    mir->operands.items[mir->operands.count] = operand;
    return &mir->operands.items[mir->operands.count++];
}

/* Defines a tuple of new temporaries, and gives the first member. */
static inline MirOperand *mir_add_def(Mir *mir, MirInstr *instr, MirFile file, unsigned size)
{
    MirOperand member = {.value = mir_new_temps(mir, size), .kind = file};
    MirOperand *def = mir->operands.items + mir->operands.count;
    for (unsigned i = 0; i < size; i++, member.value++)
        def[i] = member;
    def->size = size;
    mir->operands.count += size;
    instr->operand_count += size;
    instr->def_count += size;
    mir->graphs[file].defined += size;
    instr->traits |= 1U << file;
    return def;
}

static inline MirOperand *mir_add_use(Mir *mir, MirInstr *instr, const MirOperand *members,
                                      unsigned size)
{
    MirOperand *added = mir->operands.items + mir->operands.count;
    MirTempInfo *temps = mir->temps.items;
    unsigned kinds = 0;
    for (unsigned i = 0; i < size; i++) {
        added[i] = members[i];
        added[i].size = i ? 0 : size;
        kinds |= 1U << members[i].kind;
        if (members[i].kind != MIR_RAW)
            temps[members[i].value].uses++;
    }
    mir->operands.count += size;
    instr->operand_count += size;
    instr->traits |= (kinds & (MIR_USES_SCALARS | MIR_USES_VECTORS)) |
                     (size != 1 || members->flags & MIR_HIGH ? MIR_USES_TUPLES : 0);
    return added;
}

/* The common case in one go: a whole instruction with one result, from single registers. */
static inline MirTemp mir_add_simple(Mir *mir, MirInstr instr, MirFile file, const MirOperand *uses,
                                     unsigned count)
{
    LIST_RESERVE(mir->context, mir->operands, MIR_MAX_OPERANDS);
    MirTemp result = mir_new_temps(mir, 1);
    MirTempInfo *temps = mir->temps.items;
    instr.first_operand = mir->operands.count;
    instr.def_count = 1;
    mir->graphs[file].defined++;
    instr.operand_count = 1 + count;
    mir->operands.count += 1 + count;
    MirOperand *next = mir_operands(mir, &instr);
    *next++ = (MirOperand){.value = result, .kind = file, .size = 1};
    unsigned kinds = 1U << file;
    for (const MirOperand *use = uses; use < uses + count; use++, next++) {
        *next = *use;
        next->size = 1;
        kinds |= 1U << use->kind;
        if (use->kind != MIR_RAW)
            temps[use->value].uses++;
    }
    instr.traits |= kinds & (MIR_USES_SCALARS | MIR_USES_VECTORS);
    *LIST_ADD(mir->context, mir->instrs) = instr;
    return result;
}

/* Adds an edge from the open block to those in `*waiting`, whose target is still to come. */
void mir_add_edge(Mir *mir, MirFile file, uint32_t *waiting, const MirTemp *sources,
                  uint32_t count);

/* Closes the open block, and opens the next. */
void mir_add_block(Mir *mir);

/* Sends waiting edges, of `count` sources each, to the open block. Gives the joined values: phis
 * wherever the sources differ, or everywhere in a loop's header. */
void mir_join(Mir *mir, MirFile file, uint32_t waiting, MirTemp *joined, uint32_t count);

/* Makes the open block, before its joins, the header of a loop; and ends that loop. */
void mir_begin_loop(Mir *mir);
void mir_repeat_loop(Mir *mir, MirFile file, const MirTemp *sources);
void mir_end_loop(Mir *mir);

/* ---- Passes ---- */

/* Drops the instructions and phis whose results nothing uses. */
void mir_remove_dead_code(Mir *mir);

/* Fills in live sets, spans, pressures and MIR_LAST_USE. */
void mir_find_liveness(Mir *mir);
/* The same for a block whose instructions have changed their order. */
void mir_update_liveness(Mir *mir, uint32_t block);

#endif
