"""Every subgroup operation on every type, in uniform and divergent flow, with a partial wave."""
import numpy as np

from dispatch import Suite, output, unwritten
from execute.glsl import FLOATS, INTEGERS, kernel, random_integers, store_rows, type_name

suite = Suite()
SIZE = 76
INDEX = np.arange(SIZE)
FLOWS = ["uniform", "divergent"]


class Lanes:
    """Which invocations take part, and how they fall into subgroups."""

    def __init__(self, rng, wave, flow):
        self.wave, self.flow = wave, flow
        self.lane = INDEX % wave
        self.active = rng.random(SIZE) < (0.6 if flow == "divergent" else 1)

    def peers(self, cluster=None):
        """For each invocation, a mask of the active ones in its cluster."""
        number = INDEX // (cluster or self.wave)
        return (number[:, None] == number) & self.active

    def read(self, values, lane):
        """The values of other lanes, undefined where those take no part."""
        source = (INDEX - self.lane + lane) % SIZE
        absent = (lane < 0) | (lane >= self.wave) | (INDEX - self.lane + lane >= SIZE)
        return np.ma.masked_where(absent | ~self.active[source], values[source])

    def case(self, rows, inputs, **fields):
        stores, outputs = store_rows(rows, SIZE)
        for buffer in outputs.values():
            buffer.expected[:, ~self.active] = buffer.initial[:, ~self.active]
        loads = "".join(f"{type_name(array.dtype)} {name} = in_{name}[i];\n"
                        for name, array in inputs.items())
        body = f"if (taking_part[i] != 0) {{\n{stores}\n}}" if self.flow == "divergent" else stores
        arrays = {f"in_{name}": array for name, array in inputs.items()}
        return kernel(loads + body, arrays | outputs
                      | dict(taking_part=self.active.astype(np.uint32)), SIZE, **fields)


def fold(operation, identity, values, masks):
    return np.array([operation.reduce(values[mask], initial=identity, dtype=values.dtype)
                     for mask in masks],
                    values.dtype)


def reduction_rows(lanes, operations):
    rows = []
    for name, (text, values, operation, identity) in operations.items():
        forms = {f"subgroup{name}({text})": lanes.peers(),
                 f"subgroupInclusive{name}({text})": lanes.peers() & (INDEX <= INDEX[:, None]),
                 f"subgroupExclusive{name}({text})": lanes.peers() & (INDEX < INDEX[:, None])}
        forms |= {f"subgroupClustered{name}({text}, {size})": lanes.peers(size)
                  for size in (1, 2, 4, 8, 16, 32, 64) if size <= lanes.wave}
        rows += [(form, fold(operation, identity, values, masks)) for form, masks in forms.items()]
    return rows


def sample(rng, dtype):
    """Floats whose sums are exact in any order."""
    if dtype in FLOATS:
        return (rng.integers(-30, 30, SIZE) / 4).astype(dtype)
    return random_integers(rng, dtype, SIZE)


@suite.case(dtype=INTEGERS + FLOATS, flow=FLOWS)
def reductions(rng, wave, dtype, flow):
    lanes, a = Lanes(rng, wave, flow), sample(rng, dtype)
    if dtype in FLOATS:
        m = (rng.choice([-1, 1], SIZE)
             * np.where(INDEX % 7, np.where(INDEX % 11, 1, 0.5), 2)).astype(dtype)
        least, most, bitwise = -np.inf, np.inf, {}
    else:
        m, one = a | a.dtype.type(1), a.dtype.type(1)
        bit = one << rng.integers(8 * a.itemsize, size=SIZE).astype(dtype)
        least, most = np.iinfo(dtype).min, np.iinfo(dtype).max
        bitwise = {"And": ("~bit", ~bit, np.bitwise_and, ~a.dtype.type(0)),
                   "Or": ("bit", bit, np.bitwise_or, 0), "Xor": ("a", a, np.bitwise_xor, 0)}
    operations = {"Add": ("a", a, np.add, 0), "Mul": ("m", m, np.multiply, 1),
                  "Min": ("a", a, np.minimum, most), "Max": ("a", a, np.maximum, least)} | bitwise
    return lanes.case(reduction_rows(lanes, operations),
                      dict(a=a, m=m) | (dict(bit=bit) if bitwise else {}))


