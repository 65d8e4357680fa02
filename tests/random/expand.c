/* Turns a form into nodes, making its random choices. */
#include <ctype.h>
#include <spirv/unified1/GLSL.std.450.h>
#include <spirv/unified1/spirv.h>
#include <stdlib.h>

#include "base/float.h"
#include "grammar.h"

enum { MAX_FORM = 512, FAVOURED = 12, ONE_FAVOURED_IN = 12 };

typedef struct {
    Generator *g;
    const char *at;
    Scalar own, integer, real;
    Node *holes['z' - 'p' + 1];
} Expansion;

/* ---- Nodes ---- */

Node *new_node(Generator *g, NodeKind kind, Type type)
{
    Node *node = NEW_ARRAY(g->context, Node, 1);
    *node = (Node){.kind = kind, .type = type, .lanes = 1};
    return node;
}

Node *add_child(Generator *g, Node *parent, Node *child)
{
    *LIST_ADD(g->context, parent->children) = child;
    return parent;
}

Node *new_leaf(Generator *g, NodeKind kind, Scalar scalar, uint64_t first, uint64_t step)
{
    Node *node = new_node(g, kind, scalar_type(scalar));
    for (unsigned lane = 0; lane < MAX_LANES; lane++)
        node->values[lane] = first + lane * step;
    return node;
}

Scalar pick_scalar(Generator *g, uint32_t scalars)
{
    scalars &= g->allowed;
    for (uint32_t skipped = scalars ? below(g, count_bits(scalars)) : 0; skipped; skipped--)
        scalars &= scalars - 1;
    return scalars ? lowest_bit(scalars) : VOID;
}

/* ---- Leaves ---- */

static Node *constant(Generator *g, Scalar scalar, uint64_t value)
{
    return new_leaf(g, NODE_CONSTANT, scalar, value, 0);
}

static Node *any_constant(Generator *g, Scalar scalar)
{
    Node *node = constant(g, scalar, 0);
    unsigned bits = scalar_bits(scalar);
    bool is_same = one_in(g, 2);
    for (unsigned lane = 0; lane < MAX_LANES; lane++)
        node->values[lane] = lane && is_same ? node->values[0]
                             : scalar >= F16 ? random_real(&g->random, bits, g->denormals & bits)
                                             : random_integer(&g->random, bits);
    return node;
}

/* Most often the lanes in order; otherwise one for all, or any. */
static Node *swizzle(Generator *g, NodeKind kind, Scalar scalar, uint32_t first, uint32_t count)
{
    Node *node = new_leaf(g, kind, scalar, 0, 0);
    uint32_t manner = below(g, 5);
    uint32_t start = g->lanes > 1 && manner > 1 ? 0 : below(g, count);
    for (unsigned lane = 0; lane < MAX_LANES; lane++)
        node->values[lane] =
            first + (start + (manner == 1 ? below(g, count) : !!manner * lane)) % count;
    return node;
}

static Node *any_variable(Generator *g, Scalar scalar, unsigned use)
{
    bool is_divergent = g->allowed & DIVERGENT;
    uint32_t first = is_divergent ? 0 : FIRST_UNIFORM;
    first += below(g, g->variable_counts[is_divergent][scalar] / MAX_LANES) * MAX_LANES;
    Node *node = use == WRITTEN && g->lanes > 1
                     ? new_leaf(g, NODE_VARIABLE, scalar, first, 1)
                     : swizzle(g, NODE_VARIABLE, scalar, first, MAX_LANES);
    for (unsigned lane = 0; lane < g->lanes; lane++)
        g->uses[scalar][node->values[lane]] |= use;
    return node;
}

/* The next elements of the invocation's results. When all are taken, the first come again. */
static Node *fresh_slot(Generator *g)
{
    uint32_t size = type_bytes(g->element_type);
    uint32_t wanted = g->element_type.shape > 1 ? size : size * g->lanes;
    uint32_t start = round_up(g->result_bytes, size);
    start = start + wanted > RESULT_BYTES ? 0 : start;
    g->result_bytes = start + wanted;
    return new_leaf(g, NODE_CONSTANT, U32, start / size, 1);
}

static uint32_t row_length(const Generator *g)
{
    uint32_t bytes = g->element_space == SPACE_RESULTS ? RESULT_BYTES : ROW_BYTES;
    return bytes / type_bytes(g->element_type);
}

static Node *any_value(Generator *g, Type type)
{
    uint32_t allowed = g->allowed, depth = g->depth;
    if (one_in(g, 7))
        g->allowed &= ~DIVERGENT;
    g->depth = depth && !one_in(g, 4) ? depth - 1 : 0;
    Node *node = expand(g, type, depth ? "$value" : "$leaf", NULL);
    g->allowed = allowed;
    g->depth = depth;
    return node;
}

