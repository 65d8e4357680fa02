#!/usr/bin/env python3
"""Show what each pass is worth, by compiling modules of the corpus without it.

Prints a Markdown table. A ratio is the geometric mean of the figure without the pass over the
figure with it. A module is helped or hurt by a pass if it has fewer or more instructions with it.
The program is $LATHE, or build/lathe.
"""
import argparse
from pathlib import Path
from statistics import geometric_mean

import corpus
from compare import STAGES, Reports, compile_all


def print_row(name: str, default: Reports, without: Reports) -> None:
    def ratios(key: str) -> list[float]:
        return [without[module][key] / row[key] for module, row in default.items()]

    sizes = ratios("instructions")
    print(f"| `{name}` | {geometric_mean(sizes):.3f} | {sum(x > 1 for x in sizes)} "
          f"| {sum(x < 1 for x in sizes)} | {max(0, 1 / min(sizes) - 1):.1%} "
          f"| {geometric_mean(ratios('compile_us')):.2f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("target")
    parser.add_argument("--samples", type=Path, help="where a new corpus takes samples from")
    parser.add_argument("--stages", nargs="+", choices=STAGES,
                        help="by default the compute modules without images, or on hsw vertex")
    parser.add_argument("--passes", nargs="+", help="the passes or rules to show; by default all")
    options = parser.parse_args()
    stages = options.stages or ["vertex"] * (options.target == "hsw")
    chosen = [each for each in corpus.all_modules(options.samples) if each.parent.name in stages]
    default = compile_all(options.target, chosen or corpus.compute_modules(options.samples))
    modules = list(default)
    print("| Without | Instructions | Helped | Hurt | Most hurt by | Compile time |")
    print("|---|---|---|---|---|---|")
    used = [name for name in default[modules[0]]["passes"]
            if "." not in name and any(row["passes"][name] for row in default.values())]
    for name in options.passes or [*used, "-O0"]:
        flags = [name] if name == "-O0" else ["--disable", name]
        print_row(name, default, compile_all(options.target, modules, *flags))


if __name__ == "__main__":
    main()
