/* Tracks where branches meet, what dominates each meeting, and the values that edges bring.
 *
 * An OpPhi is a variable that each edge writes. Edges read ids, never those variables, so the
 * writes of one edge happen as if at once.
 */
#include "spirv/flow.h"

#define NO_PLACE UINT32_MAX

/* ---- Dominance ---- */

static uint32_t nearest_dominating(Reader *r, uint32_t place)
{
    for (; !r->places.items[place].dominates; place = r->places.items[place].parent)
        spirv_spend(r, 1);
    return place;
}

void flow_resume_at(Reader *r, uint32_t place)
{
    Place *places = r->places.items;
    uint32_t common = nearest_dominating(r, place);
    for (uint32_t at = r->place; at != common; at = places[at].parent)
        places[at].dominates = false;
    for (uint32_t at = place; at != common; at = places[at].parent)
        places[at].dominates = true;
    r->place = place;
}

void flow_enter_new_place(Reader *r)
{
    *LIST_ADD(r->context, r->places) = (Place){r->place, true};
    r->place = r->places.count - 1;
}

/* ---- Joins ---- */

void flow_bind_join(Reader *r, Join *join, Block *block, IrLabel label)
{
    if (++r->nesting > IR_MAX_NESTING)
        OVER_LIMIT(r, "control flow is nested more than %d deep", IR_MAX_NESTING);
    *join = (Join){block, block->join, label, NO_PLACE, r->builder.trail.count};
    block->join = join;
}

Block *flow_unbind_join(Reader *r, const Join *join)
{
    r->nesting--;
    join->block->join = join->outer;
    if (join->dominator == NO_PLACE)
        return NULL;
    flow_resume_at(r, join->dominator);
    return join->block;
}

Block *flow_close_join(Reader *r, const Join *join)
{
    if (join->label != NO_LABEL)
        ir_end(&r->builder);
    return flow_unbind_join(r, join);
}

void flow_arrive(Reader *r, Join *join, const Block *stop)
{
    /* The builder's work for an edge follows the variables written since the construct began. */
    spirv_spend(r, max_u32(r->builder.trail.count, join->trail_mark) - join->trail_mark);
    join->dominator =
        join->dominator == NO_PLACE ? r->place : nearest_dominating(r, join->dominator);
    if (join->block == stop)
        return;
    if (join->label == NO_LABEL)
        INVALID(r, "unstructured control flow: a branch goes to block %u", join->block->label);
    ir_exit(&r->builder, join->label);
}

unsigned flow_staying_way(const Block *block, const Block *stop)
{
    Block *const *ways = block->successors;
    if (block->successor_count == 1)
        return 0;
    return ways[1]->join && (!ways[0]->join || ways[0] == stop) ? 0 : 1;
}

/* Whether the walk from `block` ends by running into `stop`. */
static bool runs_into(Reader *r, const Block *block, const Block *stop)
{
    for (uint32_t left = block->function ? block->function->block_count : 0; left; left--) {
        if (block->join || !block->start)
            break;
        spirv_spend(r, 1);
        block = block->merge ? block->merge : block->successors[flow_staying_way(block, stop)];
    }
    return block == stop;
}

void flow_label_join(Reader *r, Join *join, Block *const *arms, unsigned arm_count)
{
    unsigned direct = 0;
    for (unsigned i = 0; i < arm_count; i++)
        direct += runs_into(r, arms[i], join->block);
    if (direct != join->block->predecessor_count)
        join->label = ir_block(&r->builder);
}

void flow_find_region(Reader *r, Block *start)
{
    start->mark = ++r->mark;
    r->region.count = 0;
    *LIST_ADD(r->context, r->region) = start;
    for (uint32_t i = 0; i < r->region.count; i++) {
        const Block *block = r->region.items[i];
        spirv_spend(r, block->successor_count);
        for (uint32_t k = 0; k < block->successor_count; k++) {
            Block *next = block->successors[k];
            if (!next->join && next->mark != r->mark) {
                next->mark = r->mark;
                *LIST_ADD(r->context, r->region) = next;
            }
        }
    }
}

/* ---- Edges ---- */

/* Seeks the block's next OpPhi from `*at`. */
static bool next_phi(Reader *r, const Block *block, uint32_t *at)
{
    while (*at < block->after_phis) {
        *at = spirv_seek(r, *at);
        spirv_spend(r, 1);
        if (spirv_opcode(r) == SpvOpPhi)
            return true;
        if (!spirv_is_remark(r))
            INVALID(r, "an instruction stands before an OpPhi");
    }
    return false;
}

void flow_write_variables(Reader *r, IrVariable first, const Type *type, unsigned index)
{
    const IrRef *scalars = spirv_value_of(r, index, type);
    spirv_spend(r, type_scalars(type));
    for (uint32_t i = 0; i < type_scalars(type); i++)
        ir_write(&r->builder, first + i, scalars[i]);
}

void flow_read_variables(Reader *r, IrVariable first, const Type *type)
{
    IrRef *scalars = spirv_result(r, type);
    for (uint32_t i = 0; i < type_scalars(type); i++)
        scalars[i] = ir_read(&r->builder, first + i);
}

void flow_forget_variables(Reader *r, IrVariable first, IrVariable end)
{
    spirv_spend(r, (end - first) / 8);
    while (first < end)
        ir_forget(&r->builder, first++);
}

/* Phis mostly list the edges in the order in which they are taken, so the search goes on from the
 * last one found. */
static unsigned incoming_operand(Reader *r, const Block *from, Block *to)
{
    uint32_t pairs = (max_u32(r->current.length, 3) - 3) / 2;
    for (uint32_t tries = 0; tries < pairs; tries++, to->last_pair++) {
        if (to->last_pair >= pairs)
            to->last_pair = 0;
        if (r->current.words[4 + 2 * to->last_pair] == from->label) {
            spirv_spend(r, tries / 8);
            return 3 + 2 * to->last_pair;
        }
    }
    INVALID(r, "there is no value for the edge from block %u", from->label);
}

Block *flow_take_edge(Reader *r, const Block *from, Block *to)
{
    if (to->after_phis == to->start)
        return to;
    Instruction branch = r->current;
    bool is_first = to->phis_in != to->function->calls;
    to->phis_in = to->function->calls;
    to->first_phi = is_first ? r->builder.variables.count : to->first_phi;
    IrVariable variable = to->first_phi;
    for (uint32_t at = to->start; next_phi(r, to, &at);) {
        const Type *type = spirv_type(r, 1);
        if (is_first)
            spirv_new_variables(r, type);
        flow_write_variables(r, variable, type, incoming_operand(r, from, to));
        variable += type_scalars(type);
    }
    to->end_phi = variable;
    r->current = branch;
    return to;
}

void flow_read_phis(Reader *r, const Block *block)
{
    if (block->after_phis == block->start)
        return;
    IrVariable variable = block->first_phi;
    for (uint32_t at = block->start; next_phi(r, block, &at);) {
        if (block == block->function->entry)
            INVALID(r, "a function starts with an OpPhi");
        const Type *type = spirv_type(r, 1);
        flow_read_variables(r, variable, type);
        variable += type_scalars(type);
    }
    if (!block->continue_target)
        flow_forget_variables(r, block->first_phi, block->end_phi);
}
