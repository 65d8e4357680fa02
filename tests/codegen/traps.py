"""Executes the traps of `coalesce-payloads`, on every machine and at every SIMD width."""
import argparse
import sys

import numpy as np

import dispatch
from dispatch import Buffer, output, pack
from draw.fragments import DEPTH_TEST, NOISE, PIXEL, VALUE, linked, make_noise, paints
from draw.geometry import COLOUR, DRAW, INTERPOLATED, Triangle, vertex_shader
from draw.scene import Scene, attachment, glsl
from execute.glsl import kernel, random_integers
from execute.pressure import PUSH, ROUNDS, lines
from machines import GENERATIONS, INTEL

kernels, scenes = dispatch.Suite(), dispatch.Suite()
SIZE = 56  # the last thread of SIMD32 has part of its second half
INDEX = np.arange(SIZE, dtype=np.uint32)


def messages(body, a, payloads, rules, declarations="", buffers=None, **fields):
    """`a` holds vectors of four words, and `put(k, v)` sends the kth of the `payloads`."""
    def inspect(compiled):
        for rule in rules:
            compiled.expect(f"coalesce-payloads.{rule}" in compiled.statistics["passes"], rule)
        compiled.expect(not compiled.statistics["spills"], "no spills")

    expected = np.ma.stack([np.ma.stack([np.ma.asarray(word) + 0 * INDEX for word in payload], 1)
                            for payload in payloads]).astype(np.uint32)
    declarations += f"""
        layout(binding = 0) readonly buffer A {{ uvec4 a[]; }};
        layout(binding = 1) buffer Result {{ uvec4 result[]; }};
        #define get(k) a[{SIZE} * (k) + i]
        #define put(k, v) result[{SIZE} * (k) + i] = v
    """
    return kernel(body, {}, SIZE, PUSH + declarations,
                  {"0:0": Buffer(a), "0:1": output(expected)} | (buffers or {}),
                  push=pack(ROUNDS), inspect=inspect, **fields)


def vectors(rng, count):
    """The buffer, and its words by vector and component."""
    a = random_integers(rng, np.uint32, (count, SIZE, 4))
    return a, a.transpose(0, 2, 1)


@kernels.case()
def every_member_of_a_class_is_evicted(rng, wave):
    """A slot's values come from two arms, so that neither dominates the message that takes it."""
    a, [[x, y, z, w]] = vectors(rng, 1)
    joined = np.where(INDEX % 3 == 0, 3 * y, z + 7)
    return messages("""
        uvec4 v = get(0);
        uint joined;
        if (i % 3 == 0)
            put(0, uvec4(joined = 3 * v.y, v.yzw));
        else
            put(0, uvec4(joined = v.z + 7, v.yzw));
        put(1, uvec4(joined, v.yzw));
        uint late = joined ^ v.w;
        put(2, uvec4(late, v.yzw));
        put(3, uvec4(v.w, late, joined, v.y));
    """, a, [(joined, y, z, w), (joined, y, z, w), (joined ^ w, y, z, w),
             (w, joined ^ w, joined, y)], ["evict"])


@kernels.case()
def payloads_at_offsets_in_one_tuple(rng, wave):
    """The tuple grows both ways. Each half of a SIMD32 message must start at its own offset."""
    a, [[x, y, z, w]] = vectors(rng, 1)
    row = [x + w, y ^ z, x, y, z, w, 5 * x, y - w]
    return messages("""
        uvec4 v = get(0);
        uvec2 left = uvec2(v.x + v.w, v.y ^ v.z), right = uvec2(5 * v.x, v.y - v.w);
        put(0, uvec4(v.yzw, right.x));
        put(1, uvec4(left.y, v.xyz));
        put(2, uvec4(v.zw, right));
        put(3, uvec4(left, v.xy));
    """, a, [row[start:start + 4] for start in (3, 1, 4, 0)], ["align-on-anchor"])


@kernels.case()
def two_results_in_one_payload(rng, wave):
    a, [first, second] = vectors(rng, 2)
    return messages("put(0, uvec4(get(0).zw, get(1).xy));", a, [(*first[2:], *second[:2])],
                    ["join-tuples"])


@kernels.case()
def operands_that_need_copies(rng, wave):
    """A constant, a uniform value, a repeat, and a phi whose source is sent beside it."""
    a, [[x, y, z, w]] = vectors(rng, 1)
    payloads = []
    for k in range(ROUNDS):
        payloads += [(x, 9, k, x), (3 * x + y, x, z, w)]
        x = 3 * x + y
    return messages("""
        uvec4 v = get(0);
        for (uint k = 0; k < rounds; k++) {
            put(2 * k, uvec4(v.x, 9, k, v.x));
            uint next = 3 * v.x + v.y;
            put(2 * k + 1, uvec4(next, v.xzw));
            v.x = next;
        }
    """, a, payloads, ["slot-for-copy"])


@kernels.case()
def a_value_with_many_uses(rng, wave):
    count = 24
    a, [[x, y, z, w]] = vectors(rng, 1)
    return messages("uvec4 v = get(0);\nuint busy = v.x * v.y;\n" + "".join(
        f"put({k}, uvec4(busy, v.z + {k}, v.w ^ {k}, {k}).{('xyzw' * 2)[k % 4:][:4]});\n"
        for k in range(count)), a,
        [([x * y, z + k, w ^ k, k] * 2)[k % 4:][:4] for k in range(count)], [])


