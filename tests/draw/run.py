"""Draws and samples with shaders of our own on the simulator, against references in numpy."""
import argparse
import sys

import dispatch
from draw import fragments, image_corners, images, vertices
from machines import GENERATIONS, machines_of

SUITES = {"images": images.suite | image_corners.suite, "fragments": fragments.suite,
          "vertices": vertices.suite}


def cases(names=SUITES):
    return {name: make for suite in names for name, make in SUITES[suite].items()}


def run_scenes(title, suite, variants, settings):
    """The cases for compute shaders have "-comp" in their names, and run on gfx9 too."""
    drawing, computing = dispatch.for_drawing(settings), dispatch.with_stage(settings, "compute")

    def runs(name):
        chosen = computing if "-comp" in name else drawing
        return dispatch.plan(name, variants, chosen) if chosen.machines else []

    return dispatch.run_planned(title, suite, runs, settings)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", nargs="*", help=f"of {', '.join(SUITES)}; by default all")
    dispatch.add_settings(parser)
    settings = dispatch.parse_settings(parser, GENERATIONS + machines_of("tgl"))
    variants = ["default", "unoptimised", "capped", "shaken", "ssa-form"]
    sys.exit(not run_scenes("draw", cases(settings.suites or SUITES), variants, settings))
