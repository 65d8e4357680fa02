"""Control flow, private memory, built-ins and specialization, one idea to a case."""
import numpy as np

from dispatch import Suite, output, pack, unwritten
from execute.glsl import kernel, random_integers, type_name

suite = Suite()
SIZE = 48
INDEX = np.arange(SIZE)


def each(function, *arrays):
    results = [function(*map(int, values)) for values in zip(*arrays)]
    return output(np.array(results).astype(np.uint32))


@suite.case()
def uniform_values_after_a_divergent_loop(rng, wave):
    """`k`, `scaled` and `odd` are the same in all lanes of a round, yet differ after the loop."""
    a = rng.integers(9, size=SIZE, dtype=np.uint32)
    return kernel("""
        uint k = 0, scaled;
        bool odd;
        for (;; k++) {
            scaled = k * factor;
            odd = k % 2 == 1;
            if (k == a[i])
                break;
        }
        result[i] = odd ? scaled + a[k] : scaled * 1000 + k;
    """, dict(a=a, result=output(np.where(a % 2, 7 * a + a[a], 7001 * a))), SIZE,
        "layout(push_constant) uniform Push { uint factor; };", push=pack(7))


@suite.case()
def uniform_value_set_in_a_divergent_branch(rng, wave):
    a = rng.integers(3, size=SIZE, dtype=np.uint32)
    return kernel("""
        uint value = first;
        bool flag = first > second;
        if (a[i] == 1) {
            value = second;
            flag = !flag;
        } else if (a[i] == 2) {
            value = first * second;
        }
        result[i] = flag ? value + 1000 : value;
    """, dict(a=a, result=output(np.uint32([5, 1009, 45])[a])), SIZE,
        "layout(push_constant) uniform Push { uint first, second; };", push=pack(5, 9))


@suite.case()
def values_rotate_in_a_loop(rng, wave):
    a = rng.integers(12, size=SIZE, dtype=np.uint32)
    return kernel("""
        uint x = 1, y = 20, z = i;
        for (uint k = 0; k < a[i]; k++) {
            uint old = x;
            x = y;
            y = z;
            z = old;
        }
        result[i] = 10000 * x + 100 * y + z;
    """, dict(a=a, result=each(lambda n, i: np.roll([1, 20, i], -n) @ [10000, 100, 1], a, INDEX)),
                  SIZE)


@suite.case()
def return_from_nested_loops(rng, wave):
    a = rng.integers(60, size=SIZE, dtype=np.uint32)
    expected = unwritten(SIZE, np.uint32)
    for i, n in enumerate(a):
        pairs = [10 * x + y for x in range(1, 8) for y in range(1, x + 1) if x != 4 and x * y == n]
        if n % 5:
            expected[i] = pairs[0] if pairs else 999
    return kernel("""
        if (a[i] % 5 == 0)
            return;
        for (uint x = 1; x < 8; x++) {
            if (x == 4)
                continue;
            for (uint y = 1;; y++) {
                if (x * y == a[i]) {
                    result[i] = 10 * x + y;
                    return;
                }
                if (y == x)
                    break;
            }
        }
        result[i] = 999;
    """, dict(a=a, result=output(expected)), SIZE)