static bool take(Expansion *e, const char *word)
{
    size_t length = strlen(word);
    bool matches = *e->at == *word && !strncmp(e->at, word, length) && !isalnum(e->at[length]);
    e->at += matches ? length : 0;
    return matches;
}

static _Noreturn void fail(const Expansion *e, const char *cause)
{
    context_fail(e->g->context, LATHE_INTERNAL_ERROR, "%s in a form, at '%s'", cause, e->at);
}

static uint64_t take_number(Expansion *e, Scalar scalar)
{
    char *end;
    uint64_t value = scalar < F16 ? strtoull(e->at, &end, 0)
                                  : float_from_double(strtod(e->at, &end), scalar_bits(scalar),
                                                      ROUND_NEAREST_EVEN);
    if (end == e->at)
        fail(e, "an unknown word");
    e->at = end;
    return value;
}

static Node *word(Expansion *e, Type type)
{
    Generator *g = e->g;
    Scalar scalar = type.scalar;
    unsigned bits = scalar_bits(e->own);
    if (take(e, "_"))
        return any_value(g, type);
    if (take(e, "k"))
        return any_constant(g, scalar);
    if (take(e, "n")) /* a count for a shift */
        return constant(g, scalar, one_in(g, 3) ? 8 * below(g, bits / 8) : below(g, bits));
    if (take(e, "variable"))
        return any_variable(g, scalar, READ);
    if (take(e, "target"))
        return any_variable(g, scalar, WRITTEN);
    if (take(e, "counter")) /* of a loop around this place */
        return new_leaf(g, NODE_VARIABLE, U32, FIRST_COUNTER + below(g, g->loops), 0);
    if (take(e, "stopped")) /* the counter of the last loop that has ended */
        return new_leaf(g, NODE_VARIABLE, U32, FIRST_COUNTER + g->loops, 0);
    if (take(e, "invocation"))
        return new_leaf(g, NODE_VARIABLE, U32, VARIABLE_INVOCATION, 0);
    if (take(e, "local"))
        return new_leaf(g, NODE_VARIABLE, U32, VARIABLE_LOCAL, 0);
    if (take(e, "lane"))
        return new_leaf(g, NODE_CONSTANT, scalar, 0, 1);
    if (take(e, "#of2"))
        return swizzle(g, NODE_LITERAL, VOID, 0, 2);
    if (take(e, "#of4"))
        return swizzle(g, NODE_LITERAL, VOID, 0, 4);
    if (take(e, "slot"))
        return fresh_slot(g);
    if (take(e, "row"))
        return constant(g, scalar, row_length(g));
    if (take(e, "stride"))
        return constant(g, scalar, type_bytes(g->element_type));
    if (take(e, "size"))
        return constant(g, scalar, g->invocations);
    if (take(e, "bits"))
        return constant(g, scalar, bits);
    if (take(e, "mask"))
        return constant(g, scalar, bits - 1);
    if (take(e, "least"))
        return constant(g, scalar, 1ULL << (bits - 1));
    if (*e->at >= 'p' && *e->at <= 'z' && !isalnum(e->at[1])) {
        Node **hole = &e->holes[*e->at++ - 'p'];
        return *hole ? *hole : (*hole = any_value(g, type));
    }
    char mark = *e->at;
    e->at += mark == '#' || mark == '<';
    uint64_t number = take_number(e, mark == '#' ? U32 : scalar);
    if (mark == '#')
        return new_leaf(g, NODE_LITERAL, VOID, number, 0);
    return constant(g, scalar, mark == '<' ? below(g, number) : number); /* <8 is any below 8 */
}

/* ---- Rules ---- */

static uint32_t weight_of(const Generator *g, const Form *form, Type type, uint32_t index)
{
    if (!(form->types >> type.scalar & 1) || form->needs & ~g->allowed)
        return 0;
    uint64_t state = g->taste + index;
    return form->weight * (random_bits(&state) % ONE_FAVOURED_IN ? 1 : FAVOURED);
}

static Node *apply_rule(Expansion *e, Type type)
{
    const Rule *rule = rules;
    while (rule->name && !take(e, rule->name))
        rule++;
    uint32_t total = 0, salt = (uint32_t)(rule - rules) << 16;
    for (uint32_t i = 0; i < rule->count; i++)
        total += weight_of(e->g, &rule->forms[i], type, salt + i);
    if (!total)
        fail(e, "a rule with nothing to offer");
    uint32_t chosen = 0;
    for (uint32_t dice = below(e->g, total);; chosen++) {
        uint32_t weight = weight_of(e->g, &rule->forms[chosen], type, salt + chosen);
        if (dice < weight)
            break;
        dice -= weight;
    }
    return expand(e->g, type, rule->forms[chosen].text, e->holes['r' - 'p']);
}

/* ---- Operations ---- */

static Node *term(Expansion *e, Type *type);

static Node *with_operands(Expansion *e, Node *node, Type type)
{
    while (*e->at != ')') {
        e->at++;
        add_child(e->g, node, term(e, &type));
    }
    e->at++;
    return node;
}

