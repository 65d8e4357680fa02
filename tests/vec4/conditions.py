"""The rules of `cmod` in Align16: the lines that touch a flag before and after each, where it must
not fire, and what all of that computes."""
import numpy as np

import dispatch
from draw.images import COUNT
from tools import Failure
from vec4.listing import compiled, expect_lines, main, vertex_case

suite = dispatch.Suite()
FLAGS = r"f[01]\.[01]"


def rewrites(random, rule, results, before, after=None):
    """`results` makes them from the vectors v and w. Without `after`, the rule must not fire."""
    def check(launch):
        expect_lines(compiled(launch, FLAGS, "--disable", f"cmod.{rule}")[0], before)
        lines, counters = compiled(launch, FLAGS)
        expect_lines(lines, after or before)
        if (f"cmod.{rule}" in counters) != bool(after):
            raise Failure(f"the counters are {counters}")

    v, w = random.integers(-2, 3, (2, COUNT, 4)).astype(np.float32)
    return vertex_case({"v": v, "w": w}, results(v, w), check=check)


def either(condition, a, b):
    return np.where(np.reshape(condition, (COUNT, -1)), a, b)


@suite.case()
def producer_of_one_channel(random, _):
    return rewrites(random, "test-of-result", lambda v, w: {
        "float x = v.y + w.z; x < 0 ? v * x : w":
            either(v[:, 1] + w[:, 2] < 0, v * (v[:, [1]] + w[:, [2]]), w)}, """
        cmp (lt)f0.0 null.x:f r.xxxx:f 0x0:f
        (f0.0.x) sel r.xyzw:ud r.xyzw:ud r.xyzw:ud""", """
        add (lt)f0.0 r.x:f r.yyyy:f r.zzzz:f
        (f0.0.x) sel r.xyzw:ud r.xyzw:ud r.xyzw:ud""")


@suite.case()
def producer_of_four_channels(random, _):
    return rewrites(random, "test-of-result", lambda v, w: {
        "vec4 s = v + w; mix(s, w, lessThan(s, vec4(0)))": either(v + w < 0, w, v + w)}, """
        cmp (lt)f0.0 null.xyzw:f r.xyzw:f 0x0:f
        (f0.0) sel r.xyzw:ud r.xyzw:ud r.xyzw:ud""", """
        add (lt)f0.0 r.xyzw:f r.xyzw:f r.xyzw:f
        (f0.0) sel r.xyzw:ud r.xyzw:ud r.xyzw:ud""")


@suite.case()
def swizzled_test(random, _):
    return rewrites(random, "test-of-result", lambda v, w: {
        "vec4 s = v + w; s": v + w,
        "mix(v, w, lessThan(s.yxwz, vec4(0)))": either((v + w)[:, [1, 0, 3, 2]] < 0, w, v)}, """
        cmp (lt)f0.0 null.xyzw:f r.yxwz:f 0x0:f
        (f0.0) sel r.xyzw:ud r.xyzw:ud r.xyzw:ud""")


@suite.case()
def channel_of_another_producer(random, _):
    def results(v, w):
        s = np.c_[v[:, 0] + w[:, 0], v[:, 1] * w[:, 1]]
        return {"vec2 s = vec2(v.x + w.x, v.y * w.y); s": s,
                "mix(v.xy, w.xy, lessThan(s, vec2(0)))": either(s < 0, w[:, :2], v[:, :2])}

    return rewrites(random, "test-of-result", results, """
        cmp (lt)f0.0 null.xy:f r.xyyy:f 0x0:f
        (f0.0) sel r.xy:ud r.xyyy:ud r.xyyy:ud""")


@suite.case()
def past_a_write_to_other_channels(random, _):
    def results(v, w):
        s = np.c_[v[:, 0] + w[:, 0], v[:, 1] * w[:, 1]]
        return {"vec2 s = vec2(v.x + w.x, v.y * w.y); s": s,
                "s.x < 0 ? v : w": either(s[:, 0] < 0, v, w)}

    return rewrites(random, "test-of-result", results, """
        cmp (lt)f0.0 null.x:f r.xxxx:f 0x0:f
        (f0.0.x) sel r.xyzw:ud r.xyzw:ud r.xyzw:ud""", """
        add (lt)f0.0 r.x:f r.xxxx:f r.xxxx:f
        (f0.0.x) sel r.xyzw:ud r.xyzw:ud r.xyzw:ud""")


@suite.case()
def difference_of_vectors(random, _):
    return rewrites(random, "compare-by-add", lambda v, w: {
        "v - 1": v - 1, "mix(v, w, greaterThanEqual(v, vec4(1)))": either(v >= 1, w, v)}, """
        cmp (ge)f0.0 null.xyzw:f r.xyzw:f 0x3F800000:f
        (f0.0) sel r.xyzw:ud r.xyzw:ud r.xyzw:ud""", """
        add (ge)f0.0 r.xyzw:f r.xyzw:f 0xBF800000:f
        (f0.0) sel r.xyzw:ud r.xyzw:ud r.xyzw:ud""")


@suite.case()
def difference_in_other_channels(random, _):
    return rewrites(random, "compare-by-add", lambda v, w: {
        "v - 1": v - 1,
        "mix(v, w, greaterThanEqual(v.wzyx, vec4(1)))": either(v[:, ::-1] >= 1, w, v)}, """
        cmp (ge)f0.0 null.xyzw:f r.wzyx:f 0x3F800000:f
        (f0.0) sel r.xyzw:ud r.xyzw:ud r.xyzw:ud""")


