#!/usr/bin/env python3
"""Show what each pass is worth, by compiling the corpus's compute modules without it.

Prints a Markdown table. A ratio is the geometric mean of the figure without the pass over the
figure with it. A module is helped or hurt by a pass if it has fewer or more instructions with it.
The program is $LATHE, or build/lathe.
"""
import argparse
import json
import subprocess
from pathlib import Path
from statistics import geometric_mean
from typing import Any

import corpus
from compare import LATHE, LATHE_REPEAT

Rows = list[dict[str, Any]]


def compile_all(target: str, modules: list[Path], *options: str) -> Rows:
    command = [LATHE, "compile", "-t", target, "--repeat", LATHE_REPEAT, "--emit", "none",
               "--stats", "-", *options, *modules]
    done = subprocess.run(list(map(str, command)), stdout=subprocess.PIPE, text=True, check=True)
    return list(map(json.loads, done.stdout.splitlines()))


def print_row(name: str, default: Rows, without: Rows) -> None:
    def ratios(key: str) -> list[float]:
        return [off[key] / on[key] for on, off in zip(default, without)]

    sizes = ratios("instructions")
    print(f"| `{name}` | {geometric_mean(sizes):.3f} | {sum(x > 1 for x in sizes)} "
          f"| {sum(x < 1 for x in sizes)} | {max(0, 1 / min(sizes) - 1):.1%} "
          f"| {geometric_mean(ratios('compile_us')):.2f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("target")
    parser.add_argument("--samples", type=Path, help="where a new corpus takes samples from")
    options = parser.parse_args()
    modules = corpus.compute_modules(options.samples)
    default = compile_all(options.target, modules)
    print("| Without | Instructions | Helped | Hurt | Most hurt by | Compile time |")
    print("|---|---|---|---|---|---|")
    for name in default[0]["passes"]:
        if "." not in name and any(row["passes"][name] for row in default):
            print_row(name, default, compile_all(options.target, modules, "--disable", name))
    print_row("-O0", default, compile_all(options.target, modules, "-O0"))


if __name__ == "__main__":
    main()
