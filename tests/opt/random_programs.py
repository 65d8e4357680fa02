"""Seeded programs full of loops, exits, arrays and neighbouring accesses.

Each is written twice as it is drawn: in GLSL, and in Python as its own reference. An invocation
keeps to its own row of each array, so the order of invocations has no say.
"""
from typing import NamedTuple

import numpy as np

from dispatch import Buffer, pack
from execute.glsl import kernel

SIZE, ROW, VARIABLES, BOUND = 40, 8, 4, 3
MASK = 0xFFFFFFFF


class Array(NamedTuple):
    name: str
    bits: int
    shared_rows: bool = True  # false for a private array
    writable: bool = True


ARRAYS = [Array("words", 32), Array("halves", 16), Array("bytes", 8), Array("local", 32),
          Array("own", 32, shared_rows=False), Array("source", 32, writable=False)]


class Code(NamedTuple):
    glsl: str
    python: str


def both(text):
    return Code(text, text)


class Writer:
    def __init__(self, rng):
        self.rng, self.counters, self.loops = rng, [], 0
        self.glsl, self.python = [], []
        self.arrays = [ARRAYS[k] for k in rng.permutation(len(ARRAYS))[:3]]

    def pick(self, *choices):
        return choices[self.rng.integers(len(choices))]

    def number(self, limit):
        value = self.rng.integers(limit)
        return Code(f"{value}u", str(value))

    def line(self, depth, glsl, python):
        self.glsl.append("    " * depth + glsl)
        self.python.append("    " * (depth + 1) + python)

    def variable(self):
        return both(f"v{self.rng.integers(VARIABLES)}")

    def element(self, array, index=None):
        if index is None:
            base = self.pick(*map(both, self.counters), self.number(ROW), self.number(ROW),
                             self.pick(self.number(ROW), self.variable()))
            step = self.pick(0, 0, 1, 2)
            index = Code(*(f"({text} + {step}) % {ROW}" for text in base))
        row = f"{ROW} * i + " if array.shared_rows else ""
        return Code(*(f"{array.name}[{row}{text}]" for text in index))

    def load(self, array, index=None):
        place = self.element(array, index)
        return Code(f"uint({place.glsl})", place.python)

    def value(self, depth=2):
        kind = self.rng.integers(7 if depth else 4)
        if kind == 0:
            return self.pick(self.number(100), both("i"), both("bound"), *map(both, self.counters))
        if kind < 3:
            return self.variable()
        if kind == 3:
            return self.load(self.pick(*self.arrays))
        x, y, op = self.value(depth - 1), self.value(depth - 1), self.pick(*"++-*^")
        return Code(f"({x.glsl} {op} {y.glsl})", f"(({x.python} {op} {y.python}) & {MASK})")

    def condition(self):
        x, limit, op = self.value(1), self.rng.integers(4), self.pick("<", "==", "!=", ">=")
        return Code(*(f"{text} % 4 {op} {limit}" for text in x))

    def assign(self, depth, value):
        name = self.variable().glsl
        self.line(depth, f"{name} = {name} * 3 + {value.glsl};",
                  f"{name} = ({name} * 3 + {value.python}) & {MASK}")

    def store(self, depth, array, index=None):
        place, value = self.element(array, index), self.value(1)
        self.line(depth, f"{place.glsl} = uint{array.bits}_t({value.glsl});",
                  f"{place.python} = {value.python} & {(1 << array.bits) - 1}")

    def neighbours(self, depth):
        array = self.pick(*self.arrays)
        first, mode = self.rng.integers(ROW - 3), self.rng.integers(3)
        for index in self.rng.permutation(4)[:self.rng.integers(2, 5)] + first:
            if array.writable and self.rng.integers(2) < mode:
                self.store(depth, array, both(str(index)))
            else:
                self.assign(depth, self.load(array, both(str(index))))

    def branch(self, depth):
        condition = self.condition()
        self.line(depth, f"if ({condition.glsl}) {{", f"if {condition.python}:")
        self.statements(depth + 1, self.rng.integers(3))
        in_loop = ["break", "continue"] * 2 if self.counters else []
        jump = self.pick("", "", "", "return", *in_loop)
        self.line(depth + 1, jump and jump + ";", jump or "pass")
        if self.rng.integers(3) == 0:
            self.line(depth, "} else {", "else:")
            self.statements(depth + 1, self.rng.integers(1, 3))
        self.line(depth, "}", "")

    def loop(self, depth):
        self.loops += 1
        name, hint = f"k{self.loops}", self.pick("", "", "[[unroll]] ", "[[dont_unroll]] ")
        first, end, step = self.pick(
            (0, self.rng.integers(5), 1), (0, 4, 1), (1, 8, 3), (0, "bound", 1), ("i", 64, 64),
            ("i", 70, 40), (0, f"min(i, {BOUND})", 1), *((k, 3, 1) for k in self.counters))
        self.line(depth, f"{hint}for (uint {name} = {first}; {name} < {end}; {name} += {step}) {{",
                  f"for {name} in range({first}, {end}, {step}):")
        self.counters.append(name)
        self.statements(depth + 1, self.rng.integers(1, 5))
        self.counters.pop()
        self.line(depth, "}", "")

    def statements(self, depth, count):
        for _ in range(count):
            kind, array = self.rng.integers(8 if depth < 3 else 4), self.pick(*self.arrays)
            if kind == 0 and array.writable:
                self.store(depth, array)
            elif kind < 3:
                self.assign(depth, self.value())
            else:
                (self.neighbours if kind == 3 else self.branch if kind < 6 else self.loop)(depth)


def program(rng, wave, seed):
    writer = Writer(rng)
    for k in range(VARIABLES):
        writer.line(0, f"uint v{k} = {k} * i + 1;", f"v{k} = {k} * i + 1")
    for k in range(ROW):
        for place in (f"own[{k}]", f"local[{ROW} * i + {k}]"):
            writer.line(0, f"{place} = i + {k};", f"{place} = i + {k}")
    writer.statements(0, 8)
    for k in range(VARIABLES):
        total = f"v{k} ^ own[{2 * k}] ^ local[{ROW} * i + {2 * k + 1}]"
        writer.line(0, f"result[{VARIABLES} * i + {k}] = {total};",
                    f"result[{VARIABLES} * i + {k}] = {total}")

    initial = {name: rng.integers(1 << bits, size=SIZE * ROW).astype(f"uint{bits}")
               for name, bits in dict(words=32, halves=16, bytes=8, source=32, result=32).items()}
    state = {name: array.tolist() for name, array in initial.items()}
    state |= dict(own=[0] * ROW, local=[0] * SIZE * ROW, bound=BOUND)
    exec("def main(i):\n" + "\n".join(writer.python), state)
    for i in range(SIZE):
        state["main"](i)
    arrays = {name: array if name == "source" else Buffer(array, np.array(state[name], array.dtype))
              for name, array in initial.items()}
    return kernel(f"uint own[{ROW}];\n" + "\n".join(writer.glsl), arrays, SIZE, f"""
        shared uint local[{SIZE * ROW}];
        layout(push_constant) uniform Push {{ uint bound; }};
    """, push=pack(BOUND))
