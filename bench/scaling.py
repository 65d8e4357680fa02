#!/usr/bin/env python3
"""Show that time and memory grow no faster than the shader, or that a stated limit refuses it.

Compiles shaders of several shapes at 1, 10 and 100 times the size of the corpus's largest module,
under caps on memory and time. Prints a Markdown table of the cost of each SPIR-V instruction.
Work is counted in the host's instructions, by Valgrind, so a busy machine does not change it.
The program is $LATHE, or build/lathe.
"""
import argparse
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from programs import LATHE, run

LARGEST = 13611  # SPIR-V instructions in the corpus's largest module
ALLOWED_GROWTH = 1.5
CAP_BYTES, CAP_SECONDS = 3 << 30, 300
NEST_DEPTH = 300  # of loops, near the limit

HEADER = """OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main" %index %buffer
OpExecutionMode %main LocalSize 64 1 1
OpDecorate %index BuiltIn LocalInvocationIndex
OpDecorate %Words ArrayStride 4
OpDecorate %Buffer Block
OpMemberDecorate %Buffer 0 Offset 0
OpDecorate %buffer DescriptorSet 0
OpDecorate %buffer Binding 0
%void = OpTypeVoid
%bool = OpTypeBool
%uint = OpTypeInt 32 0
%zero = OpConstant %uint 0
%Words = OpTypeRuntimeArray %uint
%Buffer = OpTypeStruct %Words
%Main = OpTypeFunction %void
%BufferPointer = OpTypePointer StorageBuffer %Buffer
%WordPointer = OpTypePointer StorageBuffer %uint
%InputPointer = OpTypePointer Input %uint
%index = OpVariable %InputPointer Input
%buffer = OpVariable %BufferPointer StorageBuffer
%main = OpFunction %void None %Main
%entry = OpLabel
%x = OpLoad %uint %index
"""


class Shader:
    """SPIR-V assembly that keeps mixing one value, so that nothing folds away."""

    def __init__(self) -> None:
        self.lines: list[str] = []
        self.value, self.block, self.names = "%x", "%entry", 0

    def name(self) -> str:
        self.names += 1
        return f"%v{self.names}"

    def define(self, operation: str) -> str:
        name = self.name()
        self.lines.append(f"{name} = {operation}")
        return name

    def start(self, block: str) -> None:
        self.lines.append(f"{block} = OpLabel")
        self.block = block

    def word(self) -> str:
        return self.define(f"OpAccessChain %WordPointer %buffer %zero {self.value}")

    def mix(self, other: str) -> None:
        self.value = self.define(f"OpBitwiseXor %uint {self.value} {other}")
        self.value = self.define(f"OpIAdd %uint {self.value} %x")

    def load(self) -> str:
        loaded = self.define(f"OpLoad %uint {self.word()}")
        self.mix(loaded)
        return loaded

    def store(self) -> None:
        self.lines.append(f"OpStore {self.word()} %x")

    def open_if(self) -> Callable[[], None]:
        """Returns what closes it."""
        before, source, arm, merge = self.value, self.block, self.name(), self.name()
        condition = self.define(f"OpULessThan %bool %x {before}")
        self.lines += [f"OpSelectionMerge {merge} None",
                       f"OpBranchConditional {condition} {arm} {merge}"]
        self.start(arm)
        self.load()
        self.store()

        def close() -> None:
            last = self.block
            self.lines.append(f"OpBranch {merge}")
            self.start(merge)
            self.value = self.define(f"OpPhi %uint {before} {source} {self.value} {last}")
        return close

    def open_loop(self) -> Callable[[], None]:
        """Returns what closes it."""
        header, body, latch, merge, again = (self.name() for _ in range(5))
        source = self.block
        self.lines.append(f"OpBranch {header}")
        self.start(header)
        carried = self.value = self.define(f"OpPhi %uint {self.value} {source} {again} {latch}")
        condition = self.define(f"OpULessThan %bool %x {carried}")
        self.lines += [f"OpLoopMerge {merge} {latch} None",
                       f"OpBranchConditional {condition} {body} {merge}"]
        self.start(body)
        self.load()

        def close() -> None:
            self.lines.append(f"OpBranch {latch}")
            self.start(latch)
            self.lines += [f"{again} = OpIAdd %uint {self.value} {carried}", f"OpBranch {header}"]
            self.start(merge)
            self.value = carried
        return close


