"""Each kind of image operation. 64 invocations evaluate a list of expressions on their inputs."""
import numpy as np

from dispatch import Buffer, Suite, output
from draw.sampler import FACES, KINDS, WRAPS, Kind, Texture
from draw.scene import SIDE, WHOLE, Image, Scene, attachment, glsl

suite = Suite()

COUNT = SIDE * SIDE
INDEX = np.arange(COUNT)
X, Y = INDEX % SIDE, INDEX // SIDE
QUAD = Y // 2 * (SIDE // 2) + X // 2
# For texels from 0 to 1. Hardware weighs texels and levels in steps of 1/256.
FILTERED = 0.01
OFFSET = np.array([-3, 2, 1])

LAUNCHES = {
    "comp": (f"layout(local_size_x = {COUNT}) in;", "int i = int(gl_LocalInvocationIndex);",
             "compute 1 1 1"),
    "frag": ("", f"int i = int(gl_FragCoord.y) * {SIDE} + int(gl_FragCoord.x);", WHOLE),
    "vert": ("", "int i = gl_VertexIndex; gl_PointSize = 1; gl_Position = vec4(0, 0, 0, 1);",
             f"draw arrays POINT_LIST 0 {COUNT}"),
}


def widened(values):
    """With four columns."""
    values = np.reshape(values, (COUNT, -1))
    return np.ma.concatenate([values, np.zeros((COUNT, 4 - values.shape[1]))], 1)


def vector(count, prefix=""):
    return f"{prefix}vec{count}" if count > 1 else {"": "float", "i": "int"}[prefix]


def literal(integers):
    return f"{vector(len(integers), 'i')}({', '.join(map(str, integers))})"


