"""Runs kernels on the simulator or on lavapipe, and checks their buffers against a reference.

A suite maps names to functions. Each takes a seeded random generator and the subgroup size, and
returns a Case. Every runner is held to the same reference, under the same tolerance.
"""
import argparse
import fnmatch
import functools
import itertools
import json
import os
import random
import shlex
import sys
import tempfile
import zlib
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np

from machines import GENERATIONS, Machine, all_targets, machines_of
from tools import HASVK, LATHE, PEER, Failure, call, compile_glsl, in_ssa_form

LAVAPIPE_SUBGROUP_SIZE = 8
REGISTER_CAP = 16
UNWRITTEN = 0xCD  # every byte of an output before the run


class NoWitness(Exception):
    """Lavapipe cannot run a case, or may rightly give other results."""


class Unsuited(Exception):
    """A kernel cannot work in subgroups of some size."""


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
    overruns: bool = False  # whether it relies on bounds checks
    inspect: object = None  # called with the Compiled code, in the variant "inspected"
    options: tuple = ()  # for lathe
    beyond_lavapipe: str = ""  # why lavapipe is no witness for it
    refused_on_intel: str = ""  # what the refusal names, if the hardware lacks something
    refused_on_haswell: str = ""
    register_cap = REGISTER_CAP

    def launch(self, folder, others):
        return Launch(self, folder, others)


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


def check_buffer(slot, buffer, data):
    found = np.frombuffer(data, buffer.initial.dtype).reshape(buffer.initial.shape)
    if buffer.expected is None:
        if data != buffer.initial.tobytes():
            raise Failure(f"the input {slot} has changed")
        return
    expected = np.ma.getdata(buffer.expected)
    right = (found == expected) | np.ma.getmaskarray(buffer.expected)
    if found.dtype.kind == "f" or np.any(buffer.tolerance):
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

    def __init__(self, case, folder, others=()):
        """It shares the module of any of the `others` that has the same source."""
        folder.mkdir(parents=True, exist_ok=True)
        self.case, self.folder = case, folder
        shared = (other.module for other in others if other.case.shader == case.shader)
        self.module = compile_glsl(next(shared, case.shader), folder / "shader.comp")
        (folder / "push").write_bytes(case.push)
        self.options = ["--groups", ",".join(map(str, case.groups)), "--push", folder / "push"]
        for number, value in case.constants.items():
            self.options += ["--spec", f"{number}={value}"]
        for slot, buffer in case.buffers.items():
            (folder / f"{slot}.in").write_bytes(buffer.initial.tobytes())
            self.options += ["--buffer" if ":" in slot else "--address",
                             f"{slot}={folder / slot}.in", "--output",
                             f"{slot}={folder / slot}.out"]

    def ssa_form(self):
        return in_ssa_form(self.module)

    def execute(self, *command):
        """Return what the command printed, and the bytes of each buffer afterwards."""
        command = [*command, *self.options]
        with open(self.folder / "commands", "a") as log:
            print(shlex.join(map(str, command)), file=log)
        printed = call(*command)
        results = {}
        for slot in self.case.buffers:
            result = self.folder / f"{slot}.out"
            results[slot] = result.read_bytes()
            result.unlink()
        return printed, results

    def run(self, *command):
        printed, results = self.execute(*command)
        for slot, buffer in self.case.buffers.items():
            check_buffer(slot, buffer, results[slot])
        return printed


def simulate(launch, settings, *flags, module=None):
    printed = launch.run(LATHE, "run", *settings.flags, *launch.case.options, *flags,
                         "--stats", "-", module or launch.module)
    return json.loads(printed.splitlines()[0])


