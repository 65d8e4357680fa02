"""Fragment shaders: interpolation, derivatives, helper invocations, exports and built-ins."""
import numpy as np

from dispatch import Buffer, Suite, output
from draw.geometry import (CENTRES, COLOUR, DRAW, INTERPOLATED, SAMPLES, X, Y,
                           Triangle, channels, sample_places, vertex_shader)
from draw.sampler import KINDS, Texture
from draw.scene import SIDE, Image, Scene, attachment, glsl

suite = Suite()

VALUE = "layout(location = 0) in vec4 v;"
PIXEL = f"ivec2 at = ivec2(gl_FragCoord.xy); int i = at.y * {SIDE} + at.x;"
INDEX = Y * SIDE + X


def paints(triangle, declarations, colours, start="", vertex=None, where=True, buffers=None,
           tolerance=INTERPOLATED, commands="", **options):
    """Each of `colours` is an expression with its expected values, and gets an attachment."""
    outputs = "".join(f"layout(location = {k}) out vec4 c{k};" for k in range(len(colours)))
    body = "".join(f"c{k} = vec4({text});\n" for k, text in enumerate(colours))
    buffers = dict(buffers or {})
    for k, values in enumerate(colours.values()):
        buffers |= attachment(triangle.paint(values, where), k, tolerance=tolerance)
    return Scene({"vert": vertex or vertex_shader(),
                  "frag": glsl(declarations + outputs, f"{PIXEL}\n{start}\n{body}")},
                 buffers, f"{commands}\n{DRAW}", sections=triangle.sections(), **options)


def linked(varyings, body):
    """A vertex shader and the matching declarations. `varyings` has INOUT for the direction."""
    return vertex_shader(varyings.replace("INOUT", "out"), body), varyings.replace("INOUT", "in")


# ---- Interpolation ----

@suite.case()
def interpolation_modes(random, _):
    triangle = Triangle(random)
    vertex, inputs = linked("""
        layout(location = 0) smooth INOUT vec4 a; layout(location = 3) noperspective INOUT vec4 b;
        layout(location = 4) flat INOUT vec4 c; layout(location = 9) flat INOUT ivec4 d;
        layout(location = 10) centroid INOUT vec4 e;
        layout(location = 12) centroid noperspective INOUT vec4 f;
        layout(location = 14) flat INOUT dvec4 g;""",
                            "a = b = c = e = f = value; d = ivec4(value * -999);"
                            "g = value * 3.0lf;")
    smooth, linear, flat = triangle.value(), triangle.value(perspective=False), triangle.values[0]
    return paints(triangle, inputs, {"a": smooth, "b": linear, "c": flat,
                                     "d": np.trunc(flat * -999),
                                     "e": smooth, "f": linear, "g": 3 * flat}, vertex=vertex)


@suite.case()
def negated_varyings(random, _):
    """What is negated on its way out is also used as it is: by arithmetic and by an output."""
    triangle = Triangle(random)
    vertex, inputs = linked("""
        layout(location = 0) INOUT vec4 negated; layout(location = 1) INOUT vec4 used;""", """
        vec4 made = vec4(value.x + value.y, value.y * 3, value.z * 3 + value.w, value.w - 1);
        negated = -made;
        used = vec4(2 - made.x, abs(made.y) * sign(made.y), made.z, made.w * 5 + made.x);""")
    x, y, z, w = np.moveaxis(triangle.value(), -1, 0)
    return paints(triangle, inputs, {
        "negated": -channels(x + y, 3 * y, 3 * z + w, w - 1),
        "used": channels(2 - x - y, 3 * y, 3 * z + w, 5 * w - 5 + x + y)}, vertex=vertex)


