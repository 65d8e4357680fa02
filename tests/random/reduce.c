/* Makes a failing program smaller, one node at a time.
 *
 * A step may well remove a guard. The reference then finds the program undefined, and it no longer
 * counts as failing.
 */
#include "program.h"

enum { REACH = 3 }; /* how far below a node its replacement may come from */

typedef struct {
    Context *context;
    Program *program;
    bool (*still_fails)(const Program *, void *);
    void *user;
    bool has_changed;
} Reducer;

static bool is_kept(Reducer *r)
{
    bool fails = r->still_fails(r->program, r->user);
    r->has_changed |= fails;
    return fails;
}

static bool try_node(Reducer *r, Node **slot, Node *replacement)
{
    Node *old = *slot;
    *slot = replacement;
    if (!is_kept(r))
        *slot = old;
    return *slot != old;
}

static bool try_leaf(Reducer *r, Node **slot, NodeKind kind, Type type, uint64_t value)
{
    Node *leaf = NEW_ARRAY(r->context, Node, 1);
    *leaf = (Node){.kind = kind, .type = type, .values = {value, value, value, value}};
    return try_node(r, slot, leaf);
}

static bool is_computed(const Node *node)
{
    return node->kind == NODE_OPERATION || node->kind == NODE_LANES;
}

static bool try_parts(Reducer *r, Node **slot, const Node *parent, unsigned reach)
{
    Type type = (*slot)->type;
    for (uint32_t i = 0; reach && i < parent->children.count; i++) {
        Node *part = parent->children.items[i];
        bool fits = is_computed(part) && !memcmp(&part->type, &type, sizeof type);
        if ((fits && try_node(r, slot, part)) || try_parts(r, slot, part, reach - 1))
            return true;
    }
    return false;
}

static void reduce_expression(Reducer *r, Node **slot)
{
    Type type = (*slot)->type;
    if (is_computed(*slot)) {
        if (try_leaf(r, slot, NODE_CONSTANT, type, 0) ||
            (type.scalar < F16 && try_leaf(r, slot, NODE_CONSTANT, type, 1)))
            return;
        while (try_parts(r, slot, *slot, REACH))
            continue;
    }
    for (uint32_t i = 0; i < (*slot)->children.count; i++)
        reduce_expression(r, &(*slot)->children.items[i]);
}

static void reduce_statement(Reducer *r, Node **slot)
{
    Node *node = *slot;
    if ((node->kind == NODE_BLOCK && !node->children.count) ||
        try_leaf(r, slot, NODE_BLOCK, scalar_type(VOID), 0))
        return;
    bool is_construct = node->kind > NODE_BLOCK;
    bool has_test = node->kind >= NODE_IF && node->kind <= NODE_SWITCH;
    for (uint32_t i = has_test; is_construct && i < node->children.count; i++)
        if (try_node(r, slot, node->children.items[i]))
            return;
    while (node->lanes > 1) {
        node->lanes--;
        if (!is_kept(r)) {
            node->lanes++;
            break;
        }
    }
    for (uint32_t i = node->children.count; i--;)
        if (node->kind >= NODE_BLOCK && i >= has_test)
            reduce_statement(r, &node->children.items[i]);
        else
            reduce_expression(r, &node->children.items[i]);
}

void reduce(Context *context, Program *program, bool (*still_fails)(const Program *, void *),
            void *user)
{
    Reducer r = {context, program, still_fails, user, true};
    while (r.has_changed) {
        r.has_changed = false;
        reduce_statement(&r, &program->body);
    }
}
