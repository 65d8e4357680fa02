"""Each rule of the optimiser after allocation fires on GLSL, and what it makes is executed."""
import numpy as np

import dispatch
from dispatch import output, pack
from execute.glsl import kernel

suite = dispatch.Suite()
SIZE, N = 72, 5  # the last wave is not full, so that exec is no constant
PUSH = "layout(push_constant) uniform Push { uint n; };"


def firing(rule, body, arrays, expected, size=SIZE, where=lambda machine: True):
    """A case that fills `result`, in which the rule fires on exactly the machines `where` says."""
    def inspect(compiled):
        fired = f"post-ra.{rule}" in compiled.statistics["passes"]
        compiled.expect(fired == where(compiled.machine), f"{rule} {'not ' * fired}to fire")

    result = output(expected)
    result.initial[:] = 0
    return kernel(body, arrays | dict(result=result), size, PUSH, push=pack(N), inspect=inspect)


def words(rng, size=SIZE):
    return rng.integers(8, size=size, dtype=np.uint32)


@suite.case(limit=[4.5, 5.5])
def branch_on_vcc(rng, wave, limit):
    """Only the vector unit compares these floats."""
    a = words(rng)
    return firing("branch-on-vcc", f"if (float(n) < {limit}) result[i] = a[i];", dict(a=a),
                  a * (N < limit))


@suite.case()
def branch_on_a_vote(rng, wave):
    a = words(rng, 128) * (np.arange(128) < 30)
    voted = (a.reshape(-1, wave) > N).any(1).repeat(wave)
    return firing("branch-on-vcc", "if (subgroupAny(a[i] > n)) result[i] = 1;", dict(a=a),
                  voted.astype(np.uint32), 128)


@suite.case(mask=[3, 10])
def scc_no_compare(rng, wave, mask):
    a = words(rng)
    return firing("scc-no-compare", f"if ((n & {mask}) == 0) result[i] = a[i];", dict(a=a),
                  a * (N & mask == 0))


@suite.case(bound=[3, 7])
def scc_rematerialise(rng, wave, bound):
    """The condition is wanted again in a later block."""
    a = words(rng)
    return firing("scc-rematerialise", f"""
        bool few = n < {bound};
        if (few)
            result[i] = a[i];
        for (uint k = 0; k < gl_NumWorkGroups.x; k++)
            result[i] += 2;
        if (few)
            result[i] *= n;
    """, dict(a=a), (a + 2) * N if N < bound else 0 * a + 2)


@suite.case(distance=[1, 4, 8])
def fold_dpp(rng, wave, distance):
    a = words(rng, 64).astype(np.float32)
    return firing("fold-dpp", f"result[i] = max(a[i], subgroupShuffleXor(a[i] + 1, {distance}));",
                  dict(a=a), np.maximum(a, a[np.arange(64) ^ distance] + 1), 64,
                  lambda machine: machine.generation > 9 or distance != 4)


@suite.case()
def read_through_split(rng, wave):
    """The sum is read where the work across the wave left it."""
    a = words(rng)
    return firing("read-through-split", "result[i] = subgroupClusteredAdd(a[i], 4) ^ a[i];",
                  dict(a=a), a.reshape(-1, 4).sum(1, np.uint32).repeat(4) ^ a)


@suite.case()
def fma_literal(rng, wave):
    a = words(rng, (8, SIZE)).astype(np.float32)
    body = "".join(f"float x{k} = a[{SIZE * k} + i];\n" for k in range(8))
    body += "for (uint k = 0; k < n; k++) {\n"
    body += "".join(f"x{k} = fma(x{k}, x{k + 4}, 2.0);\n" for k in range(4))
    expected = a[:4]
    for _ in range(N):
        expected = expected * a[4:] + 2
    return firing("fma-literal", body + "}\nresult[i] = x0 + x1 + x2 + x3;", dict(a=a),
                  expected.sum(0), where=lambda each: each.generation >= 11 and each.wave == 32)


@suite.case()
def write_exec_directly(rng, wave):
    a = words(rng)
    return firing("write-exec-directly", "if (a[i] < n) result[i] = 7;\nresult[i] += i;", dict(a=a),
                  (7 * (a < N) + np.arange(SIZE)).astype(np.uint32))


@suite.case()
def lanes_with_nan_stay_in_a_loop(rng, wave):
    """Those that leave have `x < k`, so those that stay have not `x >= k` but `!(x < k)`."""
    a = np.where(words(rng) < 2, np.nan, words(rng)).astype(np.float32)
    return firing("write-exec-directly", """
        for (uint k = 0; k < n; k++) {
            if (a[i] < float(k))
                break;
            result[i]++;
        }
    """, dict(a=a), np.fmin(a + 1, N).astype(np.uint32))


@suite.case()
def hoist_exec_save(rng, wave):
    a = words(rng)
    return firing("hoist-exec-save", """
        uint x = a[i];
        for (uint k = 0; k < n; k++)
            if (x > k)
                result[i] += k;
    """, dict(a=a), sum(k * (a > k) for k in range(N)).astype(np.uint32))


@suite.case()
def skip_constant_branch(rng, wave):
    a = words(rng, 64)
    return firing("skip-constant-branch", "if (gl_SubgroupInvocationID < 3) result[i] = a[i];",
                  dict(a=a), a * (np.arange(64) % wave < 3), 64)


@suite.case()
def a_scan_outlives_its_loop(rng, wave):
    """Later repeats overwrite the scan's own registers in the lanes that have left."""
    a = words(rng, 64)
    k = np.arange(8, dtype=np.uint32)[:, None]
    scans = ((k <= a) * (a + k)).reshape(8, -1, wave).cumsum(2, np.uint32).reshape(8, 64)
    return firing("write-exec-directly", """
        uint x = a[i], sum;
        for (uint k = 0; ; k++) {
            sum = subgroupInclusiveAdd(x + k);
            if (k >= x)
                break;
        }
        result[i] = sum ^ x;
    """, dict(a=a), scans[a, np.arange(64)] ^ a, 64)


if __name__ == "__main__":
    dispatch.main("rules", suite, ["inspected"], __doc__)
