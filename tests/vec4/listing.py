"""Vertex shaders for Haswell that are executed, and whose listings are held to an expected text."""
import argparse
import json
import re
import sys

import dispatch
from draw.images import evaluate
from machines import machines_of
from tools import LATHE, Failure, call


def compiled(launch, pattern, *flags):
    """The lines that match, without the numbers of registers; and the counters."""
    statistics = launch.folder / "statistics"
    text = call(LATHE, "compile", "-t", "hsw", "--emit", "asm", "--stats", statistics, *flags,
                launch.modules["vert"])
    for noise in (r"\(8\|M0\) |<4>", r" *(\{|//).*", r"(?<=\br)\d+(\.\d)?", r"(?<=null|acc0)\.0"):
        text = re.sub(noise, "", text)
    lines = [" ".join(line.split()) for line in text.splitlines() if re.search(pattern, line)]
    return lines, json.loads(statistics.read_text())["passes"]


def expect_lines(found, text):
    if found != [line.strip() for line in text.strip().splitlines()]:
        raise Failure("the listing has\n" + "\n".join(found))


def vertex_case(inputs, results, declarations="", resources=None, check=None, **options):
    """As `evaluate`. `check` is called with the launch."""
    scene = evaluate("vert", declarations, inputs, results, resources or {}, **options)
    scene.check = check or (lambda launch: None)
    return scene


def main(title, suite, variants, description):
    dispatch.VARIANTS["listed"] = lambda launch, _: launch.case.check(launch)
    parser = argparse.ArgumentParser(description=description)
    dispatch.add_settings(parser)
    settings = dispatch.parse_settings(parser, machines_of("hsw"))
    sys.exit(not dispatch.run_planned(
        title, suite, lambda name: dispatch.plan(name, ["listed", *variants], settings), settings))
