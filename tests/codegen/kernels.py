"""Kernels that take the back end's rarer ways. Each is executed, and its code shows the way."""
import re

import numpy as np

import dispatch
from dispatch import REGISTER_CAP, output, pack
from execute.glsl import kernel, random_integers
from execute.pressure import PUSH, ROUNDS, SIZE, lines

suite = dispatch.Suite()
INDEX = np.arange(SIZE, dtype=np.uint32)
CAPPED = ("--max-registers", REGISTER_CAP)


def shows(compiled, pattern, wanted=True):
    compiled.expect(bool(re.search(pattern, compiled.assembly)) == wanted,
                    f"{'no ' * (not wanted)}{pattern} in the code")


def in_rounds(body, arrays, inspect, size=SIZE, declarations="", **fields):
    return kernel(body, arrays, size, PUSH + declarations, push=pack(ROUNDS), inspect=inspect,
                  **fields)


@suite.case()
def far_branches(rng, wave):
    """Over 128 KiB in a loop: skipped by one wave's empty exec, left, and repeated. The scan has
    the vector unit read the registers that the jumps then write."""
    a, size = random_integers(rng, np.uint32, 104), 104
    expected, runs = a.copy(), np.arange(size) < 20
    for _ in range(ROUNDS):
        for _ in range(16 ** 3 * 2):
            expected[:20] = (expected[:20] ^ 0x12345) * np.uint32(0x6789B)
        expected[runs] = expected[runs].cumsum(dtype=np.uint32)

    def inspect(compiled):
        shows(compiled, r"s_add(c|_co_ci)_u32 s3, s3, 0\n")
        shows(compiled, r"s_add(c|_co_ci)_u32 s3, s3, -1\n")
        compiled.expect(compiled.assembly.count("s_setpc_b64") >= 3, "three far branches")

    functions = "uint x;\nvoid f0() { x = (x ^ 0x12345) * 0x6789B; }\n" + "".join(
        f"void f{k + 1}() {{ {f'f{k}(); ' * 16}}}\n" for k in range(3))
    return in_rounds("""
        x = a[i];
        for (uint k = 0; k < rounds; k++)
            if (i < 20) {
                f3();
                f3();
                x = subgroupInclusiveAdd(x);
            }
        result[i] = x;
    """, dict(a=a, result=output(expected)), inspect, size, functions)


def rotating(count, index):
    """Each value takes the next one's place at each repeat: one long cycle of moves."""
    return (lines(count, f"uint x{{k}} = a[{index}];")
            + "for (uint k = 0; k < rounds; k++) {\nuint first = x0;\n"
            + "".join(f"x{k} = x{k + 1};\n" for k in range(count - 1))
            + f"x{count - 1} = first;\n}}\n"
            + lines(count, f"result[{SIZE} * {{k}} + i] = x{{k}};"))


@suite.case(count=[5, 40])
def cycle_of_vector_moves(rng, wave, count):
    def inspect(compiled):
        compiled.expect(bool(compiled.statistics["spills"]) == (count > REGISTER_CAP), "spills")
        shows(compiled, "scratch_store" if count > REGISTER_CAP else "v_swap_b32")

    a = random_integers(rng, np.uint32, (count, SIZE))
    return in_rounds(rotating(count, f"{SIZE} * {{k}} + i"),
                     dict(a=a, result=output(np.roll(a, -ROUNDS, 0))), inspect, options=CAPPED)


@suite.case(home=["lanes", "scratch"])
def cycle_of_scalar_moves(rng, wave, home):
    """Under the cap, four vector registers lend their lanes, and the rest goes to memory."""
    def inspect(compiled):
        compiled.expect(compiled.statistics["scalar_spills"], "scalar spills")
        shows(compiled, "v_writelane_b32")
        shows(compiled, r"scratch_load.*\n(.*\n){,3}.*v_readfirstlane_b32", home == "scratch")

    count = 120 if home == "lanes" else 400
    a = random_integers(rng, np.uint32, (count, 1))
    return in_rounds(rotating(count, "{k}"),
                     dict(a=a, result=output(np.roll(a, -ROUNDS, 0).repeat(SIZE, 1))), inspect,
                     options=CAPPED * (home == "scratch"))


@suite.case()
def constants_are_made_again(rng, wave):
    """More sums start from a constant than there are registers."""
    def inspect(compiled):
        compiled.expect(any(len(re.findall(f"0x{number:x}\\b", compiled.assembly)) > 1
                            for number in starts), "some constant to be made twice")

    starts = 0x12300 + np.arange(30, dtype=np.uint32)
    expected = starts[:, None]
    for _ in range(ROUNDS):
        expected = 3 * expected + INDEX
    return in_rounds(lines(30, "uint x{k} = 0x12300 + {k};")
                     + "for (uint k = 0; k < rounds; k++) {\n" + lines(30, "x{k} = 3 * x{k} + i;")
                     + "}\n" + lines(30, f"result[{SIZE} * {{k}} + i] = x{{k}};"),
                     dict(result=output(expected)), inspect, options=CAPPED)