@kernels.case()
def a_loop_over_buffers(rng, wave):
    """Lanes that have had their turn must keep their results, and the others their payloads."""
    a, [[x, y, z, w]] = vectors(rng, 1)
    tables = random_integers(rng, np.uint32, (3, SIZE, 4))
    old = tables[INDEX % 3, INDEX]
    after = tables.copy()
    after[INDEX % 3, INDEX] = np.stack([y, old[:, 0], old[:, 1], x], 1)
    return messages("""
        uvec4 v = get(0), old = tables[nonuniformEXT(i % 3)].words[i];
        tables[nonuniformEXT(i % 3)].words[i] = uvec4(v.y, old.xy, v.x);
        put(0, uvec4(old.xy, v.xy));
    """, a, [(old[:, 0], old[:, 1], x, y)], [], """
        #extension GL_EXT_nonuniform_qualifier : require
        layout(binding = 2) buffer Table { uvec4 words[]; } tables[3];
    """, {f"0:2.{k}": Buffer(tables[k], after[k]) for k in range(3)})


@kernels.case()
def a_partly_undefined_payload(rng, wave):
    """Were its holes live from the start, the values before them would not fit."""
    count, hole = 6, np.ma.masked_all(SIZE, np.uint32)
    a, words = vectors(rng, 2)
    total = (words[0] * words[1]).sum(0, dtype=np.uint32)
    return messages("""
        uvec4 product = get(0) * get(1);
        uint total = product.x + product.y + product.z + product.w;
    """ + lines(count, "uvec4 v{k}; v{k}.x = total + {k}; if (total != {k}) v{k}.w = total ^ {k};"
                       "put({k}, v{k});"),
        a, [(total + k, hole, hole, np.ma.masked_where(total == k, total ^ k))
            for k in range(count)], [], options=["--max-registers", 20])


@kernels.case(registers=[20, 64])
def fields_wait_for_their_uses(rng, wave, registers):
    """On Intel, and only where all of them at once would spill."""
    def inspect(compiled):
        waits = "schedule.wait-for-use" in compiled.statistics["passes"]
        compiled.expect(waits == (is_crowded and not compiled.machine.is_amd), "the rule's choice")
        compiled.expect(compiled.machine.is_amd or not compiled.statistics["spills"], "no spills")

    count = 22
    is_crowded = registers < count
    a = random_integers(rng, np.uint32, SIZE)
    total = INDEX
    for k in range(count):
        total = total << 1 ^ (a >> k) + k
    return kernel("uint word = a[i], total = i;\n"
                  + lines(count, "uint x{k} = (word >> {k}) + {k};")
                  + lines(count, "total = total << 1 ^ x{k};") + "result[i] = total;",
                  dict(a=a, result=output(total)), SIZE, options=["--max-registers", registers],
                  inspect=inspect)


@scenes.case()
def varyings_with_holes(random, _):
    triangle = Triangle(random)
    vertex, inputs = linked("layout(location = 0) INOUT vec4 a; layout(location = 1) INOUT vec4 b;",
                            "a.xz = value.yx; b.yw = value.xw;")
    return paints(triangle, inputs, {"a.xz, b.yw": triangle.value()[..., [1, 0, 0, 3]]},
                  vertex=vertex)


@scenes.case()
def colours_beside_a_depth_and_a_sample_mask(random, _):
    """The writes share values at different offsets, and only some have the extra parts."""
    triangle, (noise, buffers) = Triangle(random), make_noise(random)
    passes = triangle.covered & (noise[..., 0] < 0.5) & (noise[..., 1] >= 0.2)
    buffers |= attachment(np.where(passes, noise[..., 0], 0.5), "depth", "D32_SFLOAT")
    colours = {f"noise[i].{order}": noise[..., ["xyzw".index(axis) for axis in order]]
               for order in ("xyzw", "yzwx", "xyzx")}
    return paints(triangle, NOISE, colours,
                  "gl_FragDepth = noise[i].x; gl_SampleMask[0] = int(noise[i].y >= 0.2);",
                  where=passes, buffers=buffers, commands=DEPTH_TEST)


@scenes.case()
def dual_sources_that_share_values(random, _):
    triangle = Triangle(random)
    under, v = np.array([0.25, 0.5, 0.75, 1]), triangle.value()
    expected = np.where(triangle.covered[..., None], v + under * v[..., [1, 2, 3, 0]], under)
    fragment = glsl(VALUE + COLOUR + "layout(location = 0, index = 1) out vec4 factor;",
                    PIXEL + "colour = v; factor = v.yzwx;")
    blending = [f"{side}{part}BlendFactor {factor}" for side, part, factor in (
        ("src", "Color", "one"), ("src", "Alpha", "one"), ("dst", "Color", "src1_color"),
        ("dst", "Alpha", "src1_alpha"))]
    return Scene({"vert": vertex_shader(), "frag": fragment},
                 attachment(expected, tolerance=2 * INTERPOLATED),
                 "\n".join(["clear color 0.25 0.5 0.75 1", "clear", "blendEnable true", *blending,
                            DRAW]), sections=triangle.sections())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    dispatch.add_settings(parser)
    settings = dispatch.parse_settings(parser, GENERATIONS + INTEL)
    sys.exit(not (dispatch.run_suite("kernels", kernels, ["inspected"], settings)
                  & dispatch.run_suite("scenes", scenes, ["validated"],
                                       dispatch.for_drawing(settings))))
