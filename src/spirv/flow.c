/* Walks a function's blocks in structured order, inlining its calls.
 *
 * Each block is read once per call, so flow that would need one twice is unstructured.
 */
#include "spirv/flow.h"

static void claim_block(Reader *r, Block *block)
{
    if (!block->start)
        INVALID(r, "block %u is not defined", block->label);
    if (block->read_in == block->function->calls)
        INVALID(r, "unstructured control flow: a branch goes to block %u", block->label);
    block->read_in = block->function->calls;
}

/* False if control does not come to its end. */
static bool read_body(Reader *r, const Block *block)
{
    flow_enter_new_place(r);
    flow_read_phis(r, block);
    spirv_spend(r, 1 + block->terminator - block->after_phis);
    /* The outer loop goes round once, unless each instruction is to be an origin. */
    for (uint32_t at = block->after_phis; at < block->body_end && r->builder.reachable;) {
        uint32_t end = block->body_end;
        if (r->shader->has_origins) {
            ir_set_origin(&r->builder, at);
            end = at + 1;
        }
        do {
            at = spirv_seek(r, at);
            spirv_read_instruction(r);
        } while (at < end && r->builder.reachable);
    }
    if (r->shader->has_origins)
        ir_set_origin(&r->builder, block->terminator);
    return r->builder.reachable;
}

/* ---- Branches ---- */

void flow_read_arm(Reader *r, const Block *from, Block *to, const Block *stop)
{
    uint32_t place = r->place;
    flow_walk(r, flow_take_edge(r, from, to), stop);
    flow_resume_at(r, place);
    spirv_seek(r, from->terminator);
}

/* The condition on which the branch goes the given way. */
static IrRef condition_of(Reader *r, const Block *block, unsigned way)
{
    IrRef condition = spirv_scalar(r, 1, TYPE_BOOL, 1);
    if (block->successors[0] == block->successors[1])
        condition = ir_constant(&r->builder, 1, 1);
    return way ? ir_op1(&r->builder, IR_NOT, condition) : condition;
}

/* ---- Kills ---- */

/* Running on as a helper keeps its neighbours' derivatives right, and needs no branch. */
static bool killed_lane_runs_on(const Reader *r, const Block *block)
{
    bool is_lenient = (r->module[block->terminator] & SpvOpCodeMask) == SpvOpKill;
    return !r->open_loops && (!r->minds_helpers || (is_lenient && r->takes_derivatives));
}

/* The block whose kill ends the walk from `block`, if its lanes may run on. */
static Block *find_kill(Reader *r, Block *block)
{
    for (uint32_t left = block->function->block_count; left && !block->join; left--) {
        if (block->kills)
            return !block->merge && killed_lane_runs_on(r, block) ? block : NULL;
        if (!block->merge && block->successor_count != 1)
            break;
        spirv_spend(r, 1);
        block = block->merge ? block->merge : block->successors[0];
    }
    return NULL;
}

/* if c { A; kill } else { B }  becomes  if c { A }; demote c; B */
static bool read_killing_selection(Reader *r, const Block *header, unsigned way)
{
    IrBuilder *b = &r->builder;
    Block *last = r->kills ? find_kill(r, header->successors[way]) : NULL;
    if (!last)
        return false;
    IrRef condition = condition_of(r, header, way);
    uint32_t place = r->place;
    Join join;
    ir_if(b, condition, 0);
    flow_bind_join(r, &join, last, NO_LABEL);
    flow_label_join(r, &join, &header->successors[way], 1);
    flow_read_arm(r, header, header->successors[way], last);
    if (flow_close_join(r, &join)) {
        claim_block(r, last);
        read_body(r, last);
    }
    ir_end(b);
    spirv_demote(r, condition);
    flow_resume_at(r, place);
    flow_read_arm(r, header, header->successors[!way], header->merge);
    return true;
}

/* if c { demote; A }  becomes  demote c; if c { A } */
static void hoist_demote(Reader *r, const Block *arm, IrRef condition)
{
    if (r->shader->stage != LATHE_STAGE_FRAGMENT || arm->join || !arm->start ||
        arm->continue_target)
        return;
    Instruction branch = r->current;
    for (uint32_t next = spirv_seek(r, arm->start); next < arm->body_end && spirv_is_remark(r);) {
        next = spirv_seek(r, next);
        spirv_spend(r, 1);
    }
    if (spirv_opcode(r) == SpvOpDemoteToHelperInvocation) {
        spirv_demote(r, condition);
        r->hoisted_demote = r->current.at;
    }
    r->current = branch;
}

/* ---- Selections ---- */

static Block *read_selection(Reader *r, const Block *header)
{
    IrBuilder *b = &r->builder;
    Block *merge = header->merge;
    unsigned first = header->successors[0] == merge;
    IrRef condition = condition_of(r, header, first);
    Join join;
    flow_bind_join(r, &join, merge, NO_LABEL);
    flow_label_join(r, &join, header->successors, 2);
    if (ir_is_constant(condition)) {
        flow_read_arm(r, header, header->successors[ir_value(b, condition) ? first : !first],
                      merge);
    } else if (!read_killing_selection(r, header, 0) && !read_killing_selection(r, header, 1)) {
        hoist_demote(r, header->successors[first], condition);
        ir_if(b, condition, header->hints);
        flow_read_arm(r, header, header->successors[first], merge);
        ir_else(b);
        flow_read_arm(r, header, header->successors[!first], merge);
        ir_end(b);
    }
    return flow_close_join(r, &join);
}

