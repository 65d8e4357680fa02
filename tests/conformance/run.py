"""Runs the outside suites: piglit, the corpus, and lavapipe as a witness for our references."""
import argparse
import sys
from pathlib import Path

import corpus
import dispatch
from conformance import aco_picture, kernels, textured
from conformance.witness import witnessed
from draw import run as draw
from execute.run import cases
from machine_code import check_encodings


def weakened(settings):
    """On the first machine: unoptimised, and with each pass off in turn."""
    return [dispatch.on(settings.machine, settings, *options) for options in
            [["-O0"]] + [["--disable", name] for name in dispatch.pass_names()]]


def everywhere(settings):
    """The chosen machines. By default also the relatives that have other instructions."""
    relatives = [dispatch.Machine("gfx906", 64), dispatch.Machine("gfx1150", 32)]
    machines = settings.machines + relatives * (settings.machines == dispatch.GENERATIONS)
    return [dispatch.on(machine, settings) for machine in machines]


def check_each(title, check, inputs, all_settings):
    """Call `check` once for each of the settings, with all the inputs that its machine has stages
    for. An input's folder names its stage."""
    def attempt(settings):
        draws = settings.machine.generation > 9
        some = [each for each in inputs if draws or each.parent.name == "compute"]
        try:
            if some:
                check(some, settings)
        except dispatch.Failure as failure:
            return 1, [f"{dispatch.describe(settings)}: {failure}"]
        return int(bool(some)), []

    return dispatch.summarise(f"{title}, in runs of up to {len(inputs)}",
                              dispatch.in_parallel(attempt, all_settings))


def lathe(*command):
    return lambda inputs, settings: dispatch.call(dispatch.LATHE, *command, "--validate",
                                                  *settings.flags, *inputs)


def piglit(settings):
    scripts = sorted(settings.folder.glob(f"piglit/*/{settings.only}.vk_shader_test"))
    return check_each("piglit", lathe("run"), scripts, everywhere(settings))


def weakened_piglit(settings):
    scripts = sorted(settings.folder.glob(f"piglit/compute/{settings.only}.vk_shader_test"))
    return check_each("piglit with passes off", lathe("run"), scripts, weakened(settings))


def corpus_modules(settings):
    return [module for module in corpus.all_modules(settings.folder / "samples")
            if module.match(f"{settings.only}.spv")]


def encodings(settings):
    machines = settings.machines
    if machines == dispatch.GENERATIONS:
        own_sizes = [dispatch.machines_of(target)[0] for target in dispatch.all_targets()]
        machines = dict.fromkeys(machines + own_sizes)
    return check_each("corpus encodings", check_encodings, corpus_modules(settings),
                      [dispatch.on(machine, settings) for machine in machines])


def weakened_corpus(settings):
    return check_each("corpus with passes off", lathe("compile", "--emit", "none"),
                      corpus_modules(settings), weakened(settings))


def corpus_kernels(settings):
    corpus_modules(settings)
    plain = [("validated", each) for each in everywhere(settings) + weakened(settings)]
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


PARTS = {"piglit": piglit, "weakened-piglit": weakened_piglit, "encodings": encodings,
         "weakened": weakened_corpus, "kernels": corpus_kernels, "references": references,
         "images": image_operations, "textured": textured_shaders, "aco-picture": aco_picture.run}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="it holds piglit/ and samples/")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    dispatch.add_settings(parser)
    settings = dispatch.parse_settings(parser)
    for name in (f"{suite}/{stage}" for suite in ("piglit", "samples")
                 for stage in corpus.STAGES.values()):
        if not (settings.folder / name).is_dir():
            parser.error(f"there is no folder {settings.folder / name}")
    sys.exit(not all([PARTS[part](settings) for part in settings.parts]))
