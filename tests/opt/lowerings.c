/* Legalises each operation for a target like Intel's, and runs what comes out beside the original:
 * on every combination of edge values, and on seeded random ones. An argument sets how many. */
#include <fenv.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/float.h"
#include "ir/builder.h"
#include "ir/evaluate.h"
#include "ir/validate.h"
#include "opt/opt.h"

enum { ALL_SIZES = 16 | 32 | 64, MOST_EDGES = 64, MOST_INSTRUCTIONS = 1024 };

static const IrTarget target = {.subgroup_size = 16,
                                .max_invocations = 1024,
                                .reuse_distance = 500,
                                .has_bit_fields = true,
                                .has_rotate = true,
                                .has_division = true};

typedef struct {
    IrOp op;
    unsigned bits, from;
    IrFloatMode mode;
    bool without_rules;
    const uint64_t *constant; /* the second source, if that is one */
} Case;

static Context context;
static uint64_t seed = 1;
static unsigned random_inputs = 1500;

/* ---- Inputs ---- */

static uint64_t random_bits(void)
{
    uint64_t mixed = seed += 0x9e3779b97f4a7c15;
    mixed = (mixed ^ mixed >> 32) * 0xd6e8feb86659fd93;
    mixed = (mixed ^ mixed >> 32) * 0xd6e8feb86659fd93;
    return mixed ^ mixed >> 32;
}

/* Runs of ones and zeros provoke carries and ties. */
static uint64_t random_pattern(void)
{
    uint64_t dice = random_bits();
    uint64_t runs = low_mask(dice >> 8 & 63) ^ low_mask(dice >> 16 & 63) ^ -(dice >> 24 & 1);
    switch (dice & 7) {
    case 0: return runs;
    case 1: return runs ^ 1ULL << (dice >> 32 & 63);
    case 2: return runs & random_bits();
    case 3: return runs | random_bits();
    case 4: return random_bits() >> (dice >> 32 & 63);
    default: return random_bits();
    }
}

static unsigned fraction_bits(unsigned bits)
{
    return bits == 64 ? 52 : bits == 32 ? 23 : 10;
}

/* The exponents gather where they, their sums or their conversions meet a limit. */
static uint64_t random_float(unsigned bits)
{
    static const int powers[] = {0, 0, 0, 40, 16, -20, 128, -140, 512, -530, 1024, -1023};
    uint64_t dice = random_bits();
    unsigned fraction = fraction_bits(bits);
    int top = (int)low_mask(bits - 1 - fraction);
    int spread = 2 << (dice >> 16 & 255) % 7;
    int exponent = top / 2 + powers[(dice >> 8 & 255) % COUNT_OF(powers)];
    exponent += (int)((dice >> 32) % (2 * spread)) - spread;
    exponent = exponent < 0 ? 0 : exponent >= top ? top - 1 : exponent;
    return (dice & 1) << (bits - 1) | (uint64_t)exponent << fraction |
           (random_pattern() & low_mask(fraction));
}

static unsigned source_bits(const Case *c, unsigned source)
{
    char letter = ir_ops[c->op].sources[source];
    return letter == 'w' ? 32 : letter == 'b' ? 1 : c->from;
}

static bool reads_float(const Case *c, unsigned source)
{
    return ir_op_is(c->op, IR_IS_FLOAT) && ir_ops[c->op].sources[source] != 'w';
}

static unsigned list_edges(const Case *c, unsigned source, uint64_t *edges)
{
    static const double reals[] = {0,    0.5,    1,       1.5,    2.5,           3,        65520,
                                   1e-5, 0x1p31, 0x1p-25, 0x1p52, 0x1p63 - 1024, INFINITY, NAN};
    static const uint64_t integers[] = {0,
                                        1,
                                        2,
                                        3,
                                        31,
                                        32,
                                        33,
                                        63,
                                        64,
                                        127,
                                        150,
                                        277,
                                        1075,
                                        2098,
                                        0x7fffffff,
                                        0x80000000,
                                        0xffffffff,
                                        1ULL << 32,
                                        (1ULL << 53) + 1,
                                        INT64_MAX,
                                        1ULL << 63};
    unsigned bits = source_bits(c, source);
    unsigned count = 0;
    if (!reads_float(c, source)) {
        for (unsigned i = 0; i < 2 * COUNT_OF(integers); i++)
            edges[count++] = (i & 1 ? -integers[i / 2] : integers[i / 2]) & low_mask(bits);
        return count;
    }
    uint64_t one = float_from_double(1, bits, ROUND_NEAREST_EVEN);
    uint64_t infinity = float_from_double(INFINITY, bits, ROUND_NEAREST_EVEN);
    uint64_t normal = 1ULL << fraction_bits(bits);
    uint64_t patterns[] = {1, normal - 1, normal, one - 1, one + 1, infinity - 1, infinity + 1};
    for (unsigned i = 0; i < COUNT_OF(patterns); i++)
        edges[count++] = patterns[i];
    for (unsigned i = 0; i < COUNT_OF(reals); i += 1 + (c->op == IR_FFMA && i > 1 && i < 11) * 4)
        edges[count++] = float_from_double(reals[i], bits, ROUND_NEAREST_EVEN);
    for (unsigned i = 0; i < count; i++)
        edges[count + i] = edges[i] | 1ULL << (bits - 1);
    return 2 * count;
}

