"""What Haswell's selection does its own way, executed."""
import numpy as np

import dispatch
from dispatch import Buffer
from draw.images import COUNT, INDEX, X, Y, uniform
from draw.sampler import Kind
from draw.scene import FLOATS, SIDE, Image, vertex_data
from vec4.listing import compiled, expect_lines, main, vertex_case

suite = dispatch.Suite()


def numbers(random, *shape):
    return random.integers(-9, 10, shape).astype(np.float32)


def lists(pattern, text):
    return lambda launch: expect_lines(compiled(launch, pattern)[0], text)


def pushed(values):
    return "\n".join(f"push float {4 * k} {x}" for k, x in enumerate(values.ravel()))


# ---- Arithmetic ----

@suite.case()
def matrix_by_columns(random, _):
    """Three sources cannot read a pushed vector, and `mac` takes no swizzle."""
    matrix, v = numbers(random, 4, 4), numbers(random, COUNT, 4)
    return vertex_case({"v": v}, {"m * v": v @ matrix},
                       "layout(push_constant) uniform P { mat4 m; };",
                       commands=pushed(matrix), check=lists("mul|ma[cd]|dp|sat", """
        mul r.xyzw:f r.xxxx:f r<0>.xyzw:f
        mad r.xyzw:f r.xyzw:f r.yyyy:f r.xyzw:f
        mad r.xyzw:f r.xyzw:f r.zzzz:f r.xyzw:f
        mad r.xyzw:f r.xyzw:f r.wwww:f r.xyzw:f"""))


@suite.case()
def matrix_by_rows(random, _):
    matrix, v = numbers(random, 4, 4), numbers(random, COUNT, 3)
    return vertex_case({"v": v}, {"clamp(vec4(v, 1) * m, 0, 1)":
                                  np.clip(np.c_[v, np.ones(COUNT)] @ matrix.T, 0, 1)},
                       "layout(push_constant) uniform P { mat4 m; };",
                       commands=pushed(matrix), check=lists("mul|mac|dp|sat", """
        dph r.x:f r.xyzz:f r<0>.xyzw:f
        dph r.y:f r.xyzz:f r<0>.xyzw:f
        dph r.z:f r.xyzz:f r<0>.xyzw:f
        dph r.w:f r.xyzz:f r<0>.xyzw:f
        mov (sat)r.xyzw:f r.xyzw:f"""))


@suite.case()
def vector_built_by_write_masks(random, _):
    v = numbers(random, COUNT, 4)
    x, y, z, w = v.T
    return vertex_case({"v": v}, {"max(-abs(v.w), v.x), 0.5, v.y * v.z, 2":
                                  np.c_[np.maximum(-abs(w), x), 0 * x + 0.5, y * z, 0 * x + 2]},
                       check=lists(r"sel|mul|\.yw", """
        sel (ge)f0.0 r.x:f r.xxxx:f -(abs)r.wwww:f
        mul r.z:f r.yyyy:f r.zzzz:f
        mov r.yw:f 0x40002000:vf"""))


@suite.case()
def any_and_all(random, _):
    v, w = random.integers(0, 2, (2, COUNT, 4)).astype(np.float32)
    return vertex_case({"v": v, "w": w}, {
        "all(lessThanEqual(v, w)) ? v : -w": np.where((v <= w).all(1)[:, None], v, -w),
        "any(equal(v.xyz, w.wzx)) ? v : w":
            np.where((v[:, :3] == w[:, [3, 2, 0]]).any(1)[:, None], v, w)},
        check=lists(r"f[01]\.[01]", """
        cmp (ge)f0.0 null.xyzw:f r.xyzw:f r.xyzw:f
        (f0.0.all4h) sel r.xyzw:ud r.xyzw:ud r.xyzw:ud
        cmp (eq)f0.1 null.xyzw:f r.xyzz:f r.wzxx:f
        (f0.1.any4h) sel r.xyzw:ud r.xyzw:ud r.xyzw:ud"""))


@suite.case()
def saturated_dot_product(random, _):
    v, w = numbers(random, 2, COUNT, 3) / 8
    return vertex_case({"v": v, "w": w},
                       {"clamp(dot(v, -w), 0, 1)": np.clip(-(v * w).sum(1), 0, 1)},
                       check=lists("dp|sat", "dp3 (sat)r.x:f r.xyzz:f -r.xyzz:f"))


# ---- Control flow ----

@suite.case()
def exits_from_afar(random, _):
    """Two vertices of one thread leave three loops and a switch at different depths."""
    def search(n):
        total = 0
        for a in range(n % 4):
            for b in range(n % 5):
                for c in range(n % 3 + 1):
                    total += a + b + c
                    if total == n % 11:
                        return -total - 1
                    if (n + c) % 4 == 1:
                        break
                    total += (n + c) % 4 != 2
        return total

    n = random.integers(0, 1000, COUNT)
    return vertex_case({"n": n}, {"search(n)": np.array([search(k) for k in n])}, """
        int search(int n) {
            int total = 0;
            for (int a = 0; a < n % 4; a++)
                for (int b = 0; b < n % 5; b++)
                    for (int c = 0; c <= n % 3; c++) {
                        total += a + b + c;
                        if (total == n % 11) return -total - 1;
                        switch ((n + c) % 4) { case 2: continue; case 1: c = 9; continue; }
                        total++;
                    }
            return total;
        }""")


