"""Proves with Z3 that the rewrites which `check_rules dump` prints keep their integer values.

usage: prove.py CHECK_RULES [--wrong RULE] FILE...

The meaning of each opcode is written here again, so the proofs do not rest on the evaluator.
"""
import functools
import re
import subprocess
import sys

import z3

TOKEN = re.compile(r"(\w+)\.(\d+)(?:@(\w+))?((?::[\w=]+)*)(\()?")
DIVISIONS = ("udiv", "idiv", "urem", "irem")
HARD = re.compile(r"mul|div|rem|dot|undef")
MUTANTS = "12"
EFFORT = 20_000_000

# Rules that touch floats or other lanes, which only the evaluator checks.
NOT_INTEGER = """accumulate byte-to-float compare-sum contract count-lanes float-identity
    float-median float-round-trip
    merge-float-factors multiply-by-sign multiply-to-ldexp needless-rounding negate-producer
    negated-factors only-place own-lane reciprocal-root saturate
    select-to-float-bound sign-chain subgroup-constant zero-product zero-term""".split()


class Unsupported(Exception):
    pass


def parse(text, at=0):
    """Gives (name, bits, attributes, sources), and where it ends."""
    match = TOKEN.match(text, at)
    name, bits, possible, attributes, opens = match.groups()
    attributes = dict(item.partition("=")[::2] for item in attributes.split(":")[1:])
    if possible:
        attributes["possible"] = possible
    sources, at = [], match.end()
    while opens and text[at] != ")":
        source, at = parse(text, at + 2 * (text[at] == ","))
        sources.append(source)
    return (name, int(bits), attributes, sources), at + bool(opens)


def resize(x, bits, signed=False):
    if bits <= x.size():
        return z3.Extract(bits - 1, 0, x)
    return (z3.SignExt if signed else z3.ZeroExt)(bits - x.size(), x)


def count(x, n):
    return resize(n & x.size() - 1, x.size())


def boolean(condition):
    return z3.If(condition, z3.BitVecVal(1, 1), z3.BitVecVal(0, 1))


def multiply_high(x, y, signed):
    bits = x.size()
    return z3.Extract(2 * bits - 1, bits, resize(x, 2 * bits, signed) * resize(y, 2 * bits, signed))


def median(x, y, z, less):
    low, high = z3.If(less(x, y), x, y), z3.If(less(x, y), y, x)
    return z3.If(less(z, low), low, z3.If(less(high, z), high, z))


def saturate(x):
    return resize(z3.If(x < -32768, -32768, z3.If(x > 32767, 32767, x)), 16)


def dot(x, y):
    return z3.Function("dot", x.sort(), y.sort(), x.sort())(x, y)