/* Half of the time, the last source nearly cancels or divides what the others give. */
static void choose_sources(const Case *c, uint64_t *src)
{
    unsigned count = ir_ops[c->op].source_count;
    for (unsigned i = 0; i < count; i++)
        src[i] = reads_float(c, i) ? random_float(c->from)
                                   : random_pattern() & low_mask(source_bits(c, i));
    uint64_t dice = random_bits();
    uint64_t nudge = dice & 2 ? (dice >> 8) % 3 - 1 : random_pattern() >> (16 + (dice >> 8) % 48);
    IrOperation product = {IR_FMUL, c->from, c->from, .src = {src[0], src[c->op != IR_FSQRT]}};
    if (c->op == IR_FLDEXP)
        src[1] = (uint32_t)(sign_extend(dice >> 8, 3 + (dice >> 32) % 11));
    else if (dice & 1 && c->op >= IR_UDIV && c->op <= IR_IREM)
        src[0] = (src[0] - src[0] % (src[1] | !src[1]) + nudge) & low_mask(c->from);
    else if (dice & 1 && (c->op == IR_FFMA || c->op == IR_FSQRT || c->op == IR_FDIV)) {
        uint64_t *changed = &src[c->op == IR_FFMA ? 2 : 0];
        ir_evaluate(&(IrFloatMode){0}, &product, changed);
        *changed = (*changed ^ (dice & 4) << 61) + nudge;
    } else if (dice & 1 && count == 2 && source_bits(c, 1) == c->from)
        src[1] = ((src[0] ^ (dice >> 2 & 1) << (c->from - 1)) + nudge) & low_mask(c->from);
}

/* ---- The two sides ---- */

static uint64_t flushed(const Case *c, uint64_t value)
{
    bool is_tiny = !(value << 1 >> 53);
    return c->mode.flush_denormals && is_tiny ? value & 1ULL << 63 : value;
}

/* The evaluator leaves doubles that round toward zero to the host. */
static uint64_t toward_zero(const Case *c, const uint64_t *src)
{
    volatile double x = float_to_double(flushed(c, src[0]), 64);
    volatile double y = float_to_double(flushed(c, src[1]), 64);
    volatile double z = float_to_double(flushed(c, src[2]), 64);
    volatile double result;
    fesetround(FE_TOWARDZERO);
    switch (c->op) {
    case IR_FADD: result = x + y; break;
    case IR_FMUL: result = x * y; break;
    case IR_FFMA: result = fma(x, y, z); break;
    case IR_FDIV: result = x / y; break;
    case IR_FRCP: result = 1 / x; break;
    case IR_FSQRT: result = sqrt(x); break;
    case IR_FRSQ: result = 1 / sqrt(x); break;
    case IR_FFRACT: result = x - floor(x); break;
    default: result = ldexp(x, (int32_t)src[1]); break;
    }
    fesetround(FE_TONEAREST);
    return flushed(c, float_from_double(result, 64, ROUND_NEAREST_EVEN));
}

static uint64_t expected_of(const Case *c, const uint64_t *src)
{
    IrOperation operation = {c->op, c->bits, source_bits(c, 0), .src = {src[0], src[1], src[2]}};
    uint64_t result;
    bool approximates = c->mode.round_toward_zero && c->op >= IR_FRCP && c->op <= IR_FRSQ;
    return ir_evaluate(&c->mode, &operation, &result) && !approximates ? result
                                                                       : toward_zero(c, src);
}

static bool is_defined(const Case *c, const uint64_t *src)
{
    if (c->op != IR_F2U && c->op != IR_F2I)
        return c->op < IR_UDIV || c->op > IR_IREM || src[1];
    double whole = trunc(float_to_double(src[0], c->from));
    double limit = ldexp(1, (int)c->bits - (c->op == IR_F2I));
    return whole < limit && whole >= (c->op == IR_F2I ? -limit : 0);
}

