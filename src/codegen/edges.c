/* Carries the allocation from block to block. A block takes its registers from the edges that
 * enter it, and each edge then gets the moves that make up any difference. */
#include "codegen/allocator.h"

static const MirNode *target_of(const Allocator *a, uint32_t edge)
{
    return mir_node(a->mir, a->file, a->graph->edges.items[edge].to);
}

static void resolve_edge(Allocator *a, uint32_t index, const uint16_t *arrivals)
{
    MirGraph *graph = a->graph;
    MirEdge *edge = &graph->edges.items[index];
    const MirNode *node = target_of(a, index);
    const uint16_t *departures = a->departures[index];
    LIST(MirMove) moves = {0};
    for (uint32_t i = 0; i < node->live_count; i++)
        if (arrivals[i] != departures[i] && arrivals[i] != MIR_IN_MEMORY)
            *LIST_ADD(a->mir->context, moves) =
                (MirMove){.to = arrivals[i],
                          .from = place_of(graph->live.items[node->first_live + i], departures[i])};
    for (uint32_t i = 0; i < node->phi_count; i++) {
        const MirPhi *phi = &graph->phis.items[node->first_phi + i];
        MirTemp source = graph->sources.items[edge->first_source + i];
        MirMove move = {.to = place_of(phi->temp, phi->reg),
                        .from = place_of(source, departures[node->live_count + i])};
        if (source && move.to != move.from)
            *LIST_ADD(a->mir->context, moves) = move;
    }

    edge->moves_are_harmless = true;
    for (uint32_t i = 0; i < moves.count; i++)
        edge->moves_are_harmless &= moves.items[i].to >= MIR_MAX_REGISTERS ||
                                    set_has(&a->free_at_departure[index], moves.items[i].to);
    edge->first_move = graph->edge_moves.count;
    if (moves.count)
        sequence_moves(a, moves.items, moves.count);
    edge->end_move = graph->edge_moves.count;
}

void edges_leave_block(Allocator *a)
{
    const MirGraph *graph = a->graph;
    const MirNode *leaving = mir_node(a->mir, a->file, a->block);
    if (graph->has_banished)
        spill_banished(a);
    for (unsigned k = 0; k < 2 && leaving->out[k]; k++) {
        uint32_t index = leaving->out[k];
        const MirEdge *edge = &graph->edges.items[index];
        const MirNode *node = target_of(a, index);
        uint16_t *places = NEW_ARRAY(a->mir->context, uint16_t, node->live_count + node->phi_count);
        for (uint32_t i = 0; i < node->live_count; i++)
            places[i] = a->home[graph->live.items[node->first_live + i]];
        for (uint32_t i = 0; i < node->phi_count; i++)
            places[node->live_count + i] = a->home[graph->sources.items[edge->first_source + i]];
        a->departures[index] = places;
        a->free_at_departure[index] = a->free;
        if (edge->to <= a->block)
            resolve_edge(a, index, a->arrivals[edge->to]);
    }
}

/* Live values stay where the earliest edge has them: that edge is the likeliest to leave a block
 * that has two, where moves cost the most. One that any edge has spilled stays in memory. */
static void place_live_values(Allocator *a, const MirNode *node, uint32_t first_edge)
{
    const MirEdge *edges = a->graph->edges.items;
    const MirTemp *live = a->graph->live.items + node->first_live;
    uint32_t earliest = first_edge;
    while (edges[earliest].next_in)
        earliest = edges[earliest].next_in;
    a->free = a->registers->usable;
    a->copies = (RegisterSet){0};
    for (uint32_t i = 0; i < node->live_count; i++) {
        unsigned reg = a->departures[earliest][i];
        for (uint32_t e = first_edge; a->has_evicted && e; e = edges[e].next_in)
            reg = a->departures[e][i] == MIR_IN_MEMORY ? MIR_IN_MEMORY : reg;
        if (reg == MIR_IN_MEMORY)
            a->home[live[i]] = MIR_IN_MEMORY;
        else
            occupy(a, reg, live[i]);
    }
}

/* The free register in which the most edges have the phi's source. Only the last few are asked. A
 * tie goes to the register of its class, where the joins around this one will want it. */
static unsigned commonest_source(const Allocator *a, uint32_t first_edge, uint32_t column,
                                 unsigned wish)
{
    enum { ASKED = 8 };
    uint16_t regs[ASKED];
    unsigned count = 0;
    for (uint32_t e = first_edge; e && count < ASKED; e = a->graph->edges.items[e].next_in)
        regs[count++] = a->departures[e][column];
    unsigned best = NO_REGISTER;
    unsigned best_votes = 0;
    for (unsigned i = 0; i < count; i++) {
        unsigned votes = regs[i] + 1U == wish;
        for (unsigned k = i; k < count; k++)
            votes += 2 * (regs[k] == regs[i]);
        if (votes > best_votes && regs[i] != MIR_IN_MEMORY && set_has(&a->free, regs[i])) {
            best = regs[i];
            best_votes = votes;
        }
    }
    return best;
}

static void place_phi(Allocator *a, MirTemp temp, unsigned reg)
{
    a->home[temp] = reg;
    if (reg != NO_REGISTER) {
        coalesce_class(a, temp)->wish = reg + 1;
        define(a, reg, temp);
    }
}

static void place_phis(Allocator *a, const MirNode *node, uint32_t first_edge)
{
    const MirPhi *phis = a->graph->phis.items + node->first_phi;
    for (uint32_t i = 0; i < node->phi_count; i++)
        place_phi(a, phis[i].temp,
                  commonest_source(a, first_edge, node->live_count + i,
                                   coalesce_class(a, phis[i].temp)->wish));
    for (uint32_t i = 0; i < node->phi_count; i++) {
        if (a->home[phis[i].temp] != NO_REGISTER)
            continue;
        unsigned reg;
        do
            reg = coalesce_choose(a, &(MirOperand){.value = phis[i].temp, .size = 1});
        while (reg == NO_REGISTER && (spill_raise_limit(a) || spill_furthest(a)));
        place_phi(a, phis[i].temp, reg);
    }
}

void edges_enter_block(Allocator *a)
{
    MirGraph *graph = a->graph;
    const MirNode *node = mir_node(a->mir, a->file, a->block);
    uint32_t first_edge = node->first_in;
    if (graph->edges.items[first_edge].from >= a->block)
        first_edge = graph->edges.items[first_edge].next_in;
    place_live_values(a, node, first_edge);
    if (!node->phi_count && !graph->edges.items[node->first_in].next_in)
        return;
    place_phis(a, node, first_edge);
    if (mir_is_loop_header(a->mir, a->block))
        spill_before_loop(a);

    uint16_t *arrivals = NEW_ARRAY(a->mir->context, uint16_t, node->live_count);
    for (uint32_t i = 0; i < node->live_count; i++)
        arrivals[i] = a->home[graph->live.items[node->first_live + i]];
    for (uint32_t i = 0; i < node->phi_count; i++) {
        MirPhi *phi = &graph->phis.items[node->first_phi + i];
        phi->reg = a->home[phi->temp];
    }
    a->arrivals[a->block] = arrivals;
    for (uint32_t e = first_edge; e; e = graph->edges.items[e].next_in)
        resolve_edge(a, e, arrivals);
}
