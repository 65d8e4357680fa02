"""Seeded random fragment shaders that mix branches, loops, discards, derivatives and writes.

Each is drawn as a rectangle whose edges and diagonal cut through quads. The expected results come
from a model in which all pixels of the grid run, and uncovered and discarded ones are helpers.
"""
import argparse
import random
import tempfile
from pathlib import Path

import numpy as np

from tools import LATHE, call

WIDTH, HEIGHT, VARIABLES = 12, 8, 4
Y, X = np.mgrid[:HEIGHT, :WIDTH].astype(np.uint32)
COVERED = (X >= 1) & (X < WIDTH - 1) & (Y >= 1) & (Y < HEIGHT - 1)
SETTINGS = [["-t", "gfx1030"], ["-t", "gfx1100"], ["-t", "gfx1200"], ["-t", "gfx1150", "-O0"],
            ["-t", "gfx1100", "--wave", "64"], ["-t", "gfx1030", "--wave", "64", "-O0"],
            ["-t", "gfx1200", "--wave", "64", "--max-registers", "16"],
            ["-t", "tgl"], ["-t", "tgl", "--simd", "8", "-O0"],
            ["-t", "tgl", "--simd", "32", "--max-registers", "16"]]

SCRIPT = """[require]
vulkan 1.2
fbsize {width} {height}
fragmentStoresAndAtomics

[vertex shader]
#version 450
layout(location = 0) in vec4 position;
layout(location = 0) out vec2 place;
layout(location = 1) out uint seven;
void main() {{
    gl_Position = position;
    place = (position.xy + 1) * vec2({width}, {height}) / 2;
    seven = 7;
}}

[fragment shader]
#version 450
#extension GL_EXT_demote_to_helper_invocation : require
layout(location = 0) in vec2 place;
layout(location = 1) flat in uint seven;
layout(location = 0) out vec4 colour;
layout(binding = 0) buffer Sums {{ uint total, sums[]; }};
layout(push_constant) uniform Push {{ uint three; }};
void main() {{
    uint x = uint(gl_FragCoord.x), y = uint(gl_FragCoord.y), pixel = x + {width} * y;
    uint v0 = x, v1 = y, v2 = x * y, v3 = 5;
{body}
    colour = vec4(uvec4(v0, v1, v2, v3) & 15) / 15;
}}

[test]
push uint 0 3
ssbo 0 {size}
clear color 0.5 0.5 0.5 0.5
clear
draw rect {left} {top} {across} {down}
probe ssbo uint 0 0 == {sums}
{probes}
"""


def difference(values, axis, fine):
    """Each quad's right pixels minus its left ones, or its lower minus its upper ones."""
    x, y = (X, Y) if fine else (X & ~np.uint32(1), Y & ~np.uint32(1))
    low, high = (values[y, x - x % 2], values[y, x | 1]) if axis == "x" else (
        values[y - y % 2, x], values[y | 1, x])
    return np.abs(high.astype(np.int64) - low).astype(np.uint32)


class Model:
    def __init__(self):
        self.values = [X, Y, X * Y, np.full_like(X, 5)]
        self.before = self.values  # as they were before the outermost construct
        self.live = COVERED.copy()
        self.sums, self.total = np.zeros_like(X), 0