@suite.case()
def shapes_of_varyings(random, _):
    triangle = Triangle(random)
    vertex, inputs = linked("""
        layout(location = 0, component = 3) INOUT float a; layout(location = 0) INOUT vec3 b;
        layout(location = 1) INOUT vec4 list[3]; layout(location = 4) INOUT mat2x4 matrix;
        layout(location = 6) INOUT Block { vec2 low; flat vec2 high; } block;
        layout(location = 8) INOUT vec4 unread; layout(location = 9) INOUT vec4 constant;""", """
        a = value.x; b = value.yzw; matrix = mat2x4(value, -value); unread = -value;
        for (int k = 0; k < 3; k++)
            list[(k + gl_VertexIndex) % 3] = value + (k + gl_VertexIndex) % 3;
        block.low = value.xy; block.high = value.zw; constant = vec4(0, 1, 0.5, 1);""")
    v = triangle.value()
    return paints(triangle, inputs, {
        "a, b": v, "list[i % 3]": v + (INDEX % 3)[..., None],
        "interpolateAtOffset(list[i % 3], vec2(0))": v + (INDEX % 3)[..., None],
        "matrix[i % 2]": v * (1 - INDEX % 2 * 2)[..., None], "constant": [0, 1, 0.5, 1],
        "block.low, block.high": channels(v[..., 0], v[..., 1], *triangle.values[0, 2:])},
        vertex=vertex)


@suite.case()
def narrow_varyings(random, _):
    triangle = Triangle(random)
    vertex, inputs = linked("layout(location = 0) INOUT f16vec4 a;"
                            "layout(location = 1) flat INOUT i16vec4 b;",
                            "a = f16vec4(value); b = i16vec4(value * -999);")
    return paints(triangle, inputs, {"a": triangle.value(),
                                     "b": np.trunc(triangle.values[0] * -999)},
                  vertex=vertex, tolerance=2e-3, beyond_lavapipe="it has no 16-bit varyings")


TWO_MODES = linked("layout(location = 0) INOUT vec4 v;"
                   "layout(location = 1) noperspective INOUT vec4 n;", "v = n = value;")


CENTRE_W = "it divides by the w of the pixel's centre"


@suite.case(w=["equal", "unequal"])
def interpolation_at_offsets(random, _, w):
    """Stepping along a quad's differences is exact only without perspective."""
    triangle = Triangle(random, w=(2, 2, 2) if w == "equal" else (1, 1.125, 1.0625))
    offsets = random.integers(-8, 8, (SIDE, SIDE, 2)) / 16
    vertex, inputs = TWO_MODES
    inputs += "layout(binding = 0) readonly buffer In { vec2 offsets[]; };"
    return paints(triangle, inputs, {
        "interpolateAtOffset(v, offsets[i])": triangle.value(CENTRES + offsets),
        "interpolateAtOffset(n, offsets[i])": triangle.value(CENTRES + offsets, False),
        "i % 3 == 0 ? interpolateAtOffset(n, vec2(-0.5, 0.25)) : n":
            triangle.value(CENTRES + (INDEX % 3 == 0)[..., None] * [-0.5, 0.25], False)},
        vertex=vertex, buffers={"0:0": Buffer(offsets.astype(np.float32))},
        tolerance=INTERPOLATED if w == "equal" else 2e-3,
        beyond_lavapipe="" if w == "equal" else CENTRE_W)


W = {"equal": (1.5, 1.5, 1.5), "unequal": (1, 2.5, 1.75)}


def multisampled(triangle, samples, vertex, fragment, buffers):
    beyond = "it has only 4 samples" if samples != 4 else CENTRE_W if np.ptp(triangle.w) else ""
    return Scene({"vert": vertex, "frag": fragment}, buffers, DRAW, f"samples {samples}",
                 triangle.sections(), beyond_lavapipe=beyond)


@suite.case(samples=[2, 4, 8], w=W)
def per_sample(random, _, samples, w):
    triangle, places = Triangle(random, w=W[w]), sample_places(samples)
    vertex, inputs = linked("layout(location = 0) sample INOUT vec4 v;"
                            "layout(location = 1) sample noperspective INOUT vec4 n;",
                            "v = n = value;")
    fragment = glsl(inputs + "layout(location = 0) out vec4 c[4];", """
        c[0] = v; c[1] = n; c[2] = vec4(gl_SamplePosition, gl_SampleID, gl_SampleMaskIn[0]);
        c[3] = vec4(gl_FragCoord.xy, 0, 0);""")
    number = np.arange(samples)
    colours = [triangle.value(places), triangle.value(places, False),
               channels(*SAMPLES[samples].T, number, 1 << number),
               channels(places[..., 0], places[..., 1], 0, 0)]
    buffers = {}
    for k, values in enumerate(colours):
        buffers |= attachment(triangle.covers(places)[..., None] * values, k,
                              tolerance=INTERPOLATED)
    return multisampled(triangle, samples, vertex, fragment, buffers)


