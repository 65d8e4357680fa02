#!/usr/bin/env python3
"""Time whole processes of the program, and weigh the largest. Prints a Markdown table.

The program is $LATHE, or build/lathe; `peer` lies beside it.
"""
import argparse
import os
import tempfile
import time
from pathlib import Path
from statistics import geometric_mean, median

import corpus
from compare import compile_all, peer_of
from programs import LATHE, PEER, run

KNOT = Path(__file__).parents[1] / "examples/knot.vk_shader_test"


def seconds(rounds: int, *commands: list[object]) -> list[float]:
    """The median of each command's times. They take turns, so that noise falls on all alike."""
    def once(command: list[str]) -> float:
        start = time.perf_counter()
        silent = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
        if os.waitpid(os.posix_spawn(command[0], command, os.environ, file_actions=silent), 0)[1]:
            raise SystemExit(f"{' '.join(command[:5])} failed")
        return time.perf_counter() - start

    lists = [list(map(str, command)) for command in commands]
    return [median(each) for each in zip(*([once(c) for c in lists] for _ in range(rounds)))]


def peak_megabytes(*command: object) -> float:
    return int(run("/usr/bin/time", "-f", "%M", *command).stderr.splitlines()[-1]) / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("target")
    parser.add_argument("--samples", type=Path, help="where a new corpus takes samples from")
    options = parser.parse_args()
    target = options.target
    warm = compile_all(target, [module for module in corpus.all_modules(options.samples)
                                if module.parent.name in peer_of(target).stages])
    modules = sorted(warm, key=lambda module: float(warm[module]["compile_us"]))
    middle, largest = modules[len(modules) // 2], max(modules, key=lambda m: m.stat().st_size)
    compiling: list[object] = [LATHE, "compile", "-t", target]
    print("| What | Figure |\n|---|---|")
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        (folder / "empty.c").write_text("int main(void) { return 0; }\n")
        run("cc", "-O2", folder / "empty.c", "-o", folder / "empty")
        empty, whole = seconds(500, [folder / "empty"], [*compiling, "-o", folder / "one", middle])
        print(f"| `lathe compile` of the median module | {1e3 * whole:.2f} ms, or "
              f"{whole / empty:.2f} times an empty C program |")
        cold = geometric_mean(
            compile_all(target, [module], "--repeat", 1)[module]["compile_us"] / row["compile_us"]
            for module, row in warm.items())
        print(f"| The first compile in a process | {cold:.1f} times a repeat |")
        alone, paired = seconds(15, *([*compiling, "--emit", "none", "-j", jobs, *sorted(modules)]
                                      for jobs in (1, 2)))
        print(f"| The corpus in one process | {1e3 * alone:.0f} ms; `-j 2` is "
              f"{alone / paired:.2f} times as fast |")
        ours = peak_megabytes(*compiling, "-o", folder / "largest", largest)
        theirs = peak_megabytes(PEER, "measure", target, peer_of(target).wave, 1, largest)
        print(f"| Peak memory on the largest module | {ours:.1f} MB; {peer_of(target).name} "
              f"takes {theirs:.0f} MB |")
        others: dict[str, list[object]] = {
            "`lathe disasm` of that module": [LATHE, "disasm", folder / "largest"],
            "`lathe report` of it": [LATHE, "report", "-t", target, "-o", folder / "page", largest],
            "`lathe run` of the knot": [LATHE, "run", "-t", target, KNOT]}
        for name, taken in zip(others, seconds(5, *others.values())):
            print(f"| {name} | {1e3 * taken:.0f} ms |")


if __name__ == "__main__":
    main()