@suite.case(flow=FLOWS)
def reductions_of_booleans_and_uniform_values(rng, wave, flow):
    lanes, a = Lanes(rng, wave, flow), rng.integers(16, size=SIZE, dtype=np.uint32)
    u, f = np.full(SIZE, a[0] + 3, np.uint32), np.full(SIZE, 1.5, np.float32)
    rows = reduction_rows(lanes, {"And": ("a != 0", a != 0, np.logical_and, True),
                                  "Or": ("a == 0", a == 0, np.logical_or, False),
                                  "Xor": ("a < 8", a < 8, np.logical_xor, False)})
    rows += reduction_rows(lanes, {"Add": ("in_a[0] + 3", u, np.add, 0),
                                   "Mul": ("in_a[0] + 3", u, np.multiply, 1),
                                   "Xor": ("in_a[0] + 3", u, np.bitwise_xor, 0),
                                   "Min": ("in_a[0] + 3", u, np.minimum, 2 ** 32 - 1)})
    rows += reduction_rows(lanes, {"Add": ("1.5", f, np.add, 0)})
    rows += [("subgroupAdd(uvec3(1, a, 2 * a)).z", fold(np.add, 0, 2 * a, lanes.peers()))]
    return lanes.case(rows, dict(a=a))


@suite.case(dtype=["bool", "uint8", "int16", "uint32", "int64"] + FLOATS, flow=FLOWS)
def exchanges(rng, wave, dtype, flow):
    lanes, stored = Lanes(rng, wave, flow), sample(rng, "uint32" if dtype == "bool" else dtype)
    text, a = ("a % 2 == 0", stored % 2 == 0) if dtype == "bool" else ("a", stored)
    lane, other = lanes.lane, rng.integers(wave, size=SIZE, dtype=np.uint32)
    sources = {"Shuffle({}, other)": other.astype(int),
               "Shuffle({}, in_other[0])": 0 * lane + other[0],
               "Broadcast({}, 3)": 0 * lane + 3,
               f"Broadcast({{}}, {wave - 1})": 0 * lane + wave - 1,
               "BroadcastFirst({})": lanes.peers().argmax(1) % wave,
               "ShuffleXor({}, in_other[1])": lane ^ other[1],
               "QuadSwapHorizontal({})": lane ^ 1, "QuadSwapVertical({})": lane ^ 2,
               "QuadSwapDiagonal({})": lane ^ 3, "QuadBroadcast({}, 2)": lane & ~3 | 2,
               "QuadBroadcast({}, in_other[2] % 4)": lane & ~3 | other[2] % 4}
    for k in (k for k in (1, 2, 5, 8, 16, 19, 32) if k < wave):
        sources |= {f"ShuffleXor({{}}, {k})": lane ^ k, f"ShuffleUp({{}}, {k})": lane - k,
                    f"ShuffleDown({{}}, {k})": lane + k}
    rows = [("subgroup" + form.format(text), lanes.read(a, source))
            for form, source in sources.items()]
    rows += [(f"subgroupAllEqual({text})",
              np.array([len(set(a[mask])) <= 1 for mask in lanes.peers()])),
             (f"subgroupAllEqual(subgroupBroadcastFirst({text}))", np.full(SIZE, True))]
    return lanes.case(rows, dict(a=stored, other=other))


