/* Draws a program: what it may use, its control flow, and what it shows at the end. */
#include <spirv/unified1/spirv.h>

#include "grammar.h"

enum { MAX_NESTING = 4, MAX_LOOPS = 3 };

/* A barrier needs the whole workgroup, so all must take a jump that passes one, or none. */
typedef enum { NEVER, ALL_TOGETHER, FREELY } Permission;

typedef struct {
    uint32_t nesting;
    bool is_together; /* all invocations of the workgroup come here, or none */
    Permission loop, choice, function;
} Place;

typedef struct {
    Generator g;
    int32_t budget; /* of statements */
    uint32_t depth, vector_odds;
    uint32_t outputs; /* the words that were given a value */
} Writer;

static Node *statement_of(Generator *g, NodeKind kind)
{
    return new_node(g, kind, scalar_type(VOID));
}

static Node *form(Generator *g, Scalar scalar, const char *text, Node *given)
{
    return expand(g, scalar_type(scalar), text, given);
}

/* ---- Control ---- */

static Node *block(Writer *w, Place place, uint32_t count);

/* Enters a construct: leaves `allowed` fit for its condition, which all may have to share. */
static Place enter(Generator *g, Place place)
{
    place.nesting++;
    place.is_together &= one_in(g, 2);
    if (place.is_together)
        g->allowed &= ~(VARYING | DIVERGENT);
    else
        g->allowed &= ~(FULL | (one_in(g, 3) ? DIVERGENT : 0));
    g->depth = below(g, 3);
    return place;
}

static void leave_condition(Generator *g)
{
    g->allowed |= VARYING | DIVERGENT;
}

static Permission permission(Place place)
{
    return place.is_together ? ALL_TOGETHER : FREELY;
}

static void add_jump(Generator *g, Node *arm, Place place)
{
    static const NodeKind jumps[] = {NODE_BREAK,    NODE_BREAK, NODE_BREAK,  NODE_CONTINUE,
                                     NODE_CONTINUE, NODE_LEAVE, NODE_RETURN, NODE_KILL};
    NodeKind kind = jumps[below(g, COUNT_OF(jumps))];
    Permission given = kind == NODE_LEAVE    ? place.choice
                       : kind == NODE_RETURN ? place.function
                       : kind == NODE_KILL   ? (g->allowed & FRAGMENT ? FREELY : NEVER)
                                             : place.loop;
    if (kind == NODE_KILL && g->allowed & QUADS) {
        Node *demote = statement_of(g, NODE_OPERATION);
        demote->op = SpvOpDemoteToHelperInvocation;
        add_child(g, arm, demote);
    } else if (given == FREELY || (given == ALL_TOGETHER && place.is_together))
        add_child(g, arm, statement_of(g, kind));
}

static Node *branch(Writer *w, Place place)
{
    Generator *g = &w->g;
    Node *node = statement_of(g, NODE_IF);
    node->op = one_in(g, 3) ? 1 + below(g, 2) : 0;
    place = enter(g, place);
    add_child(g, node, form(g, BOOL, "_", NULL));
    leave_condition(g);
    Node *arms[] = {block(w, place, below(g, 4)), statement_of(g, NODE_BLOCK)};
    if (one_in(g, 3))
        arms[1] = block(w, place, 1 + below(g, 2));
    if (!arms[0]->children.count || one_in(g, 2))
        add_jump(g, arms[one_in(g, 5)], place);
    return add_child(g, add_child(g, node, arms[0]), arms[1]);
}

static Node *loop(Writer *w, Place place)
{
    /* The start, the test and the step of the counter `r`. */
    static const char *const counts[][3] = {
        {"Store(r 0)", "ULessThan(w:Load(r) <5)", "Store(r IAdd(Load(r) 1))"},
        {"Store(r 0)", "ULessThan(w:Load(r) BitwiseAnd(_ 3))", "Store(r IAdd(Load(r) 1))"},
        {"Store(r 0)", "LogicalAnd(ULessThan(w:Load(r) 4) b:_)", "Store(r IAdd(Load(r) 1))"},
        {"Store(r BitwiseAnd(_ 3))", "SGreaterThan{|Equal}(w:Load(r) 0)",
         "Store(r ISub(Load(r) 1))"},
        {"Store(r {-2|-5|0})", "SLessThanEqual(w:Load(r) {1|3})", "Store(r IAdd(Load(r) 3))"},
        {"Store(r {1|3})", "ULessThan(w:Load(r) 12)", "Store(r IMul(Load(r) {2|3}))"},
        {"Store(r BitwiseAnd(_ 63))", "ULessThan(w:Load(r) {64|70})",
         "Store(r IAdd(Load(r) {32|64}))"},
    };
    Generator *g = &w->g;
    const char *const *count = counts[below(g, COUNT_OF(counts))];
    Node *counter = new_leaf(g, NODE_VARIABLE, U32, FIRST_COUNTER + g->loops, 0);
    Node *node = statement_of(g, NODE_LOOP);
    node->op = one_in(g, 2) ? 1 + !one_in(g, 3) : 0;
    node->is_loose = one_in(g, 3);
    place = enter(g, place);
    place.loop = permission(place);
    place.choice = NEVER;
    Node *start = form(g, U32, count[0], counter);
    add_child(g, node, form(g, BOOL, count[1], counter));
    leave_condition(g);
    g->allowed |= IN_LOOP;
    g->loops++;
    add_child(g, node, block(w, place, 1 + below(g, 4)));
    g->loops--;
    add_child(g, node, form(g, U32, count[2], counter));
    return add_child(g, add_child(g, statement_of(g, NODE_BLOCK), start), node);
}

