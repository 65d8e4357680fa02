"""Each rule of `cmod` fires on GLSL, or must not, and what it makes is executed at every width."""
import numpy as np

import dispatch
from dispatch import output
from execute.glsl import kernel
from machines import machines_of

suite = dispatch.Suite()
INTEGERS = np.int32([0, 1, -1, 4, 5, -4, 2**31 - 1, -2**31])
FLOATS = np.float32([0, 1, -1, 0.5, 3, -3, np.inf, -np.inf])


def pairs(values):
    return np.tile(values, len(values)), values.repeat(len(values))


def choosing(rule, values, value, condition, reference, fires=True):
    """Stores `value` where the condition holds, and `b` elsewhere."""
    def inspect(compiled):
        fired = f"cmod.{rule}" in compiled.statistics["passes"]
        compiled.expect(fired == fires, f"{rule} {'not ' * fired}to fire")

    a, b = pairs(values)
    x, holds = reference(a, b)
    expected = np.column_stack([x, np.where(holds, a, b)]).ravel()
    kind = "float" if values is FLOATS else "int"
    return kernel(f"""
        {kind} a = first[i], b = second[i], x = {value};
        result[2 * i] = x;
        result[2 * i + 1] = {condition} ? a : b;
    """, dict(first=a, second=b, result=output(expected, values.dtype)), inspect=inspect)


@suite.case()
def sign_of_a_sum(rng, wave):
    return choosing("test-of-result", INTEGERS, "a + b", "x < 0", lambda a, b: (a + b, a + b < 0))


@suite.case()
def sign_of_a_float_product(rng, wave):
    return choosing("test-of-result", FLOATS, "a * b", "x >= 0", lambda a, b: (a * b, a * b >= 0))


@suite.case()
def sign_of_an_integer_product(rng, wave):
    return choosing("test-of-result", INTEGERS, "a * 3", "x < 0",
                    lambda a, b: (a * 3, a * 3 < 0), fires=False)


@suite.case()
def equality_by_difference(rng, wave):
    return choosing("compare-by-add", INTEGERS, "a - 4", "a == 4", lambda a, b: (a - 4, a == 4))


@suite.case()
def order_by_a_difference_that_wraps(rng, wave):
    return choosing("compare-by-add", INTEGERS, "a - 4", "a < 4", lambda a, b: (a - 4, a < 4),
                    fires=False)


@suite.case()
def order_beside_a_constant(rng, wave):
    return choosing("compare-by-add", FLOATS, "a - 1", "a >= 1", lambda a, b: (a - 1, a >= 1))


@suite.case()
def order_of_infinities(rng, wave):
    return choosing("compare-by-add", FLOATS, "a - b", "-a >= -b",
                    lambda a, b: (a - b, -a >= -b), fires=False)


@suite.case()
def order_by_a_saturated_difference(rng, wave):
    return choosing("compare-by-add", FLOATS, "clamp(a - 1, 0, 1)", "a < 1",
                    lambda a, b: (np.clip(a - 1, 0, 1), a < 1), fires=False)


@suite.case()
def one_compare_for_two_selects(rng, wave):
    return choosing("test-of-compare", INTEGERS, "a < 3 ? b : 7", "a < 3",
                    lambda a, b: (np.where(a < 3, b, 7), a < 3))


@suite.case()
def one_test_for_two_selects(rng, wave):
    return choosing("repeated-test", INTEGERS, "a < 3 ? b : 7", "a < 3",
                    lambda a, b: (np.where(a < 3, b, 7), a < 3))


if __name__ == "__main__":
    dispatch.main("rules", suite, ["inspected"], __doc__, machines_of("tgl"))
