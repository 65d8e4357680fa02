"""Runs kernels on the simulator or on lavapipe, and checks their buffers against a reference.

A suite maps names to functions. Each takes a seeded random generator and the subgroup size, and
returns a Case. Every runner is held to the same reference, under the same tolerance.
"""
import fnmatch
import functools
import itertools
import json
import os
import shlex
import subprocess
import tempfile
import zlib
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

LATHE = Path(os.environ.get("LATHE", "build/lathe")).absolute()
LAVAPIPE_SUBGROUP_SIZE = 8
REGISTER_CAP = 16
SECONDS = 300
UNWRITTEN = 0xCD  # every byte of an output before the run


class Failure(Exception):
    pass


@dataclass
class Buffer:
    initial: np.ndarray
    expected: np.ndarray = None  # None: unchanged. Masked elements may hold anything.
    tolerance: object = 0  # absolute; a number, or one for each element
    rows: list = None  # what each row stands for


@dataclass
class Case:
    shader: object  # GLSL text, or the Path of a module
    buffers: dict  # by "SET:BINDING[.ELEMENT]", or by the "OFFSET" of a pushed address
    groups: tuple = (1, 1, 1)
    push: bytes = b""
    constants: dict = field(default_factory=dict)
    spills: bool = False  # whether it cannot fit under REGISTER_CAP
    beyond_lavapipe: str = ""  # why lavapipe is no witness for it


def unwritten(shape, dtype):
    return np.full(np.prod(shape) * np.dtype(dtype).itemsize, UNWRITTEN,
                   np.uint8).view(dtype).reshape(shape)


def output(expected, dtype=None, tolerance=0, rows=None):
    """A buffer that the kernel fills. `expected` may be more precise than `dtype`."""
    expected = np.asanyarray(expected)
    return Buffer(unwritten(expected.shape, dtype or expected.dtype), expected, tolerance, rows)


def pack(*numbers):
    """Push constants of 32 bits each."""
    return b"".join((np.float32(x) if isinstance(x, float) else np.int64(x).astype(np.uint32))
                    .tobytes() for x in numbers)


def call(*command):
    command = list(map(str, command))
    try:
        done = subprocess.run(command, capture_output=True, text=True, errors="replace",
                              timeout=SECONDS)
    except subprocess.TimeoutExpired:
        raise Failure(f"no end after {SECONDS} s: {shlex.join(command)}") from None
    if done.returncode:
        raise Failure(f"status {done.returncode}: {(done.stderr or done.stdout).strip()}")
    return done.stdout


def check_buffer(slot, buffer, data):
    found = np.frombuffer(data, buffer.initial.dtype).reshape(buffer.initial.shape)
    if buffer.expected is None:
        if data != buffer.initial.tobytes():
            raise Failure(f"the input {slot} has changed")
        return
    expected = np.ma.getdata(buffer.expected)
    right = (found == expected) | np.ma.getmaskarray(buffer.expected)
    if found.dtype.kind == "f":
        with np.errstate(all="ignore"):
            error = np.abs(found.astype(np.float64) - expected)
        right |= np.isfinite(expected) & (error <= buffer.tolerance)
        right |= np.isnan(found) & np.isnan(expected)
    wrong = np.argwhere(~right)
    if len(wrong):
        first = tuple(wrong[0])
        rows = [buffer.rows[row] for row in np.unique(wrong[:, 0])] if buffer.rows else []
        raise Failure(f"{len(wrong)} wrong in {slot}; at {list(first)} found {found[first]}, "
                      f"expected {expected[first]}" + "".join(f"\n    {row}" for row in rows))


class Launch:
    """A case's files in a folder, and the dispatch options that name them."""

    def __init__(self, case, folder):
        folder.mkdir(parents=True, exist_ok=True)
        self.case, self.folder, self.module = case, folder, case.shader
        if isinstance(case.shader, str):
            source, self.module = folder / "shader.comp", folder / "shader.spv"
            source.write_text(case.shader)
            call("glslangValidator", "--target-env", "vulkan1.2", source, "-o", self.module)
        (folder / "push").write_bytes(case.push)
        self.options = ["--groups", ",".join(map(str, case.groups)), "--push", folder / "push"]
        for number, value in case.constants.items():
            self.options += ["--spec", f"{number}={value}"]
        for slot, buffer in case.buffers.items():
            (folder / f"{slot}.in").write_bytes(buffer.initial.tobytes())
            self.options += ["--buffer" if ":" in slot else "--address",
                             f"{slot}={folder / slot}.in", "--output",
                             f"{slot}={folder / slot}.out"]

    def run(self, *command):
        command = [*command, *self.options]
        with open(self.folder / "commands", "a") as log:
            print(shlex.join(map(str, command)), file=log)
        printed = call(*command)
        for slot, buffer in self.case.buffers.items():
            result = self.folder / f"{slot}.out"
            check_buffer(slot, buffer, result.read_bytes())
            result.unlink()
        return printed


