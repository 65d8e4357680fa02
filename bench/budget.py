#!/usr/bin/env python3
"""Fail if the cost of compiling our own shaders, or their code, is over 3% above budget.json.

The cost is the host's instructions, counted by Valgrind, so a busy machine does not change it. The
figures are those of the default build on Debian 12. The program is $LATHE, or build/lathe.
"""
import argparse
import json
import re
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from compare import TARGETS, peer_of
from programs import LATHE, run

BUDGET = Path(__file__).with_name("budget.json")
MODULES = LATHE.with_name("own-modules")
SUFFIXES = {"compute": "comp", "vertex": "vert", "fragment": "frag"}
ALLOWED_GROWTH = 1.03


def measure(target: str) -> dict[str, int]:
    """One more round of compiles is all that tells the two runs apart."""
    modules = sorted(module for stage in peer_of(target).stages
                     for module in MODULES.glob(f"*.{SUFFIXES[stage]}.*spv"))
    once, twice = (run("valgrind", "--tool=callgrind", "--callgrind-out-file=/dev/null", LATHE,
                       "compile", "-t", target, "-j", 1, "--repeat", repeat, "--emit", "none",
                       "--stats", "-", *modules) for repeat in (1, 2))
    before, after = map(int, re.findall(r"Collected : (\d+)", once.stderr + twice.stderr))
    return {"cost": after - before,
            "code_bytes": sum(json.loads(line)["code_bytes"] for line in once.stdout.splitlines())}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--update", action="store_true", help="make today's figures the budget")
    updates = parser.parse_args().update
    if not MODULES.is_dir():
        sys.exit("the budget is that of the default build, which has LATHE_PROFILE on")
    with ThreadPoolExecutor() as pool:
        found = dict(zip(TARGETS, pool.map(measure, TARGETS)))
    if updates:
        BUDGET.write_text(json.dumps(found, indent=2) + "\n")
    budget: dict[str, dict[str, int]] = json.loads(BUDGET.read_text())
    ratios = {f"{target} {key}": figure / budget[target][key]
              for target, figures in found.items() for key, figure in figures.items()}
    for name, ratio in ratios.items():
        print(f"{name}: {ratio:.3f} of its budget" + ", too much" * (ratio > ALLOWED_GROWTH))
    return max(ratios.values()) > ALLOWED_GROWTH


if __name__ == "__main__":
    sys.exit(main())
