/* Walks a function's blocks in structured order, and builds its control flow in the IR.
 *
 * While a construct is open, the block where it ends is a join. A branch to the innermost join
 * runs into the construct's end; any other exits an IR block. Each block is read once per call, so
 * flow that would need it twice is unstructured. An OpPhi is a variable that each edge writes.
 */
#include "spirv/reader.h"

#define NO_LABEL UINT32_MAX
#define NO_PLACE UINT32_MAX

/* Up to this many cases nest as if and else, and so can become selects. */
enum { NESTED_CASES = 16 };

struct Join {
    Block *block;
    Join *outer; /* an older join at the same block */
    IrLabel label;
    uint32_t dominator; /* of all edges so far */
    uint32_t trail_mark;
};

static void walk(Reader *r, Block *block, const Block *stop);

/* ---- Dominance ---- */

static uint32_t nearest_dominating(Reader *r, uint32_t place)
{
    for (; !r->places.items[place].dominates; place = r->places.items[place].parent)
        spirv_spend(r, 1);
    return place;
}

static void resume_at(Reader *r, uint32_t place)
{
    Place *places = r->places.items;
    uint32_t common = nearest_dominating(r, place);
    for (uint32_t at = r->place; at != common; at = places[at].parent)
        places[at].dominates = false;
    for (uint32_t at = place; at != common; at = places[at].parent)
        places[at].dominates = true;
    r->place = place;
}

static void enter_new_place(Reader *r)
{
    *LIST_ADD(r->context, r->places) = (Place){r->place, true};
    r->place = r->places.count - 1;
}

/* ---- Joins ---- */

static void bind_join(Reader *r, Join *join, Block *block, IrLabel label)
{
    if (++r->nesting > IR_MAX_NESTING)
        OVER_LIMIT(r, "control flow is nested more than %d deep", IR_MAX_NESTING);
    *join = (Join){block, block->join, label, NO_PLACE, r->builder.trail.count};
    block->join = join;
}

/* Gives the block at which to go on, if control can come there. */
static Block *unbind_join(Reader *r, const Join *join)
{
    r->nesting--;
    join->block->join = join->outer;
    if (join->dominator == NO_PLACE)
        return NULL;
    resume_at(r, join->dominator);
    return join->block;
}

static Block *close_join(Reader *r, const Join *join)
{
    if (join->label != NO_LABEL)
        ir_end(&r->builder);
    return unbind_join(r, join);
}

static void arrive(Reader *r, Join *join, const Block *stop)
{
    /* The builder's work for an edge follows the variables written since the construct began. */
    spirv_spend(r, r->builder.trail.count - join->trail_mark);
    join->dominator =
        join->dominator == NO_PLACE ? r->place : nearest_dominating(r, join->dominator);
    if (join->block == stop)
        return;
    if (join->label == NO_LABEL)
        INVALID(r, "unstructured control flow: a branch goes to block %u", join->block->label);
    ir_exit(&r->builder, join->label);
}

/* Of the two ways out of a branch with no merge, the one that is not taken as an exit. */
static unsigned staying_way(const Block *block, const Block *stop)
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
        block = block->merge ? block->merge : block->successors[staying_way(block, stop)];
    }
    return block == stop;
}

/* Opens an IR block only if some branch will have to exit it. */
static void label_join(Reader *r, Join *join, Block *const *arms, unsigned arm_count)
{
    unsigned direct = 0;
    for (unsigned i = 0; i < arm_count; i++)
        direct += runs_into(r, arms[i], join->block);
    if (direct != join->block->predecessor_count)
        join->label = ir_block(&r->builder);
}

/* Lists in `region`, and marks, the blocks that can be reached without passing a join. */
static void find_region(Reader *r, Block *start)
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
        if (spirv_opcode(r) == SpvOpPhi)
            return true;
        if (!spirv_is_remark(r))
            INVALID(r, "an instruction stands before an OpPhi");
    }
    return false;
}

