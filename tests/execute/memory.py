"""Buffers and their layouts, push constants, shared memory, addresses and atomics."""
import numpy as np

from dispatch import Buffer, Suite, output, pack, unwritten
from execute.glsl import kernel, random_integers, type_name

suite = Suite()
SIZE = 48
INDEX = np.arange(SIZE)
WIDTHS = ["uint8", "int16", "float16", "uint32", "float64"]


def small_numbers(rng, dtype, shape):
    return rng.integers(100, size=shape).astype(dtype)


# ---- Layouts ----

MEMBERS = """uint8_t byte; f16vec3 halves; int16_t pair[2]; vec3 triple; double wide;
             i8vec4 bytes; u64vec2 longs; float last;"""
MEMBER_TYPES = dict(byte="u1", halves="3f2", pair0="i2", pair1="i2", triple="3f4", wide="f8",
                    bytes="4i1", longs="2u8", last="f4")
OFFSETS = {"std140": ([0, 8, 16, 32, 48, 64, 72, 80, 96], 112),
           "std430": ([0, 8, 14, 16, 32, 48, 56, 64, 80], 96),
           "scalar": ([0, 2, 8, 10, 12, 24, 32, 40, 56], 64)}
CHANGE = """item.byte += uint8_t(1); item.halves = item.halves.zxy; item.pair[1] -= item.pair[0];
            item.triple.y = float(item.wide); item.bytes.xz = item.bytes.yw; item.longs.y <<= 33;"""


def records(rng, layout, count):
    offsets, size = OFFSETS[layout]
    names, formats = zip(*MEMBER_TYPES.items())
    items = unwritten(count, dict(names=names, formats=formats, offsets=offsets, itemsize=size))
    for name in MEMBER_TYPES:
        items[name] = rng.integers(100, size=items[name].shape)
    return items


def changed(items, layout):
    """The bytes of the items after CHANGE, stored over unwritten ones in the given layout."""
    result = records(np.random.default_rng(0), layout, len(items))
    for name in MEMBER_TYPES:
        result[name] = items[name]
    result["byte"] += 1
    result["halves"] = items["halves"][:, [2, 0, 1]]
    result["pair1"] -= items["pair0"]
    result["triple"][:, 1] = items["wide"]
    result["bytes"][:, [0, 2]] = items["bytes"][:, [1, 3]]
    result["longs"][:, 1] <<= np.uint64(33)
    return output(result.view(np.uint8))


@suite.case(source=["std140", "std430", "scalar"], index=["i", "gl_WorkGroupID.x"])
def structures_change_layout(rng, wave, source, index):
    target = {"std140": "scalar", "std430": "std140", "scalar": "std430"}[source]
    items, lanes = records(rng, source, SIZE), index == "i"
    body = f"Item item = sources[{index}];\n{CHANGE}\ntargets[{index}] = item;"
    storage = "uniform" if source == "std140" else "readonly buffer"
    return kernel(body, {}, SIZE if lanes else 2, f"""
        struct Item {{ {MEMBERS} }};
        layout(binding = 0, {source}) {storage} Sources {{ Item sources[{SIZE}]; }};
        layout(set = 2, binding = 7, {target}) buffer Targets {{ Item targets[]; }};
    """, {"0:0": Buffer(items.view(np.uint8)), "2:7": changed(items, target)},
                  groups=(1 if lanes else SIZE, 1, 1))


@suite.case(layout=["std430", "scalar"])
def push_constants_of_every_width(rng, wave, layout):
    items = records(rng, layout, 1)
    return kernel(f"Item item = pushed;\n{CHANGE}\ntarget = item;", {}, 1, f"""
        struct Item {{ {MEMBERS} }};
        layout(push_constant, {layout}) uniform Push {{ Item pushed; }};
        layout(binding = 0) buffer Target {{ Item target; }};
    """, {"0:0": changed(items, "std430")}, push=items.view(np.uint8).tobytes())


