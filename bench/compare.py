#!/usr/bin/env python3
"""Compile modules with Lathe and with Mesa's ACO, in one run, and print the ratios.

Both use the same subgroup size and check buffer bounds. Ratios are geometric means over the
modules that both compile. Without --speedup and --instructions only a refusal fails.
The program is $LATHE, or build/lathe; `peer` lies beside it.
"""
import argparse
import json
import math
import os
import subprocess
import sys
import time
from pathlib import Path
from statistics import geometric_mean
from typing import Any

import corpus

LATHE = Path(os.environ.get("LATHE", "build/lathe"))
LATHE_REPEAT, PEER_REPEAT = 5, 3
PEER_SECONDS = 30
ACO_NAMES = {"compile_us": "compile_us", "instructions": "Instructions", "code_bytes": "Code size",
             "occupancy": "Subgroups per SIMD", "spills": "Spilled VGPRs"}

STAGES = list(corpus.STAGES.values())

Reports = dict[Path, dict[str, Any]]


def run_aco(target: str, wave: int, modules: list[Path]) -> Reports:
    """ACO's figures under Lathe's names, for the modules that it compiles."""
    reports = {}
    for module in modules:
        command = [LATHE.with_name("peer"), "aco", target, wave, PEER_REPEAT, module]
        try:
            figures = json.loads(subprocess.run(list(map(str, command)), capture_output=True,
                                                text=True, check=True, timeout=PEER_SECONDS).stdout)
        except subprocess.TimeoutExpired:
            print(f"left out, ACO does not finish in {PEER_SECONDS} s: {module.name}")
        except subprocess.CalledProcessError as error:
            print(f"left out, ACO fails: {module.name}: {error.stderr.strip()}")
        else:
            reports[module] = {ours: figures[theirs] for ours, theirs in ACO_NAMES.items()}
    return reports


def run_lathe(target: str, wave: int, modules: list[Path]) -> Reports:
    """Lathe's figures for the modules that it compiles. It prints its own refusals."""
    command = [LATHE, "compile", "-t", target, "--wave", wave, "--repeat", LATHE_REPEAT,
               "--emit", "none", "--stats", "-", *modules]
    start = time.perf_counter()
    done = subprocess.run(list(map(str, command)), stdout=subprocess.PIPE, text=True)
    wall = (time.perf_counter() - start) / LATHE_REPEAT
    if done.returncode not in (0, 1):
        sys.exit(f"{LATHE} ended with status {done.returncode}")
    reports = {Path(row["file"]): row
               for row in map(json.loads, done.stdout.splitlines()) if row["ok"]}
    reported = sum(row["compile_us"] for row in reports.values()) / 1e6
    print(f"Lathe reports {reported:.3f} s a round; its process took {wall:.3f} s a round")
    if wall > 2 * reported + 0.02:
        sys.exit("Lathe's reported times do not account for the time that it took")
    return reports


def report_ratio(key: str, ours: Reports, theirs: Reports) -> float:
    ratios = sorted(((ours[m][key] / theirs[m][key], m.stem) for m in ours), reverse=True)
    mean = geometric_mean(ratio for ratio, _ in ratios)
    print(f"  {key} {mean:.3f}; worst:", ", ".join(f"{name} {x:.2f}" for x, name in ratios[:3]))
    return mean


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("target")
    parser.add_argument("modules", nargs="*", type=Path,
                        help="by default, all of the corpus that the target has stages for")
    parser.add_argument("--stages", nargs="+", choices=STAGES, help="only these of the corpus")
    parser.add_argument("--samples", type=Path, help="where a new corpus takes samples from")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take every Nth module")
    parser.add_argument("--speedup", type=float, default=0, help="fail below this")
    parser.add_argument("--instructions", type=float, default=math.inf,
                        help="fail above this ratio")
    return parser.parse_intermixed_args()


def main() -> int:
    options = parse_arguments()
    stages = options.stages or (["compute"] if options.target == "gfx900" else STAGES)
    modules = (options.modules or [module for module in corpus.all_modules(options.samples)
                                   if module.parent.name in stages])[::options.every]
    wave = 64 if options.target == "gfx900" else 32
    theirs = run_aco(options.target, wave, modules)
    ours = run_lathe(options.target, wave, list(theirs)) if theirs else {}
    if not ours:
        sys.exit("no module to compare")

    for stage in STAGES:
        some = {module: row for module, row in ours.items() if row["stage"] == stage}
        if 0 < len(some) < len(ours):
            print(f"{len(some)} {stage} modules, Lathe / ACO:")
            for key in ("compile_us", "instructions"):
                report_ratio(key, some, theirs)
    print(f"{len(ours)} modules, Lathe / ACO:")
    speedup = 1 / report_ratio("compile_us", ours, theirs)
    instructions = report_ratio("instructions", ours, theirs)
    report_ratio("code_bytes", ours, theirs)
    lower = sum(ours[m]["occupancy"] < theirs[m]["occupancy"] for m in ours)
    spilling = sum(bool(ours[m]["spills"]) and not theirs[m]["spills"] for m in ours)
    print(f"  lower occupancy in {lower}; spills where ACO has none in {spilling}")
    print(f"{options.target}: compiled {len(ours)} of {len(theirs)}; "
          f"{speedup:.1f}x faster, {instructions:.3f}x instructions")
    holds = speedup >= options.speedup and instructions <= options.instructions
    return 0 if holds and len(ours) == len(theirs) else 1


if __name__ == "__main__":
    sys.exit(main())
