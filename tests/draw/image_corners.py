"""Image operations that some hardware has no single instruction for."""
import numpy as np

from dispatch import Buffer, Suite
from draw.images import COUNT, FILTERED, INDEX, OFFSET, X, Y, Footprints, evaluate, uniform
from draw.sampler import KINDS, Texture
from draw.scene import SIDE, Image, Scene, attachment, glsl

suite = Suite()


def small_floats(words):
    """Each is a half without its sign and its last bits."""
    halves = np.c_[(words & 0x7ff) << 4, (words >> 11 & 0x7ff) << 4, words >> 22 << 5]
    return np.c_[halves.astype(np.uint16).view(np.float16), np.ones(COUNT)]


def fractions(words):
    return (words[:, None] >> np.array([0, 10, 20, 30]) & 1023) / [1023, 1023, 1023, 3]


PACKED = {"r11f_g11f_b10f": ("B10G11R11_UFLOAT_PACK32", small_floats),
          "rgb10_a2": ("A2B10G10R10_UNORM_PACK32", fractions)}


@suite.case(stage=["comp"], format=PACKED)
def packed_formats(random, _, stage, format):
    name, unpack = PACKED[format]
    finite = ~np.uint32(1 << 6 | 1 << 17 | 1 << 27)
    first, second = random.integers(0, 1 << 32, (2, COUNT), np.uint32) & finite
    fields, layout = f"format {name} size {SIDE} {SIDE}", f", {format}"
    return evaluate(stage, uniform("coherent image2D", "t", 0, layout) +
                    uniform("readonly restrict image2D", "u", 1, layout), {"texel": np.c_[X, Y]},
                    {"imageLoad(t, texel)": unpack(first), "imageLoad(u, texel)": unpack(second),
                     "imageStore(t, texel, imageLoad(u, texel)); imageLoad(t, texel)":
                         unpack(second)},
                    {"1:0": Image(first, second, fields=fields),
                     "1:1": Image(second, fields=fields)}, tolerance=1e-6)


@suite.case(stage=["comp", "frag", "vert"], index=["constant", "varying"])
def many_samplers(random, _, stage, index):
    """Each has its own bias, on a texture whose level shows."""
    count, texture = 37, Texture(random, KINDS["2D"])
    where, k = Footprints(random, texture.kind), random.integers(0, count, COUNT)
    choices = {"k": k, "k % 5": k % 5} if index == "varying" else {n: n for n in (3, 16, 17, 36)}
    results = {}
    for text, n in choices.items():
        sampler = f"nonuniformEXT(sampler2D(t, s[{text}]))"
        results[f"textureLod({sampler}, p, 0)"] = texture.sample(0, where.at, n / 16)
        results[f"textureGradOffset({sampler}, p, dx, dy, ivec2(-3, 2))"] = texture.sample(
            0, where.at, where.lod + n / 16, offset=OFFSET[:2])
    return evaluate(stage, uniform("texture2D") + uniform("sampler", f"s[{count}]", 1),
                    where.inputs | {"k": k}, results, {"1:0": texture.image()},
                    "\n".join(f"sampler 1:1.{n} mipLodBias {n / 16}" for n in range(count)),
                    FILTERED)


@suite.case(kind=["2D", "2DArray"])
def crowded_least_level(random, _, kind):
    """A least level, with an offset or a comparison beside it."""
    colour, depth = Texture(random, KINDS[kind]), Texture(random, KINDS["2D"], channels=1)
    where = Footprints(random, colour.kind)
    inputs = where.inputs | {"scale": np.tile(np.divide(colour.kind.size, depth.kind.size),
                                              (COUNT, 1))}
    plain, biased = (np.maximum(where.lod + bias, inputs["lod"]) for bias in (0, inputs["bias"]))
    shadow = dict(layer=0, at=where.at * inputs["scale"], reference=inputs["ref"])
    moved = dict(layer=where.layer, at=where.at, offset=OFFSET[:2])
    results = {
        "textureOffsetClampARB(t, p, ivec2(-3, 2), lod, bias)": colour.sample(lod=biased, **moved),
        "textureGradOffsetClampARB(t, p, dx, dy, ivec2(-3, 2), lod)":
            colour.sample(lod=plain, **moved),
        "vec3 r = vec3(p.xy * scale, ref); textureClampARB(shadow, r, lod)":
            depth.sample(lod=plain, **shadow),
        "textureClampARB(shadow, r, lod, bias)": depth.sample(lod=biased, **shadow),
        "textureGradClampARB(shadow, r, dx * scale, dy * scale, lod)":
            depth.sample(lod=plain, **shadow)}
    return evaluate("frag", uniform(f"sampler{kind}") + uniform("sampler2DShadow", "shadow", 1),
                    inputs, results, {"1:0": colour.image(), "1:1": depth.image("D32_SFLOAT")},
                    "sampler 1:1 compareOp less", FILTERED,
                    beyond_lavapipe="it lacks shaderResourceMinLod")


