/* What the parts of the register allocator share. */
#ifndef CODEGEN_ALLOCATOR_H
#define CODEGEN_ALLOCATOR_H

#include "codegen/allocate.h"

/* Temporaries that phis connect form a class, which would like to stay in one register. */
typedef struct {
    MirTemp parent;     /* 0 in the class's root, where the other fields count */
    uint32_t tuple_use; /* the operand where it is first wanted in a tuple, plus one */
    uint16_t wish;      /* a register plus one */
    bool has_phis;
    bool displaced; /* of the temporary itself: it was moved out of another's way */
} Preference;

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
    unsigned turn;                     /* where the search for a single register starts */
    MirTemp holder[MIR_MAX_REGISTERS]; /* of each register that is not free */
    uint16_t *home;                    /* by live temporary: a register, or MIR_IN_MEMORY */
    Preference *preferences;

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

/* The registers that may be given out now. */
static inline RegisterSet available(const Allocator *a)
{
    return set_without(set_both(a->free, &a->open), &a->locked);
}

/* ---- coalesce.c ---- */

void coalesce_prepare(Allocator *a);
/* A free run for a tuple whose first member is `temp`, or NO_REGISTER. */
unsigned coalesce_choose(Allocator *a, MirTemp temp, unsigned size);
/* Has a temporary with no better wish take over the register of an operand that dies. */
void coalesce_follow(Allocator *a, MirTemp temp, const MirOperand *operand);
/* Notes where a temporary was defined, for the sake of those that want to be with it. */
void coalesce_placed(Allocator *a, MirTemp temp, unsigned reg);

static inline Preference *coalesce_class(const Allocator *a, MirTemp temp)
{
    MirTemp parent = a->preferences[temp].parent;
    return &a->preferences[parent ? parent : temp];
}

/* ---- spill.c ---- */

/* Opens more registers. False at the limit. */
bool spill_raise_limit(Allocator *a);
void spill_register(Allocator *a, unsigned reg);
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