static void write_variables(Reader *r, IrVariable first, const Type *type, unsigned index)
{
    const IrRef *scalars = spirv_value_of(r, index, type);
    spirv_spend(r, type_scalars(type));
    for (uint32_t i = 0; i < type_scalars(type); i++)
        ir_write(&r->builder, first + i, scalars[i]);
}

static void read_variables(Reader *r, IrVariable first, const Type *type)
{
    IrRef *scalars = spirv_result(r, type);
    for (uint32_t i = 0; i < type_scalars(type); i++)
        scalars[i] = ir_read(&r->builder, first + i);
}

static void forget_variables(Reader *r, IrVariable first, IrVariable end)
{
    spirv_spend(r, (end - first) / 8);
    while (first < end)
        ir_forget(&r->builder, first++);
}

static Block *take_edge(Reader *r, const Block *from, Block *to)
{
    if (to->after_phis == to->start)
        return to;
    Instruction branch = r->current;
    bool is_first = to->phis_in != to->function->calls;
    to->phis_in = to->function->calls;
    to->first_phi = is_first ? r->builder.variables.count : to->first_phi;
    IrVariable variable = to->first_phi;
    spirv_spend(r, (to->after_phis - to->start) / 8);
    for (uint32_t at = to->start; next_phi(r, to, &at);) {
        const Type *type = spirv_type(r, 1);
        if (is_first)
            spirv_new_variables(r, type);
        unsigned index = 4;
        while (index < r->current.length && r->current.words[index] != from->label)
            index += 2;
        if (index >= r->current.length)
            INVALID(r, "there is no value for the edge from block %u", from->label);
        write_variables(r, variable, type, index - 1);
        variable += type_scalars(type);
    }
    to->end_phi = variable;
    r->current = branch;
    return to;
}

static void read_phis(Reader *r, const Block *block)
{
    if (block->after_phis == block->start)
        return;
    IrVariable variable = block->first_phi;
    for (uint32_t at = block->start; next_phi(r, block, &at);) {
        if (block == block->function->entry)
            INVALID(r, "a function starts with an OpPhi");
        const Type *type = spirv_type(r, 1);
        read_variables(r, variable, type);
        variable += type_scalars(type);
    }
    if (!block->continue_target)
        forget_variables(r, block->first_phi, block->end_phi);
}

/* Reads one way out of a block, and leaves the reader at that block's end again. */
static void read_arm(Reader *r, const Block *from, Block *to, const Block *stop)
{
    uint32_t place = r->place;
    walk(r, take_edge(r, from, to), stop);
    resume_at(r, place);
    spirv_seek(r, from->terminator);
}

/* ---- Branches ---- */

/* The condition on which the branch goes the given way. */
static IrRef condition_of(Reader *r, const Block *block, unsigned way)
{
    IrRef condition = spirv_scalar(r, 1, TYPE_BOOL, 1);
    if (block->successors[0] == block->successors[1])
        condition = ir_constant(&r->builder, 1, 1);
    return way ? ir_op1(&r->builder, IR_NOT, condition) : condition;
}

static Block *read_selection(Reader *r, const Block *header)
{
    IrBuilder *b = &r->builder;
    Block *merge = header->merge;
    unsigned first = header->successors[0] == merge;
    IrRef condition = condition_of(r, header, first);
    Join join;
    bind_join(r, &join, merge, NO_LABEL);
    label_join(r, &join, header->successors, 2);
    if (ir_is_constant(condition)) {
        read_arm(r, header, header->successors[ir_value(b, condition) ? first : !first], merge);
    } else {
        ir_if(b, condition, header->hints);
        read_arm(r, header, header->successors[first], merge);
        ir_else(b);
        read_arm(r, header, header->successors[!first], merge);
        ir_end(b);
    }
    return close_join(r, &join);
}

static Block *read_conditional_exit(Reader *r, const Block *block, const Block *stop)
{
    IrBuilder *b = &r->builder;
    unsigned way = staying_way(block, stop);
    IrRef leaves = condition_of(r, block, !way);
    if (!ir_is_constant(leaves)) {
        ir_if(b, leaves, 0);
        read_arm(r, block, block->successors[!way], NULL);
        ir_end(b);
    } else if (ir_value(b, leaves)) {
        way = !way;
    }
    return take_edge(r, block, block->successors[way]);
}

