#!/usr/bin/env python3
"""Compare Lathe with Mesa on llama.cpp's products of matrices, specialized as llama.cpp does it.

The constants are those for a GPU with subgroups of 32 and no cooperative matrices. A kernel gets
each of its three shapes. Prints a Markdown table.
The program is $LATHE, or build/lathe; `peer` lies beside it.
"""
import argparse
import re
import tempfile
from collections.abc import Iterator
from pathlib import Path

import corpus
from compare import peer_of, run_lathe, run_peer
from figures import HEADING, Comparison, table_row
from programs import run


def tiles(name: str) -> dict[str, list[int]]:
    """The workgroup; the tiles of a workgroup, a subgroup and an invocation; the subgroup."""
    in_integers = "_q8_1" in name
    depth = 32 if re.search("_i?q|fp4", name) else 16
    steps = 1 if in_integers and "_k_" in name else 2
    medium, small = ([2, 2], [2, 1]) if in_integers else ([4, 2], [2, 2])
    return {"large": [128, 128, 128, depth, 64, 64, steps, 4, 4, 1, 32],
            "medium": [128, 64, 64, depth, 32, 32, steps, *medium, 1, 32],
            "small": [32, 32, 32, depth, 32, 32, steps, *small, 1, 32]}


def batches(name: str) -> dict[str, list[int]]:
    """The workgroup, the rows of the matrix that it takes, and the vectors."""
    rows = 4 if "_iq" in name else 2
    return {f"by-{count}": [32, rows, count] for count in ([1] if "_id_" in name else [1, 4, 8])}


def specialise(module: Path, folder: Path) -> Iterator[Path]:
    shapes = (tiles(module.stem) if module.stem.startswith("ggml-matmul_")
              else batches(module.stem) if re.match("ggml-mul_mat_vec_(?!nc|p021)", module.stem)
              else {})
    for shape, constants in shapes.items():
        made = folder / f"{module.stem}.{shape}.spv"
        run("spirv-opt", "--skip-validation", "--set-spec-const-default-value",
            " ".join(f"{number}:{value}" for number, value in enumerate(constants)), module,
            "-o", made)
        yield made


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("targets", nargs="+")
    parser.add_argument("--samples", type=Path, help="where a new corpus takes samples from")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        modules = [made for module in corpus.compute_modules(options.samples)
                   for made in specialise(module, Path(folder))]
        rows = []
        for target in options.targets:
            theirs = run_peer(target, modules)
            rows.append(table_row(
                Comparison(target, peer_of(target).name, run_lathe(target, theirs), theirs),
                "compute"))
    print(HEADING, *rows, sep="\n")


if __name__ == "__main__":
    main()