static Node *choice(Writer *w, Place place)
{
    Generator *g = &w->g;
    Node *node = statement_of(g, NODE_SWITCH);
    node->values[0] = random_bits(&g->random);
    place = enter(g, place);
    place.choice = permission(place);
    add_child(g, node, form(g, U32, "{UMod(_ 5)|BitwiseAnd(_ 3)}", NULL));
    leave_condition(g);
    for (uint32_t arms = 1 + below(g, 4); arms; arms--) {
        Node *arm = block(w, place, below(g, 3));
        add_child(g, node, one_in(g, 3) ? arm : add_child(g, arm, statement_of(g, NODE_LEAVE)));
    }
    return node;
}

static Node *call(Writer *w, Place place)
{
    Generator *g = &w->g;
    place = enter(g, place);
    leave_condition(g);
    place = (Place){place.nesting, place.is_together, .function = permission(place)};
    return add_child(g, statement_of(g, NODE_CALL), block(w, place, 2 + below(g, 3)));
}

static Node *exchange(Writer *w, Place place)
{
    Generator *g = &w->g;
    Node *barrier = form(g, U32, "ControlBarrier(2 2 0x108)", NULL);
    g->allowed ^= OWN_SHARED | (g->allowed & ATOMICS && one_in(g, 3) ? SUM_SHARED : READ_SHARED);
    Node *body = block(w, (Place){place.nesting + 1, .is_together = true}, 1 + below(g, 3));
    Node *node = add_child(g, statement_of(g, NODE_BLOCK), barrier);
    return add_child(g, add_child(g, node, body), barrier);
}

static Node *simple_statement(Writer *w)
{
    Generator *g = &w->g;
    g->lanes = one_in(g, w->vector_odds) ? 2 + below(g, 3) : 1;
    g->depth = 1 + below(g, w->depth);
    g->allowed |= g->lanes % 2 ? 0 : EVEN_LANES;
    Node *node = form(g, pick_scalar(g, one_in(g, 6) ? SCALARS : NUMBERS), "$statement", NULL);
    w->budget -= g->lanes > 2;
    g->lanes = 1;
    return node;
}

static Node *statement(Writer *w, Place place)
{
    Generator *g = &w->g;
    w->budget--;
    if (place.nesting == MAX_NESTING || w->budget <= 0)
        return simple_statement(w);
    if (place.is_together && g->allowed & OWN_SHARED && one_in(g, 5))
        return exchange(w, place);
    switch (below(g, 20)) {
    case 0 ... 4: return branch(w, place);
    case 5 ... 7: return g->loops < MAX_LOOPS ? loop(w, place) : branch(w, place);
    case 8: return choice(w, place);
    case 9: return call(w, place);
    default: return simple_statement(w);
    }
}

static Node *block(Writer *w, Place place, uint32_t count)
{
    Generator *g = &w->g;
    Node *node = statement_of(g, NODE_BLOCK);
    for (uint32_t i = 0; i < count && (!i || w->budget > 0); i++) {
        uint32_t allowed = g->allowed;
        add_child(g, node, statement(w, place));
        g->allowed = allowed;
    }
    return node;
}

/* ---- The start and the end ---- */

static Node *store(Generator *g, Node *pointer, Node *value)
{
    Node *node = new_node(g, NODE_OPERATION, value->type);
    node->op = SpvOpStore;
    return add_child(g, add_child(g, node, pointer), value);
}

static Node *output_word(Generator *g, uint32_t word)
{
    return form(g, U32, "@output(r)", new_leaf(g, NODE_CONSTANT, U32, word, 0));
}

/* In an output while those last, or if there is no other way. */
static Node *show(Writer *w, Node *pointer)
{
    Generator *g = &w->g;
    bool has_room = w->outputs < 4 * OUTPUT_LOCATIONS;
    if (g->allowed & COMPUTE || (!has_room && g->allowed & STORES))
        return form(g, pointer->type.scalar, "$result", pointer);
    Node *word = output_word(g, w->outputs++ % (4 * OUTPUT_LOCATIONS));
    Node *value = form(g, pointer->type.scalar, "$digest", pointer);
    if (!has_room)
        value = add_child(g, form(g, U32, "BitwiseXor(Load(r))", word), value);
    return store(g, word, value);
}