/* ---- Switches ---- */

typedef struct {
    Block *target;
    uint32_t edge_count;
    uint32_t last_edge; /* the place of one of its edges among the successors */
} Case;

typedef struct {
    const Block *header;
    IrRef selector;
    Case *cases; /* one per target; the default's is first */
    uint32_t case_count;
    uint32_t *previous_edge; /* by edge: another one with the same target, or 0 */
} Cases;

static Cases group_cases(Reader *r, const Block *header)
{
    uint32_t count = header->successor_count;
    Cases s = {.header = header,
               .selector = spirv_scalar(r, 1, TYPE_INT, 0),
               .cases = NEW_ARRAY(r->context, Case, count),
               .previous_edge = NEW_ARRAY(r->context, uint32_t, count)};
    if (r->current.length != 3 + (count - 1) * (ir_bits(&r->builder, s.selector) == 64 ? 3 : 2))
        INVALID(r, "the cases do not match the selector's size");
    spirv_spend(r, r->current.length);
    r->mark++;
    for (uint32_t edge = 0; edge < count; edge++) {
        Block *target = header->successors[edge];
        if (target->mark != r->mark) {
            target->mark = r->mark;
            target->case_index = s.case_count;
            s.cases[s.case_count++] = (Case){.target = target};
        }
        Case *group = &s.cases[target->case_index];
        s.previous_edge[edge] = group->last_edge;
        group->last_edge = edge;
        group->edge_count++;
    }
    return s;
}

static IrRef case_condition(Reader *r, const Cases *s, const Case *group)
{
    IrBuilder *b = &r->builder;
    bool is_wide = ir_bits(b, s->selector) == 64;
    IrRef condition = 0;
    for (uint32_t edge = group->last_edge; edge; edge = s->previous_edge[edge]) {
        const uint32_t *literal = r->current.words + 3 + (edge - 1) * (2 + is_wide);
        uint64_t value = literal[0] | (is_wide ? (uint64_t)literal[1] << 32 : 0);
        IrRef matches = ir_op_constant(b, IR_IEQ, s->selector, value);
        condition = condition ? ir_op2(b, IR_OR, condition, matches) : matches;
    }
    return condition;
}

static bool is_fallen_into(const Case *group)
{
    const Block *target = group->target;
    return !target->join &&
           target->predecessor_count > group->edge_count + !!target->continue_target;
}

/* Opens a join for each case that another falls into, the first to run innermost. SPIR-V lists
 * cases in the order in which they fall, but for the default. */
static uint32_t open_fallthroughs(Reader *r, const Cases *s, Join *joins)
{
    uint32_t after_default = s->case_count;
    if (is_fallen_into(&s->cases[0])) {
        find_region(r, s->cases[0].target);
        for (uint32_t i = s->case_count; --i;)
            after_default = s->cases[i].target->mark == r->mark ? i : after_default;
    }
    uint32_t count = 0;
    for (uint32_t i = s->case_count; i; i--) {
        const Case *group = &s->cases[i == after_default ? 0 : i - (i < after_default ? 0 : 1)];
        if (is_fallen_into(group))
            bind_join(r, &joins[count++], group->target, ir_block(&r->builder));
    }
    return count;
}

static void dispatch(Reader *r, const Cases *s, const Block *stop)
{
    IrBuilder *b = &r->builder;
    bool nests = s->case_count <= NESTED_CASES;
    unsigned open_ifs = 0;
    Block *last = s->cases[0].target;
    for (uint32_t i = 1; i < s->case_count; i++) {
        IrRef condition = case_condition(r, s, &s->cases[i]);
        if (ir_is_value(b, condition, 1)) {
            last = s->cases[i].target;
            break;
        }
        if (ir_is_constant(condition))
            continue;
        ir_if(b, condition, s->header->hints);
        read_arm(r, s->header, s->cases[i].target, nests ? stop : NULL);
        (nests ? ir_else : ir_end)(b);
        open_ifs += nests;
    }
    read_arm(r, s->header, last, stop);
    while (open_ifs--)
        ir_end(b);
}

