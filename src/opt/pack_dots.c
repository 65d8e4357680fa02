/* Finds dot products in chains of multiply-adds: runs of terms whose first factors can share one
 * register, and whose second factors another.
 *
 * A chain is planned whole, at its last link, when the homes of all its factors are known. A matrix
 * times a vector thus becomes dot products if the matrix is held by rows, and is left to be packed
 * into vector multiply-adds if it is held by columns.
 */
#include "opt/packer.h"

typedef struct {
    Dot dot;
    unsigned count;
    bool is_natural; /* one side needed no placing */
} Run;

static bool is_loose_product(const IrInstr *instr)
{
    return (instr->op == IR_FFMA || instr->op == IR_FMUL) && instr->bits == 32 &&
           instr->components == 1 && !(instr->flags & IR_EXACT);
}

void packer_mark_link(Packer *p, IrId id)
{
    IrId addend = ir_id(p->instrs[id].src[2]);
    if (p->uses[addend] == 1 && is_loose_product(&p->instrs[id]) &&
        is_loose_product(&p->instrs[addend]) && p->nodes[addend].marker == p->nodes[id].marker)
        p->nodes[addend].is_link = true;
}

static unsigned score(const Packer *p, const Run *run, IrRef first, IrRef second)
{
    unsigned fit = packer_fit(p, run->dot.sides[0], run->count, first);
    return fit ? fit * packer_fit(p, run->dot.sides[1], run->count, second) : 0;
}

static bool extend(const Packer *p, Run *run, IrId term)
{
    IrRef factors[2] = {p->instrs[term].src[0], p->instrs[term].src[1]};
    bool swapped = false;
    if (run->count) {
        unsigned straight = score(p, run, factors[0], factors[1]);
        unsigned crossed = score(p, run, factors[1], factors[0]);
        if (!straight && !crossed)
            return false;
        swapped = crossed > straight;
        run->is_natural = max_u32(straight, crossed) > PACK_BY_PLACING || factors[0] == factors[1];
    }
    run->dot.sides[0][run->count] = factors[swapped];
    run->dot.sides[1][run->count++] = factors[!swapped];
    return true;
}

static void swap(IrRef *x, IrRef *y)
{
    IrRef first = *x;
    *x = *y;
    *y = first;
}

/* Makes an addend the fourth lane of the second side. */
static bool absorb_addend(const Packer *p, Run *run, IrRef addend)
{
    Dot *dot = &run->dot;
    PackFit first = packer_fit(p, dot->sides[0], 3, addend);
    PackFit second = packer_fit(p, dot->sides[1], 3, addend);
    if (!first && !second)
        return false;
    for (unsigned lane = 0; first > second && lane < 3; lane++)
        swap(&dot->sides[0][lane], &dot->sides[1][lane]);
    dot->sides[1][3] = addend;
    return true;
}

static void make_dot(Packer *p, IrId id, IrOp op, Dot *dot)
{
    /* Contraction begins a chain with the second term. Lanes read best in their factors' order. */
    bool is_crossed =
        min_u32(dot->sides[0][0], dot->sides[1][0]) > min_u32(dot->sides[0][1], dot->sides[1][1]);
    for (unsigned side = 0; side < 2; side++) {
        IrRef *lanes = dot->sides[side];
        for (unsigned lane = 1; lane < 4 && lanes[lane]; lane++)
            packer_share(p, lanes[0], lanes[lane]);
        if (is_crossed)
            swap(&lanes[0], &lanes[1]);
    }
    p->instrs[id] = (IrInstr){.op = op, .bits = 32, .components = 1, .payload = p->plan.dots.count};
    p->nodes[id].width = 0;
    *LIST_ADD(p->shader->context, p->plan.dots) = *dot;
}

/* `links` are the run's terms, last first. Returns whether a dot product has taken their place. */
static bool replace_run(Packer *p, Run *run, const IrId *links)
{
    IrId top = links[0];
    IrId bottom = links[run->count - 1];
    IrRef addend = p->instrs[bottom].op == IR_FFMA ? p->instrs[bottom].src[2] : 0;
    unsigned kept = 1;
    if (run->count == 2 && (addend || !run->is_natural))
        return false;
    if (!addend) {
        make_dot(p, top, IR_FDOT2 + run->count - 2, &run->dot);
    } else if (run->count == 3 && absorb_addend(p, run, addend)) {
        make_dot(p, top, IR_FDOT_AFFINE, &run->dot);
    } else {
        /* The last link but one becomes the dot product, and the last an add. */
        if (!packer_is_at_hand(p, p->instrs[top].src[0], links[1]) ||
            !packer_is_at_hand(p, p->instrs[top].src[1], links[1]))
            return false;
        make_dot(p, links[kept++], IR_FDOT2 + run->count - 2, &run->dot);
        p->instrs[top] = (IrInstr){.op = IR_FADD,
                                   .bits = 32,
                                   .components = 1,
                                   .source_count = 2,
                                   .src = {ir_ref(links[1]), addend}};
        packer_offer(p, top);
    }
    p->plan.merged += run->count - kept;
    while (kept < run->count)
        p->uses[links[kept++]] = 0;
    return true;
}

void packer_plan_sum(Packer *p, IrId top)
{
    WordList *links = &p->links;
    links->count = 0;
    for (IrId id = top; id == top || p->nodes[id].is_link; id = ir_id(p->instrs[id].src[2]))
        *LIST_ADD(p->shader->context, *links) = id;
    for (uint32_t left = links->count; left;) {
        Run run = {0};
        while (left > 1 && run.count < min_u32(left, 4) &&
               extend(p, &run, links->items[left - 1 - run.count]))
            continue;
        if (run.count > 1 && replace_run(p, &run, &links->items[left - run.count]))
            left -= run.count;
        else
            packer_offer(p, links->items[--left]);
    }
}