@suite.case()
def compare_of_vectors(random, _):
    return rewrites(random, "test-of-compare", lambda v, w: {
        "bvec4 c = lessThan(v, w); vec4(c)": v < w, "mix(v, -w, c)": either(v < w, -w, v)}, """
        cmp (lt)f0.0 r.xyzw:f r.xyzw:f r.xyzw:f
        mov (ne)f0.0 null.xyzw:d r.xyzw:d
        (f0.0) sel r.xyzw:ud r.xyzw:ud r.xyzw:ud""", """
        cmp (lt)f0.0 r.xyzw:f r.xyzw:f r.xyzw:f
        (f0.0) sel r.xyzw:ud r.xyzw:ud r.xyzw:ud""")


@suite.case()
def compare_read_by_a_swizzle(random, _):
    return rewrites(random, "retarget", lambda v, w: {
        "bvec4 c = lessThan(v, w); vec4(c)": v < w,
        "mix(v, w, c.yzwx)": either((v < w)[:, [1, 2, 3, 0]], w, v)}, """
        cmp (lt)f0.0 r.xyzw:f r.xyzw:f r.xyzw:f
        mov (ne)f0.0 null.xyzw:d r.yzwx:d
        (f0.0) sel r.xyzw:ud r.xyzw:ud r.xyzw:ud""")


@suite.case()
def two_selects_of_other_shapes(random, _):
    return rewrites(random, "repeated-test", lambda v, w: {
        "bool c = v.x < w.y; c ? v.xy : w.xy": either(v[:, 0] < w[:, 1], v[:, :2], w[:, :2]),
        "c ? sqrt(v * v) : w": either(v[:, 0] < w[:, 1], abs(v), w)}, """
        cmp (lt)f0.0 r.xyzw:f r.xxxx:f r.yyyy:f
        (f0.0) sel r.xy:ud r.xyyy:ud r.xyyy:ud
        mov (ne)f0.0 null.xyzw:d r.xxxx:d
        (f0.0) sel r.xyzw:ud r.xyzw:ud r.xyzw:ud""", """
        cmp (lt)f0.0 null.xyzw:f r.xxxx:f r.yyyy:f
        (f0.0) sel r.xy:ud r.xyyy:ud r.xyyy:ud
        (f0.0) sel r.xyzw:ud r.xyzw:ud r.xyzw:ud""")


@suite.case()
def compare_takes_more_channels(random, _):
    return rewrites(random, "retarget", lambda v, w: {
        "bool c = v.z < w.y; float(c)": v[:, 2] < w[:, 1],
        "c ? v : w": either(v[:, 2] < w[:, 1], v, w)}, """
        cmp (lt)f0.0 r.x:f r.zzzz:f r.yyyy:f
        mov (ne)f0.0 null.xyzw:d r.xxxx:d
        (f0.0) sel r.xyzw:ud r.xyzw:ud r.xyzw:ud""", """
        cmp (lt)f0.0 r.xyzw:f r.zzzz:f r.yyyy:f
        (f0.0) sel r.xyzw:ud r.xyzw:ud r.xyzw:ud""")


@suite.case()
def compare_shares_its_register(random, _):
    def results(v, w):
        c = np.c_[v[:, 0] == w[:, 3], v[:, 2] < w[:, 1]]
        return {"bvec2 c = bvec2(v.x == w.w, v.z < w.y); vec2(c)": c,
                "c.y ? v : w": either(c[:, 1], v, w)}

    return rewrites(random, "retarget", results, """
        cmp (eq)f0.0 r.x:f r.xxxx:f r.wwww:f
        cmp (lt)f0.1 r.y:f r.zzzz:f r.yyyy:f
        mov (ne)f0.1 null.xyzw:d r.yyyy:d
        (f0.1) sel r.xyzw:ud r.xyzw:ud r.xyzw:ud""", """
        cmp (eq)f0.0 r.x:f r.xxxx:f r.wwww:f
        cmp (lt)f0.1 r.xyzw:f r.zzzz:f r.yyyy:f
        (f0.1) sel r.xyzw:ud r.xyzw:ud r.xyzw:ud""")


@suite.case()
def flag_taken_in_between(random, _):
    def results(v, w):
        first = v[:, 2] < w[:, 1]
        return {"bool c = v.z < w.y; float(c)": first,
                "v.x == w.x ? v : w": either(v[:, 0] == w[:, 0], v, w),
                "v.y != w.y ? v : w": either(v[:, 1] != w[:, 1], v, w),
                "v.w >= w.w ? v : w": either(v[:, 3] >= w[:, 3], v, w),
                "c ? v : w": either(first, v, w)}

    return rewrites(random, "retarget", results, """
        cmp (lt)f0.0 r.x:f r.zzzz:f r.yyyy:f
        cmp (eq)f0.1 null.x:f r.xxxx:f r.xxxx:f
        (f0.1.x) sel r.xyzw:ud r.xyzw:ud r.xyzw:ud
        cmp (ne)f1.0 null.y:f r.yyyy:f r.yyyy:f
        (f1.0.y) sel r.xyzw:ud r.xyzw:ud r.xyzw:ud
        cmp (ge)f0.0 null.w:f r.wwww:f r.wwww:f
        (f0.0.w) sel r.xyzw:ud r.xyzw:ud r.xyzw:ud
        mov (ne)f0.0 null.xyzw:d r.xxxx:d
        (f0.0) sel r.xyzw:ud r.xyzw:ud r.xyzw:ud""")


if __name__ == "__main__":
    main("conditions", suite, ["validated"], __doc__)
