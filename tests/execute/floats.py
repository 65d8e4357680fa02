"""Floating-point arithmetic and GLSL.std.450, within the bounds that Vulkan sets."""
import numpy as np

from dispatch import Suite, output
from execute.glsl import FLOATS, SHAPES, Row, kernel, random_integers, table, type_name

suite = Suite()
COUNT = 64


def signed_values(rng, dtype, least, most, shape=COUNT):
    magnitudes = np.exp(rng.uniform(np.log(least), np.log(most), shape))
    return (magnitudes * rng.choice([-1, 1], shape)).astype(dtype)


def widened(*arrays):
    return [array.astype(np.float64) for array in arrays]


def within_ulps(dtype, precision=None):
    """Make rows that are right to some units in the last place of `scale`, or of themselves."""
    limits, epsilon = np.finfo(dtype), float(np.finfo(precision or dtype).eps)

    def row(text, expected, ulps=0, scale=None, absolute=0):
        ulp = np.abs(expected if scale is None else scale) * epsilon
        flushed = np.where(np.abs(expected) < limits.tiny, float(limits.tiny), 0)
        return Row(text, expected, ulps * ulp + absolute + flushed, dtype)
    return row


def arithmetic_rows(rng, dtype, components):
    inputs = {name: signed_values(rng, dtype, 0.1, 30) for name in "abc"}
    inputs["a"][:8] = [0, 1, -1, 2.5, -3.5, 0.5, -0.5, 16]
    inputs["t"] = rng.random(COUNT).astype(dtype)
    inputs["e"] = rng.integers(-6, 7, COUNT, np.int32)
    a, b, c, t, e = widened(*inputs.values())
    row, name = within_ulps(dtype), type_name(dtype, components)
    # Vulkan asks of a double's quotient and root only what it asks of a float's.
    rough = within_ulps(dtype, "float32" if dtype == "float64" else dtype)
    low, high = np.minimum(b, c), np.maximum(b, c)
    ramp = np.clip((a + 4) / 12, 0, 1)
    ratio = a / b
    at_a_step = abs(ratio - np.rint(ratio)) < 8 * np.finfo(dtype).eps * abs(ratio)
    rows = [
        row("a + b", a + b, 1), row("a - b", a - b, 1), row("a * b", a * b, 1),
        row("a * b + c", a * b + c, 2, abs(a * b) + abs(c)),
        row("fma(a, b, -c)", a * b - c, 2, abs(a * b) + abs(c)),
        rough("a / b", ratio, 3), rough(f"{name}(1) / b", 1 / b, 3),
        rough("sqrt(abs(a))", np.sqrt(abs(a)), 5), rough("inversesqrt(abs(b))", abs(b) ** -0.5, 3),
        rough("mod(a, b)", np.ma.masked_where(at_a_step, np.mod(a, b)), 4, abs(a) + abs(b)),
        row("-a", -a), row("abs(a)", abs(a)), row("-abs(a) * b", -abs(a) * b, 1),
        row("sign(a)", np.sign(a)),
        row("floor(a)", np.floor(a)), row("ceil(a)", np.ceil(a)), row("trunc(a)", np.trunc(a)),
        row("roundEven(a)", np.ma.masked_where((a % 1 == 0.5) & (dtype == "float64"), np.rint(a))),
        row("round(a)", np.ma.masked_where(a % 1 == 0.5, np.rint(a))),
        row("fract(a)", a - np.floor(a), 1), row("modf(a, whole)", a - np.trunc(a)),
        row("whole", np.trunc(a)),
        row("min(a, b)", np.minimum(a, b)), row("max(a, -b)", np.maximum(a, -b)),
        row("clamp(a, min(b, c), max(b, c))", np.clip(a, low, high)),
        row(f"clamp(a, {name}(0), {name}(1))", np.clip(a, 0, 1)),
        row("mix(a, b, t)", a + (b - a) * t, 4, abs(a) + abs(b)), row("step(a, b)", 1.0 * (b >= a)),
        rough(f"smoothstep({name}(-4), {name}(8), a)", ramp * ramp * (3 - 2 * ramp), 12, 1),
        row("ldexp(a, e)", a * 2 ** e), row("frexp(a, exponent)", np.frexp(a)[0]),
        Row("exponent", np.frexp(a)[1].astype(np.int32)),
    ]
    rows += [Row("a", a, abs(a) * np.finfo(other).eps * (np.dtype(other) < np.dtype(dtype)), other)
             for other in FLOATS]
    return rows, inputs, f"{name} whole; {type_name(np.int32, components)} exponent;"


