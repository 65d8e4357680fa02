"""Runs the corpus kernels as ACO and as Lathe compile them, and prints Lathe's work over ACO's.

The ratios are of executed instructions and estimated cycles. Results are held to the reference. A
kernel that only ACO gets wrong is named and left out; with --aco-only it is a failure.
"""
import argparse
import fnmatch
import math
import sys
import tempfile
from pathlib import Path
from statistics import geometric_mean

import aco
import dispatch
from conformance.kernels import suite
from tools import Failure

FIGURES = {"executed_instructions": "instructions", "cycles": "cycles"}
FORMS = {"DPP16": " row_mask:", "DPP8": " dpp8:", "SDWA": "_sdwa ", "v_cmpx": "v_cmpx_",
         "VOPD": " :: "}


def measure(name, settings, folder):
    """Return each compiler's statistics, or the Failure in their place."""
    launch = dispatch.Launch(dispatch.make_case(name, suite[name], settings.wave), folder / name)
    reports = {}
    for compiler, simulate in settings.compilers.items():
        try:
            reports[compiler] = simulate(launch, settings)
        except Failure as failure:
            reports[compiler] = failure
    return reports


def report(name, reports, ratios):
    """Print a kernel's line and record its ratios. Return the compilers whose code fails."""
    failures = {who: what for who, what in reports.items() if isinstance(what, Failure)}
    for compiler, failure in failures.items():
        print(f"FAILED {name} ({compiler}): {failure}", flush=True)
    if failures:
        return set(failures)
    columns = []
    for key in FIGURES:
        columns += [f"{each[key]:>10}" for each in reports.values()]
        if "Lathe" in reports:
            ratios[key].append(reports["Lathe"][key] / reports["ACO"][key])
            columns.append(f"{ratios[key][-1]:>6.2f}")
    print(f"{name:<34}", *columns, flush=True)
    return set()


def parse_settings():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--aco-only", action="store_true", help="check the simulator alone")
    parser.add_argument("--at-most", type=float, default=math.inf, metavar="RATIO",
                        help="fail if either geometric mean is above this")
    dispatch.add_settings(parser)
    settings = dispatch.parse_settings(parser)
    settings.compilers = {} if settings.aco_only else {"Lathe": dispatch.simulate}
    settings.compilers["ACO"] = aco.simulate
    return settings


def main():
    settings = parse_settings()
    names = fnmatch.filter(suite, settings.only)
    ratios, reached, failing, passed = {key: [] for key in FIGURES}, set(), set(), 0
    print(f"{settings.target}, wave{settings.wave}: {', then '.join(FIGURES.values())}, of",
          " over ".join(settings.compilers))
    with tempfile.TemporaryDirectory() as temporary:
        folder = (settings.keep or Path(temporary)).absolute()
        for name, reports in zip(names, dispatch.in_parallel(
                lambda name: measure(name, settings, folder), names)):
            failed = report(name, reports, ratios)
            failing |= failed
            if not failed:
                passed += 1
                reached.update(reports["ACO"]["reached"])
    print(f"{passed} of {len(names)} kernels are right; ACO's ran:", ", ".join(
        form for form, text in FORMS.items() if any(text in line for line in reached)))
    means = {FIGURES[key]: geometric_mean(each) for key, each in ratios.items() if each}
    for figure, mean in means.items():
        print(f"{figure}: {mean:.3f} of ACO's (geometric mean)")
    return (passed and ("ACO" if settings.aco_only else "Lathe") not in failing
            and all(mean <= settings.at_most for mean in means.values()))


if __name__ == "__main__":
    sys.exit(not main())
