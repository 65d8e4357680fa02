/* Turns a switch into a block with a chain of ifs.
 *
 * A case that another falls into stands after a block of its own, so no case is built twice and the
 * lanes that reach one stay together.
 */
#include "spirv/flow.h"

/* Up to this many cases nest as if and else, and so can become selects. */
enum { NESTED_CASES = 16 };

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
        flow_find_region(r, s->cases[0].target);
        for (uint32_t i = s->case_count; --i;)
            after_default = s->cases[i].target->mark == r->mark ? i : after_default;
    }
    uint32_t count = 0;
    for (uint32_t i = s->case_count; i; i--) {
        const Case *group = &s->cases[i == after_default ? 0 : i - (i < after_default ? 0 : 1)];
        if (is_fallen_into(group))
            flow_bind_join(r, &joins[count++], group->target, ir_block(&r->builder));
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
        flow_read_arm(r, s->header, s->cases[i].target, nests ? stop : NULL);
        (nests ? ir_else : ir_end)(b);
        open_ifs += nests;
    }
    flow_read_arm(r, s->header, last, stop);
    while (open_ifs--)
        ir_end(b);
}

Block *flow_read_switch(Reader *r, const Block *header)
{
    if (!header->merge || header->continue_target)
        INVALID(r, "unstructured control flow: a switch has no OpSelectionMerge");
    Cases s = group_cases(r, header);
    Join *joins = NEW_ARRAY(r->context, Join, s.case_count + 1);
    flow_bind_join(r, &joins[0], header->merge, ir_block(&r->builder));
    uint32_t innermost = open_fallthroughs(r, &s, joins + 1);
    dispatch(r, &s, joins[innermost].block);
    for (; innermost; innermost--)
        flow_walk(r, flow_close_join(r, &joins[innermost]), joins[innermost - 1].block);
    return flow_close_join(r, &joins[0]);
}