@suite.case()
def loop_that_never_ends(random, _):
    """The thread still needs an end. No vertex is drawn."""
    scene = vertex_case({"n": INDEX},
                        {"for (;;) results[i].x = n++; ivec4(n)": np.ma.masked_all((COUNT, 4))},
                        check=lists("send.urb", "send.urb null.xyzw r 0x0608C000"))
    scene.commands = "draw arrays POINT_LIST 0 0"
    return scene


# ---- Inputs and outputs ----

@suite.case()
def every_attribute_and_much_pushed_data(random, _):
    rows, table = numbers(random, 32, COUNT, 4), numbers(random, 90, 4)
    scene = vertex_case({"n": INDEX}, {
        " + ".join(f"a[{k}] * table[{k}] + table[{89 - k}]" for k in range(32)):
            (rows * table[:32, None]).sum(0) + table[58:].sum(0)},
        "layout(location = 0) in vec4 a[32]; layout(push_constant) uniform P { vec4 table[90]; };",
        commands=pushed(table))
    scene.sections = vertex_data(*((f"{k}/{FLOATS}", row) for k, row in enumerate(rows)))
    return scene


# ---- Memory ----

@suite.case()
def indexed_arrays(random, _):
    table, v = numbers(random, 7, 4), numbers(random, COUNT, 4)
    k, m = random.integers(0, 7, COUNT), random.integers(0, 50, COUNT)
    constants = numbers(random, 50, 3)
    rows = ", ".join(f"vec3{tuple(row.tolist())}" for row in constants)
    return vertex_case({"v": v, "k": k, "m": m}, {
        "table[k]": table[k], "table[k].zy": table[k][:, [2, 1]], "constants[m]": constants[m],
        "vec3 own[50]; for (int j = 0; j < 50; j++) own[j] = v.xyz * j; own[k].y = 99; own[m]":
            np.where((k == m)[:, None] & [False, True, False], 99, v[:, :3] * m[:, None])},
        f"const vec3 constants[] = vec3[]({rows});"
        "layout(push_constant) uniform P { vec4 table[7]; };", commands=pushed(table))


@suite.case()
def buffer_for_each_vertex(random, _):
    data, k = numbers(random, 3, COUNT, 4), random.integers(0, 3, COUNT)
    after = data.copy()
    after[k, INDEX, :2] = 7
    return vertex_case({"k": k}, {
        "b[nonuniformEXT(k)].rows[i]": data[k, INDEX],
        "b[nonuniformEXT(k)].rows[i].xy = vec2(7); b[nonuniformEXT(k)].rows.length()":
            0 * k + COUNT,
        "b[0].rows[i + 9999]": 0 * data[0]},
        "layout(set = 1, binding = 0) buffer B { vec4 rows[]; } b[3];",
        {f"1:0.{n}": Buffer(data[n], after[n]) for n in range(3)})


@suite.case()
def atomics_and_small_values(random, _):
    small = random.integers(-128, 128, COUNT + 1).astype(np.int8)
    halves = numbers(random, COUNT).astype(np.float16)
    counts = np.int32([0, 5])
    return vertex_case({"k": INDEX % 2}, {
        "atomicAdd(counts[0], k); atomicCompSwap(counts[1], 5, 8); memoryBarrierBuffer();"
        "halves[i] = halves[i] * 2.0hf - float16_t(small[i]); small[i], small.length()":
            np.c_[small[:COUNT], 0 * INDEX + COUNT + 1]},
        "layout(set = 1, binding = 0) buffer A { int counts[]; };"
        "layout(set = 1, binding = 1) buffer B { int8_t small[]; };"
        "layout(set = 1, binding = 2) buffer C { float16_t halves[]; };",
        {"1:0": Buffer(counts, np.int32([COUNT // 2, 8])), "1:1": Buffer(small),
         "1:2": Buffer(halves, halves * 2 - small[:COUNT])})


@suite.case()
def samples_of_a_pixel(random, _):
    texels, k = random.random((SIDE, SIDE, 4, 4), np.float32), random.integers(0, 4, COUNT)
    fields = Kind("2D", (SIDE, SIDE), 1).fields() + " samples 4"
    return vertex_case({"texel": np.c_[X, Y], "k": k},
                       {"texelFetch(t, texel, k)": texels[Y, X, k], "textureSamples(t)": 0 * k + 4},
                       uniform("sampler2DMS"), {"1:0": Image(texels, fields=fields)})


@suite.case()
def subgroup_of_one(random, _):
    v = numbers(random, COUNT, 4)
    scene = vertex_case({"v": v, "k": INDEX % 2}, {
        "subgroupAdd(v) + subgroupExclusiveAdd(v) + subgroupBroadcastFirst(v)": 2 * v,
        "gl_SubgroupSize, gl_SubgroupInvocationID, subgroupBallot(k > 0).x, subgroupElect()":
            np.c_[INDEX * 0 + 1, INDEX * 0, INDEX % 2, INDEX * 0 + 1]})
    extensions = "".join(f"#extension GL_KHR_shader_subgroup_{name} : enable\n"
                         for name in ("arithmetic", "ballot"))
    scene.shaders["vert"] = scene.shaders["vert"].replace("#ext", extensions + "#ext", 1)
    return scene


if __name__ == "__main__":
    main("selection", suite, ["validated", "unoptimised", "capped"], __doc__)
