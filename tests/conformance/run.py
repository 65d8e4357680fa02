"""Runs the outside suites: piglit, the corpus, and lavapipe as a witness for our references."""
import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import corpus
import dispatch
import machine_code
from conformance import aco_picture, anv_picture, intel_code, kernels, shaded, textured
from conformance.piglit import translated
from conformance.witness import witnessed
from draw import run as draw
from execute.run import cases
from machines import GENERATIONS, INTEL, Machine, all_targets, machines_of
from tools import HASVK, LATHE, Failure, call

MACHINES = GENERATIONS + INTEL
HASVK_FAULT = "vs-absoluteDifference-int"  # it takes a < b from the sign of b - a, which wraps


def representatives(settings):
    """The first machine, and the first of each Intel target."""
    firsts = {each.is_amd or each.target: each for each in reversed(settings.machines)}
    return [dispatch.on(each, settings) for each in settings.machines if each in firsts.values()]


def everywhere(settings):
    """The chosen machines. By default also the relatives that have other instructions."""
    relatives = [Machine("gfx906", 64), Machine("gfx1150", 32)]
    machines = settings.machines + relatives * (settings.machines == MACHINES)
    return [dispatch.on(machine, settings) for machine in machines]


def has_64_bits(path):
    if path.suffix == ".spv":
        return shaded.has_64_bits(path)
    return re.search(r"^shader(Float|Int)64$", path.read_text(), re.MULTILINE)


def suited(inputs, machine):
    """An input's folder names its stage."""
    return [each for each in inputs if each.parent.name in machine.stages
            and not (machine.target == "hsw" and has_64_bits(each))]


def check_each(title, check, inputs, all_settings):
    """Call `check` once for each of the settings, with all the inputs that suit its machine."""
    def attempt(settings):
        some = suited(inputs, settings.machine)
        try:
            if some:
                check(some, settings)
        except Failure as failure:
            return 1, [f"{dispatch.describe(settings)}: {failure}"]
        return int(bool(some)), []

    return dispatch.summarise(f"{title}, in runs of up to {len(inputs)}",
                              dispatch.in_parallel(attempt, all_settings))


def lathe(*command):
    return lambda inputs, settings: call(LATHE, *command, "--validate",
                                         *settings.flags, *inputs)


def check_weakened(title, command, inputs, machines):
    """With each pass off in turn that does anything to the inputs."""
    def weaken(settings):
        printed = call(LATHE, *command, *settings.flags, "--stats", "-",
                       *suited(inputs, settings.machine))
        reports = [json.loads(line) for line in printed.splitlines() if line.startswith("{")]
        return [dispatch.on(settings.machine, settings, *options)
                for options in dispatch.weakenings(reports)]

    try:
        runs = sum(dispatch.in_parallel(weaken, machines), [])
    except Failure as failure:
        return dispatch.summarise(title, [(1, [str(failure)])])
    return check_each(title, lathe(*command), inputs, runs)


def scripts_of(stage, settings):
    return sorted(settings.folder.glob(f"piglit/{stage}/{settings.only}.vk_shader_test"))


def translated_scripts_of(stage, settings):
    return list(map(translated, scripts_of(stage, settings)))


def piglit(settings):
    """The first machine gets the scripts as they are."""
    machines = everywhere(settings)
    originals = {translated(script): script for script in scripts_of("*", settings)}

    def check(scripts, each):
        lathe("run")(map(originals.get, scripts) if each is machines[0] else scripts, each)

    return check_each("piglit", check, originals, machines)


def weakened_piglit(settings):
    """The compute scripts, or for a machine without that stage, the vertex ones."""
    by_stage = {}
    for each in representatives(settings):
        stage = "compute" if "compute" in each.machine.stages else "vertex"
        by_stage.setdefault(stage, []).append(each)
    return all([check_weakened(f"piglit's {stage} scripts with passes off", ["run"],
                               translated_scripts_of(stage, settings), machines)
                for stage, machines in by_stage.items()])


def corpus_modules(settings):
    return [module for module in corpus.all_modules(settings.folder / "samples")
            if module.match(f"{settings.only}.spv")]


def check_encodings(modules, settings):
    (machine_code if settings.machine.is_amd else intel_code).check_encodings(modules, settings)