static Node *element(Expansion *e, Type type)
{
    static const char *const names[SPACE_COUNT] = {
        "input", "reals",  "small",   "chosen",    "block",  "rows",    "results", "totals",
        "push",  "shared", "private", "attribute", "output", "builtin", "far"};
    Generator *g = e->g;
    Node *node = new_node(g, NODE_ELEMENT, type);
    while (!take(e, names[node->op]))
        if (++node->op == SPACE_COUNT)
            fail(e, "an unknown space");
    g->element_types[node->op] |= 1U << type.scalar;
    Type outer_type = g->element_type;
    Space outer_space = g->element_space;
    g->element_type = type;
    g->element_space = node->op;
    with_operands(e, node, scalar_type(node->op == SPACE_FAR ? U64 : U32));
    g->element_type = outer_type;
    g->element_space = outer_space;
    return node;
}

static Node *operation(Expansion *e, Type type)
{
    static const struct {
        const char *name;
        uint32_t opcode;
    } operations[] = {
#define CORE(name) {#name, SpvOp##name},
#define GLSL(name) {#name, EXTENDED + GLSLstd450##name},
#define GROUP(name) {"Group" #name, SpvOpGroupNonUniform##name},
#include "operations.def"
    };
    if (take(e, "Both"))
        return with_operands(e, new_node(e->g, NODE_BLOCK, scalar_type(VOID)), type);
    if (take(e, "Lanes"))
        return with_operands(e, new_node(e->g, NODE_LANES, type), scalar_type(type.scalar));
    Node *node = new_node(e->g, NODE_OPERATION, type);
    node->is_loose = *e->at == '?';
    e->at += node->is_loose;
    for (size_t i = 0; !node->op && i < COUNT_OF(operations); i++)
        node->op = take(e, operations[i].name) ? operations[i].opcode : 0;
    if (!node->op)
        fail(e, "an unknown operation");
    node->lanes = node->op == SpvOpStore && type.shape == SHAPE_SCALAR ? e->g->lanes : 1;
    return with_operands(e, node, type);
}

static Scalar integer_like(Scalar scalar)
{
    return scalar >= F16 ? scalar - F16 + U16 : scalar;
}

static void take_type(Expansion *e, Type *type)
{
    static const char letters[] = "bchwdetuifj";
    const Scalar scalars[] = {BOOL,
                              U8,
                              U16,
                              U32,
                              U64,
                              F32,
                              e->own,
                              integer_like(e->own),
                              e->integer,
                              e->real,
                              integer_like(e->real)};
    size_t length = strcspn(e->at, ":( )");
    if (e->at[length] != ':')
        return;
    char shape = e->at[1];
    type->scalar = scalars[strchr(letters, *e->at) - letters];
    type->shape = shape == ':'   ? SHAPE_SCALAR
                  : shape == 'v' ? e->g->lanes
                  : shape == 'p' ? SHAPE_PAIR
                  : shape == 's' ? SHAPE_SPLIT
                                 : (uint32_t)shape - '0';
    e->at += length + 1;
}

static Node *term(Expansion *e, Type *type)
{
    take_type(e, type);
    char first = *e->at;
    e->at += first == '~' || first == '$' || first == '@';
    if (first == '~') {
        uint32_t allowed = e->g->allowed;
        e->g->allowed &= ~DIVERGENT;
        Node *node = term(e, type);
        e->g->allowed = allowed;
        return node;
    }
    if (first == '(') {
        e->at++;
        Node *node = term(e, &(Type){type->scalar, type->shape});
        e->at++;
        return node;
    }
    return first == '$'                     ? apply_rule(e, *type)
           : first == '@'                   ? element(e, *type)
           : first == '?' || isupper(first) ? operation(e, *type)
                                            : word(e, *type);
}

/* Replaces each {a|b} with one of its texts, the innermost first. */
static void choose_texts(Generator *g, char *text)
{
    for (char *open; (open = strrchr(text, '{'));) {
        char *close = strchr(open, '}'), *chosen = open + 1;
        uint32_t seen = 1;
        for (char *at = open; at < close; at++)
            if (*at == '|' && one_in(g, ++seen))
                chosen = at + 1;
        size_t length = strcspn(chosen, "|}");
        memmove(open, chosen, length);
        memmove(open + length, close + 1, strlen(close + 1) + 1);
    }
}

Node *expand(Generator *g, Type type, const char *text, Node *given)
{
    char chosen[MAX_FORM];
    if (strchr(text, '{')) {
        memcpy(chosen, text, strlen(text) + 1);
        choose_texts(g, chosen);
        text = chosen;
    }
    Expansion e = {.g = g, .at = text, .own = type.scalar, .holes['r' - 'p'] = given};
    e.integer = pick_scalar(g, INTEGERS);
    e.real = pick_scalar(g, REALS);
    return term(&e, &type);
}
