/* The rules are checked against the evaluator, and the evaluator here: against the host's own float
 * arithmetic in both rounding modes, its libm, and integer results worked out from opcodes.def. */
#include "check.h"

#include <fenv.h>
#include <math.h>
#include <stdarg.h>

#include <cmocka.h>

#include "base/float.h"
#include "ir/evaluate.h"

enum { SAMPLES = 100000 };

static uint64_t evaluate(IrFloatMode mode, IrOperation operation)
{
    uint64_t result;
    assert_true(ir_evaluate(&mode, &operation, &result));
    return result;
}

static float as_float(uint64_t value)
{
    return (float)float_to_double(value, 32);
}

/* `volatile` keeps the arithmetic between the changes of mode. */
static float on_host(const IrOperation *operation, int rounding)
{
    volatile uint64_t integer = operation->src[0];
    volatile float x = as_float(operation->src[0]);
    volatile float y = as_float(operation->src[1]);
    volatile float z = as_float(operation->src[2]);
    volatile float result;
    fesetround(rounding);
    switch (operation->op) {
    case IR_FADD: result = x + y; break;
    case IR_FMUL: result = x * y; break;
    case IR_FFMA: result = fmaf(x, y, z); break;
    case IR_FSQRT: result = sqrtf(x); break;
    case IR_FLDEXP: result = ldexpf(x, (int32_t)operation->src[1]); break;
    case IR_U2F: result = (float)integer; break;
    default: result = (float)(int64_t)integer; break;
    }
    fesetround(FE_TONEAREST);
    return result;
}

static void rounds_as_the_host_does(void **state)
{
    (void)state;
    static const IrOp ops[] = {IR_FADD, IR_FMUL, IR_FFMA, IR_FSQRT, IR_FLDEXP, IR_U2F, IR_I2F};
    for (unsigned i = 0; i < SAMPLES * COUNT_OF(ops); i++) {
        IrOp op = ops[i % COUNT_OF(ops)];
        unsigned from = op >= IR_U2F ? 64 : 32;
        IrOperation operation = {op, 32, from, .src = {0}};
        for (unsigned k = 0; k < 3; k++)
            operation.src[k] = random_value(k ? 32 : from, i & 1);
        bool truncates = i & 2;
        float expected = on_host(&operation, truncates ? FE_TOWARDZERO : FE_TONEAREST);
        uint64_t result = evaluate((IrFloatMode){.round_toward_zero = 32 * truncates}, operation);
        if (!isnan(expected) || !isnan(as_float(result)))
            assert_int_equal(result, float_from_double(expected, 32, ROUND_NEAREST_EVEN));
    }
}

static void series_are_precise(void **state)
{
    (void)state;
    for (unsigned i = 0; i < 4 * SAMPLES; i++) {
        IrOp op = IR_FEXP2 + i % 4;
        uint64_t source = i & 4 ? random_value(32, true) : 0x3c000000 + random_bits() % 0x7000000;
        double x = as_float(source);
        double angle = 2 * M_PI * fmod(x, 1);
        float expected = op == IR_FEXP2   ? exp2(x)
                         : op == IR_FLOG2 ? log2(x)
                         : op == IR_FSIN  ? sin(angle)
                                          : cos(angle);
        float result =
            as_float(evaluate((IrFloatMode){0}, (IrOperation){op, 32, 32, .src = {source}}));
        float tolerance = fabsf(expected) * 0x1p-23F + (op >= IR_FSIN ? 1e-15F : 0x1p-149F);
        assert_true(result == expected || (isnan(result) && isnan(expected)) ||
                    (isfinite(expected) && fabsf(result - expected) <= tolerance));
    }
}

static void corners_follow_the_opcode_table(void **state)
{
    (void)state;
    static const struct {
        IrOperation operation;
        uint64_t expected;
    } corners[] = {
        {{IR_IDIV, 64, 64, .src = {1ULL << 63, UINT64_MAX}}, 1ULL << 63},
        {{IR_IREM, 8, 8, .src = {0xf9, 3}}, 0xff},
        {{IR_SHL, 8, 8, .src = {1, 9}}, 2},
        {{IR_IBFE, 32, 32, .src = {0x80000000, 28, 8}}, 0xfffffff8},
        {{IR_UBFE, 32, 32, .src = {0xffffffff, 0, 32}}, 0},
        {{IR_UDOT, 32, 32, .src = {0xff02, 0xff03, 1}}, 255 * 255 + 7},
        {{IR_SDOT, 32, 32, .src = {0xff02, 0xff03, 1}}, 8},
        {{IR_SUDOT, 32, 32, .src = {0xff02, 0xff03, 255}}, 6},
        {{IR_BIT_REVERSE, 16, 16, .src = {3}}, 0xc000},
        {{IR_FIND_LSB, 32, 64, .src = {0}}, 0xffffffff},
        {{IR_FIND_MSB, 32, 64, .src = {5ULL << 40}}, 42},
        {{IR_FMIN, 16, 16, .src = {0x7e00, 0x3c00}}, 0x3c00},
        {{IR_FMED3, 16, 16, .src = {0x7e00, 0x4000, 0x3c00}}, 0x3c00},
        {{IR_FSAT, 16, 16, .src = {0x7e00}}, 0},
        {{IR_FFRACT, 32, 32, .src = {0x80000001}}, 0x3f7fffff},
        {{IR_FROUND, 16, 16, .src = {0x4100}}, 0x4000},
        {{IR_FREXP_EXPONENT, 32, 16, .src = {0x4400}}, 3},
        {{IR_FEQU, 1, 16, .src = {0x7e00, 0}}, 1},
        {{IR_F2I, 8, 16, .src = {0xc100}}, 0xfe},
        {{IR_F2F_RTZ, 16, 32, .src = {0x7f000000}}, 0x7bff},
        {{IR_F2F_RTE, 16, 32, .src = {0x7f000000}}, 0x7c00},
    };
    for (unsigned i = 0; i < COUNT_OF(corners); i++)
        assert_int_equal(evaluate((IrFloatMode){0}, corners[i].operation), corners[i].expected);

    IrFloatMode strict = {.flush_denormals = 32, .round_toward_zero = 64};
    uint64_t result;
    assert_int_equal(evaluate(strict, (IrOperation){IR_FADD, 32, 32, .src = {0x7fffff, 0x7fffff}}),
                     0);
    assert_false(ir_evaluate(&strict, &(IrOperation){IR_FADD, 64, 64, .src = {1, 1}}, &result));
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(rounds_as_the_host_does),
                                       cmocka_unit_test(series_are_precise),
                                       cmocka_unit_test(corners_follow_the_opcode_table)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
