"""Kernels that give wrong results if a pass of the middle end goes too far."""
import numpy as np

import dispatch
from dispatch import Buffer, output, pack
from execute.glsl import kernel

suite = dispatch.Suite()
SIZE = 64
INDEX = np.arange(SIZE, dtype=np.uint32)
PUSH = "layout(push_constant) uniform Push { uint n; };"


def halves(rng, count):
    """Small multiples of a quarter, so that sums and products of a few are exact."""
    return (rng.integers(-8, 9, count) / 4).astype(np.float16)


# ---- vectorize ----

@suite.case(exact=[0, 1])
def one_exact_lane_is_not_contracted(rng, wave, exact):
    """The product is 1 + 2^-9 + 2^-20, which only a fused operation tells from 1 + 2^-9."""
    a = np.full(2 * SIZE, 1 + 2 ** -10, np.float16)
    c = np.full(SIZE, -1 - 2 ** -9, np.float16)
    products = "".join(f"{'precise ' * (k == exact)}float16_t p{k} = a[2 * i + {k}] * a[2 * i];\n"
                       for k in range(2))
    return kernel(f"{products}sum[i] = p{exact} + c[i];\nother[i] = float(p{1 - exact});",
                  dict(a=a, c=c, sum=output(np.zeros(SIZE, np.float16)),
                       other=output(np.full(SIZE, 1 + 2 ** -9, np.float32), None, 2 ** -20)))


@suite.case()
def one_lane_wraps(rng, wave):
    a = rng.integers(0xFF00, 0x10000, 2 * SIZE).astype(np.uint16)
    low, high = (a[::2] & 0xFF) + np.uint16(300), (a[1::2] & 0xFFF0) + np.uint16(300)
    return kernel("""
        uint16_t low = (a[2 * i] & 0xffus) + 300us, high = (a[2 * i + 1] & 0xfff0us) + 300us;
        result[2 * i] = low;
        result[2 * i + 1] = high;
        wide[i] = uint(high) + (high < 300us ? 1 : 0);
    """, dict(a=a, result=output(np.stack([low, high], 1).ravel()),
              wide=output(high.astype(np.uint32) + (high < 300))))


@suite.case()
def user_stands_between_the_lanes(rng, wave):
    """`x` is in the set before its source `p` has a partner."""
    a = halves(rng, 4 * SIZE).reshape(-1, 4)
    p = a[:, :2] * a[:, 2:]
    return kernel("""
        float16_t p = a[4 * i] * a[4 * i + 2];
        float16_t x = max(p, a[4 * i + 1]);
        float16_t q = a[4 * i + 1] * a[4 * i + 3];
        float16_t y = max(q, a[4 * i]);
        result[2 * i] = x;
        result[2 * i + 1] = y;
    """, dict(a=a.ravel(), result=output(np.maximum(p, a[:, 1::-1]).ravel())))


@suite.case(lanes=["yz", "wx", "yx", "zz", "wz"])
def pairs_that_are_not_aligned(rng, wave, lanes):
    a, b = (halves(rng, 4 * SIZE).reshape(-1, 4) for _ in range(2))
    picked = ["xyzw".index(lane) for lane in lanes]
    return kernel(f"""
        f16vec4 x = f16vec4(a[4 * i], a[4 * i + 1], a[4 * i + 2], a[4 * i + 3]);
        f16vec4 y = f16vec4(b[4 * i], b[4 * i + 1], b[4 * i + 2], b[4 * i + 3]);
        f16vec2 r = x.{lanes} * y.xy - y.{lanes} * f16vec2(2, 3);
        result[2 * i] = r.x;
        result[2 * i + 1] = r.y;
    """, dict(a=a.ravel(), b=b.ravel(), result=output(
        (a[:, picked] * b[:, :2] - b[:, picked] * np.float16([2, 3])).ravel())))


@suite.case()
def packed_accumulators_in_a_divergent_loop(rng, wave):
    a = halves(rng, 16).reshape(-1, 2)
    sums = [sum((a[k] * a[k, 0] for k in range(i % 8) if k != i % 3), np.float16([1, 2]))
            for i in range(SIZE)]
    return kernel("""
        float16_t y = 2.0hf, x = 1.0hf;
        [[dont_unroll]] for (uint k = 0; k < i % n; k++) {
            [[dont_flatten]] if (k == i % 3)
                continue;
            x += a[2 * k] * a[2 * k];
            y += a[2 * k + 1] * a[2 * k];
        }
        result[2 * i] = x;
        result[2 * i + 1] = y;
    """, dict(a=a.ravel(), result=output(np.ravel(sums))), declarations=PUSH, push=pack(8))


# ---- unroll ----

@suite.case()
def counter_wraps_before_its_bound(rng, wave):
    def trips(k):
        return 0 if k >= 0xE0000000 else 1 + trips((k + 0x60000000) % 2 ** 32)
    return kernel("""
        uint count = 0;
        for (uint k = i << 26; k < 0xe0000000u; k += 0x60000000u)
            count++;
        result[i] = count;
    """, dict(result=output(np.uint32([trips(i << 26) for i in range(SIZE)]))))


