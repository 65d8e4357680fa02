/* What the parts of the vectoriser's planner share. */
#ifndef OPT_PACKER_H
#define OPT_PACKER_H

#include "ir/dominance.h"
#include "opt/packs.h"

typedef struct Gathering Gathering;

/* What the planner knows of one instruction. */
typedef struct {
    IrRef home;      /* 0 if its lanes have several */
    IrId marker;     /* the last control instruction before it */
    IrId next;       /* in its bucket, nearest first */
    IrId last_alike; /* the one before it with its opcode that began a pack */
    IrId mate;       /* the next in the ring of values that have its home */
    uint8_t mates;   /* how many that ring holds */
    uint8_t width;   /* as opt_vector_width */
    bool is_link;    /* a multiply or multiply-add whose one use is as the addend of another */
} PackNode;

typedef struct {
    const IrShader *shader;
    const IrCode *code;
    IrInstr *instrs;
    uint32_t *uses;
    const IrSubtree *dominance; /* NULL in straight-line code */
    PackPlan plan;
    PackNode *nodes;
    IrId *buckets;
    uint32_t bucket_mask;
    IrId last_alike[IR_OP_COUNT];
    bool has_write_masks, may_gather;
    Gathering *gatherings; /* by the id of the first lane */
    WordList links;
} Packer;

/* How values may come to share a register, from worst to best. */
typedef enum { PACK_APART, PACK_BY_PLACING, PACK_TOGETHER } PackFit;

static inline const IrRef *packer_sources(const Packer *p, IrId id)
{
    return ir_sources(p->code, &p->instrs[id]);
}

/* For what has no home of its own: a sign, or a lane of a vector. */
IrRef packer_find_home(const Packer *p, IrRef ref);

static inline IrRef packer_home(const Packer *p, IrRef ref)
{
    IrRef home = p->nodes[ir_id(ref)].home;
    return home ? home : packer_find_home(p, ref);
}

/* ---- packs.c ---- */

/* Looks for a pack that the instruction can join. */
void packer_offer(Packer *p, IrId id);
/* How `ref` can come into the register of `others`, which can share one. */
PackFit packer_fit(const Packer *p, const IrRef *others, unsigned count, IrRef ref);
/* Gives two values one home, if there is still room. */
void packer_share(Packer *p, IrRef x, IrRef y);
/* Whether the value exists just before `place`, or can be computed there. */
bool packer_is_at_hand(const Packer *p, IrRef ref, IrId place);

/* ---- pack_dots.c ---- */

void packer_mark_link(Packer *p, IrId id);
/* Makes dot products of the sum that ends here, and offers what is left of it. */
void packer_plan_sum(Packer *p, IrId top);

/* ---- pack_gains.c ---- */

void packer_drop_losing_packs(Packer *p);

#endif
