#!/usr/bin/env python3
"""Compare Lathe with Mesa on every target and stage, as Markdown tables and a plot.

LLVM, which RADV can use in the place of ACO, takes part on a sample of the corpus.
The program is $LATHE, or build/lathe; `peer` lies beside it.
"""
import argparse
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import geometric_mean, median
from typing import NamedTuple

from matplotlib.figure import Figure

import corpus
from compare import TARGETS, Reports, peer_of, run_lathe, run_peer

LLVM_TARGET, LLVM_EVERY = "gfx1100", 8
SMALL = 100  # instructions; up to here a ratio says little
FAR_BEHIND = 1.3
HEADING = ("| Target | Peer | Stage | Modules | Times as fast | At least | Median time "
           "| Instructions | At most | Extra spills |\n" + "|---" * 10 + "|")


class Comparison(NamedTuple):
    target: str
    peer: str
    ours: Reports
    theirs: Reports

    def of_stage(self, stage: str) -> "Comparison":
        return self._replace(ours={module: row for module, row in self.ours.items()
                                   if row["stage"] == stage})

    def counts_instructions(self) -> bool:
        return all(row.get("instructions") for row in self.theirs.values())

    def ratios(self, key: str, least: int = 0) -> list[float]:
        return [row[key] / self.theirs[module][key] for module, row in self.ours.items()
                if row["instructions"] > least]


def compare_all(modules: list[Path]) -> Iterator[Comparison]:
    """A module that a peer leaves out on one target is not offered to it again."""
    left_out: dict[str, set[Path]] = defaultdict(set)
    for target in TARGETS:
        peer = peer_of(target)
        offered = [module for module in modules
                   if module.parent.name in peer.stages and module not in left_out[peer.name]]
        theirs = run_peer(target, offered)
        left_out[peer.name] |= set(offered) - set(theirs)
        yield Comparison(target, peer.name, run_lathe(target, theirs), theirs)
        if target == LLVM_TARGET:
            theirs = run_peer(target, list(theirs)[::LLVM_EVERY], RADV_DEBUG="llvm")
            yield Comparison(target, "LLVM", run_lathe(target, theirs), theirs)


def code_columns(c: Comparison) -> str:
    if not c.counts_instructions():
        return "| | |"
    spilling = sum(bool(row["spills"]) and not c.theirs[m]["spills"] for m, row in c.ours.items())
    return (f"| {geometric_mean(c.ratios('instructions')):.3f} "
            f"| {max(c.ratios('instructions', SMALL), default=1):.2f} | {spilling}")


def table_row(c: Comparison, stage: str) -> str:
    times = c.ratios("compile_us")
    usual = median(row["compile_us"] for row in c.ours.values())
    return (f"| {c.target} | {c.peer} | {stage} | {len(c.ours)} | {1 / geometric_mean(times):.1f} "
            f"| {1 / max(times):.1f} | {usual:.0f} µs {code_columns(c)} |")


def print_far_behind(comparisons: list[Comparison]) -> None:
    print("\n| Module | Target | Instructions |\n|---|---|---|")
    for c in filter(Comparison.counts_instructions, comparisons):
        for module, row in c.ours.items():
            ratio = row["instructions"] / c.theirs[module]["instructions"]
            if row["instructions"] > SMALL and ratio > FAR_BEHIND:
                print(f"| `{module.stem}` | {c.target} | {ratio:.2f} |")


def plot(comparisons: list[Comparison], path: Path) -> None:
    """A dot for each module, on lines of equal lead."""
    figure = Figure(figsize=(3.2 * len(comparisons), 3.6), layout="constrained")
    panels = figure.subplots(1, len(comparisons), sharex=True, sharey=True, squeeze=False)[0]
    for panel, c in zip(panels, comparisons):
        for stage in corpus.STAGES.values():
            ours = c.of_stage(stage).ours
            panel.loglog([c.theirs[module]["compile_us"] / 1e3 for module in ours],
                         [row["compile_us"] / 1e3 for row in ours.values()], ".", markersize=3,
                         label=stage)
        for lead in (1, 10, 100):
            panel.plot([0.05, 5000], [0.05 / lead, 5000 / lead], color="0.7", lw=0.7, zorder=0)
            panel.annotate(f"{lead}x", (6 * lead, 6), color="0.4", ha="right", fontsize=8)
        panel.set(title=c.target, xlabel=f"{c.peer}, ms", xlim=(0.05, 5000), ylim=(0.002, 10))
    panels[0].set_ylabel("Lathe, ms")
    panels[0].legend(loc="lower right", markerscale=3, frameon=False)
    figure.savefig(path, dpi=110)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--samples", type=Path, help="where a new corpus takes samples from")
    parser.add_argument("--plot", type=Path, required=True, metavar="FILE.png")
    options = parser.parse_args()
    comparisons = list(compare_all(corpus.all_modules(options.samples)))
    print(HEADING)
    for c in comparisons:
        for stage in peer_of(c.target).stages:
            print(table_row(c.of_stage(stage), stage))
    print_far_behind(comparisons)
    plot([c for c in comparisons if c.target in (LLVM_TARGET, "tgl", "hsw")], options.plot)


if __name__ == "__main__":
    main()