@suite.case(samples=[2, 4, 8], w=W)
def per_pixel(random, _, samples, w):
    """Coverage in and out, the centroid, and interpolation at a chosen sample."""
    triangle, places = Triangle(random, w=W[w]), sample_places(samples)
    covered = triangle.covers(places)
    vertex, inputs = linked("layout(location = 0) noperspective INOUT vec4 n;"
                            "layout(location = 1) centroid INOUT vec3 inside;"
                            "layout(location = 2) INOUT vec3 weights;",
                            "n = value; inside = weights = mat3(1)[gl_VertexIndex];")
    fragment = glsl(inputs + "layout(location = 0) out vec4 c[2];", PIXEL + f"""
        c[0] = interpolateAtSample(n, i % {samples});
        c[1] = vec4(gl_SampleMaskIn[0], all(greaterThan(inside, vec3(0))),
                    distance(inside, interpolateAtCentroid(weights)), dot(inside, vec3(1)));
        gl_SampleMask[0] = i * 37;""")
    kept = (covered & (INDEX[..., None] * 37 >> np.arange(samples) & 1 == 1))[..., None]
    chosen = triangle.value(places[Y, X, INDEX % samples], False)
    facts = channels(covered @ (1 << np.arange(samples)), 1, 0, 1)
    return multisampled(triangle, samples, vertex, fragment, {
        **attachment(kept * chosen[:, :, None], 0, tolerance=INTERPOLATED),
        **attachment(kept * facts[:, :, None], 1, tolerance=INTERPOLATED)})


@suite.case()
def barycentrics(random, _):
    triangle = Triangle(random)
    return paints(triangle, "", {
        "gl_BaryCoordEXT, 0": triangle.weights() @ np.eye(3, 4),
        "gl_BaryCoordNoPerspEXT, 0": triangle.weights(perspective=False) @ np.eye(3, 4)},
        beyond_lavapipe="it has no barycentrics")


@suite.case()
def values_at_vertices(random, _):
    triangle = Triangle(random)
    return paints(triangle, "layout(location = 0) pervertexEXT in vec4 v[3];", {
        "v[0]": triangle.values[0], "v[1]": triangle.values[1],
        "v[i % 3]": triangle.values[INDEX % 3]},
        beyond_lavapipe="it has no barycentrics", refused_on_intel="PerVertexKHR inputs")


# ---- Derivatives and helper invocations ----

NOISE = "layout(binding = 0) readonly buffer In { vec4 noise[]; };"


def across(values):
    return values[Y, X | 1] - values[Y, X & ~1]


def down(values):
    return values[Y | 1, X] - values[Y & ~1, X]


def make_noise(random):
    noise = random.random((SIDE, SIDE, 4), np.float32)
    return noise, {"0:0": Buffer(noise)}


@suite.case()
def derivatives(random, _):
    """Pixels outside the triangle load and compute for their neighbours."""
    triangle, (noise, buffers) = Triangle(random), make_noise(random)
    u, v = noise * triangle.value(), triangle.value()
    return paints(triangle, VALUE + NOISE, {
        "dFdxFine(u)": across(u), "dFdyFine(u)": down(u),
        "fwidthFine(u)": abs(across(u)) + abs(down(u)),
        "dFdxFine(dFdyFine(u))": across(down(u)), "dFdxFine(v)": across(v),
        "subgroupQuadSwapDiagonal(u)": u[Y ^ 1, X ^ 1]}, "vec4 u = noise[i] * v;", buffers=buffers)


@suite.case()
def coarse_derivatives(random, _):
    triangle, (noise, buffers) = Triangle(random), make_noise(random)
    dx, dy = across(noise)[Y & ~1, X], down(noise)[Y, X & ~1]
    return paints(triangle, NOISE, {"dFdxCoarse(noise[i])": dx, "dFdyCoarse(noise[i])": dy,
                                    "fwidthCoarse(noise[i])": abs(dx) + abs(dy)}, buffers=buffers,
                  beyond_lavapipe="its derivatives are all fine")


KILLS = {"plain": "if (noise[i].x < 0.4) KILL;",
         "nested": "if (noise[i].y < 0.5) { if (noise[i].x < 0.4) KILL; u.w += 0; }"
                   "else if (noise[i].x < 0.4) { KILL; }",
         "looping": "for (int k = 0; k < 3 + i % 3; k++) if (noise[i].x < 0.2 * min(k, 2)) KILL;"}


