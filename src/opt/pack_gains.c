/* Without write masks, lanes cost instructions to gather and to take apart. This drops each cluster
 * of packs that would cost more than it saves. */
#include "opt/packer.h"

struct Gathering {
    IrRef lanes; /* a digest */
    uint32_t payer;
};

static Pack *root_of(Packer *p, const Pack *pack)
{
    Pack *packs = p->plan.packs.items;
    uint32_t at = pack->cluster;
    while (packs[at].cluster != at)
        at = packs[at].cluster = packs[packs[at].cluster].cluster;
    return &packs[at];
}

static void unite(Packer *p, const Pack *a, const Pack *b)
{
    Pack *from = root_of(p, a);
    Pack *to = root_of(p, b);
    if (from == to)
        return;
    to->gain += from->gain;
    from->cluster = to->cluster;
}

/* Packs that gather the same lanes pay once, and so stand or fall together. */
static int32_t cost_of_gathering(Packer *p, const Pack *pack, IrRef first, IrRef lanes)
{
    Gathering *known = &p->gatherings[ir_id(first)];

    if (known->payer && known->lanes == lanes) {
        unite(p, pack, &p->plan.packs.items[known->payer]);
        return 0;
    }
    *known = (Gathering){lanes, pack - p->plan.packs.items};
    return pack->count - 1;
}

/* A negation that its user takes for free saves nothing by being packed. */
static void weigh_pack(Packer *p, const Pack *pack)
{
    const IrInstr *first = &p->instrs[pack->members[0]];
    bool is_free =
        first->op == IR_PHI || (first->op == IR_FNEG && p->shader->target->has_source_modifiers);
    int32_t gain = is_free ? 0 : pack->count - 1;
    for (uint32_t i = 0; i < first->source_count; i++) {
        IrRef source = packer_sources(p, pack->members[0])[i];
        bool scattered = false;
        IrRef lanes = 0;
        for (unsigned lane = 0; lane < pack->count; lane++) {
            IrRef own = packer_sources(p, pack->members[lane])[i];
            scattered |= packer_home(p, own) != packer_home(p, source);
            lanes = lanes * 31 + own;
            if (p->plan.pack_of[ir_id(own)])
                unite(p, pack, opt_pack_of(&p->plan, ir_id(own)));
        }
        gain -= scattered ? cost_of_gathering(p, pack, source, lanes) : 0;
    }
    root_of(p, pack)->gain += gain;
}

/* Whether a scalar user must first shift an upper lane down. */
static bool needs_extract(const IrInstr *user)
{
    return !ir_op_is(user->op, IR_IS_FLOAT) && user->op != IR_VEC && user->op != IR_JOIN;
}

static void weigh_extracts(Packer *p)
{
    bool *paid = NEW_ZEROED(p->shader->context, bool, p->code->instrs.count);
    for (IrId id = 1; id < p->code->instrs.count; id++) {
        const IrInstr *user = &p->instrs[id];
        if (p->plan.pack_of[id] || !p->uses[id] || !needs_extract(user))
            continue;
        for (uint32_t i = 0; i < user->source_count; i++) {
            IrId source = ir_id(ir_sources(p->code, user)[i]);
            if (!p->plan.pack_of[source] || opt_pack_of(&p->plan, source)->members[0] == source)
                continue;
            root_of(p, opt_pack_of(&p->plan, source))->gain -=
                !paid[source] && p->instrs[source].bits < 32;
            paid[source] = true;
        }
    }
}

void packer_drop_losing_packs(Packer *p)
{
    p->gatherings = NEW_ZEROED(p->shader->context, Gathering, p->code->instrs.count);
    for (uint32_t i = 1; i < p->plan.packs.count; i++)
        weigh_pack(p, &p->plan.packs.items[i]);
    weigh_extracts(p);
    for (uint32_t i = 1; i < p->plan.packs.count; i++) {
        Pack *pack = &p->plan.packs.items[i];
        if (root_of(p, pack)->gain > 0)
            p->plan.merged += pack->count - 1;
        else
            while (pack->count)
                p->plan.pack_of[pack->members[--pack->count]] = 0;
    }
}