def encodings(settings):
    machines = settings.machines
    if machines == MACHINES:
        own_sizes = [machines_of(target)[0] for target in all_targets()]
        machines = dict.fromkeys(machines + own_sizes)
    return check_each("corpus encodings", check_encodings, corpus_modules(settings),
                      [dispatch.on(machine, settings) for machine in machines])


def weakened_corpus(settings):
    return check_weakened("corpus with passes off", ["compile", "--emit", "none"],
                          corpus_modules(settings), representatives(settings))


def corpus_kernels(settings):
    corpus_modules(settings)
    firsts = [each.machine for each in representatives(settings)]
    plain = [("weakened" if each.machine in firsts else "validated", each)
             for each in everywhere(settings) if "compute" in each.machine.stages]
    return dispatch.run_suite("corpus kernels", kernels.suite,
                              ["capped", "unchecked", "shaken", "lavapipe"], settings,
                              [] if settings.variants else plain)


def references(settings):
    return dispatch.run_suite("our shaders on lavapipe", cases() | draw.cases(), ["lavapipe"],
                              settings)


def image_operations(settings):
    suite = {name: witnessed(make) for name, make in draw.cases(["images"]).items()}
    return draw.run_scenes("image operations against lavapipe", suite, ["validated"], settings)


def textured_shaders(settings):
    suite = {name: witnessed(make, textured.TOLERANCE, textured.biased) for name, make in
             textured.suite(corpus.all_modules(settings.folder / "samples")).items()}
    return draw.run_scenes("corpus shaders against lavapipe", suite,
                           ["default", "unoptimised", "capped"], settings)


def vertex_shaders(settings):
    """Each is drawn once by every representative, and with hasvk's code if hsw is among them."""
    suite = {name: witnessed(make, shaded.TOLERANCE) for name, make in
             shaded.suite(corpus.all_modules(settings.folder / "samples")).items()}
    machines = representatives(settings)
    runs = [("validated", each) for each in machines if "vertex" in each.machine.stages]
    runs += [("hasvk", each) for each in machines if each.target == "hsw"]
    runs = [run for run in runs if run[0] in (settings.variants or run)]
    return dispatch.run_planned("vertex shaders against lavapipe", suite, lambda _: runs, settings)


def hasvk_piglit(settings):
    def check(scripts, _):
        call(*HASVK, *(each for each in scripts if HASVK_FAULT not in each.name))

    haswell = dispatch.on(*machines_of("hsw"), settings)
    return check_each("piglit with hasvk's code", check, translated_scripts_of("vertex", settings),
                      [haswell])


def random_programs(_):
    """A sample, as a witness for their reference and for the reader that both sides share."""
    hunt = LATHE.with_name("hunt-lavapipe")
    return not subprocess.run([hunt, "--count", "300"]).returncode


PARTS = {"piglit": piglit, "weakened-piglit": weakened_piglit, "encodings": encodings,
         "weakened": weakened_corpus, "kernels": corpus_kernels, "references": references,
         "images": image_operations, "textured": textured_shaders, "aco-picture": aco_picture.run,
         "anv-picture": anv_picture.run, "random": random_programs,
         "vertex": vertex_shaders, "hasvk": hasvk_piglit, "ged": intel_code.check_random_haswell,
         "anv": lambda settings: intel_code.check_anv_dependencies(corpus_modules(settings))}


def run_part(name, settings):
    start = time.monotonic()
    passed = PARTS[name](settings)
    print(f"    {name} took {time.monotonic() - start:.0f} s", flush=True)
    return passed


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="it holds piglit/ and samples/")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    dispatch.add_settings(parser)
    settings = dispatch.parse_settings(parser, MACHINES)
    for name in (f"{suite}/{stage}" for suite in ("piglit", "samples")
                 for stage in corpus.STAGES.values()):
        if not (settings.folder / name).is_dir():
            parser.error(f"there is no folder {settings.folder / name}")
    with tempfile.TemporaryDirectory() as cache:
        # lavapipe spends nearly all its time in LLVM, much of it on the same sampling functions.
        os.environ.update(GALLIVM_PERF="nopt", MESA_SHADER_CACHE_DISABLE="false",
                          MESA_SHADER_CACHE_DIR=cache)
        sys.exit(not all([run_part(part, settings) for part in settings.parts]))