def with_texture(random, buffers):
    """A texture, and the level 1 that a step of two texels for each pixel reads from it."""
    texture = Texture(random, KINDS["2D"])
    buffers["0:1"] = texture.image()
    at = (CENTRES / [16, 8]).reshape(-1, 2)
    return texture.sample(0, at, 1).reshape(SIDE, SIDE, 4)


TEXTURE = "layout(binding = 1) uniform sampler2D t;"


@suite.case(kill=["demote", "discard"], place=KILLS)
def derivatives_after(random, _, kill, place):
    triangle, (noise, buffers) = Triangle(random), make_noise(random)
    u, sampled = noise * triangle.value() + noise, with_texture(random, buffers)
    alive = noise[..., 0] >= 0.4
    scene = paints(triangle, VALUE + NOISE + TEXTURE, {
        "dFdxFine(u)": across(u), "dFdyFine(u)": down(u),
        "texture(t, gl_FragCoord.xy / vec2(16, 8))": sampled},
        f"vec4 u = noise[i] * v; {KILLS[place].replace('KILL', kill)} u += noise[i];",
        where=alive, buffers=buffers)
    if (kill, place) == ("discard", "looping"):
        # There a killed invocation stops, as docs/spirv.md says, and its quad has no derivatives.
        broken = alive & ~(alive[Y, X ^ 1] & alive[Y ^ 1, X] & alive[Y ^ 1, X ^ 1])
        for slot in ("7:0", "7:1", "7:2"):
            colour = scene.buffers[slot]
            colour.expected = np.ma.array(colour.expected, mask=channels(*[broken] * 4))
    return scene


@suite.case()
def derivatives_where_quads_diverge(random, _):
    triangle, (noise, buffers) = Triangle(random), make_noise(random)
    quad = X // 2 + Y // 2 * 4
    u, expected = noise * triangle.value(), 0
    for k in range(3):
        step = np.where(((quad + k) % 2 == 0)[..., None], across(u), down(u * u))
        expected += (k < quad % 4)[..., None] * step
        u = u * noise + 0.25
    return paints(triangle, VALUE + NOISE, {"sum": expected}, """
        int quad = at.x / 2 + at.y / 2 * 4;
        vec4 u = noise[i] * v, sum = vec4(0);
        for (int k = 0; k < quad % 4; k++) {
            if ((quad + k) % 2 == 0) sum += dFdxFine(u); else sum += dFdyFine(u * u);
            u = u * noise[i] + 0.25;
        }""", buffers=buffers)


@suite.case()
def derivatives_where_pixels_diverge(random, _):
    """Vulkan leaves these undefined, yet shaders count on values from before the branch."""
    triangle, (noise, buffers) = Triangle(random), make_noise(random)
    v, sampled, taken = triangle.value(), with_texture(random, buffers), noise[..., :1] < 0.5
    return paints(triangle, VALUE + NOISE + TEXTURE, {
        "a": np.where(taken, across(v), down(noise * v)), "b": np.where(taken, sampled, 0),
        "c": sampled * (INDEX % 3)[..., None]}, """
        vec2 uv = gl_FragCoord.xy / vec2(16, 8);
        vec2 same = uv + floor(noise[i].zw);
        vec4 w = v, u = noise[i] * v, a, b = vec4(0), c = vec4(0);
        if (noise[i].x < 0.5) { a = dFdxFine(w); b = texture(t, same); } else { a = dFdyFine(u); }
        for (int k = 0; k < i % 3; k++) c += texture(t, gl_FragCoord.xy / vec2(16, 8));
        """, buffers=buffers)