def straight_line(shader: Shader, size: int) -> None:
    while len(shader.lines) < size:
        shader.mix(shader.define(f"OpIMul %uint {shader.load()} {shader.value}"))
        shader.store()


def many_blocks(shader: Shader, size: int) -> None:
    while len(shader.lines) < size:
        shader.open_if()()
        shader.open_loop()()


def deep_nesting(shader: Shader, size: int) -> None:
    for close in reversed([shader.open_if() for _ in range(size // 14 + 1)]):
        close()


def many_nests(shader: Shader, size: int) -> None:
    while len(shader.lines) < size:
        for close in reversed([shader.open_loop() for _ in range(NEST_DEPTH)]):
            close()


def many_live_values(shader: Shader, size: int) -> None:
    for value in reversed([shader.load() for _ in range(size // 6)]):
        shader.mix(value)


def live_across_blocks(shader: Shader, size: int) -> None:
    values = [shader.load() for _ in range(size // 12)]
    many_blocks(shader, size - 2 * len(values))
    for value in values:
        shader.mix(value)


SHAPES = {shape.__name__.replace("_", "-"): shape for shape in (
    straight_line, many_blocks, deep_nesting, many_nests, many_live_values, live_across_blocks)}


def write_module(path: Path, shape: str, size: int) -> int:
    """Returns the number of instructions."""
    shader = Shader()
    shader.load()
    SHAPES[shape](shader, size)
    shader.store()
    text = HEADER + "\n".join(shader.lines) + "\nOpReturn\nOpFunctionEnd\n"
    subprocess.run(["spirv-as", "--target-env", "vulkan1.2", "-o", path, "-"], input=text,
                   text=True, check=True)
    return text.count("\n")


class Cost(NamedTuple):
    work: float
    memory: float
    refusal: str


def measure(target: str, path: Path) -> Cost:
    command = [LATHE, "compile", "-t", target, "--emit", "none", path]
    done = run("prlimit", f"--as={CAP_BYTES}", f"--cpu={CAP_SECONDS}",
               "time", "--quiet", "--format=%M", *command, check=False)
    *refusal, kibibytes = done.stderr.splitlines()
    if done.returncode not in (0, 1) or "out of memory" in done.stderr:
        sys.exit(f"{path.stem} ran into a cap: {done.stderr}")
    report = run("valgrind", "--tool=cachegrind", "--cache-sim=no",
                 f"--cachegrind-out-file={path}.counts", *command, check=False).stderr
    work = int(re.findall(r"I +refs: +([\d,]+)", report)[0].replace(",", ""))
    return Cost(work, 1024 * int(kibibytes), "".join(refusal).partition("error: ")[2])


def run_shape(target: str, shape: str, sizes: list[int], folder: Path) -> bool:
    """Prints its row, and returns whether it scales."""
    path = folder / f"{shape}.spv"
    write_module(path, "straight-line", 0)
    empty = measure(target, path)
    costs = []
    for size in sizes:
        count = write_module(path, shape, size)
        cost = measure(target, path)
        costs.append(Cost((cost.work - empty.work) / count, (cost.memory - empty.memory) / count,
                          cost.refusal.partition(" (")[0]))
    cells = [f"{cost.work:,.0f}; " + (f"refused: {cost.refusal}" if cost.refusal
                                      else f"{cost.memory:,.0f} bytes") for cost in costs]
    print(f"| `{shape}` | {' | '.join(cells)} |", flush=True)
    first = costs[0]
    return not first.refusal and all(
        cost.refusal or max(cost.work / first.work, cost.memory / first.memory) <= ALLOWED_GROWTH
        for cost in costs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("target")
    parser.add_argument("--shapes", nargs="+", choices=SHAPES, default=list(SHAPES))
    parser.add_argument("--scales", nargs="+", type=int, default=[1, 10, 100])
    options = parser.parse_args()
    print("| Shape |", *(f"{scale}x |" for scale in options.scales))
    print("|---" * (1 + len(options.scales)) + "|")
    sizes = [LARGEST * scale for scale in options.scales]
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(os.cpu_count()) as pool:
        scales = pool.map(lambda shape: run_shape(options.target, shape, sizes, Path(folder)),
                          options.shapes)
        failed = [shape for shape, does in zip(options.shapes, scales) if not does]
    sys.exit(f"past {ALLOWED_GROWTH} times the cost: {', '.join(failed)}" if failed else 0)


if __name__ == "__main__":
    main()