@suite.case()
def signed_counter_from_below_zero(rng, wave):
    expected = [sum(int(k / 4) for k in range(i - 9, 5)) for i in range(SIZE)]
    return kernel("""
        int sum = 0;
        for (int k = int(i) - 9; k < int(n); k++)
            sum += k / 4;
        result[i] = sum;
    """, dict(result=output(np.int32(expected))), declarations=PUSH, push=pack(5))


@suite.case()
def value_from_the_copy_that_left(rng, wave):
    a = rng.integers(4, size=4 * SIZE, dtype=np.uint32)
    expected = [next(10 * x + k for k, x in enumerate(row) if x == 0 or k == 3)
                for row in a.reshape(-1, 4)]
    return kernel("""
        uint last;
        for (uint k = 0;; k++) {
            last = 10 * a[4 * i + k] + k;
            if (last == k)
                break;
            if (k == 3)
                break;
        }
        result[i] = last;
    """, dict(a=a, result=output(np.uint32(expected))))


# ---- memory and motion ----

@suite.case()
def neighbours_straddle_the_end_of_a_buffer(rng, wave):
    a = rng.integers(1, 1000, 4 * SIZE - 2, dtype=np.uint32)
    case = kernel("result[i] = a[4 * i] + a[4 * i + 1] + a[4 * i + 2] + a[4 * i + 3];",
                  dict(a=a, result=output(np.append(a, [0, 0]).reshape(-1, 4).sum(1), np.uint32)))
    case.beyond_lavapipe = "its buffers are not bounds-checked"
    return case


@suite.case()
def store_out_of_bounds_is_not_read_back(rng, wave):
    case = kernel("short_one[i] = i + 1;\nresult[i] = short_one[i];",
                  dict(short_one=output(INDEX[:10] + 1), result=output((INDEX + 1) * (INDEX < 10))))
    case.beyond_lavapipe = "its buffers are not bounds-checked"
    return case


@suite.case()
def unknown_index_may_be_the_same(rng, wave):
    a = rng.integers(1000, size=2 * SIZE, dtype=np.uint32)
    return kernel("""
        uint first = data[2 * i];
        data[2 * i + n] = 7;
        result[i] = first + data[2 * i + 1];
    """, dict(data=Buffer(a, np.where(np.arange(2 * SIZE) % 2, np.uint32(7), a)),
              result=output(a[::2] + 7)), declarations=PUSH, push=pack(1))


@suite.case()
def barrier_between_equal_loads(rng, wave):
    return kernel("""
        cells[i] = i;
        barrier();
        uint before = cells[63 - i];
        barrier();
        cells[i] = 100;
        barrier();
        result[i] = before + cells[63 - i];
    """, dict(result=output(163 - INDEX)), declarations="shared uint cells[64];")


@suite.case()
def null_pointer_in_a_loop_that_never_runs(rng, wave):
    return kernel("""
        uint sum = i;
        for (uint k = 0; k < n; k++)
            sum = sum * 3 + pointer.value;
        result[i] = sum;
    """, dict(result=output(INDEX)), push=pack(0, 0, 0), declarations="""
        layout(buffer_reference) readonly buffer Pointer { uint value; };
        layout(push_constant) uniform Push { Pointer pointer; uint n; };
    """)


# ---- uniform ----

@suite.case(value=["n", "i"])
def shared_atomic_gives_each_lane_its_own_range(rng, wave, value):
    """Whatever the order, the ranges that the lanes take cover each cell once."""
    total = sum(3 if value == "n" else i for i in range(SIZE) if i % 3)
    return kernel(f"""
        if (i % 3 != 0) {{
            uint first = atomicAdd(counter[0], {value});
            for (uint k = 0; k < {value}; k++)
                atomicAdd(cells[first + k], 1);
        }}
    """, dict(counter=Buffer(np.uint32([0]), np.uint32([total])),
              cells=Buffer(np.zeros(total, np.uint32), np.ones(total, np.uint32))),
        declarations=PUSH, push=pack(3))


@suite.case()
def sums_of_a_uniform_value_count_active_lanes(rng, wave):
    active = (INDEX % 3 != 0).reshape(-1, wave)
    before, count = active.cumsum(1) - active, active.sum(1, keepdims=True)
    expected = 5 * count + 500 * before + 50000 * ((before + 1) % 2) + 500000 * (before > 0)
    return kernel("""
        uint sum = 0;
        if (i % 3 != 0)
            sum = subgroupAdd(n) + 100 * subgroupExclusiveAdd(n) + 10000 * subgroupInclusiveXor(n)
                + 100000 * subgroupExclusiveMax(n);
        result[i] = sum;
    """, dict(result=output((expected * active).ravel(), np.uint32)), declarations=PUSH,
        push=pack(5))


if __name__ == "__main__":
    dispatch.main("traps", suite, ["validated", "ssa-form"], __doc__)
