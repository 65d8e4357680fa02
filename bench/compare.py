#!/usr/bin/env python3
"""Compile modules with Lathe and with Mesa, in one run, and print the ratios.

The peer is ACO for AMD, ANV for tgl and hasvk for hsw. Both sides use the same subgroup size and
check buffer bounds. ANV chooses its own size, and its time for a fragment shader covers two or
three of them. Ratios are geometric means over the modules that both compile. Without --speedup and
--instructions only a refusal fails.
The program is $LATHE, or build/lathe; `peer` lies beside it.
"""
import argparse
import json
import math
import subprocess
import sys
import time
from collections import defaultdict
from pathlib import Path
from statistics import geometric_mean
from typing import Any, NamedTuple

import corpus
from programs import LATHE, PEER, PEER_SECONDS, run

LATHE_REPEAT, PEER_REPEAT = 5, 3
MESA_NAMES = {"compile_us": "compile_us", "subgroup_size": "subgroup_size",
              "Instructions": "instructions", "Instruction Count": "instructions",
              "Code size": "code_bytes", "Subgroups per SIMD": "occupancy",
              "Spilled VGPRs": "spills", "Spill Count": "spills"}

STAGES = list(corpus.STAGES.values())
TARGETS = ["gfx900", "gfx1030", "gfx1100", "gfx1200", "tgl", "hsw"]

Reports = dict[Path, dict[str, Any]]


class Peer(NamedTuple):
    name: str = "ACO"
    wave: int = 32  # 0 leaves it to the peer
    size_option: str = "--wave"
    stages: list[str] = STAGES


def peer_of(target: str) -> Peer:
    return {"gfx900": Peer(wave=64, stages=["compute"]), "tgl": Peer("ANV", 0, "--simd"),
            "hsw": Peer("hasvk", 0, "", ["vertex"])}.get(target, Peer())


def run_peer(target: str, modules: list[Path], **environment: str) -> Reports:
    """The peer's figures under Lathe's names, for the modules that it compiles."""
    peer, reports = peer_of(target), {}
    for module in modules:
        try:
            figures = json.loads(run(PEER, "measure", target, peer.wave, PEER_REPEAT, module,
                                     check=True, seconds=PEER_SECONDS, **environment).stdout)
        except subprocess.TimeoutExpired:
            print(f"left out, {peer.name} does not finish in {PEER_SECONDS} s: {module.name}")
        except subprocess.CalledProcessError as error:
            print(f"left out, {peer.name} fails: {module.name}:", *error.stderr.splitlines()[-1:])
        else:
            reports[module] = {ours: figures[theirs] for theirs, ours in MESA_NAMES.items()
                               if theirs in figures}
    return reports


def compile_all(target: str, modules: list[Path], *options: object) -> Reports:
    """Lathe's figures for the modules that it compiles. It prints its own refusals."""
    done = run(LATHE, "compile", "-t", target, "--repeat", LATHE_REPEAT, "--emit", "none",
               "--stats", "-", *options, *modules, check=False)
    sys.stderr.write(done.stderr)
    if done.returncode not in (0, 1):
        sys.exit(f"{LATHE} ended with status {done.returncode}")
    return {Path(row["file"]): row for row in map(json.loads, done.stdout.splitlines())
            if row["ok"]}


def run_lathe(target: str, theirs: Reports) -> Reports:
    """Each module in the subgroup size that the peer has used."""
    option, by_size = peer_of(target).size_option, defaultdict(list)
    reports: Reports = {}
    for module, row in theirs.items():
        by_size[row["subgroup_size"]].append(module)
    start = time.perf_counter()
    for size, modules in by_size.items():
        reports |= compile_all(target, modules, *[option, size] * bool(option))
    wall = (time.perf_counter() - start) / LATHE_REPEAT
    reported = sum(row["compile_us"] for row in reports.values()) / 1e6
    print(f"Lathe reports {reported:.3f} s a round; its processes took {wall:.3f} s a round")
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
    peer = peer_of(options.target)
    stages = options.stages or peer.stages
    modules = (options.modules or [module for module in corpus.all_modules(options.samples)
                                   if module.parent.name in stages])[::options.every]
    theirs = run_peer(options.target, modules)
    ours = run_lathe(options.target, theirs)
    if not ours:
        sys.exit("no module to compare")

    for stage in STAGES:
        some = {module: row for module, row in ours.items() if row["stage"] == stage}
        if 0 < len(some) < len(ours):
            print(f"{len(some)} {stage} modules, Lathe / {peer.name}:")
            for key in ("compile_us", "instructions"):
                report_ratio(key, some, theirs)
    print(f"{len(ours)} modules, Lathe / {peer.name}:")
    speedup = 1 / report_ratio("compile_us", ours, theirs)
    instructions = report_ratio("instructions", ours, theirs)
    if peer.name == "ACO":  # the others report neither
        report_ratio("code_bytes", ours, theirs)
        print("  lower occupancy in",
              sum(ours[m]["occupancy"] < theirs[m]["occupancy"] for m in ours))
    spilling = sum(bool(ours[m]["spills"]) and not theirs[m]["spills"] for m in ours)
    print(f"  spills where {peer.name} has none in {spilling}")
    print(f"{options.target}: compiled {len(ours)} of {len(theirs)}; "
          f"{speedup:.1f}x faster, {instructions:.3f}x instructions")
    holds = speedup >= options.speedup and instructions <= options.instructions
    return 0 if holds and len(ours) == len(theirs) else 1


if __name__ == "__main__":
    sys.exit(main())
