/* Expressions and simple statements come from forms: SPIR-V operations with holes in them.
 *
 *   IAdd(a b)     an operation. ?FAdd lacks NoContraction; Lanes(a) is a vector of `a` in each lane
 *   {a|b}         one of the texts                 (a)     just `a`
 *   Both(a b)     two statements
 *   $rule         one of the rule's forms          _       any value
 *   x y z p q     any value, the same each time    ~a      from uniform leaves
 *   r             the node that the caller gives, which rules hand on
 *   7  0.5  #7    constants, and a literal         @rows(i)  a pointer to an element of a Space
 *
 * An operand has the type of the one before it, or else of its operation, unless a prefix names
 * one:
 *
 *   t:  the form's own        u:  the integer of that size    b: c: h: w: d:  1 to 64 bits
 *   i:  some integer          f:  some float                  j:  the integer of f's size
 *   e:  a 32-bit float        then 2 to 4 for a vector, v for one of all lanes, p a pair, s a split
 *
 * The other words are leaves: see `word` in expand.c.
 */
#ifndef RANDOM_GRAMMAR_H
#define RANDOM_GRAMMAR_H

#include "program.h"

/* What holds at one place in a program, beside its features. */
enum {
    VARYING = 1 << 23, /* values may differ within the workgroup */
    DIVERGENT = 1 << 24,
    IN_LOOP = 1 << 25,
    OWN_SHARED = 1 << 26,  /* between two barriers, each keeps to its own row; */
    READ_SHARED = 1 << 27, /* or all only read; */
    SUM_SHARED = 1 << 28,  /* or all only add */
    FULL = 1 << 29,        /* every lane of every subgroup or quad is active */
    EVEN_LANES = 1 << 30,
};

typedef struct {
    uint32_t weight;
    uint32_t types;
    uint32_t needs; /* all of these features and conditions */
    const char *text;
} Form;

typedef struct {
    const char *name;
    const Form *forms;
    uint32_t count;
} Rule;

extern const Rule rules[]; /* ends with one that has no name */

/* Variables by number. Those that start out divergent come first. */
enum { FIRST_UNIFORM = 128, FIRST_COUNTER = 240, VARIABLE_INVOCATION = 250, VARIABLE_LOCAL };
enum { READ = 1, WRITTEN = 2 };

typedef struct {
    Context *context;
    uint64_t random;
    uint64_t taste; /* picks the forms that this program favours */
    uint32_t allowed;
    uint32_t invocations;
    unsigned denormals; /* as in World */
    uint32_t depth, lanes, loops;
    uint8_t variable_counts[2][SCALAR_COUNT]; /* uniform, divergent; multiples of MAX_LANES */
    uint8_t uses[SCALAR_COUNT][MAX_VARIABLES];
    uint32_t element_types[SPACE_COUNT]; /* a bit for each Scalar in use */
    uint32_t result_bytes;
    Type element_type; /* of the element whose index is being expanded */
    Space element_space;
} Generator;

static inline uint32_t below(Generator *g, uint32_t limit)
{
    return (uint32_t)(random_bits(&g->random) % limit);
}

static inline bool one_in(Generator *g, uint32_t count)
{
    return !below(g, count);
}

/* expand.c */
Node *new_node(Generator *g, NodeKind kind, Type type);
Node *add_child(Generator *g, Node *parent, Node *child); /* returns the parent */
Node *new_leaf(Generator *g, NodeKind kind, Scalar scalar, uint64_t first, uint64_t step);
/* One of `scalars` that the program uses, or VOID. */
Scalar pick_scalar(Generator *g, uint32_t scalars);
/* `given` may be NULL. */
Node *expand(Generator *g, Type type, const char *text, Node *given);

#endif