@suite.case(kill=["demote", "discard"])
def helpers_do_not_store(random, _, kill):
    triangle, (noise, buffers) = Triangle(random), make_noise(random)
    before, after = triangle.covered, triangle.covered & (noise[..., 0] >= 0.4)
    marks = np.stack([before, after]).astype(np.int32)
    counts = np.array([before.sum(), after.sum(), INDEX[after].sum()], np.int32)
    buffers |= {"0:1": Buffer(0 * marks, marks), "0:2": Buffer(0 * counts, counts),
                "0:3": Image(0 * marks[0], marks[1] * 5,
                             fields=f"format R32_SINT size {SIDE} {SIDE}")}
    return paints(triangle, VALUE + NOISE + """
        layout(binding = 1) buffer Marks { int marks[2][64]; };
        layout(binding = 2) buffer Counts { int counts[3]; };
        layout(binding = 3, r32i) uniform coherent iimage2D picture;""",
                  {"first + dFdyFine(noise[i])": across(noise) + down(noise)}, f"""
        marks[0][i] = 1; atomicAdd(counts[0], 1);
        vec4 first = dFdxFine(noise[i]);
        if (noise[i].x < 0.4) {kill};
        marks[1][i] = 1; atomicAdd(counts[1], 1); atomicAdd(counts[2], i);
        imageStore(picture, at, ivec4(2)); imageAtomicAdd(picture, at, 3);""",
                  where=after, buffers=buffers)


@suite.case()
def helpers_leave_swap_loops(random, _):
    """An atomic that the target lacks is a loop of swaps, none of which a helper can win."""
    triangle, (noise, buffers) = Triangle(random), make_noise(random)
    alive = triangle.covered & (noise[..., 0] >= 0.4)
    buffers["0:1"] = Buffer(np.float32([1]), np.float32([1 + INDEX[alive].sum()]))
    return paints(triangle, NOISE + "layout(binding = 1) buffer Sum { float sum; };",
                  {"dFdxFine(noise[i])": across(noise)},
                  "if (noise[i].x < 0.4) demote; atomicAdd(sum, float(i));", where=alive,
                  buffers=buffers)


@suite.case()
def helpers_know_themselves(random, _):
    triangle, (noise, buffers) = Triangle(random), make_noise(random)
    alive = triangle.covered & (noise[..., 0] >= 0.4)
    helpers = 1 - channels(triangle.covered, triangle.covered, alive, 0)
    colours = {"h": helpers, "dFdxFine(h)": across(helpers), "dFdyFine(h)": down(helpers)}
    return paints(triangle, NOISE, colours, """
        vec4 h = vec4(gl_HelperInvocation, helperInvocationEXT(), 0, 1);
        if (noise[i].x < 0.4) demote;
        h.z = float(helperInvocationEXT());""", where=alive, buffers=buffers)


@suite.case()
def discard_ends_a_loop(random, _):
    triangle, (noise, buffers) = Triangle(random), make_noise(random)
    return paints(triangle, VALUE + NOISE, {"v": triangle.value()}, """
        for (float x = noise[i].x; x < 8; x *= 2) { if (x < 0.4) x = 0; if (x == 0) discard; }""",
                  where=noise[..., 0] >= 0.4, buffers=buffers)


@suite.case(where=["some_quads", "everywhere"])
def work_after_discard(random, _, where):
    """Whole quads and whole threads leave before a uniform load, a loop and a sample."""
    triangle, (noise, buffers) = Triangle(random), make_noise(random)
    sampled = with_texture(random, buffers)
    gone = (noise[..., 0] < 0.2) | (Y < (4 if where == "some_quads" else SIDE))
    expected = sampled + noise[0, 3] * (INDEX % 3)[..., None]
    return paints(triangle, NOISE + TEXTURE, {"sum": expected}, f"""
        if (noise[i].x < 0.2 || at.y < {4 if where == "some_quads" else SIDE}) discard;
        vec4 sum = texture(t, gl_FragCoord.xy / vec2(16, 8)), step = noise[3];
        for (int k = 0; k < i % 3; k++) sum += step;""", where=~gone, buffers=buffers)


@suite.case()
def derivatives_under_pressure(random, _):
    """Helpers need their spilled values and their private arrays too."""
    triangle, (noise, buffers) = Triangle(random), make_noise(random)
    rows = [np.roll(noise.reshape(-1, 4), -k, 0).reshape(noise.shape) for k in range(40)]
    total = sum(across(rows[k] * sum(rows[:8])) for k in range(8))
    picked = np.array(rows)[INDEX * 7 % 40, Y, X]
    return paints(triangle, NOISE, {"total": total, "dFdyFine(list[i * 7 % 40])": down(picked)}, """
        vec4 list[40], sum = vec4(0), total = vec4(0);
        for (int k = 0; k < 40; k++) list[k] = noise[(i + k) % 64];""" +
                  "".join(f"vec4 a{k} = noise[(i + {k}) % 64]; sum += a{k};" for k in range(8)) +
                  "if (noise[i].x < 0.3) demote;" +
                  "".join(f"total += dFdxFine(a{k} * sum);" for k in range(8)),
                  where=noise[..., 0] >= 0.3, buffers=buffers, spills=True)