static Block *read_switch(Reader *r, const Block *header)
{
    if (!header->merge || header->continue_target)
        INVALID(r, "unstructured control flow: a switch has no OpSelectionMerge");
    Cases s = group_cases(r, header);
    Join *joins = NEW_ARRAY(r->context, Join, s.case_count + 1);
    bind_join(r, &joins[0], header->merge, ir_block(&r->builder));
    uint32_t innermost = open_fallthroughs(r, &s, joins + 1);
    dispatch(r, &s, joins[innermost].block);
    for (; innermost; innermost--)
        walk(r, close_join(r, &joins[innermost]), joins[innermost - 1].block);
    return close_join(r, &joins[0]);
}

/* ---- Blocks and loops ---- */

/* Gives the next block at this level, or NULL if control does not come there. */
static Block *read_block(Reader *r, Block *block, const Block *stop)
{
    enter_new_place(r);
    read_phis(r, block);
    spirv_spend(r, 1 + block->terminator - block->after_phis);
    for (uint32_t at = block->after_phis; at < block->body_end;) {
        at = spirv_seek(r, at);
        spirv_read_instruction(r);
        if (!r->builder.reachable)
            return NULL;
    }
    spirv_seek(r, block->terminator);
    bool selects = block->merge && !block->continue_target;
    switch (spirv_opcode(r)) {
    case SpvOpSwitch: return read_switch(r, block);
    case SpvOpBranchConditional:
        return selects ? read_selection(r, block) : read_conditional_exit(r, block, stop);
    case SpvOpReturnValue:
        write_variables(r, block->function->result, block->function->result_type, 1);
        break;
    default: break;
    }
    if (selects)
        INVALID(r, "an OpSelectionMerge stands before no conditional branch");
    return take_edge(r, block, block->successors[0]);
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
    find_region(r, header);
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
    bind_join(r, &leave, header->merge, ir_loop(&r->builder, header->hints));
    carry_variables(r, header);
    bind_join(r, &repeat, header, NO_LABEL);
    Block *latch = header->continue_target;
    if (latch == header) {
        walk(r, read_block(r, header, header), header);
    } else {
        Join next;
        bind_join(r, &next, latch, NO_LABEL);
        label_join(r, &next, &header->successors[staying_way(header, latch)], 1);
        walk(r, read_block(r, header, latch), latch);
        walk(r, close_join(r, &next), header);
    }
    unbind_join(r, &repeat);
    Block *merge = close_join(r, &leave);
    forget_variables(r, header->first_phi, header->end_phi);
    return merge;
}

/* Reads from `block` until control reaches a join. Only at `stop` does it stay reachable. */
static void walk(Reader *r, Block *block, const Block *stop)
{
    while (block && !block->join) {
        if (!block->start)
            INVALID(r, "block %u is not defined", block->label);
        if (block->read_in == block->function->calls)
            INVALID(r, "unstructured control flow: a branch goes to block %u", block->label);
        block->read_in = block->function->calls;
        block = block->continue_target ? read_loop(r, block) : read_block(r, block, stop);
    }
    if (block)
        arrive(r, block->join, stop);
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
    enter_new_place(r);
    r->current = call;
    pass_arguments(r, function);

    Join join;
    bind_join(r, &join, &function->end, NO_LABEL);
    label_join(r, &join, &function->entry, 1);
    walk(r, function->entry, &function->end);
    forget_variables(r, is_entry_point ? 0 : first_local, b->variables.count);
    close_join(r, &join);

    resume_at(r, place);
    r->current = call;
    if (is_entry_point || !b->reachable)
        return;
    spirv_check_type(r, 3, type, spirv_type(r, 1));
    read_variables(r, function->result, spirv_type(r, 1));
    forget_variables(r, function->result, first_local);
}
