/* What the parts of the register allocator share. */
#ifndef CODEGEN_ALLOCATOR_H
#define CODEGEN_ALLOCATOR_H

#include "codegen/allocate.h"

/* Temporaries that phis connect form a class, which would like to stay in one register. The span
 * of its root covers them all. */
typedef struct {
    MirTemp parent; /* 0 in the class's root, where the other fields count */
    uint32_t row;   /* or 0; row_of() brings this and `slot` up to date */
    int16_t slot;
    uint16_t wish; /* a register plus one */
    bool has_phis : 1, is_met : 1, is_live : 1;
    bool evicts : 1, is_evicted : 1; /* it takes a slot that is still held; it loses its own */
    bool displaced : 1; /* of the temporary itself: it was moved out of another's way */
} Preference;

typedef struct {
    MirSpan span;    /* of all that it holds */
    uint32_t wanted; /* the instruction after the last that needs it there */
    MirTemp last;    /* the class that dies last; 0 for a copy */
} Slot;

/* Slots that would like consecutive registers. See rows.c. */
typedef struct {
    Slot *slots;
    int low, size; /* the first slot's number, which falls as the row grows left */
    int aligned;   /* this slot's register is a multiple of `align` */
    unsigned align;
    uint32_t parent; /* once joined: its slot 0 is the parent's slot `shift` */
    int shift;
    int base; /* once placed: the register of slot 0 */
    bool is_placed, is_high;
    bool is_fixed; /* its slots are the registers themselves */
} Row;

typedef struct {
    Mir *mir;
    MirFile file;
    MirGraph *graph;
    const MirRegisterFile *registers;
    uint32_t block, position;

    uint32_t open_limit; /* grows by steps, up to the file's limit, before anything is spilled */
    RegisterSet open;    /* usable, and below `open_limit` */
    RegisterSet free;
    RegisterSet wished; /* best left for a value that is still to come */
    RegisterSet locked; /* read or written by the instruction at hand */
    RegisterSet touched;
    RegisterSet copies; /* moved into in this block: `holder` is right even once they are free */
    unsigned turn;      /* where the search for a single register starts */
    MirTemp *holder;    /* of each register that is not free */
    uint16_t *home;     /* by live temporary: a register, or MIR_IN_MEMORY */
    MirSpan *wanted;    /* of each register that is wished */
    Preference *preferences;
    LIST(Row) rows;
    bool keeps_high; /* some row wants the high registers */

    /* By edge: where the target's live values and then its phi sources are, as the edge leaves. */
    uint16_t **departures;
    RegisterSet *free_at_departure;
    uint16_t **arrivals; /* by loop header: where it wants its live values */

    bool has_evicted;
    WordList spilled;
    uint32_t *first_use, *use_positions; /* built at the first spill */
    MirTemp spare;                       /* its slot breaks cycles of moves through memory */
} Allocator;

static inline MirPlace slot_of(MirTemp temp)
{
    return MIR_MAX_REGISTERS + temp;
}

static inline MirPlace place_of(MirTemp temp, unsigned reg)
{
    return reg == MIR_IN_MEMORY ? slot_of(temp) : reg;
}

static inline void occupy(Allocator *a, unsigned reg, MirTemp temp)
{
    set_remove(&a->free, reg);
    a->holder[reg] = temp;
    a->home[temp] = reg;
}

static inline void lock_run(Allocator *a, unsigned first, unsigned size)
{
    for (unsigned reg = first; reg < first + size; reg++)
        set_add(&a->locked, reg);
}

/* The registers that may be given out now. */
static inline RegisterSet available(const Allocator *a)
{
    return set_without(set_both(a->free, &a->open), &a->locked);
}

/* ---- tuples.c ---- */

void tuples_place_uses(Allocator *a, MirOperand *uses, const MirOperand *end);
/* Opens more registers until such a run is free, while that costs no occupancy. */
void tuples_open_run(Allocator *a, unsigned size);
/* Spills until `count` registers are free, as far as it can. */
void tuples_make_room(Allocator *a, unsigned count);
/* The run that takes the fewest moves to fill. `members` is NULL for a definition. */
unsigned tuples_choose_run(Allocator *a, const RegisterSet *barred, const MirOperand *members,
                           unsigned size);
void tuples_move_aside(Allocator *a, unsigned reg);

/* ---- coalesce.c ---- */

void coalesce_prepare(Allocator *a);
/* A free run for a definition, or NO_REGISTER. One that evicts may get a register that is held. */
unsigned coalesce_choose(Allocator *a, const MirOperand *def);
/* Has a temporary with no better wish take over the register of an operand that dies. */
void coalesce_follow(Allocator *a, MirTemp temp, const MirOperand *operand);
/* Notes where a temporary was defined, for the sake of those that want to be with it. */
void coalesce_placed(Allocator *a, MirTemp temp, unsigned reg);

static inline MirTemp coalesce_root(const Allocator *a, MirTemp temp)
{
    MirTemp parent = a->preferences[temp].parent;
    return parent ? parent : temp;
}

static inline Preference *coalesce_class(const Allocator *a, MirTemp temp)
{
    return &a->preferences[coalesce_root(a, temp)];
}

/* The common case: a value with no others to be with. */
static inline bool is_unattached(const Allocator *a, MirTemp temp)
{
    const Preference *preference = &a->preferences[temp];
    return !(preference->parent | preference->row) && !preference->has_phis;
}

/* Gives a temporary its first register. */
static inline void define(Allocator *a, unsigned reg, MirTemp temp)
{
    occupy(a, reg, temp);
    set_add(&a->touched, reg);
    if (!is_unattached(a, temp) || set_has(&a->wished, reg))
        coalesce_placed(a, temp, reg);
}

/* ---- rows.c ---- */

void rows_plan(Allocator *a);

/* NULL for a class in no row. */
static inline Row *row_of(const Allocator *a, Preference *class)
{
    if (!class->row)
        return NULL;
    Row *row = &a->rows.items[class->row];
    for (; row->parent; row = &a->rows.items[class->row]) {
        const Row *parent = &a->rows.items[row->parent];
        if (parent->parent) { /* halves the path */
            row->shift += parent->shift;
            row->parent = parent->parent;
        }
        class->slot = (int16_t)(class->slot + row->shift);
        class->row = row->parent;
    }
    return row;
}

/* ---- spill.c ---- */

/* Opens more registers. False at the limit. */
bool spill_raise_limit(Allocator *a);
void spill_register(Allocator *a, unsigned reg);
/* Sends the banished values that the block has touched back to memory, as it ends. */
void spill_banished(Allocator *a);
/* Spills the unlocked value that is needed last. False if there is none. */
bool spill_furthest(Allocator *a);
void spill_before_loop(Allocator *a);
void spill_assign_slots(Allocator *a);

/* ---- edges.c ---- */

void edges_enter_block(Allocator *a);
void edges_leave_block(Allocator *a);

/* ---- parallel_copy.c ---- */

/* Orders moves that act at once, onto the graph's `edge_moves`. */
void sequence_moves(Allocator *a, MirMove *moves, uint32_t count);

#endif