# ---- Exports ----

# The stored type, the number that stands for 1, and the stored channels.
COLOUR_FORMATS = {
    "R8G8B8A8_UNORM": (np.uint8, 255, "rgba"), "B8G8R8A8_UNORM": (np.uint8, 255, "bgra"),
    "R8G8_SNORM": (np.int8, 127, "rg"), "R8_UINT": (np.uint8, 1, "r"),
    "R8G8B8A8_SINT": (np.int8, 1, "rgba"), "R16G16B16A16_UNORM": (np.uint16, 65535, "rgba"),
    "R16G16_SNORM": (np.int16, 32767, "rg"), "R16G16B16A16_SFLOAT": (np.float16, 1, "rgba"),
    "R16G16B16A16_UINT": (np.uint16, 1, "rgba"), "R16G16_SINT": (np.int16, 1, "rg"),
    "R16_SFLOAT": (np.float16, 1, "r"), "R32_SFLOAT": (np.float32, 1, "r"),
    "R32G32_UINT": (np.uint32, 1, "rg"), "R32G32B32A32_SINT": (np.int32, 1, "rgba")}


@suite.case(half=[0, 1])
def colour_formats(random, _, half):
    """Seven attachments of different formats, with a gap among them."""
    noise, buffers = make_noise(random)
    declarations, body = NOISE, PIXEL
    for location, format in zip([0, 1, 2, 4, 5, 6, 7], list(COLOUR_FORMATS)[half::2]):
        dtype, one, order = COLOUR_FORMATS[format]
        kind = {"UINT": "uvec4", "SINT": "ivec4"}.get(format[-4:], "vec4")
        scale = 3 if kind == "vec4" else 2 ** (8 * np.dtype(dtype).itemsize - 1)
        shift = 0 if kind == "uvec4" else 0.5
        values = (noise[..., ["rgba".index(c) for c in order]] - np.float32(shift)) * float(scale)
        if one > 1:
            lowest = -(np.iinfo(dtype).min < 0)
            expected = np.clip(values, lowest, 1) * one
            tolerance = np.where(values < -1, -lowest, 0) + 0.7  # -1 has two encodings
        else:
            expected, tolerance = (values, 1e-3) if kind == "vec4" else (np.trunc(values), 0)
        declarations += f"layout(location = {location}) out {kind} c{location};"
        body += f"c{location} = {kind}((noise[i] - {shift}) * {scale}.0);"
        buffers |= attachment(expected, location, format, dtype, tolerance)
    return Scene({"frag": glsl(declarations, body)}, buffers)


@suite.case(format=["R32G32B32A32_SFLOAT", "R16G16B16A16_SFLOAT"], kill=["none", "discard"])
def dual_source(random, _, format, kill):
    triangle, (noise, buffers) = Triangle(random), make_noise(random)
    under, v = np.array([0.25, 0.5, 0.75, 1]), triangle.value()
    drawn = triangle.covered & ((noise[..., 0] >= 0.4) | (kill == "none"))
    expected = np.where(drawn[..., None], v + under * noise, under)
    fragment = glsl(VALUE + NOISE + COLOUR + "layout(location = 0, index = 1) out vec4 factor;",
                    PIXEL + "if (noise[i].x < 0.4) discard;" * (kill != "none") +
                    "colour = v; factor = noise[i];")
    dtype, tolerance = (np.float16, 3e-3) if "16" in format else (np.float32, INTERPOLATED)
    return Scene({"vert": vertex_shader(), "frag": fragment},
                 buffers | attachment(expected, 0, format, dtype, tolerance), f"""
        clear color 0.25 0.5 0.75 1
        clear
        blendEnable true
        srcColorBlendFactor one
        srcAlphaBlendFactor one
        dstColorBlendFactor src1_color
        dstAlphaBlendFactor src1_alpha
        {DRAW}""", sections=triangle.sections())


