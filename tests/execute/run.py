"""Runs kernels of our own on the simulator, against references in numpy."""
import argparse
import sys

import dispatch
from execute import control, floats, integers, memory, pressure, programs, subgroups

SUITES = {module.__name__.removeprefix("execute."): module.suite
          for module in (integers, floats, subgroups, memory, control, programs, pressure)}


def cases(names=SUITES):
    return {name: make for suite in names for name, make in SUITES[suite].items()}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", nargs="*", help=f"of {', '.join(SUITES)}; by default all")
    parser.add_argument("--programs", type=int, default=0, metavar="N",
                        help="run the first N random programs, if that is more than usual")
    dispatch.add_settings(parser)
    settings = dispatch.parse_settings(parser)
    programs.suite.case(seed=range(settings.programs))(programs.program)
    sys.exit(not dispatch.run_suite("execute", cases(settings.suites or SUITES),
                                    dispatch.SIMULATED, settings))