static Node *find_invocation(Generator *g)
{
    const char *local = g->allowed & COMPUTE  ? "Store(local Load(@builtin(29)))"
                        : g->allowed & VERTEX ? "Store(local Load(@builtin(42)))"
                                              : "Store(local IAdd(ConvertFToU(e:CompositeExtract("
                                                "e4:Load(@builtin(15)) #0)) w:IMul(ConvertFToU(e:"
                                                "CompositeExtract(e4:Load(@builtin(15)) #1)) r)))";
    const char *global = g->allowed & COMPUTE ? "Store(invocation IAdd(Load(local) IMul("
                                                "CompositeExtract(w3:Load(@builtin(26)) #0) size)))"
                                              : "Store(invocation Load(local))";
    Node *node = statement_of(g, NODE_BLOCK);
    add_child(g, node, form(g, U32, local, new_leaf(g, NODE_CONSTANT, U32, PICTURE_WIDTH, 0)));
    return add_child(g, node, form(g, U32, global, NULL));
}

static void frame_variables(Writer *w, Scalar scalar, Node *start, Node *end)
{
    Generator *g = &w->g;
    for (uint32_t first = 0; first < FIRST_COUNTER; first += MAX_LANES) {
        const uint8_t *uses = &g->uses[scalar][first];
        for (g->lanes = MAX_LANES; g->lanes && !uses[g->lanes - 1];)
            g->lanes--;
        if (g->lanes)
            add_child(g, start,
                      form(g, scalar,
                           first < FIRST_UNIFORM ? "Store(r $input)" : "Store(r ~$input)",
                           new_leaf(g, NODE_VARIABLE, scalar, first, 1)));
        g->lanes = 1;
        for (uint32_t i = 0; i < MAX_LANES; i++)
            if (uses[i] & WRITTEN)
                add_child(g, end, show(w, new_leaf(g, NODE_VARIABLE, scalar, first + i, 0)));
    }
}

static void frame_arrays(Writer *w, Scalar scalar, Node *start, Node *end)
{
    Generator *g = &w->g;
    bool is_shared = g->element_types[SPACE_SHARED] >> scalar & 1;
    for (uint32_t first = 0; is_shared && first < ROW_LENGTH; first += MAX_LANES) {
        g->lanes = MAX_LANES;
        add_child(g, start,
                  form(g, scalar, "Store($own $input)", new_leaf(g, NODE_CONSTANT, U32, first, 1)));
    }
    g->lanes = 1;
    for (uint32_t i = below(g, 3); i < ROW_LENGTH; i += 3) {
        Node *index = new_leaf(g, NODE_CONSTANT, U32, i, 0);
        if (is_shared)
            add_child(g, end, show(w, form(g, scalar, "$own", index)));
        if (g->element_types[SPACE_PRIVATE] >> scalar & 1)
            add_child(g, end, show(w, form(g, scalar, "@private(r)", index)));
    }
}

/* ---- Programs ---- */

/* Each program leaves out most features, so that the rest meet often. */
static uint32_t choose_features(Generator *g, lathe_stage stage)
{
    static const struct {
        uint32_t features, odds;
    } choices[] = {{SINGLES, 2},
                   {BYTES, 5},
                   {SHORTS, 4},
                   {HALVES | SINGLES, 5},
                   {LONGS, 4},
                   {DOUBLES | SINGLES, 10},
                   {ARRAYS, 3},
                   {SUBGROUPS, 2},
                   {SHARED_MEMORY, 3},
                   {STORES, 2},
                   {ATOMICS | STORES, 4},
                   {LONG_ATOMICS, 2},
                   {BUFFER_ARRAYS, 5},
                   {ADDRESSES | LONGS | STORES, 10}};
    uint32_t features = BOOLS | WORDS | PROMISES | COMPUTE << stage;
    for (size_t i = 0; i < COUNT_OF(choices); i++)
        features |= one_in(g, choices[i].odds) ? choices[i].features : 0;
    if (!(features & ATOMICS) || !(features & LONGS))
        features &= ~LONG_ATOMICS;
    if (stage == LATHE_STAGE_COMPUTE)
        return features | STORES;
    /* What a helper reads back from memory is undefined. */
    if (stage == LATHE_STAGE_FRAGMENT && one_in(g, 2))
        features = (features | QUADS | SINGLES) & ~(STORES | ATOMICS | LONG_ATOMICS | ADDRESSES);
    /* Most vertex shaders keep to floats and words, as real ones do. */
    if (stage == LATHE_STAGE_VERTEX && !one_in(g, 4))
        features = (features | SINGLES) &
                   (SINGLES | WORDS | BOOLS | ARRAYS | BUFFER_ARRAYS | STORES | PROMISES | VERTEX);
    return features & ~(SUBGROUPS | SHARED_MEMORY);
}