static void build(IrShader *shader, const Case *c)
{
    IrBuilder b;
    ir_builder_begin(&b, shader, MOST_INSTRUCTIONS);
    IrInstr access = {IR_LOAD, .components = 1, .source_count = 2,
                      .src = {ir_word(&b, 0), ir_word(&b, 0)},
                      .access = {.space = IR_SPACE_SHARED, .align = 8}};
    IrRef src[3] = {0};
    for (unsigned i = 0; i < ir_ops[c->op].source_count; i++, access.access.offset += 8) {
        access.bits = source_bits(c, i);
        src[i] = i == 1 && c->constant ? ir_constant(&b, access.bits, *c->constant)
                                       : ir_emit(&b, &access);
    }
    b.flags = IR_EXACT;
    IrRef result = ir_op(&b, c->op, c->bits, src[0], src[1], src[2]);
    access.op = IR_STORE;
    access.source_count = 3;
    access.src[2] = c->bits > 1 ? result : ir_select(&b, result, ir_word(&b, 1), ir_word(&b, 0));
    access.bits = ir_bits(&b, access.src[2]);
    ir_emit(&b, &access);
    ir_builder_finish(&b);
    opt_legalise(shader);
    ir_validate(shader, LATHE_INTERNAL_ERROR, "after legalisation");
}

static bool is_legal(const IrShader *shader, const IrInstr *instr)
{
    IrOp op = instr->op;
    if (!ir_op_is(op, IR_IS_ALU) || op == IR_JOIN || op == IR_HIGH_HALF)
        return true;
    if (instr->bits == 64 || ir_definition(shader, &shader->code, instr->src[0])->bits == 64)
        return op == IR_TRUNC && instr->bits == 32;
    return !(op >= IR_FLDEXP && op <= IR_FREXP_EXPONENT) && op != IR_FMED3 && op != IR_IMED3 &&
           op != IR_UMED3 && op != IR_F2F_RTZ && op != IR_F2F_RTE &&
           (op != IR_FUNNEL || instr->src[0] == instr->src[1]);
}

/* The hardware's estimates are off by up to two steps. */
static uint64_t run(const IrShader *shader, const uint64_t *src)
{
    uint64_t values[MOST_INSTRUCTIONS];
    for (IrId id = 1; id < min_u32(shader->code.instrs.count, MOST_INSTRUCTIONS); id++) {
        const IrInstr *instr = &shader->code.instrs.items[id];
        const IrInstr *first = ir_definition(shader, &shader->code, instr->src[0]);
        IrOperation operation = {instr->op, instr->bits, first->bits, .src = {0}};
        for (unsigned i = 0; i < instr->source_count; i++)
            operation.src[i] = ir_is_constant(instr->src[i])
                                   ? ir_pooled(shader, instr->src[i])->constant
                                   : values[ir_id(instr->src[i])];
        if (instr->op == IR_STORE)
            return operation.src[2];
        if (instr->op == IR_LOAD)
            values[id] = src[instr->access.offset / 8];
        else
            ir_evaluate(&shader->float_mode, &operation, &values[id]);
        if (instr->op == IR_FRCP || instr->op == IR_FRSQ)
            values[id] = (uint32_t)(values[id] + random_bits() % 5 - 2);
    }
    context_fail(&context, LATHE_INTERNAL_ERROR, "it is too long");
}

static void compare(const IrShader *shader, const Case *c, uint64_t *src)
{
    src[1] = c->constant ? *c->constant : src[1];
    if (!is_defined(c, src))
        return;
    uint64_t expected = expected_of(c, src);
    uint64_t found = run(shader, src);
    bool gives_float =
        c->op >= IR_FADD && c->op != IR_FREXP_EXPONENT && (c->op <= IR_FDIV || c->op >= IR_F2F);
    if (found == expected || (gives_float && isnan(float_to_double(expected, c->bits)) &&
                              isnan(float_to_double(found, c->bits))))
        return;
    context_fail(&context, LATHE_INTERNAL_ERROR,
                 "%" PRIx64 ", %" PRIx64 ", %" PRIx64 " gave %" PRIx64 ", not %" PRIx64, src[0],
                 src[1], src[2], found, expected);
}