BIT_VECTORS = {
    "select": lambda p, x, y: z3.If(p == 1, x, y),
    "iadd": lambda x, y: x + y,
    "isub": lambda x, y: x - y,
    "imul": lambda x, y: x * y,
    "umul_high": lambda x, y: multiply_high(x, y, False),
    "imul_high": lambda x, y: multiply_high(x, y, True),
    "iabs": lambda x: z3.If(x < 0, -x, x),
    "udiv": z3.UDiv,
    "idiv": lambda x, y: x / y,
    "urem": z3.URem,
    "irem": z3.SRem,
    "imin": lambda x, y: z3.If(x < y, x, y),
    "imax": lambda x, y: z3.If(x < y, y, x),
    "umin": lambda x, y: z3.If(z3.ULT(x, y), x, y),
    "umax": lambda x, y: z3.If(z3.ULT(x, y), y, x),
    "imed3": lambda x, y, z: median(x, y, z, lambda a, b: a < b),
    "umed3": lambda x, y, z: median(x, y, z, z3.ULT),
    "sdot": lambda x, y, z: dot(x, y) + z,
    "and": lambda x, y: x & y,
    "or": lambda x, y: x | y,
    "xor": lambda x, y: x ^ y,
    "not": lambda x: ~x,
    "shl": lambda x, n: x << count(x, n),
    "ushr": lambda x, n: z3.LShR(x, count(x, n)),
    "ishr": lambda x, n: x >> count(x, n),
    "funnel": lambda x, y, n: resize(z3.LShR(z3.Concat(x, y), resize(n & 31, 64)), 32),
    "ubfe": lambda x, n, w: z3.LShR(x, n & 31) & ((1 << (w & 31)) - 1),
    "ibfe": lambda x, n, w: z3.If(w & 31 == 0, 0, x >> (n & 31) << (-w & 31) >> (-w & 31)),
    "bitselect": lambda mask, x, y: mask & x | ~mask & y,
    "ieq": lambda x, y: boolean(x == y),
    "ine": lambda x, y: boolean(x != y),
    "ilt": lambda x, y: boolean(x < y),
    "ige": lambda x, y: boolean(x >= y),
    "ult": lambda x, y: boolean(z3.ULT(x, y)),
    "uge": lambda x, y: boolean(z3.UGE(x, y)),
    "high_half": lambda x: z3.Extract(x.size() - 1, x.size() // 2, x),
    "join": lambda x, y: z3.Concat(y, x),
    "pack_sat_i16": lambda x, y: z3.Concat(saturate(y), saturate(x)),
}


def stays_in_range(name, x, y):
    if name == "shl":
        return z3.LShR(x << count(x, y), count(x, y)) == x
    return z3.UGE(x + y, x) if name == "iadd" else z3.BVMulNoOverflow(x, y, False)


def as_bits(term, conditions):
    """The term's value. Adds to `conditions` what it takes for granted."""
    name, bits, attributes, sources = term
    values = [as_bits(source, conditions) for source in sources]
    if name.startswith("0x") or name == "undef":
        return z3.BitVecVal(int(name, 0) if name != "undef" else 0, bits)
    if "possible" in attributes:
        x = z3.BitVec(name, bits)
        if bits < 64:
            conditions += [x & ~int(attributes["possible"], 0) == 0,
                           z3.ULE(x, int(attributes["max"], 0))]
        return x
    if name == "load":
        address = values[0] + int(attributes["offset"])
        conditions.append(address & int(attributes["align"]) - 1 == 0)
        return z3.Function("memory", address.sort(), z3.BitVecSort(bits))(address)
    if name in ("zext", "sext", "trunc"):
        return resize(values[0], bits, name == "sext")
    if name not in BIT_VECTORS:
        raise Unsupported
    if name in DIVISIONS:
        conditions.append(values[1] != 0)
    if name == "select":
        conditions += [values[0] == arm for arm in (0, 1) if sources[1 + arm][0] == "undef"]
    if "nowrap" in attributes:
        conditions.append(stays_in_range(name, *values))
    return BIT_VECTORS[name](*values)


class Numbers:
    """Values as whole numbers, in which division by a constant is linear and so quickly decided."""

    def __init__(self):
        self.facts = []

    @functools.cache
    def floor_divide(self, x, divisor):
        quotient = z3.FreshInt()
        self.facts += [quotient * divisor <= x, x < quotient * divisor + divisor]
        return quotient

    def wrap(self, x, bits, signed):
        return x - self.floor_divide(x + (signed << bits - 1), 1 << bits) * (1 << bits)

    def value(self, term, signed):
        """The term as a signed or an unsigned number."""
        x, is_signed = self.congruent(term, signed)
        return x if is_signed == signed else self.wrap(x, term[1], signed)

    def congruent(self, term, signed):
        """A number with the term's low bits, and whether it is the signed one: None if unknown."""
        name, bits, attributes, sources = term
        if name.startswith("0x"):
            return int(name, 0) - (signed and int(name, 0) >> bits - 1 << bits), signed
        if "possible" in attributes:
            x = z3.Int(name)
            limit = int(attributes["max"], 0) if bits < 64 else (1 << 64) - 1
            low = -(1 << bits - 1) if signed and limit >> bits - 1 else 0
            self.facts += [x >= low, x <= limit + low]
            return x, signed
        if name in ("iadd", "isub", "imul"):
            x, y = (self.congruent(source, signed)[0] for source in sources)
            return {"iadd": x + y, "isub": x - y, "imul": x * y}[name], None
        if name in ("zext", "sext"):
            return self.value(sources[0], name == "sext"), name == "sext"
        if name == "trunc":
            return self.congruent(sources[0], signed)[0], None
        if len(sources) != 2 or not sources[1][0].startswith("0x"):
            raise Unsupported
        is_signed = name[0] == "i"
        x, constant = (self.value(source, is_signed) for source in sources)
        if name in ("ushr", "ishr"):
            return self.floor_divide(x, 1 << constant % bits), is_signed
        if name in ("umul_high", "imul_high"):
            return self.floor_divide(x * constant, 1 << bits), is_signed
        if name not in DIVISIONS or not constant:
            raise Unsupported
        magnitude = self.floor_divide(z3.If(x < 0, -x, x), abs(constant))
        quotient = z3.If(x < 0, -magnitude, magnitude) * (1 if constant > 0 else -1)
        return quotient if "div" in name else x - quotient * constant, None


def counterexample(before, after):
    """The conditions under which the two differ."""
    if before[0] in DIVISIONS and before[1] > 8 and "mul" in str(after):
        numbers, signed = Numbers(), before[0][0] == "i"
        differ = numbers.value(before, signed) != numbers.value(after, signed)
        return [differ, *numbers.facts]
    if before[0] in DIVISIONS and before[1] > 16 and before[3][1][0] == "shl":
        raise Unsupported  # too slow; the same rewrite is proved at 8 and 16 bits
    given, promised = [], []
    same = as_bits(before, given) == as_bits(after, promised)
    return [*given, z3.Not(z3.And(same, *promised))]


def main():
    program, *arguments = sys.argv[1:]
    dump = subprocess.run([program, "dump", "--mutants", MUTANTS, *arguments], check=True,
                          capture_output=True, text=True).stdout
    seen, fired, proved, failures = set(), set(), set(), 0
    for line in dump.splitlines():
        place, origin, before, after, rules = line.split("\t")
        rules = {rule.removeprefix("combine.") for rule in rules.split()}
        fired |= rules
        if before == after or (before, after) in seen or (origin == "varied" and HARD.search(line)):
            continue
        try:
            conditions = counterexample(parse(before)[0], parse(after)[0])
        except Unsupported:
            continue
        seen.add((before, after))
        solver = z3.SimpleSolver() if z3.is_int(conditions[0].arg(0)) else z3.SolverFor("QF_UFBV")
        solver.set(rlimit=EFFORT)
        solver.add(conditions)
        verdict = solver.check()
        if verdict == z3.unsat:
            proved |= rules
        else:
            failures += 1
            reason = f"refuted by {solver.model()}" if verdict == z3.sat else "undecided"
            print(f"{place}: {reason}\n  before: {before}\n  after:  {after}")
    unproved = fired - proved - set(NOT_INTEGER)
    print(f"{len(seen) - failures} rewrites by {len(proved)} rules proved")
    if unproved:
        print("never proved:", *sorted(unproved))
    return bool(failures or unproved or not seen)


if __name__ == "__main__":
    sys.exit(main())