DEPTH_TEST = "clear depth 0.5\nclear\ndepthTestEnable true\ndepthWriteEnable true"


@suite.case(colour=["coloured", "alone"])
def depth_export(random, _, colour):
    triangle, (noise, buffers) = Triangle(random), make_noise(random)
    passes = triangle.covered & (noise[..., 0] < 0.5) & (noise[..., 1] >= 0.2)
    buffers |= attachment(np.where(passes, noise[..., 0], 0.5), "depth", "D32_SFLOAT")
    return paints(triangle, VALUE + NOISE, {"v": triangle.value()} if colour == "coloured" else {},
                  "gl_FragDepth = noise[i].x; if (noise[i].y < 0.2) discard;", where=passes,
                  buffers=buffers, commands=DEPTH_TEST)


@suite.case()
def stencil_export(random, _):
    """No attachment takes the stencil value, but the others must find their places beside it."""
    triangle, (noise, buffers) = Triangle(random), make_noise(random)
    passes = triangle.covered & (noise[..., 0] < 0.5) & (INDEX % 2 == 1)
    buffers |= attachment(np.where(passes, noise[..., 0], 0.5), "depth", "D32_SFLOAT")
    return paints(triangle, VALUE + NOISE, {"v": triangle.value(), "-v": -triangle.value()},
                  "gl_FragDepth = noise[i].x; gl_FragStencilRefARB = i; gl_SampleMask[0] = i;",
                  where=passes, buffers=buffers, commands=DEPTH_TEST)


@suite.case(tests=["early", "late"])
def depth_tests_and_stores(random, _, tests):
    triangle = Triangle(random)
    z = triangle.weights(perspective=False) @ triangle.z
    passes, kept = triangle.covered & (z < 0.5), INDEX % 3 != 0
    ran, written = (passes, passes) if tests == "early" else (triangle.covered, passes & kept)
    buffers = {"0:0": Buffer(np.zeros((SIDE, SIDE), np.int32), ran),
               **attachment(np.where(written, z, 0.5), "depth", "D32_SFLOAT",
                            tolerance=INTERPOLATED)}
    return paints(triangle, VALUE + "layout(binding = 0) buffer Out { int ran[]; };" +
                  "layout(early_fragment_tests) in;" * (tests == "early"), {"v": triangle.value()},
                  "ran[i] = 1; if (i % 3 == 0) discard;", where=passes & kept, buffers=buffers,
                  commands=DEPTH_TEST)


# ---- Built-ins ----

@suite.case(front=["clockwise", "counter_clockwise"])
def position_and_facing(random, _, front):
    triangle = Triangle(random)
    linear = triangle.weights(perspective=False)
    return paints(triangle, "", {
        "gl_FragCoord": channels(X + 0.5, Y + 0.5, linear @ triangle.z, linear @ (1 / triangle.w)),
        "gl_FrontFacing ? 3 : 5": np.full(4, 3 if front == "clockwise" else 5)},
        commands=f"frontFace {front}")


@suite.case()
def layer_and_viewport(random, _):
    triangle = Triangle(random)
    vertex = vertex_shader(body="v = value; gl_Layer = 0; gl_ViewportIndex = 3;")
    return paints(triangle, VALUE, {"v": triangle.value(),
                                    "gl_Layer, gl_ViewportIndex, 1, 1": [0, 3, 1, 1]},
                  vertex=vertex, beyond_lavapipe="the peer has one viewport")


@suite.case()
def points(*_):
    vertex = glsl("", "gl_PointSize = 4; gl_Position = vec4(gl_VertexIndex % 2 - 0.5,"
                      "gl_VertexIndex / 2 - 0.5, 0, 1);")
    fragment = glsl(COLOUR, "colour = vec4(gl_PointCoord, 0, 1);")
    expected = channels((X % 4 + 0.5) / 4, (Y % 4 + 0.5) / 4, 0, 1)
    return Scene({"vert": vertex, "frag": fragment}, attachment(expected, tolerance=INTERPOLATED),
                 "draw arrays POINT_LIST 0 4")


@suite.case()
def stores_without_exports(random, _):
    return Scene({"frag": glsl("layout(binding = 0) buffer Out { int numbers[]; };",
                               PIXEL + "numbers[i] = 3 * i;")},
                 {"0:0": output(3 * INDEX, np.int32)})
