/* A parent always stands before its children, so each step is one walk along the array. */
#include "ir/dominance.h"

typedef struct {
    IrId *parent;
    IrId *last_edge; /* of an `end`: the place that its latest edge leaves */
} Tree;

/* The common dominator of all edges is the highest of those of each edge and the one before. */
static void add_edge(Tree *tree, IrId from, IrId end)
{
    IrId common = from;
    for (IrId other = tree->last_edge[end]; other && other != common;) {
        if (other > common)
            other = tree->parent[other];
        else
            common = tree->parent[common];
    }
    tree->parent[end] = tree->last_edge[end] ? min_u32(tree->parent[end], common) : from;
    tree->last_edge[end] = from;
}

static void find_parents(Tree *tree, const IrInstr *instrs, uint32_t count)
{
    for (IrId id = 1; id < count; id++) {
        const IrInstr *instr = &instrs[id];
        bool reached = !(instr->flags & IR_UNREACHED);
        if (instr->op == IR_ELSE) {
            if (reached)
                add_edge(tree, id - 1, instr->end);
            tree->parent[id] = instrs[instr->end].start;
        } else if (instr->op == IR_END) {
            const IrInstr *opening = &instrs[instr->start];
            if (reached && opening->op != IR_LOOP)
                add_edge(tree, id - 1, id);
            if (opening->op == IR_IF && !opening->middle)
                add_edge(tree, instr->start, id);
        } else {
            tree->parent[id] = id - 1;
            if (instr->op == IR_EXIT)
                add_edge(tree, id, instrs[instr->start].end);
        }
    }
}

const IrSubtree *ir_find_dominance(const IrShader *shader)
{
    uint32_t count = shader->code.instrs.count;
    Tree tree = {NEW_ZEROED(shader->context, IrId, count),
                 NEW_ZEROED(shader->context, IrId, count)};
    find_parents(&tree, shader->code.instrs.items, count);

    IrSubtree *subtrees = NEW_ZEROED(shader->context, IrSubtree, count);
    for (IrId id = count - 1; id > 0; id--) {
        IrSubtree *parent = &subtrees[tree.parent[id]];
        subtrees[id].first = parent->size + 1; /* for now, relative to the parent */
        parent->size += ++subtrees[id].size;
    }
    subtrees[0].size++;
    for (IrId id = 1; id < count; id++)
        subtrees[id].first += subtrees[tree.parent[id]].first;
    return subtrees;
}