@suite.case(selector=["i", "gl_WorkGroupID.x"])
def switch_falls_through(rng, wave, selector):
    index = np.arange(8 * SIZE)
    chosen = (index if selector == "i" else index // SIZE) % 8
    return kernel(f"""
        uint path = 0;
        switch (int({selector} % 8) - 1) {{
        case 5: path |= 1;
        case -1: path |= 2;
        default: path |= 4; break;
        case 1:
        case 2: path |= 8;
            if ({selector} % 8 == 2)
                break;
        case 1000000: path |= 16;
        case 3: path |= 32;
        }}
        result[i] = path;
    """, dict(result=output(np.uint32([6, 4, 8, 56, 32, 4, 7, 4])[chosen])), SIZE, groups=(8, 1, 1))


@suite.case()
def branch_that_no_lane_takes(rng, wave):
    """Neither its endless loop nor its uniform store may run."""
    return kernel("""
        if (i > 1000) {
            result[0] = 1;
            while (limit != 0)
                atomicAdd(result[1], 1);
        }
        result[i] += 1;
    """, dict(result=output(unwritten(SIZE, np.uint32) + 1)), SIZE,
        "layout(push_constant) uniform Push { uint limit; };", push=pack(1))


@suite.case()
def calls_with_aggregates(rng, wave):
    a = rng.integers(100, size=(SIZE, 3), dtype=np.uint32)
    return kernel("""
        Range range = Range(uint[2](1000, 0), false);
        uint widenings = 0;
        for (uint k = 0; k < 3; k++)
            widenings += uint(a[3 * i + k] != 0 && widen(range, a[3 * i + k]));
        result[i] = range.used ? range.ends[1] - range.ends[0] + 100 * widenings : 0;
    """, dict(a=a, result=each(spread, *a.T)), SIZE, """
        struct Range { uint ends[2]; bool used; };
        bool widen(inout Range range, uint value)
        {
            Range before = range;
            range = Range(uint[2](min(range.ends[0], value), max(range.ends[1], value)), true);
            return range != before;
        }
    """)


def spread(*values):
    values = [x for x in values if x]
    widenings = sum(not k or not min(values[:k]) <= x <= max(values[:k])
                    for k, x in enumerate(values))
    return max(values) - min(values) + 100 * widenings


@suite.case(dtype=["uint8", "float16", "int32", "float64"], length=[4, 40])
def private_array_sorts(rng, wave, dtype, length):
    a = rng.integers(200, size=(SIZE, length)).astype(dtype)
    return kernel(f"""
        {type_name(dtype)} items[{length}];
        for (uint k = 0; k < {length}; k++) {{
            uint place = k;
            for (; place > 0 && items[place - 1] > a[{length} * i + k]; place--)
                items[place] = items[place - 1];
            items[place] = a[{length} * i + k];
        }}
        for (uint k = 0; k < {length}; k++)
            sorted[{length} * i + k] = items[k];
    """, dict(a=a, sorted=output(np.sort(a))), SIZE)


@suite.case()
def dynamic_indices_into_values(rng, wave):
    def reference(n, i):
        vector, matrix = np.array([1, 2, 3, i]), np.arange(9).reshape(3, 3)
        cells = np.arange(3)[:, None, None] * 100 + np.arange(2)[:, None] * 10 + np.arange(2)
        vector[n % 4] += 50
        matrix[n % 3, i % 3] = 70
        cells[n % 3, i % 2, n % 2] = 7
        cells[i % 3] = cells[n % 3]
        return vector[i % 4] + 100 * matrix[i % 3].sum() + 10000 * cells[(n + 1) % 3, n % 2].sum()

    a = rng.integers(100, size=SIZE, dtype=np.uint32)
    return kernel("""
        uint n = a[i];
        uvec4 vector = uvec4(1, 2, 3, i);
        mat3 matrix = mat3(0, 1, 2, 3, 4, 5, 6, 7, 8);
        Cell cells[3];
        for (uint k = 0; k < 3; k++)
            cells[k] = Cell(true, uvec2[2](100 * k + uvec2(0, 1), 100 * k + uvec2(10, 11)));
        vector[n % 4] += 50;
        matrix[n % 3][i % 3] = 70;
        cells[n % 3].pairs[i % 2][n % 2] = 7;
        cells[i % 3] = cells[n % 3];
        uvec2 pair = cells[(n + 1) % 3].pairs[n % 2];
        if (cells[n % 3].valid)
            result[i] = vector[i % 4] + 100 * uint(dot(matrix[i % 3], vec3(1)))
                      + 10000 * (pair.x + pair.y);
    """, dict(a=a, result=each(reference, a, INDEX)), SIZE,
                  "struct Cell { bool valid; uvec2 pairs[2]; };")


@suite.case(dtype=["int8", "uint16", "uint32", "uint64"], length=[4, 300])
def constant_table(rng, wave, dtype, length):
    entries, name = random_integers(rng, dtype, length), type_name(dtype)
    a = rng.integers(length, size=SIZE, dtype=np.uint32)
    suffix = "ul" if dtype[0] == "u" else ""
    literals = ", ".join(f"{name}({x}{suffix})" for x in entries)
    return kernel("result[i] = entries[a[i]] - entries[a[0]];",
                  dict(a=a, result=output(entries[a] - entries[a[0]])), SIZE,
                  f"const {name} entries[] = {{{literals}}};")


@suite.case(values=["default", "given"])
def specialization(rng, wave, values):
    given = {"default": {0: SIZE},
             "given": {0: 24, 1: 5, 2: -7, 3: 0.25, 4: 1, 5: -2.5, 6: 2 ** 40 + 1}}[values]
    chosen = {1: 2, 2: 3, 3: 1.5, 4: 0, 5: 1.0, 6: 9} | given
    size, length, bias, scale, flip, wide, big = (chosen[k] for k in range(7))
    i = np.arange(size)
    derived = (2 * length + 1) * (-bias if flip else bias)
    return kernel("""
        int items[2 * LENGTH + 1];
        for (int k = 0; k < items.length(); k++)
            items[k] = k + DERIVED;
        staged[i] = items[i % items.length()];
        barrier();
        result[i] = staged[gl_WorkGroupSize.x - 1 - i] * SCALE + WIDE + double(BIG);
    """, dict(result=output((i[::-1] % (2 * length + 1) + derived) * scale + wide + big)), None, """
        layout(local_size_x_id = 0) in;
        layout(constant_id = 1) const int LENGTH = 2;
        layout(constant_id = 2) const int BIAS = 3;
        layout(constant_id = 3) const float SCALE = 1.5;
        layout(constant_id = 4) const bool FLIP = false;
        layout(constant_id = 5) const double WIDE = 1.0;
        layout(constant_id = 6) const uint64_t BIG = 9ul;
        const int DERIVED = (2 * LENGTH + 1) * (FLIP ? -BIAS : BIAS);
        shared int staged[gl_WorkGroupSize.x];
    """, constants=given)


@suite.case(size=["5x3x2", "1x7x1", "1x1x40", "32x32x1"])
def built_ins(rng, wave, size):
    size, groups = np.array(size.split("x"), int), np.array([2, 3, 2])
    place = np.indices((size * groups)[::-1]).reshape(3, -1)[::-1].T
    local = place % size
    index = local @ [1, size[0], size[0] * size[1]]
    expected = np.column_stack([local, place // size, np.broadcast_to(groups, place.shape), index])
    return kernel("""
        uvec3 extent = gl_NumWorkGroups * gl_WorkGroupSize, place = gl_GlobalInvocationID;
        uint start = 10 * (place.x + extent.x * (place.y + extent.y * place.z));
        for (int axis = 0; axis < 3; axis++) {
            result[start + axis] = gl_LocalInvocationID[axis];
            result[start + 3 + axis] = gl_WorkGroupID[axis];
            result[start + 6 + axis] = gl_NumWorkGroups[axis];
        }
        result[start + 9] = gl_LocalInvocationIndex;
    """, dict(result=output(expected, np.uint32)), None,
        "layout(local_size_x = {}, local_size_y = {}, local_size_z = {}) in;".format(*size),
        groups=tuple(groups))