def simulate_capped(launch, settings):
    cap = launch.case.register_cap
    statistics = simulate(launch, settings, "--validate", "--max-registers", cap)
    shaders = statistics.get("shaders", [statistics])
    registers = max(shader["vector_registers"] for shader in shaders)
    if settings.target == "hsw":  # a stage gets 8 more than the hardware fills, in pairs
        cap = max(cap, launch.case.attribute_count() // 2 * 2 + 2 + 8)
    if registers > cap:
        raise Failure(f"it takes {registers} registers")
    if launch.case.spills and not any(shader["spills"] for shader in shaders):
        raise Failure("nothing was spilled")


def simulate_unchecked(launch, settings):
    simulate(launch, settings, "--validate", *["--no-bounds-checks"] * (not launch.case.overruns))


@functools.cache
def pass_names():
    statistics = call(LATHE, "compile", "-t", GENERATIONS[0].target, "--emit", "none", "--stats",
                      "-", Path(__file__).parents[1] / "examples/mandelbrot.comp")
    return [name for name in json.loads(statistics)["passes"] if "." not in name]


def simulate_shaken(launch, settings):
    """With a seeded choice of passes off, and of a low cap on registers."""
    rng = random.Random(f"{launch.folder.name} {settings.machine}")
    flags = ["--disable", ",".join(rng.sample(pass_names(), rng.randint(1, 5))),
             "--max-registers", rng.choice([16, 17, 20, 24, 32])]
    try:
        simulate(launch, settings, "--validate", *flags)
    except Failure as failure:
        raise Failure(f"with {' '.join(map(str, flags))}: {failure}") from None


def weakenings(reports):
    """Options for no optimisation, and for each pass that these statistics show at work."""
    shaders = [shader for each in reports for shader in each.get("shaders", [each])]
    names = {name for shader in shaders for name, count in shader["passes"].items()
             if count and "." not in name}
    return [["-O0"]] + [["--disable", name] for name in sorted(names)]


def simulate_weakened(launch, settings):
    for flags in weakenings([simulate(launch, settings, "--validate")]):
        try:
            simulate(launch, settings, "--validate", *flags)
        except Failure as failure:
            raise Failure(f"with {' '.join(flags)}: {failure}") from None


class Compiled(NamedTuple):
    machine: Machine
    statistics: dict
    assembly: str

    def expect(self, holds, what):
        if not holds:
            raise Failure(f"expected {what}")


def simulate_inspected(launch, settings):
    statistics = simulate(launch, settings, "--validate")
    launch.case.inspect(Compiled(settings.machine, statistics, call(
        LATHE, "compile", *settings.flags, *launch.case.options, "--emit", "asm", launch.module)))


VARIANTS = {
    "default": simulate,
    "unoptimised": lambda launch, settings: simulate(launch, settings, "-O0"),
    "unchecked": simulate_unchecked,
    "shaken": simulate_shaken,
    "weakened": simulate_weakened,
    "inspected": simulate_inspected,
    "validated": lambda launch, settings: simulate(launch, settings, "--validate"),
    "capped": simulate_capped,
    "ssa-form": lambda launch, settings: simulate(launch, settings, "--validate",
                                                  module=launch.ssa_form()),
    "lavapipe": lambda launch, _: launch.run(PEER, "run", launch.module),
    "hasvk": lambda launch, _: launch.run(*HASVK, launch.module),
}
SIMULATED = [variant for variant in VARIANTS
             if variant not in ("weakened", "inspected", "lavapipe", "hasvk")]


def add_settings(parser):
    parser.add_argument("--target", help="one, or `all`; by default one of each generation")
    parser.add_argument("--wave", type=int, choices=(8, 16, 32, 64),
                        help="by default one target's own, and all of several targets")
    parser.add_argument("--crossed", action="store_true",
                        help="run every variant on every machine, instead of taking turns")
    parser.add_argument("--options", type=shlex.split, default=[],
                        help="more options for lathe, as in --options='--disable combine'")
    parser.add_argument("--only", default="*", metavar="PATTERN", help="the cases to run")
    parser.add_argument("--variants", nargs="+", choices=VARIANTS)
    parser.add_argument("--keep", type=Path, metavar="FOLDER",
                        help="leave each case's shader, inputs and commands there")


def with_stage(settings, stage):
    """Without the machines that lack it."""
    machines = [machine for machine in settings.machines if stage in machine.stages]
    return argparse.Namespace(**vars(settings) | dict(machines=machines))


def for_drawing(settings):
    """Haswell draws too, with tgl's fragment stage."""
    return with_stage(settings, "vertex")


def on(machine, settings, *options):
    """The settings for runs on one machine."""
    options = [*settings.options, *options]
    return argparse.Namespace(**vars(settings) | machine._asdict() | dict(
        machine=machine, options=options,
        flags=[*machine.flags, *options]))


def parse_settings(parser, default=GENERATIONS):
    """They list the chosen `machines`, and are set for the first."""
    settings = parser.parse_args()
    is_one = settings.target not in (None, "all")
    machines = (machines_of(settings.target) if is_one
                else machines_of(*all_targets()) if settings.target else default)
    machines = [machine for machine in machines if settings.wave in (None, machine.wave)]
    if not machines:
        parser.error(f"{settings.target} has no wave{settings.wave}")
    settings.machines = machines[:1] if is_one else machines
    return on(machines[0], settings)


def make_case(name, make, wave):
    with np.errstate(all="ignore"):
        return make(np.random.default_rng(zlib.crc32(name.encode())), wave)


def plan(name, variants, settings):
    """Pairs of a variant and its settings. Every machine and every variant has a turn; which of
    them meet changes from case to case."""
    machines = [on(machine, settings) for machine in settings.machines]
    variants = settings.variants or variants
    simulated = [variant for variant in variants if variant != "lavapipe"]
    runs = [("lavapipe", settings)] * ("lavapipe" in variants)
    if settings.crossed or not simulated or not machines:
        return runs + list(itertools.product(simulated, machines))
    start = zlib.crc32(name.encode())
    return runs + [(simulated[(start + turn) % len(simulated)], machines[turn % len(machines)])
                   for turn in range(max(len(simulated), len(machines)))]


def run_variant(variant, launch, settings):
    cause = launch.case.refused_on_intel
    if settings.target == "hsw":
        cause = cause or launch.case.refused_on_haswell
    if not cause or variant == "lavapipe" or settings.machine.is_amd:
        return VARIANTS[variant](launch, settings)
    try:
        VARIANTS[variant](launch, settings)
    except Failure as failure:
        if cause in str(failure):
            return None
        raise
    raise Failure(f"it is not refused for its {cause}")


def run_case(name, make, runs, folder):
    """Return how many of the runs were made, and the failures among them."""
    launches, ran, failures, remarks = {}, 0, [], set()
    for variant, settings in runs:
        wave = LAVAPIPE_SUBGROUP_SIZE if variant == "lavapipe" else settings.wave
        try:
            if wave not in launches:
                launches[wave] = make_case(name, make, wave).launch(folder / f"{name}.wave{wave}",
                                                                    launches.values())
            if variant == "lavapipe" and launches[wave].case.beyond_lavapipe:
                raise NoWitness(launches[wave].case.beyond_lavapipe)
            run_variant(variant, launches[wave], settings)
        except NoWitness as reason:
            remarks.add(f"{name} is not for lavapipe: {reason}\n")
            continue
        except Unsuited as reason:
            remarks.add(f"{name} is not for subgroups of {wave}: {reason}\n")
            continue
        except Failure as failure:
            how = variant if variant == "lavapipe" else f"{variant}, {describe(settings)}"
            failures.append(f"{name} ({how}): {failure}")
        ran += 1
    print(*remarks, sep="", end="")
    return ran, failures


def describe(settings):
    return " ".join([str(settings.machine), *settings.options])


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


def run_planned(title, suite, runs_of, settings):
    with tempfile.TemporaryDirectory() as temporary:
        folder = (settings.keep or Path(temporary)).absolute()
        return summarise(title, in_parallel(
            lambda name: run_case(name, suite[name], runs_of(name), folder),
            fnmatch.filter(suite, settings.only)))


def run_suite(title, suite, variants, settings, more_runs=()):
    computing = with_stage(settings, "compute")
    return run_planned(title, suite, lambda name: [*plan(name, variants, computing), *more_runs],
                       settings)


def main(title, suite, variants, description, machines=GENERATIONS):
    """The whole of a test script that has no options of its own."""
    parser = argparse.ArgumentParser(description=description)
    add_settings(parser)
    sys.exit(not run_suite(title, suite, variants, parse_settings(parser, machines)))


class Suite(dict):
    def case(self, **axes):
        """Add a function as a case for each combination of the values of its keyword arguments."""
        def add(function):
            for values in itertools.product(*axes.values()):
                name = "-".join([function.__name__, *map(str, values)])
                self[name] = functools.partial(function, **dict(zip(axes, values)))
            return function
        return add