@suite.case(kind=["1D", "2D", "3D", "Cube", "2DArray", "CubeArray"], places=[1, 5])
def split_quads(random, _, kind, places):
    """Vulkan leaves these undefined, yet shaders count on coordinates from before the branch."""
    texture = Texture(random, KINDS[kind])
    choice, inputs, results = random.integers(0, 3, COUNT), {}, {}
    for k in range(places):
        where = Footprints(random, texture.kind)
        inputs |= {f"p{k}": where.inputs["p"], f"bias{k}": where.inputs["bias"]}
        plain, biased = (texture.sample(where.layer, where.at, where.lod + bias)
                         for bias in (0, where.inputs["bias"]))
        results[f"vec4 v{k} = vec4(0); if (choice == 1) v{k} = texture(t, p{k});"
                f"else if (choice == 2) v{k} = texture(t, p{k}, bias{k}); v{k}"] = np.choose(
                    choice[:, None], [0, plain, biased])
    return evaluate("frag", uniform(f"sampler{kind}"), inputs | {"choice": choice}, results,
                    {"1:0": texture.image()}, tolerance=FILTERED)


@suite.case(length=["5", "unsized"])
def flat_indices(random, _, length):
    """Each pixel is a primitive of its own, and names a texture."""
    colours = random.random((5, 4), np.float32)
    vertex = glsl("layout(location = 0) flat out int k;", f"""
        vec2 at = vec2(gl_VertexIndex % {SIDE}, gl_VertexIndex / {SIDE}) + 0.5;
        gl_Position = vec4(2 * at / {SIDE} - 1, 0, 1); gl_PointSize = 1; k = gl_VertexIndex;""")
    fragment = glsl(uniform("sampler2D", f"t[{length.replace('unsized', '')}]") +
                    "layout(location = 0) flat in int k; layout(location = 0) out vec4 colour;",
                    "colour = texture(t[nonuniformEXT(uint(k) & 3) + 1], gl_FragCoord.xy);")
    images = {f"1:0.{n}": Image(each, fields="format R32G32B32A32_SFLOAT size 1 1")
              for n, each in enumerate(colours)}
    expected = attachment(colours[INDEX % 4 + 1].reshape(SIDE, SIDE, 4), tolerance=1e-6)
    return Scene({"vert": vertex, "frag": fragment}, images | expected,
                 f"draw arrays POINT_LIST 0 {COUNT}")


@suite.case(stage=["comp", "frag"])
def residency(random, _, stage):
    """All of the simulator's memory is resident."""
    texture, stored = Texture(random, KINDS["2D"]), Texture(random, KINDS["2D"], levels=1)
    where, texel = Footprints(random, texture.kind), np.c_[X, Y]
    calls = {"sparseTextureLodARB(t, p, lod, v)": texture.sample(0, where.at, where.inputs["lod"]),
             "sparseTextureGatherARB(t, p, v, 2)": texture.gather(0, where.at, 2),
             "sparseTexelFetchARB(t, texel, 1, v)": texture.fetch(1, 0, texel),
             "sparseImageLoadARB(u, texel, v)": stored.fetch(0, 0, texel)}
    results = {"vec4 v; sparseTexelsResidentARB(sparseTextureLodARB(t, p, 2, v))": 0 * INDEX + 1}
    results |= {f"bool is{k} = sparseTexelsResidentARB({call}); v * float(is{k})": values
                for k, (call, values) in enumerate(calls.items())}
    return evaluate(stage, uniform("sampler2D") + uniform("coherent image2D", "u", 1, ", rgba32f"),
                    where.inputs | {"texel": texel}, results,
                    {"1:0": texture.image(), "1:1": stored.image()}, tolerance=FILTERED,
                    beyond_lavapipe="it crashes on a sparse fetch")


@suite.case(stage=["comp", "frag"])
def stores_through_tables(random, _, stage):
    """Every invocation chooses its own images."""
    k, values = random.integers(0, 3, COUNT), random.random((COUNT, 4), np.float32)
    chosen = [(k == n)[:, None] * values for n in range(3)]
    resources, fields = {}, f"size {SIDE} {SIDE} format"
    for n, each in enumerate(chosen):
        resources[f"1:0.{n}"] = Image(0 * each[:, :2], each[:, :2],
                                      fields=f"{fields} R32G32_SFLOAT")
        resources[f"1:1.{n}"] = Image(np.zeros(COUNT, np.uint32), k == n,
                                      fields=f"{fields} R32_UINT")
    declarations = (uniform("image2D", "t[]", 0, ", rg32f") +
                    uniform("uimage2D", "u[]", 1, ", r32ui"))
    return evaluate(stage, declarations, {"k": k, "texel": np.c_[X, Y], "value": values},
                    {"imageStore(t[nonuniformEXT(k)], texel, value);"
                     "imageAtomicAdd(u[nonuniformEXT(k)], texel, 1)": 0 * k,
                     "imageSize(t[nonuniformEXT(k)])": [[SIDE, SIDE]] * COUNT}, resources)


@suite.case(stage=["comp", "frag"], length=["3", "unsized"])
def lengths_of_buffers(random, _, stage, length):
    k = random.integers(0, 3, COUNT)
    return evaluate(stage, "layout(set = 1, binding = 0) buffer B { uint8_t bytes[]; } "
                    f"b[{length.replace('unsized', '')}];", {"k": k},
                    {"b[nonuniformEXT(k)].bytes.length()": 5 + 3 * k},
                    {f"1:0.{n}": Buffer(np.zeros(5 + 3 * n, np.uint8)) for n in range(3)},
                    beyond_lavapipe="it measures one buffer for all invocations")