/* Without a mode, only Lathe promises that infinities and NaNs come through. */
static uint32_t choose_float_mode(Generator *g)
{
    switch (g->allowed & PROMISES ? below(g, 16) : 0) {
    case 0: return SpvExecutionModeSignedZeroInfNanPreserve;
    case 1: return SpvExecutionModeDenormPreserve;
    case 2: return g->allowed & DOUBLES ? 0 : SpvExecutionModeRoundingModeRTZ;
    default: return 0;
    }
}

/* One program in five has many values that live from its start to its end. */
static void choose_variables(Generator *g)
{
    memset(g->variable_counts, MAX_LANES, sizeof g->variable_counts);
    if (!one_in(g, 5))
        return;
    Scalar scalar = pick_scalar(g, one_in(g, 4) ? SCALARS : NUMBERS);
    bool is_divergent = !one_in(g, 4);
    uint32_t most = is_divergent ? 16 : 28;
    uint32_t count = MAX_LANES * (3 + below(g, (scalar_bits(scalar) == 64 ? most / 2 : most) - 2));
    g->variable_counts[is_divergent][scalar] = count;
    memset(&g->uses[scalar][is_divergent ? 0 : FIRST_UNIFORM], WRITTEN, count);
}

Program generate(Context *context, uint64_t seed, uint32_t features)
{
    static const uint32_t sizes[][3] = {{64, 1, 1}, {8, 8, 1},  {1, 1, 1},  {7, 1, 1},  {16, 1, 1},
                                        {4, 3, 2},  {32, 1, 1}, {32, 1, 1}, {40, 1, 1}, {5, 5, 3}};
    Writer w = {.g = {.context = context, .random = seed, .lanes = 1}};
    Generator *g = &w.g;
    g->random = random_bits(&g->random);
    g->taste = random_bits(&g->random);
    uint32_t dice = below(g, 10);
    Program program = {dice < 6   ? LATHE_STAGE_COMPUTE
                       : dice < 9 ? LATHE_STAGE_VERTEX
                                  : LATHE_STAGE_FRAGMENT};
    program.features = choose_features(g, program.stage) & (features | COMPUTE << program.stage);
    bool is_full = program.features & SUBGROUPS && one_in(g, 5);
    memcpy(program.size, sizes[is_full ? 0 : below(g, COUNT_OF(sizes))], sizeof program.size);
    g->invocations = program.size[0] * program.size[1] * program.size[2];
    g->allowed = program.features | VARYING | DIVERGENT;
    g->allowed |= program.features & SHARED_MEMORY ? OWN_SHARED : 0;
    g->allowed |= program.features & QUADS || (program.features & SUBGROUPS && g->invocations == 64)
                      ? FULL
                      : 0;
    program.float_mode = choose_float_mode(g);
    g->denormals = program.features & PROMISES ? 16 | 64 : 0;
    g->denormals |= program.float_mode == SpvExecutionModeDenormPreserve ? 32 : 0;
    choose_variables(g);
    w.budget = 3 + (int32_t)below(g, one_in(g, 16) ? 80 : 18);
    w.depth = 1 + below(g, 3);
    w.vector_odds = program.stage == LATHE_STAGE_VERTEX || one_in(g, 4) ? 2 : 10;

    Place place = {.is_together = g->allowed & (OWN_SHARED | FULL)};
    place.function = program.stage == LATHE_STAGE_COMPUTE ? permission(place) : NEVER;
    Node *body = block(&w, place, UINT32_MAX);
    Node *start = find_invocation(g), *end = statement_of(g, NODE_BLOCK);
    for (Scalar scalar = BOOL; scalar < SCALAR_COUNT; scalar++) {
        frame_variables(&w, scalar, start, end);
        frame_arrays(&w, scalar, start, end);
    }

    program.body = add_child(g, add_child(g, start, body), end);
    return program;
}

Program generate_partner(Context *context, lathe_stage stage)
{
    Generator g = {.context = context, .lanes = 1};
    Program program = {stage, .body = statement_of(&g, NODE_BLOCK)};
    for (uint32_t i = 0; stage == LATHE_STAGE_FRAGMENT && i < 4 * OUTPUT_LOCATIONS; i++) {
        Node *vector = form(&g, U32, "CompositeExtract(w4:Load(@attribute(r)))",
                            new_leaf(&g, NODE_CONSTANT, U32, i / 4, 0));
        add_child(&g, vector, new_leaf(&g, NODE_LITERAL, VOID, i % 4, 0));
        add_child(&g, program.body, store(&g, output_word(&g, i), vector));
    }
    return program;
}