@suite.case(dtype=FLOATS, shape=SHAPES)
def float_arithmetic(rng, wave, dtype, shape):
    rows, inputs, declarations = arithmetic_rows(rng, dtype, 1)
    return table(rows, inputs, shape, declarations=declarations)


@suite.case(shape=SHAPES)
def ties_of_doubles(rng, wave, shape):
    a = np.arange(COUNT) - COUNT / 2 + 0.5
    return table([("roundEven(a)", np.rint(a))], dict(a=a), shape,
                 beyond_lavapipe="without AVX-512 it rounds a double's ties toward zero")


@suite.case(components=[2, 4])
def half_vectors(rng, wave, components):
    rows, inputs, declarations = arithmetic_rows(rng, "float16", components)
    return table(rows, inputs, "lanes", components, declarations=declarations)


@suite.case(dtype=FLOATS, shape=SHAPES)
def infinities_and_nans(rng, wave, dtype, shape):
    values = np.array([0, 1, -2.5, 1000, np.inf, -np.inf, np.nan, 0.25], dtype)
    a, b, name = np.repeat(values, 8), np.tile(values, 8), type_name(dtype)
    unordered = {"equal": (181, a == b), "less": (185, a < b), "greater": (187, a > b),
                 "at_most": (189, a <= b), "at_least": (191, a >= b)}
    declarations = "".join(f"spirv_instruction(id = {opcode}) "
                           f"bool unordered_{relation}({name} a, {name} b);\n"
                           for relation, (opcode, _) in unordered.items())
    for function, number, extra in [("nmin", 79, ""), ("nmax", 80, ""),
                                    ("nclamp", 81, f", {name} c")]:
        declarations += (f'spirv_instruction(set = "GLSL.std.450", id = {number}) '
                         f"{name} {function}({name} a, {name} b{extra});\n")
    rows = [("a < b", a < b), ("!(a < b)", ~(a < b)), ("a <= b", a <= b), ("a > b", a > b),
            ("!(a >= b)", ~(a >= b)),
            ("a == b", a == b), ("a != b", a != b), ("a == a", a == a), ("isnan(a)", np.isnan(a)),
            ("isinf(a)", np.isinf(a)), ("a + b", a + b, np.finfo(dtype).eps * 1000),
            ("a < b ? a : b", np.where(a < b, a, b)),
            ("nmin(a, b)", np.fmin(a, b)), ("nmax(a, b)", np.fmax(a, b)),
            (f"nclamp(a, {name}(0), {name}(1))", np.fmin(np.fmax(a, 0), 1))]
    rows += [(f"unordered_{relation}(a, b)", holds | np.isnan(a) | np.isnan(b))
             for relation, (_, holds) in unordered.items()]
    rows += [("a", a.astype(other)) for other in FLOATS]
    return table(rows, dict(a=a, b=b), shape, declarations=declarations)


@suite.case(dtype=FLOATS)
def no_contraction(rng, wave, dtype):
    """A fused multiply-add would give the product's rounding error instead of zero."""
    a, b = signed_values(rng, dtype, 1, 8), signed_values(rng, dtype, 1, 8)
    name = type_name(dtype)
    return kernel(f"precise {name} difference = a[i] * b[i] - c[i];\nresult[i] = difference;",
                  dict(a=a, b=b, c=a * b, result=output(np.zeros(COUNT, dtype))))


