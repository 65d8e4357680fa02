"""Integer arithmetic at every width, on edge values and random ones."""
import numpy as np

from dispatch import Suite
from execute.glsl import FLOATS, INTEGERS, SHAPES, Row, random_integers, table, type_name

suite = Suite()
COUNT = 128


def operands(rng, dtype):
    """Every pair of eight edge values, then random values of every magnitude."""
    limits = np.iinfo(dtype)
    half = 1 << limits.bits // 2
    edges = np.array([0, 1, 2, half - 1, half, limits.max // 2 + 1, limits.max, limits.min], dtype)
    edges[2] = ~edges[0] if limits.min else edges[2]

    def rest():
        count = COUNT - len(edges) ** 2
        shifts = rng.integers(limits.bits // 2, size=count).astype(dtype)
        return random_integers(rng, dtype, count) >> shifts

    return (np.concatenate([np.repeat(edges, len(edges)), rest()]),
            np.concatenate([np.tile(edges, len(edges)), rest()]))


def exactly(function, dtype, *arrays):
    """Apply a function of Python's unbounded integers, and wrap the results."""
    results = [function(*map(int, values)) % 2 ** 64 for values in zip(*arrays)]
    return np.array(results, np.uint64).astype(dtype)


def quotient(a, b):
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


def arithmetic_rows(rng, dtype, components):
    a, b = operands(rng, dtype)
    limits, name, number = np.iinfo(dtype), type_name(dtype, components), np.dtype(dtype).type
    d = np.where((b == 0) | (b == -1), number(7), b)
    s = rng.integers(limits.bits, size=COUNT).astype(dtype)
    top = f"{name}({limits.max}{'l' if limits.min else 'ul'})"
    p, q = a & number(limits.max), (d & number(limits.max)) | number(1)
    rows = [
        ("a + b", a + b), ("a - b", a - b), ("a * b", a * b), ("a * b + d", a * b + d), ("-a", -a),
        ("a & b", a & b), ("a | b", a | b), ("a ^ b", a ^ b), ("~a", ~a), ("a & ~b", a & ~b),
        ("a << s", a << s), ("a >> s", a >> s), ("(a + b) >> s", (a + b) >> s),
        ("a << 5", a << number(5)), ("(a * b) >> 3", (a * b) >> number(3)),
        (f"a >> {limits.bits - 1}", a >> number(limits.bits - 1)),
        ("a / d", exactly(quotient, dtype, a, d)),
        ("(a + b) / d", exactly(quotient, dtype, a + b, d)),
        (f"(a & {top}) % ((d & {top}) | {name}(1))", p % q),
        ("min(a, b)", np.minimum(a, b)), ("max(a - b, d)", np.maximum(a - b, d)),
        ("clamp(a, min(b, d), max(b, d))", np.clip(a, np.minimum(b, d), np.maximum(b, d))),
        (f"min(max(a, {name}(90)), {name}(20))", np.full(COUNT, 20, dtype)),
    ]
    for k in (3, 7, 16, 100):
        rows += [(f"a / {name}({k})", exactly(lambda x: quotient(x, k), dtype, a)),
                 (f"(a & {top}) % {name}({k})", p % number(k)), (f"a * {name}({k})", a * number(k))]
    if limits.min:
        rows += [("abs(a)", np.abs(a)), ("sign(a)", np.sign(a)),
                 (f"a / {name}(-5)", exactly(lambda x: quotient(x, -5), dtype, a))]
    return rows, dict(a=a, b=b, d=d, s=s)


@suite.case(dtype=INTEGERS, shape=SHAPES)
def integer_arithmetic(rng, wave, dtype, shape):
    rows, inputs = arithmetic_rows(rng, dtype, 1)
    a, b, d = inputs["a"], inputs["b"], inputs["d"]
    rows += [("a < b", a < b), ("a <= b", a <= b), ("a + b > d", a + b > d), ("a >= b", a >= b),
             ("a == b", a == b), ("a * b != d", a * b != d),
             ("a < b ? d : a", np.where(a < b, d, a)),
             ("(a < b) != (b < d)", (a < b) != (b < d))]
    rows += [(f"{type_name(other)}(a + b)", (a + b).astype(other)) for other in INTEGERS]
    return table(rows, inputs, shape)


@suite.case(dtype=["int8", "uint8", "int16", "uint16"], components=[2, 4])
def integer_vectors(rng, wave, dtype, components):
    return table(*arithmetic_rows(rng, dtype, components), "lanes", components)


@suite.case(real=FLOATS, shape=SHAPES)
def integer_conversions(rng, wave, real, shape):
    inputs, rows, limits = {}, [], np.finfo(real)
    largest = float(limits.max)
    for integer in INTEGERS:
        a = inputs[f"a_{integer}"] = operands(rng, integer)[0]
        exact = a.astype(np.float64)
        x = inputs[f"x_{integer}"] = np.clip(exact * 0.97, -largest, largest).astype(real)
        # Vulkan lets an inexact conversion round to either neighbour.
        step = np.where(np.abs(exact) <= 2.0 ** limits.nmant, 0, limits.eps * np.abs(exact))
        rows += [Row(f"a_{integer}", np.ma.masked_outside(exact, -largest, largest), step, real),
                 Row(f"x_{integer}", x.astype(np.float64).astype(integer))]
    return table(rows, inputs, shape)


@suite.case(dtype=["int32", "uint32"], shape=SHAPES)
def bit_fields(rng, wave, dtype, shape):
    a, b = operands(rng, dtype)
    signed = dtype == "int32"
    n = np.concatenate([[0, 32, 1, 31], rng.integers(33, size=COUNT - 4)]).astype(np.int32)
    o = rng.integers(0, 33 - n).astype(np.int32)

    def extract(x, offset, count):
        field = x >> offset & (1 << count) - 1
        return field - (field >> count - 1 << count if signed and count else 0)

    def insert(x, y, offset, count):
        mask = (1 << count) - 1 << offset
        return x & ~mask | y << offset & mask

    word, wrap = 2 ** 32, "imulExtended" if signed else "umulExtended"
    rows = [
        ("bitfieldExtract(a, o, n)", exactly(extract, dtype, a, o, n)),
        ("bitfieldExtract(a, 7, 9)", exactly(lambda x: extract(x, 7, 9), dtype, a)),
        ("bitfieldInsert(a, b, o, n)", exactly(insert, dtype, a, b, o, n)),
        ("bitfieldReverse(a)", exactly(lambda x: int(f"{x % word:032b}"[::-1], 2), dtype, a)),
        ("bitCount(a)", exactly(lambda x: (x % word).bit_count(), np.int32, a)),
        ("findLSB(a)", exactly(lambda x: (x & -x).bit_length() - 1, np.int32, a)),
        ("findMSB(a)", exactly(lambda x: max(x, ~x).bit_length() - 1, np.int32, a)),
        (f"({wrap}(a, b, high, low), high)", exactly(lambda x, y: x * y >> 32, dtype, a, b)),
        ("low", a * b),
        ("pack32(unpack8(a).wzyx)", a.byteswap()),
        ("pack32(unpack16(a).yx)", exactly(lambda x: x % word >> 16 | x << 16, dtype, a)),
        (f"pack64({type_name(dtype, 2)}(a, b))",
         exactly(lambda x, y: x % word | y << 32, np.uint64, a, b)),
    ]
    if not signed:
        rows += [("uaddCarry(a, b, high)", a + b), ("high", a + b < a),
                 ("usubBorrow(a, b, high)", a - b), ("high", a < b)]
    return table(rows, dict(a=a, b=b, o=o, n=n), shape,
                 declarations=f"{type_name(dtype)} high, low;")


@suite.case(shape=SHAPES)
def dot_products(rng, wave, shape):
    a, b = operands(rng, np.uint32)
    c = rng.permutation(a)
    declarations, rows = "", []
    for name, opcode, (left, right) in [("sdot", 4450, "ii"), ("udot", 4451, "uu"),
                                        ("sudot", 4452, "iu")]:
        result = np.uint32 if name == "udot" else np.int32
        limits, glsl = np.iinfo(result), type_name(result)
        for form, size, capability, parameters, arguments in [
            ("packed", 1, 6018, "uint a, uint b{}, spirv_literal int format", "a, b{}, 0"),
            ("bytes", 1, 6017, f"{left}8vec4 a, {right}8vec4 b{{}}",
             f"{left}8vec4(unpack8(a)), {right}8vec4(unpack8(b)){{}}"),
            ("shorts", 2, 6016, f"{left}16vec2 a, {right}16vec2 b{{}}",
             f"{left}16vec2(unpack16(a)), {right}16vec2(unpack16(b)){{}}"),
        ]:
            products = a.view(f"{left}{size}").astype(np.int64) * b.view(f"{right}{size}")
            dot = products.reshape(COUNT, -1).sum(1)
            saturated = np.clip(dot + c.astype(result), limits.min, limits.max).astype(result)
            for suffix, number, parameter, argument, expected in [
                ("", opcode, "", "", dot.astype(result)),
                ("_saturated", opcode + 3, f", {glsl} c", f", {glsl}(c)",
                 np.ma.masked_where(dot != dot.astype(result), saturated)),
            ]:
                declarations += (
                    f'spirv_instruction(extensions = ["SPV_KHR_integer_dot_product"], '
                    f"capabilities = [6019, {capability}], id = {number})\n"
                    f"{glsl} {name}_{form}{suffix}({parameters.format(parameter)});\n")
                rows.append((f"{name}_{form}{suffix}({arguments.format(argument)})", expected))
    return table(rows, dict(a=a, b=b, c=c), shape, declarations=declarations)
