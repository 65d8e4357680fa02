"""Seeded random programs: nested branches, loops and switches, with every way out of them.

Uniform and divergent values meet in conditions, and outlive the loops that set them. A generator
gives GLSL text together with a Python function that has the same meaning for one invocation.
"""
import operator
import textwrap

import numpy as np

from dispatch import Suite, output
from execute.glsl import kernel, random_integers

suite = Suite()
SIZE, GROUPS, SLOTS = 40, 2, 8
WORD = 2 ** 32
UNIFORM, DIVERGENT, FLAGS = ["u0", "u1", "u2"], ["v0", "v1", "v2"], ["b0", "b1"]
ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul, "^": operator.xor}


def indented(text):
    return textwrap.indent(text, "    ")


class Generator:
    """Expressions give (text, function of the state). The function of a statement returns the jump
    that it takes, if any: "break", "continue" or "return"."""

    def __init__(self, rng):
        self.rng, self.counters = rng, []

    def pick(self, choices):
        return choices[self.rng.integers(len(choices))]

    def chance(self, probability):
        return self.rng.random() < probability

    def value(self, uniform, depth=2):
        if depth and self.chance(0.7):
            (left, f), (right, g) = self.value(uniform, depth - 1), self.value(uniform, depth - 1)
            symbol = self.pick(list(ARITHMETIC))
            return f"({left} {symbol} {right})", lambda s: ARITHMETIC[symbol](f(s), g(s)) % WORD
        if self.chance(0.15):
            number = int(self.rng.integers(1, 200))
            return f"{number}u", lambda s: number
        if not uniform and self.chance(0.1):
            index, f = self.small(self.chance(0.5), SLOTS)
            return f"slots[{index}]", lambda s: s["slots"][f(s)]
        name = self.pick(self.counters + UNIFORM + ([] if uniform else 2 * DIVERGENT))
        return name, lambda s: s[name]

    def small(self, uniform, limit):
        text, f = self.value(uniform, 1)
        return f"{text} % 251u % {limit}u", lambda s: f(s) % 251 % limit

    def condition(self, depth=1):
        if depth and self.chance(0.25):
            (left, f), (right, g) = self.condition(0), self.condition(0)
            symbol, function = self.pick([("&&", operator.and_), ("||", operator.or_),
                                          ("!=", operator.ne)])
            return f"({left}) {symbol} ({right})", lambda s: function(f(s), g(s))
        if self.chance(0.2):
            flag = self.pick(FLAGS)
            return self.pick([(flag, lambda s: s[flag]), (f"!{flag}", lambda s: not s[flag])])
        text, f = self.small(self.chance(0.4), 8)
        bound = int(self.rng.integers(2, 7))
        return f"{text} < {bound}u", lambda s: f(s) < bound

    def assignment(self, *_):
        if self.chance(0.15):
            flag, (text, f) = self.pick(FLAGS), self.condition()
            return f"{flag} = {text};\n", lambda s: s.update({flag: f(s)})
        name = self.pick(UNIFORM + DIVERGENT)
        text, f = self.value(name in UNIFORM)
        if self.chance(0.25):
            array, (index, g) = self.pick(["slots", "trace"]), self.small(self.chance(0.5), SLOTS)
            base = f"{SLOTS} * i + " if array == "trace" else ""
            return f"{array}[{base}{index}] = {text};\n", lambda s: s[array].__setitem__(g(s), f(s))
        return (f"{name} = 3u * {name} + {text};\n",
                lambda s: s.update({name: (3 * s[name] + f(s)) % WORD}))

    def block(self, depth, jumps, may_jump=False):
        kinds = [self.assignment] + [self.branch, self.branch, self.loop, self.switch] * (depth > 0)
        parts = [self.pick(kinds)(depth - 1, jumps) for _ in range(self.rng.integers(1, 4))]
        if may_jump and self.chance(0.4):
            jump = self.pick(jumps)
            parts.append((f"{jump};\n", lambda s: jump))
        return ("".join(text for text, _ in parts),
                lambda s: next(filter(None, (run(s) for _, run in parts)), None))

    def branch(self, depth, jumps):
        (condition, holds), (then, f) = self.condition(), self.block(depth, jumps, True)
        text = f"if ({condition}) {{\n{indented(then)}}}"
        if self.chance(0.5):
            return text + "\n", lambda s: f(s) if holds(s) else None
        otherwise, g = self.block(depth, jumps, True)
        return f"{text} else {{\n{indented(otherwise)}}}\n", lambda s: f(s) if holds(s) else g(s)

    def loop(self, depth, _):
        counter, tests_first = f"k{len(self.counters)}", self.chance(0.7)
        limit, bound = ("3u", lambda s: 3) if self.chance(0.2) else self.small(self.chance(0.5), 5)
        self.counters.append(counter)
        body, f = self.block(depth, ["break"] * 3 + ["continue"] * 3 + ["return"])
        self.counters.pop()

        def run(s):
            s[counter] = 0
            while s[counter] < bound(s) or not (tests_first or s[counter]):
                jump = f(s)
                if jump in ("break", "return"):
                    return jump if jump == "return" else None
                s[counter] += 1

        if tests_first:
            return (f"for (uint {counter} = 0; {counter} < {limit}; {counter}++) {{\n"
                    f"{indented(body)}}}\n"), run
        return (f"{{\n    uint {counter} = 0;\n    do {{\n{indented(indented(body))}"
                f"    }} while (++{counter} < {limit});\n}}\n"), run

    def switch(self, depth, jumps):
        selector, f = self.small(self.chance(0.4), 5)
        labels = [self.pick([0, 1, 2, 3, "default"]) for _ in range(4)]
        arms = {label: (*self.block(max(depth - 1, 0), jumps + ["break"]), self.chance(0.6))
                for label in labels}

        def run(s):
            labels, chosen = list(arms), f(s) if f(s) in arms else "default"
            for label in labels[labels.index(chosen):] if chosen in arms else ():
                _, body, breaks = arms[label]
                jump = body(s)
                if jump or breaks:
                    return None if jump == "break" else jump

        text = "".join((f"case {label}u:\n" if label != "default" else "default:\n")
                       + indented(body + "break;\n" * breaks)
                       for label, (body, _, breaks) in arms.items())
        return f"switch ({selector}) {{\n{text}}}\n", run