def evaluate(stage, declarations, inputs, results, resources, commands="", tolerance=0, **options):
    """`inputs` are arrays by name, and `results` the expected arrays by expression. A statement may
    stand before an expression. Bindings of set 1 are free for the resources."""
    layout, start, launch = LAUNCHES[stage]
    body = [start]
    for k, (name, values) in enumerate(inputs.items()):
        kind = vector(values.size // COUNT, "i" * (values.dtype.kind == "i"))
        body.append(f"{kind} {name} = {kind}(inputs[{k * COUNT} + i]);")
    for k, (text, values) in enumerate(results.items()):
        statements, semicolon, expression = text.rpartition(";")
        padding = ", 0" * (4 - np.size(values) // COUNT)
        body.append(f"{statements}{semicolon} results[{k * COUNT} + i] = "
                    f"vec4({expression}{padding});")
    shader = glsl(f"""{layout}
        layout(binding = 0) readonly buffer Inputs {{ vec4 inputs[]; }};
        layout(binding = 1) writeonly buffer Results {{ vec4 results[]; }};
        {declarations}""", "\n".join(body))
    buffers = {"0:0": Buffer(np.array([widened(x) for x in inputs.values()], np.float32)),
               "0:1": output(np.ma.stack([widened(x) for x in results.values()]), np.float32,
                             tolerance, list(results))}
    return Scene({stage: shader}, buffers | resources, f"{commands}\n{launch}", **options)


def uniform(kind, name="t", binding=0, layout=""):
    return f"layout(set = 1, binding = {binding}{layout}) uniform {kind} {name};"


class Footprints:
    """Where each quad looks: its pixels are 2 ** lod texels apart, and never on a texel's edge."""

    def __init__(self, random, kind):
        def by_quad(low, high, *shape):
            return random.integers(low, high, (COUNT // 4, *shape))[QUAD]

        axes = len(kind.size)
        self.lod, self.layer = by_quad(-1, 3), by_quad(0, kind.layers)
        steps = 2.0 ** self.lod[:, None] / kind.size
        dx, dy = steps * np.eye(3)[0, :axes], steps * np.eye(3)[1, :axes]
        corner = (by_quad(*((20, 76) if kind.is_cube else (-128, 256)), axes) + 0.5) / 128
        self.at = corner + (X % 2)[:, None] * dx + (Y % 2)[:, None] * dy
        p, layer = self.at, self.layer
        if kind.is_cube:
            face, length = FACES[layer % 6], by_quad(2, 7, 1) / 4
            p = (np.einsum("na,nad->nd", 2 * p - 1, face[:, :2]) + face[:, 2]) * length
            # A step along the direction itself moves nothing on the face.
            dx, dy = (np.einsum("na,nad->nd", 2 * d, face[:, :2]) * length + p * along
                      for d, along in ((dx, 0.25), (dy, -0.125)))
            layer = layer // 6
        self.inputs = {"dx": dx, "dy": dy, "bias": by_quad(-6, 7) / 4, "lod": by_quad(-2, 11) / 4,
                       "q": random.integers(1, 5, COUNT) / 2,
                       "ref": random.random(COUNT, np.float32),
                       "p": np.c_[p, layer + by_quad(-3, 4) / 8] if kind.is_array else p}


def samples(texture, where, stage, place, projected, allowed=lambda form: True, **options):
    """The expected value of each function that samples. `place` is the text of its coordinates."""
    axes, inputs = len(texture.kind.size), where.inputs
    levels = {"Lod": (", lod", "", inputs["lod"]), "Grad": (", dx, dy", "", where.lod)}
    if stage == "frag":
        levels |= {"": ("", "", where.lod), "Bias": ("", ", bias", where.lod + inputs["bias"])}
    offsets = {"": ("", 0)}
    if not texture.kind.is_cube:
        offsets["Offset"] = (f", {literal(OFFSET[:axes])}", OFFSET[:axes])
    places = {"": place}
    if not texture.kind.is_cube and not texture.kind.is_array:
        places["Proj"] = projected
    return {f"texture{proj}{level.replace('Bias', '')}{moved}(t, {at}{before}{offset}{after})":
            texture.sample(where.layer, where.at, lod, offset=amount, **options)
            for proj, at in places.items() for level, (before, after, lod) in levels.items()
            for moved, (offset, amount) in offsets.items() if allowed(level + moved)}


@suite.case(kind=KINDS, stage=["frag", "comp", "vert"])
def sample(random, _, kind, stage):
    texture = Texture(random, KINDS[kind])
    where = Footprints(random, texture.kind)
    projected = f"vec{len(texture.kind.size) + 1}(p * q, q)"
    return evaluate(stage, uniform(f"sampler{kind}"), where.inputs,
                    samples(texture, where, stage, "p", projected), {"1:0": texture.image()},
                    tolerance=FILTERED)


@suite.case(kind=["2D", "CubeArray"])
def least_level(random, _, kind):
    texture = Texture(random, KINDS[kind])
    where = Footprints(random, texture.kind)
    lods = {"textureClampARB(t, p, lod)": where.lod,
            "textureClampARB(t, p, lod, bias)": where.lod + where.inputs["bias"],
            "textureGradClampARB(t, p, dx, dy, lod)": where.lod}
    results = {text: texture.sample(where.layer, where.at, np.maximum(lod, where.inputs["lod"]))
               for text, lod in lods.items()}
    return evaluate("frag", uniform(f"sampler{kind}"), where.inputs, results,
                    {"1:0": texture.image()}, tolerance=FILTERED,
                    beyond_lavapipe="it lacks shaderResourceMinLod")


# The coordinates with the reference, and the forms that GLSL has if it lacks some.
SHADOWS = {"1D": ("vec3(p, 0, ref)", None), "2D": ("vec3(p, ref)", None),
           "1DArray": ("vec3(p, ref)", None), "Cube": ("vec4(p, ref)", {"", "Bias", "Grad"}),
           "2DArray": ("vec4(p, ref)", {"", "Offset", "Grad", "GradOffset"}),
           "CubeArray": ("p, ref", {""})}


@suite.case(kind=["1D", "2D", "1DArray", "Cube", "2DArray"], stage=["frag", "comp", "vert"])
@suite.case(kind=["CubeArray"], stage=["frag"])
def compare(random, _, kind, stage):
    texture = Texture(random, KINDS[kind], channels=1)
    where = Footprints(random, texture.kind)
    place, forms = SHADOWS[kind]
    results = samples(texture, where, stage, place, f"vec4({place}, 1) * q",
                      lambda form: not forms or form in forms, reference=where.inputs["ref"])
    return evaluate(stage, uniform(f"sampler{kind}Shadow"), where.inputs, results,
                    {"1:0": texture.image("D32_SFLOAT")}, "sampler 1:0 compareOp less", FILTERED)


@suite.case(kind=["2D", "2DArray", "Cube", "CubeArray"], stage=["frag", "comp", "vert"])
def gather(random, _, kind, stage):
    colour, depth = Texture(random, KINDS[kind]), Texture(random, KINDS[kind], channels=1)
    where = Footprints(random, colour.kind)
    inputs = where.inputs | {"moved": random.integers(-32, 32, (COUNT, 2))}
    place, ref = (where.layer, where.at), inputs["ref"]
    results = {f"textureGather(t, p, {k})": colour.gather(*place, k) for k in range(4)}
    results["textureGather(shadow, p, ref)"] = depth.gather(*place, reference=ref)
    if not colour.kind.is_cube:
        four = [(-8, 7), (3, 0), (0, -5), (1, 1)]
        offsets = f"ivec2[]({', '.join(f'ivec2{pair}' for pair in four)})"
        results |= {
            "textureGatherOffset(t, p, ivec2(-3, 2), 1)": colour.gather(*place, 1, OFFSET[:2]),
            "textureGatherOffset(t, p, moved, 2)": colour.gather(*place, 2, inputs["moved"]),
            "textureGatherOffset(shadow, p, ref, moved)":
                depth.gather(*place, 0, inputs["moved"], reference=ref),
            f"textureGatherOffsets(t, p, {offsets}, 3)":
                np.stack([colour.gather(*place, 3, pair)[:, 3] for pair in four], 1)}
    return evaluate(stage, uniform(f"sampler{kind}") + uniform(f"sampler{kind}Shadow", "shadow", 1),
                    inputs, results, {"1:0": colour.image(), "1:1": depth.image("D32_SFLOAT")},
                    "sampler 1:1 compareOp less")


@suite.case(stage=["vert", "comp"])
def sampler_states(random, _, stage):
    """Separate samplers on one image."""
    texture = Texture(random, KINDS["2D"])
    where = Footprints(random, texture.kind)
    lod = where.inputs["lod"] + 1 / 8
    states = {f"addressMode {wrap} borderColor float_opaque_white filter {mode}":
              texture.sample(0, where.at, lod, wrap=wrap, nearest=mode == "nearest")
              for wrap in WRAPS for mode in ("nearest", "linear")}
    states["mipLodBias 0.5 minLod 0.75 maxLod 1.5"] = texture.sample(
        0, where.at, np.clip(lod + 0.5, 0.75, 1.5))
    return evaluate(stage, uniform("texture2D") + uniform("sampler", f"s[{len(states)}]", 1),
                    {"p": where.at, "lod": lod},
                    {f"textureLod(sampler2D(t, s[{k}]), p, lod) /* {state} */": values
                     for k, (state, values) in enumerate(states.items())},
                    {"1:0": texture.image()},
                    "\n".join(f"sampler 1:1.{k} {state}" for k, state in enumerate(states)),
                    FILTERED)


@suite.case(stage=["frag", "comp", "vert"], length=["5", "unsized"])
def descriptor_arrays(random, _, stage, length):
    """Every invocation has its own indices, also within a quad."""
    textures = [Texture(random, KINDS["2D"]) for _ in range(5)]
    where, wraps = Footprints(random, KINDS["2D"]), ["repeat", "clamp_to_edge"]
    k, m = random.integers(0, 5, COUNT), random.integers(0, 2, COUNT)
    texel, table = random.integers(0, 16, (COUNT, 2)), random.random((5, COUNT), np.float32)
    call, lod = ("texture(%s, p)", where.lod) if stage == "frag" else ("textureLod(%s, p, 1)", 1)
    sampled = np.array([[each.sample(0, where.at, lod, wrap=wrap) for wrap in wraps]
                        for each in textures])
    fetched = np.array([each.fetch(0, 0, texel) for each in textures])
    results = {call % "combined[nonuniformEXT(k)]": sampled[k, 0, INDEX],
               call % "nonuniformEXT(sampler2D(apart[k], s[m]))": sampled[k, m, INDEX],
               call % "combined[int(inputs[0].x)]": sampled[k[0], 0],
               "texelFetch(apart[nonuniformEXT(k)], texel, 0)": fetched[k, INDEX],
               "imageLoad(stored[nonuniformEXT(k)], texel)": fetched[k, INDEX],
               "texelFetch(rows[nonuniformEXT(k)], i).x": table[k, INDEX]}
    size = f"[{length.replace('unsized', '')}]"
    declarations = (uniform("sampler2D", f"combined{size}")
                    + uniform("texture2D", f"apart{size}", 1)
                    + uniform("readonly image2D", f"stored{size}", 2, ", rgba32f")
                    + uniform("sampler", "s[2]", 3) + uniform("textureBuffer", f"rows{size}", 4))
    resources = {f"1:{binding}.{n}": each.image()
                 for binding in range(3) for n, each in enumerate(textures)}
    resources |= {f"1:4.{n}": Buffer(row) for n, row in enumerate(table)}
    commands = [f"sampler 1:3.{n} addressMode {wrap}" for n, wrap in enumerate(wraps)]
    commands += [f"ssbo 1:4.{n} format R32_SFLOAT" for n in range(5)]
    return evaluate(stage, declarations, {"k": k, "m": m, "p": where.at, "texel": texel}, results,
                    resources, "\n".join(commands), FILTERED,
                    refused_on_haswell="of unstated or great length" * (length == "unsized"
                                                                        and stage == "vert"))


def size_of(kind, level=0):
    layers = [kind.layers // (6 if kind.is_cube else 1)] * kind.is_array
    return [*kind.shape(level)[:0:-1], *layers]


@suite.case(kind=KINDS, stage=["frag", "comp", "vert"])
def fetch_and_query(random, _, kind, stage):
    texture = Texture(random, KINDS[kind])
    kind, where = texture.kind, Footprints(random, texture.kind)
    axes, level = len(kind.size), random.integers(0, 3, COUNT)
    texel = np.array([random.integers(0, texture.size(each)) for each in level])
    results = {"textureSize(t, int(inputs[0].x))": [size_of(kind, level[0])] * COUNT,
               "textureSize(t, 0)": [size_of(kind)] * COUNT, "textureQueryLevels(t)": [3] * COUNT}
    if not kind.is_cube:
        fetched = [texture.levels[k][(layer, *at[::-1])]
                   for k, layer, at in zip(level, where.layer, texel)]
        moved, back = literal(OFFSET[:axes]), literal([*OFFSET[:axes], *[0] * kind.is_array])
        results |= {"texelFetch(t, texel, level)": fetched,
                    f"texelFetchOffset(t, texel - {back}, level, {moved})": fetched}
    if stage == "frag":
        coordinates = "xyz"[:3 if kind.is_cube else axes]
        results[f"textureQueryLod(t, p.{coordinates})"] = np.c_[np.maximum(where.lod, 0), where.lod]
    inputs = {"level": level, "p": where.inputs["p"],
              "texel": np.c_[texel, where.layer] if kind.is_array else texel}
    tolerance = np.reshape([FILTERED * ("Lod" in text) for text in results], (-1, 1, 1))
    return evaluate(stage, uniform(f"sampler{kind.glsl}"), inputs, results,
                    {"1:0": texture.image()}, tolerance=tolerance)


@suite.case(stage=["comp"])
def sizes_of_levels(random, _, stage):
    texture, level = Texture(random, KINDS["3D"]), random.integers(0, 3, COUNT)
    return evaluate(stage, uniform("sampler3D"), {"level": level},
                    {"textureSize(t, level)": [texture.size(each) for each in level]},
                    {"1:0": texture.image()},
                    beyond_lavapipe="it queries one level for all invocations")


@suite.case(kind=KINDS, stage=["frag", "comp"])
def storage(random, _, kind, stage):
    """Loads, stores and atomics, each invocation on a texel of its own."""
    kind = KINDS[kind]
    kind = kind if len(kind.size) > 1 else Kind(kind.glsl, (96,), kind.layers)
    at = np.unravel_index(random.permutation(np.prod(kind.shape()))[:COUNT], kind.shape())
    texel = np.stack([*at[:0:-1], *at[:1] * (kind.layers > 1)], 1)
    before = random.random((*kind.shape(), 4), np.float32)
    value, n = random.random((COUNT, 4), np.float32), random.integers(-999, 999, (COUNT, 4))
    after = before.copy()
    after[at] = value
    results = {"imageLoad(t, texel)": before[at], "imageSize(t)": [size_of(kind)] * COUNT,
               "imageStore(t, texel, value); imageLoad(t, texel)": value}

    counters = random.integers(-999, 999, kind.shape()).astype(np.int32)
    changed = counters.copy()
    for k, (name, apply) in enumerate({
            "Add": np.add, "Min": np.minimum, "Xor": np.bitwise_xor, "Max": np.maximum,
            "And": np.bitwise_and, "Or": np.bitwise_or, "Exchange": lambda _, new: new}.items()):
        results[f"imageAtomic{name}(counters, texel, n[{k % 4}])"] = changed[at]
        changed[at] = apply(changed[at], n[:, k % 4])
    results["imageAtomicCompSwap(counters, texel, n.z + i % 2, i)"] = changed[at]
    changed[at] = np.where(INDEX % 2, changed[at], INDEX)
    return evaluate(stage, uniform(f"coherent image{kind.glsl}", layout=", rgba32f") +
                    uniform(f"iimage{kind.glsl}", "counters", 1, ", r32i"),
                    {"texel": texel, "value": value, "n": n}, results,
                    {"1:0": Image(before, after, fields=kind.fields()),
                     "1:1": Image(counters, changed, fields=kind.fields("R32_SINT"))})


# GLSL's name, the type that is stored, and the number that stands for 1.
FORMATS = {"R8G8B8A8_UNORM": ("rgba8", np.uint8, 255), "R8G8_SNORM": ("rg8_snorm", np.int8, 127),
           "R16_UNORM": ("r16", np.uint16, 65535),
           "R16G16B16A16_SFLOAT": ("rgba16f", np.float16, 1),
           "R8G8B8A8_SINT": ("rgba8i", np.int8, 1), "R16G16_UINT": ("rg16ui", np.uint16, 1),
           "R32G32_SFLOAT": ("rg32f", np.float32, 1)}


@suite.case(stage=["comp"], format=FORMATS)
def formats(random, _, stage, format):
    """As a texture, a storage image and both kinds of texel buffer."""
    name, dtype, one = FORMATS[format]
    channels = sum(format.split("_")[0].count(letter) for letter in "RGBA")
    prefix = {"UINT": "u", "SINT": "i"}.get(format[-4:], "")
    limits = np.iinfo(dtype if np.issubdtype(dtype, np.integer) else np.int8)
    stored = random.integers(limits.min + 1, limits.max, (COUNT, channels)).astype(dtype)
    values = np.c_[stored / one, np.tile([0, 0, 0, 1][channels:], (COUNT, 1))]
    layout, fields = f", {name}", f"format {format} size {SIDE} {SIDE}"
    declarations = [uniform(f"{prefix}sampler2D"), uniform(f"{prefix}samplerBuffer", "row", 1),
                    uniform(f"{prefix}image2D", "a", 2, layout),
                    uniform(f"{prefix}image2D", "b", 3, layout),
                    uniform(f"{prefix}imageBuffer", "c", 4, layout),
                    uniform(f"{prefix}imageBuffer", "d", 5, layout)]
    results = {"textureLod(t, (texel + 0.5) / 8, 0)": values, "texelFetch(row, i)": values,
               "textureGather(t, (texel + 1.0) / 8).w": values[:, 0],
               "imageStore(b, 7 - texel, imageLoad(a, texel)); imageLoad(a, texel)": values,
               "imageStore(d, 63 - i, imageLoad(c, i)); imageLoad(c, i)": values,
               "textureSize(row), imageSize(c)": [[COUNT, COUNT]] * COUNT}
    resources = {"1:0": Image(stored, fields=fields), "1:1": Buffer(stored),
                 "1:2": Image(stored, fields=fields),
                 "1:3": Image(0 * stored, stored[::-1], fields=fields),
                 "1:4": Buffer(stored), "1:5": output(stored[::-1])}
    commands = ["sampler 1:0 filter nearest", *(f"ssbo 1:{k} format {format}" for k in (1, 4, 5))]
    return evaluate(stage, "".join(declarations), {"texel": np.c_[X, Y]}, results, resources,
                    "\n".join(commands), 1e-6)


@suite.case(stage=["frag", "comp", "vert"])
def shared_counters(random, _, stage):
    """Many invocations meet at one texel, of an image and of a texel buffer."""
    bin = random.integers(0, 4, COUNT)
    sums = np.bincount(bin, INDEX).astype(np.uint32)
    most = np.array([INDEX[bin == k].max() for k in range(4)], np.uint32) | 1 << 31
    return evaluate(stage, uniform("uimage2D", "sums", 0, ", r32ui") +
                    uniform("uimageBuffer", "most", 1, ", r32ui"), {"bin": bin},
                    {"imageAtomicAdd(sums, ivec2(bin % 2, bin / 2), uint(i));"
                     "imageAtomicMax(most, bin, 1u << 31 | i); bin": bin},
                    {"1:0": Image(0 * sums, sums, fields="format R32_UINT size 2 2"),
                     "1:1": Buffer(0 * most + 7, most)}, "ssbo 1:1 format R32_UINT",
                    refused_on_haswell="writes to images" * (stage == "vert"))


@suite.case(kind=["2DMS", "2DMSArray"], stage=["frag", "comp"])
def multisample(random, _, kind, stage):
    layers = 3 if kind.endswith("Array") else 1
    before = random.random((layers, SIDE, SIDE + 3, 4, 4), np.float32)
    layer, k = random.integers(0, layers, COUNT), random.integers(0, 4, COUNT)
    at, after = (layer, Y, X, k), before.copy()
    after[at] = 2 * before[at]
    size = [[SIDE + 3, SIDE, layers][:2 + (layers > 1)]] * COUNT
    fields = Kind(kind.replace("MS", ""), (SIDE + 3, SIDE), layers).fields() + " samples 4"
    results = {"texelFetch(t, texel, k)": before[at], "textureSize(t)": size, "imageSize(u)": size,
               "textureSamples(t), imageSamples(u)": [[4, 4]] * COUNT,
               "imageStore(u, texel, k, 2 * imageLoad(u, texel, k)); k": k}
    return evaluate(stage, uniform(f"sampler{kind}") + uniform(f"image{kind}", "u", 1, ", rgba32f"),
                    {"texel": np.c_[X, Y, layer][:, :len(size[0])], "k": k}, results,
                    {"1:0": Image(before, fields=fields),
                     "1:1": Image(before, after, fields=fields)})


@suite.case(stage=["vert", "comp"])
def views(random, _, stage):
    """Some of an image's levels and layers, with its channels rearranged."""
    texture = Texture(random, KINDS["2DArray"], levels=4)
    where, image = Footprints(random, texture.kind), texture.image()
    image.fields += " baseMipLevel 1 levelCount 2 baseArrayLayer 1 layerCount 2"
    image.fields += " components b r one g"
    layer, lod = random.integers(-1, 4, COUNT), where.inputs["lod"]
    r, g, b, _ = texture.sample(1 + np.clip(layer, 0, 1), where.at, 1 + np.clip(lod, 0, 1)).T
    return evaluate(stage, uniform("sampler2DArray"), {"p": np.c_[where.at, layer], "lod": lod},
                    {"textureLod(t, p, lod)": np.c_[b, r, 0 * r + 1, g],
                     "textureSize(t, 1), textureQueryLevels(t)": [[4, 8, 2, 2]] * COUNT},
                    {"1:0": image}, tolerance=FILTERED)


@suite.case()
def input_attachments(random, _):
    plain = random.random((SIDE, SIDE, 4), np.float32)
    several = random.integers(-99, 99, (SIDE, SIDE, 4, 4)).astype(np.int32)
    size = f"size {SIDE} {SIDE}"
    shader = glsl(uniform("subpassInput", "plain", 0, ", input_attachment_index = 0") +
                  uniform("isubpassInputMS", "several", 1, ", input_attachment_index = 1") +
                  "layout(location = 0) out vec4 colour;",
                  "colour = subpassLoad(plain) + subpassLoad(several, int(gl_FragCoord.x) % 4);")
    return Scene({"frag": shader}, {
        "1:0": Image(plain, fields=f"format R32G32B32A32_SFLOAT {size}"),
        "1:1": Image(several, fields=f"format R32G32B32A32_SINT {size} samples 4"),
        **attachment(plain + several[Y, X, X % 4].reshape(plain.shape).astype(np.float32))})