@suite.case(dtype=FLOATS[:2], shape=SHAPES)
def transcendentals(rng, wave, dtype, shape):
    inputs = dict(x=signed_values(rng, dtype, 0.05, 3.1), y=signed_values(rng, dtype, 0.05, 3.1),
                  u=signed_values(rng, dtype, 0.05, 0.95),
                  p=abs(signed_values(rng, dtype, 0.1, 20)))
    x, y, u, p = widened(*inputs.values())
    row, one = within_ulps(dtype), f"{type_name(dtype)}(1)"
    bounds = {"float32": (2 ** -11, 2 ** -21, 4096), "float16": (2 ** -7, 2 ** -7, 5)}
    sine, logarithm, arc = bounds[dtype]
    rows = [
        row("radians(x)", np.radians(x), 2), row("degrees(x)", np.degrees(x), 2),
        row("sin(x)", np.sin(x), absolute=sine), row("cos(x)", np.cos(x), absolute=sine),
        row("tan(u)", np.tan(u), 3, absolute=5 * sine),
        row("asin(u)", np.arcsin(u), arc + 8, 1), row("acos(u)", np.arccos(u), arc + 8, 3),
        row("atan(x)", np.arctan(x), arc), row("atan(y, x)", np.arctan2(y, x), arc),
        row("exp(x)", np.exp(x), 3 + 2 * abs(x)), row("exp2(x)", np.exp2(x), 3 + 2 * abs(x)),
        row("log(p)", np.log(p), 3, absolute=logarithm),
        row("log2(p)", np.log2(p), 3, absolute=logarithm),
        row("pow(p, u)", p ** u, 20, absolute=logarithm * p ** u),
        row("sinh(x)", np.sinh(x), 10, np.cosh(x)), row("cosh(x)", np.cosh(x), 10),
        row("tanh(x)", np.tanh(x), 24, 1),
        row("asinh(p)", np.arcsinh(p), 12, absolute=logarithm),
        row("atanh(u)", np.arctanh(u), 12, 2, logarithm),
        row(f"acosh(p + {one})", np.arccosh(p + 1), 12, 4, logarithm),
    ]
    return table(rows, inputs, shape)


@suite.case(dtype=FLOATS[:2], shape=SHAPES)
def whole_powers(rng, wave, dtype, shape):
    inputs = dict(x=signed_values(rng, dtype, 0.05, 3.1))
    x, = widened(*inputs.values())
    rows = [within_ulps(dtype)(f"pow(x, {type_name(dtype)}({n}))", x ** n, 2 * n, absolute=2 ** -24)
            for n in (3, 4, 5, 6, 8)]
    return table(rows, inputs, shape, beyond_lavapipe="Vulkan leaves a negative base undefined")


