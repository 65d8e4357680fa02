"""More live values than a register file holds, carried round a loop that mixes them."""
import numpy as np

from dispatch import Buffer, Suite, output, pack
from execute.glsl import kernel, random_integers, type_name

suite = Suite()
SIZE, ROUNDS = 40, 3
PUSH = "layout(push_constant) uniform Push { uint rounds; };"


def lines(count, pattern):
    """`pattern` for each k, where n is the next one round the ring."""
    return "".join(pattern.format(k=k, n=(k + 1) % count) + "\n" for k in range(count))


def mix(values, lanes=True):
    for k in range(len(values)):
        values[k] = np.where(lanes, values[k] + values[k] + values[(k + 1) % len(values)],
                             values[k])


MIX = "x{k} += x{k} + x{n};"


@suite.case(dtype=["uint16", "uint32", "uint64"], count=[24, 280])
def divergent_values(rng, wave, dtype, count):
    a = random_integers(rng, dtype, (2 * count if dtype == "uint16" else count, SIZE))
    count, expected, index = len(a), a.copy(), np.arange(SIZE)
    for round_number in range(ROUNDS):
        mix(expected, (index + round_number) % 3 != 0)
    return kernel(lines(count, f"{type_name(dtype)} x{{k}} = a[{SIZE} * {{k}} + i];")
                  + "for (uint k = 0; k < rounds; k++) {\nif ((i + k) % 3 == 0) continue;\n"
                  + lines(count, MIX) + "}\n"
                  + lines(count, f"result[{SIZE} * {{k}} + i] = x{{k}};"),
                  dict(a=a, result=output(expected)), SIZE, PUSH, push=pack(ROUNDS), spills=True,
                  beyond_lavapipe="it takes minutes over so many values" if count > 100 else "")


@suite.case(dtype=["uint32", "uint64"], count=[130, 300], flow=["uniform", "divergent"])
def uniform_values(rng, wave, dtype, count, flow):
    """In divergent flow the lanes that are off must not lose what was spilled into them."""
    a = random_integers(rng, dtype, (count, 1))
    expected, index = a.copy(), np.arange(SIZE)
    for _ in range(ROUNDS):
        mix(expected)
    active = (index % 5 > 2) | (flow == "uniform")
    return kernel(f"if ({'i % 5 > 2' if flow == 'divergent' else 'true'}) {{\n"
                  + lines(count, f"{type_name(dtype)} x{{k}} = a[{{k}}];")
                  + "for (uint k = 0; k < rounds; k++) {\n" + lines(count, MIX) + "}\n"
                  + lines(count, f"result[{SIZE} * {{k}} + i] = x{{k}};") + "} else {\n"
                  + lines(count, f"result[{SIZE} * {{k}} + i] = i;") + "}",
                  dict(a=a, result=output(np.where(active, expected, index.astype(dtype)))),
                  SIZE, PUSH, push=pack(ROUNDS))


@suite.case(index=["i", "0"])
def more_than_a_live_set_holds(rng, wave, index):
    """Some are used early in a loop, and the values that spill after them must spare their slots
    for the next turn."""
    count, late = 560, 40
    a = random_integers(rng, np.uint32, (count + ROUNDS, SIZE))
    seen = a if index == "i" else a[:, :1].repeat(SIZE, 1)
    total = np.zeros(SIZE, np.uint32)
    for k in range(ROUNDS):
        for value in seen[:count]:
            total = np.where((np.arange(SIZE) + k) % 3 != 0, 3 * total + value, total)
        for value in seen[k:k + late] ^ total:
            total = 3 * total + value
    return kernel(lines(count, f"uint x{{k}} = a[{SIZE} * {{k}} + {index}];") + f"""
        uint total = 0;
        result[i] = 0;
        for (uint k = 0; k < rounds; k++) {{
            if ((i + k) % 3 != 0) {{ {lines(count, "total = 3 * total + x{k};")} }}
            {lines(late, f"uint y{{k}} = a[{SIZE} * ({{k}} + k) + {index}] ^ total;")}
            {lines(late, "total = 3 * total + y{k};")}
        }}
        result[i] = total;
    """, dict(a=a, result=output(total)), SIZE, PUSH, push=pack(ROUNDS),
        beyond_lavapipe="it takes minutes over so many values")


@suite.case()
def divergent_booleans(rng, wave):
    count = 140
    a = rng.integers(2, size=(count, SIZE), dtype=np.uint32)
    expected = a.copy()
    for round_number in range(ROUNDS):
        for k in range(count):
            expected[k] ^= expected[(k + 1) % count] & (round_number < np.arange(SIZE) % 4)
    return kernel(lines(count, f"bool x{{k}} = a[{SIZE} * {{k}} + i] != 0;")
                  + "for (uint k = 0; k < i % 4; k++) {\n" + lines(count, "x{k} = x{k} != x{n};")
                  + "}\n"
                  + lines(count, f"result[{SIZE} * {{k}} + i] = uint(x{{k}});"),
                  dict(a=a, result=output(expected)), SIZE)


@suite.case()
def vectors_across_barriers_and_subgroup_operations(rng, wave):
    count, size = 12, 64
    a = random_integers(rng, np.uint32, (count, size, 4))
    expected = a.copy()
    for _ in range(ROUNDS):
        sums = expected[0, :, 0].reshape(-1, wave).sum(1, dtype=np.uint32).repeat(wave)
        expected[1] += sums[::-1, None]
        for k in range(count):
            expected[k] += expected[(k + 1) % count][:, [3, 0, 1, 2]]
    body = lines(count, f"uvec4 x{{k}} = a[{size} * {{k}} + i];") + f"""
        for (uint k = 0; k < rounds; k++) {{
            sums[i] = subgroupAdd(x0.x);
            barrier();
            x1 += sums[{size - 1} - i];
            barrier();
            {lines(count, "x{k} += x{n}.wxyz;")}
        }}
    """ + lines(count, f"result[{size} * {{k}} + i] = x{{k}};")
    return kernel(body, {}, size, PUSH + f"""
        layout(binding = 0) readonly buffer A {{ uvec4 a[]; }};
        layout(binding = 1) buffer Result {{ uvec4 result[]; }};
        shared uint sums[{size}];
    """, {"0:0": Buffer(a), "0:1": output(expected)}, push=pack(ROUNDS), spills=True)


@suite.case()
def many_buffers(rng, wave):
    """Their descriptors alone outnumber the scalar registers."""
    count = 30
    arrays = {f"a{k}": random_integers(rng, np.uint32, SIZE + ROUNDS) for k in range(count)}
    expected = sum(array[k:k + SIZE] for array in arrays.values() for k in range(ROUNDS))
    return kernel("uint sum = 0;\nfor (uint k = 0; k < rounds; k++) {\n"
                  + lines(count, "sum += a{k}[i + k];")
                  + "}\nresult[i] = sum;", arrays | dict(result=output(expected)), SIZE, PUSH,
                  push=pack(ROUNDS))