@suite.case(index=["i", "rounds"])
def unchecked_loads_stay_behind_their_guards(rng, wave, index):
    """With bounds checks one would become a select, and the other would leave its loop."""
    a = random_integers(rng, np.uint32, SIZE)
    return in_rounds(f"""
        uint sum = 0, far = {index} + 1000000 * rounds;
        if (far < {SIZE})
            sum = a[far];
        if (rounds == 0)
            sum += a[1000000];
        for (uint k = {ROUNDS}; k < rounds; k++)
            sum = 3 * sum + a[far];
        result[i] = sum + a[i];
    """, dict(a=a, result=output(a)), lambda compiled: shows(compiled, "buffer_", False),
        options=["--no-bounds-checks"])


@suite.case(size=[128, 1024])
def barrier_for_buffers(rng, wave, size):
    """A large workgroup spans two compute units on RDNA, and each has a cache of its own."""
    def inspect(compiled):
        shows(compiled, "s_barrier")
        shows(compiled, "buffer_gl0_inv|global_inv scope:SCOPE_SE",
              size == 1024 and compiled.machine.generation > 9)

    a = random_integers(rng, np.uint32, size)
    return in_rounds(f"""
        passed[i] = a[i];
        groupMemoryBarrier();
        barrier();
        result[i] = passed[{size - 1} - i];
    """, dict(a=a, passed=output(a), result=output(a[::-1])), inspect, size)


@suite.case()
def shuffle_across_halves(rng, wave):
    """Every third lane is off, and must keep its registers."""
    def inspect(compiled):
        machine = compiled.machine
        shows(compiled, "v_permlane64", machine.wave == 64 and machine.generation == 11)

    a, index = random_integers(rng, np.uint32, 128), np.arange(128)
    active = index % 3 != 0
    sources = np.array([rng.choice(index[active & (index // wave == i // wave)]) for i in index])
    return in_rounds("""
        uint x = a[i];
        if (i % 3 != 0)
            x += subgroupShuffle(x, lanes[i]);
        result[i] = x;
    """, dict(a=a, lanes=(sources % wave).astype(np.uint32),
              result=output(a + active * a[sources])), inspect, 128)


@suite.case()
def hints_pairs_and_clauses(rng, wave):
    def inspect(compiled):
        generation = compiled.machine.generation
        shows(compiled, "s_clause", generation >= 10)
        shows(compiled, "s_delay_alu", generation >= 11)
        shows(compiled, " :: ", generation >= 11 and compiled.machine.wave == 32)

    a = rng.integers(8, size=(8, SIZE)).astype(np.float32)
    return in_rounds(lines(8, f"float x{{k}} = a[{SIZE} * {{k}} + i];")
                     + lines(8, "float y{k} = max(x{k}, x{n}) * x{k};")
                     + f"result[i] = {' + '.join(f'y{k}' for k in range(8))};",
                     dict(a=a, result=output((np.maximum(a, np.roll(a, -1, 0)) * a).sum(0))),
                     inspect)


@suite.case()
def private_array_near_the_limit(rng, wave):
    """A lane of a wave64 can have just under 128 KiB before gfx12."""
    def inspect(compiled):
        compiled.expect(compiled.statistics["scratch_bytes"] >= 4 * count, "an array in scratch")

    count = 32700
    a = rng.integers(count - 1, size=SIZE, dtype=np.uint32)
    return in_rounds(f"""
        uint table[{count}];
        table[a[i]] = i;
        table[{count - 1}] = 100;
        result[i] = table[a[i] + rounds - {ROUNDS}] + table[{count - 1 - ROUNDS} + rounds];
    """, dict(a=a, result=output(INDEX + 100)), inspect)


@suite.case(columns=[2, 3])
def column_chosen_in_every_row(rng, wave, columns):
    """Each access can reach only its own row, so a few selects keep the array in registers."""
    def inspect(compiled):
        compiled.expect(not compiled.statistics["scratch_bytes"], "no scratch memory")

    rows = 16
    a = rng.integers(columns, size=(ROUNDS, SIZE), dtype=np.uint32)
    counts = np.stack([(a == column).sum(0) for column in range(columns)])
    expected = np.uint32([counts * (row + 1) for row in range(rows)])
    return in_rounds(f"""
        uint sums[{rows}][{columns}];
        for (uint k = 0; k < {rows * columns}; k++)
            sums[k / {columns}][k % {columns}] = 0;
        for (uint k = 0; k < rounds; k++)
            for (uint row = 0; row < {rows}; row++)
                sums[row][a[{SIZE} * k + i]] += row + 1;
        for (uint k = 0; k < {rows * columns}; k++)
            result[{SIZE} * k + i] = sums[k / {columns}][k % {columns}];
    """, dict(a=a, result=output(expected)), inspect)


if __name__ == "__main__":
    dispatch.main("back end", suite, ["inspected"], __doc__)