static void check(const Case *c)
{
    Switches switches = {.off[SWITCH_COMBINE] = c->without_rules};
    IrShader shader = {
        &context,          &target, &switches, .workgroup_size = {16, 1, 1}, .float_mode = c->mode,
        .shared_bytes = 32};
    build(&shader, c);
    for (IrId id = 1; id < shader.code.instrs.count; id++)
        if (!is_legal(&shader, &shader.code.instrs.items[id]))
            context_fail(&context, LATHE_INTERNAL_ERROR, "`%s` is left",
                         ir_ops[shader.code.instrs.items[id].op].name);
    uint64_t edges[3][MOST_EDGES] = {0};
    unsigned counts[3] = {1, 1, 1};
    for (unsigned i = 0; i < ir_ops[c->op].source_count; i++)
        counts[i] = i == 1 && c->constant ? 1 : list_edges(c, i, edges[i]);
    for (unsigned i = 0; i < counts[0] * counts[1] * counts[2]; i++)
        compare(&shader, c,
                (uint64_t[]){edges[0][i % counts[0]], edges[1][i / counts[0] % counts[1]],
                             edges[2][i / counts[0] / counts[1]]});
    for (unsigned i = 0; i < (c->constant ? random_inputs / 50 : random_inputs); i++) {
        uint64_t src[3] = {0};
        choose_sources(c, src);
        compare(&shader, c, src);
    }
}

/* ---- Cases ---- */

static unsigned cases, failures;

static void try_case(const Case *c)
{
    cases++;
    context_reset(&context);
    if (!setjmp(context.escape)) {
        check(c);
        return;
    }
    failures++;
    printf("%s.%u from %u%s%s%s: %s\n", ir_ops[c->op].name, c->bits, c->from,
           c->mode.round_toward_zero ? ", toward zero" : "",
           c->mode.flush_denormals ? ", flushing" : "", c->without_rules ? ", without rules" : "",
           context.message);
}

static void try_operation(IrOp op, unsigned bits, unsigned from)
{
    char result = ir_ops[op].result;
    Case c = {op, result == 'b' ? 1 : result == 'w' ? 32 : bits, .from = from};
    bool has_modes = ir_op_is(op, IR_IS_FLOAT) || op == IR_U2F || op == IR_I2F;
    for (unsigned variant = 0; variant < (has_modes ? 4 : 2); variant++) {
        c.without_rules = variant == 1;
        c.mode = (IrFloatMode){.round_toward_zero = variant == 2 ? ALL_SIZES : 0,
                               .flush_denormals = variant == 3 ? ALL_SIZES : 0};
        try_case(&c);
    }
    uint64_t edges[MOST_EDGES];
    c.mode = (IrFloatMode){0};
    c.without_rules = false;
    for (unsigned i = ir_ops[op].source_count == 2 ? list_edges(&c, 1, edges) : 0; i--;) {
        c.constant = &edges[i];
        try_case(&c);
    }
}

static void try_conversions(unsigned real, unsigned other)
{
    if (real == 64 || other == 64)
        for (IrOp op = IR_F2U; op <= IR_F2I; op++) {
            try_operation(op, other, real);
            try_operation(op == IR_F2U ? IR_U2F : IR_I2F, real, other);
        }
    if (other >= 16 && other != real)
        for (IrOp op = IR_F2F; op <= (other < real ? IR_F2F_RTZ : IR_F2F); op++)
            try_operation(op, other, real);
}

int main(int argc, char **argv)
{
    static const IrOp ranges[][2] = {{IR_IADD, IR_UMAX},
                                     {IR_AND, IR_ISHR},
                                     {IR_BIT_REVERSE, IR_FMAX},
                                     {IR_FSAT, IR_FRSQ},
                                     {IR_FDIV, IR_FDIV}};
    random_inputs = argc > 1 ? strtoul(argv[1], NULL, 10) : random_inputs;
    for (unsigned i = 0; i < COUNT_OF(ranges); i++)
        for (IrOp op = ranges[i][0]; op <= ranges[i][1]; op++)
            if (ir_op_is(op, IR_IS_ALU))
                try_operation(op, 64, 64);
    for (unsigned bits = 16; bits <= 32; bits *= 2) {
        try_operation(IR_FMED3, bits, bits);
        for (IrOp op = IR_FLDEXP; op <= IR_FREXP_EXPONENT; op++)
            try_operation(op, bits, bits);
    }
    try_operation(IR_IMED3, 32, 32);
    try_operation(IR_UMED3, 32, 32);
    try_operation(IR_FUNNEL, 32, 32);
    for (unsigned real = 16; real <= 64; real *= 2)
        for (unsigned other = 8; other <= 64; other *= 2)
            try_conversions(real, other);
    context_release(&context);
    printf("%u passed, %u failed\n", cases - failures, failures);
    return failures != 0;
}