static Block *read_conditional_exit(Reader *r, const Block *block, const Block *stop)
{
    IrBuilder *b = &r->builder;
    unsigned way = flow_staying_way(block, stop);
    IrRef leaves = condition_of(r, block, !way);
    if (!ir_is_constant(leaves)) {
        ir_if(b, leaves, 0);
        flow_read_arm(r, block, block->successors[!way], NULL);
        ir_end(b);
    } else if (ir_value(b, leaves)) {
        way = !way;
    }
    return flow_take_edge(r, block, block->successors[way]);
}

/* ---- Blocks and loops ---- */

/* Gives the next block at this level, or NULL if control does not come there. */
static Block *read_block(Reader *r, Block *block, const Block *stop)
{
    if (!read_body(r, block))
        return NULL;
    spirv_seek(r, block->terminator);
    bool selects = block->merge && !block->continue_target;
    switch (spirv_opcode(r)) {
    case SpvOpSwitch: return flow_read_switch(r, block);
    case SpvOpBranchConditional:
        return selects ? read_selection(r, block) : read_conditional_exit(r, block, stop);
    case SpvOpReturnValue:
        flow_write_variables(r, block->function->result, block->function->result_type, 1);
        break;
    default: break;
    }
    if (selects)
        INVALID(r, "an OpSelectionMerge stands before no conditional branch");
    if (block->kills) {
        spirv_demote(r, ir_constant(&r->builder, 1, 1));
        if (!killed_lane_runs_on(r, block))
            return &r->entry->end;
    }
    return flow_take_edge(r, block, block->successors[0]);
}

static void carry_variable(Reader *r, Variable *variable)
{
    if (variable->mark == r->mark || !spirv_in_scope(r, variable->id, ID_POINTER))
        return;
    variable->mark = r->mark;
    const Pointer *pointer = variable->id->pointer;
    if (pointer->space != SPACE_REGISTERS)
        return;
    uint32_t count = pointer->last_address * pointer->step + type_scalars(pointer->type);
    spirv_spend(r, count);
    for (uint32_t i = 0; i < count; i++)
        ir_carry(&r->builder, pointer->object + pointer->offset + i);
}

static void carry_variables(Reader *r, Block *header)
{
    for (IrVariable phi = header->first_phi; phi < header->end_phi; phi++)
        ir_carry(&r->builder, phi);
    const VariableList *writes = &header->function->writes;
    if (!writes->count)
        return;
    flow_find_region(r, header);
    for (uint32_t i = 0; i < r->region.count; i++) {
        const Block *block = r->region.items[i];
        spirv_spend(r, block->end_write - block->first_write);
        for (uint32_t k = block->first_write; k < block->end_write; k++)
            carry_variable(r, writes->items[k]);
    }
}

static Block *read_loop(Reader *r, Block *header)
{
    Join leave;
    Join repeat;
    flow_bind_join(r, &leave, header->merge, ir_loop(&r->builder, header->hints));
    carry_variables(r, header);
    flow_bind_join(r, &repeat, header, NO_LABEL);
    Block *latch = header->continue_target;
    r->open_loops++;
    if (latch == header) {
        flow_walk(r, read_block(r, header, header), header);
    } else {
        Join next;
        flow_bind_join(r, &next, latch, NO_LABEL);
        flow_label_join(r, &next, &header->successors[flow_staying_way(header, latch)], 1);
        flow_walk(r, read_block(r, header, latch), latch);
        flow_walk(r, flow_close_join(r, &next), header);
    }
    r->open_loops--;
    flow_unbind_join(r, &repeat);
    Block *merge = flow_close_join(r, &leave);
    flow_forget_variables(r, header->first_phi, header->end_phi);
    return merge;
}

void flow_walk(Reader *r, Block *block, const Block *stop)
{
    while (block && !block->join) {
        claim_block(r, block);
        block = block->continue_target ? read_loop(r, block) : read_block(r, block, stop);
    }
    if (block)
        flow_arrive(r, block->join, stop);
}

/* ---- Calls ---- */

static void pass_arguments(Reader *r, const Function *function)
{
    Instruction call = r->current;
    uint32_t at = spirv_seek(r, function->start);
    for (uint32_t i = 0; i < function->parameters.count;) {
        at = spirv_seek(r, at);
        spirv_spend(r, 1);
        if (spirv_opcode(r) != SpvOpFunctionParameter)
            continue;
        Instruction parameter = r->current;
        const Type *type = spirv_type(r, 1);
        r->current = call;
        Id argument = spirv_copy_of(r, 4 + i++, type);
        r->current = parameter;
        spirv_set_copy(r, &argument);
    }
}

void spirv_inline(Reader *r, Function *function, bool is_entry_point)
{
    IrBuilder *b = &r->builder;
    Instruction call = r->current;
    if (is_entry_point && function->parameters.count)
        INVALID(r, "the entry point has parameters");
    spirv_seek(r, function->start);
    const Type *type = function->result_type = spirv_type(r, 1);
    function->result = spirv_new_variables(r, type);
    function->calls++;
    IrVariable first_local = b->variables.count;
    uint32_t place = r->place;
    flow_enter_new_place(r);
    r->current = call;
    pass_arguments(r, function);

    Join join;
    flow_bind_join(r, &join, &function->end, NO_LABEL);
    if (is_entry_point && r->kills)
        join.label = ir_block(b);
    else
        flow_label_join(r, &join, &function->entry, 1);
    flow_walk(r, function->entry, &function->end);
    flow_forget_variables(r, is_entry_point ? r->output_count : first_local, b->variables.count);
    flow_close_join(r, &join);

    flow_resume_at(r, place);
    r->current = call;
    if (is_entry_point || !b->reachable)
        return;
    spirv_check_type(r, 3, type, spirv_type(r, 1));
    flow_read_variables(r, function->result, spirv_type(r, 1));
    flow_forget_variables(r, function->result, first_local);
}
