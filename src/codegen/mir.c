/* Builds the blocks and graphs of the machine IR. */
#include "codegen/mir.h"

static uint32_t open_block(const Mir *mir)
{
    return mir->blocks.count - 1;
}

void mir_begin(Mir *mir, Context *context, Switches *switches, uint32_t expected)
{
    *mir = (Mir){.context = context, .switches = switches};
    LIST_RESERVE(context, mir->instrs, expected);
    LIST_RESERVE(context, mir->operands, 4 * (size_t)expected + MIR_MAX_OPERANDS);
    LIST_RESERVE(context, mir->temps, 3 * (size_t)expected / 2);
    mir_new_temps(mir, 1);
    *LIST_ADD(context, mir->blocks) = (MirBlock){0};
    for (MirFile file = 0; file < MIR_FILE_COUNT; file++) {
        MirGraph *graph = &mir->graphs[file];
        *LIST_ADD(context, graph->edges) = (MirEdge){0};
        LIST_RESERVE(context, graph->sources, 1);
        LIST_RESERVE(context, graph->phis, 1);
    }
}

void mir_finish(Mir *mir)
{
    LIST_LAST(mir->blocks).end = mir->instrs.count;
}

/* The unused operand sets an instruction that has none apart from those of the next origin. */
void mir_set_origin(Mir *mir, uint32_t origin)
{
    MirTrail *trail = &mir->trail;
    *LIST_ADD(mir->context, mir->operands) = (MirOperand){.kind = MIR_RAW};
    while (trail->origins.count < mir->operands.count)
        *LIST_ADD(mir->context, trail->origins) = trail->current;
    trail->current = origin;
}

void mir_add_block(Mir *mir)
{
    mir_finish(mir);
    uint32_t loop = LIST_LAST(mir->blocks).loop;
    while (loop && mir->blocks.items[loop].loop_end)
        loop = mir->blocks.items[loop].outer_loop;
    *LIST_ADD(mir->context, mir->blocks) = (MirBlock){.first = mir->instrs.count, .loop = loop};
}

void mir_add_edge(Mir *mir, MirFile file, uint32_t *waiting, const MirTemp *sources, uint32_t count)
{
    MirGraph *graph = &mir->graphs[file];
    *LIST_ADD(mir->context, graph->edges) = (MirEdge){
        .from = open_block(mir), .next_in = *waiting, .first_source = graph->sources.count};
    *waiting = graph->edges.count - 1;
    MirNode *node = &LIST_LAST(mir->blocks).nodes[file];
    node->out[node->out[0] != 0] = *waiting;
    LIST_RESERVE(mir->context, graph->sources, count);
    for (uint32_t i = 0; i < count; i++)
        graph->sources.items[graph->sources.count++] = sources[i];
}

static bool sources_differ(const MirGraph *graph, uint32_t first_edge, uint32_t column)
{
    const MirEdge *edges = graph->edges.items;
    MirTemp first = graph->sources.items[edges[first_edge].first_source + column];
    for (uint32_t e = edges[first_edge].next_in; e; e = edges[e].next_in)
        if (graph->sources.items[edges[e].first_source + column] != first)
            return true;
    return false;
}

void mir_join(Mir *mir, MirFile file, uint32_t waiting, MirTemp *joined, uint32_t count)
{
    MirGraph *graph = &mir->graphs[file];
    MirEdge *edges = graph->edges.items;
    MirNode *node = &LIST_LAST(mir->blocks).nodes[file];
    node->first_in = waiting;
    node->first_phi = graph->phis.count;
    for (uint32_t e = waiting; e; e = edges[e].next_in)
        edges[e].to = open_block(mir);

    for (uint32_t column = 0; column < count; column++) {
        if (!mir_is_loop_header(mir, open_block(mir)) && !sources_differ(graph, waiting, column)) {
            joined[column] = graph->sources.items[edges[waiting].first_source + column];
            continue;
        }
        for (uint32_t e = waiting; e; e = edges[e].next_in) {
            MirTemp *sources = graph->sources.items + edges[e].first_source;
            sources[node->phi_count] = sources[column];
            mir->temps.items[sources[column]].uses++;
        }
        joined[column] = mir_new_temps(mir, 1);
        *LIST_ADD(mir->context, graph->phis) = (MirPhi){.temp = joined[column]};
        node->phi_count++;
    }
}

void mir_begin_loop(Mir *mir)
{
    MirBlock *header = &LIST_LAST(mir->blocks);
    header->outer_loop = header->loop;
    header->loop = open_block(mir);
}

static uint32_t innermost_open_loop(const Mir *mir)
{
    uint32_t loop = LIST_LAST(mir->blocks).loop;
    while (mir->blocks.items[loop].loop_end)
        loop = mir->blocks.items[loop].outer_loop;
    return loop;
}

void mir_repeat_loop(Mir *mir, MirFile file, const MirTemp *sources)
{
    uint32_t header = innermost_open_loop(mir);
    MirNode *node = &mir->blocks.items[header].nodes[file];
    mir_add_edge(mir, file, &node->first_in, sources, node->phi_count);
    LIST_LAST(mir->graphs[file].edges).to = header;
    for (uint32_t i = 0; i < node->phi_count; i++)
        mir->temps.items[sources[i]].uses++;
}

void mir_end_loop(Mir *mir)
{
    mir->blocks.items[innermost_open_loop(mir)].loop_end = mir->blocks.count;
}