def simulate(launch, settings, *flags, module=None):
    return json.loads(launch.run(LATHE, "run", *settings.flags, *flags, "--stats", "-",
                                 module or launch.module))


def simulate_capped(launch, settings):
    statistics = simulate(launch, settings, "--validate", "--max-registers", REGISTER_CAP)
    if statistics["vector_registers"] > REGISTER_CAP:
        raise Failure(f"it takes {statistics['vector_registers']} registers")
    if launch.case.spills and not statistics["spills"]:
        raise Failure("nothing was spilled")


def simulate_ssa_form(launch, settings):
    """glslang keeps every variable in memory; spirv-opt gives phis and inlined calls."""
    module = launch.folder / "optimised.spv"
    call("spirv-opt", "--skip-validation", "--preserve-bindings", "--preserve-spec-constants",
         "-O", launch.module, "-o", module)
    simulate(launch, settings, "--validate", module=module)


VARIANTS = {
    "default": simulate,
    "unoptimised": lambda launch, settings: simulate(launch, settings, "-O0"),
    "validated": lambda launch, settings: simulate(launch, settings, "--validate"),
    "capped": simulate_capped,
    "ssa-form": simulate_ssa_form,
    "lavapipe": lambda launch, _: launch.run(LATHE.with_name("peer"), "run", launch.module),
}
SIMULATED = [variant for variant in VARIANTS if variant != "lavapipe"]


def add_settings(parser):
    parser.add_argument("--target", default="gfx1100")
    parser.add_argument("--wave", type=int, default=32)
    parser.add_argument("--options", type=shlex.split, default=[],
                        help="more options for lathe, as in --options='--disable combine'")
    parser.add_argument("--only", default="*", metavar="PATTERN", help="the cases to run")
    parser.add_argument("--variants", nargs="+", choices=VARIANTS)
    parser.add_argument("--keep", type=Path, metavar="FOLDER",
                        help="leave each case's shader, inputs and commands there")


def parse_settings(parser):
    settings = parser.parse_args()
    settings.flags = ["-t", settings.target, "--wave", settings.wave, *settings.options]
    return settings


def make_case(name, make, wave):
    with np.errstate(all="ignore"):
        return make(np.random.default_rng(zlib.crc32(name.encode())), wave)


def run_case(name, make, variants, settings, folder):
    """Return how many variants ran, and the failures among them."""
    launches, ran, failures = {}, 0, []
    for variant in variants:
        wave = LAVAPIPE_SUBGROUP_SIZE if variant == "lavapipe" else settings.wave
        try:
            if wave not in launches:
                launches[wave] = Launch(make_case(name, make, wave), folder / f"{name}.wave{wave}")
            if variant == "lavapipe" and launches[wave].case.beyond_lavapipe:
                print(f"{name} is not for lavapipe: {launches[wave].case.beyond_lavapipe}")
                continue
            VARIANTS[variant](launches[wave], settings)
        except Failure as failure:
            failures.append(f"{name} ({variant}): {failure}")
        ran += 1
    return ran, failures


def in_parallel(work, items):
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        yield from pool.map(work, items)


def summarise(title, results):
    """Print results of the form (runs, failures), and return whether there are some, all good."""
    total = failed = 0
    for ran, failures in results:
        total, failed = total + ran, failed + len(failures)
        for failure in failures:
            print("FAILED", failure, flush=True)
    print(f"{title}: {total - failed} passed, {failed} failed", flush=True)
    return total > 0 and not failed


def run_suite(title, suite, variants, settings):
    with tempfile.TemporaryDirectory() as temporary:
        folder = (settings.keep or Path(temporary)).absolute()
        return summarise(title, in_parallel(
            lambda name: run_case(name, suite[name], settings.variants or variants, settings,
                                  folder),
            fnmatch.filter(suite, settings.only)))


class Suite(dict):
    def case(self, **axes):
        """Add a function as a case for each combination of the values of its keyword arguments."""
        def add(function):
            for values in itertools.product(*axes.values()):
                name = "-".join([function.__name__, *map(str, values)])
                self[name] = functools.partial(function, **dict(zip(axes, values)))
            return function
        return add
