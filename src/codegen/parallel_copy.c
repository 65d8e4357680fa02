/* Turns moves that act at once into a sequence. A move goes when nothing still needs what it
 * overwrites. What is then left are cycles: swaps undo those in registers, and a spare slot breaks
 * those that pass through memory. */
#include "codegen/allocator.h"

#include <stdlib.h>

enum { NONE = UINT32_MAX };

typedef struct {
    Allocator *a;
    MirMove *moves;
    uint32_t *writer;  /* by move: the move that overwrites its source, or NONE */
    uint32_t *readers; /* by move: those still to read its destination; NONE once it is out */
} Sequencer;

static int by_destination(const void *left, const void *right)
{
    MirPlace a = ((const MirMove *)left)->to;
    MirPlace b = ((const MirMove *)right)->to;
    return (a > b) - (a < b);
}

static void put(Sequencer *s, MirPlace to, MirPlace from, bool swaps)
{
    *LIST_ADD(s->a->mir->context, s->a->graph->edge_moves) = (MirMove){to, from, 0, swaps};
}

/* Emits a move that is ready, and each one that this makes ready in turn. */
static void put_chain(Sequencer *s, uint32_t i)
{
    while (i != NONE && !s->readers[i]) {
        put(s, s->moves[i].to, s->moves[i].from, false);
        s->readers[i] = NONE;
        i = s->writer[i];
        if (i != NONE)
            s->readers[i]--;
    }
}

static MirPlace spare_slot(Allocator *a)
{
    if (!a->spare)
        a->spare = mir_new_temps(a->mir, 1);
    return slot_of(a->spare);
}

static void put_cycle(Sequencer *s, uint32_t first)
{
    uint32_t last = first;
    bool in_registers = s->moves[first].to < MIR_MAX_REGISTERS;
    for (; s->writer[last] != first; last = s->writer[last])
        in_registers &= s->moves[last].from < MIR_MAX_REGISTERS;
    if (in_registers) {
        for (uint32_t i = first; i != last; i = s->writer[i]) {
            put(s, s->moves[i].to, s->moves[i].from, true);
            s->readers[i] = NONE;
        }
        s->readers[last] = NONE;
        return;
    }
    put(s, spare_slot(s->a), s->moves[last].from, false);
    s->moves[last].from = spare_slot(s->a);
    s->writer[last] = NONE;
    s->readers[first] = 0;
    put_chain(s, first);
}

void sequence_moves(Allocator *a, MirMove *moves, uint32_t count)
{
    Sequencer s = {a, moves, NEW_ARRAY(a->mir->context, uint32_t, count),
                   NEW_ZEROED(a->mir->context, uint32_t, count)};
    qsort(moves, count, sizeof *moves, by_destination);
    for (uint32_t i = 0; i < count; i++) {
        const MirMove *writer =
            bsearch(&(MirMove){.to = moves[i].from}, moves, count, sizeof *moves, by_destination);
        s.writer[i] = writer ? (uint32_t)(writer - moves) : NONE;
        if (writer)
            s.readers[s.writer[i]]++;
    }
    for (uint32_t i = 0; i < count; i++)
        put_chain(&s, i);
    for (uint32_t i = 0; i < count; i++)
        if (s.readers[i] != NONE)
            put_cycle(&s, i);
}