@suite.case(flow=FLOWS)
def votes_and_ballots(rng, wave, flow):
    lanes, a = Lanes(rng, wave, flow), rng.integers(4, size=SIZE, dtype=np.uint32)
    a[:wave] |= 1
    lane, peers, odd = lanes.lane.astype(np.uint64), lanes.peers(), a % 2 == 1
    voters, one = peers & odd, np.uint64(1)
    bit, whole = one << lane, np.uint64(2 ** wave - 1)
    no_voter = ~voters.any(1)

    def words(text, mask):
        return [(f"{text}.x", mask.astype(np.uint32)),
                (f"{text}.y", (mask >> np.uint64(32)).astype(np.uint32)),
                (f"{text}.z | {text}.w", np.zeros(SIZE, np.uint32))]

    counts = {
        "gl_SubgroupSize": 0 * INDEX + wave, "gl_SubgroupInvocationID": lane,
        "gl_SubgroupID": INDEX // wave,
        "gl_NumSubgroups": 0 * INDEX + (SIZE + wave - 1) // wave,
        "subgroupElect()": peers.argmax(1) == INDEX,
        "subgroupAll(a % 2 == 1)": (voters == peers).all(1),
        "subgroupAny(a % 2 == 0)": (voters != peers).any(1),
        "subgroupAny(in_a[0] == 9)": 0 * INDEX, "subgroupInverseBallot(BALLOT)": odd,
        "subgroupBallotBitCount(BALLOT)": voters.sum(1),
        "subgroupBallotBitCount(uvec4(~0u))": 0 * INDEX + wave,
        "subgroupBallotInclusiveBitCount(BALLOT)": (voters & (INDEX <= INDEX[:, None])).sum(1),
        "subgroupBallotExclusiveBitCount(BALLOT)": (voters & (INDEX < INDEX[:, None])).sum(1),
        "subgroupBallotBitExtract(BALLOT, a)": voters[INDEX, INDEX - lanes.lane + a],
        "subgroupBallotFindLSB(BALLOT)": np.ma.masked_where(no_voter, voters.argmax(1) % wave),
        "subgroupBallotFindMSB(BALLOT)": np.ma.masked_where(no_voter,
                                                            (voters * INDEX).max(1) % wave),
    }
    rows = [(text, value.astype(np.uint32)) for text, value in counts.items()]
    for text, mask in {"BALLOT": fold(np.bitwise_or, 0, bit, voters),
                       "subgroupBallot(true)": fold(np.bitwise_or, 0, bit, peers),
                       "gl_SubgroupEqMask": bit, "gl_SubgroupLtMask": bit - one,
                       "gl_SubgroupLeMask": bit | bit - one,
                       "gl_SubgroupGeMask": ~(bit - one) & whole,
                       "gl_SubgroupGtMask": ~(bit | bit - one) & whole}.items():
        rows += words(text, mask)
    return lanes.case(rows, dict(a=a), declarations="#define BALLOT subgroupBallot(a % 2 == 1)")


@suite.case()
def lanes_leave_a_loop(rng, wave):
    """Each round sums over the lanes that remain, and those that leave keep their last sum."""
    a = rng.integers(1, 6, SIZE, np.uint32)
    peers = Lanes(rng, wave, "uniform").peers()
    sums = np.array([fold(np.add, 0, a + k, peers & (a > k)) for k in range(5)])
    total = np.where(np.arange(5)[:, None] < a, sums, 0).sum(0)
    return kernel("""
        uint sum = 0, all_sums = 0;
        for (uint k = 0; k < a[i]; k++) {
            sum = subgroupAdd(a[i] + k);
            all_sums += sum;
        }
        last[i] = sum;
        total[i] = all_sums;
    """, dict(a=a, last=output(sums[a - 1, INDEX]), total=output(total, np.uint32)), SIZE)


@suite.case()
def one_value_at_a_time(rng, wave):
    """The loop that makes a divergent value uniform, with a round for each distinct value."""
    a = rng.integers(5, size=SIZE, dtype=np.uint32)
    equals = (Lanes(rng, wave, "uniform").peers() & (a == a[:, None])).sum(1)
    return kernel("""
        for (bool done = false; !done;) {
            uint chosen = subgroupBroadcastFirst(a[i]);
            if (chosen == a[i]) {
                result[i] = 100 * chosen + subgroupAdd(1);
                done = true;
            }
        }
    """, dict(a=a, result=output(100 * a + equals, np.uint32)), SIZE)


@suite.case()
def stream_compaction(rng, wave):
    a = random_integers(rng, np.int32, SIZE)
    expected = unwritten(SIZE, np.int32)
    expected[:np.sum(a > 0)] = a[a > 0]
    return kernel("""
        uvec4 ballot = subgroupBallot(a[i] > 0);
        if (subgroupElect())
            counts[gl_SubgroupID] = subgroupBallotBitCount(ballot);
        subgroupBarrier();
        barrier();
        uint place = subgroupBallotExclusiveBitCount(ballot);
        for (uint earlier = 0; earlier < gl_SubgroupID; earlier++)
            place += counts[earlier];
        if (a[i] > 0)
            kept[place] = a[i];
    """, dict(a=a, kept=output(expected)), SIZE, "shared uint counts[16];")