@suite.case(dtype=FLOATS)
def geometry_and_matrices(rng, wave, dtype):
    values = rng.uniform(-1, 1, (COUNT, 4, 4)) + 3 * np.eye(4)
    inputs = {f"m{column}{r}": values[:, r, column].astype(dtype) for column in range(4)
              for r in range(4)}
    m, = widened(values.astype(dtype))
    a, b, c = (m[:, :3, column] for column in range(3))
    prefix, scalar = f"f{8 * np.dtype(dtype).itemsize}", type_name(dtype)
    declarations = (f"#define M {prefix}mat4({', '.join(inputs)})\n#define N normalize(M[1].xyz)\n"
                    + "".join(f"#define {name} M[{column}].xyz\n"
                              for column, name in enumerate("ABC")))

    def dot(x, y):
        return (x * y).sum(1, keepdims=True)

    n, incident = b / np.sqrt(dot(b, b)), a / np.sqrt(dot(a, a))
    cosine = dot(n, incident)
    refracted = 0.5 * incident - (0.5 * cosine + np.sqrt(1 - 0.25 * (1 - cosine ** 2))) * n
    results = {
        "dot(A, B)": dot(a, b), "length(A)": np.sqrt(dot(a, a)),
        "distance(A, B)": np.sqrt(dot(a - b, a - b)),
        "cross(A, B)": np.cross(a, b), "N": n, "reflect(A, N)": a - 2 * dot(n, a) * n,
        "faceforward(A, B, B - C)": np.where(dot(b - c, b) < 0, a, -a), "faceforward(A, B, -B)": a,
        f"refract(normalize(A), N, {scalar}(0.5))": refracted,
        f"refract(normalize(A), N, {scalar}(4))": 0 * a,
        "M * M[2]": (m @ m)[:, :, 2], "M[2] * M": (m.transpose(0, 2, 1) @ m)[:, :, 2],
        "(M * transpose(M))[3]": (m @ m.transpose(0, 2, 1))[:, :, 3],
        "outerProduct(A, B)[1]": a * b[:, 1:2],
    }
    for size in (2, 3, 4):
        text, corner = f"{prefix}mat{size}(M)", m[:, :size, :size]
        results[f"determinant({text})"] = np.linalg.det(corner)[:, None]
        for column in range(size):
            results[f"inverse({text})[{column}]"] = np.linalg.inv(corner)[:, :, column]
    # The error of each is inherited from a formula of a few dozen operations at most.
    error = 16 * max(np.finfo(dtype).eps, np.finfo(np.float32).eps)
    rows = [Row(f"({text}).{'xyzw'[k]}", value[:, k], error * abs(value).max(), dtype)
            for text, value in results.items() for k in range(value.shape[1])]
    return table(rows, inputs, "lanes", declarations=declarations)


@suite.case(shape=SHAPES)
def packing(rng, wave, shape):
    w = random_integers(rng, np.uint32, COUNT)
    halves = signed_values(rng, np.float16, 0.001, 1000, (COUNT, 2))
    inputs = dict(w=w, h=halves.view(np.uint32)[:, 0], d=rng.normal(size=COUNT),
                  lo=halves[:, 0].astype(np.float32), hi=halves[:, 1].astype(np.float32))
    words = inputs["d"].view(np.uint32).reshape(-1, 2)
    rows = [("packHalf2x16(vec2(lo, hi))", inputs["h"]), ("unpackHalf2x16(h).x", inputs["lo"]),
            ("unpackHalf2x16(h).y", inputs["hi"]), ("unpackFloat2x16(h).y", halves[:, 1]),
            ("quantize(lo * 1.0001)", inputs["lo"], abs(inputs["lo"]) * 1e-6),
            ("unpackDouble2x32(d).y", words[:, 1]),
            ("packDouble2x32(unpackDouble2x32(d) ^ uvec2(0, 1u << 31))", -inputs["d"]),
            ("floatBitsToUint(hi)", inputs["hi"].view(np.uint32))]
    for form, dtype in [("Unorm4x8", "u1"), ("Snorm4x8", "i1"), ("Unorm2x16", "u2"),
                        ("Snorm2x16", "i2")]:
        limits = np.iinfo(dtype)
        fields = w.view(dtype).reshape(COUNT, -1)
        count, least = fields.shape[1], max(limits.min, -limits.max)
        rows += [Row(f"unpack{form}(w)[{k}]", np.maximum(fields[:, k] / limits.max, -1), 4e-7,
                     np.float32)
                 for k in range(count)]
        # A quarter off an integer, so that no rounding is in doubt; some are out of range.
        steps = rng.integers(-1.2 * limits.max, 1.2 * limits.max, (COUNT, count))
        names = [f"{form}_{k}" for k in range(count)]
        inputs |= dict(zip(names, ((steps.T + 0.25) / limits.max).astype(np.float32)))
        rows.append((f"pack{form}(vec{count}({', '.join(names)}))",
                     np.clip(steps, least, limits.max).astype(dtype).view(np.uint32)[:, 0]))
    return table(rows, inputs, shape,
                 declarations="spirv_instruction(id = 116) float quantize(float x);")
