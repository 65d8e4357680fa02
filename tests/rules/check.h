/* The machine check of the rules. docs/rules.md describes it, and the syntax of the case files. */
#ifndef TESTS_RULES_CHECK_H
#define TESTS_RULES_CHECK_H

#include "base/text.h"
#include "ir/known.h"

enum { MAX_TERMS = 48, LANES = 32, MAX_LINE = 400, ALL_SIZES = 16 + 32 + 64 };
#define VARIABLE_NAMES "xyzuvpq" /* divergent, uniform, boolean */
enum { FIRST_UNIFORM = 3, FIRST_BOOLEAN = 5, VARIABLES = 7 };

/* ---- Expressions, as written (expression.c) ---- */

typedef struct {
    IrOp op;       /* IR_PHI for a variable */
    unsigned bits; /* 0 to take the size from the neighbours */
    uint8_t flags, variable;
    IrReduction reduction;
    IrAccess access;
    bool is_real; /* a constant written as a float */
    double real;
    uint64_t integer;
    unsigned sources[3];
} Term;

/* The root is the first term. */
typedef struct {
    Term terms[MAX_TERMS];
    unsigned count;
    uint64_t possible[VARIABLES], max[VARIABLES]; /* what is known of each variable */
} Expression;

/* Returns where the expression ends, or NULL. */
const char *parse_expression(const char *text, Expression *expression);
unsigned source_count(const Term *term);

/* ---- One expression, built plainly and through the rules (trial.c) ---- */

typedef IrRef ExtraRule(IrBuilder *b, const IrInstr *instr);

typedef struct {
    unsigned bits; /* of whatever the expression leaves open */
    IrPhase phase;
    IrFloatMode float_mode;
    IrTarget target;
    uint32_t workgroup_size[3];
    Switches switches;
    ExtraRule *extra_rule;
} Setting;

typedef struct {
    Context context;
    Setting setting;
    IrShader shader;
    IrBuilder b;
    IrRef variables[VARIABLES];
    IrRef before, after;
    IrId first_after; /* the instructions from here on went through the rules */
    bool ill_typed;
} Trial;

/* Returns false if the sizes do not fit together. */
bool trial_build(Trial *trial, const Expression *expression, const Setting *setting);
/* Builds another expression over the same variables, with no rules. */
IrRef trial_build_plain(Trial *trial, const Expression *expression);
/* In the syntax of the cases, with every size spelled out. */
const char *trial_print(Trial *trial, IrRef ref, bool with_promises);

/* ---- Running both (run.c) ---- */

uint64_t random_bits(void);
/* Edge values mostly, as an integer or as a float. */
uint64_t random_value(unsigned bits, bool is_float);
bool gives_float(IrOp op);
/* The number of bits in all variables together. */
unsigned trial_input_bits(const Trial *trial);
/* Compares the two on `subgroups` sets of random inputs, or with 0 on every input, and checks what
 * the builder claims of each value. Returns a complaint, or NULL. */
const char *trial_run(Trial *trial, unsigned subgroups);

/* ---- Near misses (mutate.c), and rules that must be caught (wrong_rules.c) ---- */

void mutate(Expression *expression, const Expression *donor);
void mutate_setting(Setting *setting);
/* The opcode on variables, for mutation to start from. */
Expression expression_of_op(IrOp op);
ExtraRule *find_wrong_rule(const char *name);

#endif