@suite.case(seed=range(40))
def program(rng, wave, seed):
    generator = Generator(rng)
    functions = [generator.block(3, ["return"]) for _ in range(3)]
    count = SIZE * GROUPS
    uniform = random_integers(rng, np.uint32, (GROUPS, 3))
    divergent = random_integers(rng, np.uint32, (count, 3))
    results, traces = [], []
    for i in range(count):
        state = dict(zip(UNIFORM + DIVERGENT, map(int, [*uniform[i // SIZE], *divergent[i]])),
                     b0=False, b1=True, slots=list(range(SLOTS)), trace=[0] * SLOTS)
        for _, run in functions:
            run(state)
        results.append([state[name] for name in UNIFORM + DIVERGENT + FLAGS] + state["slots"])
        traces.append(state["trace"])

    kept = UNIFORM + DIVERGENT + [f"uint({flag})" for flag in FLAGS]
    kept += [f"slots[{k}]" for k in range(SLOTS)]
    declarations = (f"uint {', '.join(UNIFORM + DIVERGENT)};\nbool b0 = false, b1 = true;\n"
                    f"uint slots[{SLOTS}] = {{{', '.join(map(str, range(SLOTS)))}}};\n")
    declarations += "".join(f"void part{k}(uint i)\n{{\n{indented(text)}}}\n"
                            for k, (text, _) in enumerate(functions))
    body = "".join(f"u{k} = uniforms[3 * gl_WorkGroupID.x + {k}];\n"
                   f"v{k} = divergents[3 * i + {k}];\n" for k in range(3))
    body += "".join(f"part{k}(i);\n" for k in range(len(functions)))
    body += "".join(f"result[{len(kept)} * i + {k}] = {text};\n" for k, text in enumerate(kept))
    trace = output(np.array(traces, np.uint32))
    trace.initial[:] = 0
    return kernel(body, dict(uniforms=uniform, divergents=divergent, trace=trace,
                             result=output(np.array(results, np.uint32))),
                  SIZE, declarations, groups=(GROUPS, 1, 1))