class Generator:
    """Each method gives GLSL, and a function that does the same to a model under a mask."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.names = 0
        self.outermost = None

    def operand(self):
        number = self.random.randrange(VARIABLES)
        return self.random.choice([(f"v{number}", lambda m: m.values[number])] * 4 + [
            ("uint(place.x)", lambda m: X), ("uint(place.y)", lambda m: Y),
            ("seven", lambda m: X * 0 + 7), ("three", lambda m: X * 0 + 3)])

    def derivative(self):
        number, axis = self.random.randrange(VARIABLES), self.random.choice("xy")
        kind, nested = self.random.choice(["Fine", "Coarse"]), self.outermost
        name = f"before{nested}_{number}" if nested else f"v{number}"
        return (f"uint(abs(dFd{axis}{kind}(float({name} & 255))))", lambda m: difference(
            (m.before if nested else m.values)[number] & 255, axis, kind == "Fine"))

    def value(self):
        (a, first), factor = self.operand(), self.random.randrange(1, 9)
        b, second = self.derivative() if self.random.random() < 0.3 else self.operand()
        return f"({a} * {factor} + {b})", lambda m: first(m) * np.uint32(factor) + second(m)

    def condition(self, modulus):
        text, value = self.operand() if self.random.random() < 0.4 else self.value()
        rest = self.random.randrange(modulus)
        return f"{text} % {modulus} == {rest}", lambda m: value(m) % modulus == rest

    def assignment(self):
        number, (text, value) = self.random.randrange(VARIABLES), self.value()

        def run(m, mask):
            m.values = [np.where(mask, value(m), old) if i == number else old
                        for i, old in enumerate(m.values)]
        return f"v{number} = {text};", run

    def write(self):
        text, value = self.value()

        def store(m, mask):
            m.sums = np.where(mask & m.live, m.sums + value(m), m.sums)

        def count(m, mask):
            m.total += int(value(m)[mask & m.live].sum())
        return self.random.choice([(f"sums[pixel] += {text};", store),
                                   (f"atomicAdd(total, {text});", count)])

    def discard(self, in_loop):
        text, condition = self.condition(7)

        def run(m, mask):
            m.live = m.live & ~(mask & condition(m))
        word = "demote" if in_loop else self.random.choice(["demote", "discard"])
        return f"if ({text}) {word};", run

    def branch(self, depth, in_loop):
        text, condition = self.condition(2)
        (first, then), (second, otherwise) = (self.block(depth + 1, in_loop) for _ in range(2))

        def run(m, mask):
            taken = condition(m)
            then(m, mask & taken)
            otherwise(m, mask & ~taken)
        return f"if ({text}) {{\n{first}\n}} else {{\n{second}\n}}", run

    def loop(self, depth, _):
        (text, limit), (inner, body) = self.operand(), self.block(depth + 1, True)

        def run(m, mask):
            trips = limit(m) & 3
            for trip in range(3):
                body(m, mask & (trip < trips))
        return f"for (uint n = {text} & 3; n > 0; n--) {{\n{inner}\n}}", run

    def construct(self, depth, in_loop):
        make = self.random.choice([self.branch, self.branch, self.loop])
        if depth:
            return make(depth, in_loop)
        self.outermost = self.names = self.names + 1
        copies = ", ".join(f"before{self.names}_{i} = v{i}" for i in range(VARIABLES))
        text, inner = make(depth, in_loop)
        self.outermost = None

        def run(m, mask):
            m.before = m.values
            inner(m, mask)
        return f"uint {copies};\n{text}", run

    def block(self, depth, in_loop):
        makers = [self.assignment] * 4 + [self.write] * 2 + [lambda: self.discard(in_loop)]
        makers += [lambda: self.construct(depth, in_loop)] * (3 - depth)
        count = self.random.randrange(1, 4) if depth else self.random.randrange(2, 9)
        statements = [self.random.choice(makers)() for _ in range(count)]

        def run(m, mask):
            for _, statement in statements:
                statement(m, mask)
        return "\n".join(text for text, _ in statements), run


def script(seed):
    body, run = Generator(seed).block(0, False)
    model = Model()
    run(model, np.ones_like(COVERED))
    colours = np.where(model.live, (np.array(model.values) & 15) / 15, 0.5)
    probes = [f"probe rgba {x} {y} " + " ".join(f"{part:.4f}" for part in colours[:, y, x])
              for y in range(HEIGHT) for x in range(WIDTH)]
    return SCRIPT.format(
        width=WIDTH, height=HEIGHT, body=body, size=4 + 4 * X.size, left=2 / WIDTH - 1,
        top=2 / HEIGHT - 1, across=2 - 4 / WIDTH, down=2 - 4 / HEIGHT, probes="\n".join(probes),
        sums=" ".join(map(str, [model.total % 2**32, *model.sums.flat])))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--programs", type=int, default=40)
    parser.add_argument("--keep", type=Path, help="a folder for the scripts")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        files = [Path(options.keep or temporary, f"{seed}.vk_shader_test")
                 for seed in range(options.programs)]
        for seed, file in enumerate(files):
            file.write_text(script(seed))
        for flags in SETTINGS:
            print(*flags, call(LATHE, "run", *flags, "--validate", *files), end="")


if __name__ == "__main__":
    main()
