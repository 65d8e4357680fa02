"""Runs the outside suites: piglit, the corpus, and lavapipe as a witness for our references."""
import argparse
import os
import subprocess
import sys
from pathlib import Path

import corpus
import dispatch
from conformance import kernels
from execute.run import cases
from machine_code import check_encoding


def piglit(settings):
    scripts = sorted(settings.folder.glob(f"piglit/compute/{settings.only}.vk_shader_test"))
    print("piglit: ", end="", flush=True)
    command = [dispatch.LATHE, "run", *settings.flags, "--validate", "-j", os.cpu_count(), *scripts]
    return subprocess.run(list(map(str, command))).returncode == 0


def encodings(settings):
    def check(module):
        try:
            check_encoding(module, settings)
        except dispatch.Failure as failure:
            return 1, [f"{module.stem}: {failure}"]
        return 1, []

    modules = corpus.compute_modules(settings.folder / "samples")
    return dispatch.summarise("corpus encodings", dispatch.in_parallel(
        check, [module for module in modules if module.match(f"{settings.only}.spv")]))


def corpus_kernels(settings):
    corpus.compute_modules(settings.folder / "samples")
    as_shipped = [variant for variant in dispatch.VARIANTS if variant != "ssa-form"]
    return dispatch.run_suite("corpus kernels", kernels.suite, as_shipped, settings)


def references(settings):
    return dispatch.run_suite("our kernels on lavapipe", cases(), ["lavapipe"], settings)


PARTS = {"piglit": piglit, "encodings": encodings, "kernels": corpus_kernels,
         "references": references}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="it holds piglit/ and samples/")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    dispatch.add_settings(parser)
    settings = dispatch.parse_settings(parser)
    for name in ("piglit/compute", "samples/compute"):
        if not (settings.folder / name).is_dir():
            parser.error(f"there is no folder {settings.folder / name}")
    sys.exit(not all([PARTS[part](settings) for part in settings.parts]))