@suite.case(dtype=WIDTHS)
def push_constants_with_dynamic_indices(rng, wave, dtype):
    entries = small_numbers(rng, dtype, 120 // np.dtype(dtype).itemsize)
    return kernel(f"result[i] = entries[i % {len(entries)}] + entries[chosen];",
                  dict(result=output(entries[INDEX % len(entries)] + entries[7])), SIZE,
                  f"layout(push_constant) uniform Push {{ uint chosen; "
                  f"layout(offset = 8) {type_name(dtype)} entries[{len(entries)}]; }};",
                  push=pack(7, 0) + entries.tobytes())


@suite.case()
def row_major_matrices(rng, wave):
    rows = small_numbers(rng, np.float32, (SIZE, 2, 4))
    picked = rows[INDEX, :, INDEX % 4]
    expected = rows.copy()
    expected[INDEX, :, INDEX % 4] = picked[:, ::-1]
    return kernel("""
        columns[i] = rows[i];
        rows[i][i % 4] = rows[i][i % 4].yx;
        element[i] = rows[i][i % 4][i % 2];
    """, dict(element=output(picked[INDEX, 1 - INDEX % 2])), SIZE, """
        layout(binding = 1, row_major) buffer Rows { mat4x2 rows[]; };
        layout(binding = 2, column_major) buffer Columns { mat4x2 columns[]; };
    """, {"0:1": Buffer(rows, expected), "0:2": output(rows.transpose(0, 2, 1))})


@suite.case(dtype=WIDTHS)
def neighbouring_accesses(rng, wave, dtype):
    """Runs of seven start at every alignment. The gap after each must stay unwritten."""
    a = small_numbers(rng, dtype, (SIZE, 9))
    expected = unwritten((SIZE, 9), dtype)
    expected[:, :7] = a[:, 7:0:-1]
    return kernel("\n".join(f"result[9 * i + {k}] = a[9 * i + {7 - k}];" for k in range(7)),
                  dict(a=a, result=output(expected)), SIZE)


@suite.case()
def views_of_one_buffer(rng, wave):
    words = random_integers(rng, np.uint32, (SIZE, 2))
    expected = words.copy()
    expected.view(np.uint8)[INDEX, INDEX % 8] = 0x5A
    expected[:, 1] += expected[:, 0] - words[:, 0]
    return kernel("""
        uint before = words[2 * i];
        bytes[8 * i + i % 8] = uint8_t(0x5a);
        memoryBarrierBuffer();
        words[2 * i + 1] += words[2 * i] - before;
    """, {}, SIZE, """
        layout(binding = 0) coherent buffer Words { uint words[]; };
        layout(binding = 0) coherent buffer Bytes { uint8_t bytes[]; };
    """, {"0:0": Buffer(words, expected)})


@suite.case()
def uniform_load_sees_earlier_store(rng, wave):
    return kernel("""
        uint sum = 0;
        for (uint k = 0; k < 4; k++) {
            sum += cell[0];
            barrier();
            if (i == 40)
                cell[0] = sum + 1;
            memoryBarrierBuffer();
            barrier();
        }
        result[i] = sum;
    """, dict(cell=Buffer(np.uint32([5]), np.uint32([48])),
              result=output(np.full(SIZE, 47, np.uint32))), SIZE)


# ---- Bounds ----

@suite.case(dtype=WIDTHS, index=["i", "gl_WorkGroupID.x"])
def accesses_beyond_the_end(rng, wave, dtype, index):
    a = small_numbers(rng, dtype, 20) + np.dtype(dtype).type(1)
    padded, lanes = np.concatenate([a, np.zeros(SIZE, dtype)]), index == "i"
    return kernel(f"""
        i = {index};
        loaded[i] = a[i] + a[i + 1] + a[i + 2] + a[i + 100000];
        few[i] = a[i];
        few[i + 100000] = a[0];
        lengths[i] = a.length() + 100 * few.length();
    """, dict(a=a, loaded=output(padded[INDEX] + padded[INDEX + 1] + padded[INDEX + 2]),
              few=output(a[:12]),
              lengths=output(np.full(SIZE, 1220, np.int32))),
        SIZE if lanes else 2, groups=(1 if lanes else SIZE, 1, 1), overruns=True)


@suite.case()
def atomics_beyond_the_end(rng, wave):
    return kernel("atomicAdd(counts[i], i);",
                  dict(counts=Buffer(np.ones(8, np.uint32), 1 + np.arange(8, dtype=np.uint32))),
                  SIZE, overruns=True)


# ---- Arrays of buffers ----

@suite.case(length=["3", "unsized"], index=["constant", "uniform", "divergent"])
def array_of_buffers(rng, wave, length, index):
    text, chosen = {"constant": ("2", 0 * INDEX + 2), "uniform": ("gl_WorkGroupID.x", INDEX // 16),
                    "divergent": ("nonuniformEXT(i % 3)", INDEX % 3)}[index]
    # glslang does not mark a length as non-uniform, so that of a divergent index is undefined.
    length_of, measured = ("1", 1) if index == "divergent" else (text, chosen)
    sources = [random_integers(rng, np.uint32, SIZE + k) for k in range(3)]
    buffers = {}
    for k, source in enumerate(sources):
        target = np.zeros(SIZE + 1, np.uint32)
        expected = np.append(np.where(chosen == k, source[:SIZE] + (SIZE + measured), 0),
                             np.sum(chosen == k))
        buffers |= {f"0:0.{k}": Buffer(source),
                    f"1:0.{k}": Buffer(target, expected.astype(np.uint32))}
    length = "" if length == "unsized" else length
    return kernel(f"""
        targets[{text}].items[i] = sources[{text}].items[i] + sources[{length_of}].items.length();
        atomicAdd(targets[{text}].items[{SIZE}], 1);
    """, {}, 16, f"""
        layout(binding = 0) readonly buffer Source {{ uint items[]; }} sources[{length}];
        layout(set = 1, binding = 0) buffer Target {{ uint items[]; }} targets[{length}];
    """, buffers, groups=(3, 1, 1))


# ---- Physical addresses ----

@suite.case(dtype=WIDTHS)
def pushed_addresses(rng, wave, dtype):
    a, size = small_numbers(rng, dtype, SIZE + 5000), np.dtype(dtype).itemsize
    return kernel(f"""
        Items end = Items(uint64_t(source) + {size} * {len(a)});
        Items behind = Items(uint64_t(end) + int64_t(-{size} * int(i + 1)));
        target.items[i] = source.items[i + 4500] + behind.items[0] - source.items[3];
    """, {}, SIZE, f"""
        layout(buffer_reference, buffer_reference_align = {size}) buffer Items {{
            {type_name(dtype)} items[];
        }};
        layout(push_constant) uniform Push {{ Items source, target; }};
    """, {"0": Buffer(a), "8": output(a[INDEX + 4500] + a[::-1][:SIZE] - a[3])})


@suite.case()
def linked_list(rng, wave):
    """The kernel links nodes by their addresses; each invocation walks part of the list."""
    values = rng.integers(1000, size=SIZE, dtype=np.uint32)
    nodes = np.ma.masked_all((SIZE, 4), np.uint32)
    nodes[:, 2], nodes[:, 3] = values, INDEX + 1
    return kernel(f"""
        Node node = first + i;
        node.next = i == 0 ? Node(uvec2(0)) : first + (i - 1);
        node.value = values[i];
        node.visits = 0;
        memoryBarrierBuffer();
        barrier();
        uint sum = 0;
        for (node = first + ({SIZE - 1} - i); uvec2(node) != uvec2(0); node = node.next) {{
            sum += node.value;
            uint place = uint(uint64_t(node) - uint64_t(first)) / 16;
            atomicAdd((first + ({SIZE - 1} - place)).visits, 1);
        }}
        sums[i] = sum;
    """, dict(values=values, sums=output(values.cumsum(dtype=np.uint32)[::-1])), SIZE, """
        layout(buffer_reference) buffer Node;
        layout(buffer_reference, buffer_reference_align = 16) coherent buffer Node {
            Node next;
            uint value, visits;
        };
        layout(push_constant) uniform Push { Node first; };
    """, {"0": output(nodes)})


# ---- Shared memory ----

@suite.case(dtype=WIDTHS)
def shared_transpose(rng, wave, dtype):
    a, vector = small_numbers(rng, dtype, (2, 12, 12, 3)), type_name(dtype, 3)
    mirrored, above = a.transpose(0, 2, 1, 3), np.triu(np.ones((12, 12)), 1)[:, :, None]
    return kernel(f"""
        uint x = i % 12, y = i / 12 % 12;
        tile[y][x] = {vector}(a[3 * i], a[3 * i + 1], a[3 * i + 2]);
        marked[y][x] = x < y;
        barrier();
        for (uint k = 0; k < 3; k++)
            result[3 * i + k] = marked[x][y] ? tile[x][y][k] : tile[x][y].z;
    """, dict(a=a, result=output(np.where(above, mirrored, mirrored[..., 2:]))), 144,
        f"shared {vector} tile[12][13];\nshared bool marked[12][12];", groups=(2, 1, 1))


@suite.case(size=[16, 200, 1024], model=["glsl", "vulkan"])
def shared_prefix_sum(rng, wave, size, model):
    a = random_integers(rng, np.uint32, (2, size))
    pragma = "#pragma use_vulkan_memory_model\n" if model == "vulkan" else ""
    return kernel(f"""
        uint t = gl_LocalInvocationIndex;
        sums[FAR + t] = a[i];
        for (uint step = 1; step < {size}; step *= 2) {{
            barrier();
            uint earlier = t >= step ? sums[FAR + t - step] : 0;
            barrier();
            sums[FAR + t] += earlier;
        }}
        result[i] = sums[FAR + t];
    """, dict(a=a, result=output(a.cumsum(1, np.uint32))), size,
        pragma + "const uint FAR = 7000;\nshared uint sums[8192];", groups=(2, 1, 1))


# ---- Atomics ----

@suite.case(dtype=["int32", "uint32", "int64", "uint64", "float32"],
            place=["buffer", "shared", "address"])
def atomics(rng, wave, dtype, place):
    """Invocations contend for four cells of each operation, and take the old value of their own."""
    name, real = type_name(dtype), dtype == "float32"
    operations = {"Add": np.add, "Min": np.minimum, "Max": np.maximum}
    if not real:
        operations |= {"And": np.bitwise_and, "Or": np.bitwise_or, "Xor": np.bitwise_xor}

    def sample(shape):
        if real:
            return (rng.integers(-99, 99, shape) / 4).astype(dtype)
        return random_integers(rng, dtype, shape)

    width, a = SIZE + 5, sample(SIZE)
    cells = sample((len(operations) + 2, width))
    cells[-1, :SIZE:2] = a[::2]
    expected, calls = cells.copy(), []
    for row, (operation, function) in enumerate(operations.items()):
        for targets in (INDEX, SIZE + INDEX % 4, 0 * INDEX + SIZE + 4):
            function.at(expected[row], targets, a)
        start = row * width
        calls.append(f"old[{row * SIZE} + i] = atomic{operation}(CELLS[{start} + i], a[i]);\n"
                     f"atomic{operation}(CELLS[{start + SIZE} + i % 4], a[i]);\n"
                     f"atomic{operation}(CELLS[{start + SIZE + 4}], a[i]);")
    row = len(operations)
    expected[row, :SIZE] = a
    calls.append(f"old[{row * SIZE} + i] = atomicExchange(CELLS[{row * width} + i], a[i]);")
    if not real:
        expected[-1, :SIZE:2] = INDEX[::2]
        calls.append(f"old[{(row + 1) * SIZE} + i] = "
                     f"atomicCompSwap(CELLS[{(row + 1) * width} + i], a[i], {name}(i));")

    body, rows = "\n".join(calls), [*operations, "Exchange", "CompSwap"]
    arrays = dict(a=a, old=output(cells[:len(calls), :SIZE], rows=rows))
    memory = Buffer(cells, expected, rows=rows)
    if place == "address":
        return kernel(body, arrays, SIZE, f"""
            layout(buffer_reference) buffer Cells {{ {name} cells[]; }};
            layout(push_constant) uniform Push {{ Cells pointer; }};
            #define CELLS pointer.cells
        """, {"0": memory})
    if place == "buffer":
        return kernel(body, arrays | dict(CELLS=memory), SIZE)
    every = f"for (uint k = i; k < {cells.size}; k += {SIZE})"
    return kernel(f"{every} CELLS[k] = cells[k];\nbarrier();\n{body}\n"
                  f"barrier();\n{every} cells[k] = CELLS[k];",
                  arrays | dict(cells=memory), SIZE, f"shared {name} CELLS[{cells.size}];")


@suite.case()
def tickets_and_retries(rng, wave):
    """Every ticket is drawn once, and a loop on compare-and-swap loses no update."""
    count = 3 * SIZE
    return kernel("""
        atomicAdd(drawn[atomicAdd(cells[0], 1)], 1);
        uint before, seen = atomicLoad(cells[1], gl_ScopeDevice, gl_StorageSemanticsBuffer,
                                       gl_SemanticsAcquire);
        do {
            before = seen;
            seen = atomicCompSwap(cells[1], before, 3 * before);
        } while (seen != before);
        atomicStore(cells[2], 9u, gl_ScopeDevice, gl_StorageSemanticsBuffer, gl_SemanticsRelease);
    """, dict(cells=Buffer(np.uint32([0, 1, 0]), np.uint32([count, pow(3, count, 2 ** 32), 9])),
              drawn=Buffer(np.zeros(count, np.uint32), np.ones(count, np.uint32))), SIZE,
                  groups=(3, 1, 1))
